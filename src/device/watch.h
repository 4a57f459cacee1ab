// Notices that the program has loaded the CUDA driver. Weft never loads it, and hooks nothing.
#pragma once

#include <cstdint>

#include "base/settings.h"
#include "datatype/space.h"

namespace weft::device {

struct Sighting {
  // The GPUs' memory. Null if the driver is not loaded.
  datatype::Space* space = nullptr;
  // If it is not: a word that is 0 for as long as there is no need to look again. May be null.
  // While Weft watches, it is the dynamic linker's link from the last library to the next, so that
  // library is never unloaded.
  const std::uintptr_t* news = nullptr;
};

// When the rank starts. Until then nothing is watched, and each look is a new one.
void decide_on_watching(const Settings& settings);

// Any thread may call these.
Sighting look_for_driver();

// Whether the process has a driver that Weft can use, or is ready for the host's.
bool can_use_cuda();

}  // namespace weft::device
