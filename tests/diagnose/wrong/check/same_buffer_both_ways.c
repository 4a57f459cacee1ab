// RUN: -n 1 --check
// SAYS: a call's send and receive buffers overlap
#include <mpi.h>

int main(void) {
  int rank;
  int data[3] = {0};
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Sendrecv ... sends from and receives into 4 bytes
  MPI_Sendrecv(data, 2, MPI_INT, 0, 0, data + 1, 2, MPI_INT, 0, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Finalize();
}
