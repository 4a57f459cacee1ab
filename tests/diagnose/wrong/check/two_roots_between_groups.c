// RUN: -n 3 --check
// SAYS: the ranks disagree on the root
#include <mpi.h>

int main(void) {
  int rank;
  int value = 0;
  MPI_Comm side, both;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &side);
  MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 0, &both);
  // HERE: ranks 0...1 MPI_Bcast ... has root MPI_ROOT
  // HERE: rank 2 MPI_Bcast ... has root 0
  MPI_Bcast(&value, 1, MPI_INT, rank < 2 ? MPI_ROOT : 0, both);
  MPI_Finalize();
}
