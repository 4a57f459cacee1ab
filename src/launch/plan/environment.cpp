#include "launch/plan/environment.h"

#include <unistd.h>

#include <algorithm>

#include "base/format.h"
#include "base/given_settings.h"
#include "control/channel.h"

namespace weft::launch {
namespace {

struct RankVariable {
  std::string_view name;
  int RankFacts::*fact;
};

// Other MPIs' names are here because wrapper scripts read them. None of them makes such a library
// look for its own launcher; those that do are in kOuterLauncherNames.
constexpr RankVariable kRankVariables[] = {
    {"WEFT_RANK", &RankFacts::rank},
    {"OMPI_COMM_WORLD_RANK", &RankFacts::rank},
    {"PMI_RANK", &RankFacts::rank},
    {"MV2_COMM_WORLD_RANK", &RankFacts::rank},
    {"MVP_COMM_WORLD_RANK", &RankFacts::rank},
    {"WEFT_SIZE", &RankFacts::size},
    {"OMPI_COMM_WORLD_SIZE", &RankFacts::size},
    {"PMI_SIZE", &RankFacts::size},
    {"MV2_COMM_WORLD_SIZE", &RankFacts::size},
    {"MVP_COMM_WORLD_SIZE", &RankFacts::size},
    {"WEFT_LOCAL_RANK", &RankFacts::local_rank},
    {"OMPI_COMM_WORLD_LOCAL_RANK", &RankFacts::local_rank},
    {"OMPI_COMM_WORLD_NODE_RANK", &RankFacts::local_rank},
    {"MPI_LOCALRANKID", &RankFacts::local_rank},
    {"MV2_COMM_WORLD_LOCAL_RANK", &RankFacts::local_rank},
    {"MVP_COMM_WORLD_LOCAL_RANK", &RankFacts::local_rank},
    {"WEFT_LOCAL_SIZE", &RankFacts::local_size},
    {"OMPI_COMM_WORLD_LOCAL_SIZE", &RankFacts::local_size},
    {"MPI_LOCALNRANKS", &RankFacts::local_size},
    {"MV2_COMM_WORLD_LOCAL_SIZE", &RankFacts::local_size},
    {"MVP_COMM_WORLD_LOCAL_SIZE", &RankFacts::local_size},
    {"WEFT_APP_NUMBER", &RankFacts::app_number},
    {"OMPI_UNIVERSE_SIZE", &RankFacts::universe_size},
};

// With these, all our ranks would pose as the one rank that another launcher started.
constexpr std::string_view kOuterLauncherNames[] = {"PMI_FD", "PMI_PORT", "PMI_ID", "PMIX_RANK",
                                                    "PMIX_NAMESPACE"};

// A * stands for any ending.
constexpr std::string_view kHostFacts[] = {
    // The host, and the login
    "HOSTNAME", "HOST", "SSH_*", "KRB5CCNAME", "XDG_RUNTIME_DIR", "XDG_SESSION_*", "XDG_SEAT",
    "XDG_VTNR", "DBUS_SESSION_BUS_ADDRESS", "GPG_AGENT_INFO", "GPG_TTY", "TMUX", "TMUX_PANE", "STY",
    "PWD", "OLDPWD", "_",
    // Its display
    "DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "WINDOWID", "SESSION_MANAGER",
    // Its GPUs
    "CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK",
    // Its place in an allocation
    "SLURMD_NODENAME", "SLURM_NODEID", "SLURM_PROCID", "SLURM_LOCALID", "SLURM_GTIDS",
    "SLURM_TASK_PID", "SLURM_CPUS_ON_NODE", "SLURM_GPUS_ON_NODE", "SLURM_JOB_GPUS",
    "SLURM_TOPOLOGY_ADDR*", "SLURM_CPU_BIND*", "SLURM_STEP*", "PBS_NODENUM", "PBS_VNODENUM",
    "PBS_TASKNUM", "SGE_BINDING", "LSB_BIND_CPU_LIST"};

std::string_view name_in(std::string_view entry) { return entry.substr(0, entry.find('=')); }

bool matches(std::string_view name, std::string_view pattern) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                : name == pattern;
}

bool is_among(std::string_view name, std::span<const std::string_view> patterns) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](std::string_view pattern) { return matches(name, pattern); });
}

bool is_set_per_rank(std::string_view name) {
  return name == control::kContactVariable ||
         std::any_of(std::begin(kRankVariables), std::end(kRankVariables),
                     [&](const RankVariable& variable) { return variable.name == name; });
}

}  // namespace

Environment Environment::inherited() {
  Environment environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view name = name_in(*entry);
    if (!is_set_per_rank(name) && !is_among(name, kOuterLauncherNames)) {
      environment.entries_.emplace_back(*entry);
    }
  }
  return environment;
}

void Environment::set(std::string_view name, std::string_view value) {
  if (is_set_per_rank(name)) return;
  std::string entry = format("{}={}", name, value);  // first, as both may point into an entry
  remove(name);
  entries_.push_back(std::move(entry));
}

void Environment::remove(std::string_view name) {
  const std::string start = format("{}=", name);
  std::erase_if(entries_, [&](const std::string& old) { return old.starts_with(start); });
}

void Environment::apply(std::span<const std::string> entries) {
  for (const std::string_view entry : entries) {
    const std::string_view name = name_in(entry);
    if (name.size() < entry.size()) set(name, entry.substr(name.size() + 1));
  }
}

void Environment::remove_exported(std::span<const std::string> exported) {
  constexpr std::string_view kOfALogin[] = {"PATH", "HOME", "USER", "LOGNAME", "SHELL", "SLURM_*"};
  std::erase_if(entries_, [&](const std::string& entry) {
    return !is_among(name_in(entry), kOfALogin) &&
           std::find(exported.begin(), exported.end(), entry) != exported.end();
  });
}

std::optional<std::string_view> Environment::get(std::string_view name) const {
  for (const std::string_view entry : entries_) {
    if (entry.size() > name.size() + 1 && entry[name.size()] == '=' && entry.starts_with(name)) {
      return entry.substr(name.size() + 1);
    }
  }
  return std::nullopt;
}

Settings Environment::settings() const {
  GivenSettings given;
  given.add_variables(entries_);
  return given.settings();
}

std::vector<std::string> Environment::values_of(std::span<const Variable> variables) const {
  Environment named;
  for (const Variable& variable : variables) {
    if (variable.value) {
      named.set(variable.name, *variable.value);
      continue;
    }
    for (const std::string& entry : entries_) {
      if (matches(name_in(entry), variable.name)) named.apply({&entry, 1});
    }
  }
  return named.entries_;
}

Environment Environment::forwarded() const {
  Environment environment = *this;
  std::erase_if(environment.entries_,
                [](const std::string& entry) { return is_among(name_in(entry), kHostFacts); });
  return environment;
}

std::vector<std::string> rank_variables(const RankFacts& facts, std::string_view socket_name) {
  const control::Contact contact{std::string(socket_name), facts.rank};
  std::vector<std::string> entries{format("{}={}", control::kContactVariable, contact.to_text())};
  for (const RankVariable& variable : kRankVariables) {
    entries.push_back(format("{}={}", variable.name, facts.*variable.fact));
  }
  return entries;
}

}  // namespace weft::launch
