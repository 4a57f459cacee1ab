// The value of WEFT_COLLECTIVES: which algorithm a collective takes, in place of the built-in
// choice. Rules have commas between them, and the first that fits holds: "allreduce/8/64K=ring" is
// for up to 8 ranks and up to 64 KiB.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

enum class Tunable : std::uint8_t {
  kBcast,
  kGather,
  kAllgather,
  kAlltoall,
  kReduce,
  kAllreduce,
  kReduceScatter,
};

struct TunableNames {
  std::string_view collective;
  std::array<std::string_view, 4> algorithms;  // the first is the built-in choice; some are empty
};

// By Tunable. coll/selection.cpp has the algorithms in the same order.
inline constexpr std::array<TunableNames, 7> kTunables{{
    {"bcast", {"default", "binomial", "scatter_ring"}},
    {"gather", {"default", "linear", "binomial"}},
    {"allgather", {"default", "linear", "bruck", "ring"}},
    {"alltoall", {"default", "linear", "bruck", "pairwise"}},
    {"reduce", {"default", "binomial", "halving"}},
    {"allreduce", {"default", "doubling", "halving", "ring"}},
    {"reduce_scatter", {"default", "doubling", "pairwise"}},
}};

struct CollectiveRule {
  Tunable collective;
  int most_ranks;
  std::int64_t most_bytes;
  int algorithm;  // an index of its names

  bool operator==(const CollectiveRule&) const = default;
};

// Throws an Error that names the rule, and what would be valid.
std::vector<CollectiveRule> parse_collective_rules(std::string_view text);
std::string to_text(std::span<const CollectiveRule> rules);

// 0 for the built-in choice.
inline int algorithm_for(std::span<const CollectiveRule> rules, Tunable collective, int ranks,
                         std::int64_t size_bytes) {
  for (const CollectiveRule& rule : rules) {
    if (rule.collective == collective && ranks <= rule.most_ranks && size_bytes <= rule.most_bytes)
      return rule.algorithm;
  }
  return 0;
}

}  // namespace weft
