#include "diagnose/stall/hints.h"

#include <algorithm>
#include <set>

#include "base/format.h"
#include "base/text.h"

namespace weft::diagnose {
namespace {

using control::Need;
using control::ProcessName;

constexpr std::size_t kMostHintsOfAKind = 2;

// For each rank, one that it waits for. Those in MPI_Finalize wait for everyone, and are left out.
std::map<ProcessName, ProcessName> edges_of(const Scene& scene) {
  std::map<ProcessName, ProcessName> edges;
  for (const Waiting& waiting : scene.waitings()) {
    const std::optional<ProcessName> awaited = scene.awaited_by(waiting);
    if (awaited && !waiting.is_finalizing()) edges.emplace(waiting.rank->name, *awaited);
  }
  return edges;
}

Names first_cycle(const std::map<ProcessName, ProcessName>& edges) {
  std::set<ProcessName> seen;
  for (const auto& start : edges) {
    Names path;
    ProcessName at = start.first;
    for (; edges.contains(at) && seen.insert(at).second; at = edges.at(at)) path.push_back(at);
    path.erase(path.begin(), std::find(path.begin(), path.end(), at));
    if (!path.empty()) return path;
  }
  return {};
}

class Hints {
 public:
  explicit Hints(const Scene& scene) : scene_(scene) {
    for (const Waiting& waiting : scene.waitings()) {
      if (waiting.need->kind == Need::Kind::kMessage) compare_with_unreceived(waiting);
      if (waiting.need->kind == Need::Kind::kLock) name_holders(waiting);
      if (waiting.need->kind == Need::Kind::kReceiver) check_for_buffering(waiting);
      if (const auto peer = waiting.peer(); peer && scene.has_ended(*peer)) {
        add(kEnded, waiting.rank->name,
            format("{} waits for {}, which has ended", scene.title(waiting.rank->name),
                   scene.title(*peer)));
      }
    }
    for (const Gathering& gathering : scene.gatherings()) name_absentees(gathering);
    for (const RankState& rank : scene.snapshot().ranks) name_unreceived(rank);
  }

  [[nodiscard]] std::vector<std::string> lines() const {
    std::vector<std::string> lines;
    for (const auto& [kind, hints] : hints_) {
      lines.insert(lines.end(), hints.lines.begin(), hints.lines.end());
      if (!hints.further.empty()) lines.push_back("likewise " + scene_.title(hints.further));
    }
    return lines;
  }

 private:
  // In the order of the report.
  enum Kind : std::uint8_t {
    kTag,
    kCommunicator,
    kSource,
    kEnded,
    kCollective,
    kLock,
    kBuffering,
    kUnreceived,
  };
  struct OfAKind {
    std::vector<std::string> lines;
    Names further;
  };

  void add(Kind kind, ProcessName rank, std::string line) {
    OfAKind& hints = hints_[kind];
    if (std::find(hints.lines.begin(), hints.lines.end(), line) != hints.lines.end()) return;
    if (hints.lines.size() < kMostHintsOfAKind) return hints.lines.push_back(std::move(line));
    hints.further.push_back(rank);
  }

  // Null unless the message is the program's own. One on a communicator that this rank has freed,
  // or has not made yet, is not told from the library's.
  static const control::Circle* communicator_of(const RankState& rank,
                                                const control::Unreceived& message) {
    const control::Circle* circle = circle_of(rank, message.context);
    return circle != nullptr && circle->kind == control::Circle::Kind::kCommunicator ? circle
                                                                                     : nullptr;
  }

  [[nodiscard]] std::string holding(const RankState& rank,
                                    const control::Unreceived& message) const {
    return format("{} holds an unreceived message from {} with tag {}", scene_.title(rank.name),
                  scene_.title(message.from), message.tag);
  }

  // Looks for one that differs from what it wants in one way only.
  void compare_with_unreceived(const Waiting& waiting) {
    const RankState& rank = *waiting.rank;
    const Need& need = *waiting.need;
    std::map<Kind, std::string> near_misses;
    for (const control::Unreceived& message : rank.testimony.unreceived) {
      const control::Circle* circle = communicator_of(rank, message);
      if (circle == nullptr) continue;
      const bool has_context = message.context == need.context;
      const bool has_tag = need.tag < 0 || need.tag == message.tag;
      const bool has_source = need.rank < 0 || waiting.peer() == message.from;
      if (has_context && has_source && !has_tag) {
        near_misses.emplace(kTag, holding(rank, message) + ": is the tag wrong?");
      } else if (has_context && has_tag && !has_source) {
        near_misses.emplace(kSource, holding(rank, message) + ": is the source wrong?");
      } else if (has_source && has_tag && !has_context) {
        near_misses.emplace(kCommunicator, format("{} on {}: is the communicator wrong?",
                                                  holding(rank, message), title_of(*circle)));
      }
    }
    if (near_misses.empty()) return;
    add(near_misses.begin()->first, rank.name, near_misses.begin()->second);
    explained_.insert(rank.name);
  }

  void name_unreceived(const RankState& rank) {
    if (explained_.contains(rank.name)) return;
    for (const control::Unreceived& message : rank.testimony.unreceived) {
      if (const control::Circle* circle = communicator_of(rank, message)) {
        return add(kUnreceived, rank.name,
                   format("{} on {}", holding(rank, message), title_of(*circle)));
      }
    }
  }

  void check_for_buffering(const Waiting& waiting) {
    const std::optional<ProcessName> peer = waiting.peer();
    const std::string& call = waiting.site->call;
    if (!peer || !is_one_of(call, "MPI_Send MPI_Send_c") || scene_.call_of(*peer).empty()) return;
    add(kBuffering, waiting.rank->name,
        "MPI_Send may wait until its receive has begun: start that first with MPI_Irecv, or use "
        "MPI_Sendrecv");
  }

  void name_holders(const Waiting& waiting) {
    const Names& holders = scene_.holders_for(waiting);
    if (holders.empty() || waiting.circle == nullptr) return;
    add(kLock, waiting.rank->name,
        format("{} {} the lock on rank {} of {}", scene_.title(holders),
               verb_for(holders, "holds", "hold"), waiting.need->rank, title_of(*waiting.circle)));
  }

  void name_absentees(const Gathering& gathering) {
    const Waiting& first = *gathering.first;
    if (first.is_finalizing() || !scene_.snapshot().is_whole) return;
    const std::string where = format("{} on {}", first.operation(), title_of(*first.circle));
    if (gathering.absent.empty()) {
      return add(kCollective, first.rank->name,
                 format("all ranks are in {}: do they agree on counts, types and the root, and "
                        "did they all make the same collective calls before?",
                        where));
    }
    for (const Gathering& other : scene_.gatherings()) {
      const Waiting& second = *other.first;
      if (&other == &gathering || second.need->context != first.need->context ||
          second.is_finalizing()) {
        continue;
      }
      if (&other < &gathering) return;
      return add(kCollective, first.rank->name,
                 format("{} {} in {}, but {} in {}: all ranks must make the same collective calls "
                        "in the same order",
                        scene_.title(gathering.present), verb_for(gathering.present, "is", "are"),
                        where, scene_.title(other.present), second.operation()));
    }
    const Names& absent = gathering.absent;
    const auto is_on_its_way = [&](ProcessName rank) {
      return scene_.call_of(rank).empty() && !scene_.has_ended(rank);
    };
    if (std::all_of(absent.begin(), absent.end(), is_on_its_way)) {
      return add(kCollective, first.rank->name,
                 format("{} {} not reached {}", scene_.title(absent),
                        verb_for(absent, "has", "have"), where));
    }
    add(kCollective, first.rank->name,
        format("{} {} not in {}: did {} skip the call?", scene_.title(absent),
               verb_for(absent, "is", "are"), where, verb_for(absent, "it", "they")));
  }

  const Scene& scene_;
  std::map<Kind, OfAKind> hints_;
  std::set<ProcessName> explained_;
};

}  // namespace

std::string cause_of_deadlock(const Scene& scene) {
  const std::map<ProcessName, ProcessName> edges = edges_of(scene);
  const Names cycle = first_cycle(edges);
  if (cycle.size() == 1) return scene.title(cycle) + " waits for itself";
  if (!cycle.empty()) return scene.title(cycle) + " wait for each other";

  for (const bool ended : {true, false}) {
    Names waiters;
    std::set<ProcessName> gone;
    for (const auto& [waiter, awaited] : edges) {
      if (ended ? !scene.has_ended(awaited) : scene.call_of(awaited) != "MPI_Finalize") continue;
      waiters.push_back(waiter);
      gone.insert(awaited);
    }
    if (gone.empty()) continue;
    const Names awaited(gone.begin(), gone.end());
    return format("{} {} for {}, which {}", scene.title(waiters),
                  verb_for(waiters, "waits", "wait"), scene.title(awaited),
                  ended ? verb_for(awaited, "has ended", "have ended")
                        : verb_for(awaited, "is in MPI_Finalize", "are in MPI_Finalize"));
  }

  Names waiters;
  Names finalizers;
  for (const RankState& rank : scene.snapshot().ranks) {
    if (rank.standing != Standing::kAnswered) continue;
    (scene.call_of(rank.name) == "MPI_Finalize" ? finalizers : waiters).push_back(rank.name);
  }
  if (waiters.empty()) waiters = finalizers;
  return format("{} {} for what no rank can bring", scene.title(waiters),
                verb_for(waiters, "waits", "wait"));
}

std::vector<std::string> hints_for(const Scene& scene) { return Hints(scene).lines(); }

}  // namespace weft::diagnose
