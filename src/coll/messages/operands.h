// What the reduction algorithms work on: packed, contiguous bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "datatype/buffer.h"
#include "datatype/reducer.h"
#include "datatype/space.h"

namespace weft::coll {

// `in` may be `out`, which is null on a rank that gets no result.
struct Operands {
  const std::byte* in;
  std::byte* out;
  std::int64_t size_bytes;  // of `in`
  datatype::Reducer reducer;
  datatype::Workspace* workspace = nullptr;  // where they are, unless on the host

  // These three are for the operands, and for memory of their kind.
  [[nodiscard]] datatype::Buffer view(const std::byte* data, std::int64_t length) const {
    if (workspace != nullptr) [[unlikely]]
      return workspace->view(data, length);
    return datatype::Buffer::bytes(const_cast<std::byte*>(data), length);
  }
  template <typename Team>
  [[nodiscard]] std::byte* scratch(const Team& team, std::int64_t length) const {
    return workspace != nullptr ? workspace->scratch(length) : team.scratch(length).data;
  }
  void copy(std::byte* to, const std::byte* from, std::int64_t length) const {
    workspace != nullptr ? workspace->copy(to, from, length)
                         : datatype::copy_bytes(to, from, length);
  }
};

struct Stretch {
  std::int64_t offset;
  std::int64_t length;
};

// Which stretch of a reduction's result each rank gets. A view, like Blocks.
class Shares {
 public:
  Shares() = default;
  explicit Shares(std::int64_t each_bytes) : each_bytes_(each_bytes) {}
  // One offset for each rank, and one for the end.
  explicit Shares(const std::int64_t* offsets) : offsets_(offsets) {}

  [[nodiscard]] bool regular() const { return offsets_ == nullptr; }
  Stretch operator[](int rank) const {
    if (regular()) return {rank * each_bytes_, each_bytes_};
    return {offsets_[rank], offsets_[rank + 1] - offsets_[rank]};
  }

 private:
  std::int64_t each_bytes_ = 0;
  const std::int64_t* offsets_ = nullptr;
};

}  // namespace weft::coll
