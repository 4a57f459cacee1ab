#include "device/gpu_workspace.h"

#include "device/cuda/kernels.h"
#include "device/gpu_space.h"
#include "device/queue.h"

namespace weft::device {

using datatype::address_of;

GpuWorkspace::GpuWorkspace(GpuSpace& space, Context& context, const datatype::Reducer& reducer)
    : space_(space),
      context_(context),
      reducer_(reducer),
      lanes_(cuda::lanes_of(reducer.op, reducer.basic)),
      kernel_(context.reduce_kernel(reducer.op, datatype::basic_info(reducer.basic).number)) {}

datatype::Reducer GpuWorkspace::reducer() const {
  return {compute, this, reducer_.item_bytes, reducer_.commutative};
}

// Not managed memory, which peers could not map.
bool GpuWorkspace::can_use(const datatype::ConstBuffer& buffer) const {
  if (datatype::space_of(buffer) == nullptr || !datatype::is_run(buffer) ||
      address_of(buffer.data) % (reducer_.item_bytes / lanes_) != 0) {
    return false;
  }
  const cuda::Allocation allocation = space_.driver().allocation_at(address_of(buffer.data));
  return allocation.is_managed == 0 && &space_.context_of(allocation) == &context_;
}

std::byte* GpuWorkspace::scratch(std::int64_t size_bytes) {
  if (size_bytes == 0) return nullptr;
  return datatype::pointer_to(scratch_.emplace_front(context_, size_bytes).address());
}

datatype::Buffer GpuWorkspace::view(const std::byte* data, std::int64_t size_bytes) const {
  return datatype::placed(datatype::Buffer::bytes(const_cast<std::byte*>(data), size_bytes),
                          space_);
}

void GpuWorkspace::copy(std::byte* to, const std::byte* from, std::int64_t length) const {
  datatype::copy(view(from, length), view(to, length), length);
}

void GpuWorkspace::compute(const std::byte* left, const std::byte* right, std::byte* out,
                           std::int64_t count, const void* context) {
  const auto& self = *static_cast<const GpuWorkspace*>(context);
  Queue queue(self.context_);
  queue.launch(self.kernel_, {static_cast<std::uint64_t>(count * self.lanes_), address_of(left),
                              address_of(right), address_of(out)});
  queue.finish();
}

}  // namespace weft::device
