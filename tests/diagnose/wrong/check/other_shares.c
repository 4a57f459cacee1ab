// RUN: -n 2 --check
// SAYS: the ranks disagree on the counts of a reduce-scatter
#include <mpi.h>

int main(void) {
  int rank;
  int out[3] = {0}, in[3], counts[2][2] = {{1, 2}, {2, 1}};
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Reduce_scatter
  // HERE: rank 1 MPI_Reduce_scatter
  MPI_Reduce_scatter(out, in, counts[rank], MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize();
}
