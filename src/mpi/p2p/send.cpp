// Blocking and nonblocking sends, in every mode.
#include "mpi/call.h"
#include "mpi/objects/request_object.h"
#include "mpi/p2p/buffered_send.h"
#include "mpi/p2p/checks.h"
#include "mpi/short/shortcuts.h"

namespace weft::mpi {
namespace {

template <Mode kMode>
int send_body(const char* call, const void* buf, MPI_Count count, MPI_Datatype type, int dest,
              int tag, MPI_Comm handle) {
  return guarded(call, handle, [&](CommObject& comm) {
    const datatype::ConstBuffer data = checked_buffer(buf, count, type);
    const p2p::Address to = checked_destination(comm, dest, tag);
    if (dest == MPI_PROC_NULL) [[unlikely]]
      return p2p::check_not_revoked(comm);
    if constexpr (kMode == Mode::kStandard) {
      p2p::send(comm, to, data);
      if (transport::shm::is_short(data.size_bytes)) send_shortcuts.learn(comm, handle, dest, type);
    }
    if constexpr (kMode == Mode::kSynchronous) {
      p2p::send_and_wait(comm, to, data, p2p::SendMode::kSynchronous);
    }
    if constexpr (kMode == Mode::kBuffered) send_buffered(comm, to, data, false);
  });
}

template <Mode kMode>
int isend_body(const char* call, const void* buf, MPI_Count count, MPI_Datatype type, int dest,
               int tag, MPI_Comm handle, MPI_Request* request) {
  return guarded(call, handle, [&](CommObject& comm) {
    const datatype::ConstBuffer data = checked_buffer(buf, count, type);
    const p2p::Address to = checked_destination(comm, dest, tag);
    result(request, "request") = sent_request();
    if (dest == MPI_PROC_NULL) [[unlikely]]
      return;
    if constexpr (kMode == Mode::kBuffered) {
      auto send = std::make_unique<BufferedSend>(comm, to, data, false);
      send->start();
      *request = make_request(&comm, std::move(send));
    } else {
      RequestObject& object = make_request(comm, data.scattered);
      *request = object.handle();
      if (kMode == Mode::kStandard)
        return p2p::start_nonblocking_send(comm, object.transfer, to, data);
      p2p::start_send(comm, object.transfer, to, data, p2p::SendMode::kSynchronous);
    }
  });
}

}  // namespace

extern "C" int PMPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                         MPI_Comm comm) {
  return send_body<Mode::kStandard>("MPI_Send", buf, count, datatype, dest, tag, comm);
}

extern "C" int PMPI_Send_c(const void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                           int tag, MPI_Comm comm) {
  return send_body<Mode::kStandard>("MPI_Send_c", buf, count, datatype, dest, tag, comm);
}

extern "C" int PMPI_Rsend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                          MPI_Comm comm) {
  return send_body<Mode::kStandard>("MPI_Rsend", buf, count, datatype, dest, tag, comm);
}

extern "C" int PMPI_Rsend_c(const void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                            int tag, MPI_Comm comm) {
  return send_body<Mode::kStandard>("MPI_Rsend_c", buf, count, datatype, dest, tag, comm);
}

extern "C" int PMPI_Ssend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                          MPI_Comm comm) {
  return send_body<Mode::kSynchronous>("MPI_Ssend", buf, count, datatype, dest, tag, comm);
}

extern "C" int PMPI_Ssend_c(const void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                            int tag, MPI_Comm comm) {
  return send_body<Mode::kSynchronous>("MPI_Ssend_c", buf, count, datatype, dest, tag, comm);
}

extern "C" int PMPI_Bsend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                          MPI_Comm comm) {
  return send_body<Mode::kBuffered>("MPI_Bsend", buf, count, datatype, dest, tag, comm);
}

extern "C" int PMPI_Bsend_c(const void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                            int tag, MPI_Comm comm) {
  return send_body<Mode::kBuffered>("MPI_Bsend_c", buf, count, datatype, dest, tag, comm);
}

extern "C" int PMPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                          MPI_Comm comm, MPI_Request* request) {
  return isend_body<Mode::kStandard>("MPI_Isend", buf, count, datatype, dest, tag, comm, request);
}

extern "C" int PMPI_Isend_c(const void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                            int tag, MPI_Comm comm, MPI_Request* request) {
  return isend_body<Mode::kStandard>("MPI_Isend_c", buf, count, datatype, dest, tag, comm, request);
}

extern "C" int PMPI_Irsend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                           MPI_Comm comm, MPI_Request* request) {
  return isend_body<Mode::kStandard>("MPI_Irsend", buf, count, datatype, dest, tag, comm, request);
}

extern "C" int PMPI_Irsend_c(const void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                             int tag, MPI_Comm comm, MPI_Request* request) {
  return isend_body<Mode::kStandard>("MPI_Irsend_c", buf, count, datatype, dest, tag, comm,
                                     request);
}

extern "C" int PMPI_Issend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                           MPI_Comm comm, MPI_Request* request) {
  return isend_body<Mode::kSynchronous>("MPI_Issend", buf, count, datatype, dest, tag, comm,
                                        request);
}

extern "C" int PMPI_Issend_c(const void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                             int tag, MPI_Comm comm, MPI_Request* request) {
  return isend_body<Mode::kSynchronous>("MPI_Issend_c", buf, count, datatype, dest, tag, comm,
                                        request);
}

extern "C" int PMPI_Ibsend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                           MPI_Comm comm, MPI_Request* request) {
  return isend_body<Mode::kBuffered>("MPI_Ibsend", buf, count, datatype, dest, tag, comm, request);
}

extern "C" int PMPI_Ibsend_c(const void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                             int tag, MPI_Comm comm, MPI_Request* request) {
  return isend_body<Mode::kBuffered>("MPI_Ibsend_c", buf, count, datatype, dest, tag, comm,
                                     request);
}

}  // namespace weft::mpi
