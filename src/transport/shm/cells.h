// Payload buffers that pass to and fro between the two ends of a link. A board of two ranks uses
// them in the same way, with a rank's buffers for a ring and its notes for frames.
//
// A ring's data lines were last read by the other core, and must be taken back before they are
// written. The lines that a core has just read are its own already (Zen 5, 64 KiB between two
// caches by vectors: 5 us against 13). So whoever reads a payload in a *cell* keeps that cell, and
// answers in it. Each ring brings some, which its writer holds at first. A writer that holds none
// uses the ring's data area, so nobody ever waits for a cell.
//
// A cell has one holder, which alone touches it. The frame that names it passes it on. A payload
// that is longer than a long cell takes a *run* of neighbours.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "transport/link.h"

namespace weft::transport::shm {

// Both ends name it alike: the short cells of ring 0 and of ring 1, then the long ones.
using Cell = std::uint8_t;
inline constexpr Cell kNoCell = UINT8_MAX;

// One end's view of them. Ring 0 is the one from the lower rank to the higher.
class Cells {
 public:
  static constexpr int kCount = 16;  // of each size, in each ring
  static constexpr std::uint32_t kShortBytes = 8 << 10;

  using Short = std::byte[kCount][kShortBytes];
  using Long = std::byte[kCount][kMaxPayloadBytes];

  // Where a ring's cells are mapped now. The long ones are used only if the ring is wide.
  void place(int ring, Short& short_cells, Long& long_cells) {
    short_cells_[ring] = &short_cells;
    long_cells_[ring] = &long_cells;
  }

  // Once for each size, by the ring's writer.
  void take_all_short(int ring) { held_ |= kOfOneRing << (ring * kCount); }
  void take_all_long(int ring) { held_ |= kOfOneRing << (kFirstLong + ring * kCount); }

  [[nodiscard]] bool holds_one_for(std::uint32_t length) const { return held_for(length) != 0; }
  // How much of `wanted_bytes` the longest run that is held can take; at least one cell's worth.
  [[nodiscard]] std::int64_t longest_run_bytes(std::int64_t wanted_bytes) const {
    std::int64_t bytes = kMaxPayloadBytes;
    for (std::uint64_t starts = held_ & ~kAllShort;
         bytes < wanted_bytes && (starts = lengthened(starts)) != 0;) {
      bytes += kMaxPayloadBytes;
    }
    return std::min(bytes, wanted_bytes);
  }
  // The lowest, so that few are in use, and the pieces of a message follow each other in memory.
  Cell take_for(std::uint32_t length) {
    std::uint64_t starts = held_for(length);
    for (int cells = cells_in(length); cells > 1; --cells) starts = lengthened(starts);
    const Cell first = std::countr_zero(starts);
    held_ &= ~run_of(first, length);
    return first;
  }
  void keep(Cell first, std::uint32_t length) { held_ |= run_of(first, length); }

  [[nodiscard]] std::byte* address(Cell cell) const {
    const int ring = cell / kCount % 2;
    return cell < kFirstLong ? (*short_cells_[ring])[cell % kCount]
                             : (*long_cells_[ring])[cell % kCount];
  }

 private:
  static constexpr int kFirstLong = 2 * kCount;
  static constexpr std::uint64_t kOfOneRing = (std::uint64_t{1} << kCount) - 1;
  static constexpr std::uint64_t kAllShort = (std::uint64_t{1} << kFirstLong) - 1;

  static int cells_in(std::uint32_t length) { return 1 + (length - 1) / kMaxPayloadBytes; }
  static std::uint64_t run_of(Cell first, std::uint32_t length) {
    return ((std::uint64_t{1} << cells_in(length)) - 1) << first;
  }
  // From where runs of some length start, to where those start that are one cell longer. None
  // passes from one ring into the other.
  static std::uint64_t lengthened(std::uint64_t starts) {
    return starts & starts >> 1 & ~(std::uint64_t{1} << (kFirstLong + kCount - 1));
  }

  [[nodiscard]] std::uint64_t held_for(std::uint32_t length) const {
    return held_ & (length <= kShortBytes ? kAllShort : ~kAllShort);
  }

  std::uint64_t held_ = 0;  // a bit for each cell
  std::array<Short*, 2> short_cells_{};
  std::array<Long*, 2> long_cells_{};
};

}  // namespace weft::transport::shm
