// RUN: -n 1
// ENV: WEFT_CHECK=1 WEFT_CHECK_SKIP=leaks,typos
// SAYS: WEFT_CHECK_SKIP has "typos", which is no kind of finding
#include <mpi.h>

int main(void) {
  int rank;

  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  MPI_Finalize();
}
