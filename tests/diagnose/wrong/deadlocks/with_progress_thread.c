// ENV: WEFT_PROGRESS_THREAD=1
// ALSO: tcp
// STATUS: 35
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Ssend(dest=1, tag=0, MPI_COMM_WORLD)
  MPI_Ssend(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  MPI_Finalize();
}
