#include "shmem/memory/allocator.h"

#include <algorithm>

#include "base/numbers.h"

namespace weft::shmem {

Allocator::Allocator(std::size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {
  add_gap(0, capacity_bytes);
}

std::optional<std::size_t> Allocator::take(std::size_t bytes, std::size_t alignment) {
  if (bytes > capacity_bytes_) return std::nullopt;
  bytes = rounded_up(bytes, kUnitBytes);
  for (auto gap = gaps_by_size_.lower_bound({bytes, 0}); gap != gaps_by_size_.end(); ++gap) {
    const auto [gap_bytes, start] = *gap;
    const std::size_t offset = rounded_up(start, alignment);
    if (offset - start > gap_bytes - bytes) continue;
    carve(offset, bytes);
    return offset;
  }
  return std::nullopt;
}

std::optional<std::size_t> Allocator::size_of(std::size_t offset) const {
  const auto block = blocks_.find(offset);
  return block == blocks_.end() ? std::nullopt : std::optional(block->second);
}

void Allocator::give_back(std::size_t offset) {
  const std::size_t bytes = blocks_.extract(offset).mapped();
  used_bytes_ -= bytes;
  std::size_t end = offset + bytes;
  if (const auto after = gaps_.find(end); after != gaps_.end()) {
    end += after->second;
    remove_gap(after);
  }
  if (const auto before = offset == 0 ? gaps_.end() : gap_around(offset - 1);
      before != gaps_.end()) {
    offset = before->first;
    remove_gap(before);
  }
  add_gap(offset, end - offset);
}

std::optional<std::size_t> Allocator::resize(std::size_t offset, std::size_t bytes) {
  const std::size_t old_bytes = blocks_.at(offset);
  give_back(offset);
  const auto [start, gap_bytes] = *gap_around(offset);
  if (bytes <= start + gap_bytes - offset) {
    carve(offset, rounded_up(bytes, kUnitBytes));
    return offset;
  }
  const std::optional<std::size_t> moved = take(bytes, kUnitBytes);
  if (!moved) carve(offset, old_bytes);
  return moved;
}

Allocator::Gap Allocator::gap_around(std::size_t offset) {
  auto gap = gaps_.upper_bound(offset);
  if (gap == gaps_.begin()) return gaps_.end();
  --gap;
  return offset - gap->first < gap->second ? gap : gaps_.end();
}

void Allocator::add_gap(std::size_t offset, std::size_t bytes) {
  if (bytes == 0) return;
  gaps_.emplace(offset, bytes);
  gaps_by_size_.emplace(bytes, offset);
}

void Allocator::remove_gap(Gap gap) {
  gaps_by_size_.erase({gap->second, gap->first});
  gaps_.erase(gap);
}

// Makes a block of bytes that lie in one gap.
void Allocator::carve(std::size_t offset, std::size_t bytes) {
  const auto gap = gap_around(offset);
  const auto [start, gap_bytes] = *gap;
  remove_gap(gap);
  add_gap(start, offset - start);
  add_gap(offset + bytes, start + gap_bytes - offset - bytes);
  blocks_.emplace(offset, bytes);
  used_bytes_ += bytes;
  high_water_ = std::max(high_water_, offset + bytes);
}

}  // namespace weft::shmem
