#include "base/peer_settings.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace weft {
namespace {

struct PeerVariable {
  std::string_view name;
  std::string key;
  std::string_view value;
};
using PeerVariables = std::vector<PeerVariable>;

// The setting's text; an empty one to leave the setting alone; or nothing if Weft cannot follow.
using Meaning = std::optional<std::string>;

std::string_view value_for(const PeerVariables& all, std::string_view key) {
  const auto found =
      std::find_if(all.rbegin(), all.rend(), [&](const auto& one) { return one.key == key; });
  return found == all.rend() ? "" : found->value;
}

bool is_off(std::string_view value) {
  return is_one_of(lower_case(value), "0 off no false disable none");
}

// Whether a list of Open MPI's components, which may start with ^, allows one of `names`.
bool allows(std::string_view list, std::string_view names) {
  const std::vector<std::string_view> listed = words_of(list, "^, ");
  const bool is_listed =
      std::any_of(listed.begin(), listed.end(), [&](auto word) { return is_one_of(word, names); });
  return list.empty() || is_listed != list.starts_with('^');
}

Meaning as_it_is(std::string_view value, const PeerVariables& /*all*/) {
  return std::string(value);
}
Meaning as_exclusion(std::string_view value, const PeerVariables& /*all*/) {
  return format("^{}", value);
}
Meaning as_verbosity(std::string_view value, const PeerVariables& /*all*/) {
  return is_off(value) ? "" : "1";
}
Meaning as_pinning(std::string_view value, const PeerVariables& /*all*/) {
  return is_off(value) ? "none" : "";
}
Meaning as_no_tree(std::string_view value, const PeerVariables& /*all*/) {
  return is_off(value) ? "1" : "0";
}
Meaning as_no_local(std::string_view value, const PeerVariables& /*all*/) {
  return is_off(value) ? "auto" : "tcp";
}

Meaning as_pml(std::string_view value, const PeerVariables& /*all*/) {
  return allows(value, "ob1") ? Meaning("") : std::nullopt;
}

// Only the pml ob1 sends messages through a btl.
Meaning as_btl(std::string_view value, const PeerVariables& all) {
  if (!allows(value_for(all, "mca:pml"), "ob1")) return std::nullopt;
  const bool has_rdma = allows(value, "openib ofi uct usnic");
  if (allows(value, "sm vader smcuda")) return has_rdma ? "auto" : "shm,tcp";
  if (has_rdma && !value.starts_with('^')) return "auto";
  return allows(value, "tcp") ? Meaning("tcp") : std::nullopt;
}

Meaning as_fabrics(std::string_view value, const PeerVariables& /*all*/) {
  if (is_one_of(value, "tcp tcp:tcp")) return "tcp";
  if (value == "shm:tcp") return "shm,tcp";
  return is_one_of(value, "shm shm:ofi") ? Meaning("auto") : std::nullopt;
}

// Open MPI's -1, for "as is best", counts as on.
Meaning as_switch(std::string_view value, const PeerVariables& /*all*/) {
  return is_off(value) ? "0" : "1";
}

// MVAPICH puts colons between devices.
Meaning as_adapters(std::string_view value, const PeerVariables& /*all*/) {
  std::string list(value);
  std::replace(list.begin(), list.end(), ':', ',');
  return list;
}

// Of several, libfabric's own order picks.
Meaning as_provider(std::string_view value, const PeerVariables& /*all*/) {
  return value.find(',') == std::string_view::npos ? Meaning(value) : std::nullopt;
}

Meaning as_launcher(std::string_view value, const PeerVariables& /*all*/) {
  if (value.starts_with('^')) return allows(value, "slurm") ? "auto" : "ssh";
  if (allows(value, "slurm")) return allows(value, "rsh ssh") ? "auto" : "srun";
  if (allows(value, "rsh ssh")) return "ssh";
  return value == "isolated" ? Meaning("") : std::nullopt;
}

// Slurm sets these in every allocation, so they must not override a settings file.
Meaning as_bootstrap(std::string_view value, const PeerVariables& all) {
  return value == "slurm" ? "" : as_launcher(value, all);
}

// Open MPI takes alternatives: "ssh : rsh".
Meaning as_agent(std::string_view value, const PeerVariables& /*all*/) {
  return std::string(value == "ssh:rsh" ? "ssh" : value.substr(0, value.find(" : ")));
}

Meaning as_port_range(std::string_view value, const PeerVariables& /*all*/) {
  std::string range(value);
  std::replace(range.begin(), range.end(), ':', '-');
  return range == "0-0" ? "" : range;
}

// For either of the pair of parameters that give the first port and their number.
Meaning as_port_span(std::string_view /*value*/, const PeerVariables& all) {
  constexpr int kLastPort = 65535;
  const auto number = [&](std::string_view stem, int otherwise) {
    for (const std::string_view family : {"v4", "v6"}) {
      const std::string name = format("btl_tcp_port_{}_{}", stem, family);
      const std::string_view text = value_for(all, "mca:" + name);
      if (text.empty()) continue;
      const int value = whole_number(text).value_or(0);
      if (value < 1 || value > kLastPort) {
        fail(ErrorClass::kArg, "{} is \"{}\", but it takes a number from 1 to {}", name,
             printable(text), kLastPort);
      }
      return value;
    }
    return otherwise;
  };
  const int first = number("min", 1024);
  return format("{}-{}", first, std::min(first + number("range", kLastPort) - 1, kLastPort));
}

struct PeerRule {
  std::string_view keys;
  std::string_view setting;
  Meaning (*translate)(std::string_view value, const PeerVariables& all);
};

// A later rule overrides an earlier one: what is said of messages, what is said of the launcher's.
constexpr PeerRule kPeerRules[] = {
    {"mca:pml", "", as_pml},
    {"mca:btl", "WEFT_TRANSPORTS", as_btl},
    {"MPIR_CVAR_NOLOCAL MPIR_CVAR_NO_LOCAL MPICH_NOLOCAL MPICH_NO_LOCAL", "WEFT_TRANSPORTS",
     as_no_local},
    {"I_MPI_FABRICS", "WEFT_TRANSPORTS", as_fabrics},
    {"mca:oob_tcp_if_exclude mca:prte_if_exclude mca:if_exclude", "WEFT_INTERFACES", as_exclusion},
    {"mca:oob_tcp_if_include mca:prte_if_include mca:if_include HYDRA_IFACE I_MPI_HYDRA_IFACE",
     "WEFT_INTERFACES", as_it_is},
    {"mca:btl_tcp_if_exclude", "WEFT_INTERFACES", as_exclusion},
    {"mca:btl_tcp_if_include MPIR_CVAR_NEMESIS_TCP_NETWORK_IFACE", "WEFT_INTERFACES", as_it_is},
    {"mca:oob_tcp_dynamic_ipv4_ports mca:oob_tcp_dynamic_ipv6_ports mca:prte_dynamic_ipv4_ports "
     "MPIEXEC_PORT_RANGE MPIEXEC_PORTRANGE MPICH_PORT_RANGE MPIR_CVAR_CH3_PORT_RANGE "
     "I_MPI_PORT_RANGE",
     "WEFT_PORTS", as_port_range},
    {"mca:btl_tcp_port_min_v4 mca:btl_tcp_port_range_v4 mca:btl_tcp_port_min_v6 "
     "mca:btl_tcp_port_range_v6",
     "WEFT_PORTS", as_port_span},
    {"MPIR_CVAR_CH3_COMM_CONNECT_TIMEOUT MPIR_CVAR_CH4_COMM_CONNECT_TIMEOUT",
     "WEFT_CONNECT_TIMEOUT", as_it_is},
    {"mca:mtl_ofi_provider_include mca:opal_common_ofi_provider_include I_MPI_OFI_PROVIDER "
     "MPIR_CVAR_OFI_USE_PROVIDER",
     "WEFT_FABRIC_PROVIDER", as_provider},
    {"mca:btl_openib_if_exclude", "WEFT_FABRIC_DEVICES", as_exclusion},
    {"mca:btl_openib_if_include", "WEFT_FABRIC_DEVICES", as_it_is},
    {"MV2_IBA_HCA MVP_IBA_HCA", "WEFT_FABRIC_DEVICES", as_adapters},
    {"mca:mpi_leave_pinned mca:opal_leave_pinned MV2_USE_LAZY_MEM_UNREGISTER "
     "MVP_USE_LAZY_MEM_UNREGISTER",
     "WEFT_REGISTRATION_CACHE", as_switch},
    {"MPIR_CVAR_ASYNC_PROGRESS MPICH_ASYNC_PROGRESS I_MPI_ASYNC_PROGRESS MVP_ASYNC_PROGRESS "
     "mca:btl_tcp_progress_thread",
     "WEFT_PROGRESS_THREAD", as_switch},
    {"mca:mpi_ft_enable mca:prte_enable_ft mca:orte_enable_recovery MPIR_CVAR_ENABLE_FT "
     "MPICH_ENABLE_FT I_MPI_FAULT_CONTINUE",
     "WEFT_FAULT_TOLERANCE", as_switch},
    {"mca:orte_default_hostfile mca:prte_default_hostfile mca:default_hostfile", "WEFT_HOSTFILE",
     as_it_is},
    {"HYDRA_BOOTSTRAP I_MPI_HYDRA_BOOTSTRAP", "WEFT_LAUNCHER", as_bootstrap},
    {"mca:plm HYDRA_LAUNCHER", "WEFT_LAUNCHER", as_launcher},
    {"HYDRA_LAUNCHER_EXEC HYDRA_BOOTSTRAP_EXEC I_MPI_HYDRA_BOOTSTRAP_EXEC", "WEFT_SSH", as_it_is},
    {"mca:plm_rsh_agent mca:plm_ssh_agent mca:orte_rsh_agent", "WEFT_SSH", as_agent},
    {"mca:plm_rsh_no_tree_spawn mca:plm_ssh_no_tree_spawn", "WEFT_SSH_TREE", as_no_tree},
    {"MV2_ENABLE_AFFINITY MVP_ENABLE_AFFINITY I_MPI_PIN", "WEFT_BIND", as_pinning},
    {"mca:*_verbose HYDRA_DEBUG I_MPI_DEBUG I_MPI_HYDRA_DEBUG", "WEFT_VERBOSE", as_verbosity},
};

}  // namespace

std::optional<std::string> peer_key(std::string_view variable) {
  for (const std::string_view prefix : {"OMPI_MCA_", "PRTE_MCA_"}) {
    if (variable.starts_with(prefix)) return format("mca:{}", variable.substr(prefix.size()));
  }
  for (const std::string_view prefix :
       {"HYDRA_", "MPIEXEC_", "MPICH_", "MPIR_CVAR_", "MV2_", "MVP_", "I_MPI_"}) {
    if (variable.starts_with(prefix)) return std::string(variable);
  }
  return std::nullopt;
}

std::vector<PeerSetting> read_peer_settings(std::span<const std::string_view> entries) {
  PeerVariables all;
  for (const std::string_view entry : entries) {
    const std::string_view name = entry.substr(0, entry.find('='));
    std::optional<std::string> key = peer_key(name);
    if (!key || name.size() == entry.size()) continue;
    const std::string_view value = trimmed(entry.substr(name.size() + 1));
    if (key->starts_with("mca:") && key->ends_with("_verbose")) key = "mca:*_verbose";
    if (!value.empty()) all.push_back({name, std::move(*key), value});
  }

  std::vector<PeerSetting> settings;
  for (const PeerRule& rule : kPeerRules) {
    for (const PeerVariable& variable : all) {
      if (!is_one_of(variable.key, rule.keys)) continue;
      if (Meaning text = rule.translate(variable.value, all)) {
        settings.push_back({variable.name, text->empty() ? "" : rule.setting, std::move(*text)});
      }
    }
  }
  return settings;
}

}  // namespace weft
