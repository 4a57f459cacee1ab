#include "check/verdict.h"

#include <algorithm>
#include <map>
#include <vector>

#include "base/format.h"
#include "coll/inter.h"
#include "machine/cpus.h"

namespace weft::check {
namespace {

using Intents = std::span<const Intent>;

constexpr std::size_t kGroupsShown = 10;

// A call and its large-count twin are one collective.
std::string_view collective_of(const Intent& intent) {
  const std::string_view call = intent.caller.call.view();
  return call.ends_with("_c") ? call.substr(0, call.size() - 2) : call;
}

template <typename Property>
bool all_alike(Intents intents, Property property) {
  return std::all_of(intents.begin(), intents.end(), [&](const Intent& intent) {
    return property(intent) == property(intents.front());
  });
}

bool all_name_root(Intents intents, int root) {
  return std::all_of(intents.begin(), intents.end(),
                     [&](const Intent& intent) { return intent.root == root; });
}

// For an intercommunicator.
bool has_the_root(Intents group, Intents other) {
  const auto is_involved = [](const Intent& intent) { return intent.root != coll::kIsBystander; };
  const auto root = std::find_if(group.begin(), group.end(), is_involved);
  return root != group.end() && root->root == coll::kIsRoot &&
         std::none_of(root + 1, group.end(), is_involved) &&
         all_name_root(other, static_cast<int>(root - group.begin()));
}

bool agree_on_root(Intents local, Intents remote) {
  if (!local.front().root) return true;
  if (remote.empty()) return all_name_root(local, *local.front().root);
  return has_the_root(local, remote) || has_the_root(remote, local);
}

std::string root_text(const Intent& intent) {
  if (intent.root == coll::kIsRoot) return "  has root MPI_ROOT";
  if (intent.root == coll::kIsBystander) return "  has root MPI_PROC_NULL";
  return format("  has root {}", intent.root.value_or(0));
}

// A line for each set of ranks that do the same, the largest sets first.
template <typename Detail>
std::string lines_for(Intents all, Detail detail) {
  std::map<std::string, std::vector<int>> ranks_by_text;
  for (const Intent& intent : all) {
    ranks_by_text[intent.caller.where() + detail(intent)].push_back(intent.caller.world_rank);
  }
  std::vector<std::pair<std::string, std::vector<int>>> groups(ranks_by_text.begin(),
                                                               ranks_by_text.end());
  for (auto& group : groups) std::sort(group.second.begin(), group.second.end());
  std::sort(groups.begin(), groups.end(), [](const auto& one, const auto& other) {
    return std::pair(other.second.size(), one.second[0]) <
           std::pair(one.second.size(), other.second[0]);
  });
  std::string lines;
  for (std::size_t at = 0; at < groups.size(); ++at) {
    // The odd ones out come last, and are the likeliest to be wrong.
    const bool is_shown = at < kGroupsShown / 2 || at + kGroupsShown / 2 >= groups.size();
    if (is_shown)
      lines += format("{}  {}\n", machine::ranks_text(groups[at].second), groups[at].first);
    if (!is_shown && at == kGroupsShown / 2) lines += "...\n";
  }
  return lines;
}

}  // namespace

std::optional<Finding> disagreement_in(Intents local, Intents remote) {
  std::vector<Intent> all(local.begin(), local.end());
  all.insert(all.end(), remote.begin(), remote.end());
  if (!all_alike(all, collective_of)) {
    return Finding{"the ranks call different collectives",
                   lines_for(all, [](const Intent&) { return ""; }) +
                       "All ranks must call the same collectives in the same order. Does one skip "
                       "a call?"};
  }
  if (!agree_on_root(local, remote)) {
    return Finding{"the ranks disagree on the root of a collective",
                   lines_for(all, root_text) +
                       (remote.empty() ? "Give the same root on all ranks."
                                       : "The root gives MPI_ROOT, the rest of its group "
                                         "MPI_PROC_NULL, and the other group the root's rank.")};
  }
  const auto shares_of = [](const Intent& intent) { return intent.shares; };
  if (!all_alike(local, shares_of) || !all_alike(remote, shares_of)) {
    std::map<std::uint64_t, std::size_t> numbers;
    const auto shares_text = [&](const Intent& intent) {
      return format("  divides the result in way {}",
                    numbers.try_emplace(intent.shares, numbers.size() + 1).first->second);
    };
    return Finding{"the ranks disagree on the counts of a reduce-scatter",
                   lines_for(all, shares_text) + "Give the same counts and type on all ranks."};
  }
  std::erase_if(all, [](const Intent& intent) { return intent.op.view().empty(); });
  if (!all_alike(all, [](const Intent& intent) { return intent.op.view(); })) {
    const auto op_text = [](const Intent& intent) { return format("  has {}", intent.op.view()); };
    return Finding{"the ranks disagree on the operation of a reduction",
                   lines_for(all, op_text) + "Give the same operation on all ranks."};
  }
  return std::nullopt;
}

}  // namespace weft::check
