#include "diagnose/stall/report.h"

#include <algorithm>

#include "base/format.h"
#include "diagnose/stall/hints.h"
#include "diagnose/stall/proof.h"
#include "diagnose/stall/rows.h"

namespace weft::diagnose {
namespace {

std::string rows_and_hints(const Scene& scene) {
  std::string text = rows_of(scene);
  for (const std::string& hint : hints_for(scene)) text += '\n' + hint;
  return text;
}

// Null if none waits.
const RankState* longest_waiter(const Snapshot& snapshot) {
  const RankState* longest = nullptr;
  for (const RankState& rank : snapshot.ranks) {
    if (rank.standing != Standing::kAnswered) continue;
    if (longest == nullptr || rank.testimony.quiet_ms > longest->testimony.quiet_ms)
      longest = &rank;
  }
  return longest;
}

std::string duration_text(std::int64_t time_ms) {
  return time_ms < 2000 ? format("{} ms", time_ms) : format("{} s", time_ms / 1000);
}

}  // namespace

std::string deadlock_report(const Snapshot& snapshot) {
  const Scene scene(snapshot);
  std::string text = "deadlock: " + cause_of_deadlock(scene) + rows_and_hints(scene);
  const auto is_checked = [](const RankState& rank) { return rank.testimony.is_checked; };
  if (std::any_of(snapshot.ranks.begin(), snapshot.ranks.end(), is_checked)) {
    text +=
        "\nUnder --check every send waits for its receive, and every collective for all ranks.\n"
        "If the program works without that, it relies on buffering; "
        "WEFT_CHECK_SKIP=buffering,collectives lets it.";
  }
  if (!may_end(snapshot))
    text += "\nThe job is left as it is, for a debugger or as WEFT_DEADLOCK says.";
  return text;
}

std::int64_t longest_wait_ms(const Snapshot& snapshot) {
  const RankState* longest = longest_waiter(snapshot);
  return longest != nullptr ? longest->testimony.quiet_ms : 0;
}

std::string stall_warning(const Snapshot& snapshot) {
  const RankState* longest = longest_waiter(snapshot);
  if (longest == nullptr) return "";
  const Scene scene(snapshot);
  const std::optional<std::string> obstacle = obstacle_in(snapshot);
  return format(
      "warning: {} has waited for {} with no message coming or going{}\n"
      "The job goes on{}.\nThis is said once for a stall; WEFT_STALL_WARNING=0 turns it off.",
      scene.title(longest->name), duration_text(longest->testimony.quiet_ms), rows_and_hints(scene),
      obstacle ? ", as this need not be a deadlock: " + *obstacle : "");
}

std::string status_report(const Snapshot& snapshot) {
  const Scene scene(snapshot);
  const auto waiting =
      std::count_if(snapshot.ranks.begin(), snapshot.ranks.end(),
                    [](const RankState& rank) { return rank.standing == Standing::kAnswered; });
  std::string text =
      format("{} of {} {} {} in MPI", waiting, snapshot.ranks.size(),
             snapshot.ranks.size() == 1 ? "rank" : "ranks", waiting == 1 ? "waits" : "wait");
  if (const RankState* longest = longest_waiter(snapshot)) {
    text += format(", {} for {}", scene.title(longest->name),
                   duration_text(longest->testimony.quiet_ms));
  }
  return text + rows_and_hints(scene);
}

}  // namespace weft::diagnose
