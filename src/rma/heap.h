// Memory that the other ranks of the host can map, for MPI_Alloc_mem. Any thread may use it.
//
// Small blocks are cut from chunks of equal blocks, whose size is a power of two. A large block is
// a chunk of its own. The books are kept apart from the blocks, so a wrong `free` is caught.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "base/list.h"
#include "transport/shm/segment.h"

namespace weft::rma {

// Whether the host has so much memory and swap. Mapping a sparse file succeeds whatever its size,
// so without this an absurd request would end in a kill instead of an error.
bool host_can_hold(std::int64_t bytes);

class Heap {
 public:
  // Unless it `shares`, all its memory is private.
  explicit Heap(transport::shm::Segment& segment, bool shares = true);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  // `alignment` is a power of two. Never null, even for 0 bytes. If a limit on file size keeps the
  // segment from growing, the memory is private.
  std::byte* allocate(std::int64_t bytes, std::int64_t alignment);
  // False unless `allocate` gave this address and it has not been freed since.
  bool free(void* address);

  // Where these bytes are in the segment, if they are in this heap and shared.
  std::optional<std::int64_t> segment_offset(const void* address, std::int64_t bytes);

 private:
  class Chunk;
  // Blocks of up to 1 MiB share chunks, so that a process runs out of memory before mappings.
  static constexpr int kLargestSharedLog = 20;

  Chunk& add_chunk(std::int64_t block_bytes, int blocks, std::int64_t alignment);
  Chunk* chunk_at(const void* address);

  transport::shm::Segment& segment_;
  bool shares_;
  std::mutex mutex_;
  std::map<const std::byte*, std::unique_ptr<Chunk>> chunks_;  // by their first block
  std::array<List<Chunk>, kLargestSharedLog + 1> with_room_;   // by the log of the block size
};

}  // namespace weft::rma
