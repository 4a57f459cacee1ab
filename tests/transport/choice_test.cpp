#include "transport/fabric/provider/choice.h"

#include <gtest/gtest.h>

#include "base/format.h"

namespace weft::transport::fabric {
namespace {

// Two sockets. The first has a device with two ports; the second has one on the same network, and
// one on another.
std::string chosen(std::string_view wanted, const machine::CpuList& own_cpus) {
  const std::vector<Outlet> outlets{{"mlx4_0", 1, "a", {0, 1}},
                                    {"mlx4_0", 2, "a", {0, 1}},
                                    {"mlx5_0", 1, "a", {2, 3}},
                                    {"mlx5_1", 0, "b", {2, 3}}};
  std::string text;
  for (const Outlet& outlet : choose_outlets(outlets, wanted, own_cpus)) {
    text += format("{}{}:{}", text.empty() ? "" : " ", outlet.device, outlet.port);
  }
  return text;
}

TEST(FabricChoice, ARankTakesTheNearestDevicesOfEachNetwork) {
  EXPECT_EQ(chosen("", {1}), "mlx4_0:1 mlx4_0:2 mlx5_1:0");
  EXPECT_EQ(chosen("", {2}), "mlx5_0:1 mlx5_1:0");
  EXPECT_EQ(chosen("", {0, 1, 2, 3}), "mlx4_0:1 mlx4_0:2 mlx5_0:1 mlx5_1:0");
}

TEST(FabricChoice, TheSettingNamesDevicesAndPorts) {
  EXPECT_EQ(chosen("mlx4_0:2", {2}), "mlx4_0:2");
  EXPECT_EQ(chosen("mlx4_0", {2}), "mlx4_0:1 mlx4_0:2");
  EXPECT_EQ(chosen("mlx4_0:1,mlx5_0", {3}), "mlx5_0:1");
  EXPECT_EQ(chosen("mlx5_1:1", {0}), "mlx5_1:0");
  EXPECT_EQ(chosen("^mlx4_0,mlx5_1", {0}), "mlx5_0:1");
  EXPECT_EQ(chosen("mlx4_0:3", {0}), "");
}

TEST(FabricChoice, APortOfAnotherSubnetOutdoesNoneAndTheFasterCarriesThePackets) {
  const auto subnet = [](const char* address, int bits) {
    return subnet_of({"", *control::net::Ip::from_text(address), bits});
  };
  EXPECT_EQ(subnet("10.1.255.7", 20), "10.1.240.0/20");
  EXPECT_EQ(subnet("fd00::1:2", 112), "fd00::1:0/112");
  const std::vector<Outlet> chosen =
      choose_outlets({{"ethernet", 1, subnet("10.1.0.7", 24), {1}, 25'000},
                      {"infiniband", 1, subnet("10.2.0.7", 24), {0}, 200'000}},
                     "", {1});
  ASSERT_EQ(chosen.size(), 2U);
  EXPECT_EQ(chosen[0].device, "infiniband");
}

}  // namespace
}  // namespace weft::transport::fabric
