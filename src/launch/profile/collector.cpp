#include "launch/profile/collector.h"

#include "base/clock.h"
#include "diagnose/profile/writers.h"
#include "launch/failure.h"

namespace weft::launch {
namespace {

std::string command_text(const JobMap& map) {
  std::string text;
  for (const MappedProgram& program : map.programs) {
    if (!text.empty()) text += " :";
    for (const std::string& word : program.arguments) text += (text.empty() ? "" : " ") + word;
  }
  return text;
}

}  // namespace

std::unique_ptr<ProfileCollector> ProfileCollector::start(const JobMap& map,
                                                          const Settings& settings) {
  if (settings.profile == 0 && settings.trace == 0) return nullptr;
  return std::make_unique<ProfileCollector>(map, settings);
}

ProfileCollector::ProfileCollector(const JobMap& map, const Settings& settings)
    : command_(command_text(map)),
      size_(map.size()),
      files_(settings.profile_output, map.programs[0].arguments[0]) {
  if (settings.trace != 0) trace_.emplace(realtime_ns());
}

void ProfileCollector::hear(const diagnose::TracePiece& piece) {
  if (trace_) add_to_trace(trace_->text_of(piece));
}

// The job goes on without its trace, and the smaller files may still find room.
void ProfileCollector::add_to_trace(const std::string& text) {
  try {
    if (!std::exchange(has_opened_trace_, true))
      files_.append(ProfileFiles::kTrace, diagnose::TraceWriter::opening());
    files_.append(ProfileFiles::kTrace, text);
  } catch (const std::exception&) {
    failure_ = "\n" + current_verdict().text;
    trace_.reset();
  }
}

std::string ProfileCollector::finish(bool has_succeeded) {
  if (builder_.empty()) return "there is no profile, as no rank has started MPI through Weft";
  const diagnose::Profile profile = builder_.finish(command_, size_, has_succeeded);
  std::string text = diagnose::summary_text(profile);
  if (trace_) add_to_trace(diagnose::TraceWriter::closing());
  try {
    files_.append(ProfileFiles::kPage, diagnose::profile_page(profile));
    files_.append(ProfileFiles::kJson, diagnose::profile_json(profile));
    std::string paths;
    for (const std::string& path : files_.publish(has_succeeded)) paths += " " + path;
    text += "\nwritten:" + paths;
  } catch (const std::exception&) {
    failure_ = "\n" + current_verdict().text;
  }
  return text + failure_;
}

}  // namespace weft::launch
