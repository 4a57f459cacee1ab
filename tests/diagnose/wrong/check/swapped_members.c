// RUN: -n 2 --check
// SAYS: the types of a send and its receive differ
#include <mpi.h>

int main(void) {
  int rank;
  int data[2] = {0}, ones[] = {1, 1};
  MPI_Aint places[] = {0, 4};
  MPI_Datatype record;
  MPI_Message message;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype members[] = {rank ? MPI_FLOAT : MPI_INT, rank ? MPI_INT : MPI_FLOAT};
  MPI_Type_create_struct(2, ones, places, members, &record);
  MPI_Type_commit(&record);
  if (rank == 0) {
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    // HERE: rank 0 MPI_Bsend ... sends 1 MPI_INT, 1 MPI_FLOAT
    MPI_Bsend(data, 1, record, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Mprobe(0, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    // HERE: rank 1 MPI_Mrecv ... has room for 1 MPI_FLOAT, 1 MPI_INT
    MPI_Mrecv(data, 1, record, &message, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
}
