// RUN: -n 2 --check
// SAYS: the ranks disagree on the data of a collective
#include <mpi.h>

int main(void) {
  int rank;
  int size = 2, periodic = 0, in[2];
  MPI_Comm line;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &line);
  // HERE: rank 0 MPI_Neighbor_allgather ... sends 1 MPI_INT
  // HERE: rank 1 MPI_Neighbor_allgather ... expects 2 MPI_SHORT
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, in, 1 + rank, rank ? MPI_SHORT : MPI_INT, line);
  MPI_Finalize();
}
