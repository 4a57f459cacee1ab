#include "rma/direct.h"

#include <sched.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "datatype/runs.h"

namespace weft::rma {
namespace {

using datatype::Op;
using transport::shm::PeerMemory;

// What passes through the stack at a time: two such pieces fit the first-level cache. It also
// bounds how long an accumulate holds its lock.
constexpr std::int64_t kPieceBytes = 16 << 10;
using Piece = std::array<std::byte, kPieceBytes>;

// Moves the packed bytes [offset, offset + length) of `there` with PeerMemory's read or write.
void move_by_kernel(decltype(PeerMemory::read)& move, const Target& target, const Buffer& there,
                    std::int64_t offset, const std::byte* here, std::int64_t length) {
  constexpr std::size_t kBatch = 256;
  std::array<datatype::Run, kBatch> runs;
  std::array<iovec, kBatch> remote;
  while (length > 0) {
    datatype::ListedRuns listed{1, length};
    runs[0] = {offset, length};
    if (!there.contiguous()) listed = datatype::list_runs(*there.scattered, offset, length, runs);
    for (std::size_t i = 0; i < listed.count; ++i) {
      remote[i] = {datatype::pointer_to(datatype::address_of(there.data) + runs[i].offset),
                   static_cast<std::size_t>(runs[i].length)};
    }
    iovec local{const_cast<std::byte*>(here), static_cast<std::size_t>(listed.bytes)};
    if (!move(*target.whereabouts, {&local, 1}, {remote.data(), listed.count})) {
      fail(ErrorClass::kRmaRange,
           "the kernel cannot copy between this rank's buffer and the window of rank {}\n"
           "Check that neither has been freed. If both are sound, set WEFT_SINGLE_COPY=never.",
           target.rank);
    }
    here += listed.bytes;
    offset += listed.bytes;
    length -= listed.bytes;
  }
}

void read_packed(const Target& target, const Buffer& there, std::int64_t offset, std::byte* to,
                 std::int64_t length) {
  if (target.route == Route::kMapped) return datatype::pack(there, offset, to, length);
  move_by_kernel(PeerMemory::read, target, there, offset, to, length);
}

void write_packed(const Target& target, const Buffer& there, std::int64_t offset,
                  const std::byte* from, std::int64_t length) {
  if (target.route == Route::kMapped) return datatype::unpack(from, there, offset, length);
  move_by_kernel(PeerMemory::write, target, there, offset, from, length);
}

}  // namespace

// While this lives, plain code may accumulate on the target.
//
// When another process opens or closes the target in between, the order between two of our threads
// runs through that process, where ThreadSanitizer cannot follow. The load and the store here
// change nothing, but give the same order a path within this process.
class Direct::AtomicsExcluded {
 public:
  AtomicsExcluded(const Direct& direct, const Target& target) : control_(*target.control) {
    control_.accumulating.lock();
    direct.exclude_atomics(target);
    direct.mine_->atomic_on.load(std::memory_order_acquire);
  }
  AtomicsExcluded(const AtomicsExcluded&) = delete;
  AtomicsExcluded& operator=(const AtomicsExcluded&) = delete;
  ~AtomicsExcluded() {
    control_.open_to_atomics.store(false, std::memory_order_release);
    control_.accumulating.unlock();
  }

 private:
  Control& control_;
};

void Direct::put(const Target& target, const Buffer& there, const ConstBuffer& data) {
  if (target.route == Route::kMapped) return datatype::copy(data, there, data.size_bytes);
  if (data.contiguous()) return write_packed(target, there, 0, data.data, data.size_bytes);
  Piece piece;
  for (std::int64_t offset = 0; offset < data.size_bytes; offset += kPieceBytes) {
    const std::int64_t length = std::min(kPieceBytes, data.size_bytes - offset);
    datatype::pack(data, offset, piece.data(), length);
    write_packed(target, there, offset, piece.data(), length);
  }
}

void Direct::get(const Target& target, const Buffer& there, const Buffer& room) {
  if (target.route == Route::kMapped) return datatype::copy(there, room, there.size_bytes);
  if (room.contiguous()) return read_packed(target, there, 0, room.data, there.size_bytes);
  Piece piece;
  for (std::int64_t offset = 0; offset < there.size_bytes; offset += kPieceBytes) {
    const std::int64_t length = std::min(kPieceBytes, there.size_bytes - offset);
    read_packed(target, there, offset, piece.data(), length);
    datatype::unpack(piece.data(), room, offset, length);
  }
}

void Direct::accumulate(const Target& target, const Buffer& there, Accumulation how,
                        const ConstBuffer& operand, const Buffer& before) const {
  const std::int64_t item_bytes = datatype::basic_size_bytes(how.basic);
  if (there.size_bytes == item_bytes && target.route == Route::kMapped && there.contiguous() &&
      is_word(there.data, item_bytes)) {
    std::array<std::byte, 8> given{};
    std::array<std::byte, 8> found{};
    if (operand.size_bytes == 0) how.op = Op::kNoOp;
    datatype::pack(operand, 0, given.data(), operand.size_bytes);
    if (how.is_native()) {
      accumulate_word(target, there.data, item_bytes, how.op, given.data(), found.data());
    } else {
      reduce_word(target, there.data, datatype::find_reducer(how.op, how.basic, Simd::kScalar),
                  given.data(), found.data());
    }
    if (before.size_bytes != 0) datatype::unpack(found.data(), before, 0, item_bytes);
    return;
  }

  const std::int64_t piece_bytes = kPieceBytes / item_bytes * item_bytes;
  const std::int64_t end = before.size_bytes != 0 ? there.size_bytes : operand.size_bytes;
  for (std::int64_t offset = 0; offset < end;) {
    const bool changes = offset < operand.size_bytes;
    const std::int64_t length =
        std::min(piece_bytes, (changes ? operand.size_bytes : end) - offset);
    accumulate_piece(target, there, offset, length, {changes ? how.op : Op::kNoOp, how.basic},
                     operand, before);
    offset += length;
  }
}

void Direct::reduce_word(const Target& target, std::byte* address, const datatype::Reducer& reduce,
                         const void* operand, void* before) const {
  const AtomicsAllowed allowed(*mine_, target);
  on_word(address, reduce.item_bytes, [&]<typename Word>(std::atomic_ref<Word> word) {
    Word old = word.load();
    Word combined = 0;
    do {
      reduce(reinterpret_cast<const std::byte*>(&old), static_cast<const std::byte*>(operand),
             reinterpret_cast<std::byte*>(&combined), 1);
    } while (!word.compare_exchange_weak(old, combined));
    if (before != nullptr) std::memcpy(before, &old, sizeof old);
  });
}

void Direct::accumulate_piece(const Target& target, const Buffer& there, std::int64_t offset,
                              std::int64_t length, Accumulation how, const ConstBuffer& operand,
                              const Buffer& before) const {
  Piece packed_operand;
  Piece copy;
  const std::byte* given = packed_operand.data();
  if (how.op != Op::kNoOp && operand.contiguous()) {
    given = operand.data + offset;
  } else if (how.op != Op::kNoOp) {
    datatype::pack(operand, offset, packed_operand.data(), length);
  }
  const datatype::Reducer reduce = datatype::find_reducer(how.op, how.basic, simd_);
  const bool in_place = target.route == Route::kMapped && there.contiguous();
  std::byte* values = in_place ? there.data + offset : copy.data();

  const AtomicsExcluded excluded(*this, target);
  if (!in_place && (how.op != Op::kReplace || before.size_bytes != 0)) {
    read_packed(target, there, offset, values, length);
  }
  if (before.size_bytes != 0) datatype::unpack(values, before, offset, length);
  if (how.op == Op::kNoOp) return;
  reduce(values, given, values, length / reduce.item_bytes);
  if (!in_place) write_packed(target, there, offset, values, length);
}

void Direct::compare_and_swap(const Target& target, const Buffer& there, const std::byte* expected,
                              const std::byte* desired, std::byte* before) const {
  const std::int64_t bytes = there.size_bytes;
  if (target.route == Route::kMapped && there.contiguous() && is_word(there.data, bytes)) {
    return compare_and_swap_word(target, there.data, bytes, expected, desired, before);
  }
  std::array<std::byte, kWidestComparedBytes> found{};
  WEFT_ASSERT(bytes <= kWidestComparedBytes);
  const AtomicsExcluded excluded(*this, target);
  read_packed(target, there, 0, found.data(), bytes);
  if (std::memcmp(found.data(), expected, bytes) == 0)
    write_packed(target, there, 0, desired, bytes);
  std::memcpy(before, found.data(), bytes);
}

SpinLock* Direct::AtomicsAllowed::lock_instead(Control& mine, Control& target, bool marked) {
  if (marked) mine.atomic_on.store(0, std::memory_order_release);
  target.accumulating.lock();
  target.open_to_atomics.store(true, std::memory_order_release);
  return &target.accumulating;
}

void Direct::exclude_atomics(const Target& target) const {
  std::atomic<bool>& open = target.control->open_to_atomics;
  if (!open.load(std::memory_order_relaxed)) return;
  open.store(false, std::memory_order_seq_cst);
  for (const Control& origin : controls_) {
    // A mark stands for a few instructions, so one that is seen twice has likely lost its core.
    for (int looks = 0; origin.atomic_on.load(std::memory_order_seq_cst) == target.mark();) {
      if (looks++ > 0) sched_yield();
    }
  }
}

}  // namespace weft::rma
