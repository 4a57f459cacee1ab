#include "datatype/move.h"

#include <gtest/gtest.h>

#include <cstring>
#include <vector>

namespace weft::datatype {
namespace {

TEST(Move, EqualsMemmoveAtEveryAlignmentAndOverlap) {
  std::vector<unsigned char> start(6 * kLongMoveBytes);
  for (std::size_t at = 0; at < start.size(); ++at) start[at] = at % 251;
  const std::int64_t from = 2 * kLongMoveBytes + 5;
  for (const std::int64_t length : {kLongMoveBytes - 1, kLongMoveBytes, kLongMoveBytes + 77}) {
    for (const std::int64_t around : {from - length, from, from + length}) {
      for (std::int64_t to = around - 65; to <= around + 65; ++to) {
        std::vector<unsigned char> moved = start;
        std::vector<unsigned char> expected = start;
        move_bytes(&moved[to], &moved[from], length);
        std::memmove(&expected[to], &expected[from], length);
        ASSERT_EQ(moved, expected) << length << " bytes to " << to;
      }
    }
  }
}

}  // namespace
}  // namespace weft::datatype
