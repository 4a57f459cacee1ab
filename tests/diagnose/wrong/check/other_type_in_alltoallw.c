// RUN: -n 2 --check
// SAYS: the ranks disagree on the data of a collective
#include <mpi.h>

int main(void) {
  int rank;
  int out[2] = {0}, in[2], ones[] = {1, 1}, places[] = {0, 4};
  MPI_Datatype sent[] = {MPI_INT, MPI_INT}, wanted[] = {MPI_INT, MPI_INT};
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 1) wanted[0] = MPI_FLOAT;
  // HERE: rank 0 MPI_Alltoallw ... sends 1 MPI_INT
  // HERE: rank 1 MPI_Alltoallw ... expects 1 MPI_FLOAT
  MPI_Alltoallw(out, ones, places, sent, in, ones, places, wanted, MPI_COMM_WORLD);
  MPI_Finalize();
}
