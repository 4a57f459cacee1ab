// RUN: -n 1 --check
// SAYS: the types at the origin and at the target differ
#include <mpi.h>

int main(void) {
  int rank;
  int cell = 0;
  float real;
  MPI_Win win;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(0, win);
  // HERE: rank 0 MPI_Get ... has 1 MPI_FLOAT at the origin, and 1 MPI_INT at the target
  MPI_Get(&real, 1, MPI_FLOAT, 0, 0, 1, MPI_INT, win);
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
  MPI_Finalize();
}
