#include "check/verdict.h"

#include <gtest/gtest.h>

#include <vector>

#include "coll/inter.h"

namespace weft::check {
namespace {

std::vector<Intent> calling(std::string_view call, int first_rank, const std::vector<int>& roots) {
  std::vector<Intent> group;
  for (const int root : roots) {
    group.push_back({{first_rank++, ShortText<36>(call), ShortText<128>("a.c:1")}, root});
  }
  return group;
}

TEST(Verdict, AThousandRanksFoldIntoTwoLines) {
  std::vector<Intent> all = calling("MPI_Bcast", 0, std::vector<int>(1000, 0));
  all[3].caller.call = ShortText<36>("MPI_Bcast_c");
  EXPECT_FALSE(disagreement_in(all, {}));
  all[3].caller.call = ShortText<36>("MPI_Bcast");
  all[500].root = 2;
  EXPECT_EQ(disagreement_in(all, {}).value().lines,
            "ranks 0-499,501-999  MPI_Bcast at a.c:1  has root 0\n"
            "rank 500  MPI_Bcast at a.c:1  has root 2\n"
            "Give the same root on all ranks.");
}

TEST(Verdict, AnIntercommunicatorHasExactlyOneRoot) {
  const auto agree = [](const std::vector<int>& ours, const std::vector<int>& theirs) {
    const std::vector<Intent> one = calling("MPI_Bcast", 0, ours);
    const std::vector<Intent> other = calling("MPI_Bcast", 2, theirs);
    EXPECT_EQ(!disagreement_in(one, other), !disagreement_in(other, one));
    return !disagreement_in(one, other);
  };
  EXPECT_TRUE(agree({coll::kIsBystander, coll::kIsRoot}, {1, 1}));
  EXPECT_FALSE(agree({coll::kIsBystander, coll::kIsRoot}, {1, 0}));
  EXPECT_FALSE(agree({coll::kIsRoot, coll::kIsRoot}, {0, 0}));
  EXPECT_FALSE(agree({coll::kIsBystander, coll::kIsBystander}, {0, 0}));
  EXPECT_FALSE(agree({0, 0}, {0, 0}));
}

}  // namespace
}  // namespace weft::check
