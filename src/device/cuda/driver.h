// What Weft uses of the CUDA driver, from version 12.0 on. A test compares all this with cuda.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::device::cuda {

using Result = int;
using Pointer = std::uintptr_t;
using ContextHandle = struct OpaqueContext*;
using Stream = struct OpaqueStream*;
using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;

struct IpcHandle {
  char bytes[64];
};

// NOLINTNEXTLINE(performance-enum-size): the driver's width
enum class Attribute : int {
  kContext = 1,
  kMemoryType = 2,
  kSyncMemops = 6,
  kBufferId = 7,
  kIsManaged = 8,
  kDeviceOrdinal = 9,
  kIsIpcCapable = 10,
  kRangeStart = 11,
  kRangeSize = 12,
};

inline constexpr Result kSuccess = 0;
inline constexpr Result kOutOfMemory = 2;
inline constexpr unsigned kDeviceMemory = 2;  // of kMemoryType
inline constexpr unsigned kNonBlockingStream = 1;
inline constexpr unsigned kPortableHostMemory = 1;
inline constexpr unsigned kMappedHostMemory = 2;
inline constexpr unsigned kLazyPeerAccess = 1;

// X(name in cuda.h, what its symbol adds to that, parameters)
#define WEFT_CUDA_CALLS(X)                                                                   \
  X(cuPointerGetAttributes, "", (unsigned, Attribute*, void**, Pointer))                     \
  X(cuPointerSetAttribute, "", (const void*, Attribute, Pointer))                            \
  X(cuGetErrorName, "", (Result, const char**))                                              \
  X(cuDeviceGet, "", (int*, int))                                                            \
  X(cuDevicePrimaryCtxRetain, "", (ContextHandle*, int))                                     \
  X(cuCtxGetId, "", (ContextHandle, unsigned long long*))                                    \
  X(cuCtxPushCurrent, "_v2", (ContextHandle))                                                \
  X(cuCtxPopCurrent, "_v2", (ContextHandle*))                                                \
  X(cuStreamCreate, "", (Stream*, unsigned))                                                 \
  X(cuStreamSynchronize, "", (Stream))                                                       \
  X(cuMemAlloc, "_v2", (Pointer*, std::size_t))                                              \
  X(cuMemFree, "_v2", (Pointer))                                                             \
  X(cuMemHostAlloc, "", (void**, std::size_t, unsigned))                                     \
  X(cuMemcpyAsync, "", (Pointer, Pointer, std::size_t, Stream))                              \
  X(cuIpcGetMemHandle, "", (IpcHandle*, Pointer))                                            \
  X(cuIpcOpenMemHandle, "_v2", (Pointer*, IpcHandle, unsigned))                              \
  X(cuIpcCloseMemHandle, "", (Pointer))                                                      \
  X(cuModuleLoadData, "", (Module*, const void*))                                            \
  X(cuModuleGetFunction, "", (Function*, Module, const char*))                               \
  X(cuLaunchKernel, "",                                                                      \
    (Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, \
     void**, void**))

// What the driver knows of an address.
struct Allocation {
  ContextHandle context = nullptr;  // null for memory from a pool, or that was mapped by hand
  Pointer start = 0;
  std::size_t size_bytes = 0;
  unsigned long long id = 0;  // never used again in this process
  int ordinal = 0;
  unsigned type = 0;
  unsigned is_managed = 0;
  unsigned is_ipc_capable = 0;
  unsigned syncs_memops = 0;

  // Pinned memory is the host's.
  [[nodiscard]] bool is_on_gpu() const { return type == kDeviceMemory || is_managed != 0; }
  [[nodiscard]] bool covers(Pointer low, Pointer high) const {
    return low >= start && high <= start + size_bytes;
  }
};

struct Driver {
  // From a handle of dlopen's.
  explicit Driver(void* library);

  // All zeros for an address that it does not know, and before the program has initialised it.
  [[nodiscard]] Allocation allocation_at(Pointer address) const;
  // Throws "the CUDA driver cannot <action>", with its reason.
  void check(Result result, const char* action) const;

  // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WEFT_CUDA_MEMBER(name, suffix, parameters) Result(*name) parameters = nullptr;
  WEFT_CUDA_CALLS(WEFT_CUDA_MEMBER)
#undef WEFT_CUDA_MEMBER
  const char* missing = nullptr;  // a call that it is too old to have
};

}  // namespace weft::device::cuda
