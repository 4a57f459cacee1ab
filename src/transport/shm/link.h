// Frames to and from one rank on this host, in one lane.
//
// A link starts by writing to the peer's inbox. Once it has shown itself busy it makes a ring of
// its own, if the peer polls few enough, and says so in its last frame to the inbox. The peer opens
// the ring only when it reaches that frame, which keeps the order.
//
// A ring that carries long payloads is made wide, if both ends have the address space: the writer
// asks, the reader maps the rest and grants it, and the writer says from which frame on it holds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "transport/link.h"
#include "transport/shm/host.h"
#include "transport/shm/queue.h"

namespace weft::transport::shm {

// The link's own frames.
enum LinkKind : std::uint8_t {
  kRingFollows = kReservedKind,  // the label holds the ring's offset
  kMayRingWiden,
  kRingWidens,
};
inline constexpr std::uint32_t kFramesBeforeRing = 16;
inline constexpr std::uint32_t kMaxRingsPolled = 32;
inline constexpr std::uint32_t kMaxWideRings = 8;  // of those

class Link final : public transport::Link {
 public:
  // Maps nothing until it is used.
  Link(const Host& host, int lane, PeerId peer);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  // The common case of `try_send`, inline. It fails without a trace if the ring may be full, or if
  // there is none.
  [[gnu::always_inline]] bool try_send_to_ring(std::uint8_t kind, Label label,
                                               const datatype::ConstBuffer& data,
                                               std::int64_t offset, std::uint32_t length) {
    if (length > kInlineBytes && cells_.holds_one_for(length))
      return try_send_in_cell(kind, label, data, offset, length);
    return try_send_in_ring(kind, label, data, offset, length);
  }

  // Sends a frame that lies in its slot, if there is room and `fill(slot)` is true. That writes the
  // slot's kind, label, length and payload. The caller rings the bell.
  template <typename Fill>
  [[gnu::always_inline]] bool try_put(Fill fill) {
    if (tail_.slots - freed_.slots >= kQueueSlots) [[unlikely]]
      return false;
    Slot& slot = opaque(ring_->slots[tail_.slots % kQueueSlots]);
    if (!fill(slot)) [[unlikely]]
      return false;
    slot.writer = me_;
    slot.stamp.store(++tail_.slots, std::memory_order_release);  // pairs with Reader::try_take
    return true;
  }
  [[nodiscard]] Bell& bell() const { return peer_.bell; }

  // After a frame to the ring, for a caller that makes many stores of its own between two. Those
  // would queue up behind each slot's cache miss, so coming slots are written early and together,
  // which overlaps their misses. A prefetch for writing did nothing on Zen 2.
  void claim_lines_ahead() {
    constexpr std::uint32_t kLines = 16;
    if (tail_.slots % kLines != 0) return;
    const std::uint32_t first = tail_.slots + kLines;  // well past the slot that the reader polls
    if (!Position{first + kLines, tail_.bytes}.fits_after(freed_)) return;
    for (std::uint32_t slot = first; slot != first + kLines; ++slot) {
      ring_->slots[slot % kQueueSlots].kind = 0;
    }
  }

  bool try_send(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                std::int64_t offset, std::int64_t length) override;
  // The same for a piece of a long stream, which takes cells only if it needs a run. None would
  // come back in time, and they would only let the writer get further ahead (4 MiB on Zen 5: a
  // tenth slower).
  bool try_stream(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                  std::int64_t offset, std::int64_t length);
  [[nodiscard]] bool peer_is_attending() const override;
  [[nodiscard]] bool peer_has_ended() const override;
  bool try_read(std::uint64_t address, std::byte* to, std::int64_t length) override;

  // How much of so many bytes the next frame may carry. That can be more than kMaxPayloadBytes.
  [[nodiscard]] std::int64_t most_payload_bytes(std::int64_t wanted_bytes) const {
    // Cells may have come from the peer's ring, but only a ring of our own can name them.
    return has_ring() ? cells_.longest_run_bytes(wanted_bytes)
                      : std::min(wanted_bytes, kMaxPayloadBytes);
  }

  [[nodiscard]] bool has_ring() const { return ring_ != nullptr; }

  // The peer's ring to us, which is open once its kRingFollows frame has been read.
  [[nodiscard]] Reader& incoming() { return incoming_; }
  [[nodiscard]] const Reader& incoming() const { return incoming_; }
  void take_own_frame(std::uint8_t kind, Label label);

 private:
  enum class Widening : std::uint8_t { kPossible, kAsked, kSettled };

  [[gnu::always_inline]] bool try_send_in_ring(std::uint8_t kind, Label label,
                                               const datatype::ConstBuffer& data,
                                               std::int64_t offset, std::uint32_t length) {
    const Position end = tail_.after(length, is_wide_);
    if (!end.fits_after(freed_)) [[unlikely]]
      return false;
    tail_ = end;
    ring_->write(end, me_, kind, label, data, offset, length, copier_);
    peer_.bell.ring();
    return true;
  }
  // Calls `write` again if it finds no room, after asking to be woken.
  template <typename Write>
  bool try_or_enlist(Write write);
  void make_data_resident_for(std::uint32_t length);
  void look_for_room(std::uint32_t length);

  bool try_write(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                 std::int64_t offset, std::uint32_t length);
  bool try_write_to_inbox(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                          std::int64_t offset, std::uint32_t length);
  bool try_write_in_turn(Queue& inbox, std::uint8_t kind, Label label,
                         const datatype::ConstBuffer& data, std::int64_t offset,
                         std::uint32_t length);
  bool try_write_to_ring(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                         std::int64_t offset, std::uint32_t length);
  bool try_send_in_cell(std::uint8_t kind, Label label, datatype::ConstBuffer data,
                        std::int64_t offset, std::uint32_t length);
  void make_ring();
  void use_outgoing_ring();
  // As `Cells` counts the two rings.
  [[nodiscard]] int outgoing_number() const { return me_ < peer_id_ ? 0 : 1; }
  [[gnu::cold]] void widen();
  // Empty if address space is short.
  [[nodiscard]] Mapping try_map_ring(std::int64_t offset, bool is_wide) const;

  Queue* ring_ = nullptr;
  // Until there is a ring, the tail is a whole queue ahead, so the inline path needs no other
  // check.
  Position tail_{kQueueSlots, 0};
  Position freed_;  // our last look at the ring's
  Presence& peer_;
  Reader incoming_;
  std::uint16_t me_;
  bool is_wide_ = false;
  bool is_data_resident_ = false;
  Widening widening_ = Widening::kSettled;

  Cells cells_;
  Copier copier_;
  const Host& host_;
  int lane_;
  PeerId peer_id_;
  std::uint64_t inbox_frames_ = 0;
  std::optional<bool> reachable_;
  Mapping inbox_;
  Mapping outgoing_ring_;  // made, though perhaps not yet announced
  Mapping narrow_ring_;    // its first mapping, where a frame that is being delivered may still lie
  Mapping incoming_ring_;
  Mapping granted_ring_;  // the same, wide, until the peer says that it is
};

}  // namespace weft::transport::shm
