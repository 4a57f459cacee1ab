#include "check/footprint.h"

#include <gtest/gtest.h>

#include <array>

#include "datatype/constructors.h"

namespace weft::check {
namespace {

using datatype::ConstBuffer;

class Matrix : public testing::Test {
 protected:
  ConstBuffer column(int index) { return column_->buffer(&cells_[index], 1); }
  ConstBuffer cells(int first, std::int64_t count) {
    return ConstBuffer::bytes(&cells_[first], 4 * count);
  }
  static Footprint of(std::vector<ConstBuffer> buffers) { return Footprint(buffers); }

  std::array<int, 16> cells_{};
  datatype::TypeRef column_ =
      datatype::make_vector(4, 1, 4, datatype::predefined(datatype::Basic::kInt));
};

TEST_F(Matrix, ColumnsInterleaveWithoutOverlap) {
  EXPECT_FALSE(of({column(0)}).shared_with(of({column(1)})));
  const Footprint all = of({column(3), column(1), column(0), column(2), cells(5, 0)});
  EXPECT_FALSE(all.repeated());
  EXPECT_EQ(all.runs().size(), 1U);
}

TEST_F(Matrix, ARowCrossesAColumnInOneCell) {
  const auto cell = reinterpret_cast<std::int64_t>(&cells_[9]);
  for (const auto common :
       {of({column(1)}).shared_with(of({cells(8, 4)})), of({cells(8, 4), column(1)}).repeated()}) {
    ASSERT_TRUE(common);
    EXPECT_EQ(common->low, cell);
    EXPECT_EQ(common->high, cell + 4);
  }
}

TEST_F(Matrix, AClaimHoldsUntilItIsRemoved) {
  Claims claims;
  claims.add(of({column(1)}), nullptr);
  claims.add(of({column(2)}), nullptr);
  EXPECT_FALSE(claims.clash_with(of({column(0), column(3)})));
  EXPECT_TRUE(claims.clash_with(of({cells(12, 2)})));
  claims.remove(of({column(1)}));
  EXPECT_FALSE(claims.clash_with(of({cells(12, 2)})));
  EXPECT_TRUE(claims.clash_with(of({cells(0, 16)})));
}

TEST_F(Matrix, ADigestIgnoresTheGaps) {
  const std::vector<ConstBuffer> second{column(1)};
  const std::uint64_t before = digest_of(second);
  cells_[12] = 1;
  EXPECT_EQ(digest_of(second), before);
  cells_[13] = 1;
  EXPECT_NE(digest_of(second), before);
}

}  // namespace
}  // namespace weft::check
