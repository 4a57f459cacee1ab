#include "transport/shm/segment.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/lock.h"

namespace weft::transport::shm {
namespace {

constexpr std::int64_t kFileBytes = std::int64_t{1} << 56;

// Ranks race to do this. The file only grows, so one with a lower `ulimit -f` harms no other.
std::int64_t size_file(int file, std::int64_t needed_bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const auto bytes = static_cast<std::int64_t>(std::min<rlim_t>(limit.rlim_cur, kFileBytes));
  if (bytes < needed_bytes) {
    fail(ErrorClass::kNoMem,
         "this job's shared memory needs a sparse file of {} KiB, but files are limited to {} KiB\n"
         "Raise the limit with `ulimit -f`. The file is in memory, and mostly stays empty.",
         needed_bytes >> 10, bytes >> 10);
  }
  fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK);
  struct stat status {};
  if (fstat(file, &status) != 0) fail_system("inspect the shared memory");
  if (status.st_size < bytes && ftruncate(file, bytes) != 0 && errno != EPERM) {
    fail_system("size the shared memory");
  }
  return bytes;
}

std::int64_t users_offset(std::int64_t bytes) {
  constexpr auto kApart = static_cast<std::int64_t>(kApartBytes);
  return (bytes + kApart - 1) / kApart * kApart;
}

std::int64_t block_bytes(std::int64_t bytes) {
  return users_offset(bytes) + static_cast<std::int64_t>(sizeof(std::atomic<int>));
}

}  // namespace

Mapping::~Mapping() {
  if (segment_ != nullptr) segment_->unmap(offset_, size_bytes_);
}

void Mapping::swap(Mapping& other) noexcept {
  std::swap(segment_, other.segment_);
  std::swap(data_, other.data_);
  std::swap(offset_, other.offset_);
  std::swap(size_bytes_, other.size_bytes_);
}

Segment::Segment(Descriptor file, std::int64_t fixed_bytes)
    : file_(std::move(file)), heap_offset_(whole_grains(fixed_bytes) + kGrainBytes) {
  file_bytes_ = size_file(file_.get(), heap_offset_);
  allocated_bytes_ = map(heap_offset_ - kGrainBytes, kGrainBytes);
}

Mapping Segment::map(std::int64_t offset, std::int64_t bytes) {
  const std::lock_guard guard(mutex_);
  auto found = mapped_.find({offset, bytes});
  if (found == mapped_.end()) {
    void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), offset);
    if (data == MAP_FAILED) {
      fail(ErrorClass::kNoMem,
           "cannot map {} KiB of shared memory: {}\n"
           "Check `ulimit -v` and `sysctl vm.max_map_count`.",
           bytes >> 10, std::strerror(errno));
    }
    found = mapped_.insert({{offset, bytes}, {static_cast<std::byte*>(data), 0}}).first;
  }
  ++found->second.users;
  Mapping mapping;
  mapping.segment_ = this;
  mapping.data_ = found->second.data;
  mapping.offset_ = offset;
  mapping.size_bytes_ = bytes;
  return mapping;
}

void Segment::unmap(std::int64_t offset, std::int64_t bytes) {
  const std::lock_guard guard(mutex_);
  const auto found = mapped_.find({offset, bytes});
  if (--found->second.users > 0) return;
  munmap(found->second.data, bytes);
  mapped_.erase(found);
}

void Segment::let_go_of_file() {
  file_.reset();
  map_all_again(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
}

void Segment::take_file(Descriptor file) {
  file_ = std::move(file);
  file_bytes_ = size_file(file_.get(), heap_offset_);
  map_all_again(MAP_SHARED);
}

void Segment::map_all_again(int flags) {
  const std::lock_guard guard(mutex_);
  for (const auto& [part, mapped] : mapped_) {
    if (mmap(mapped.data, part.second, PROT_READ | PROT_WRITE, flags | MAP_FIXED, file_.get(),
             file_ ? part.first : 0) == MAP_FAILED) {
      fail_system("map the shared memory anew");
    }
  }
}

std::optional<std::int64_t> Segment::allocate(std::int64_t bytes) {
  auto& allocated = allocated_bytes_.as<std::atomic<std::int64_t>>();
  if (bytes > file_bytes_) return std::nullopt;
  bytes = whole_grains(bytes);
  std::int64_t before = allocated.load(std::memory_order_relaxed);
  do {
    if (heap_offset_ + before + bytes > file_bytes_) return std::nullopt;
  } while (!allocated.compare_exchange_weak(before, before + bytes, std::memory_order_relaxed));
  return heap_offset_ + before;
}

void Segment::discard(std::int64_t offset, std::int64_t bytes) {
  fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, whole_grains(bytes));
}

void make_resident(std::byte* start, std::int64_t bytes) {
  madvise(start, bytes, MADV_POPULATE_WRITE);
}

std::optional<std::int64_t> SharedBlock::allocate(Segment& segment, std::int64_t bytes) {
  return bytes < kFileBytes ? segment.allocate(block_bytes(bytes)) : std::nullopt;
}

SharedBlock::SharedBlock(Segment& segment, std::int64_t offset, std::int64_t bytes, int users)
    : segment_(segment),
      mapping_(segment.map(offset, block_bytes(bytes))),
      users_gone_(*reinterpret_cast<std::atomic<int>*>(mapping_.data() + users_offset(bytes))),
      users_(users) {
  segment_.block_count_.fetch_add(1, std::memory_order_relaxed);
}

SharedBlock::~SharedBlock() {
  segment_.block_count_.fetch_sub(1, std::memory_order_relaxed);
  if (users_gone_.fetch_add(1, std::memory_order_acq_rel) + 1 == users_) {
    segment_.discard(mapping_.offset(), mapping_.size_bytes());
  }
}

}  // namespace weft::transport::shm
