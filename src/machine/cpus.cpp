#include "machine/cpus.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <numeric>

#include "base/format.h"
#include "machine/cgroup.h"
#include "machine/system_files.h"

namespace weft::machine {
namespace {

constexpr std::size_t kMostCpuSets = 64;

std::optional<int> quota_in(const std::string& folder, bool is_v1) {
  const std::string text = read_file(folder + (is_v1 ? "/cpu.cfs_quota_us" : "/cpu.max"));
  const std::int64_t quota_us = leading_number(text).value_or(0);  // no limit is "max" or -1
  if (quota_us <= 0) return std::nullopt;
  const std::string period =
      is_v1 ? read_file(folder + "/cpu.cfs_period_us") : text.substr(text.find(' ') + 1);
  const std::int64_t period_us = leading_number(period).value_or(0);
  if (period_us <= 0) return std::nullopt;
  return static_cast<int>(std::min<std::int64_t>((quota_us - 1) / period_us + 1, 1 << 30));
}

}  // namespace

CpuList allowed_cpus() {
  CpuList cpus;
  for (std::size_t sets = 1; sets <= kMostCpuSets; sets *= 2) {
    std::vector<cpu_set_t> mask(sets);
    const std::size_t bytes = sets * sizeof(cpu_set_t);
    if (sched_getaffinity(0, bytes, mask.data()) == 0) {
      const std::size_t count = CPU_COUNT_S(bytes, mask.data());
      for (int cpu = 0; cpus.size() < count; ++cpu) {
        if (CPU_ISSET_S(cpu, bytes, mask.data())) cpus.push_back(cpu);
      }
      return cpus;
    }
    if (errno != EINVAL) break;
  }
  cpus.resize(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L));
  std::iota(cpus.begin(), cpus.end(), 0);
  return cpus;
}

std::optional<int> cpu_quota(const std::string& root) {
  const auto [folders, is_v1] = cgroup_folders("cpu", root);
  std::optional<int> tightest;
  for (const std::string& folder : folders) {
    const std::optional<int> quota = quota_in(folder, is_v1);
    if (quota && (!tightest || *quota < *tightest)) tightest = quota;
  }
  return tightest;
}

int usable_cpus() {
  const int allowed = static_cast<int>(allowed_cpus().size());
  return allowed == 1 ? 1 : std::min(allowed, cpu_quota().value_or(allowed));
}

std::vector<cpu_set_t> to_mask(const CpuList& cpus) {
  if (cpus.empty()) return {};
  std::vector<cpu_set_t> mask(*std::max_element(cpus.begin(), cpus.end()) / CPU_SETSIZE + 1);
  for (const int cpu : cpus) CPU_SET_S(cpu, mask.size() * sizeof(cpu_set_t), mask.data());
  return mask;
}

std::string to_text(CpuList cpus) {
  std::sort(cpus.begin(), cpus.end());
  std::string text;
  for (std::size_t first = 0; first < cpus.size();) {
    std::size_t last = first;
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    text += format("{}{}", first == 0 ? "" : ",", cpus[first]);
    if (last > first) text += format("-{}", cpus[last]);
    first = last + 1;
  }
  return text;
}

std::string ranks_text(const std::vector<int>& ranks) {
  return format("rank{} {}", ranks.size() == 1 ? "" : "s", to_text(ranks));
}

}  // namespace weft::machine
