// A callback was never set. The program runs without mpirun.
// RUN: alone
// UNLESS: address thread
// STATUS: -11
#include <mpi.h>

static void (*volatile on_step)(void);

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  // HERE: weft: rank 0 on ... was killed by SIGSEGV
  on_step();
  return MPI_Finalize();
}
