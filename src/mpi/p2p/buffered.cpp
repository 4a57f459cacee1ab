// Attaching, flushing and detaching the buffers of buffered sends.
#include <limits>
#include <memory>
#include <utility>

#include "mpi/call.h"
#include "mpi/objects/attached_buffer.h"
#include "mpi/objects/request_object.h"
#include "mpi/p2p/checks.h"

namespace weft::mpi {
namespace {

class FlushOperation final : public Operation {
 public:
  explicit FlushOperation(std::shared_ptr<p2p::SendBuffer> room)
      : room_(std::move(room)), mark_(room_->mark()) {}

  bool done() override { return room_->has_sent(mark_); }
  [[nodiscard]] const char* what() const override { return "the receivers of buffered messages"; }

 private:
  std::shared_ptr<p2p::SendBuffer> room_;
  std::uint64_t mark_;
};

struct WholeProcess {};

// Runs `body` on the buffer of the process, a communicator or a session.
template <typename Body>
int with_buffer(const char* call, WholeProcess /*owner*/, Body body) {
  return guarded(call, [&] { body(process_buffer()); });
}
template <typename Owner, typename Body>
int with_buffer(const char* call, Owner owner, Body body) {
  return guarded(call, owner, [&](auto& object) { body(object.buffer); });
}

template <typename Owner>
int attach_body(const char* call, Owner owner, void* address, MPI_Count size) {
  return with_buffer(call, owner, [&](AttachedBuffer& buffer) {
    if (buffer.room) fail(ErrorClass::kBuffer, "a buffer is attached already\nDetach it first.");
    if (address == MPI_BUFFER_AUTOMATIC) {
      buffer = {std::make_shared<p2p::SendBuffer>(p2p::SendBuffer::kUnlimited), address, 0};
      return;
    }
    checked_count(size, "size", ErrorClass::kArg);
    if (address == nullptr && size > 0) fail_on_null("buffer", ErrorClass::kBuffer);
    buffer = {std::make_shared<p2p::SendBuffer>(size), address, size};
  });
}

template <typename Owner, typename Size>
int detach_body(const char* call, Owner owner, void* address, Size* size) {
  return with_buffer(call, owner, [&](AttachedBuffer& buffer) {
    const bool fits = buffer.size_bytes <= std::numeric_limits<Size>::max();
    result(size, "size") = fits ? static_cast<Size>(buffer.size_bytes) : MPI_UNDEFINED;
    result(static_cast<void**>(address), "buffer_addr") = buffer.address;
    buffer.flush();
    buffer = {};
  });
}

template <typename Owner>
int flush_body(const char* call, Owner owner) {
  return with_buffer(call, owner, [](AttachedBuffer& buffer) { buffer.flush(); });
}

template <typename Owner>
int iflush_body(const char* call, Owner owner, MPI_Request* request) {
  return with_buffer(call, owner, [&](AttachedBuffer& buffer) {
    result(request, "request") = sent_request();
    if (buffer.room)
      *request = make_request(nullptr, std::make_unique<FlushOperation>(buffer.room));
  });
}

}  // namespace

p2p::SendBuffer& attached_room(const CommObject& comm) {
  p2p::SendBuffer* room = comm.buffer.room.get();
  if (room == nullptr && comm.session) room = comm.session->buffer.room.get();
  if (room == nullptr) room = process_buffer().room.get();
  if (room == nullptr) {
    fail(ErrorClass::kBuffer,
         "no buffer is attached\nCall MPI_Buffer_attach before a buffered send.");
  }
  return *room;
}

std::shared_ptr<p2p::Transfer> send_buffered(CommObject& comm, p2p::Address to,
                                             const datatype::ConstBuffer& data, bool cancellable) {
  return attached_room(comm).send(comm, to, data, cancellable);
}

#pragma weak MPI_Buffer_attach = PMPI_Buffer_attach
extern "C" int PMPI_Buffer_attach(void* buffer, int size) {
  return attach_body("MPI_Buffer_attach", WholeProcess(), buffer, size);
}

#pragma weak MPI_Buffer_attach_c = PMPI_Buffer_attach_c
extern "C" int PMPI_Buffer_attach_c(void* buffer, MPI_Count size) {
  return attach_body("MPI_Buffer_attach_c", WholeProcess(), buffer, size);
}

#pragma weak MPI_Comm_attach_buffer = PMPI_Comm_attach_buffer
extern "C" int PMPI_Comm_attach_buffer(MPI_Comm comm, void* buffer, int size) {
  return attach_body("MPI_Comm_attach_buffer", comm, buffer, size);
}

#pragma weak MPI_Comm_attach_buffer_c = PMPI_Comm_attach_buffer_c
extern "C" int PMPI_Comm_attach_buffer_c(MPI_Comm comm, void* buffer, MPI_Count size) {
  return attach_body("MPI_Comm_attach_buffer_c", comm, buffer, size);
}

#pragma weak MPI_Session_attach_buffer = PMPI_Session_attach_buffer
extern "C" int PMPI_Session_attach_buffer(MPI_Session session, void* buffer, int size) {
  return attach_body("MPI_Session_attach_buffer", session, buffer, size);
}

#pragma weak MPI_Session_attach_buffer_c = PMPI_Session_attach_buffer_c
extern "C" int PMPI_Session_attach_buffer_c(MPI_Session session, void* buffer, MPI_Count size) {
  return attach_body("MPI_Session_attach_buffer_c", session, buffer, size);
}

extern "C" int PMPI_Buffer_detach(void* buffer_addr, int* size) {
  return detach_body("MPI_Buffer_detach", WholeProcess(), buffer_addr, size);
}

extern "C" int PMPI_Buffer_detach_c(void* buffer_addr, MPI_Count* size) {
  return detach_body("MPI_Buffer_detach_c", WholeProcess(), buffer_addr, size);
}

extern "C" int PMPI_Comm_detach_buffer(MPI_Comm comm, void* buffer_addr, int* size) {
  return detach_body("MPI_Comm_detach_buffer", comm, buffer_addr, size);
}

extern "C" int PMPI_Comm_detach_buffer_c(MPI_Comm comm, void* buffer_addr, MPI_Count* size) {
  return detach_body("MPI_Comm_detach_buffer_c", comm, buffer_addr, size);
}

extern "C" int PMPI_Session_detach_buffer(MPI_Session session, void* buffer_addr, int* size) {
  return detach_body("MPI_Session_detach_buffer", session, buffer_addr, size);
}

extern "C" int PMPI_Session_detach_buffer_c(MPI_Session session, void* buffer_addr,
                                            MPI_Count* size) {
  return detach_body("MPI_Session_detach_buffer_c", session, buffer_addr, size);
}

extern "C" int PMPI_Buffer_flush() { return flush_body("MPI_Buffer_flush", WholeProcess()); }

extern "C" int PMPI_Comm_flush_buffer(MPI_Comm comm) {
  return flush_body("MPI_Comm_flush_buffer", comm);
}

extern "C" int PMPI_Session_flush_buffer(MPI_Session session) {
  return flush_body("MPI_Session_flush_buffer", session);
}

extern "C" int PMPI_Buffer_iflush(MPI_Request* request) {
  return iflush_body("MPI_Buffer_iflush", WholeProcess(), request);
}

extern "C" int PMPI_Comm_iflush_buffer(MPI_Comm comm, MPI_Request* request) {
  return iflush_body("MPI_Comm_iflush_buffer", comm, request);
}

extern "C" int PMPI_Session_iflush_buffer(MPI_Session session, MPI_Request* request) {
  return iflush_body("MPI_Session_iflush_buffer", session, request);
}

}  // namespace weft::mpi
