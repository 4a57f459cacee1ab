// A send and a receive in one call.
#include <memory>

#include "mpi/call.h"
#include "mpi/objects/request_object.h"
#include "mpi/p2p/checks.h"
#include "mpi/p2p/status_guard.h"

namespace weft::mpi {
namespace {

using datatype::Buffer;
using datatype::ConstBuffer;

struct Exchange {
  Exchange(const CommObject& comm, ConstBuffer data, int dest, int sendtag, Buffer room, int source,
           int recvtag)
      : data(data),
        room(room),
        to(checked_destination(comm, dest, sendtag, "sendtag")),
        from(checked_origin(comm, source, recvtag, "recvtag")),
        sends(dest != MPI_PROC_NULL),
        receives(source != MPI_PROC_NULL) {}

  // For the calls that receive into what they send: gets the data out of the way first.
  void free_the_buffer(const CommObject& comm) {
    if (!sends || !receives) return;
    sends = !p2p::try_send(comm, to, data);
    if (!sends) return;
    copy = std::make_unique_for_overwrite<std::byte[]>(data.size_bytes);
    datatype::pack(data, 0, copy.get(), data.size_bytes);
    data = ConstBuffer::bytes(copy.get(), data.size_bytes);
  }

  void run(const CommObject& comm, MPI_Status* status) const {
    StatusGuard guard(status);
    if (sends && receives) return p2p::send_and_receive(comm, to, data, from, room, guard.message);
    if (sends) p2p::send(comm, to, data);
    if (receives) p2p::receive(comm, from, room, guard.message);
  }

  ConstBuffer data;
  Buffer room;
  p2p::Address to;
  p2p::Address from;
  bool sends;
  bool receives;
  std::unique_ptr<std::byte[]> copy;
};

class ExchangeOperation final : public Operation {
 public:
  ExchangeOperation(const CommObject& comm, Exchange exchange)
      : exchange_(std::move(exchange)),
        send_type_(exchange_.data.scattered),
        receive_type_(exchange_.room.scattered),
        comm_(comm) {
    if (exchange_.receives) p2p::start_receive(comm, receive_, exchange_.from, exchange_.room);
    if (exchange_.sends) p2p::start_send(comm, send_, exchange_.to, exchange_.data);
  }

  bool done() override {
    return (!exchange_.sends || send_.done()) && (!exchange_.receives || receive_.done());
  }
  [[nodiscard]] const char* what() const override { return "a send and a receive"; }
  void list_reasons(const progress::Reason& /*plain*/,
                    std::vector<progress::Reason>& reasons) const override {
    if (exchange_.sends && !send_.done()) reasons.push_back(p2p::reason_of(comm_, send_));
    if (exchange_.receives && !receive_.done()) reasons.push_back(p2p::reason_of(comm_, receive_));
  }
  void report(MPI_Status& status) override {
    exchange_.receives ? report_transfer(receive_, &status) : set_no_proc_status(&status);
    send_.throw_if_failed();
  }
  [[nodiscard]] const p2p::Transfer* wildcard_receive() const override {
    return exchange_.receives ? &receive_ : nullptr;
  }
  void cancel() override {
    if (exchange_.receives) p2p::Endpoint::of(comm_).cancel(receive_);
  }

 private:
  Exchange exchange_;
  datatype::TypeRef send_type_;
  datatype::TypeRef receive_type_;
  const CommObject& comm_;
  p2p::Transfer send_;
  p2p::Transfer receive_;
};

void carry_out(CommObject& comm, const Exchange& exchange, MPI_Status* status) {
  exchange.run(comm, status);
}

void carry_out(CommObject& comm, Exchange& exchange, MPI_Request* request) {
  MPI_Request& out = result(request, "request");
  out = make_request(&comm, std::make_unique<ExchangeOperation>(comm, std::move(exchange)));
}

// `Out` is a status for the blocking calls, and a request for the others.
template <typename Out>
int sendrecv_body(const char* call, const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                  int dest, int sendtag, void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                  int source, int recvtag, MPI_Comm handle, Out* out) {
  return guarded(call, handle, [&](CommObject& comm) {
    const ConstBuffer data = checked_buffer(sendbuf, sendcount, sendtype, kSendNames);
    const Buffer room = checked_buffer(recvbuf, recvcount, recvtype, kRecvNames);
    Exchange exchange(comm, data, dest, sendtag, room, source, recvtag);
    carry_out(comm, exchange, out);
  });
}

template <typename Out>
int replace_body(const char* call, void* buf, MPI_Count count, MPI_Datatype type, int dest,
                 int sendtag, int source, int recvtag, MPI_Comm handle, Out* out) {
  return guarded(call, handle, [&](CommObject& comm) {
    const Buffer room = checked_buffer(buf, count, type);
    Exchange exchange(comm, room, dest, sendtag, room, source, recvtag);
    exchange.free_the_buffer(comm);
    carry_out(comm, exchange, out);
  });
}

}  // namespace

extern "C" int PMPI_Sendrecv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, int dest,
                             int sendtag, void* recvbuf, int recvcount, MPI_Datatype recvtype,
                             int source, int recvtag, MPI_Comm comm, MPI_Status* status) {
  return sendrecv_body("MPI_Sendrecv", sendbuf, sendcount, sendtype, dest, sendtag, recvbuf,
                       recvcount, recvtype, source, recvtag, comm, status);
}

extern "C" int PMPI_Sendrecv_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                               int dest, int sendtag, void* recvbuf, MPI_Count recvcount,
                               MPI_Datatype recvtype, int source, int recvtag, MPI_Comm comm,
                               MPI_Status* status) {
  return sendrecv_body("MPI_Sendrecv_c", sendbuf, sendcount, sendtype, dest, sendtag, recvbuf,
                       recvcount, recvtype, source, recvtag, comm, status);
}

extern "C" int PMPI_Isendrecv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, int dest,
                              int sendtag, void* recvbuf, int recvcount, MPI_Datatype recvtype,
                              int source, int recvtag, MPI_Comm comm, MPI_Request* request) {
  return sendrecv_body("MPI_Isendrecv", sendbuf, sendcount, sendtype, dest, sendtag, recvbuf,
                       recvcount, recvtype, source, recvtag, comm, request);
}

extern "C" int PMPI_Isendrecv_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                                int dest, int sendtag, void* recvbuf, MPI_Count recvcount,
                                MPI_Datatype recvtype, int source, int recvtag, MPI_Comm comm,
                                MPI_Request* request) {
  return sendrecv_body("MPI_Isendrecv_c", sendbuf, sendcount, sendtype, dest, sendtag, recvbuf,
                       recvcount, recvtype, source, recvtag, comm, request);
}

extern "C" int PMPI_Sendrecv_replace(void* buf, int count, MPI_Datatype datatype, int dest,
                                     int sendtag, int source, int recvtag, MPI_Comm comm,
                                     MPI_Status* status) {
  return replace_body("MPI_Sendrecv_replace", buf, count, datatype, dest, sendtag, source, recvtag,
                      comm, status);
}

extern "C" int PMPI_Sendrecv_replace_c(void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                                       int sendtag, int source, int recvtag, MPI_Comm comm,
                                       MPI_Status* status) {
  return replace_body("MPI_Sendrecv_replace_c", buf, count, datatype, dest, sendtag, source,
                      recvtag, comm, status);
}

extern "C" int PMPI_Isendrecv_replace(void* buf, int count, MPI_Datatype datatype, int dest,
                                      int sendtag, int source, int recvtag, MPI_Comm comm,
                                      MPI_Request* request) {
  return replace_body("MPI_Isendrecv_replace", buf, count, datatype, dest, sendtag, source, recvtag,
                      comm, request);
}

extern "C" int PMPI_Isendrecv_replace_c(void* buf, MPI_Count count, MPI_Datatype datatype, int dest,
                                        int sendtag, int source, int recvtag, MPI_Comm comm,
                                        MPI_Request* request) {
  return replace_body("MPI_Isendrecv_replace_c", buf, count, datatype, dest, sendtag, source,
                      recvtag, comm, request);
}

}  // namespace weft::mpi
