// What sections.f90 needs of the driver.
#include "gpu.h"

void* new_on_gpu(size_t bytes) {
  load_driver();
  return new_buffer(kDevice, bytes).data;
}

void copy_bytes(void* to, const void* from, size_t bytes) { copy_any(to, from, bytes); }
