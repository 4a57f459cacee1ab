#include "launch/tune/choice.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace weft::launch {
namespace {

constexpr std::int64_t kLeastGainPercent = 10;
// The timed sizes are four times apart, and each speaks for up to twice itself.
constexpr std::int64_t kReach = 2;

}  // namespace

int Timings::add(int algorithm, std::string_view lines) {
  int count = 0;
  for (const std::string_view line : lines_of(lines)) {
    const std::vector<std::string_view> words = words_of(line);
    std::int64_t time_ns = 0;
    if (words.size() != 4 || !whole_number(words[1]) || !whole_number(words[2])) continue;
    std::from_chars(words[3].begin(), words[3].end(), time_ns);
    for (std::size_t index = 0; index < kTunables.size() && time_ns > 0; ++index) {
      if (kTunables[index].collective != words[0]) continue;
      ++count;
      if (kTunables[index].algorithms[algorithm].empty()) continue;
      Range& range = cases_[{static_cast<Tunable>(index), *whole_number(words[1]),
                             *whole_number(words[2])}][algorithm];
      range = {std::min(range.least_ns, time_ns), std::max(range.most_ns, time_ns)};
    }
  }
  return count;
}

std::vector<CollectiveRule> Timings::rules() const {
  std::vector<CollectiveRule> rules;
  for (const auto& [timed, ranges] : cases_) {
    const auto [collective, ranks, size_bytes] = timed;
    CollectiveRule rule{collective, ranks, kReach * size_bytes, 0};
    std::int64_t to_beat_ns =
        ranges[0].most_ns == 0 ? 0 : ranges[0].least_ns * (100 - kLeastGainPercent) / 100;
    for (int algorithm = 1; algorithm < std::ssize(ranges); ++algorithm) {
      const std::int64_t time_ns = ranges[algorithm].most_ns;
      if (time_ns == 0 || time_ns >= to_beat_ns) continue;
      to_beat_ns = time_ns;
      rule.algorithm = algorithm;
    }
    const bool extends = !rules.empty() && rules.back().collective == collective &&
                         rules.back().most_ranks == ranks &&
                         rules.back().algorithm == rule.algorithm;
    if (extends) rules.pop_back();
    rules.push_back(rule);
  }
  // A rule for the built-in choice matters only if it keeps a later one from fitting.
  std::vector<CollectiveRule> needed;
  for (auto rule = rules.rbegin(); rule != rules.rend(); ++rule) {
    if (rule->algorithm != 0 || (!needed.empty() && needed.back().collective == rule->collective))
      needed.push_back(*rule);
  }
  return {needed.rbegin(), needed.rend()};
}

}  // namespace weft::launch
