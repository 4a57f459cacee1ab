#include "device/context.h"

#include <algorithm>
#include <iterator>

#include "device/cuda/kernels.h"

namespace weft::device {
namespace {

// Scratch is kept, since freeing it waits for the whole device, and peers would have to map it
// anew.
constexpr std::int64_t kMostIdleBytes = 256 << 20;
constexpr std::int64_t kScratchGrainBytes = 2 << 20;

}  // namespace

Context::Current::Current(const Context& context) : driver_(context.driver_) {
  driver_.check(driver_.cuCtxPushCurrent(context.handle_), "use the buffer's context");
}

Context::Current::~Current() {
  cuda::ContextHandle popped = nullptr;
  driver_.cuCtxPopCurrent(&popped);
}

Context::Scratch::Scratch(Context& context, std::int64_t size_bytes)
    : context_(context),
      size_bytes_((std::max<std::int64_t>(size_bytes, 1) + kScratchGrainBytes - 1) &
                  -kScratchGrainBytes) {
  const std::lock_guard guard(context.mutex_);
  const auto idle = context.idle_scratch_.lower_bound(size_bytes_);
  if (idle != context.idle_scratch_.end()) {
    size_bytes_ = idle->first;
    address_ = idle->second;
    context.idle_scratch_bytes_ -= size_bytes_;
    context.idle_scratch_.erase(idle);
    return;
  }
  const Current current(context);
  const cuda::Driver& driver = context.driver_;
  if (driver.cuMemAlloc(&address_, size_bytes_) == cuda::kSuccess) return;
  context.free_scratch_beyond(0);
  driver.check(driver.cuMemAlloc(&address_, size_bytes_), "allocate scratch memory");
}

Context::Scratch::~Scratch() {
  const std::lock_guard guard(context_.mutex_);
  context_.idle_scratch_.emplace(size_bytes_, address_);
  context_.idle_scratch_bytes_ += size_bytes_;
  context_.free_scratch_beyond(kMostIdleBytes);
}

void Context::free_scratch_beyond(std::int64_t most_bytes) {
  if (idle_scratch_bytes_ <= most_bytes || driver_.cuCtxPushCurrent(handle_) != cuda::kSuccess)
    return;
  while (idle_scratch_bytes_ > most_bytes) {
    const auto largest = std::prev(idle_scratch_.end());
    driver_.cuMemFree(largest->second);
    idle_scratch_bytes_ -= largest->first;
    idle_scratch_.erase(largest);
  }
  cuda::ContextHandle popped = nullptr;
  driver_.cuCtxPopCurrent(&popped);
}

Context::Context(const cuda::Driver& driver, cuda::ContextHandle handle)
    : driver_(driver), handle_(handle), mappings_(driver) {
  give_back(take_line());
}

Context::Line Context::take_line() {
  const std::lock_guard guard(mutex_);
  Line line;
  if (!idle_lines_.empty()) {
    line = idle_lines_.back();
    idle_lines_.pop_back();
    return line;
  }
  const Current current(*this);
  void* pinned = nullptr;
  driver_.check(driver_.cuMemHostAlloc(&pinned, kPinnedBytes,
                                       cuda::kPortableHostMemory | cuda::kMappedHostMemory),
                "pin memory for staging");
  line.pinned = static_cast<std::byte*>(pinned);
  driver_.check(driver_.cuStreamCreate(&line.stream, cuda::kNonBlockingStream), "make a stream");
  return line;
}

void Context::give_back(Line line) {
  const std::lock_guard guard(mutex_);
  idle_lines_.push_back(line);
}

// Under the mutex.
template <typename Write>
cuda::Function Context::kernel(cuda::Function& slot, Write write) {
  if (slot != nullptr) return slot;
  const Current current(*this);
  cuda::Module compiled = nullptr;
  driver_.check(driver_.cuModuleLoadData(&compiled, write().c_str()), "compile Weft's kernel");
  driver_.check(driver_.cuModuleGetFunction(&slot, compiled, cuda::kEntryName),
                "load Weft's kernel");
  return slot;
}

cuda::Function Context::strided_kernel(int word_bytes) {
  const std::lock_guard guard(mutex_);
  return kernel(strided_kernels_[word_bytes], [&] { return cuda::strided_kernel(word_bytes); });
}

cuda::Function Context::listed_kernel() {
  const std::lock_guard guard(mutex_);
  return kernel(listed_kernel_, cuda::listed_kernel);
}

cuda::Function Context::reduce_kernel(datatype::Op op, datatype::Number number) {
  const std::lock_guard guard(mutex_);
  return kernel(reduce_kernels_[{op, number}], [&] { return cuda::reduce_kernel(op, number); });
}

}  // namespace weft::device
