// From timings to the rules that are worth having.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/collective_rules.h"

namespace weft::launch {

class Timings {
 public:
  // Lines of "COLLECTIVE RANKS BYTES NANOSECONDS", from a job in which each collective took its
  // algorithm of that number. Other lines are skipped. Returns how many there were.
  int add(int algorithm, std::string_view lines);

  // An algorithm replaces the built-in choice only where its slowest timing is clearly ahead of
  // that one's fastest.
  [[nodiscard]] std::vector<CollectiveRule> rules() const;

 private:
  struct Range {
    std::int64_t least_ns = INT64_MAX;
    std::int64_t most_ns = 0;  // 0 until it has been timed
  };
  using Case = std::tuple<Tunable, int, std::int64_t>;  // ranks, bytes

  std::map<Case, std::array<Range, 4>> cases_;
};

}  // namespace weft::launch
