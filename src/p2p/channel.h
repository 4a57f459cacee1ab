// All that one lane knows of one peer. Made on first use, and guarded by the lane's lock.
// What must outlive a migration is listed in halting.cpp.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/list.h"
#include "datatype/space.h"
#include "p2p/arrival.h"
#include "p2p/protocol.h"
#include "p2p/transfer.h"
#include "transport/remote.h"
#include "transport/shm/link.h"

namespace weft::p2p {

// A frame of the protocol that no transfer has to wait for.
struct Notice {
  Kind kind;
  transport::Label label;
  std::uint64_t value;
};

struct Channel : ListNode {
  Channel(const transport::shm::Host& host, int lane, PeerId peer)
      : local(host, lane, peer), link(local) {}
  // Its `local` is never used, and so never has the ring that the inline paths look for.
  Channel(const transport::shm::Host& host, int lane, transport::RemoteLink& remote)
      : local(host, lane, host.me()), link(remote), remote(&remote) {}

  [[nodiscard]] bool has_backlog() const {
    return !notices.empty() || !queued.empty() || !streaming.empty();
  }

  [[nodiscard]] std::int64_t eager_bytes(const datatype::ConstBuffer& data) const {
    return remote == nullptr && data.contiguous() ? kLocalEagerBytes : kEagerBytes;
  }

  // Errs towards yes, so as to look at one transfer only.
  [[nodiscard]] bool awaits_data() const {
    const Transfer* first = awaiting.first();
    return first != nullptr && (!first->sends || List<Transfer>::after(*first) != nullptr);
  }
  // Whether a local peer seems busy with a long message to this rank.
  [[nodiscard]] bool is_peer_sending() const {
    if (filling != nullptr || awaits_data()) return true;
    const transport::shm::Slot* next =
        local.incoming().is_open() ? local.incoming().peek() : nullptr;
    return next != nullptr &&
           (next->kind == kPush || next->kind == kOffer || next->length > kWholeBytes);
  }

  // What may still be sent inline. It is negative whenever a send must take the general path.
  std::int64_t allowance_bytes = -1;
  // Frames, but for lent ones. They number the messages.
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  // Named, so that the common case needs no virtual call.
  transport::shm::Link local;
  transport::Link& link;
  transport::RemoteLink* remote = nullptr;
  // How many short nonblocking sends have been started over it since that poll of the lane.
  int burst = 0;
  std::uint32_t burst_poll = 0;

  // What found no room, sent in this order. While there is any, the channel is in its lane's list.
  std::vector<Notice> notices;
  std::size_t notices_sent = 0;
  List<Transfer> queued;
  List<Transfer> streaming;
  bool listed = false;

  // Transfers that the peer has the token of, and that go on when it sends a frame for them.
  List<Transfer> awaiting;
  bool has_failed = false;  // so its frames are dropped, but for whole messages

  // Renewals of the allowance since the last look at what has arrived, and `received` at the last.
  int blind_renewals = 0;
  std::uint64_t received_at_renewal = 0;
  bool told_to_slow_down = false;
  bool telling_to_slow_down = false;
  std::int64_t parked_bytes = 0;

  // Where kMore frames go: one of the two.
  Transfer* filling = nullptr;
  Arrival* parking = nullptr;
  // Where kHead frames go, if they are kept. It may dangle once another frame has come.
  Transfer* heading = nullptr;
  std::uint64_t received_at_head = 0;  // when this end last sent one
  // When a receive last began to hesitate over one of the peer's offers.
  std::int64_t hesitating_since_ns = 0;

  // Of the messages that kData frames now carry, if their buffers are not the host's.
  std::unique_ptr<datatype::Outflow> outflow;
  std::unique_ptr<datatype::Inflow> inflow;

  // Of long frames, lent ones too. See p2p/tally.h.
  std::uint64_t long_bytes_sent = 0;
  std::uint64_t long_bytes_received = 0;
};

}  // namespace weft::p2p
