// RUN: -n 3 --check
// SAYS: the ranks disagree on the data of a collective
#include <mpi.h>

int main(void) {
  int rank;
  int all[4], counts[] = {1, 1, 2}, places[] = {0, 1, 2};
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 2 MPI_Gatherv ... sends 1 MPI_INT
  // HERE: rank 0 MPI_Gatherv ... expects 2 MPI_INT
  MPI_Gatherv(&rank, 1, MPI_INT, all, counts, places, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Finalize();
}
