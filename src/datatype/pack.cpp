// Packing and unpacking: a walk whose visitor copies, with loops specialised by the run's length.
#include <algorithm>
#include <cstring>

#include "datatype/buffer.h"
#include "datatype/datatype.h"
#include "datatype/space.h"
#include "datatype/walk.h"

namespace weft::datatype {
namespace {

// Above this, the C library's wider moves repay the call.
constexpr std::int64_t kMaxInlineRunBytes = 256;
// An array of small structs is copied a member at a time, in tiles that stay in the L1 cache.
constexpr std::int64_t kTileBytes = 4096;
constexpr std::int64_t kMinTileBlocks = 8;

template <std::int64_t kBytes>
struct ExactMove {
  [[gnu::always_inline]] void operator()(Address to, Address from) const {
    std::memcpy(pointer_to(to), pointer_to(from), kBytes);
  }
};

// For kBytes to 2 * kBytes: two moves that overlap.
template <std::int64_t kBytes>
struct DoubleMove {
  std::int64_t length;
  [[gnu::always_inline]] void operator()(Address to, Address from) const {
    ExactMove<kBytes>()(to, from);
    ExactMove<kBytes>()(to + length - kBytes, from + length - kBytes);
  }
};

// For more than 32 bytes.
struct LoopMove {
  std::int64_t length;
  [[gnu::always_inline]] void operator()(Address to, Address from) const {
    for (std::int64_t at = 0; at < length - 32; at += 32) ExactMove<32>()(to + at, from + at);
    ExactMove<32>()(to + length - 32, from + length - 32);
  }
};

struct LibraryMove {
  std::int64_t length;
  void operator()(Address to, Address from) const {
    move_bytes(pointer_to(to), pointer_to(from), length);
  }
};

// Calls `loop` with the quickest way to move `length` > 0 bytes.
template <typename Loop>
[[gnu::always_inline]] inline void with_move_of(std::int64_t length, Loop loop) {
  if (length == 8) return loop(ExactMove<8>());
  if (length == 4) return loop(ExactMove<4>());
  if (length == 16) return loop(ExactMove<16>());
  if (length == 1) return loop(ExactMove<1>());
  if (length == 2) return loop(ExactMove<2>());
  if (length < 4) return loop(DoubleMove<2>{length});
  if (length < 8) return loop(DoubleMove<4>{length});
  if (length < 16) return loop(DoubleMove<8>{length});
  if (length <= 32) return loop(DoubleMove<16>{length});
  if (length <= kMaxInlineRunBytes) return loop(LoopMove{length});
  return loop(LibraryMove{length});
}

// For lengths that vary from one run to the next: few branches, for few wrong guesses.
[[gnu::always_inline]] inline void move_run(Address to, Address from, std::int64_t length) {
  if (length > 16 && length <= 32) return DoubleMove<16>{length}(to, from);
  copy_bytes(pointer_to(to), pointer_to(from), length);
}

[[gnu::noinline]] void move_strided(Address to, Address to_stride, Address from,
                                    Address from_stride, std::int64_t count, std::int64_t length) {
  with_move_of(length, [&](auto move) {
    for (; count >= 4; count -= 4, to += 4 * to_stride, from += 4 * from_stride) {
      move(to, from);
      move(to + to_stride, from + from_stride);
      move(to + 2 * to_stride, from + 2 * from_stride);
      move(to + 3 * to_stride, from + 3 * from_stride);
    }
    for (; count > 0; --count, to += to_stride, from += from_stride) move(to, from);
  });
}

enum class Direction : std::uint8_t { kPack, kUnpack };

// Moves bytes between the runs of a walk and the packed stream, in which it advances.
template <Direction kDirection>
class Mover {
 public:
  explicit Mover(const std::byte* packed) : packed_(address_of(packed)) {}

  bool run(Address at, std::int64_t length) {
    move_run(target(at, packed_), source(at, packed_), length);
    packed_ += length;
    return true;
  }

  bool strided(Address at, std::int64_t count, std::int64_t stride, std::int64_t length) {
    if (count == 1) return run(at, length);
    column(at, stride, packed_, length, count, length);
    packed_ += count * length;
    return true;
  }

  bool listed(Address at, const Parts& parts, std::size_t first, std::size_t last) {
    // Locals, because the compiler must assume that a move changes any member.
    const std::int64_t* offsets = parts.offsets.data();
    const std::int64_t* starts = parts.starts.data();
    Address packed = packed_;
    packed_ += starts[last] - starts[first];
    if (const std::int64_t length = parts.uniform_bytes; length != 0) {
      with_move_of(length, [&](auto move) {
        for (std::size_t i = first; i < last; ++i, packed += length) {
          move(target(at + offsets[i], packed), source(at + offsets[i], packed));
        }
      });
      return true;
    }
    for (std::size_t i = first; i < last; ++i) {
      const std::int64_t length = starts[i + 1] - starts[i];
      move_run(target(at + offsets[i], packed), source(at + offsets[i], packed), length);
      packed += length;
    }
    return true;
  }

  bool blocks(Address at, std::int64_t count, std::int64_t stride, const Parts& parts) {
    const std::int64_t block_bytes = parts.starts.back();
    if (count >= kMinTileBlocks && is_small(block_bytes) && is_small(stride)) {
      const std::int64_t tile = kTileBytes / std::max({block_bytes, stride, -stride});
      while (count > 0) {
        const std::int64_t now = std::min(count, tile);
        for (std::size_t i = 0; i < parts.size(); ++i) {
          column(at + parts.offsets[i], stride, packed_ + parts.starts[i], block_bytes, now,
                 parts.bytes_of(i));
        }
        at += now * stride;
        packed_ += now * block_bytes;
        count -= now;
      }
    }
    for (; count > 0; --count, at += stride) listed(at, parts, 0, parts.size());
    return true;
  }

 private:
  static Address target(Address user, Address packed) {
    return kDirection == Direction::kPack ? packed : user;
  }
  static Address source(Address user, Address packed) {
    return kDirection == Direction::kPack ? user : packed;
  }

  static bool is_small(std::int64_t bytes) {
    return bytes >= -kTileBytes / kMinTileBlocks && bytes <= kTileBytes / kMinTileBlocks;
  }

  static void column(Address user, Address user_stride, Address packed, Address packed_stride,
                     std::int64_t count, std::int64_t length) {
    move_strided(target(user, packed), target(user_stride, packed_stride), source(user, packed),
                 source(user_stride, packed_stride), count, length);
  }

  Address packed_;
};

}  // namespace

void pack_scattered(const ConstBuffer& from, std::int64_t offset, std::byte* to,
                    std::int64_t length) {
  if (length == 0) return;
  if (Space* space = from.scattered->space()) [[unlikely]]
    return space->pack(from, offset, to, length);
  Mover<Direction::kPack> mover(to);
  walk(from.scattered->array_layout(), address_of(from.data), offset, length, mover);
}

void unpack_scattered(const std::byte* from, const Buffer& to, std::int64_t offset,
                      std::int64_t length) {
  if (length == 0) return;
  if (Space* space = to.scattered->space()) [[unlikely]]
    return space->unpack(from, to, offset, length);
  Mover<Direction::kUnpack> mover(from);
  walk(to.scattered->array_layout(), address_of(to.data), offset, length, mover);
}

void copy_scattered(const ConstBuffer& from, const Buffer& to, std::int64_t length) {
  Space* space = space_of(from) != nullptr ? space_of(from) : space_of(to);
  if (space != nullptr && length > 0) [[unlikely]]
    return space->copy(from, to, length);
  alignas(64) std::byte stage[2 * kTileBytes];
  for (std::int64_t done = 0; done < length; done += std::ssize(stage)) {
    const std::int64_t bytes = std::min<std::int64_t>(length - done, std::ssize(stage));
    pack(from, done, stage, bytes);
    unpack(stage, to, done, bytes);
  }
}

}  // namespace weft::datatype
