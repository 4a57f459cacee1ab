// One rank follows a null pointer in an inlined function, while the other waits for it.
// BUILD: -O2
// ALSO: hosts mpich openmpi
// UNLESS: address thread
// STATUS: 139
// SAYS: It followed a null pointer, to address 0x8.
// NEVER: ended in this way
#include <mpi.h>

static double* volatile cells;

static inline void relax(int index) {
  // HERE: weft: rank 1 on ... was killed by SIGSEGV
  // HERE: in relax
  cells[index] = 0.5;
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: in main
  if (rank == 1) relax(rank);
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
