#include "check/fingerprint.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "datatype/constructors.h"

namespace weft::check {
namespace {

using datatype::Basic;
using datatype::TypeRef;

TypeRef basic_type(Basic basic) { return TypeRef(&datatype::predefined(basic)); }

TypeRef joined(std::int64_t count, const TypeRef& one, std::int64_t other_count,
               const TypeRef& other) {
  const std::int64_t lengths[] = {count, other_count};
  const std::int64_t displacements[] = {0, 0};
  const datatype::Datatype* types[] = {one.get(), other.get()};
  return datatype::make_struct(lengths, displacements, types);
}

Fingerprint of(const TypeRef& type, std::int64_t size_bytes) {
  return {type->signature(), size_bytes};
}

TEST(Fingerprint, TellsTypesOfOneSizeApart) {
  EXPECT_TRUE(of(basic_type(Basic::kInt), 8).matches(of(basic_type(Basic::kInt), 8)));
  EXPECT_FALSE(of(basic_type(Basic::kInt), 8).matches(of(basic_type(Basic::kInt), 4)));
  for (const Basic other : {Basic::kFloat, Basic::kUnsigned, Basic::kLong, Basic::kByte}) {
    EXPECT_FALSE(of(basic_type(Basic::kInt), 8).matches(of(basic_type(other), 8)));
  }
}

TEST(Fingerprint, PackedMatchesAnyDataOfItsSize) {
  EXPECT_TRUE(of(basic_type(Basic::kPacked), 8).matches(of(basic_type(Basic::kDouble), 8)));
  EXPECT_TRUE(of(basic_type(Basic::kDouble), 8).matches(of(basic_type(Basic::kPacked), 8)));
  EXPECT_FALSE(of(basic_type(Basic::kPacked), 9).matches(of(basic_type(Basic::kDouble), 8)));
}

TEST(Fingerprint, APairIsItsTwoMembers) {
  const TypeRef by_hand = joined(1, basic_type(Basic::kDouble), 1, basic_type(Basic::kInt));
  EXPECT_TRUE(of(basic_type(Basic::kDoubleInt), 32).matches(of(by_hand, 32)));
  EXPECT_TRUE(of(basic_type(Basic::k2Int), 12).matches(of(basic_type(Basic::kInt), 12)));
}

TEST(Fingerprint, DescribesItsFirstStretches) {
  const TypeRef mixed = joined(2, basic_type(Basic::kInt), 1, basic_type(Basic::kDouble));
  EXPECT_EQ(of(mixed, 0).text(), "nothing");
  EXPECT_EQ(of(mixed, 20).text(), "2 MPI_INT, 1 MPI_DOUBLE, 1 MPI_INT");
  EXPECT_EQ(of(mixed, 11).text(), "2 MPI_INT, 3 bytes of MPI_DOUBLE");
  EXPECT_EQ(of(mixed, 1600).text(),
            "2 MPI_INT, 1 MPI_DOUBLE, 2 MPI_INT, 1 MPI_DOUBLE, ... (1600 bytes)");
  EXPECT_EQ(of(basic_type(Basic::kChar), std::int64_t{1} << 62).text(),
            "4611686018427387904 MPI_CHAR");
}

// Of 4-byte elements, with the same spelled out.
std::pair<TypeRef, std::vector<Basic>> random_type(std::mt19937& random, int depth) {
  if (depth == 0) {
    const Basic basic = random() % 4 == 0 ? Basic::kFloat : Basic::kInt;
    return {basic_type(basic), {basic}};
  }
  const auto one = random_type(random, depth - 1);
  const auto other = random_type(random, static_cast<int>(random() % depth));
  const int counts[] = {static_cast<int>(1 + random() % 3), static_cast<int>(random() % 3)};
  std::vector<Basic> elements;
  for (int turn = 0; turn < counts[0] + counts[1]; ++turn) {
    const std::vector<Basic>& part = turn < counts[0] ? one.second : other.second;
    elements.insert(elements.end(), part.begin(), part.end());
  }
  return {joined(counts[0], one.first, counts[1], other.first), elements};
}

TEST(Fingerprint, PrefixesMatchExactlyWhileTheirElementsDo) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const auto [one, ones] = random_type(random, 3);
    const auto [other, others] = random_type(random, 2);
    bool alike = true;
    for (std::size_t count = 1; count < 40; ++count) {
      alike &= ones[(count - 1) % ones.size()] == others[(count - 1) % others.size()];
      const auto size_bytes = static_cast<std::int64_t>(4 * count);
      ASSERT_EQ(of(one, size_bytes).matches(of(other, size_bytes)), alike) << round;
    }
  }
}

}  // namespace
}  // namespace weft::check
