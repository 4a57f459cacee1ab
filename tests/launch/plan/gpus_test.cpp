#include "launch/plan/gpus.h"

#include <gtest/gtest.h>

namespace weft::launch {
namespace {

// Two packages of four CPUs, with two GPUs each.
std::string dealt(const std::vector<machine::CpuList>& cpus_of_ranks, int per_rank) {
  const machine::CpuList first{0, 1, 2, 3};
  const machine::CpuList second{4, 5, 6, 7};
  std::string text;
  for (const std::string& list : deal_gpus(
           {{"a", second}, {"b", second}, {"c", first}, {"d", first}}, cpus_of_ranks, per_rank)) {
    text += (text.empty() ? "" : " ") + list;
  }
  return text;
}

TEST(Gpus, EachRankGetsNearOnes) {
  EXPECT_EQ(dealt({{0}, {4}, {1}, {5}}, 1), "c a d b");
  EXPECT_EQ(dealt({{0, 1}, {4, 5}}, 2), "c,d a,b");
  EXPECT_EQ(dealt({{0}}, 3), "c,d,a");
}

TEST(Gpus, AFarOneIsBetterThanASharedOneAndIsNoOthersNearOne) {
  EXPECT_EQ(dealt({{0}, {1}, {2}, {4}}, 1), "c d b a");
}

TEST(Gpus, TooFewAreSharedEvenly) {
  EXPECT_EQ(dealt({{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}}, 1), "c d c d a b a b");
  EXPECT_EQ(dealt({{}, {}, {}}, 3), "a,b,c d,a,b c,d,a");
}

}  // namespace
}  // namespace weft::launch
