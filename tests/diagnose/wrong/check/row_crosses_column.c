// RUN: -n 1 --check
// SAYS: a buffer overlaps that of a receive that is under way
#include <mpi.h>

int main(void) {
  int rank;
  int cells[4][4];
  MPI_Datatype column;
  MPI_Request requests[2];
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Type_vector(4, 1, 4, MPI_INT, &column);
  MPI_Type_commit(&column);
  // HERE: rank 0 MPI_Irecv ... still receives into them
  MPI_Irecv(&cells[0][1], 1, column, 0, 0, MPI_COMM_WORLD, &requests[0]);
  // HERE: rank 0 MPI_Irecv ... receives into 4 bytes at
  MPI_Irecv(cells[2], 4, MPI_INT, 0, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Finalize();
}
