// The memory of all of a process's GPUs, managed memory included. Nothing is remembered of an
// address: each use asks the driver, and works in the context that the memory belongs to.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "datatype/space.h"
#include "device/context.h"
#include "device/cuda/driver.h"

namespace weft::device {

class GpuSpace final : public datatype::Space {
 public:
  using Buffer = datatype::Buffer;
  using ConstBuffer = datatype::ConstBuffer;

  // For each context. Each takes a line.
  static constexpr int kMostFlows = 16;

  explicit GpuSpace(const cuda::Driver& driver) : driver_(driver) {}

  [[nodiscard]] const cuda::Driver& driver() const { return driver_; }
  Context& context_of(const cuda::Allocation& allocation);

  bool holds(const ConstBuffer& buffer, const char* argument) override;
  void pack(const ConstBuffer& from, std::int64_t offset, std::byte* to,
            std::int64_t length) noexcept override;
  void unpack(const std::byte* from, const Buffer& to, std::int64_t offset,
              std::int64_t length) noexcept override;
  void copy(const ConstBuffer& from, const Buffer& to, std::int64_t length) noexcept override;
  std::unique_ptr<datatype::Outflow> try_outflow(const ConstBuffer& from,
                                                 std::int64_t length) override;
  std::unique_ptr<datatype::Inflow> try_inflow(const Buffer& to, std::int64_t length) override;
  std::vector<std::byte> share(const ConstBuffer& buffer) override;
  bool try_fetch(int owner, std::span<const std::byte> share, const Buffer& to, std::int64_t length,
                 bool remembers) override;
  [[nodiscard]] bool can_compute(const datatype::Reducer& reducer) const override;
  std::unique_ptr<datatype::Workspace> workspace(const ConstBuffer& beside,
                                                 const datatype::Reducer& reducer) override;

 private:
  Context& context_of(const ConstBuffer& buffer);
  void check_each_run(const ConstBuffer& buffer, const cuda::Allocation& first,
                      const char* argument) const;

  cuda::Driver driver_;
  std::mutex mutex_;  // guards the rest
  // By the driver's id, which unlike a handle does not return after a reset.
  std::map<unsigned long long, std::unique_ptr<Context>> contexts_;
  std::map<int, cuda::ContextHandle> primaries_;  // by ordinal
};

}  // namespace weft::device
