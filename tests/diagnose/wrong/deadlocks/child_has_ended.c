// RUN: -n 1
// ALSO: hosts
// STATUS: 35
// SAYS: deadlock: rank 0 waits for rank 0 of spawned world 1, which has ended
#include <mpi.h>

int main(int argc, char** argv) {
  MPI_Comm other;
  MPI_Init(&argc, &argv);
  MPI_Comm_get_parent(&other);
  if (other == MPI_COMM_NULL) {
    MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                   MPI_ERRCODES_IGNORE);
    // HERE: rank 0 MPI_Recv(source=0, tag=1, comm #...)
    MPI_Recv(&argc, 1, MPI_INT, 0, 1, other, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
}
