// Weft's declarations of the driver against NVIDIA's.
#include "device/cuda/driver.h"

#include <gtest/gtest.h>

#include <type_traits>
#include <vector>

#if __has_include(<cuda.h>)
#include <cuda.h>

namespace weft::device::cuda {
namespace {

// How a value is passed, and how wide what it points to is.
template <typename T>
std::string shape_of() {
  if constexpr (!std::is_pointer_v<T>) {
    return (std::is_class_v<T> ? "struct " : "integer ") + std::to_string(sizeof(T));
  } else if constexpr (requires { sizeof(*T()); }) {
    return "pointer to " + shape_of<std::remove_pointer_t<T>>();
  } else {
    return "pointer";
  }
}

template <typename Returned, typename... Parameters>
std::vector<std::string> shapes_of(Returned (* /*call*/)(Parameters...)) {
  return {shape_of<Returned>(), shape_of<Parameters>()...};
}

#define WEFT_TEXT_OF(word) #word

TEST(Driver, CallsHaveTheHeadersSymbolsAndParameters) {
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_COMPARE(name, suffix, parameters)                     \
  EXPECT_STREQ(#name suffix, WEFT_TEXT_OF(name));                  \
  EXPECT_EQ(shapes_of(static_cast<Result(*) parameters>(nullptr)), \
            shapes_of(static_cast<decltype(&::name)>(nullptr)))    \
      << #name;
  // NOLINTEND(bugprone-macro-parentheses)
  WEFT_CUDA_CALLS(WEFT_COMPARE)
}

TEST(Driver, ConstantsHaveTheHeadersValues) {
  const auto same = [](auto mine, auto theirs) {
    EXPECT_EQ(static_cast<long>(mine), static_cast<long>(theirs));
  };
  same(Attribute::kContext, CU_POINTER_ATTRIBUTE_CONTEXT);
  same(Attribute::kMemoryType, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
  same(Attribute::kSyncMemops, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS);
  same(Attribute::kBufferId, CU_POINTER_ATTRIBUTE_BUFFER_ID);
  same(Attribute::kIsManaged, CU_POINTER_ATTRIBUTE_IS_MANAGED);
  same(Attribute::kDeviceOrdinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
  same(Attribute::kIsIpcCapable, CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE);
  same(Attribute::kRangeStart, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
  same(Attribute::kRangeSize, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
  same(kSuccess, CUDA_SUCCESS);
  same(kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY);
  same(kDeviceMemory, CU_MEMORYTYPE_DEVICE);
  same(kNonBlockingStream, CU_STREAM_NON_BLOCKING);
  same(kPortableHostMemory, CU_MEMHOSTALLOC_PORTABLE);
  same(kMappedHostMemory, CU_MEMHOSTALLOC_DEVICEMAP);
  same(kLazyPeerAccess, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
}

}  // namespace
}  // namespace weft::device::cuda

#else

TEST(Driver, MatchesTheHeader) { GTEST_SKIP() << "there is no cuda.h"; }

#endif
