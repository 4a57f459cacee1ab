// Point-to-point calls on a communicator. Ranks are of its peer group, and have been checked.
#pragma once

#include <optional>

#include "datatype/buffer.h"
#include "group/comm.h"
#include "p2p/arrival.h"
#include "p2p/endpoint.h"
#include "p2p/envelope.h"
#include "p2p/transfer.h"

namespace weft::p2p {

// A send's destination, or a receive's source; a receive's may hold wildcards.
struct Address {
  int rank;
  int tag;
};

inline Envelope outgoing(const group::Comm& comm, Address to) {
  return {comm.context(), comm.rank(), to.tag};
}
inline Envelope incoming(const group::Comm& comm, Address from) {
  return {comm.context(), from.rank, from.tag};
}

// Sends in standard mode if that can be done at once.
[[gnu::always_inline]] inline bool try_send(const group::Comm& comm, Address to,
                                            datatype::ConstBuffer data) {
  return Endpoint::of(comm).try_send(comm.peers().peer(to.rank), outgoing(comm, to), data);
}

inline void start_send(const group::Comm& comm, Transfer& send, Address to,
                       const datatype::ConstBuffer& data, SendMode mode = SendMode::kStandard,
                       bool attended = false) {
  Endpoint::of(comm).start_send(send, comm.peers().peer(to.rank), outgoing(comm, to), data, mode,
                                attended);
}

[[gnu::always_inline]] inline void start_nonblocking_send(const group::Comm& comm, Transfer& send,
                                                          Address to,
                                                          const datatype::ConstBuffer& data) {
  Endpoint::of(comm).start_nonblocking_send(send, comm.peers().peer(to.rank), outgoing(comm, to),
                                            data);
}

[[gnu::always_inline]] inline void start_receive(const group::Comm& comm, Transfer& receive,
                                                 Address from, const datatype::Buffer& room) {
  Endpoint::of(comm).start_receive(receive, incoming(comm, from), room);
}

progress::Reason reason_of(const group::Comm& comm, const Transfer& transfer);
// Returns once the transfer is done; its failure is left in it.
void wait(const group::Comm& comm, Transfer& transfer);
// The same, but a receive that is stalled (see Endpoint::stall_of) is left pending; false if it is.
bool wait_unless_stalled(const group::Comm& comm, const Transfer& transfer);

void send_and_wait(const group::Comm& comm, Address to, datatype::ConstBuffer data, SendMode mode);

[[gnu::always_inline]] inline void send(const group::Comm& comm, Address to,
                                        datatype::ConstBuffer data) {
  if (!try_send(comm, to, data)) [[unlikely]]
    send_and_wait(comm, to, data, SendMode::kStandard);
}

// `status` is set even when these throw because the message was cut short.
void receive_and_wait(const group::Comm& comm, Address from, datatype::Buffer room, Status& status);
void send_and_receive(const group::Comm& comm, Address to, datatype::ConstBuffer data, Address from,
                      datatype::Buffer room, Status& status);

[[gnu::always_inline]] inline void receive(const group::Comm& comm, Address from,
                                           datatype::Buffer room, Status& status) {
  if ((from.rank | from.tag) >= 0) [[likely]] {
    const std::int64_t size_bytes =
        Endpoint::of(comm).try_receive(comm.peers().peer(from.rank), incoming(comm, from), room);
    if (size_bytes >= 0) [[likely]] {
      status = {from.rank, from.tag, size_bytes};
      return;
    }
  }
  receive_and_wait(comm, from, room, status);
}

Status probe(const group::Comm& comm, Address from);
std::optional<Status> try_probe(const group::Comm& comm, Address from);

// These take the message out of matching; hand it to `Endpoint::start_receive`.
Arrival::Owner probe_and_take(const group::Comm& comm, Address from);
Arrival::Owner try_probe_and_take(const group::Comm& comm, Address from);

}  // namespace weft::p2p
