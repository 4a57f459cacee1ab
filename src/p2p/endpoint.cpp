// An endpoint's life, and the dispatch of what arrives.
#include "p2p/endpoint.h"

#include <cstdlib>

#include "base/log.h"
#include "p2p/token.h"
#include "transport/directory.h"

namespace weft::p2p {

Endpoint::Endpoint(progress::Engine& engine, int index, std::atomic<std::int64_t>& parked_bytes)
    : Lane(engine, index),
      port_(engine.host(), index),
      me_(engine.host().me()),
      budget_(parked_bytes, engine.settings().buffer_limit_bytes),
      troubles_(engine.directory().troubles()) {}

Endpoint::~Endpoint() = default;

void Endpoint::attach(transport::RemotePort& port) {
  const LockIf guard(threaded(), lock());
  remote_port_ = &port;
  looks_further_.store(true, std::memory_order_relaxed);
}

Channel& Endpoint::open_channel(PeerId peer) {
  if (peer >= channel_count_) {
    channels_.resize(peer + 1);
    channel_count_ = peer + 1;
  }
  if (engine().directory().has_queues_with(peer)) {
    channels_[peer] = std::make_unique<Channel>(engine().host(), index(), peer);
  } else {
    WEFT_ASSERT(remote_port_ != nullptr);
    channels_[peer] =
        std::make_unique<Channel>(engine().host(), index(), remote_port_->link_to(peer));
  }
  channels_[peer]->has_failed = faults_ && faults_->has_failed(peer);
  return *channels_[peer];
}

void Endpoint::prepare_to_sleep() {
  const LockIf guard(threaded(), lock());
  if (remote_port_ == nullptr) return;
  try {
    remote_port_->prepare_to_sleep();
  } catch (...) {
    give_up();
  }
}

bool Endpoint::advance() {
  try {
    bool moved = port_.poll(*this);
    if (!hesitating_.empty()) [[unlikely]]
      moved |= settle_hesitating();
    if (!backlogged_.empty()) [[unlikely]]
      moved |= flush_all();
    if (looks_further_.load(std::memory_order_relaxed)) [[unlikely]] {
      ++remote_polls_;
      moved |= remote_port_ != nullptr && remote_port_->poll(*this);
      if (is_alerted_.load(std::memory_order_relaxed)) {
        heed_alert();
        moved = true;
      }
    }
    if (!withdrawing_.empty()) [[unlikely]]
      moved |= settle_withdrawals();
    return moved;
  } catch (...) {
    give_up();
  }
}

// Memory has run out in the middle of a protocol. Passing that on to whichever call is polling
// would unwind transfers that are still linked in, and leave peers waiting for ever.
void Endpoint::give_up() const {
  report(format("rank {} cannot go on moving messages: {}", me_, current_error().what()));
  std::abort();
}

[[gnu::always_inline]] inline bool Endpoint::deliver(const transport::Frame& frame) {
  Channel& channel = channel_to(frame.from);
  ++channel.received;
  if (frame.kind == kWhole) [[likely]]
    return on_whole(channel, frame);
  deliver_rare(channel, frame);
  // As in `on_whole`: what follows the end of a message may be for a receive that is about to
  // start.
  if (matcher_.has_posted()) return true;
  if (frame.kind == kData) return channel.awaits_data();
  return frame.kind != kMore || channel.filling != nullptr || channel.parking != nullptr;
}

void Endpoint::take_frame(const transport::Frame& frame) { deliver(frame); }

void Endpoint::deliver_rare(Channel& channel, const transport::Frame& frame) {
  if (channel.has_failed) return;
  const Envelope envelope(frame.label);
  switch (frame.kind) {
    case kPush:
      return on_push(channel, frame.from, envelope, payload_as<std::int64_t>(frame));
    case kMore:
      return on_more(channel, frame);
    case kOffer: {
      WEFT_ASSERT(frame.length >= std::int64_t{sizeof(Offer)});
      Offer offer;
      std::memcpy(&offer, frame.payload, sizeof offer);
      return on_offer(channel, frame.from, envelope, offer,
                      {frame.payload + sizeof offer, frame.payload + frame.length});
    }
    case kHead:
      settle_hesitating();  // first, so that the sender need not wait for this copy
      if (channel.heading != nullptr) fill(*channel.heading, frame.payload, frame.length);
      return;
    case kClear:
    case kRest:
    case kLend:
      return on_clear(channel, frame);
    case kData: {
      Transfer& receive = transfer_of(frame.label.first);
      if (receive.moved_bytes + frame.length >= receive.due_bytes) channel.awaiting.remove(receive);
      const bool is_taken = datatype::space_of(receive.buffer) != nullptr &&
                            try_fill_by_inflow(channel, receive, frame);
      fill(receive, is_taken ? nullptr : frame.payload, frame.length);
      return;
    }
    case kRevoke:
      troubles_.add_revoked(frame.label.first);
      return alert_all(engine());
    case kTaken:
      note_offer_matched(transfer_of(frame.label.first));
      return complete(transfer_of(frame.label.first));
    case kWithdraw: {
      const auto number = payload_as<std::uint64_t>(frame);
      const bool dropped = try_drop_parked(channel, frame.from, envelope, number);
      return notify(channel, {dropped ? kWithdrawn : kKept, {}, number});
    }
    case kWithdrawn:
    case kKept:
      return on_withdraw_answer(frame.from, payload_as<std::uint64_t>(frame),
                                frame.kind == kWithdrawn);
    default:
      WEFT_ASSERT(frame.kind == kSlowDown || frame.kind == kGoOn);
      channel.told_to_slow_down = frame.kind == kSlowDown;
      channel.allowance_bytes = -1;
  }
}

bool Endpoint::owes_notices() {
  const LockIf guard(threaded(), lock());
  for (const Channel* channel = backlogged_.first(); channel != nullptr;
       channel = List<Channel>::after(*channel)) {
    if (!channel->notices.empty() && !channel->link.peer_has_ended()) return true;
  }
  return false;
}

void Endpoint::add_counters(Counters& counters) {
  const LockIf guard(threaded(), lock());
  counters.messages_parked += counters_.messages_parked;
  counters.single_copies += counters_.single_copies;
  counters.senders_slowed += counters_.senders_slowed;
  for (const auto& channel : channels_) {
    if (!channel) continue;
    counters.parked_bytes += channel->parked_bytes;
    if (channel.get() == find_channel(me_)) continue;
    counters.frames_sent += channel->sent;
    counters.frames_received += channel->received;
    counters.rings += channel->local.has_ring() ? 1 : 0;
  }
}

void Endpoint::add_tallies(std::vector<Tally>& tallies) {
  const LockIf guard(threaded(), lock());
  add_held_tallies(tallies);
}

bool Endpoint::has_unsettled_transfers() {
  const LockIf guard(threaded(), lock());
  return !hesitating_.empty() || !withdrawing_.empty();
}

}  // namespace weft::p2p
