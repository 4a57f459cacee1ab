#include "rma/heap.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "base/error.h"

namespace weft::rma {
namespace {

// Enough for any type, and no two blocks share a cache line.
constexpr std::int64_t kSmallestBlockBytes = 64;
constexpr std::int64_t kSmallestChunkBytes = 1 << 20;
constexpr std::int64_t kFewestBlocks = 32;
// Every mapping is aligned to at least this.
constexpr std::int64_t kSmallestPageBytes = 4096;

int log_of(std::int64_t block_bytes) { return std::countr_zero<std::uint64_t>(block_bytes); }

}  // namespace

bool host_can_hold(std::int64_t bytes) {
  struct sysinfo host {};
  if (bytes <= kSmallestChunkBytes || sysinfo(&host) != 0) return true;
  return static_cast<std::uint64_t>(bytes) / host.mem_unit <= host.totalram + host.totalswap;
}

class Heap::Chunk : public ListNode {
 public:
  Chunk(transport::shm::Segment& segment, bool shares, std::int64_t block_bytes, int blocks,
        std::int64_t alignment)
      : segment_(segment),
        block_bytes_(block_bytes),
        size_bytes_(block_bytes * blocks + (alignment > kSmallestPageBytes ? alignment : 0)),
        taken_(blocks) {
    if (const auto offset = shares ? segment.allocate(size_bytes_) : std::nullopt) {
      shared_ = segment.map(*offset, size_bytes_);
      start_ = shared_.data();
    } else {
      void* start =
          mmap(nullptr, size_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (start == MAP_FAILED) throw std::bad_alloc();
      start_ = static_cast<std::byte*>(start);
    }
    first_ = start_ + (-reinterpret_cast<std::uintptr_t>(start_) & (alignment - 1));
  }
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;
  ~Chunk() {
    if (shared_) {
      segment_.discard(shared_.offset(), size_bytes_);
    } else {
      munmap(start_, size_bytes_);
    }
  }

  [[nodiscard]] std::byte* first() const { return first_; }
  [[nodiscard]] std::int64_t block_bytes() const { return block_bytes_; }
  [[nodiscard]] bool single() const { return taken_.size() == 1; }
  [[nodiscard]] bool full() const { return freed_.empty() && fresh_ == taken_.size(); }
  [[nodiscard]] bool unused() const { return freed_.size() == fresh_; }
  [[nodiscard]] std::int64_t bytes_from(const void* address) const {
    return size_bytes_ - distance_to(address);
  }
  [[nodiscard]] std::optional<std::int64_t> segment_offset(const void* address) const {
    if (!shared_) return std::nullopt;
    return shared_.offset() + distance_to(address);
  }

  std::byte* take() {
    const std::size_t index = freed_.empty() ? fresh_++ : freed_.back();
    if (!freed_.empty()) freed_.pop_back();
    taken_[index] = true;
    return first_ + index * block_bytes_;
  }

  bool give_back(const void* address) {
    const std::int64_t offset = distance_to(address) - distance_to(first_);
    const std::size_t index = offset / block_bytes_;
    if (offset % block_bytes_ != 0 || index >= fresh_ || !taken_[index]) return false;
    freed_.push_back(index);
    taken_[index] = false;
    return true;
  }

 private:
  [[nodiscard]] std::int64_t distance_to(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start_);
  }

  transport::shm::Segment& segment_;
  std::int64_t block_bytes_;
  std::int64_t size_bytes_;
  std::vector<bool> taken_;
  std::vector<std::uint32_t> freed_;
  std::size_t fresh_ = 0;  // no block from here on has ever been taken
  transport::shm::Mapping shared_;
  std::byte* start_ = nullptr;
  std::byte* first_ = nullptr;
};

Heap::Heap(transport::shm::Segment& segment, bool shares) : segment_(segment), shares_(shares) {}
Heap::~Heap() = default;

std::byte* Heap::allocate(std::int64_t bytes, std::int64_t alignment) {
  const std::int64_t needed_bytes = std::max({bytes, alignment, kSmallestBlockBytes});
  if (!host_can_hold(needed_bytes)) {
    fail(ErrorClass::kNoMem, "{} bytes are more than this host's memory and swap", needed_bytes);
  }
  const std::lock_guard guard(mutex_);
  if (needed_bytes > 1 << kLargestSharedLog) return add_chunk(needed_bytes, 1, alignment).take();

  // A block is aligned to its size, and so to any alignment that leads to that size.
  const auto block_bytes = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(needed_bytes));
  List<Chunk>& with_room = with_room_[log_of(block_bytes)];
  if (with_room.empty()) {
    const std::int64_t blocks = std::max(kFewestBlocks, kSmallestChunkBytes / block_bytes);
    with_room.push(add_chunk(block_bytes, static_cast<int>(blocks), block_bytes));
  }
  Chunk& chunk = *with_room.first();
  std::byte* block = chunk.take();
  if (chunk.full()) with_room.remove(chunk);
  return block;
}

bool Heap::free(void* address) {
  const std::lock_guard guard(mutex_);
  Chunk* chunk = chunk_at(address);
  if (chunk == nullptr) return false;
  const bool was_full = chunk->full();
  if (!chunk->give_back(address)) return false;
  if (!chunk->single()) {
    List<Chunk>& with_room = with_room_[log_of(chunk->block_bytes())];
    if (was_full) with_room.push(*chunk);
    // The last with room stays, so that taking and freeing one block makes no system call.
    const bool last = with_room.first() == chunk && List<Chunk>::after(*chunk) == nullptr;
    if (!chunk->unused() || last) return true;
    with_room.remove(*chunk);
  }
  chunks_.erase(chunk->first());
  return true;
}

std::optional<std::int64_t> Heap::segment_offset(const void* address, std::int64_t bytes) {
  const std::lock_guard guard(mutex_);
  const Chunk* chunk = chunk_at(address);
  if (chunk == nullptr || bytes > chunk->bytes_from(address)) return std::nullopt;
  return chunk->segment_offset(address);
}

Heap::Chunk& Heap::add_chunk(std::int64_t block_bytes, int blocks, std::int64_t alignment) {
  auto chunk = std::make_unique<Chunk>(segment_, shares_, block_bytes, blocks, alignment);
  const std::byte* first = chunk->first();
  return *(chunks_[first] = std::move(chunk));
}

Heap::Chunk* Heap::chunk_at(const void* address) {
  const auto after = chunks_.upper_bound(static_cast<const std::byte*>(address));
  if (after == chunks_.begin()) return nullptr;
  Chunk& chunk = *std::prev(after)->second;
  return chunk.bytes_from(address) > 0 ? &chunk : nullptr;
}

}  // namespace weft::rma
