#include "p2p/p2p.h"

#include "datatype/datatype.h"

namespace weft::p2p {
namespace {

progress::Reason reason_to_receive(const group::Comm& comm, const Envelope& wanted) {
  return {"a message", comm.context(), wanted.source(), wanted.tag(),
          progress::Reason::Kind::kMessage};
}

// `look` is the endpoint's `peek` or `take`. Another thread may free the communicator meanwhile.
template <typename Found>
Found wait_for_message(const group::Comm& comm, Address from, Found (Endpoint::*look)(Envelope)) {
  Endpoint& endpoint = Endpoint::of(comm);
  const Envelope wanted = incoming(comm, from);
  Found found;
  comm.engine().wait(endpoint, reason_to_receive(comm, wanted), [&] {
    found = (endpoint.*look)(wanted);
    return static_cast<bool>(found);
  });
  return found;
}

template <typename Found>
Found look_for_message(const group::Comm& comm, Address from, Found (Endpoint::*look)(Envelope)) {
  Endpoint& endpoint = Endpoint::of(comm);
  if (Found found = (endpoint.*look)(incoming(comm, from))) return found;
  comm.engine().poll_politely(true);
  return (endpoint.*look)(incoming(comm, from));
}

[[gnu::noinline]] bool wait_warily(const group::Comm& comm, const Transfer& transfer) {
  const bool may_stall = transfer.envelope.source() == kAnySource;
  Endpoint& endpoint = Endpoint::of(comm);  // another thread may free the communicator meanwhile
  comm.engine().wait(endpoint, reason_of(comm, transfer),
                     [&] { return (may_stall && endpoint.stall_of(transfer)) || transfer.done(); });
  return transfer.done();
}

void finish_receive(const group::Comm& comm, Transfer& receive, Status& status) {
  wait(comm, receive);
  status = receive.status;
  receive.throw_if_failed();
}

}  // namespace

// Only what was set at the start is safe to read: another thread may be moving the transfer.
progress::Reason reason_of(const group::Comm& comm, const Transfer& transfer) {
  if (!transfer.sends) return reason_to_receive(comm, transfer.envelope);
  return {"a receiver", comm.context(), comm.peers().rank_of(transfer.peer),
          transfer.envelope.tag(), progress::Reason::Kind::kReceiver};
}

[[gnu::flatten]] void wait(const group::Comm& comm, Transfer& transfer) {
  while (!wait_unless_stalled(comm, transfer)) Endpoint::of(comm).fail_if_stalled(transfer);
}

[[gnu::flatten]] bool wait_unless_stalled(const group::Comm& comm, const Transfer& transfer) {
  if (transfer.done()) return true;
  if (comm.standing) [[unlikely]]
    return wait_warily(comm, transfer);
  comm.engine().wait(comm.lane(), reason_of(comm, transfer), [&] { return transfer.done(); });
  return true;
}

void send_and_wait(const group::Comm& comm, Address to, datatype::ConstBuffer data, SendMode mode) {
  const datatype::TypeRef type(data.scattered);  // another thread may free it while this one waits
  Transfer send;
  start_send(comm, send, to, data, mode, true);
  wait(comm, send);
  send.throw_if_failed();
}

void receive_and_wait(const group::Comm& comm, Address from, datatype::Buffer room,
                      Status& status) {
  const datatype::TypeRef type(room.scattered);
  Transfer receive;
  start_receive(comm, receive, from, room);
  finish_receive(comm, receive, status);
}

void send_and_receive(const group::Comm& comm, Address to, datatype::ConstBuffer data, Address from,
                      datatype::Buffer room, Status& status) {
  const bool is_to_self = to.rank == comm.rank() && !comm.is_inter();
  if (is_to_self && from.rank == to.rank && from.tag == to.tag &&
      data.size_bytes <= room.size_bytes && Endpoint::of(comm).try_pass_to_self(data, room)) {
    status = {to.rank, to.tag, data.size_bytes};
    return;
  }
  // To another rank, sending first gets the message going sooner. To oneself, it would be parked.
  const bool sent = !is_to_self && Endpoint::of(comm).try_send_in_exchange(
                                       comm.peers().peer(to.rank), outgoing(comm, to), data);
  if (sent) return receive(comm, from, room, status);
  const datatype::TypeRef type(room.scattered);
  Transfer receive;
  start_receive(comm, receive, from, room);
  try {
    send(comm, to, data);
  } catch (...) {
    Endpoint::of(comm).cancel(receive);
    wait(comm, receive);
    throw;
  }
  finish_receive(comm, receive, status);
}

Status probe(const group::Comm& comm, Address from) {
  return *wait_for_message(comm, from, &Endpoint::peek);
}

std::optional<Status> try_probe(const group::Comm& comm, Address from) {
  return look_for_message(comm, from, &Endpoint::peek);
}

Arrival::Owner probe_and_take(const group::Comm& comm, Address from) {
  return wait_for_message(comm, from, &Endpoint::take);
}

Arrival::Owner try_probe_and_take(const group::Comm& comm, Address from) {
  return look_for_message(comm, from, &Endpoint::take);
}

}  // namespace weft::p2p
