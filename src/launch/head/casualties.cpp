// How the worlds of a job that survives failures lose ranks and hosts.
#include <algorithm>

#include "base/format.h"
#include "launch/head/worlds.h"
#include "machine/cpus.h"

namespace weft::launch {
namespace {

std::string first_line_of(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string roll_text(const control::Roll& roll) {
  std::vector<int> ranks;
  for (const control::RankRun& run : roll) {
    for (int index = 0; index < run.count; ++index) ranks.push_back(run.first + index);
  }
  return machine::ranks_text(ranks);
}

}  // namespace

void Worlds::go_on_without(const news::Casualty& casualty) {
  World* world = find(casualty.world);
  if (world == nullptr || casualty.rank < 0 || casualty.rank >= world->order.map.size()) return;
  announce(*world, casualty.job_id, {casualty.rank}, casualty.cause);
}

void Worlds::go_on_without_host(int agent, const Verdict& cause) {
  // An agent that still takes orders has ranks that must not outlive the news of their failure.
  const std::vector<int> lost = roster_.give_up_subtree(agent);
  for (auto last = lost.rbegin(); last != lost.rend(); ++last) root_.obey({*last, order::Kill{}});
  const auto is_lost = [&](int other) { return std::count(lost.begin(), lost.end(), other) != 0; };

  for (auto entry = worlds_.begin(); entry != worlds_.end();) {
    auto& [number, world] = *entry++;
    const JobMap& map = world.order.map;
    const std::vector<int>& agents = world.order.agent_of_host;
    std::vector<int> ranks;
    for (int rank = 0; rank < map.size(); ++rank) {
      const int its_agent = agents[map.ranks[rank].host];
      if (is_lost(its_agent) && world.running.contains(its_agent)) ranks.push_back(rank);
    }
    if (ranks.empty()) continue;
    if (world.stage != Stage::kRunning) {
      give_up(number, cause);
      continue;
    }
    announce(world, world.order.first_job_id + std::max(world.programs - 1, 0), ranks, cause);
    std::erase_if(world.running, is_lost);
    if (world.running.empty() && world.order.is_spawned) drop(number);
  }
  std::erase_if(pool_, [&](const Host& host) { return roster_.has_lost(host); });
}

void Worlds::announce(World& world, std::uint64_t job_id, const std::vector<int>& ranks,
                      const Verdict& cause) {
  const JobMap& map = world.order.map;
  control::Casualties casualties{{}, world.order.parent_port};
  for (const int rank : ranks) {
    if (arbiter_.has_failed(job_id, rank)) continue;
    control::append(casualties.ranks, job_id, rank);
    // A replacement can have its slot.
    const auto slots = slots_of(map.hosts[map.ranks[rank].host]);
    if (world.lost_ranks.insert(rank).second && slots != pool_.end()) --slots->busy;
  }
  if (casualties.ranks.empty()) return;
  if (!first_loss_) first_loss_ = cause;
  const std::string whose =
      world.order.is_spawned ? format(" of the spawned {}", map.programs[0].arguments[0]) : "";
  output_.say(
      format("{}\nThe job goes on without {}{}.", cause.text, roll_text(casualties.ranks), whose));
  arbiter_.announce(casualties);
}

std::optional<Verdict> Worlds::verdict_on_losses() const {
  const auto has_survivor = [](const auto& entry) {
    return std::ssize(entry.second.lost_ranks) < entry.second.order.map.size();
  };
  if (!first_loss_) return std::nullopt;
  if (has_had_survivors_ || std::any_of(worlds_.begin(), worlds_.end(), has_survivor)) {
    return spec_.fails_with_any_rank ? std::optional(Verdict{first_loss_->status}) : std::nullopt;
  }
  return Verdict{first_loss_->status, format("no rank has survived\nThe first failure: {}",
                                             first_line_of(first_loss_->text))};
}

}  // namespace weft::launch
