// RUN: -n 4
// STATUS: 35
// SAYS: deadlock: ranks 1 and 3 wait for each other
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Comm_set_name(half, "odd ranks");
  // HERE: rank 3 MPI_Recv(source=0, tag=0, odd ranks)
  if (rank % 2 == 1) MPI_Recv(&value, 1, MPI_INT, 1 - rank / 2, 0, half, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
