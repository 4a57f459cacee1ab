// Persistent sends and receives, and starting any persistent request.
#include <memory>

#include "mpi/call.h"
#include "mpi/objects/request_object.h"
#include "mpi/p2p/buffered_send.h"
#include "mpi/p2p/checks.h"
#include "mpi/status.h"

namespace weft::mpi {
namespace {

class PersistentTransfer : public Operation {
 public:
  [[nodiscard]] bool persistent() const final { return true; }
  bool done() final { return !under_way_ || transfer_.done(); }
  void list_reasons(const progress::Reason& /*plain*/,
                    std::vector<progress::Reason>& reasons) const final {
    if (under_way_) reasons.push_back(p2p::reason_of(comm_, transfer_));
  }
  void cancel() final {
    if (under_way_) p2p::Endpoint::of(comm_).cancel(transfer_);
  }

 protected:
  PersistentTransfer(CommObject& comm, p2p::Address peer, bool no_peer,
                     const datatype::Datatype* type)
      : comm_(comm), peer_(peer), no_peer_(no_peer), type_(type) {}

  CommObject& comm_;
  p2p::Address peer_;
  bool no_peer_;
  bool under_way_ = false;  // whether it has ever used the transfer
  datatype::TypeRef type_;
  p2p::Transfer transfer_;
};

class PersistentSend final : public PersistentTransfer {
 public:
  PersistentSend(CommObject& comm, p2p::Address to, datatype::ConstBuffer data, Mode mode)
      : PersistentTransfer(comm, to, to.rank == MPI_PROC_NULL, data.scattered),
        data_(data),
        mode_(mode) {}

  void start() override {
    if (no_peer_) return;
    under_way_ = true;
    transfer_.reset();
    if (mode_ == Mode::kStandard)
      return p2p::start_nonblocking_send(comm_, transfer_, peer_, data_);
    p2p::start_send(comm_, transfer_, peer_, data_, p2p::SendMode::kSynchronous);
  }
  [[nodiscard]] const char* what() const override { return "a receiver"; }
  void report(MPI_Status& status) override {
    if (under_way_) report_transfer(transfer_, &status);
  }

 private:
  datatype::ConstBuffer data_;
  Mode mode_;
};

class PersistentReceive final : public PersistentTransfer {
 public:
  PersistentReceive(CommObject& comm, p2p::Address from, bool no_peer, datatype::Buffer room)
      : PersistentTransfer(comm, from, no_peer, room.scattered), room_(room) {}

  void start() override {
    if (no_peer_) return;
    under_way_ = true;
    transfer_.reset();
    p2p::start_receive(comm_, transfer_, peer_, room_);
  }
  [[nodiscard]] const p2p::Transfer* wildcard_receive() const override {
    return under_way_ ? &transfer_ : nullptr;
  }
  [[nodiscard]] const char* what() const override { return "a message"; }
  void report(MPI_Status& status) override {
    if (no_peer_) return set_no_proc_status(&status);
    report_transfer(transfer_, &status);
  }

 private:
  datatype::Buffer room_;
};

int send_init_body(const char* call, Mode mode, const void* buf, MPI_Count count, MPI_Datatype type,
                   int dest, int tag, MPI_Comm handle, MPI_Request* request) {
  return guarded(call, handle, [&](CommObject& comm) {
    const datatype::ConstBuffer data = checked_buffer(buf, count, type);
    const p2p::Address to = checked_destination(comm, dest, tag);
    MPI_Request& out = result(request, "request");
    out = mode == Mode::kBuffered
              ? make_request(&comm, std::make_unique<BufferedSend>(comm, to, data, true))
              : make_request(&comm, std::make_unique<PersistentSend>(comm, to, data, mode));
  });
}

int recv_init_body(const char* call, void* buf, MPI_Count count, MPI_Datatype type, int source,
                   int tag, MPI_Comm handle, MPI_Request* request) {
  return guarded(call, handle, [&](CommObject& comm) {
    const datatype::Buffer room = checked_buffer(buf, count, type);
    const p2p::Address from = checked_origin(comm, source, tag);
    MPI_Request& out = result(request, "request");
    out = make_request(
        &comm, std::make_unique<PersistentReceive>(comm, from, source == MPI_PROC_NULL, room));
  });
}

int start_body(const char* call, int count, const MPI_Request* handles, const char* argument) {
  const CommObject* comm = nullptr;
  try {
    for (const MPI_Request handle : checked_array(handles, checked_count(count), argument)) {
      RequestObject* request = has_object(handle) ? &checked_request(handle) : nullptr;
      if (handle == MPI_REQUEST_NULL) fail_on_handle<RequestObject>(handle, "request");
      comm = request != nullptr ? request->comm.get() : nullptr;
      if (request == nullptr || !request->operation || !request->operation->persistent()) {
        fail(ErrorClass::kRequest,
             "request is not persistent\nMake it with a call such as MPI_Send_init.");
      }
      if (request->active) {
        fail(ErrorClass::kRequest,
             "request is active already\nComplete it with MPI_Wait before starting it again.");
      }
      request->operation->start();
      request->active = true;
    }
    return MPI_SUCCESS;
  } catch (...) {
    return raise(call, comm, current_failure());
  }
}

}  // namespace

extern "C" int PMPI_Send_init(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                              MPI_Comm comm, MPI_Request* request) {
  return send_init_body("MPI_Send_init", Mode::kStandard, buf, count, datatype, dest, tag, comm,
                        request);
}

extern "C" int PMPI_Send_init_c(const void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                                int tag, MPI_Comm comm, MPI_Request* request) {
  return send_init_body("MPI_Send_init_c", Mode::kStandard, buf, count, datatype, dest, tag, comm,
                        request);
}

extern "C" int PMPI_Rsend_init(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                               MPI_Comm comm, MPI_Request* request) {
  return send_init_body("MPI_Rsend_init", Mode::kStandard, buf, count, datatype, dest, tag, comm,
                        request);
}

extern "C" int PMPI_Rsend_init_c(const void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                                 int tag, MPI_Comm comm, MPI_Request* request) {
  return send_init_body("MPI_Rsend_init_c", Mode::kStandard, buf, count, datatype, dest, tag, comm,
                        request);
}

extern "C" int PMPI_Ssend_init(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                               MPI_Comm comm, MPI_Request* request) {
  return send_init_body("MPI_Ssend_init", Mode::kSynchronous, buf, count, datatype, dest, tag, comm,
                        request);
}

extern "C" int PMPI_Ssend_init_c(const void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                                 int tag, MPI_Comm comm, MPI_Request* request) {
  return send_init_body("MPI_Ssend_init_c", Mode::kSynchronous, buf, count, datatype, dest, tag,
                        comm, request);
}

extern "C" int PMPI_Bsend_init(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                               MPI_Comm comm, MPI_Request* request) {
  return send_init_body("MPI_Bsend_init", Mode::kBuffered, buf, count, datatype, dest, tag, comm,
                        request);
}

extern "C" int PMPI_Bsend_init_c(const void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                                 int tag, MPI_Comm comm, MPI_Request* request) {
  return send_init_body("MPI_Bsend_init_c", Mode::kBuffered, buf, count, datatype, dest, tag, comm,
                        request);
}

extern "C" int PMPI_Recv_init(void* buf, int count, MPI_Datatype datatype, int source, int tag,
                              MPI_Comm comm, MPI_Request* request) {
  return recv_init_body("MPI_Recv_init", buf, count, datatype, source, tag, comm, request);
}

extern "C" int PMPI_Recv_init_c(void* buf, MPI_Count count, MPI_Datatype datatype, int source,
                                int tag, MPI_Comm comm, MPI_Request* request) {
  return recv_init_body("MPI_Recv_init_c", buf, count, datatype, source, tag, comm, request);
}

extern "C" int PMPI_Start(MPI_Request* request) {
  return start_body("MPI_Start", 1, request, "request");
}

extern "C" int PMPI_Startall(int count, MPI_Request array_of_requests[]) {
  return start_body("MPI_Startall", count, array_of_requests, "array_of_requests");
}

}  // namespace weft::mpi
