// RUN: -n 3
// STATUS: 35
// SAYS: deadlock: ranks 0 and 2 wait for each other
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win win;
  MPI_Group all, other;
  const int peer = rank == 0 ? 2 : 0;
  MPI_Win_create(&value, sizeof value, sizeof value, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Group_incl(all, 1, &peer, &other);
  // HERE: rank 2 MPI_Win_start(rank=0, window #...)
  if (rank != 1) MPI_Win_start(other, 0, win);
  MPI_Win_post(other, 0, win);
  // HERE: rank 1 MPI_Win_wait(rank=0, window #...)
  MPI_Win_wait(win);
  MPI_Finalize();
}
