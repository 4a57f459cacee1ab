// weft, the tool that answers questions about the installation.
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "launch/doctor/doctor.h"
#include "launch/doctor/info.h"
#include "launch/doctor/probe.h"
#include "launch/drop_in/auditor.h"
#include "launch/drop_in/inspect.h"
#include "launch/failure.h"
#include "launch/move/commands.h"
#include "launch/reception/status.h"
#include "launch/tree/uplink.h"
#include "launch/tune/tune.h"

namespace weft {
namespace {

constexpr std::string_view kUsage =
    "Usage: weft COMMAND\n\n"
    "  info [--json]    the version, the transports, and each setting's value and origin\n"
    "  info --markdown  the settings, their defaults and their meanings, as a table\n"
    "  doctor [--hosts a,b,...]\n"
    "                   checks each host, the search paths and every route, and names each cure\n"
    "  info PROGRAM     which MPI a program or library was built for, and whether it runs on Weft\n"
    "  status [JOB] [--json]\n"
    "                   what each rank of a running job waits for; JOB is its mpirun's process id\n"
    "  env              for `eval \"$(weft env)\"`: programs then use Weft without mpirun too\n"
    "  migrate [JOB] --from HOST --to HOST\n"
    "                   moves a running job's ranks; also --ranks LIST, or --in-place as a trial\n"
    "  checkpoint [JOB] DIR [--end]\n"
    "                   saves a running job; JOB is its mpirun's process id\n"
    "  restart DIR [mpirun's options]\n"
    "                   goes on from a checkpoint\n"
    "  tune [--output FILE] [mpirun's options]\n"
    "                   times the collectives' algorithms on those hosts; later jobs take the "
    "best\n"
    "  --version        the version\n";

std::string answer_to(const std::vector<std::string_view>& words) {
  const std::string command = joined(words, " ");
  if (command == "info") return launch::info_text();
  if (command == "info --json") return launch::info_json();
  if (command == "info --markdown") return launch::settings_markdown();
  if (command == "env") return launch::drop_in_commands();
  if (command == "--version") return format("Weft {}\n", version());
  if (command.empty() || command == "help" || words.back() == "--help" || words.back() == "-h") {
    return std::string(kUsage);
  }
  fail(ErrorClass::kArg, "there is no command `weft {}`\n`weft --help` lists the commands.",
       command);
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) {
  namespace launch = weft::launch;
  try {
    const std::vector<std::string_view> words(argv + std::min(argc, 1), argv + argc);
    if (!words.empty() && words.back() != "--help" && words.back() != "-h") {
      if (words[0] == "doctor") return launch::run_doctor(std::span(words).subspan(1));
      if (words[0] == "status") return launch::run_status(std::span(words).subspan(1));
      if (words[0] == "tune") return launch::run_tune(std::span(words).subspan(1));
      if (words[0] == "migrate") return launch::run_migrate(std::span(words).subspan(1));
      if (words[0] == "checkpoint") return launch::run_checkpoint(std::span(words).subspan(1));
      if (words[0] == "restart") launch::run_restart(std::span(words).subspan(1));
      if (words[0] == launch::kAgentWord) return launch::probe::run(std::span(words).subspan(1));
    }
    const bool inspects = words.size() == 2 && words[0] == "info" && !words[1].starts_with('-');
    const auto [text, is_well] = inspects ? launch::inspect_program(argv[2])
                                          : launch::Inspection{weft::answer_to(words), true};
    if (weft::write_all(STDOUT_FILENO, text)) return is_well ? 0 : launch::kStatusFailure;
    weft::report("cannot write to standard output");
    return weft::launch::kStatusFailure;
  } catch (const launch::Failure& failure) {
    weft::report(failure.text);
    return failure.status;
  } catch (const std::exception& error) {
    weft::report(error.what());
    return weft::launch::kStatusUsage;
  }
}
