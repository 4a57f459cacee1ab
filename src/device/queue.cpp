#include "device/queue.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "datatype/space.h"
#include "datatype/walk.h"
#include "device/cuda/kernels.h"

namespace weft::device {
namespace {

using datatype::Address;
using datatype::Parts;

constexpr std::uint64_t kThreadsPerBlock = 256;
constexpr std::uint64_t kMostBlocks = 4096;
// Estimates, not measurements: a call of the driver is worth so long a run, or so many short ones.
constexpr std::int64_t kLongRunBytes = 8 << 10;
constexpr std::int64_t kManyRuns = 16;
// The list follows the stages.
constexpr std::int64_t kMostListed =
    (Context::kPinnedBytes - 2 * Queue::kStageBytes) / sizeof(cuda::ListedMove);

}  // namespace

// The visitor of a walk. A regular pattern takes one kernel; other short runs are listed for one.
class Queue::Walker {
 public:
  Walker(Queue& queue, Address packed, bool packs)
      : queue_(queue),
        list_(reinterpret_cast<cuda::ListedMove*>(queue.line_.pinned + 2 * kStageBytes)),
        packed_(packed),
        packs_(packs) {}

  bool run(Address at, std::int64_t length) {
    const auto [to, from] = ordered(at, packed_);
    packed_ += length;
    if (length >= kLongRunBytes) {
      queue_.copy(to, from, length);
      return true;
    }
    list_[listed_++] = {to, from, static_cast<std::uint64_t>(length)};
    if (listed_ == kMostListed) flush();
    return true;
  }

  bool strided(Address at, std::int64_t count, std::int64_t stride, std::int64_t length) {
    if (count == 1) return run(at, length);
    column(at, stride, packed_, length, count, length);
    packed_ += count * length;
    return true;
  }

  bool listed(Address at, const Parts& parts, std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) run(at + parts.offsets[i], parts.bytes_of(i));
    return true;
  }

  bool blocks(Address at, std::int64_t count, std::int64_t stride, const Parts& parts) {
    if (count < kManyRuns) {
      for (; count > 0; --count, at += stride) listed(at, parts, 0, parts.size());
      return true;
    }
    const std::int64_t block_bytes = parts.starts.back();
    for (std::size_t i = 0; i < parts.size(); ++i) {
      column(at + parts.offsets[i], stride, packed_ + parts.starts[i], block_bytes, count,
             parts.bytes_of(i));
    }
    packed_ += count * block_bytes;
    return true;
  }

  // It waits, so that the list is free again.
  void flush() {
    if (listed_ == 0) return;
    const std::uint64_t threads = std::exchange(listed_, 0) * cuda::kThreadsPerMove;
    queue_.launch(queue_.context_.listed_kernel(), {threads, datatype::address_of(list_)});
    queue_.finish();
  }

 private:
  // The target's first.
  [[nodiscard]] std::pair<Address, Address> ordered(Address user, Address packed) const {
    return packs_ ? std::pair(packed, user) : std::pair(user, packed);
  }

  void column(Address user, Address user_stride, Address packed, Address packed_stride,
              std::uint64_t count, std::uint64_t length) {
    const auto [to, from] = ordered(user, packed);
    const auto [to_stride, from_stride] = ordered(user_stride, packed_stride);
    const std::uint64_t all_bits = to | from | to_stride | from_stride | length | 8;
    const std::uint64_t word_bytes = all_bits & -all_bits;
    const std::uint64_t words = length / word_bytes;
    queue_.launch(queue_.context_.strided_kernel(static_cast<int>(word_bytes)),
                  {count * words, to, from, to_stride, from_stride, words});
  }

  Queue& queue_;
  cuda::ListedMove* list_;
  std::int64_t listed_ = 0;
  Address packed_;
  bool packs_;
};

Queue::~Queue() {
  // Only after a failure. The stream knows its context.
  if (is_busy_) context_.driver().cuStreamSynchronize(line_.stream);
  context_.give_back(line_);
}

void Queue::pack(const datatype::ConstBuffer& from, std::int64_t offset, std::byte* to,
                 std::int64_t length) {
  move(from, offset, to, length, true);
}

void Queue::unpack(const std::byte* from, const datatype::Buffer& to, std::int64_t offset,
                   std::int64_t length) {
  move(to, offset, from, length, false);
}

void Queue::move(const datatype::ConstBuffer& buffer, std::int64_t offset, const std::byte* packed,
                 std::int64_t length, bool packs) {
  const Address start = datatype::address_of(buffer.data);
  const Address other = datatype::address_of(packed);
  if (datatype::is_run(buffer))
    return packs ? copy(other, start + offset, length) : copy(start + offset, other, length);
  Walker walker(*this, other, packs);
  walk(buffer.scattered->array_layout(), start, offset, length, walker);
  walker.flush();
}

void Queue::copy(cuda::Pointer to, cuda::Pointer from, std::int64_t length) {
  const Context::Current current(context_);
  const cuda::Driver& driver = context_.driver();
  is_busy_ = true;
  driver.check(driver.cuMemcpyAsync(to, from, length, line_.stream), "copy a buffer");
}

void Queue::launch(cuda::Function kernel, std::initializer_list<std::uint64_t> parameters) {
  std::array<void*, 8> addresses{};
  WEFT_ASSERT(parameters.size() <= addresses.size());
  std::transform(parameters.begin(), parameters.end(), addresses.begin(),
                 [](const std::uint64_t& value) { return const_cast<std::uint64_t*>(&value); });
  const std::uint64_t blocks =
      std::min((*parameters.begin() + kThreadsPerBlock - 1) / kThreadsPerBlock, kMostBlocks);
  if (blocks == 0) return;
  const Context::Current current(context_);
  const cuda::Driver& driver = context_.driver();
  is_busy_ = true;
  driver.check(driver.cuLaunchKernel(kernel, blocks, 1, 1, kThreadsPerBlock, 1, 1, 0, line_.stream,
                                     addresses.data(), nullptr),
               "launch Weft's kernel");
}

void Queue::finish() {
  if (!std::exchange(is_busy_, false)) return;
  const Context::Current current(context_);
  const cuda::Driver& driver = context_.driver();
  driver.check(driver.cuStreamSynchronize(line_.stream), "finish a copy or a kernel");
}

}  // namespace weft::device
