#include "launch/head/worlds.h"

#include <algorithm>

#include "base/format.h"
#include "launch/head/spawn_spec.h"

namespace weft::launch {

void Worlds::launch_first(JobMap map, bool holds_ranks, Outcome outcome) {
  holds_first_ = holds_ranks;
  universe_size_ = map.universe_size;
  survive_failures_ = map.settings().fault_tolerance != 0;
  launch({.map = std::move(map)}, std::move(outcome));
}

void Worlds::spawn(const control::SpawnQuestion& question, const Outcome& outcome) {
  order::Prepare order{
      .world = next_number_++, .is_spawned = true, .parent_port = question.request.parent_port};
  try {
    order.map = map_job(spawn_spec(spec_, question), pool_);
  } catch (const std::exception&) {
    return outcome(current_verdict());
  }
  // A child that found itself as large as the universe would conclude that nobody can spawn.
  int live_ranks = 0;
  for (const Host& host : order.map.pool) live_ranks += host.busy;
  order.map.universe_size = spec_.universe_size.value_or(
      std::max({order.map.universe_size, universe_size_.value_or(0), live_ranks}));
  launch(std::move(order), outcome);
}

void Worlds::launch(order::Prepare order, Outcome outcome) {
  const int number = order.world;
  pool_ = std::exchange(order.map.pool, {});
  order.agent_of_host = roster_.agents_for(order.map);
  order.first_job_id = first_job_ids_[number] = random_number();
  order.seed = Secret::random();
  order.survives_failures = survive_failures_;
  if (survive_failures_) arbiter_.add_world(order.first_job_id);
  World& world = worlds_[number] = {std::move(order), std::move(outcome)};
  world.running.insert(world.order.agent_of_host.begin(), world.order.agent_of_host.end());
  try {
    world.order.first_source = output_.add_world(world.order);
  } catch (const std::exception&) {
    return give_up(number, current_verdict());
  }
  host_reached();
}

const order::Prepare* Worlds::first() const {
  const auto found = worlds_.find(0);
  return found != worlds_.end() ? &found->second.order : nullptr;
}

bool Worlds::is_only_first_running() const {
  if (worlds_.size() != 1 || first() == nullptr) return false;
  const World& world = worlds_.at(0);
  return world.stage == Stage::kRunning && world.running.size() == first()->agent_of_host.size();
}

void Worlds::settle_first(const order::Prepare& order) {
  if (first() == nullptr) {
    universe_size_ = order.map.universe_size;
    first_job_ids_[0] = order.first_job_id;
    output_.add_world(order);
  }
  output_.follow_world(order);
  World& world = worlds_[0];
  world.order = order;
  world.stage = Stage::kRunning;
  world.running = {order.agent_of_host.begin(), order.agent_of_host.end()};
  world.cards = {};
  // Later spawns must not go back to a host that has been drained.
  pool_ = order.map.hosts;
  for (Host& host : pool_) host.busy = 0;
  for (const MappedRank& rank : order.map.ranks) ++pool_[rank.host].busy;
}

void Worlds::host_reached() {
  for (auto& [number, world] : worlds_) {
    if (world.stage == Stage::kAwaitingHosts &&
        std::all_of(world.running.begin(), world.running.end(),
                    [&](int agent) { return roster_.is_reached(agent); })) {
      begin_stage(world, Stage::kPreparing, world.order);
    }
  }
}

void Worlds::host_lost(const news::Lost& lost) {
  for (auto entry = worlds_.begin(); entry != worlds_.end();) {
    const auto& [number, world] = *entry++;
    if (world.running.contains(lost.agent)) give_up(number, {kStatusFailure, lost.text});
  }
}

void Worlds::begin_stage(World& world, Stage stage, const Order& order) {
  world.stage = stage;
  world.awaited = world.running;
  tell_hosts(world, order);
}

void Worlds::tell_hosts(const World& world, const Order& order) {
  const std::vector<int>& agents = world.order.agent_of_host;
  root_.obey({agents.size() == 1 ? agents[0] : kEveryAgent, order});
}

void Worlds::hear(int agent, const news::Prepared& prepared) {
  finish_stage(prepared.world, agent, prepared.failure);
}

void Worlds::hear(int agent, const news::Started& started) {
  finish_stage(started.world, agent, started.failure);
}

void Worlds::finish_stage(int number, int agent, const std::optional<Verdict>& failure) {
  World* world = find(number);
  if (world == nullptr || world->awaited.erase(agent) == 0) return;
  if (failure) return give_up(number, *failure);
  if (!world->awaited.empty()) return;
  if (world->stage == Stage::kPreparing)
    return begin_stage(*world, Stage::kStarting, order::Start{number, number == 0 && holds_first_});
  world->stage = Stage::kRunning;
  if (world->outcome) std::exchange(world->outcome, {})(std::nullopt);
  if (world->running.empty() && world->order.is_spawned) drop(number);
}

void Worlds::give_up(int number, const Verdict& failure) {
  World& world = worlds_.at(number);
  const Outcome outcome = std::exchange(world.outcome, {});
  if (world.order.is_spawned) drop(number);  // the first world's ranks end as after any failure
  if (outcome) outcome(failure);
}

void Worlds::hear(int agent, const news::Ended& ended) {
  World* world = find(ended.world);
  if (world == nullptr) return;
  world->running.erase(agent);
  if (world->running.empty() && world->order.is_spawned && world->stage == Stage::kRunning)
    drop(ended.world);
}

std::vector<Host>::iterator Worlds::slots_of(const Host& host) {
  return std::find_if(pool_.begin(), pool_.end(),
                      [&](const Host& other) { return other.name == host.name; });
}

void Worlds::drop(int number) {
  const auto entry = worlds_.extract(number);
  const JobMap& map = entry.mapped().order.map;
  tell_hosts(entry.mapped(), order::Drop{number});
  std::vector<int> ranks_on(map.hosts.size());
  for (const MappedRank& rank : map.ranks) ++ranks_on[rank.host];
  const std::set<int>& lost_ranks = entry.mapped().lost_ranks;
  for (const int rank : lost_ranks) --ranks_on[map.ranks[rank].host];
  has_had_survivors_ |=
      entry.mapped().stage == Stage::kRunning && std::ssize(lost_ranks) < map.size();
  for (std::size_t host = 0; host < map.hosts.size(); ++host) {
    const auto slots = slots_of(map.hosts[host]);
    if (slots == pool_.end()) continue;
    slots->busy -= ranks_on[host];
    // A host that a spawn named and that could not be reached must not be given the next one.
    if (slots->busy == 0 && roster_.is_lost(entry.mapped().order.agent_of_host[host]))
      pool_.erase(slots);
  }
}

void Worlds::hear(int agent, const news::WantCard& want) {
  if (World* world = find(want.world)) {
    world->cards.get(want.whose, [this, agent, want](const control::Answer& card) {
      root_.obey({agent, CardNews{want.world, want.whose, card}});
    });
  }
}

void Worlds::hear(int /*agent*/, const CardNews& card) {
  if (World* world = find(card.world)) world->cards.put(card.whose, card.card);
}

void Worlds::hear(int /*agent*/, const Lead& lead) {
  World* world = find(lead.world);
  if (world == nullptr || lead.programs <= world->programs) return;
  world->programs = lead.programs;
  tell_hosts(*world, lead);
}

std::optional<Verdict> Worlds::verdict_on(const news::Failed& failed) const {
  if (!failed.world) return failed.failure;
  const auto found = worlds_.find(*failed.world);
  if (found == worlds_.end()) return std::nullopt;
  const order::Prepare& world = found->second.order;
  if (!world.is_spawned) return failed.failure;
  return Verdict{failed.failure.status,
                 format("{}\nIt is in the world that was spawned to run {}.", failed.failure.text,
                        world.map.programs[0].arguments[0])};
}

bool Worlds::have_ended() const {
  return std::all_of(worlds_.begin(), worlds_.end(),
                     [](const auto& entry) { return entry.second.running.empty(); });
}

std::vector<diagnose::WorldFacts> Worlds::history() const {
  std::vector<diagnose::WorldFacts> worlds;
  for (const auto& [number, job_id] : first_job_ids_)
    worlds.push_back({number, job_id, !worlds_.contains(number)});
  return worlds;
}

bool Worlds::need(int agent) const {
  for (const auto& [number, world] : worlds_) {
    for (const int other : world.order.agent_of_host) {
      if (roster_.is_within(other, agent)) return true;
    }
  }
  return false;
}

Worlds::World* Worlds::find(int number) {
  const auto found = worlds_.find(number);
  return found != worlds_.end() ? &found->second : nullptr;
}

}  // namespace weft::launch
