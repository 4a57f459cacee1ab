#include "base/collective_rules.h"

#include <algorithm>

#include "base/error.h"
#include "base/settings.h"
#include "base/text.h"

namespace weft {
namespace {

[[noreturn]] void refuse_rule(std::string_view rule, std::string_view why) {
  fail(ErrorClass::kArg, "WEFT_COLLECTIVES has the rule \"{}\", but {}", printable(rule), why);
}

CollectiveRule parse_collective_rule(std::string_view text) {
  const std::vector<std::string_view> words = words_of(text, "/= \t");
  if (words.size() != 4 || whole_number(words[1]).value_or(0) == 0)
    refuse_rule(text, "a rule is COLLECTIVE/RANKS/BYTES=ALGORITHM, as in allreduce/8/64K=ring");
  std::string known;
  for (std::size_t index = 0; index < kTunables.size(); ++index) {
    const auto& [collective, algorithms] = kTunables[index];
    known += format(" {}", collective);
    if (collective != words[0]) continue;
    const auto* algorithm = std::find(algorithms.begin(), algorithms.end(), words[3]);
    if (algorithm == algorithms.end()) {
      refuse_rule(text, trimmed(format("its algorithms are: {} {} {} {}", algorithms[0],
                                       algorithms[1], algorithms[2], algorithms[3])));
    }
    const Setting size{"a size in WEFT_COLLECTIVES", Setting::Kind::kBytes};
    return {static_cast<Tunable>(index), *whole_number(words[1]), size.parse(words[2]),
            static_cast<int>(algorithm - algorithms.begin())};
  }
  refuse_rule(text, "the collectives are:" + known);
}

}  // namespace

std::vector<CollectiveRule> parse_collective_rules(std::string_view text) {
  std::vector<CollectiveRule> rules;
  for (const std::string_view rule : words_of(text, ",")) {
    if (!trimmed(rule).empty()) rules.push_back(parse_collective_rule(trimmed(rule)));
  }
  return rules;
}

std::string to_text(std::span<const CollectiveRule> rules) {
  std::string text;
  for (const CollectiveRule& rule : rules) {
    const TunableNames& names = kTunables[static_cast<int>(rule.collective)];
    text += format("{}{}/{}/{}={}", text.empty() ? "" : ",", names.collective, rule.most_ranks,
                   rule.most_bytes, names.algorithms[rule.algorithm]);
  }
  return text;
}

}  // namespace weft
