// Freeing communicators.
#include "mpi/call.h"
#include "mpi/objects/request_object.h"
#include "mpi/short/shortcuts.h"
#include "world/connections.h"

namespace weft::mpi {
namespace {

// `settle` runs after the attributes' delete functions, which may still communicate.
template <typename Settle>
int comm_free_body(const char* call, MPI_Comm* comm, Settle settle) {
  if (comm == nullptr) return guarded(call, [] { fail_on_null("comm"); });
  return guarded(call, *comm, [&](CommObject& object) {
    if (object.predefined()) {
      fail(ErrorClass::kComm, "comm is {}, which cannot be freed", object.title());
    }
    object.attributes.clear(*comm);
    object.buffer.flush();
    settle(object);
    if (&object == library.parent) library.parent = nullptr;
    forget_shortcuts(object);
    free_handle(object);
    *comm = MPI_COMM_NULL;
  });
}

}  // namespace

extern "C" int PMPI_Comm_free(MPI_Comm* comm) {
  return comm_free_body("MPI_Comm_free", comm, [](CommObject&) {});
}

extern "C" int PMPI_Comm_disconnect(MPI_Comm* comm) {
  return comm_free_body("MPI_Comm_disconnect", comm, [](CommObject& object) {
    finish_freed_requests(
        [&](const RequestObject& request) { return request.comm.get() == &object; });
    world::disconnect(process(), object);
  });
}

}  // namespace weft::mpi
