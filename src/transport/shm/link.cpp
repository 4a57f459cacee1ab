#include "transport/shm/link.h"

#include "base/error.h"

namespace weft::transport::shm {

Link::Link(const Host& host, int lane, PeerId peer)
    : peer_(host.presence(peer)), me_(host.me()), host_(host), lane_(lane), peer_id_(peer) {}

bool Link::try_send(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                    std::int64_t offset, std::int64_t length) {
  if (try_write(kind, label, data, offset, length)) return true;
  // Ask to be woken, then look again: the reader may have made room before it could see the bit.
  std::atomic<std::uint64_t>& starved = (has_ring() ? *ring_ : inbox_.as<Queue>()).starved;
  const std::uint64_t bit = std::uint64_t{1} << (me_ % 64);
  if ((starved.load(std::memory_order_relaxed) & bit) != 0) return false;
  starved.fetch_or(bit, std::memory_order_seq_cst);
  return try_write(kind, label, data, offset, length);
}

bool Link::try_write(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                     std::int64_t offset, std::uint32_t length) {
  if (!has_ring()) {
    if (!outgoing_ring_) {
      if (!try_write_to_inbox(kind, label, data, offset, length)) return false;
      if (++inbox_frames_ == kFramesBeforeRing) make_ring();
      return true;
    }
    const Label place{static_cast<std::uint64_t>(outgoing_ring_.offset()), is_wide_ ? 1U : 0U};
    if (!try_write_to_inbox(kRingFollows, place, {}, 0, 0)) return false;
    ring_ = &outgoing_ring_.as<Queue>();
    tail_ = {};
    inbox_ = {};
  }
  if (!tail_.after(length, is_wide_).fits_after(freed_)) freed_ = ring_->load_freed();
  return try_send_to_ring(kind, label, data, offset, length);
}

bool Link::try_write_to_inbox(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                              std::int64_t offset, std::uint32_t length) {
  if (!inbox_) inbox_ = host_.map_inbox(peer_id_, lane_);
  auto& inbox = inbox_.as<Queue>();
  if (host_.expects_failures()) return try_write_in_turn(inbox, kind, label, data, offset, length);
  Position end;
  if (!inbox.try_claim(length, end)) return false;
  inbox.write(end, me_, kind, label, data, offset, length, copier_);
  peer_.bell.ring();
  return true;
}

bool Link::try_write_in_turn(Queue& inbox, std::uint8_t kind, Label label,
                             const datatype::ConstBuffer& data, std::int64_t offset,
                             std::uint32_t length) {
  const auto is_dead = [&](PeerId writer) {
    return host_.presence(writer).has_failed.load(std::memory_order_acquire);
  };
  if (!inbox.try_take_turn(me_, is_dead)) return false;
  const Position end = inbox.tail().after(length);
  const bool fits = end.fits_after(inbox.load_freed());
  if (fits) {
    inbox.write(end, me_, kind, label, data, offset, length, copier_);
    inbox.set_tail(end);
  }
  inbox.end_turn();
  if (!fits) return false;  // the reader will wake those who waited for this turn, too
  peer_.bell.ring();
  if (inbox.starved.load(std::memory_order_seq_cst) != 0)
    host_.wake(inbox.starved.exchange(0, std::memory_order_seq_cst));
  return true;
}

void Link::make_ring() {
  std::atomic<std::uint32_t>& asked = inbox_.as<Queue>().rings_asked;
  const std::uint32_t rings_before = asked.fetch_add(1, std::memory_order_relaxed);
  if (rings_before >= kMaxRingsPolled) return;
  is_wide_ = rings_before < kMaxWideRings;
  const auto offset = host_.segment().allocate(Queue::size_bytes(is_wide_));
  if (!offset) return;
  try {
    outgoing_ring_ = host_.segment().map(*offset, Queue::size_bytes(is_wide_));
  } catch (const Error&) {
    // Address space is short. The inbox does the same job.
  }
}

void Link::open_incoming(Label ring) {
  const bool is_wide = ring.second != 0;
  incoming_ring_ =
      host_.segment().map(static_cast<std::int64_t>(ring.first), Queue::size_bytes(is_wide));
  incoming_ = Reader(incoming_ring_.as<Queue>(), is_wide);
}

bool Link::peer_is_attending() const { return peer_.attending.load(std::memory_order_relaxed); }

bool Link::peer_has_ended() const {
  return peer_.has_ended.load(std::memory_order_acquire) ||
         peer_.has_failed.load(std::memory_order_acquire);
}

bool Link::try_read(std::uint64_t address, std::byte* to, std::int64_t length) {
  if (!reachable_) reachable_ = host_.peer_memory().can_reach(peer_.whereabouts);
  iovec local{to, static_cast<std::size_t>(length)};
  iovec remote{reinterpret_cast<void*>(address), static_cast<std::size_t>(length)};
  return *reachable_ && PeerMemory::read(peer_.whereabouts, {&local, 1}, {&remote, 1});
}

}  // namespace weft::transport::shm
