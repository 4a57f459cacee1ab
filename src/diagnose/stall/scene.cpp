#include "diagnose/stall/scene.h"

#include <algorithm>
#include <set>
#include <span>

#include "base/format.h"
#include "base/text.h"

namespace weft::diagnose {
namespace {

using control::ProcessName;
using NeedKind = control::Need::Kind;

constexpr std::size_t kMostRangesNamed = 6;
constexpr std::size_t kMostWorldsNamed = 3;

ProcessName member_at(const control::Members& run, int index) {
  return {run.first.job_id, run.first.rank + run.stride * index};
}

std::optional<ProcessName> peer_at(const control::Circle& circle, int rank) {
  for (const control::Members& run : circle.peers) {
    if (rank >= 0 && rank < run.count) return member_at(run, rank);
    rank -= run.count;
  }
  return std::nullopt;
}

// They are of one job, sorted and distinct.
std::string ranges_of(std::span<const ProcessName> names) {
  if (names.size() == 2) return format("{} and {}", names[0].rank, names[1].rank);
  std::string text;
  for (std::size_t ranges = 0; !names.empty(); ++ranges) {
    if (ranges == kMostRangesNamed) return format("{} and {} more", text, names.size());
    const int first = names[0].rank;
    const int stride = names.size() > 1 ? names[1].rank - first : 1;
    std::size_t count = 1;
    while (count < names.size() && names[count].rank - names[count - 1].rank == stride) ++count;
    if (stride != 1 && count < 5) count = 1;
    text += format("{}{}", ranges == 0 ? "" : ", ", first);
    if (count > 1 && stride != 1) text += format(", {}, ..., ", first + stride);
    if (count > 1) text += format("{}{}", stride == 1 ? "-" : "", names[count - 1].rank);
    names = names.subspan(count);
  }
  return text;
}

}  // namespace

bool Waiting::is_for_a_request() const {
  return site->call.empty() || site->call.starts_with("MPI_Wait");
}

std::optional<ProcessName> Waiting::peer() const {
  const bool is_with_one = need->kind == NeedKind::kMessage || need->kind == NeedKind::kReceiver ||
                           need->kind == NeedKind::kPeer;
  if (circle == nullptr || !is_with_one) return std::nullopt;
  if (need->rank >= 0) return peer_at(*circle, need->rank);
  const bool is_inter = !circle->own_side.empty();
  if (size_of(*circle) == 1) return peer_at(*circle, 0);
  if (size_of(*circle) == 2 && !is_inter) return peer_at(*circle, 1 - circle->own_rank);
  return std::nullopt;
}

Scene::Scene(const Snapshot& snapshot) : snapshot_(snapshot) {
  for (const RankState& rank : snapshot.ranks) {
    ranks_[rank.name] = &rank;
    const std::vector<control::Wait>& waits = rank.testimony.waits;
    for (std::size_t index = 0; index < std::min(waits.size(), rank.sites.size()); ++index) {
      for (const control::Need& need : waits[index].needs)
        waitings_.push_back({&rank, &rank.sites[index], &need, circle_of(rank, need.context)});
    }
  }
  find_gatherings();
  find_holders();
}

void Scene::find_gatherings() {
  for (const Waiting& waiting : waitings_) {
    if (waiting.need->kind != NeedKind::kCollective || waiting.circle == nullptr) continue;
    const Key key{waiting.need->context, waiting.operation()};
    const auto [entry, is_new] = gathering_numbers_.emplace(key, gatherings_.size());
    if (is_new) gatherings_.push_back({&waiting});
    gatherings_[entry->second].present.push_back(waiting.rank->name);
  }
  for (Gathering& gathering : gatherings_) {
    const std::set<ProcessName> present(gathering.present.begin(), gathering.present.end());
    const control::Circle& circle = *gathering.first->circle;
    for (const std::vector<control::Members>* side : {&circle.peers, &circle.own_side}) {
      for (const control::Members& run : *side) {
        for (int index = 0; index < run.count; ++index) {
          const ProcessName member = member_at(run, index);
          if (!present.contains(member)) gathering.absent.push_back(member);
        }
      }
    }
    // Those who will never come, first.
    std::stable_partition(gathering.absent.begin(), gathering.absent.end(), [&](ProcessName name) {
      return has_ended(name) || call_of(name) == "MPI_Finalize";
    });
  }
}

void Scene::find_holders() {
  std::multimap<const RankState*, const Waiting*> askers;
  for (const Waiting& waiting : waitings_) {
    if (waiting.need->kind != NeedKind::kLock) continue;
    askers.emplace(waiting.rank, &waiting);
    holders_[{waiting.need->context, waiting.need->rank}];
  }
  for (const RankState& rank : snapshot_.ranks) {
    for (auto& [lock, holders] : holders_) {
      const auto [context, target] = lock;
      const control::Circle* window = circle_of(rank, context);
      if (window == nullptr) continue;
      const std::vector<std::int32_t>& locked = window->locked;
      const bool locks_all = !locked.empty() && locked[0] == control::Circle::kEveryRank;
      bool has_it = locks_all || std::binary_search(locked.begin(), locked.end(), target);
      // MPI_Win_lock_all takes them in order.
      for (auto [asker, end] = askers.equal_range(&rank); asker != end; ++asker) {
        const control::Need& need = *asker->second->need;
        if (need.context == context && (locks_all ? need.rank <= target : need.rank == target))
          has_it = false;
      }
      if (has_it) holders.push_back(rank.name);
    }
  }
}

const WorldFacts* Scene::world_of(std::uint64_t job_id) const {
  const auto found = std::find_if(snapshot_.worlds.begin(), snapshot_.worlds.end(),
                                  [&](const WorldFacts& world) { return world.has(job_id); });
  return found != snapshot_.worlds.end() ? &*found : nullptr;
}

const RankState* Scene::find(ProcessName name) const {
  const auto found = ranks_.find(name);
  return found != ranks_.end() ? found->second : nullptr;
}

bool Scene::has_ended(ProcessName name) const {
  if (const RankState* rank = find(name)) return rank->standing == Standing::kEnded;
  const WorldFacts* world = world_of(name.job_id);
  return world != nullptr && world->has_ended;
}

std::string_view Scene::call_of(ProcessName name) const {
  const RankState* rank = find(name);
  if (rank == nullptr || rank->sites.empty()) return {};
  return rank->sites[0].call;
}

std::string Scene::title(const Names& names) const {
  // By world, and whichever of its programs they are in.
  std::map<int, Names> worlds;
  for (const ProcessName name : names) {
    const WorldFacts* world = world_of(name.job_id);
    worlds[world != nullptr ? world->number : INT32_MAX].push_back({0, name.rank});
  }
  std::string text;
  std::size_t named = 0;
  for (auto& [number, ranks] : worlds) {
    if (named++ == kMostWorldsNamed) return text + " and those of further worlds";
    std::sort(ranks.begin(), ranks.end());
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
    text += format("{}{} {}", text.empty() ? "" : " and ", verb_for(ranks, "rank", "ranks"),
                   ranges_of(ranks));
    if (number == INT32_MAX) {
      text += " of another job";
    } else if (number != 0) {
      text += format(" of spawned world {}", number);
    }
  }
  return text;
}

const Names& Scene::holders_for(const Waiting& waiting) const {
  return holders_.at({waiting.need->context, waiting.need->rank});
}

std::optional<ProcessName> Scene::awaited_by(const Waiting& waiting) const {
  const Names* names = nullptr;
  if (waiting.need->kind == NeedKind::kLock) {
    names = &holders_for(waiting);
  } else if (waiting.need->kind == NeedKind::kCollective && waiting.circle != nullptr) {
    const Key key{waiting.need->context, waiting.operation()};
    names = &gatherings_[gathering_numbers_.at(key)].absent;
  }
  if (names == nullptr || names->empty()) return waiting.peer();
  return names->front();
}

const char* text_of(Standing standing) {
  constexpr const char* kTexts[] = {"is on a host that has not answered",
                                    "has not started MPI",
                                    "is not waiting in MPI",
                                    "is stopped",
                                    "has finished with MPI, but not ended",
                                    "has ended"};
  const auto index = static_cast<std::size_t>(standing);
  return index < std::size(kTexts) ? kTexts[index] : "waits";
}

const control::Circle* circle_of(const RankState& rank, std::uint64_t context) {
  for (const control::Circle& circle : rank.testimony.circles) {
    if (circle.context == context) return &circle;
  }
  return nullptr;
}

int size_of(const control::Circle& circle) {
  int size = 0;
  for (const control::Members& run : circle.peers) size += run.count;
  return size;
}

std::string title_of(const control::Circle& circle) {
  if (!circle.name.empty()) return printable(circle.name);
  constexpr const char* kKinds[] = {"comm", "window", "file", "team"};
  return format("{} #{:04x}", kKinds[static_cast<std::size_t>(circle.kind) % std::size(kKinds)],
                circle.context >> 48);
}

}  // namespace weft::diagnose
