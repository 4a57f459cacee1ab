// STATUS: 35
// SAYS: rank 1 is not in MPI_File_write_all on file #...: did it skip the call?
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "results", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  // HERE: rank 0 MPI_File_write_all(file #...)
  if (rank == 0) MPI_File_write_all(file, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
