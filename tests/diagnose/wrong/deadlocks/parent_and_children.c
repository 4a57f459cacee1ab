// RUN: -n 1
// STATUS: 35
// SAYS: deadlock: rank 0 and rank 1 of spawned world 1 wait for each other
#include <mpi.h>

int main(int argc, char** argv) {
  MPI_Comm other;
  MPI_Init(&argc, &argv);
  MPI_Comm_get_parent(&other);
  const int is_parent = other == MPI_COMM_NULL;
  if (is_parent) {
    MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                   MPI_ERRCODES_IGNORE);
  }
  // HERE: ranks 0 and 1 of spawned world 1 MPI_Recv(source=0, tag=1, MPI_COMM_PARENT)
  MPI_Recv(&argc, 1, MPI_INT, is_parent, 1, other, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
