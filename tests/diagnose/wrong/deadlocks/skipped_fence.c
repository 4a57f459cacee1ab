// STATUS: 35
// SAYS: rank 1 is not in MPI_Win_fence on window #...: did it skip the call?
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win win;
  MPI_Win_create(&value, sizeof value, sizeof value, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  // HERE: rank 0 MPI_Win_fence(window #...)
  if (rank == 0) MPI_Win_fence(0, win);
  MPI_Finalize();
}
