#include "launch/move/family.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/format.h"
#include "base/text.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

std::vector<std::string> threads_of(pid_t process) {
  return machine::names_in(format("/proc/{}/task", process));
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
    const machine::TaskStatus status(format("/proc/{}", process));
    for (const char* name : {"RssAnon", "VmSwap"})
      kib += machine::leading_number(status.field(name)).value_or(0);
  }
  return kib << 10;
}

}  // namespace weft::launch
