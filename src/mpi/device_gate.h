// Whether a buffer may be a GPU's. Until the program loads the CUDA driver, that costs one test.
#pragma once

#include <atomic>
#include <cstdint>

#include "datatype/buffer.h"

namespace weft::datatype {
class Space;
}

namespace weft::mpi {

// A gate points to a word that is 0 while no GPU can be in use; see device/watch.h. The one for
// MPI_Send's and MPI_Recv's shortcuts is also shut while calls are observed.
using Gate = std::atomic<const std::uintptr_t*>;
extern "C" [[gnu::visibility("hidden")]] Gate weft_buffer_gate;
extern "C" [[gnu::visibility("hidden")]] Gate weft_shortcut_gate;

// Relaxed is enough: the program has ordered its loading of the driver before its use of a buffer.
[[gnu::always_inline]] inline bool is_open(const Gate& gate) {
  return __atomic_load_n(gate.load(std::memory_order_relaxed), __ATOMIC_RELAXED) == 0;
}

// If false, ask `device_space`.
[[gnu::always_inline]] inline bool has_only_host_memory() { return is_open(weft_buffer_gate); }

// Null until the program has loaded the driver.
datatype::Space* device_space();

// The buffer, which says from now on if it is a GPU's. `argument` names it.
datatype::Buffer located(const datatype::Buffer& buffer, const char* argument);

// For the rest of the process's life.
void shut_shortcuts();

}  // namespace weft::mpi
