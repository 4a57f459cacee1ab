/* Weft's mpi-ext.h: what programs ask of Open MPI through this header. The calls of User Level
 * Failure Mitigation are declared in mpi.h.
 * SPDX-License-Identifier: BSD-3-Clause */
#ifndef WEFT_MPI_EXT_H
#define WEFT_MPI_EXT_H

#include <mpi.h>

#define OMPI_HAVE_MPI_EXT_FTMPI 1
#define OMPI_HAVE_MPIX_COMM_GET_FAILED 1
#define OMPI_HAVE_MPIX_COMM_ACK_FAILED 1
#define OMPI_HAVE_MPIX_COMM_ISHRINK 1

/* The names in the proposal for the standard, which Open MPI also has. */
#define MPI_ERR_PROC_FAILED MPIX_ERR_PROC_FAILED
#define MPI_ERR_PROC_FAILED_PENDING MPIX_ERR_PROC_FAILED_PENDING
#define MPI_ERR_REVOKED MPIX_ERR_REVOKED
#define MPI_FT MPIX_FT

#define OMPI_HAVE_MPI_EXT_CUDA 1
#define MPIX_CUDA_AWARE_SUPPORT 1
#define MPIX_ROCM_AWARE_SUPPORT 0

#ifndef MPIX_GPU_SUPPORT_CUDA
#define MPIX_GPU_SUPPORT_CUDA 0
#define MPIX_GPU_SUPPORT_ZE 1
#define MPIX_GPU_SUPPORT_HIP 2
#endif

#ifdef __cplusplus
extern "C" {
#endif
int MPIX_Query_cuda_support(void) __attribute__((weak));
int MPIX_GPU_query_support(int gpu_type, int* is_supported) __attribute__((weak));
#ifdef __cplusplus
}
#endif

/* Macros, so that a program which asks also runs on any other library with this interface. */
#define MPIX_Query_cuda_support() (MPIX_Query_cuda_support ? MPIX_Query_cuda_support() : 0)
#define MPIX_GPU_query_support(gpu_type, is_supported)                     \
  (MPIX_GPU_query_support ? MPIX_GPU_query_support(gpu_type, is_supported) \
                          : (*(is_supported) = 0, MPI_SUCCESS))
#define MPIX_Query_rocm_support() 0

#endif /* WEFT_MPI_EXT_H */
