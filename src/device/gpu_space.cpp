#include "device/gpu_space.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "base/log.h"
#include "datatype/runs.h"
#include "datatype/serialize.h"
#include "device/cuda/kernels.h"
#include "device/gpu_workspace.h"
#include "device/staging.h"

namespace weft::device {
namespace {

using datatype::Buffer;
using datatype::ConstBuffer;

// From one scattered buffer to another, so much is packed at a time.
constexpr std::int64_t kRepackedBytes = 16 << 20;
// A type that spans more was made from addresses, and may lead anywhere between its ends.
constexpr cuda::Pointer kWideBytes = 1 << 30;

struct Extent {
  cuda::Pointer low;
  cuda::Pointer high;
};

// Of a buffer that is not empty. A collective may have cut its last item short.
Extent extent_of(const ConstBuffer& buffer) {
  const cuda::Pointer start = datatype::address_of(buffer.data);
  if (datatype::is_run(buffer)) return {start, start + buffer.size_bytes};
  const datatype::Datatype& type = *buffer.scattered;
  const datatype::Span span = type.true_span((buffer.size_bytes - 1) / type.size_bytes() + 1);
  return {start + span.low, start + span.high};
}

// The serialised type follows, unless the buffer is a run.
struct Share {
  Export allocation;
  cuda::Pointer data;
};

template <typename Move>
auto move_or_end(Move move) noexcept {
  try {
    return move();
  } catch (...) {
    report(format("cannot move a GPU's buffer: {}", current_error().what()));
    std::abort();
  }
}

// Both are in the context's reach.
void copy_within(Context& context, const ConstBuffer& from, const Buffer& to, std::int64_t length) {
  Queue queue(context);
  if (datatype::is_run(to)) {
    queue.pack(from, 0, to.data, length);
  } else if (datatype::is_run(from)) {
    queue.unpack(from.data, to, 0, length);
  } else {
    const Context::Scratch scratch(context, std::min(length, kRepackedBytes));
    std::byte* packed = datatype::pointer_to(scratch.address());
    for (std::int64_t done = 0; done < length; done += kRepackedBytes) {
      queue.pack(from, done, packed, std::min(kRepackedBytes, length - done));
      queue.unpack(packed, to, done, std::min(kRepackedBytes, length - done));
    }
    queue.finish();  // before the scratch is another's
  }
  queue.finish();
}

// `to` is the host's, or another context's.
void download(Context& context, const ConstBuffer& from, std::int64_t offset, const Buffer& to,
              std::int64_t length) {
  Download flow(context, from, offset, length);
  for (std::int64_t done = 0; done < length;) {
    const ConstBuffer ready = flow.from(done);
    datatype::unpack(ready.data, to, done, ready.size_bytes);
    done += ready.size_bytes;
  }
}

// A pipeline that lasts beyond a call, and counts against its context's limit.
template <typename Pipeline>
class Flow : public Pipeline {
 public:
  template <typename AnyBuffer>
  Flow(Context& context, AnyBuffer buffer, std::int64_t length)
      : Pipeline(context, buffer, 0, length), flows_(context.flows()) {}
  Flow(const Flow&) = delete;
  Flow& operator=(const Flow&) = delete;
  ~Flow() override { --flows_; }

 private:
  std::atomic<int>& flows_;
};

struct FlowOut final : Flow<Download> {
  using Flow::Flow;
  ConstBuffer from(std::int64_t offset) override {
    return move_or_end([&] { return Download::from(offset); });
  }
};

struct FlowIn final : Flow<Upload> {
  using Flow::Flow;
  void add(const std::byte* piece, std::int64_t length) override {
    move_or_end([&] { Upload::add(piece, length); });
  }
};

template <typename AnyFlow, typename AnyBuffer>
std::unique_ptr<AnyFlow> try_start_flow(Context& context, AnyBuffer buffer, std::int64_t length) {
  if (context.flows().fetch_add(1) < GpuSpace::kMostFlows)
    return std::make_unique<AnyFlow>(context, buffer, length);
  --context.flows();
  return nullptr;
}

}  // namespace

Context& GpuSpace::context_of(const cuda::Allocation& allocation) {
  if (!allocation.is_on_gpu())
    fail(ErrorClass::kBuffer, "a GPU's buffer was freed while MPI was using it");
  const std::lock_guard guard(mutex_);
  cuda::ContextHandle handle = allocation.context;
  if (handle == nullptr) {
    cuda::ContextHandle& primary = primaries_[allocation.ordinal];
    if (primary == nullptr) {
      int gpu = 0;
      driver_.check(driver_.cuDeviceGet(&gpu, allocation.ordinal), "find the buffer's device");
      driver_.check(driver_.cuDevicePrimaryCtxRetain(&primary, gpu), "find the device's context");
    }
    handle = primary;
  }
  unsigned long long id = 0;
  driver_.check(driver_.cuCtxGetId(handle, &id), "identify the buffer's context");
  std::unique_ptr<Context>& context = contexts_[id];
  if (!context) context = std::make_unique<Context>(driver_, handle);
  return *context;
}

Context& GpuSpace::context_of(const ConstBuffer& buffer) {
  return context_of(driver_.allocation_at(extent_of(buffer).low));
}

bool GpuSpace::holds(const ConstBuffer& buffer, const char* argument) {
  const auto [low, high] = extent_of(buffer);
  const cuda::Allocation first = driver_.allocation_at(low);
  if (!first.is_on_gpu()) {
    if (!buffer.contiguous() && (buffer.data == nullptr || high - low > kWideBytes ||
                                 driver_.allocation_at(high - 1).is_on_gpu())) {
      check_each_run(buffer, first, argument);
    }
    return false;
  }
  if (driver_.missing != nullptr) {
    fail(ErrorClass::kBuffer,
         "{} is a GPU's memory, but the CUDA driver has no {}\nInstall one for CUDA 12 or later.",
         argument, driver_.missing);
  }
  if (!first.covers(low, high)) check_each_run(buffer, first, argument);
  const Context::Current current(context_of(first));
  // Otherwise the program's last cudaMemcpy may still be under way. Not all memory has the switch.
  const unsigned on = 1;
  if (first.syncs_memops == 0)
    driver_.cuPointerSetAttribute(&on, cuda::Attribute::kSyncMemops, low);
  return true;
}

void GpuSpace::check_each_run(const ConstBuffer& buffer, const cuda::Allocation& first,
                              const char* argument) const {
  constexpr cuda::Pointer kPageBytes = 4096;
  constexpr cuda::Pointer kNoPage = ~cuda::Pointer{0};
  cuda::Allocation last = first;
  cuda::Pointer last_page = kNoPage;
  const auto check_byte = [&](cuda::Pointer address) {
    if (last.covers(address, address + 1) || address / kPageBytes == last_page) return;
    last = driver_.allocation_at(address);
    // Of the host's own memory the driver knows no bounds.
    last_page = last.is_on_gpu() ? kNoPage : address / kPageBytes;
    if (last.is_on_gpu() == first.is_on_gpu() &&
        (!first.is_on_gpu() || (last.context == first.context && last.ordinal == first.ordinal))) {
      return;
    }
    fail(ErrorClass::kBuffer,
         "{} lies partly in a GPU's memory, and partly outside it or in another's\n"
         "Check the count against the allocation's size, and send different kinds of memory apart.",
         argument);
  };
  const auto check_run = [&](datatype::Run run) {
    const cuda::Pointer start = datatype::address_of(buffer.data) + run.offset;
    check_byte(start);
    check_byte(start + run.length - 1);
  };
  if (buffer.contiguous()) return check_run({0, buffer.size_bytes});
  datatype::for_each_run(*buffer.scattered, 0, buffer.size_bytes, check_run);
}

void GpuSpace::pack(const ConstBuffer& from, std::int64_t offset, std::byte* to,
                    std::int64_t length) noexcept {
  move_or_end([&] { download(context_of(from), from, offset, Buffer::bytes(to, length), length); });
}

void GpuSpace::unpack(const std::byte* from, const Buffer& to, std::int64_t offset,
                      std::int64_t length) noexcept {
  move_or_end([&] { Upload(context_of(to), to, offset, length).add(from, length); });
}

void GpuSpace::copy(const ConstBuffer& from, const Buffer& to, std::int64_t length) noexcept {
  move_or_end([&] {
    if (datatype::space_of(from) == nullptr)
      return Upload(context_of(to), to, 0, length).add(from, length);
    Context& context = context_of(from);
    // The driver copies between any two GPUs, but a kernel reaches only its own.
    const bool is_in_reach =
        datatype::space_of(to) != nullptr &&
        ((datatype::is_run(from) && datatype::is_run(to)) || &context_of(to) == &context);
    is_in_reach ? copy_within(context, from, to, length) : download(context, from, 0, to, length);
  });
}

std::unique_ptr<datatype::Outflow> GpuSpace::try_outflow(const ConstBuffer& from,
                                                         std::int64_t length) {
  return move_or_end([&] { return try_start_flow<FlowOut>(context_of(from), from, length); });
}

std::unique_ptr<datatype::Inflow> GpuSpace::try_inflow(const Buffer& to, std::int64_t length) {
  return move_or_end([&] { return try_start_flow<FlowIn>(context_of(to), to, length); });
}

std::vector<std::byte> GpuSpace::share(const ConstBuffer& buffer) {
  const auto [low, high] = extent_of(buffer);
  const cuda::Allocation allocation =
      move_or_end([&, start = low] { return driver_.allocation_at(start); });
  if (allocation.is_ipc_capable == 0 || !allocation.covers(low, high)) return {};
  std::vector<std::byte> bytes;
  if (!datatype::is_run(buffer)) bytes = datatype::serialize(*buffer.scattered);
  if (sizeof(Share) + bytes.size() > kMaxShareBytes) return {};

  Share head{{{}, allocation.id, allocation.start, allocation.size_bytes},
             datatype::address_of(buffer.data)};
  const bool is_exported = move_or_end([&] {
    const Context::Current current(context_of(allocation));
    return driver_.cuIpcGetMemHandle(&head.allocation.handle, allocation.start) == cuda::kSuccess;
  });
  if (!is_exported) return {};
  const auto head_bytes = std::as_bytes(std::span(&head, 1));
  bytes.insert(bytes.begin(), head_bytes.begin(), head_bytes.end());
  return bytes;
}

bool GpuSpace::try_fetch(int owner, std::span<const std::byte> share, const Buffer& to,
                         std::int64_t length, bool remembers) {
  Share head{};
  WEFT_ASSERT(share.size() >= sizeof head);
  std::memcpy(&head, share.data(), sizeof head);
  datatype::TypeRef type;
  if (share.size() > sizeof head) type = datatype::deserialize(share.subspan(sizeof head));

  bool is_done = false;
  move_or_end([&] {
    Context& context = context_of(to);
    const Context::Current current(context);
    const auto copy_from = [&](cuda::Pointer mapped) {
      const std::byte* data = datatype::pointer_to(head.data - head.allocation.start + mapped);
      copy_within(context, {data, length, type.get()}, to, length);
    };
    is_done = context.mappings().try_with(owner, head.allocation, remembers, copy_from);
  });
  return is_done;
}

bool GpuSpace::can_compute(const datatype::Reducer& reducer) const {
  return reducer.is_predefined && cuda::lanes_of(reducer.op, reducer.basic) != 0;
}

std::unique_ptr<datatype::Workspace> GpuSpace::workspace(const ConstBuffer& beside,
                                                         const datatype::Reducer& reducer) {
  return std::make_unique<GpuWorkspace>(*this, context_of(beside), reducer);
}

}  // namespace weft::device
