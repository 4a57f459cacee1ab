#include "launch/plan/plan.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "launch/plan/cpus/binding.h"
#include "launch/plan/cpus/usable.h"
#include "launch/plan/gpus.h"
#include "machine/host.h"

namespace weft::launch {
namespace {

constexpr std::string_view kVisibleGpus = "CUDA_VISIBLE_DEVICES";

// Standard output, standard error and the control connection. A wrapped rank takes two more.
constexpr std::int64_t kDescriptorsPerRank = 3;
constexpr std::int64_t kSpareDescriptors = 24;

void check_descriptors(std::int64_t ranks, std::int64_t limit, std::string_view where) {
  const std::int64_t needed = ranks * kDescriptorsPerRank + kSpareDescriptors;
  if (needed <= limit) return;
  throw Failure(kStatusFailure,
                format("{} ranks need at least {} open files in mpirun{}, but the hard limit is "
                       "{}\nRaise `ulimit -Hn`, or start fewer ranks.",
                       ranks, needed, where, limit));
}

// A job that needs nothing from mpirun's directory still runs on a host that lacks it.
std::string start_directory(const JobMap& map, std::string_view where, Plan& plan) {
  if (map.directory.empty()) return {};
  if (access((map.directory + "/.").c_str(), X_OK) == 0) return map.directory;
  plan.notes.push_back(format("cannot enter {}{}: {}; ranks there start where a login does",
                              map.directory, where, std::strerror(errno)));
  return {};
}

void find_programs(const JobMap& map, const Host& host, const std::string& where, Plan& plan) {
  const Environment own = Environment::inherited();
  const Surroundings surroundings{host.is_local ? "" : start_directory(map, where, plan), where};
  plan.programs.resize(map.programs.size());
  for (const RankPlan& rank : plan.ranks) {
    const MappedProgram& wanted = map.programs[rank.app_number];
    if (!plan.programs[rank.app_number].path.empty()) continue;
    Environment environment = own;
    if (!host.is_local && wanted.gets_forwarded) environment.apply(map.forwarded);
    // srun has given the agent all of mpirun's variables.
    if (!host.is_local && !wanted.gets_forwarded && map.starter.kind == Launcher::kSrun) {
      environment.remove_exported(map.forwarded);
    }
    // Another user has another home.
    for (const std::string_view name : {"HOME", "USER", "LOGNAME"}) {
      if (!host.user.empty() && own.get(name)) environment.set(name, *own.get(name));
    }
    environment.apply(map.variables);
    plan.programs[rank.app_number] = find_program(wanted, std::move(environment), surroundings);
  }
}

// From among those that the host's first program would see.
void give_gpus(int per_rank, Plan& plan) {
  std::vector<machine::Gpu> gpus = machine::find_gpus();
  const auto list = plan.programs[plan.ranks[0].app_number].environment.get(kVisibleGpus);
  if (list) gpus = machine::visible_gpus(gpus, *list);
  if (std::ssize(gpus) < per_rank) {
    fail(ErrorClass::kArg, "--gpus-per-rank is {}, but {} has {} of NVIDIA's for this job{}",
         per_rank, machine::host_name(), gpus.size(),
         list ? format("\n{} is \"{}\" there.", kVisibleGpus, *list) : "");
  }
  std::vector<machine::CpuList> cpus;
  cpus.reserve(plan.ranks.size());
  for (const RankPlan& rank : plan.ranks) cpus.push_back(rank.cpus);
  const std::vector<std::string> lists = deal_gpus(gpus, cpus, per_rank);
  for (int local = 0; local < plan.size(); ++local) plan.ranks[local].gpus = lists[local];
  for (Program& program : plan.programs) program.environment.remove(kVisibleGpus);
}

void note_bindings(Plan& plan) {
  const machine::CpuList allowed = machine::allowed_cpus();
  for (const RankPlan& rank : plan.ranks) {
    const bool bound = !rank.cpus.empty();
    const machine::CpuList& cpus = bound ? rank.cpus : allowed;
    plan.notes.push_back(format("{} is {} CPU{} {}", rank_name(rank.rank),
                                bound ? "bound to" : "not bound, and may use",
                                cpus.size() == 1 ? "" : "s", machine::to_text(cpus)));
    if (!rank.gpus.empty()) plan.notes.back() += format(", and sees {}", rank.gpus);
  }
}

void note_overload(const Layout& layout, Plan& plan) {
  const std::int64_t needed = std::int64_t{layout.cores_per_rank} * plan.size();
  const std::size_t cpus = machine::allowed_cpus().size();
  if (layout.binding == Binding::kNone || needed <= static_cast<std::int64_t>(cpus)) return;
  plan.notes.push_back(
      format("the ranks on {} ask for {} cores, but there are only {} CPUs to share",
             machine::host_name(), needed, cpus));
}

}  // namespace

const Program& Plan::program_of(int local) const {
  return gdb && ranks[local].rank == stdin_rank ? *gdb : programs[ranks[local].app_number];
}

std::vector<std::string> Plan::rank_variables(int local, std::string_view socket_name) const {
  std::vector<std::string> variables = launch::rank_variables(
      {ranks[local].rank, world_size, local, size(), ranks[local].app_number, universe_size},
      socket_name);
  const std::string& gpus = ranks[local].gpus;
  if (!gpus.empty()) variables.push_back(format("{}={}", kVisibleGpus, gpus));
  return variables;
}

Plan make_plan(const JobMap& map, int host, std::int64_t descriptor_limit, bool are_running) {
  Plan plan{.world_size = map.size(),
            .universe_size = map.universe_size,
            .usable_cpus = own_usable_cpus(),
            .grace_ms = map.grace_ms,
            .timeout_ms = map.timeout_ms,
            .stdin_rank = map.stdin_rank};
  const std::vector<int> ranks = map.ranks_on(host);
  const std::string where = map.is_local() ? "" : format(" on {}", map.hosts[host].name);
  check_descriptors(static_cast<std::int64_t>(ranks.size()), descriptor_limit, where);
  for (const int rank : ranks) plan.ranks.push_back({rank, map.ranks[rank].app_number});
  if (!are_running) find_programs(map, map.hosts[host], where, plan);

  ClaimedPlacement claimed = bind_ranks(map.layout, ranks);
  plan.core_claims = std::move(claimed.claims);
  for (int local = 0; local < plan.size(); ++local) {
    plan.ranks[local].cpus = std::move(claimed.placement.shares[local]);
  }
  if (map.layout.gpus_per_rank > 0 && !are_running && !ranks.empty())
    give_gpus(map.layout.gpus_per_rank, plan);
  if (map.layout.cores_per_rank > 0) note_overload(map.layout, plan);
  if (map.gdb_rank && map.ranks[*map.gdb_rank].host == host)
    plan.gdb = under_gdb(plan.programs[map.ranks[*map.gdb_rank].app_number]);
  if (map.layout.is_reported) note_bindings(plan);
  return plan;
}

}  // namespace weft::launch
