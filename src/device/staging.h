// The pipelines between a GPU and the host. The host works on one of a queue's two stages while the
// GPU works on the other, so that a buffer of any size takes the same pinned memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "datatype/space.h"
#include "device/queue.h"

namespace weft::device {

// Of the packed bytes [offset, offset + length), which are not empty.
class Download : public datatype::Outflow {
 public:
  Download(Context& context, const datatype::ConstBuffer& from, std::int64_t offset,
           std::int64_t length);

  // Counted from the first of them.
  datatype::ConstBuffer from(std::int64_t offset) override;

 private:
  void start_turn(std::int64_t turn);

  Queue queue_;
  datatype::ConstBuffer from_;
  std::int64_t offset_;
  std::int64_t length_;
  std::int64_t ready_turn_ = -1;
};

// Likewise.
class Upload : public datatype::Inflow {
 public:
  Upload(Context& context, const datatype::Buffer& to, std::int64_t offset, std::int64_t length)
      : queue_(context), to_(to), offset_(offset), length_(length) {}

  // The next bytes, from any buffer of the host's.
  void add(const datatype::ConstBuffer& from, std::int64_t length);
  void add(const std::byte* piece, std::int64_t length) override {
    add(datatype::ConstBuffer::bytes(piece, length), length);
  }

 private:
  Queue queue_;
  datatype::Buffer to_;
  std::int64_t offset_;
  std::int64_t length_;
  std::int64_t added_bytes_ = 0;
};

}  // namespace weft::device
