// STATUS: 35
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static char data[1 << 18], room[1 << 19];
  void* address;
  MPI_Buffer_attach(room, sizeof room);
  MPI_Bsend(data, sizeof data, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD);
  // HERE: ranks 0 and 1 MPI_Buffer_detach()
  MPI_Buffer_detach(&address, &value);
  MPI_Recv(data, sizeof data, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
