// Blocking and nonblocking receives.
#include "mpi/call.h"
#include "mpi/objects/request_object.h"
#include "mpi/p2p/checks.h"
#include "mpi/p2p/status_guard.h"
#include "mpi/short/shortcuts.h"

namespace weft::mpi {
namespace {

int recv_body(const char* call, void* buf, MPI_Count count, MPI_Datatype type, int source, int tag,
              MPI_Comm handle, MPI_Status* status) {
  return guarded(call, handle, [&](CommObject& comm) {
    const datatype::Buffer room = checked_buffer(buf, count, type);
    const p2p::Address from = checked_origin(comm, source, tag);
    StatusGuard guard(status);
    if (source == MPI_PROC_NULL) [[unlikely]]
      return p2p::check_not_revoked(comm);
    p2p::receive(comm, from, room, guard.message);
    if (from.rank >= 0 && transport::shm::is_short(guard.message.size_bytes))
      receive_shortcuts.learn(comm, handle, source, type);
  });
}

[[gnu::always_inline]] inline int irecv_body(const char* call, void* buf, MPI_Count count,
                                             MPI_Datatype type, int source, int tag,
                                             MPI_Comm handle, MPI_Request* request) {
  return guarded(
      call, handle, [&](CommObject & comm) __attribute__((always_inline)) {
        const datatype::Buffer room = checked_buffer(buf, count, type);
        const p2p::Address from = checked_origin(comm, source, tag);
        result(request, "request") = no_proc_request();
        if (source == MPI_PROC_NULL) [[unlikely]]
          return;
        RequestObject& receive = make_request(comm, room.scattered);
        *request = receive.handle();
        p2p::start_receive(comm, receive.transfer, from, room);
      });
}

}  // namespace

extern "C" int PMPI_Recv(void* buf, int count, MPI_Datatype datatype, int source, int tag,
                         MPI_Comm comm, MPI_Status* status) {
  return recv_body("MPI_Recv", buf, count, datatype, source, tag, comm, status);
}

extern "C" int PMPI_Recv_c(void* buf, MPI_Count count, MPI_Datatype datatype, int source, int tag,
                           MPI_Comm comm, MPI_Status* status) {
  return recv_body("MPI_Recv_c", buf, count, datatype, source, tag, comm, status);
}

extern "C" int PMPI_Irecv(void* buf, int count, MPI_Datatype datatype, int source, int tag,
                          MPI_Comm comm, MPI_Request* request) {
  return irecv_body("MPI_Irecv", buf, count, datatype, source, tag, comm, request);
}

extern "C" int PMPI_Irecv_c(void* buf, MPI_Count count, MPI_Datatype datatype, int source, int tag,
                            MPI_Comm comm, MPI_Request* request) {
  return irecv_body("MPI_Irecv_c", buf, count, datatype, source, tag, comm, request);
}

}  // namespace weft::mpi
