#include "transport/shm/link.h"

#include <sys/mman.h>

#include <utility>

#include "base/error.h"

namespace weft::transport::shm {
namespace {

// A wide ring is a luxury, and must not take the room of queues that cannot be done without.
bool has_address_space_to_spare() {
  constexpr std::size_t kSpareBytes = 64 << 20;
  void* room = mmap(nullptr, kSpareBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return room != MAP_FAILED && munmap(room, kSpareBytes) == 0;
}

// Both ends write them.
void make_long_cells_resident(Ring& ring) {
  make_resident(ring.before_long_cells, sizeof ring.before_long_cells + sizeof ring.long_cells);
}

}  // namespace

Link::Link(const Host& host, int lane, PeerId peer)
    : peer_(host.presence(peer)), me_(host.me()), host_(host), lane_(lane), peer_id_(peer) {}

// The reader may have made room before it could see the bit.
template <typename Write>
bool Link::try_or_enlist(Write write) {
  return write() ||
         (host_.try_enlist((has_ring() ? *ring_ : inbox_.as<Queue>()).starved) && write());
}

bool Link::try_send(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                    std::int64_t offset, std::int64_t length) {
  return try_or_enlist([&] { return try_write(kind, label, data, offset, length); });
}

bool Link::try_stream(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                      std::int64_t offset, std::int64_t length) {
  if (!is_wide_ || length > kMaxPayloadBytes) return try_send(kind, label, data, offset, length);
  make_data_resident_for(length);
  return try_or_enlist([&] {
    look_for_room(length);
    return try_send_in_ring(kind, label, data, offset, length);
  });
}

// Payloads of a whole cell soon outrun the cells, and would then meet a fault for each page.
void Link::make_data_resident_for(std::uint32_t length) {
  if (is_wide_ && length >= kMaxPayloadBytes && !std::exchange(is_data_resident_, true))
    make_resident(ring_->data, sizeof ring_->data);
}

void Link::look_for_room(std::uint32_t length) {
  if (!tail_.after(length, is_wide_).fits_after(freed_)) freed_ = ring_->load_freed();
}

bool Link::try_write(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                     std::int64_t offset, std::uint32_t length) {
  if (!has_ring()) {
    if (!outgoing_ring_) {
      if (!try_write_to_inbox(kind, label, data, offset, length)) return false;
      if (++inbox_frames_ == kFramesBeforeRing) make_ring();
      return true;
    }
    const Label place{static_cast<std::uint64_t>(outgoing_ring_.offset()), 0};
    if (!try_write_to_inbox(kRingFollows, place, {}, 0, 0)) return false;
    use_outgoing_ring();
    cells_.take_all_short(outgoing_number());
    tail_ = {};
    inbox_ = {};
  }
  if (widening_ != Widening::kSettled && length >= kLongPayloadBytes) widen();
  make_data_resident_for(length);
  return try_write_to_ring(kind, label, data, offset, length);
}

bool Link::try_write_to_ring(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                             std::int64_t offset, std::uint32_t length) {
  look_for_room(length);
  return try_send_to_ring(kind, label, data, offset, length);
}

bool Link::try_send_in_cell(std::uint8_t kind, Label label, datatype::ConstBuffer data,
                            std::int64_t offset, std::uint32_t length) {
  if (!has_ring() || !tail_.after(0).fits_after(freed_)) return false;
  tail_ = tail_.after(0);
  const Cell cell = cells_.take_for(length);
  datatype::pack(data, offset, cells_.address(cell), length);
  ring_->publish(tail_, me_, kind, label, length, cell);
  peer_.bell.ring();
  return true;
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
  const bool may_widen = rings_before < kMaxWideRings;
  const auto offset = host_.segment().allocate(Ring::size_bytes(may_widen));
  if (!offset) return;
  outgoing_ring_ = try_map_ring(*offset, false);  // without it, the inbox does the same job
  if (may_widen) widening_ = Widening::kPossible;
}

void Link::use_outgoing_ring() {
  auto& ring = outgoing_ring_.as<Ring>();
  ring_ = &ring.queue;
  cells_.place(outgoing_number(), ring.short_cells, ring.long_cells);
}

// One step of it. A step that finds no room is taken again before the next long payload.
void Link::widen() {
  if (widening_ == Widening::kPossible) {
    if (try_write_to_ring(kMayRingWiden, {}, {}, 0, 0)) widening_ = Widening::kAsked;
    return;
  }
  const Width answer = ring_->width.load(std::memory_order_relaxed);
  if (answer == Width::kUnanswered) return;
  freed_ = ring_->load_freed();
  if (!tail_.after(0).fits_after(freed_)) return;  // before the mapping, which is made only once
  widening_ = Widening::kSettled;
  Mapping wide =
      answer == Width::kGranted ? try_map_ring(outgoing_ring_.offset(), true) : Mapping();
  if (!wide || !try_write_to_ring(kRingWidens, {}, {}, 0, 0)) return;
  narrow_ring_ = std::exchange(outgoing_ring_, std::move(wide));
  use_outgoing_ring();
  make_long_cells_resident(outgoing_ring_.as<Ring>());
  cells_.take_all_long(outgoing_number());
  is_wide_ = true;
}

Mapping Link::try_map_ring(std::int64_t offset, bool is_wide) const {
  if (is_wide && !has_address_space_to_spare()) return {};
  try {
    return host_.segment().map(offset, Ring::size_bytes(is_wide));
  } catch (const Error&) {
    return {};
  }
}

// Both ends change their mapping at the same frame, so that ThreadSanitizer sees one ring.
void Link::take_own_frame(std::uint8_t kind, Label label) {
  if (kind == kRingFollows) {
    incoming_ring_ =
        host_.segment().map(static_cast<std::int64_t>(label.first), Ring::size_bytes(false));
    incoming_ = Reader(incoming_ring_.as<Ring>().queue, &cells_);
  } else if (kind == kMayRingWiden) {
    granted_ring_ = try_map_ring(incoming_ring_.offset(), true);
    incoming_ring_.as<Ring>().queue.width.store(granted_ring_ ? Width::kGranted : Width::kRefused,
                                                std::memory_order_relaxed);
  } else {
    incoming_ring_ = std::exchange(granted_ring_, {});
    incoming_.widen(incoming_ring_.as<Ring>().queue);
    make_long_cells_resident(incoming_ring_.as<Ring>());
  }
  auto& ring = incoming_ring_.as<Ring>();
  cells_.place(1 - outgoing_number(), ring.short_cells, ring.long_cells);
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
