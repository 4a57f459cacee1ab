// RUN: -n 2 --check
// SAYS: the ranks disagree on the data of a collective
#include <mpi.h>

int main(void) {
  int rank;
  int value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int turn = 0; turn < 20; ++turn) {
    const MPI_Datatype type = turn == 19 && rank == 1 ? MPI_FLOAT : MPI_INT;
    // HERE: rank 1 MPI_Allreduce ... 1 MPI_FLOAT
    // HERE: rank 0 MPI_Allreduce ... 1 MPI_INT
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, MPI_SUM, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
