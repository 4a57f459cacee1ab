#include "launch/move/commands.h"

#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "control/wire.h"
#include "launch/drop_in/auditor.h"
#include "launch/failure.h"
#include "launch/move/checkpoint.h"
#include "launch/move/request.h"
#include "launch/plan/hosts/host.h"
#include "launch/reception/running_job.h"
#include "launch/tree/uplink.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

constexpr std::string_view kMigrateUsage =
    "weft migrate [JOB] --from HOST --to HOST\n"
    "weft migrate [JOB] --ranks 0-3,8 --to HOST\n"
    "weft migrate [JOB] --in-place";
constexpr std::string_view kCheckpointUsage = "weft checkpoint [JOB] DIR [--end]";
constexpr std::string_view kRestartUsage = "weft restart DIR [mpirun's options]";

[[noreturn]] void refuse_usage(std::string_view fault, std::string_view usage) {
  throw Failure(kStatusUsage, format("{}; the usage is\n{}", fault, usage));
}

std::vector<std::int32_t> parse_ranks(std::string_view text) {
  std::vector<std::int32_t> ranks;
  for (const std::string_view range : words_of(text, ",")) {
    const std::size_t dash = range.find('-');
    const std::optional<int> low = whole_number(range.substr(0, dash));
    const std::optional<int> high = whole_number(range.substr(dash + 1));
    if (!low || !high || *low > *high || *high - *low >= kMaxRanks - std::ssize(ranks)) {
      ranks.clear();
      break;
    }
    for (int step = 0; step <= *high - *low; ++step) ranks.push_back(*low + step);
  }
  if (!ranks.empty()) return ranks;
  refuse_usage(format("--ranks is \"{}\", which is no list of ranks", printable(text)),
               kMigrateUsage);
}

int ask_to_move(std::string_view job, const MoveRequest& request) {
  return RunningJob::find(job).run({std::string(kMoveCommand), control::to_wire(request)});
}

}  // namespace

int run_migrate(std::span<const std::string_view> words) {
  MoveRequest request{MoveRequest::Action::kMigrate};
  std::string_view job;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    const std::string_view option = word.substr(0, word.find('='));
    if (word == "--in-place") {
      request.action = MoveRequest::Action::kReconnect;
    } else if (is_one_of(option, "--from --to --ranks")) {
      std::string_view value = word.substr(std::min(option.size() + 1, word.size()));
      if (option == word && ++index < words.size()) value = words[index];
      if (value.empty()) refuse_usage(format("{} needs a value", option), kMigrateUsage);
      if (option == "--ranks") request.ranks = parse_ranks(value);
      if (option == "--from") request.from = value;
      if (option == "--to") request.to = value;
    } else if (job.empty() && !word.starts_with('-')) {
      job = word;
    } else {
      refuse_usage(format("\"{}\" is out of place", printable(word)), kMigrateUsage);
    }
  }
  const bool has_source = !request.from.empty() || !request.ranks.empty();
  if (request.action == MoveRequest::Action::kReconnect) {
    if (has_source || !request.to.empty()) refuse_usage("--in-place moves nothing", kMigrateUsage);
  } else if (!has_source || request.to.empty()) {
    refuse_usage(has_source ? "--to is missing" : "--from or --ranks is missing", kMigrateUsage);
  }
  return ask_to_move(job, request);
}

int run_checkpoint(std::span<const std::string_view> words) {
  MoveRequest request{MoveRequest::Action::kCheckpoint};
  std::vector<std::string_view> names;
  for (const std::string_view word : words) {
    if (word == "--end") {
      request.action = MoveRequest::Action::kCheckpointAndEnd;
    } else if (names.size() < 2 && !word.empty() && !word.starts_with('-')) {
      names.push_back(word);
    } else {
      refuse_usage(format("\"{}\" is out of place", printable(word)), kCheckpointUsage);
    }
  }
  // A lone number is a job, and more likely a slip than a folder's name.
  if (names.empty() || (names.size() == 1 && whole_number(names[0]))) {
    refuse_usage("the folder is missing", kCheckpointUsage);
  }
  request.to = machine::absolute_path(names.back());
  return ask_to_move(names.size() == 2 ? names[0] : "", request);
}

void run_restart(std::span<const std::string_view> words) {
  std::vector<std::string> arguments{weft_prefix() + "/bin/mpirun", std::string(kRestartWord)};
  arguments.insert(arguments.end(), words.begin(), words.end());
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    pointers[index] = arguments[index].data();
  }
  execv(pointers[0], pointers.data());
  fail_system("run " + arguments[0]);
}

Command parse_restart(std::span<const std::string_view> words, const Environment& environment) {
  if (words.empty() || words[0].empty() || words[0].starts_with('-')) {
    refuse_usage("the folder is missing", kRestartUsage);
  }
  const std::string folder = machine::absolute_path(words[0]);
  const Manifest manifest = CheckpointFolder::read(folder);
  const std::string size = format("{}", manifest.ranks.size());
  std::vector<std::string_view> line{"--migratable", "-n", size};
  line.insert(line.end(), words.begin() + 1, words.end());
  line.emplace_back("program");
  Command command = parse_command_line(line, environment);
  if (command.action != Command::Action::kRun && command.action != Command::Action::kDryRun) {
    return command;
  }
  JobSpec& job = command.job;
  if (job.programs.size() != 1 || job.programs[0].arguments.size() != 1) {
    refuse_usage("a checkpoint brings its own program", kRestartUsage);
  }
  if (job.programs[0].ranks != std::ssize(manifest.ranks)) {
    throw Failure(
        kStatusUsage,
        format("{} has {} ranks, and cannot be restarted with more or fewer", folder, size));
  }
  job.programs[0].arguments = {manifest.program};
  job.stdin_rank = manifest.stdin_rank;
  if (manifest.stdin_rank < 0) job.stdin_rank.reset();
  job.checkpoints.restart_from = folder;
  return command;
}

}  // namespace weft::launch
