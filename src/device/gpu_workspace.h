// A reduction on one GPU.
#pragma once

#include <forward_list>

#include "datatype/space.h"
#include "device/context.h"

namespace weft::device {

class GpuSpace;

class GpuWorkspace final : public datatype::Workspace {
 public:
  GpuWorkspace(GpuSpace& space, Context& context, const datatype::Reducer& reducer);

  [[nodiscard]] datatype::Reducer reducer() const override;
  [[nodiscard]] bool can_use(const datatype::ConstBuffer& buffer) const override;
  std::byte* scratch(std::int64_t size_bytes) override;
  [[nodiscard]] datatype::Buffer view(const std::byte* data,
                                      std::int64_t size_bytes) const override;
  void copy(std::byte* to, const std::byte* from, std::int64_t length) const override;

 private:
  static void compute(const std::byte* left, const std::byte* right, std::byte* out,
                      std::int64_t count, const void* context);

  GpuSpace& space_;
  Context& context_;
  datatype::Reducer reducer_;
  int lanes_;
  cuda::Function kernel_;
  std::forward_list<Context::Scratch> scratch_;
};

}  // namespace weft::device
