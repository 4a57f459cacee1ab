#include "machine/memory.h"

#include <algorithm>

#include "base/format.h"
#include "base/text.h"
#include "machine/cgroup.h"
#include "machine/system_files.h"

namespace weft::machine {
namespace {

// From a file whose lines are a name and a number.
std::optional<std::int64_t> number_named(std::string_view name, const std::string& path) {
  const std::string text = format("\n{}", read_file(path));
  const std::size_t line = text.find(format("\n{} ", name));
  if (line == std::string::npos) return std::nullopt;
  return leading_number(trimmed(std::string_view(text).substr(line + 1 + name.size())));
}

// v1 does not count its own kills apart from the host's, but tells how full it has been.
bool has_been_full(const std::string& folder, bool is_v1, std::int64_t limit_bytes) {
  if (!is_v1) return number_named("oom", folder + "/memory.events") > 0;
  return leading_number(read_file(folder + "/memory.max_usage_in_bytes")) >=
         limit_bytes - limit_bytes / 100;
}

}  // namespace

std::optional<std::int64_t> out_of_memory_kills(const std::string& root) {
  return number_named("oom_kill", root + "/proc/vmstat");
}

MemoryLimits memory_limits(const std::string& root) {
  MemoryLimits limits{number_named("MemTotal:", root + "/proc/meminfo").value_or(0) * 1024};
  const auto [folders, is_v1] = cgroup_folders("memory", root);
  for (const std::string& folder : folders) {
    const std::optional<std::int64_t> bytes =
        leading_number(read_file(folder + (is_v1 ? "/memory.limit_in_bytes" : "/memory.max")));
    if (!bytes || *bytes > limits.host_bytes) continue;
    limits.cgroup_bytes = std::min(*bytes, limits.cgroup_bytes.value_or(*bytes));
    if (!limits.reached_bytes && has_been_full(folder, is_v1, *bytes)) limits.reached_bytes = bytes;
  }
  return limits;
}

std::string memory_text(std::int64_t bytes) {
  constexpr const char* kUnits[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < std::size(kUnits); ++unit) amount /= 1024;
  return format("{:.{}g} {}", amount, amount < 999 ? 3 : 4, kUnits[unit]);
}

}  // namespace weft::machine
