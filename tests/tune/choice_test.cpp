#include "launch/tune/choice.h"

#include <gtest/gtest.h>

namespace weft::launch {
namespace {

TEST(Timings, KeepTheBuiltInChoiceUnlessAnotherIsClearlyAheadInEveryRound) {
  Timings timings;
  EXPECT_EQ(timings.add(0, "reduce 2 8 100\nreduce 2 32 100\nsomething else\n"), 2);
  timings.add(1, "reduce 2 8 95\nreduce 2 32 50\n");
  timings.add(1, "reduce 2 8 95\nreduce 2 32 120\n");
  EXPECT_TRUE(timings.rules().empty());
}

TEST(Timings, MergeNeighboursAndShieldTheCasesBeforeARule) {
  Timings timings;
  const char* const usual =
      "allreduce 2 8 100\nallreduce 4 8 100\nallreduce 4 32 100\nallreduce 4 128 100\n"
      "allreduce 4 512 100\nbcast 4 8 100\n";
  timings.add(0, usual);
  timings.add(2, "allreduce 4 32 80\nallreduce 4 128 80\n");
  timings.add(3, "allreduce 4 32 70\nallreduce 4 128 70\nbcast 4 8 1\n");  // bcast has no third
  const std::vector<CollectiveRule> rules = timings.rules();
  EXPECT_EQ(to_text(rules), "allreduce/2/16=default,allreduce/4/16=default,allreduce/4/256=ring");
  EXPECT_EQ(parse_collective_rules(to_text(rules)), rules);
  EXPECT_EQ(algorithm_for(rules, Tunable::kAllreduce, 3, 17), 3);
  EXPECT_EQ(algorithm_for(rules, Tunable::kAllreduce, 3, 16), 0);
  EXPECT_EQ(algorithm_for(rules, Tunable::kAllreduce, 5, 17), 0);
}

}  // namespace
}  // namespace weft::launch
