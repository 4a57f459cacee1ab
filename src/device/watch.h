// Notices that the program has loaded the CUDA driver. Weft never loads it, and hooks nothing.
#pragma once

#include <cstdint>

#include "datatype/space.h"

namespace weft::device {

struct Sighting {
  // The GPUs' memory. Null if the driver is not loaded.
  datatype::Space* space = nullptr;
  // If it is not: a word that is 0 until any library is loaded. It is the dynamic linker's link
  // from the last library to the next, so that library is never unloaded. May be null.
  const std::uintptr_t* news = nullptr;
};

// Any thread may call these.
Sighting look_for_driver();

// Whether the process has a driver that Weft can use, or else the host has NVIDIA's kernel driver.
bool can_use_cuda();

}  // namespace weft::device
