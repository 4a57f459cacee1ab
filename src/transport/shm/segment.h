// The one sparse file that a host's ranks share. It has no name, so nothing is left behind, and
// only the pages that are touched take memory. Each process maps just the parts that it uses.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "base/descriptor.h"

namespace weft::transport::shm {

class Segment;

// A part of the segment, mapped for as long as this lives.
class Mapping {
 public:
  Mapping() = default;
  Mapping(Mapping&& other) noexcept { swap(other); }
  Mapping& operator=(Mapping other) noexcept {
    swap(other);
    return *this;
  }
  ~Mapping();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::int64_t offset() const { return offset_; }
  [[nodiscard]] std::int64_t size_bytes() const { return size_bytes_; }
  explicit operator bool() const { return data_ != nullptr; }

  template <typename T>
  [[nodiscard]] T& as() const {
    return *reinterpret_cast<T*>(data_);
  }

 private:
  friend class Segment;
  void swap(Mapping& other) noexcept;

  Segment* segment_ = nullptr;
  std::byte* data_ = nullptr;
  std::int64_t offset_ = 0;
  std::int64_t size_bytes_ = 0;
};

// Safe to use from any thread. Ranks that live in one process share one Segment, and so see each
// part at one address, which lets ThreadSanitizer follow both ends of a queue.
class Segment {
 public:
  // Offsets and sizes are multiples of this, the largest page size of any machine we run on.
  static constexpr std::int64_t kGrainBytes = 64 << 10;
  static constexpr std::int64_t whole_grains(std::int64_t bytes) {
    return (bytes + kGrainBytes - 1) / kGrainBytes * kGrainBytes;
  }

  // `file` is empty or was sized by another rank. Its first `fixed_bytes` are laid out by the
  // caller, and `allocate` hands out the rest.
  Segment(Descriptor file, std::int64_t fixed_bytes);

  Mapping map(std::int64_t offset, std::int64_t bytes);

  // The offset of zeroed space that no rank has had before; nothing if a limit on file size is hit.
  // Offsets are never reused, since the file's are plentiful and cost nothing.
  std::optional<std::int64_t> allocate(std::int64_t bytes);

  // Gives the memory back to the system. No rank may use it any more.
  void discard(std::int64_t offset, std::int64_t bytes);

  // For a rank that is moved. Every mapping keeps its address and loses its contents: it is private
  // until the new file comes. No other thread may map anything meanwhile.
  void let_go_of_file();
  void take_file(Descriptor file);

  // For memory that has to be mapped at a certain address.
  [[nodiscard]] int file() const { return file_.get(); }

  // How many SharedBlocks this process uses.
  [[nodiscard]] int block_count() const { return block_count_.load(std::memory_order_relaxed); }

 private:
  friend class Mapping;
  friend class SharedBlock;
  struct Mapped {
    std::byte* data;
    int users;
  };

  void unmap(std::int64_t offset, std::int64_t bytes);
  void map_all_again(int flags);

  Descriptor file_;
  std::int64_t heap_offset_;
  std::int64_t file_bytes_ = 0;
  std::atomic<int> block_count_{0};
  std::mutex mutex_;
  std::map<std::pair<std::int64_t, std::int64_t>, Mapped> mapped_;
  Mapping allocated_bytes_;  // the shared counter behind `allocate`
};

// For whole pages of a mapping that will all be written: one call costs less than a fault for each.
// Before Linux 5.14 it fails, and the faults follow.
void make_resident(std::byte* start, std::int64_t bytes);

// Zeroed memory that a known number of ranks use, and that the last of them gives back.
class SharedBlock {
 public:
  // For the one rank that makes it; the offset goes to all its users.
  static std::optional<std::int64_t> allocate(Segment& segment, std::int64_t bytes);

  // Each of the `users` ranks does this exactly once, with the same arguments.
  SharedBlock(Segment& segment, std::int64_t offset, std::int64_t bytes, int users);
  SharedBlock(const SharedBlock&) = delete;
  SharedBlock& operator=(const SharedBlock&) = delete;
  ~SharedBlock();

  [[nodiscard]] std::byte* data() const { return mapping_.data(); }

 private:
  Segment& segment_;
  Mapping mapping_;
  std::atomic<int>& users_gone_;  // just after the caller's bytes
  int users_;
};

}  // namespace weft::transport::shm
