#include "launch/plan/dialects/policies.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "launch/plan/cpus/choice.h"
#include "launch/plan/dialects/directives.h"

namespace weft::launch {
namespace {

using machine::Resource;

// Modifiers follow colons, and in Open MPI 4 commas too; but a list of cores keeps its commas.
std::vector<Directive> policy_in(std::string_view text) {
  std::vector<Directive> directives;
  for (const Directive& part : directives_in(text, ":")) {
    if (is_one_of(part.key, "pelist file")) {
      directives.push_back(part);
    } else {
      for (const Directive& item : directives_in(part.text, ",")) directives.push_back(item);
    }
  }
  return directives;
}

std::optional<Resource> resource_named(std::string_view key) {
  if (key == "board") return Resource::kMachine;
  if (is_one_of(key, "l1ucache l1icache")) return Resource::kL1Cache;
  if (key == "l2dcache") return Resource::kL2Cache;
  if (key == "l3dcache") return Resource::kL3Cache;
  return machine::find_resource(key);
}

bool is_finer_than_cache(Resource resource) { return resource >= Resource::kCore; }

int width_in(const Use& use, std::string_view text) {
  const int width = whole_number(text).value_or(0);
  if (width == 0) use.refuse("a number of cores for each rank, 1 or more, as in slot:PE=4");
  return width;
}

void spread_over(const Use& use, Resource resource) {
  if (!is_finer_than_cache(resource)) {
    use.job.layout.spread_over = resource;
    return;
  }
  use.job.packs_cores = true;
  if (resource == Resource::kThread) use.job.layout.threads_are_cores = true;
  if (!use.job.binding) use.job.binding = Binding::kCore;
}

// False if it is no modifier of --map-by.
bool try_map_modifier(const Use& use, const Directive& part) {
  Mapping& mapping = use.job.mapping;
  Layout& layout = use.job.layout;
  if (part.key == "pe") {
    layout.cores_per_rank = width_in(use, part.value);
  } else if (whole_number(part.key)) {  // Hydra's "core:4"
    if (layout.spread_over != Resource::kMachine && part.key != "1") return false;
    if (layout.spread_over == Resource::kMachine) layout.cores_per_rank = width_in(use, part.key);
  } else if (part.key == "pelist") {
    check_cpu_choice(part.value);
    layout.core_list = part.value;
  } else if (part.key == "span") {
    mapping.order = Mapping::Order::kHosts;
    if (mapping.numbering == Mapping::Numbering::kAsDealt)
      mapping.numbering = Mapping::Numbering::kByHost;
  } else if (is_one_of(part.key, "oversubscribe nooversubscribe")) {
    mapping.may_oversubscribe = part.key == "oversubscribe";
  } else if (part.key == "nolocal") {
    mapping.skips_this_host = true;
  } else if (is_one_of(part.key, "hwtcpus corecpus")) {
    layout.threads_are_cores = part.key == "hwtcpus";
  } else if (part.key == "file") {
    (mapping.order == Mapping::Order::kLines ? use.job.hosts.file : mapping.rankfile) = part.value;
  } else if (is_one_of(part.key, "display displaydevel")) {
    use.command.displays_map = true;
  } else if (part.key == "ordered") {
    if (!use.job.binding) use.job.binding = Binding::kCore;
  } else {
    return is_one_of(part.key, "inherit noinherit");
  }
  return true;
}

// Returns how many of `parts` it has read.
std::size_t read_map_policy(const Use& use, const std::vector<Directive>& parts) {
  Mapping& mapping = use.job.mapping;
  const std::string& key = parts[0].key;
  if (key == "ppr") {
    const std::optional<Resource> per =
        parts.size() > 2 ? resource_named(parts[2].key) : std::nullopt;
    mapping.ranks_per = per ? whole_number(parts[1].key).value_or(0) : 0;
    if (mapping.ranks_per == 0 || mapping.ranks_per > kMaxRanks)
      use.refuse("ppr:COUNT:PART, as in ppr:2:socket");
    mapping.per = *per;
    use.job.layout.spread_over = *per;
    if (*per != Resource::kMachine) use.job.layout.run_length = mapping.ranks_per;
    return 3;
  }
  if (is_one_of(key, "slot node seq")) {
    mapping.order = key == "slot"   ? Mapping::Order::kSlots
                    : key == "node" ? Mapping::Order::kHosts
                                    : Mapping::Order::kLines;
  } else if (key == "dist") {
    // The device follows as "mlx4_0" or "device=mlx4_0", and perhaps after other modifiers.
    use.job.layout.near_device = "auto";
    for (std::size_t next = 1; next < parts.size(); ++next) {
      const Directive& part = parts[next];
      if (part.key == "device" && !part.value.empty()) {
        use.job.layout.near_device = part.value;
      } else if (!try_map_modifier(use, part)) {
        if (part.text.find('=') != std::string_view::npos)
          use.refuse("dist:DEVICE, as in dist:mlx5_0");
        use.job.layout.near_device = part.text;
      }
    }
    return parts.size();
  } else if (key == "rankfile") {
    if (parts.size() < 2) use.refuse("rankfile:FILE=NAME");
  } else if (const std::optional<Resource> resource = resource_named(key)) {
    spread_over(use, *resource);
  } else {
    return 0;
  }
  return 1;
}

// Hydra's "0+2,1+3".
void bind_as_listed(const Use& use, std::string_view lists) {
  for (const std::string_view list : split(lists, ',')) {
    std::string choice = format("cpu:{}", list);
    std::replace(choice.begin(), choice.end(), '+', ',');
    if (list.empty() || list.find_first_not_of("0123456789+-") != std::string_view::npos) {
      use.refuse("each rank's CPUs, as in user:0+2,1+3");
    }
    check_cpu_choice(choice);
    use.job.layout.cpus_of_local_rank.push_back(choice);
  }
}

}  // namespace

void apply_map_by(const Use& use) {
  constexpr std::string_view kExpected =
      "slot, node, core, hwthread, socket, numa, l3cache, ppr:N:PART, dist:DEVICE, seq or "
      "rankfile\n"
      "Modifiers follow a colon: PE=N, PE-LIST=CORES, SPAN, OVERSUBSCRIBE, NOOVERSUBSCRIBE, "
      "NOLOCAL, HWTCPUS, FILE=NAME.";
  const std::vector<Directive> parts = policy_in(use.values[0]);
  if (parts.empty()) use.refuse(kExpected);
  for (std::size_t next = read_map_policy(use, parts); next < parts.size(); ++next) {
    if (!try_map_modifier(use, parts[next])) use.refuse(kExpected);
  }
}

void apply_rank_by(const Use& use) {
  const std::vector<Directive> parts = policy_in(use.values[0]);
  if (parts.empty()) use.refuse("slot, node, fill, span, or a part such as core or socket");
  for (const Directive& part : parts) {
    const std::optional<Resource> resource = resource_named(part.key);
    if (!resource && !is_one_of(part.key, "slot fill span")) {
      use.refuse("slot, node, fill, span, or a part such as core or socket");
    }
    const bool is_across = is_one_of(part.key, "node span");
    use.job.mapping.numbering =
        is_across ? Mapping::Numbering::kAcrossHosts : Mapping::Numbering::kByHost;
    use.job.in_turn = is_across || (resource && !is_finer_than_cache(*resource));
  }
}

void apply_bind_to(const Use& use) {
  constexpr std::string_view kExpected =
      "auto, none, core, hwthread, l1cache, l2cache, l3cache, numa or socket";
  if (use.values[0].starts_with("user:")) return bind_as_listed(use, use.values[0].substr(5));
  const std::vector<Directive> parts = policy_in(use.values[0]);
  if (parts.empty()) use.refuse(kExpected);
  const std::string& key = parts[0].key;
  Layout& layout = use.job.layout;
  if (is_one_of(key.substr(0, key.find_first_of("0123456789")), "gpu ib en eth hfi hsn pci")) {
    return use.ignore(use.values[0]);
  }
  const std::optional<Resource> resource =
      key == "rr" ? Resource::kThread : resource_named(key == "cpulist" ? "core" : key);
  if (!resource && !is_one_of(key, "auto none")) use.refuse(kExpected);
  use.job.binding = key == "auto" ? Binding::kAuto : Binding::kNone;
  if (resource && resource != Resource::kMachine) {
    use.job.binding = Binding::kCore;
    layout.bind_to = *resource;
  }
  for (const Directive& part : std::span(parts).subspan(1)) {
    if (whole_number(part.key) && resource && is_finer_than_cache(*resource)) {  // Hydra's "core:4"
      layout.cores_per_rank = width_in(use, part.key);
      if (resource == Resource::kThread) layout.threads_are_cores = true;
    } else if (part.key == "report") {
      layout.is_reported = true;
    } else if (!is_one_of(part.key, "1 overloadallowed overload nooverload ifsupported ordered")) {
      use.refuse(kExpected);
    }
  }
}

}  // namespace weft::launch
