// ALSO: tcp
// STATUS: 35
// SAYS: deadlock: rank 0 waits for rank 1, which has ended
#include <mpi.h>

int main(void) {
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  int rank;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Comm_rank(comm, &rank);
  // HERE: rank 0 MPI_Recv(source=1, tag=0, comm #...)
  if (rank == 0) MPI_Recv(&rank, 1, MPI_INT, 1, 0, comm, MPI_STATUS_IGNORE);
  MPI_Group_free(&group);
  MPI_Comm_free(&comm);
  MPI_Session_finalize(&session);
}
