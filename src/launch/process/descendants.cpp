#include "launch/process/descendants.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <set>

#include "base/descriptor.h"
#include "base/format.h"
#include "base/text.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

// The ids are those of /proc, which may belong to an outer PID namespace.
struct ProcessEntry {
  std::int64_t id;
  std::int64_t parent;
  std::int64_t group;
};

// The file reads "id (name) state parent group ...", and the name may hold anything.
std::optional<ProcessEntry> read_entry(std::string_view folder) {
  const std::string text = machine::read_file(format("/proc/{}/stat", folder));
  const std::size_t name_end = text.rfind(')');
  if (name_end == std::string::npos) return std::nullopt;
  const auto fields = split(std::string_view(text).substr(name_end), ' ');
  if (fields.size() < 4) return std::nullopt;
  return ProcessEntry{machine::leading_number(text).value_or(0),
                      machine::leading_number(fields[2]).value_or(0),
                      machine::leading_number(fields[3]).value_or(0)};
}

std::multimap<std::int64_t, ProcessEntry> processes_by_parent() {
  std::multimap<std::int64_t, ProcessEntry> processes;
  for (const std::string& name : machine::names_in("/proc")) {
    if (!machine::leading_number(name)) continue;
    if (const auto entry = read_entry(name)) processes.emplace(entry->parent, *entry);
  }
  return processes;
}

void signal_through_proc(std::int64_t id, int signal) {
  const Descriptor process(open(format("/proc/{}", id).c_str(), O_DIRECTORY | O_CLOEXEC));
  if (process) syscall(SYS_pidfd_send_signal, process.get(), signal, nullptr, 0);
}

void send_signal(std::int64_t id, int signal, bool ids_are_ours) {
  if (ids_are_ours) {
    kill(static_cast<pid_t>(id), signal);
  } else {
    signal_through_proc(id, signal);
  }
}

bool has_variable(std::int64_t id, std::string_view start) {
  const std::string variables = machine::read_file(format("/proc/{}/environ", id));
  const std::vector<std::string_view> entries = split(variables, '\0');
  return std::any_of(entries.begin(), entries.end(),
                     [&](std::string_view entry) { return entry.starts_with(start); });
}

}  // namespace

std::optional<int> signal_descendants(int signal, Reach reach, std::span<const pid_t> spared) {
  const std::optional<ProcessEntry> self = read_entry("self");
  if (!self) return std::nullopt;
  const bool ids_are_ours = self->id == getpid();

  auto processes = processes_by_parent();
  std::vector<std::int64_t> parents{self->id};
  int count = 0;
  while (!parents.empty()) {
    const auto [first, end] = processes.equal_range(parents.back());
    parents.pop_back();
    for (auto child = first; child != end; ++child) {
      const ProcessEntry& entry = child->second;
      if (entry.id == self->id) continue;  // an id was reused during the scan
      if (entry.parent == self->id && !spared.empty() &&
          std::count(spared.begin(), spared.end(),
                     ids_are_ours ? entry.id : machine::inner_id_of(entry.id)) > 0) {
        continue;
      }
      ++count;
      parents.push_back(entry.id);
      if (reach == Reach::kOtherProcessGroups && entry.group == self->group) continue;
      send_signal(entry.id, signal, ids_are_ours);
    }
    processes.erase(first, end);
  }
  return count;
}

void kill_family(std::span<const pid_t> children, std::string_view mark) {
  const std::optional<ProcessEntry> self = read_entry("self");
  if (!self) return;
  const bool ids_are_ours = self->id == getpid();
  std::set<std::int64_t> family;
  const auto belongs = [&](const ProcessEntry& entry) {
    if (entry.parent != self->id) return family.contains(entry.parent);
    const std::int64_t id = ids_are_ours ? entry.id : machine::inner_id_of(entry.id);
    return std::count(children.begin(), children.end(), id) > 0 || has_variable(entry.id, mark);
  };
  // All are stopped first: one that was killed would leave a child that nothing ties to the family.
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const auto& [parent, entry] : processes_by_parent()) {
      if (!belongs(entry) || !family.insert(entry.id).second) continue;
      send_signal(entry.id, SIGSTOP, ids_are_ours);
      has_grown = true;
    }
  }
  for (const std::int64_t id : family) send_signal(id, SIGKILL, ids_are_ours);
}

}  // namespace weft::launch
