#include "launch/drop_in/auditor.h"

#include <unistd.h>

#include <algorithm>

#include "base/format.h"
#include "base/text.h"
#include "launch/tree/uplink.h"
#include "loader/built_in_mpi.h"
#include "loader/paths.h"

namespace weft::launch {
namespace {

// `first`, and those entries of the list that `keep` accepts.
template <typename Keep>
std::string list_with(const std::string& first, std::optional<std::string_view> list, Keep keep) {
  std::string joined = first;
  for (const std::string_view entry : words_of(list.value_or(""), ":")) {
    if (keep(entry)) joined += format(":{}", entry);
  }
  return joined;
}

std::string export_command(std::string_view name, std::string_view value) {
  std::string quoted;
  for (const char letter : value) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return format("export {}='{}'\n", name, quoted);
}

// No loader runs for a static program, and so no auditor.
void refuse_static_mpi(const Program& program, const std::string& file_name,
                       const std::string& title) {
  const bool holds_here = program.directory.empty() || file_name.starts_with('/');
  const std::string path = holds_here ? file_name : program.directory + "/" + file_name;
  if (access(path.c_str(), X_OK) != 0) return;
  const loader::ElfFile file(path.c_str());
  const std::string_view mpi = file.is_dynamic() ? "" : loader::built_in_mpi(file);
  if (mpi.empty()) return;
  throw Failure(kStatusCannotRun, format("{} has {}{}", title, mpi, loader::kBuiltInAdvice));
}

bool runs_its_arguments(std::string_view path) {
  constexpr std::string_view kWrappers[] = {"chrt",    "env",     "hwloc-bind", "ionice", "nice",
                                            "numactl", "perf",    "stdbuf",     "strace", "taskset",
                                            "time",    "timeout", "valgrind"};
  return std::count(std::begin(kWrappers), std::end(kWrappers), base_name(path)) > 0;
}

void add_valgrind_suppressions(std::vector<std::string>& words) {
  const auto valgrind = std::find_if(words.begin(), words.end(), [](const std::string& word) {
    return base_name(word) == "valgrind";
  });
  if (valgrind == words.end()) return;
  const std::string file = weft_prefix() + "/lib/weft/valgrind.supp";
  if (access(file.c_str(), R_OK) != 0) return;
  // Further on, the word may be an argument of the user's program.
  if (std::all_of(words.begin(), valgrind, [](const std::string& word) {
        return runs_its_arguments(word) || word.starts_with('-') ||
               word.find('=') != std::string::npos || whole_number(word);
      })) {
    words.insert(valgrind + 1, "--suppressions=" + file);
  }
}

}  // namespace

std::string weft_prefix() {
  const std::string file = agent_command()[0];
  return file.substr(0, file.substr(0, file.rfind('/')).rfind('/'));
}

void add_auditor(Environment& environment) {
  const std::string auditor = format("{}/lib{}", weft_prefix(), loader::kAuditorPath);
  const bool has_colon = auditor.find(':') != std::string::npos;
  if (has_colon || access(auditor.c_str(), R_OK) != 0) {
    throw Failure(
        kStatusFailure,
        format("cannot use {}: {}\n"
               "Programs built for another MPI need it. To do without, set WEFT_DROP_IN=0.",
               auditor, has_colon ? "its path has a colon" : "it is missing"));
  }
  environment.set("LD_AUDIT", list_with(auditor, environment.get("LD_AUDIT"), [](auto entry) {
                    return !entry.ends_with(loader::kAuditorPath);
                  }));
}

void prepare_drop_in(Program& program) {
  add_valgrind_suppressions(program.arguments);
  if (program.environment.settings().drop_in == 0) return;
  add_auditor(program.environment);

  refuse_static_mpi(program, program.path, program.arguments[0]);
  if (!runs_its_arguments(program.path)) return;
  for (const std::string& word : program.arguments) refuse_static_mpi(program, word, word);
}

std::string drop_in_commands() {
  Environment environment = Environment::inherited();
  add_auditor(environment);
  const std::string bin = weft_prefix() + "/bin";
  const std::string path =
      list_with(bin, environment.get("PATH"), [&](auto entry) { return entry != bin; });
  return export_command("PATH", path) +
         export_command("LD_AUDIT", environment.get("LD_AUDIT").value_or(""));
}

}  // namespace weft::launch
