#include "launch/move/family.h"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <memory>

#include "base/format.h"
#include "base/text.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

std::vector<std::string> threads_of(pid_t process) {
  return names_in(format("/proc/{}/task", process));
}

// The last number on that line of the process's status.
std::int64_t status_number(pid_t process, std::string_view label) {
  const std::string status = machine::read_file(format("/proc/{}/status", process));
  std::int64_t number = 0;
  for (const std::string_view line : lines_of(status)) {
    if (!line.starts_with(label)) continue;
    for (const std::string_view word : words_of(line)) {
      number = machine::leading_number(word).value_or(number);
    }
  }
  return number;
}

bool has_stopped(pid_t process) {
  const std::vector<std::string> threads = threads_of(process);
  return std::all_of(threads.begin(), threads.end(), [&](const std::string& thread) {
    const std::string stat = machine::read_file(format("/proc/{}/task/{}/stat", process, thread));
    const std::size_t state = stat.rfind(") ") + 2;
    return stat.size() <= state || stat[state] == 'T' || stat[state] == 'Z';
  });
}

}  // namespace

std::string link_target(const std::string& path) {
  char target[PATH_MAX];
  const ssize_t size = readlink(path.c_str(), target, sizeof target);
  return {target, target + std::max<ssize_t>(size, 0)};
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(folder.c_str()), closedir);
  while (const dirent* entry = entries ? readdir(entries.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  for (const std::string& thread : threads_of(parent)) {
    const std::string list =
        machine::read_file(format("/proc/{}/task/{}/children", parent, thread));
    for (const std::string_view word : words_of(list)) {
      if (const std::optional<int> child = whole_number(word)) children.push_back(*child);
    }
  }
  return children;
}

std::vector<pid_t> family_of(pid_t root) {
  std::vector<pid_t> family{root};
  for (std::size_t next = 0; next < family.size(); ++next) {
    for (const pid_t child : children_of(family[next])) family.push_back(child);
  }
  return family;
}

pid_t inner_id_of(pid_t process) { return static_cast<pid_t>(status_number(process, "NSpid:")); }

// From the top, since a parent in vfork cannot stop until its child has gone on.
bool try_freeze_family(pid_t root) {
  const std::vector<pid_t> family = family_of(root);
  const auto running = std::find_if_not(family.begin(), family.end(), has_stopped);
  if (running != family.end()) kill(*running, SIGSTOP);
  return running == family.end() && family == family_of(root);
}

// From the bottom, so that no parent finds its child stopped.
void thaw_family(pid_t root) {
  const std::vector<pid_t> family = family_of(root);
  std::for_each(family.rbegin(), family.rend(), [](pid_t process) { kill(process, SIGCONT); });
}

void bind_family(pid_t root, const machine::CpuList& cpus) {
  const std::vector<cpu_set_t> mask =
      machine::to_mask(cpus.empty() ? machine::allowed_cpus() : cpus);
  for (const pid_t process : family_of(root)) {
    for (const std::string& name : threads_of(process)) {
      if (const std::optional<int> thread = whole_number(name))
        sched_setaffinity(*thread, mask.size() * sizeof(cpu_set_t), mask.data());
    }
  }
}

std::int64_t family_memory_bytes(pid_t root) {
  std::int64_t kib = 0;
  for (const pid_t process : family_of(root)) {
    kib += status_number(process, "RssAnon:") + status_number(process, "VmSwap:");
  }
  return kib << 10;
}

}  // namespace weft::launch
