// Work for a GPU, which it does in order. A queue borrows one of a context's lines, and is used by
// one thread at a time. Each member leaves the thread's current context as it was.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "datatype/buffer.h"
#include "device/context.h"

namespace weft::device {

class Queue {
 public:
  // Of each of its two stages.
  static constexpr std::int64_t kStageBytes = 512 << 10;

  explicit Queue(Context& context) : context_(context), line_(context.take_line()) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  // Pinned memory. `turn` picks the two in turn.
  [[nodiscard]] std::byte* stage(std::int64_t turn) const {
    return line_.pinned + turn % 2 * kStageBytes;
  }

  // These only start. The packed side is a stage or a GPU's memory.
  void pack(const datatype::ConstBuffer& from, std::int64_t offset, std::byte* to,
            std::int64_t length);
  void unpack(const std::byte* from, const datatype::Buffer& to, std::int64_t offset,
              std::int64_t length);
  // The first parameter is the number of things to do; see cuda/kernels.h.
  void launch(cuda::Function kernel, std::initializer_list<std::uint64_t> parameters);

  // Waits for all that has been started.
  void finish();

 private:
  class Walker;

  void move(const datatype::ConstBuffer& buffer, std::int64_t offset, const std::byte* packed,
            std::int64_t length, bool packs);
  void copy(cuda::Pointer to, cuda::Pointer from, std::int64_t length);

  Context& context_;
  Context::Line line_;
  bool is_busy_ = false;
};

}  // namespace weft::device
