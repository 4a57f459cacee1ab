// What programs assume of a peer. Run on two ranks; rank 0 prints the library's version text.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

// The most that Open MPI, MPICH or MVAPICH sends before the receive is posted, over any transport.
enum { kEarlyBytes = 64 << 10 };

int main(void) {
  static char out[kEarlyBytes], in[kEarlyBytes], text[MPI_MAX_LIBRARY_VERSION_STRING];
  int rank, length, major, minor;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int peer = 0; peer < 2; ++peer) {
    for (int i = 0; i < 100; ++i) MPI_Send(out, kEarlyBytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
  }
  for (int i = 0; i < 200; ++i) {
    MPI_Recv(in, kEarlyBytes, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, NULL);
  }

  // A program that asks would take any positive version for the standard ABI.
  MPI_Abi_get_version(&major, &minor);
  if (major != -1) return 1;

  int MPIX_Query_cuda_support(void);
  if (MPIX_Query_cuda_support() != (access("/dev/nvidiactl", F_OK) == 0)) return 4;

#ifdef WEFT_MPI_ABI_OPENMPI
  int MPIX_Query_rocm_support(void), MPIX_Barrier_init(MPI_Comm, MPI_Info, MPI_Request*);
  MPI_Request barrier;
  MPIX_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &barrier);
  MPI_Start(&barrier);
  MPI_Wait(&barrier, MPI_STATUS_IGNORE);
  MPI_Request_free(&barrier);
  MPI_Comm part;
  MPI_Comm_split_type(MPI_COMM_WORLD, OMPI_COMM_TYPE_HOST, 0, MPI_INFO_NULL, &part);
  MPI_Comm_size(part, &major);
  MPI_Type_size(MPI_2DOUBLE_COMPLEX, &minor);
  if (major != 2 || minor != 32 || MPIX_Query_rocm_support() != 0) return 5;
#else
  int MPIX_GPU_query_support(int, int*), MPIX_Query_hip_support(void), MPIX_Query_ze_support(void);
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &major);
  if (major != 0 || MPIX_Query_hip_support() != 0 || MPIX_Query_ze_support() != 0) return 6;
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (MPI_Send(out, 1, MPI_BYTE, 2, 0, copy) != MPI_ERR_RANK) return 2;
  // A key's slot goes through all its generations, and must never look like a predefined key.
  for (int i = 0, key; i < 300; ++i) {
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    if (key == MPI_KEYVAL_INVALID || MPI_Comm_free_keyval(&key) != MPI_SUCCESS) return 3;
  }
#endif

  MPI_Get_library_version(text, &length);
  if (rank == 0) puts(text);
  return MPI_Finalize();
}
