#include "device/cuda/driver.h"

#include <dlfcn.h>

#include <iterator>

#include "base/error.h"

namespace weft::device::cuda {

Driver::Driver(void* library) {
  const auto find = [&]<typename Call>(Call*& call, const char* symbol) {
    call = reinterpret_cast<Call*>(dlsym(library, symbol));
    if (call == nullptr) missing = symbol;
  };
#define WEFT_CUDA_FIND(name, suffix, parameters) find(name, #name suffix);
  WEFT_CUDA_CALLS(WEFT_CUDA_FIND)
#undef WEFT_CUDA_FIND
}

Allocation Driver::allocation_at(Pointer address) const {
  using enum Attribute;
  Allocation found;
  Attribute names[] = {kContext,    kRangeStart, kRangeSize,    kBufferId,  kDeviceOrdinal,
                       kMemoryType, kIsManaged,  kIsIpcCapable, kSyncMemops};
  void* places[] = {static_cast<void*>(&found.context),
                    &found.start,
                    &found.size_bytes,
                    &found.id,
                    &found.ordinal,
                    &found.type,
                    &found.is_managed,
                    &found.is_ipc_capable,
                    &found.syncs_memops};
  const bool knows = cuPointerGetAttributes != nullptr &&
                     cuPointerGetAttributes(std::size(names), names, places, address) == kSuccess;
  return knows ? found : Allocation();
}

void Driver::check(Result result, const char* action) const {
  if (result == kSuccess) return;
  const char* name = nullptr;
  if (cuGetErrorName(result, &name) != kSuccess) name = "an unknown error";
  fail(result == kOutOfMemory ? ErrorClass::kNoMem : ErrorClass::kOther,
       "the CUDA driver cannot {}: {} ({})", action, name, result);
}

}  // namespace weft::device::cuda
