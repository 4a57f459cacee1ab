#include "launch/tune/tune.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/given_settings.h"
#include "base/log.h"
#include "base/text_file.h"
#include "launch/drop_in/auditor.h"
#include "launch/failure.h"
#include "launch/plan/environment.h"
#include "launch/process/output_of.h"
#include "launch/tree/uplink.h"
#include "launch/tune/choice.h"

namespace weft::launch {
namespace {

constexpr int kRounds = 3;
constexpr int kAlgorithms = kTunables[0].algorithms.size();
constexpr std::string_view kTuningMark = "# Written by `weft tune`.";

std::string usual_tuning_file() {
  const std::string folder = users_settings_folder();
  if (folder.empty()) fail(ErrorClass::kArg, "HOME is not set; name a file with --output");
  mkdir(folder.c_str(), 0700);  // if it matters that this fails, so does writing there
  return format("{}/{}", folder, kTuningFileName);
}

void check_tuning_file(const std::string& path) {
  const std::string earlier = try_read_text_file(path, "tuning file").value_or("");
  if (!earlier.empty() && !earlier.starts_with(kTuningMark))
    fail(ErrorClass::kArg, "{} is not from `weft tune`, and would be replaced", path);
  const std::size_t slash = path.rfind('/');
  if (access(slash == std::string::npos ? "." : path.substr(0, slash + 1).c_str(), W_OK) != 0)
    fail_system("write " + path);
}

void write_tuning_file(const std::string& path, std::span<const CollectiveRule> rules) {
  const std::string text = format("{}\nformat = {}\nWEFT_COLLECTIVES = {}\n", kTuningMark,
                                  kSettingsFileFormat, to_text(rules));
  const std::string draft = format("{}.{}", path, getpid());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file && write_all(file.get(), text) && fsync(file.get()) == 0 &&
      std::rename(draft.c_str(), path.c_str()) == 0) {
    return;
  }
  const int error = errno;
  if (file) unlink(draft.c_str());
  errno = error;
  fail_system("write " + path);
}

// Each collective takes its algorithm of that number, if it has so many.
std::string forcing(int algorithm) {
  std::vector<CollectiveRule> rules;
  for (std::size_t index = 0; index < kTunables.size(); ++index) {
    const bool has_it = !kTunables[index].algorithms[algorithm].empty();
    rules.push_back({static_cast<Tunable>(index), INT_MAX, INT64_MAX, has_it ? algorithm : 0});
  }
  return to_text(rules);
}

}  // namespace

int run_tune(std::span<const std::string_view> words) {
  const bool names_file = !words.empty() && words[0] == "--output";
  if (names_file && words.size() == 1) fail(ErrorClass::kArg, "--output needs the name of a file");
  const std::string path = names_file ? std::string(words[1]) : usual_tuning_file();
  check_tuning_file(path);

  std::vector<std::string> command{weft_prefix() + "/bin/mpirun", "--stdin", "none"};
  command.insert(command.end(), words.begin() + (names_file ? 2 : 0), words.end());
  command.push_back(weft_prefix() + "/libexec/weft/time-collectives");
  Environment environment = Environment::inherited();
  environment.set("WEFT_SHARED_COLLECTIVES", "0");

  Timings timings;
  for (int job = 0; job < kRounds * kAlgorithms; ++job) {
    if (job % kAlgorithms == 0)
      report(format("timing the algorithms, round {} of {}", job / kAlgorithms + 1, kRounds));
    environment.set("WEFT_COLLECTIVES", forcing(job % kAlgorithms));
    const Printed printed = output_of(command, environment.entries(), false);
    if (printed.wait_status != 0 || timings.add(job % kAlgorithms, printed.text) == 0)
      throw Failure(kStatusFailure, format("the job gave no timings, so {} is as it was", path));
  }
  const std::vector<CollectiveRule> rules = timings.rules();
  write_tuning_file(path, rules);
  print(rules.empty() ? format("The built-in choices are as fast as any. {} has no rules.\n", path)
                      : format("{} has {} rules.\n", path, rules.size()));
  return 0;
}

}  // namespace weft::launch
