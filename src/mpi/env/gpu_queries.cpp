// Whether calls take a GPU's memory, as Open MPI's and MPICH's programs ask it.
#include "device/watch.h"
#include "mpi/call.h"

namespace weft::mpi {
namespace {

// The values of MPIX_GPU_SUPPORT_CUDA and of the last such constant, in each header that has them.
constexpr int kCuda = 0;
constexpr int kLastGpuType = 2;

}  // namespace

#pragma weak MPIX_Query_cuda_support = PMPIX_Query_cuda_support
extern "C" int PMPIX_Query_cuda_support() { return device::can_use_cuda() ? 1 : 0; }

#pragma weak MPIX_GPU_query_support = PMPIX_GPU_query_support
extern "C" int PMPIX_GPU_query_support(int gpu_type, int* is_supported) {
  return guarded("MPIX_GPU_query_support", [&] {
    if (gpu_type < kCuda || gpu_type > kLastGpuType)
      fail(ErrorClass::kArg, "gpu_type is {}, which is no MPIX_GPU_SUPPORT_ constant", gpu_type);
    result(is_supported, "is_supported") = gpu_type == kCuda && device::can_use_cuda() ? 1 : 0;
  });
}

}  // namespace weft::mpi
