// mpirun, mpiexec, mpirun_rsh and oshrun.

#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/version.h"
#include "control/channel.h"
#include "launch/failure.h"
#include "launch/head/job.h"
#include "launch/host/inquest.h"
#include "launch/host/remote.h"
#include "launch/move/commands.h"
#include "launch/plan/command_line.h"
#include "launch/plan/description.h"
#include "launch/tree/uplink.h"

namespace weft::launch {
namespace {

int answer_with(std::string_view text) {
  print(text);
  return 0;
}

int obey(std::string_view own_name, std::span<const std::string_view> words) {
  if (!words.empty() && words[0] == kAgentWord) return run_remote_agent(words.subspan(1));
  if (!words.empty() && words[0] == control::kGuestWord) return run_job_for_guest();
  if (words.size() == 2 && words[0] == control::kCrashWord) return print_crash(words[1]);
  const bool is_rsh = own_name.ends_with("mpirun_rsh");
  const Environment environment = Environment::inherited();
  const bool restarts = !words.empty() && words[0] == kRestartWord;
  const Command command =
      restarts ? parse_restart(words.subspan(1), environment)
               : (is_rsh ? parse_rsh_command_line : parse_command_line)(words, environment);
  using Action = Command::Action;
  if (command.action == Action::kHelp)
    return answer_with(is_rsh ? rsh_usage_text() : usage_text(false));
  if (command.action == Action::kAllHelp) return answer_with(usage_text(true));
  if (command.action == Action::kVersion)
    return answer_with(format("mpirun (Weft) {}\n", version()));

  const JobMap map = map_job(command.job, {}, environment);
  if (command.action == Action::kDryRun) {
    for (const std::string& note : map.notes) report(note);
    return answer_with(describe(map));
  }
  if (command.displays_map) print(describe(map));
  return run_job(command.job, map);
}

}  // namespace
}  // namespace weft::launch

int main(int argc, char** argv) {
  namespace launch = weft::launch;
  try {
    const std::vector<std::string_view> words(argv + std::min(argc, 1), argv + argc);
    return launch::obey(argc > 0 ? argv[0] : "", words);
  } catch (const std::exception&) {
    const launch::Verdict verdict = launch::current_verdict();
    weft::report(verdict.text);
    return verdict.status;
  }
}
