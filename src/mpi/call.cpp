#include "mpi/call.h"

namespace weft::mpi {

int raise(const char* call, const CommObject* comm, const CodeError& failure) {
  std::string name;
  if (comm != nullptr) {
    const LockIf guard(library.threaded, comm->labels_lock);
    name = comm->name;
  }
  if (comm == nullptr) {
    comm = library.self;
    // Before MPI 4.0 such errors went to MPI_COMM_WORLD, and many programs set a handler only
    // there.
    if (comm != nullptr && comm->errhandler.ends_job()) comm = library.world;
  }
  MPI_Comm handle = comm != nullptr ? comm->handle() : MPI_COMM_NULL;
  // A copy, since the program's handler may replace itself or free the communicator.
  const Errhandler errhandler = comm != nullptr ? comm->errhandler : Errhandler();
  return errhandler.raise(call, &handle, failure, name);
}

int raise_current(const char* call, MPI_Comm comm) {
  return raise(call, find_comm(comm), current_failure());
}

int raise_current(const char* call, MPI_Session session) {
  const SessionObject* object = objects<SessionObject>.find(abi::id_of(session));
  if (object == nullptr) return raise_current(call, MPI_COMM_NULL);
  return Errhandler(object->errhandler).raise(call, &session, current_failure());
}

}  // namespace weft::mpi
