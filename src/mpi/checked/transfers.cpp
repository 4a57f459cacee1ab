// The point-to-point calls under the checker.
#include <memory>
#include <utility>

#include "check/exchange.h"
#include "mpi/call.h"
#include "mpi/checked/checked.h"
#include "mpi/checked/context.h"
#include "mpi/checked/matched.h"
#include "mpi/objects/request_object.h"
#include "mpi/objects/type_object.h"
#include "mpi/p2p/checks.h"
#include "mpi/status.h"

namespace weft::mpi::checked {
namespace {

struct Transfers : check::Exchange::Parts {
  void add_send(const CommObject& comm, Mode mode, const datatype::ConstBuffer& data,
                MPI_Datatype type, int dest, int tag, const char* tag_argument = "tag") {
    const p2p::Address to = checked_destination(comm, dest, tag, tag_argument);
    if (dest != MPI_PROC_NULL) out = {to, data, type_of(data, type), mode};
  }

  void add_receive(const CommObject& comm, const datatype::Buffer& room, MPI_Datatype type,
                   int source, int tag, const char* tag_argument = "tag") {
    const p2p::Address from = checked_origin(comm, source, tag, tag_argument);
    has_no_source = source == MPI_PROC_NULL;
    if (!has_no_source) in = {from, room, type_of(room, type)};
  }

  // An empty buffer need not have a type.
  static datatype::TypeRef type_of(const datatype::ConstBuffer& buffer, MPI_Datatype type) {
    return datatype::TypeRef(buffer.size_bytes == 0 ? &datatype::predefined(datatype::Basic::kByte)
                                                    : &checked_committed(type));
  }

  bool has_no_source = false;  // it receives from MPI_PROC_NULL
};

void start(check::Exchange& exchange, const CommObject& comm) {
  exchange.start(exchange.is_buffered() ? &attached_room(comm) : nullptr);
}

void report(const check::Exchange& exchange, bool has_no_source, MPI_Status* status) {
  if (const p2p::Transfer* send = exchange.send()) report_transfer(*send, status);
  if (const p2p::Transfer* receive = exchange.receive()) report_transfer(*receive, status);
  if (has_no_source) set_no_proc_status(status);
}

class ExchangeRequest final : public Operation {
 public:
  ExchangeRequest(const CommObject& comm, Transfers transfers, bool persistent)
      : comm_(comm),
        has_no_source_(transfers.has_no_source),
        persistent_(persistent),
        exchange_(checker(), this_call(), scope_of(comm), comm, std::move(transfers), false) {}

  [[nodiscard]] bool persistent() const override { return persistent_; }
  void start() override { checked::start(exchange_, comm_); }
  bool done() override { return exchange_.done(); }
  [[nodiscard]] const char* what() const override {
    return exchange_.receive() != nullptr ? "a message" : "a receiver";
  }
  void list_reasons(const progress::Reason& /*plain*/,
                    std::vector<progress::Reason>& reasons) const override {
    for (const p2p::Transfer* transfer : {exchange_.send(), exchange_.receive()}) {
      if (transfer != nullptr && !transfer->done())
        reasons.push_back(p2p::reason_of(comm_, *transfer));
    }
  }
  void report(MPI_Status& status) override {
    exchange_.finish(this_call());
    checked::report(exchange_, has_no_source_, &status);
  }
  [[nodiscard]] const p2p::Transfer* wildcard_receive() const override {
    return exchange_.receive();
  }
  void cancel() override { exchange_.cancel(); }
  void check_free_while_active() override { exchange_.abandon(); }

 private:
  const CommObject& comm_;
  bool has_no_source_;
  bool persistent_;
  check::Exchange exchange_;
};

struct Persistent {
  MPI_Request* request;
};

void carry_out(CommObject& comm, Transfers transfers, MPI_Status* status) {
  const Held<CommObject> held(&comm);  // another thread may free it while this one waits
  const bool has_no_source = transfers.has_no_source;
  if (!transfers.in && !transfers.out) p2p::check_not_revoked(comm);
  check::Exchange exchange(checker(), this_call(), scope_of(comm), comm, std::move(transfers),
                           true);
  start(exchange, comm);
  exchange.wait();
  report(exchange, has_no_source, status);
}

void carry_out(CommObject& comm, Transfers transfers, MPI_Request* request) {
  MPI_Request& out = result(request, "request");
  auto operation = std::make_unique<ExchangeRequest>(comm, std::move(transfers), false);
  operation->start();
  out = make_request(&comm, std::move(operation));
}

void carry_out(CommObject& comm, Transfers transfers, Persistent persistent) {
  MPI_Request& out = result(persistent.request, "request");
  out = make_request(&comm, std::make_unique<ExchangeRequest>(comm, std::move(transfers), true));
}

template <typename Out>
int send_as(Out out, Mode mode, const void* buf, MPI_Count count, MPI_Datatype type, int dest,
            int tag, MPI_Comm handle) {
  return guarded(this_call().name, handle, [&](CommObject& comm) {
    Transfers transfers;
    transfers.add_send(comm, mode, checked_buffer(buf, count, type), type, dest, tag);
    carry_out(comm, std::move(transfers), out);
  });
}

template <typename Out>
int receive_as(Out out, void* buf, MPI_Count count, MPI_Datatype type, int source, int tag,
               MPI_Comm handle) {
  return guarded(this_call().name, handle, [&](CommObject& comm) {
    Transfers transfers;
    transfers.add_receive(comm, checked_buffer(buf, count, type), type, source, tag);
    carry_out(comm, std::move(transfers), out);
  });
}

}  // namespace

int send(Mode mode, const void* buf, MPI_Count count, MPI_Datatype type, int dest, int tag,
         MPI_Comm comm) {
  return send_as<MPI_Status*>(MPI_STATUS_IGNORE, mode, buf, count, type, dest, tag, comm);
}

int isend(Mode mode, const void* buf, MPI_Count count, MPI_Datatype type, int dest, int tag,
          MPI_Comm comm, MPI_Request* request) {
  return send_as(request, mode, buf, count, type, dest, tag, comm);
}

int send_init(Mode mode, const void* buf, MPI_Count count, MPI_Datatype type, int dest, int tag,
              MPI_Comm comm, MPI_Request* request) {
  return send_as(Persistent{request}, mode, buf, count, type, dest, tag, comm);
}

int recv(void* buf, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
         MPI_Status* status) {
  return receive_as(status, buf, count, type, source, tag, comm);
}

int irecv(void* buf, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
          MPI_Request* request) {
  return receive_as(request, buf, count, type, source, tag, comm);
}

int recv_init(void* buf, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return receive_as(Persistent{request}, buf, count, type, source, tag, comm);
}

template <typename Out>
int sendrecv(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, int dest, int sendtag,
             void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int source, int recvtag,
             MPI_Comm comm, Out* out) {
  return guarded(this_call().name, comm, [&](CommObject& object) {
    const datatype::ConstBuffer data = checked_buffer(sendbuf, sendcount, sendtype, kSendNames);
    const datatype::Buffer room = checked_buffer(recvbuf, recvcount, recvtype, kRecvNames);
    Transfers transfers;
    transfers.add_send(object, Mode::kStandard, data, sendtype, dest, sendtag, "sendtag");
    transfers.add_receive(object, room, recvtype, source, recvtag, "recvtag");
    carry_out(object, std::move(transfers), out);
  });
}

template <typename Out>
int sendrecv_replace(void* buf, MPI_Count count, MPI_Datatype type, int dest, int sendtag,
                     int source, int recvtag, MPI_Comm comm, Out* out) {
  return guarded(this_call().name, comm, [&](CommObject& object) {
    const datatype::Buffer room = checked_buffer(buf, count, type);
    Transfers transfers;
    transfers.replaces = true;
    transfers.add_send(object, Mode::kStandard, room, type, dest, sendtag, "sendtag");
    transfers.add_receive(object, room, type, source, recvtag, "recvtag");
    carry_out(object, std::move(transfers), out);
  });
}

template <typename Out>
void receive_matched(CommObject& comm, p2p::Arrival::Owner message, const datatype::Buffer& room,
                     MPI_Datatype type, Out* out) {
  Transfers transfers;
  transfers.in = {{}, room, Transfers::type_of(room, type), std::move(message)};
  carry_out(comm, std::move(transfers), out);
}

#define WEFT_INSTANTIATE(Out)                                     \
  template decltype(sendrecv<Out>) sendrecv<Out>;                 \
  template decltype(sendrecv_replace<Out>) sendrecv_replace<Out>; \
  template decltype(receive_matched<Out>) receive_matched<Out>;
WEFT_INSTANTIATE(MPI_Status)
WEFT_INSTANTIATE(MPI_Request)
#undef WEFT_INSTANTIATE

}  // namespace weft::mpi::checked
