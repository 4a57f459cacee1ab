// Through the interface that messages use, with the stand-in driver.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "device/gpu_space.h"
#include "device/queue.h"
#include "device/watch.h"

namespace weft::device {
namespace {

constexpr std::int64_t kStage = Queue::kStageBytes;
constexpr std::int64_t kBytes = 3 * kStage + 5;

class Staging : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(library_, nullptr);
    reinterpret_cast<int (*)(unsigned)>(dlsym(library_, "cuInit"))(0);
    space_ = look_for_driver().space;
    ASSERT_NE(space_, nullptr);
    const cuda::Driver driver(library_);
    cuda::ContextHandle context = nullptr;
    cuda::Pointer address = 0;
    driver.cuDevicePrimaryCtxRetain(&context, 0);
    driver.cuCtxPushCurrent(context);
    driver.cuMemAlloc(&address, kBytes);
    driver.cuCtxPopCurrent(&context);
    buffer_ =
        located(datatype::Buffer::bytes(datatype::pointer_to(address), kBytes), space_, "buf");
    for (std::size_t i = 0; i < bytes_.size(); ++i) bytes_[i] = static_cast<std::byte>(i % 251);
  }

  [[nodiscard]] long under_way() const {
    return reinterpret_cast<long (*)(const char*)>(dlsym(library_, "stand_in_count"))("under way");
  }

  void* library_ = dlopen(WEFT_STAND_IN, RTLD_NOW);
  datatype::Space* space_ = nullptr;
  datatype::Buffer buffer_;
  std::vector<std::byte> bytes_ = std::vector<std::byte>(kBytes);
};

TEST_F(Staging, TheHostCannotTouchTheBuffer) {
  EXPECT_DEATH(*static_cast<volatile std::byte*>(buffer_.data) = {}, "");
}

TEST_F(Staging, TheGpuWorksOnOneStageWhileTheHostHasTheOther) {
  const auto inflow = space_->try_inflow(buffer_, kBytes);
  for (std::int64_t done = 0; done < kBytes; done += 30'000) {
    EXPECT_EQ(under_way(), done >= kStage ? 1 : 0);
    inflow->add(&bytes_[done], std::min<std::int64_t>(30'000, kBytes - done));
  }
  EXPECT_EQ(under_way(), 0);

  const auto outflow = space_->try_outflow(buffer_, kBytes);
  for (std::int64_t done = 0; done < kBytes; done += kStage) {
    const datatype::ConstBuffer ready = outflow->from(done);
    EXPECT_EQ(under_way(), done + kStage < kBytes ? 1 : 0);
    ASSERT_EQ(ready.size_bytes, std::min(kStage, kBytes - done));
    EXPECT_TRUE(std::equal(ready.data, ready.data + ready.size_bytes, &bytes_[done]));
  }
}

TEST_F(Staging, FlowsAreLimitedButPackingGoesOn) {
  std::vector<std::unique_ptr<datatype::Outflow>> flows;
  for (int i = 0; i < GpuSpace::kMostFlows; ++i)
    ASSERT_NE(flows.emplace_back(space_->try_outflow(buffer_, 1)), nullptr);
  EXPECT_EQ(space_->try_inflow(buffer_, 1), nullptr);

  std::vector<std::byte> copy(kBytes);
  datatype::unpack(bytes_.data(), buffer_, 0, kBytes);
  datatype::pack(buffer_, 0, copy.data(), kBytes);
  EXPECT_TRUE(copy == bytes_);

  flows.clear();
  EXPECT_EQ(under_way(), 0);
  EXPECT_NE(space_->try_inflow(buffer_, 1), nullptr);
}

}  // namespace
}  // namespace weft::device
