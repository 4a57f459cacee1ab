// RUN: -n 2 --check
// SAYS: a receive buffer overlaps itself
#include <mpi.h>

int main(void) {
  int rank;
  int mine[2] = {0}, all[4], counts[] = {2, 2}, places[] = {0, 1};
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Gatherv ... receives twice into 4 bytes
  MPI_Gatherv(mine, 2, MPI_INT, all, counts, places, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Finalize();
}
