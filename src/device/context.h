// What Weft keeps within one of the program's CUDA contexts: streams, pinned and scratch memory,
// kernels, and other processes' buffers. Any thread may use it. It is never destroyed: the driver
// frees all this with the context, which the program may end at any time.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "datatype/basic.h"
#include "datatype/op.h"
#include "device/cuda/driver.h"
#include "device/mappings.h"

namespace weft::device {

class Context {
 public:
  // While this lives, the context is the thread's current one.
  class Current {
   public:
    explicit Current(const Context& context);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

   private:
    const cuda::Driver& driver_;
  };

  // A stream that no other waits for, and pinned memory that kernels reach at the same address.
  struct Line {
    cuda::Stream stream = nullptr;
    std::byte* pinned = nullptr;
  };
  static constexpr std::int64_t kPinnedBytes = (1 << 20) + (96 << 10);

  // Device memory, until this is destroyed.
  class Scratch {
   public:
    Scratch(Context& context, std::int64_t size_bytes);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    [[nodiscard]] cuda::Pointer address() const { return address_; }

   private:
    Context& context_;
    std::int64_t size_bytes_;
    cuda::Pointer address_ = 0;
  };

  // Throws if it gets no line.
  Context(const cuda::Driver& driver, cuda::ContextHandle handle);

  [[nodiscard]] const cuda::Driver& driver() const { return driver_; }
  Mappings& mappings() { return mappings_; }
  // How many messages are being staged.
  std::atomic<int>& flows() { return flows_; }

  Line take_line();
  void give_back(Line line);

  // See cuda/kernels.h. Each is compiled on first use.
  cuda::Function strided_kernel(int word_bytes);
  cuda::Function listed_kernel();
  cuda::Function reduce_kernel(datatype::Op op, datatype::Number number);

 private:
  template <typename Write>
  cuda::Function kernel(cuda::Function& slot, Write write);
  void free_scratch_beyond(std::int64_t most_bytes);

  const cuda::Driver& driver_;
  cuda::ContextHandle handle_;
  Mappings mappings_;
  std::atomic<int> flows_{0};

  std::mutex mutex_;  // guards the rest
  std::vector<Line> idle_lines_;
  std::multimap<std::int64_t, cuda::Pointer> idle_scratch_;  // by size
  std::int64_t idle_scratch_bytes_ = 0;
  cuda::Function strided_kernels_[9] = {};  // by the word's size
  cuda::Function listed_kernel_ = nullptr;
  std::map<std::pair<datatype::Op, datatype::Number>, cuda::Function> reduce_kernels_;
};

}  // namespace weft::device
