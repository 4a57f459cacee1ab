// The job's MPI worlds: the first, and those that ranks spawn. No rank of a world starts until all
// of its hosts have been reached and have found their programs.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "launch/head/arbiter.h"
#include "launch/head/roster.h"
#include "launch/output/output.h"
#include "launch/tree/cards.h"

namespace weft::launch {

class Worlds {
 public:
  // Called once: with nothing when every rank has been started, or else with why not.
  using Outcome = std::function<void(const std::optional<Verdict>&)>;

  Worlds(const JobSpec& spec, Agent& root, Roster& roster, Output& output)
      : spec_(spec), root_(root), roster_(roster), output_(output) {}

  // Ranks that are held wait in MPI_Init for order::Release.
  void launch_first(JobMap map, bool holds_ranks, Outcome outcome);
  // If it fails, those of its ranks that were started are killed, and the job goes on.
  void spawn(const control::SpawnQuestion& question, const Outcome& outcome);

  // Null until it has been launched.
  [[nodiscard]] const order::Prepare* first() const;
  [[nodiscard]] bool is_only_first_running() const;
  // The first world runs like this from now on, with ranks that were halted or saved.
  void settle_first(const order::Prepare& order);

  // After the roster has heard.
  void host_reached();
  // Of a host that was never reached.
  void host_lost(const news::Lost& lost);

  void hear(int agent, const news::Prepared& prepared);
  void hear(int agent, const news::Started& started);
  void hear(int agent, const news::Ended& ended);
  void hear(int agent, const news::WantCard& want);
  void hear(int agent, const CardNews& card);
  void hear(int agent, const Lead& lead);
  void hear(int /*agent*/, const control::Motion& motion) { arbiter_.hear(motion); }
  // As the user should get it; nothing for a world that was given up.
  [[nodiscard]] std::optional<Verdict> verdict_on(const news::Failed& failed) const;

  [[nodiscard]] bool have_ended() const;
  // Calls `see` with the order for each world that is left, and the agents that still have ranks of
  // it.
  template <typename See>
  void visit(const See& see) const {
    for (const auto& [number, world] : worlds_) see(world.order, world.running);
  }
  // All worlds that there have been.
  [[nodiscard]] std::vector<diagnose::WorldFacts> history() const;
  // Whether any world has ranks on that agent's host, or on one that is reached through it.
  [[nodiscard]] bool need(int agent) const;

  // casualties.cpp, for a job that survives failures.
  [[nodiscard]] bool survive_failures() const { return survive_failures_; }
  void go_on_without(const news::Casualty& casualty);
  // For a host that was reached.
  void go_on_without_host(int agent, const Verdict& cause);
  // The first failure, if it is the job's: as a rule, only if no rank has survived.
  [[nodiscard]] std::optional<Verdict> verdict_on_losses() const;

 private:
  enum class Stage : std::uint8_t { kAwaitingHosts, kPreparing, kStarting, kRunning };

  struct World {
    order::Prepare order;
    Outcome outcome;
    Stage stage = Stage::kAwaitingHosts;
    std::set<int> awaited;  // the agents that have yet to finish this stage
    std::set<int> running;
    Cards cards;
    int programs = 0;
    std::set<int> lost_ranks;
  };

  void launch(order::Prepare order, Outcome outcome);
  void finish_stage(int number, int agent, const std::optional<Verdict>& failure);
  void begin_stage(World& world, Stage stage, const Order& order);
  void give_up(int number, const Verdict& failure);
  void drop(int number);
  void tell_hosts(const World& world, const Order& order);
  World* find(int number);
  void announce(World& world, std::uint64_t job_id, const std::vector<int>& ranks,
                const Verdict& cause);
  std::vector<Host>::iterator slots_of(const Host& host);

  const JobSpec& spec_;
  Agent& root_;
  Roster& roster_;
  Output& output_;
  std::map<int, World> worlds_;
  std::map<int, std::uint64_t> first_job_ids_;  // by world, and never removed
  int next_number_ = 1;
  std::vector<Host> pool_;  // with the ranks of all live worlds
  std::optional<int> universe_size_;
  bool survive_failures_ = false;
  bool holds_first_ = false;
  Arbiter arbiter_{[this](const control::Bulletin& news) { root_.obey({kEveryAgent, news}); }};
  std::optional<Verdict> first_loss_;
  bool has_had_survivors_ = false;  // in a world that has been dropped
};

}  // namespace weft::launch
