#include "mpi/device_gate.h"

#include "datatype/space.h"
#include "device/watch.h"

namespace weft::mpi {
namespace {

constexpr std::uintptr_t kShut = 1;
constinit std::atomic<bool> shortcuts_are_shut{false};

}  // namespace

constinit Gate weft_buffer_gate{&kShut};
constinit Gate weft_shortcut_gate{&kShut};

// Threads may race here. A word that is out of date is not 0, and so leads here again.
datatype::Space* device_space() {
  if (has_only_host_memory()) return nullptr;
  const device::Sighting sighting = device::look_for_driver();
  if (sighting.news != nullptr) {
    weft_buffer_gate.store(sighting.news, std::memory_order_relaxed);
    weft_shortcut_gate = sighting.news;
    if (shortcuts_are_shut) weft_shortcut_gate = &kShut;
  }
  return sighting.space;
}

datatype::Buffer located(const datatype::Buffer& buffer, const char* argument) {
  return datatype::located(buffer, device_space(), argument);
}

void shut_shortcuts() {
  shortcuts_are_shut = true;
  weft_shortcut_gate = &kShut;
}

}  // namespace weft::mpi
