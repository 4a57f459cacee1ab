// RUN: -n 1 --check
// SAYS: a request was never completed
#include <mpi.h>

int main(void) {
  int rank;
  MPI_File file;
  MPI_Request request;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  // HERE: rank 0 MPI_File_iwrite ... made a request that is still active
  MPI_File_iwrite(file, &rank, 1, MPI_INT, &request);
  MPI_Finalize();
}
