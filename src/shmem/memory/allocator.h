// Hands out offsets in the symmetric heap. It touches none of the heap, and the same requests give
// the same offsets on every PE.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace weft::shmem {

class Allocator {
 public:
  // No two blocks share a cache line.
  static constexpr std::size_t kUnitBytes = 64;

  // A multiple of kUnitBytes.
  explicit Allocator(std::size_t capacity_bytes);

  // From the smallest gap that fits. `bytes` is not 0, and `alignment` is a power of two.
  std::optional<std::size_t> take(std::size_t bytes, std::size_t alignment);
  // Nothing unless a block starts there.
  [[nodiscard]] std::optional<std::size_t> size_of(std::size_t offset) const;
  void give_back(std::size_t offset);
  // The block's new offset, which is the old one if that can be; nothing, and no change, if there
  // is no room. The new place may overlap the old.
  std::optional<std::size_t> resize(std::size_t offset, std::size_t bytes);

  [[nodiscard]] std::size_t capacity_bytes() const { return capacity_bytes_; }
  [[nodiscard]] std::size_t used_bytes() const { return used_bytes_; }
  // No block has ever reached beyond this offset.
  [[nodiscard]] std::size_t high_water() const { return high_water_; }

 private:
  using Gap = std::map<std::size_t, std::size_t>::iterator;

  [[nodiscard]] Gap gap_around(std::size_t offset);
  void add_gap(std::size_t offset, std::size_t bytes);
  void remove_gap(Gap gap);
  void carve(std::size_t offset, std::size_t bytes);

  std::size_t capacity_bytes_;
  std::size_t used_bytes_ = 0;
  std::size_t high_water_ = 0;
  // Sizes by offset. No two gaps touch.
  std::map<std::size_t, std::size_t> blocks_;
  std::map<std::size_t, std::size_t> gaps_;
  std::set<std::pair<std::size_t, std::size_t>> gaps_by_size_;
};

}  // namespace weft::shmem
