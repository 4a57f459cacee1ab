// A read or write of any length on a peer's registered memory, or an atomic on one element of it.
#pragma once

#include <rdma/fi_atomic.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "transport/fabric/memory/region.h"
#include "transport/link.h"

namespace weft::transport::fabric {

// Its starter sets the first group. From then on it is the fabric's, until it is done.
struct Move {
  enum class Kind : std::uint8_t { kRead, kWrite, kAtomic };
  static constexpr int kNoLane = -1;

  // The result is here, and what was written is at the target. Acquire pairs with `end_piece`.
  [[nodiscard]] bool done() const { return is_done.load(std::memory_order_acquire); }
  [[nodiscard]] bool is_issued() const {
    return issued_bytes == size_bytes && unconfirmed_paths == 0;
  }

  Kind kind = Kind::kRead;
  PeerId peer = 0;
  RemotePlace there{};
  std::int64_t size_bytes = 0;
  const std::byte* source = nullptr;    // what is written, or the operand
  std::byte* result = nullptr;          // what is read, or the values before
  const std::byte* expected = nullptr;  // for FI_CSWAP
  fi_op op = FI_ATOMIC_READ;
  fi_datatype type = FI_UINT8;

  // For the reading of a loan: the lane that is told, and what it then delivers and returns.
  int lane = kNoLane;
  std::uint8_t frame_kind = 0;
  Label label{};
  std::uint64_t loan_number = 0;

  bool is_direct = false;  // not through a slot's buffer
  std::shared_ptr<Region> local;
  std::int64_t issued_bytes = 0;
  unsigned unconfirmed_paths = 0;  // a bit for each that a read has yet to follow the writes on
  int pieces_in_flight = 0;
  std::atomic<bool> is_done{false};
};

}  // namespace weft::transport::fabric
