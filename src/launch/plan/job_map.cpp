#include "launch/plan/job_map.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "base/error.h"
#include "base/given_settings.h"
#include "launch/plan/hosts/assignment.h"
#include "launch/plan/hosts/pool.h"
#include "launch/plan/setting_checks.h"
#include "launch/plan/shell_words.h"

namespace weft::launch {
namespace {

void add_once(std::vector<std::string>& list, const std::string& text) {
  if (std::find(list.begin(), list.end(), text) == list.end()) list.push_back(text);
}

// The shell's name for it where that is right, since an automounter's path holds on other hosts.
std::string working_directory(const Environment& environment) {
  std::string named(environment.get("PWD").value_or(""));
  struct stat there {};
  struct stat here {};
  if (named.starts_with('/') && stat(named.c_str(), &there) == 0 && stat(".", &here) == 0 &&
      there.st_dev == here.st_dev && there.st_ino == here.st_ino) {
    return named;
  }
  char path[PATH_MAX];
  return getcwd(path, sizeof path) != nullptr ? path : "";
}

// Every rank gets the result as variables and reads no file, so that all have the same settings.
GivenSettings settle_settings(const Environment& own, JobMap& map) {
  Environment named;
  named.apply(map.variables);
  GivenSettings given;
  given.add_files(
      named.get(kSettingsFilesVariable).value_or(own.get(kSettingsFilesVariable).value_or("")),
      SettingsReader::kLauncher);
  given.add_variables(own.entries());
  given.add_variables(map.variables);
  check_network_settings(given);
  for (const auto& [name, value] : given.given()) named.set(name, value.text);
  named.set(kSettingsFilesVariable, "none");
  map.variables = named.entries();
  for (const std::string& sentence : unknown_settings(given)) add_once(map.notes, sentence);
  return given;
}

void map_programs(const JobSpec& spec, Environment environment, JobMap& map) {
  for (const ProgramSpec& program : spec.programs) {
    map.programs.push_back({program.arguments,
                            program.directory.empty() ? spec.directory : program.directory,
                            program.search_path, environment.values_of(program.variables),
                            program.gets_forwarded.value_or(spec.gets_forwarded)});
    GivenSettings given;  // one error now, not one from each rank
    given.add_variables(map.programs.back().variables);
    check_network_settings(given);
  }
  environment.apply(map.variables);
  for (const MappedProgram& program : map.programs) environment.apply(program.variables);
  for (const std::string& sentence : misspelt_settings(environment)) add_once(map.notes, sentence);
}

Layout layout_of(const JobSpec& spec, const Settings& settings) {
  Layout layout = spec.layout;
  const bool asks_for_binding =
      layout.cores_per_rank > 0 || layout.spread_over != machine::Resource::kMachine;
  layout.binding = spec.binding.value_or(asks_for_binding ? Binding::kAuto : settings.bind);
  if (layout.spread_over == machine::Resource::kMachine && !spec.packs_cores &&
      layout.bind_to < machine::Resource::kCore) {
    layout.spread_over = layout.bind_to;
  }
  layout.spread_in_turn = spec.in_turn.value_or(layout.run_length == 0);
  layout.is_reported = layout.is_reported || settings.verbose != 0;
  return layout;
}

// How the user asked for srun, in the words that they used.
std::string request_for_srun(const GivenSettings& given) {
  const std::string& origin = given.given().at("WEFT_LAUNCHER").origin;
  if (origin.ends_with("_MCA_plm")) return format("--mca plm slurm (or {})", origin);
  if (origin == "HYDRA_LAUNCHER") return "-launcher slurm (or HYDRA_LAUNCHER)";
  return origin == "environment" ? "WEFT_LAUNCHER=srun" : format("WEFT_LAUNCHER in {}", origin);
}

void check_allocation(const GivenSettings& given, const std::optional<Allocation>& allocation) {
  if (given.settings().launcher != Launcher::kSrun || (allocation && allocation->is_slurm)) return;
  fail(ErrorClass::kArg,
       "{} asks for srun, but there is no Slurm allocation here\n"
       "Get one, as in `salloc -N 2 mpirun ./program`, or put mpirun in a script for sbatch.\n"
       "To go through ssh instead: `mpirun --mca plm rsh -H HOST1,HOST2 ./program`.",
       request_for_srun(given));
}

Starter starter_of(const JobSpec& spec, const GivenSettings& given, const HostSources& sources,
                   const JobMap& map) {
  const Settings& settings = given.settings();
  if (settings.launcher != Launcher::kSsh && sources.allocation && sources.allocation->is_slurm) {
    Pool allocated(sources.allocation->hosts);
    const auto outside = std::find_if(map.hosts.begin(), map.hosts.end(), [&](const Host& host) {
      return !host.is_local && !allocated.find(host);
    });
    if (outside == map.hosts.end()) {
      Starter starter{Launcher::kSrun, spec.srun_arguments, false};
      starter.command.insert(starter.command.begin(), "srun");
      return starter;
    }
    if (settings.launcher == Launcher::kSrun) {
      fail(ErrorClass::kArg,
           "{} asks for srun, but the host {} is not in the Slurm allocation\n"
           "Use the names that `scontrol show hostnames` prints.",
           request_for_srun(given), outside->name);
    }
  }
  // A host that has been drained must not be the way to others.
  Starter starter{Launcher::kSsh, shell_words(settings.ssh),
                  settings.ssh_tree != 0 && settings.migratable == 0};
  if (starter.command.empty()) starter.command.emplace_back("ssh");
  starter.command.insert(starter.command.end(), spec.ssh_arguments.begin(),
                         spec.ssh_arguments.end());
  return starter;
}

// Each of these keeps state in the ranks' agents, which would not move with the ranks.
void check_migratable(const JobSpec& spec, const Settings& settings) {
  const char* other = settings.fault_tolerance != 0 ? "--with-ft"
                      : settings.profile != 0       ? "--profile"
                      : settings.trace != 0         ? "--trace"
                      : spec.gdb_rank               ? "--gdb"
                                                    : nullptr;
  if (settings.migratable == 0 || other == nullptr) return;
  fail(ErrorClass::kArg, "a job cannot have both --migratable and {}", other);
}

void note_ignored(const std::vector<std::string>& ignored, JobMap& map) {
  constexpr std::size_t kMostNamed = 12;
  std::vector<std::string> distinct;
  for (const std::string& name : ignored) add_once(distinct, name);
  if (distinct.empty()) return;
  std::string text = "ignoring what is meant for another MPI:";
  for (std::size_t index = 0; index < std::min(distinct.size(), kMostNamed); ++index) {
    text += format("{} {}", index == 0 ? "" : ",", distinct[index]);
  }
  if (distinct.size() > kMostNamed) text += format(", and {} more", distinct.size() - kMostNamed);
  map.notes.push_back(std::move(text));
}

}  // namespace

Settings JobMap::settings() const {
  GivenSettings given;
  given.add_variables(variables);
  return given.settings();
}

std::vector<int> JobMap::ranks_on(int host) const {
  std::vector<int> found;
  for (int rank = 0; rank < size(); ++rank) {
    if (ranks[rank].host == host) found.push_back(rank);
  }
  return found;
}

JobMap map_job(const JobSpec& spec, const std::vector<Host>& pool) {
  return map_job(spec, pool, Environment::inherited());
}

JobMap map_job(const JobSpec& spec, const std::vector<Host>& pool, const Environment& own) {
  JobMap map{.variables = own.values_of(spec.variables),
             .output = spec.output,
             .stdin_rank = spec.gdb_rank ? spec.gdb_rank : spec.stdin_rank,
             .gdb_rank = spec.gdb_rank};
  const GivenSettings given = settle_settings(own, map);
  const Settings& settings = given.settings();
  check_migratable(spec, settings);
  map.grace_ms = spec.grace_ms.value_or(settings.grace_ms);
  map.timeout_ms = spec.timeout_ms.value_or(0);
  map.layout = layout_of(spec, settings);
  map_programs(spec, own, map);

  const HostSources sources{pool, find_allocation(own), settings.hostfile};
  check_allocation(given, sources.allocation);
  std::vector<std::string> ignored = spec.ignored;
  assign_hosts(spec, sources, map, ignored);
  note_ignored(ignored, map);
  if (map.stdin_rank.value_or(0) >= map.size()) {
    fail(ErrorClass::kArg, "{} is {}, but the job has ranks 0 to {}",
         map.gdb_rank ? "--gdb" : "--stdin", *map.stdin_rank, map.size() - 1);
  }

  map.starter = starter_of(spec, given, sources, map);
  map.directory = working_directory(own);
  if (!map.is_local()) map.forwarded = own.forwarded().entries();
  return map;
}

}  // namespace weft::launch
