// Every rank sends to one past the last.
// RUN: -n 3
// ALSO: hosts mpich openmpi
// SAYS: dest is 3, but MPI_COMM_WORLD has ranks 0 to 2
// SAYS: Ranks 0-2 on ... ended in this way.
#include <mpi.h>

static void exchange(int right) {
  // HERE: MPI_Send on MPI_COMM_WORLD failed at ... (MPI_ERR_RANK)
  MPI_Send(&right, 1, MPI_INT, right, 0, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Barrier(MPI_COMM_WORLD);
  // HERE: in main
  exchange(size);
  return MPI_Finalize();
}
