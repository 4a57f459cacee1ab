#include "datatype/space.h"

namespace weft::datatype {

std::byte* Workspace::bring(const ConstBuffer& buffer) {
  if (can_use(buffer)) return const_cast<std::byte*>(buffer.data);
  std::byte* memory = scratch(buffer.size_bytes);
  datatype::copy(buffer, view(memory, buffer.size_bytes), buffer.size_bytes);
  return memory;
}

Buffer placed(Buffer buffer, Space& space) {
  buffer.scattered =
      &(buffer.contiguous() ? predefined(Basic::kByte) : *buffer.scattered).in(space);
  return buffer;
}

const ConstBuffer* find_computing(const Reducer& reducer, const ConstBuffer& one,
                                  const ConstBuffer& other) {
  for (const ConstBuffer* buffer : {&one, &other}) {
    const Space* space = buffer->size_bytes != 0 ? space_of(*buffer) : nullptr;
    if (space != nullptr && space->can_compute(reducer)) return buffer;
  }
  return nullptr;
}

void reduce_in_space(const Reducer& reducer, const ConstBuffer& in, const Buffer& inout) {
  const std::int64_t size_bytes = inout.size_bytes;
  const std::int64_t count = size_bytes / reducer.item_bytes;
  const ConstBuffer right = inout;
  if (const ConstBuffer* beside = find_computing(reducer, right, in)) {
    const std::unique_ptr<Workspace> workspace = space_of(*beside)->workspace(*beside, reducer);
    std::byte* result = workspace->bring(right);
    workspace->reducer()(workspace->bring(in), result, result, count);
    if (result != inout.data)
      datatype::copy(workspace->view(result, size_bytes), inout, size_bytes);
    return;
  }
  const auto left = std::make_unique_for_overwrite<std::byte[]>(size_bytes);
  const auto result = std::make_unique_for_overwrite<std::byte[]>(size_bytes);
  pack(in, 0, left.get(), size_bytes);
  pack(right, 0, result.get(), size_bytes);
  reducer(left.get(), result.get(), result.get(), count);
  unpack(result.get(), inout, 0, size_bytes);
}

}  // namespace weft::datatype
