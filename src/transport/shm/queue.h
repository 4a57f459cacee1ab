// A queue of frames in shared memory, with one reader. Modelled, without cells and widening,
// in tests/models/queue.pml.
//
// A frame takes one cache line: its stamp, its header and up to 40 bytes. A longer payload goes to
// the next free lines of `data`, a place that both sides work out from the lengths alone, or to a
// cell (see cells.h). A *ring* has one writer, which keeps the tail to itself; an *inbox* has many,
// which advance `claimed`. The tail never leads `freed` by more than the queue holds. All zeros is
// an empty queue.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "base/error.h"
#include "base/lock.h"
#include "base/opaque.h"
#include "datatype/buffer.h"
#include "transport/link.h"
#include "transport/shm/cells.h"
#include "transport/shm/copier.h"

namespace weft::transport::shm {

inline constexpr std::uint32_t kLineBytes = 64;
inline constexpr std::uint32_t kQueueSlots = 512;
// Long payloads go faster through lines that have had time to leave the reader's own cache (on Zen
// 3, by a sixth). So a *wide* ring gives them all of its data area. Other payloads and other queues
// keep to the first part, which saves memory.
inline constexpr std::uint32_t kQueueDataBytes = 1024 << 10;
inline constexpr std::uint32_t kFirstPartBytes = 256 << 10;
inline constexpr std::uint32_t kLongPayloadBytes = 8 << 10;
inline constexpr std::uint32_t kInlineBytes = 40;

// A *short* payload lies in its slot, and is copied with two loads and two stores.
inline bool is_short(std::int64_t length) { return length >= 4 && length <= 32; }

template <std::size_t kBytes>
[[gnu::always_inline]] inline void copy_ends(std::byte* to, const std::byte* from,
                                             std::int64_t length) {
  std::memcpy(to, from, kBytes);
  std::memcpy(to + length - kBytes, from + length - kBytes, kBytes);
}

// False, having done nothing, if it is not short.
[[gnu::always_inline]] inline bool try_copy_short(std::byte* to, const std::byte* from,
                                                  std::int64_t length) {
  if (length >= 8 && length <= 16) [[likely]] {
    copy_ends<8>(to, from, length);
  } else if (is_short(length)) {
    length < 8 ? copy_ends<4>(to, from, length) : copy_ends<16>(to, from, length);
  } else {
    return false;
  }
  return true;
}

// How many slots and data bytes have gone before. Both wrap.
struct Position {
  std::uint32_t slots = 0;
  std::uint32_t bytes = 0;

  // The position after a frame. A payload never passes its end: it skips to the start.
  [[nodiscard]] Position after(std::uint32_t length, bool is_wide = false) const {
    if (length <= kInlineBytes) return {slots + 1, bytes};
    const std::uint32_t padded = padded_bytes(length);
    const std::uint32_t start = bytes % kQueueDataBytes;
    const std::uint32_t end =
        is_wide && length >= kLongPayloadBytes ? kQueueDataBytes : kFirstPartBytes;
    return {slots + 1, bytes + padded + (start + padded > end ? kQueueDataBytes - start : 0)};
  }

  // Where the payload starts, for the frame that ends at this position.
  [[nodiscard]] std::uint32_t payload_offset(std::uint32_t length) const {
    return (bytes - padded_bytes(length)) % kQueueDataBytes;
  }

  [[nodiscard]] bool fits_after(Position freed) const {
    return slots - freed.slots <= kQueueSlots && bytes - freed.bytes <= kQueueDataBytes;
  }

  static std::uint32_t padded_bytes(std::uint32_t length) {
    return (length + kLineBytes - 1) & ~(kLineBytes - 1);
  }
};

struct alignas(kLineBytes) Slot {
  // The low bits of the position after this frame, written last. The lap before left another value.
  std::atomic<std::uint16_t> stamp;
  std::uint16_t writer;
  std::uint16_t length;
  std::uint8_t kind;
  Cell cell;  // meaningless if the payload is in the slot
  Label label;
  std::byte payload[kInlineBytes];

  // `length` is this for a run of cells, whose length takes the place of a payload.
  static constexpr std::uint16_t kRun = UINT16_MAX;
  [[nodiscard]] std::uint32_t payload_bytes() const {
    if (length != kRun) [[likely]]
      return length;
    std::uint32_t bytes = 0;
    std::memcpy(&bytes, payload, sizeof bytes);
    return bytes;
  }
};
static_assert(sizeof(Slot) == kLineBytes);
static_assert(kMaxPayloadBytes < Slot::kRun && kQueueSlots < UINT16_MAX);

enum class Width : std::uint8_t { kUnanswered, kGranted, kRefused };

struct alignas(4096) Queue {
  // Of an inbox, by its writers: the tail, and how many of them have asked for a ring.
  alignas(kApartBytes) std::atomic<std::uint64_t> claimed;
  std::atomic<std::uint32_t> rings_asked;
  // Used only where writers may be killed: one more than the rank whose turn it is, or 0.
  std::atomic<std::uint32_t> turn;
  // By the reader, in batches: the Position up to which the queue may be written again.
  alignas(kApartBytes) std::atomic<std::uint64_t> freed;
  // By a ring's reader, once it has been asked whether the ring may be wide.
  std::atomic<Width> width;
  // Bit `rank % 64` is set by a writer that found no room, and cleared by the reader that wakes it.
  alignas(kApartBytes) std::atomic<std::uint64_t> starved;
  alignas(kApartBytes) Slot slots[kQueueSlots];
  alignas(4096) std::byte data[kQueueDataBytes];

  // How much of it must be mapped, unless it is wide.
  static constexpr std::int64_t size_bytes() { return offsetof(Queue, data) + kFirstPartBytes; }

  // Acquire pairs with the reader's release: it is done with all that lies before.
  [[nodiscard]] Position load_freed() const {
    return std::bit_cast<Position>(freed.load(std::memory_order_acquire));
  }

  // For an inbox's writers: takes room for a frame, and gives the position after it.
  bool try_claim(std::uint32_t length, Position& end) {
    // Read first, so that it cannot be ahead of the tail that we compare it with.
    const Position limit = load_freed();
    std::uint64_t tail = claimed.load(std::memory_order_relaxed);
    do {
      end = std::bit_cast<Position>(tail).after(length);
      if (!end.fits_after(limit)) return false;
    } while (!claimed.compare_exchange_weak(tail, std::bit_cast<std::uint64_t>(end),
                                            std::memory_order_relaxed));
    return true;
  }

  // A writer that died after `try_claim` would leave a gap that stops the reader. So where that may
  // happen, writers take turns, and advance the tail only after they have published their frame.
  // A turn passes on from a rank for which `is_dead` holds.
  template <typename IsDead>
  bool try_take_turn(std::uint16_t writer, IsDead is_dead) {
    std::uint32_t holder = turn.load(std::memory_order_seq_cst);
    if (holder != 0 && !is_dead(static_cast<PeerId>(holder - 1))) return false;
    if (!turn.compare_exchange_strong(holder, writer + 1U, std::memory_order_seq_cst)) return false;
    const Slot& last = slots[tail().slots % kQueueSlots];
    if (last.stamp.load(std::memory_order_acquire) == static_cast<std::uint16_t>(tail().slots + 1))
      set_tail(tail().after(last.length));
    return true;
  }
  [[nodiscard]] Position tail() const {
    return std::bit_cast<Position>(claimed.load(std::memory_order_relaxed));
  }
  void set_tail(Position end) {
    claimed.store(std::bit_cast<std::uint64_t>(end), std::memory_order_release);
  }
  // A writer that found the turn taken sets its bit in `starved` and tries again. All four accesses
  // are sequentially consistent, so either that works or a look at `starved` after this finds it.
  void end_turn() { turn.store(0, std::memory_order_seq_cst); }

  // Writes and publishes the frame that ends at `end`, whose room the caller holds.
  [[gnu::always_inline]] void write(Position end, std::uint16_t writer, std::uint8_t kind,
                                    Label label, const datatype::ConstBuffer& from,
                                    std::int64_t offset, std::uint32_t length, Copier& copier) {
    Slot& slot = slots[(end.slots - 1) % kQueueSlots];
    // The payload goes first: the reader is polling the slot's line, and would pull it away from
    // us between two writes that were far apart.
    if (length <= kInlineBytes) {
      datatype::pack(from, offset, slot.payload, length);
    } else {
      WEFT_ASSERT(length <= kMaxPayloadBytes);
      copier.pack(from, offset, data + end.payload_offset(length), length);
    }
    publish(end, writer, kind, label, length, kNoCell);
  }

  // The same, once its payload is in place.
  [[gnu::always_inline]] void publish(Position end, std::uint16_t writer, std::uint8_t kind,
                                      Label label, std::uint32_t length, Cell cell) {
    Slot& slot = slots[(end.slots - 1) % kQueueSlots];
    if (cell != kNoCell && length > kMaxPayloadBytes) {
      std::memcpy(slot.payload, &length, sizeof length);
      length = Slot::kRun;
    }
    slot.writer = writer;
    slot.length = length;
    slot.cell = cell;
    slot.kind = kind;
    // Word by word: copied as a vector by way of the stack, it would wait for all earlier stores.
    slot.label.first = label.first;
    opaque(slot).label.second = label.second;
    slot.stamp.store(end.slots, std::memory_order_release);  // pairs with Reader::peek
  }
};

// A ring's shared memory.
struct Ring {
  Cells::Short short_cells;
  Queue queue;
  // A large block from malloc starts 16 bytes into a page, and a copy to it from the start of a
  // page is slower (see datatype/move.h).
  std::byte before_long_cells[2048];
  Cells::Long long_cells;

  // How much of it must be mapped.
  static constexpr std::int64_t size_bytes(bool is_wide) {
    return is_wide ? sizeof(Ring) : offsetof(Ring, queue) + Queue::size_bytes();
  }
};

// The reader's private side of a queue.
class Reader {
 public:
  Reader() = default;
  // An inbox has no cells.
  explicit Reader(Queue& queue, Cells* cells = nullptr) : queue_(&queue), cells_(cells) {}

  // `whole` is a longer mapping of the same queue.
  void widen(Queue& whole) {
    queue_ = &whole;
    is_wide_ = true;
  }

  [[nodiscard]] bool is_open() const { return queue_ != nullptr; }

  // The oldest frame, or null.
  [[nodiscard]] const Slot* peek() const {
    const Slot& slot = queue_->slots[head_.slots % kQueueSlots];
    const auto expected = static_cast<std::uint16_t>(head_.slots + 1);
    return slot.stamp.load(std::memory_order_acquire) == expected ? &slot : nullptr;
  }

  [[nodiscard]] const std::byte* payload(const Slot& slot) const {
    if (slot.length <= kInlineBytes) return slot.payload;
    if (slot.cell != kNoCell) return cells_->address(slot.cell);
    return queue_->data + head_.after(slot.length, is_wide_).payload_offset(slot.length);
  }

  // So that its cache miss passes while the oldest frame's payload is copied.
  void fetch_second_slot() const {
    __builtin_prefetch(&queue_->slots[(head_.slots + 1) % kQueueSlots]);
  }

  // Whether the oldest frame is the last of a run of so many batches.
  [[nodiscard]] bool is_at_end_of_batches(std::uint32_t count) const {
    return (head_.slots + 1) % (count * kBatchSlots) == 0;
  }

  // Steps past the oldest frame if there is one and `take(slot)` is true, which it must not be for
  // a payload outside the slot. It leaves one in each batch to `consume`, which gives room back.
  template <typename Take>
  [[gnu::always_inline]] bool try_take(Take take) {
    const Slot& slot = opaque(queue_->slots[head_.slots % kQueueSlots]);
    const std::uint32_t end = head_.slots + 1;
    if (is_at_end_of_batches(1)) [[unlikely]]
      return false;
    if (slot.stamp.load(std::memory_order_acquire) != static_cast<std::uint16_t>(end)) [[unlikely]]
      return false;
    if (!take(slot)) [[unlikely]]
      return false;
    head_.slots = end;
    return true;
  }

  // Steps past the oldest frame. Returns the starved writers to wake, as a mask.
  [[nodiscard]] std::uint64_t consume(const Slot& slot) {
    const bool is_in_cell = slot.length > kInlineBytes && slot.cell != kNoCell;
    if (is_in_cell) cells_->keep(slot.cell, slot.payload_bytes());
    head_ = head_.after(is_in_cell ? 0 : slot.length, is_wide_);
    if (head_.slots - freed_.slots < kBatchSlots && head_.bytes - freed_.bytes < kBatchBytes)
        [[likely]] {
      return 0;
    }
    freed_ = head_;
    queue_->freed.store(std::bit_cast<std::uint64_t>(head_), std::memory_order_release);
    // As with a bell, a writer that we miss here sees `freed` after its nap.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (queue_->starved.load(std::memory_order_relaxed) == 0) return 0;
    return queue_->starved.exchange(0, std::memory_order_seq_cst);
  }

 private:
  static constexpr std::uint32_t kBatchSlots = kQueueSlots / 8;
  static constexpr std::uint32_t kBatchBytes = kFirstPartBytes / 8;
  // What an idle reader has not yet given back always leaves room for the longest frame and a skip.
  static_assert(kBatchBytes + 2 * kMaxPayloadBytes <= kFirstPartBytes);

  Queue* queue_ = nullptr;
  Cells* cells_ = nullptr;
  Position head_;
  Position freed_;
  bool is_wide_ = false;
};

}  // namespace weft::transport::shm
