#include "launch/reception/status.h"

#include "base/format.h"
#include "base/json.h"
#include "base/text.h"
#include "diagnose/stall/hints.h"
#include "diagnose/stall/report.h"
#include "diagnose/stall/rows.h"
#include "launch/reception/running_job.h"

namespace weft::launch {
namespace {

// Rises when a member changes its meaning or goes. New ones may come without that.
constexpr int kStatusFormat = 1;
constexpr std::string_view kAsJson = "--json";

// `write` gives an item's JSON.
template <typename Items, typename Write>
std::string json_list(const Items& items, std::string_view separator, const Write& write) {
  return format("[{}]", joined(items, separator,
                               [&](const auto& item) { return format("{}", write(item)); }));
}

const char* state_word(const diagnose::RankState& rank) {
  constexpr const char* kWords[] = {"unknown",   "starting", "running", "stopped",
                                    "finalized", "ended",    "waiting"};
  if (rank.testimony.prospects.polls) return "polling";
  return kWords[static_cast<std::size_t>(rank.standing) % std::size(kWords)];
}

std::string need_json(const diagnose::RankState& rank, const control::Need& need) {
  const control::Circle* circle = diagnose::circle_of(rank, need.context);
  const auto number = [](int value) { return value < 0 ? "null" : format("{}", value); };
  return format(R"({{"what": {}, "on": {}, "rank": {}, "tag": {}}})", json_string(need.what),
                circle != nullptr ? json_string(diagnose::title_of(*circle)) : "null",
                number(need.kind == control::Need::Kind::kCollective ? -1 : need.rank),
                number(need.tag));
}

std::string wait_json(const diagnose::RankState& rank, std::size_t index) {
  const auto& [call, place] = rank.sites[index];
  return format(
      R"({{"call": {}, "arguments": {}, "function": {}, "file": {}, "line": {}, "for": {}}})",
      json_string(call), json_string(diagnose::arguments_of(rank, index)),
      json_string(place.function), json_string(place.file), place.line,
      json_list(rank.testimony.waits[index].needs, ", ",
                [&](const control::Need& need) { return need_json(rank, need); }));
}

std::string rank_json(const diagnose::Scene& scene, const diagnose::RankState& rank) {
  std::vector<std::string> waits;
  while (waits.size() < std::min(rank.sites.size(), rank.testimony.waits.size()))
    waits.push_back(wait_json(rank, waits.size()));
  const diagnose::WorldFacts* world = scene.world_of(rank.name.job_id);
  return format(R"({{"world": {}, "rank": {}, "host": {}, "pid": {}, "state": "{}", )"
                R"("quiet_ms": {}, "waits": {}}})",
                world != nullptr ? world->number : 0, rank.name.rank, json_string(rank.host),
                rank.process, state_word(rank), rank.testimony.quiet_ms,
                json_list(waits, ", ", std::identity()));
}

std::string status_json(const diagnose::Snapshot& snapshot, bool is_deadlock, pid_t job) {
  const diagnose::Scene scene(snapshot);
  return format(
      "{{\"version\": {}, \"job\": {}, \"deadlock\": {},\n \"ranks\": {},\n \"hints\": {}}}\n",
      kStatusFormat, job, is_deadlock,
      json_list(snapshot.ranks, ",\n  ",
                [&](const diagnose::RankState& rank) { return rank_json(scene, rank); }),
      json_list(diagnose::hints_for(scene), ",\n  ", json_string));
}

std::string status_text(const diagnose::Snapshot& snapshot, bool is_deadlock, pid_t job) {
  const std::string report =
      is_deadlock ? diagnose::deadlock_report(snapshot) : diagnose::status_report(snapshot);
  std::string text = format("job {}: ", job);
  for (const char letter : report) letter == '\n' ? text += "\n  " : text += letter;
  return text + '\n';
}

}  // namespace

void offer_status(Reception& reception, Detective& detective, pid_t job) {
  reception.offer("status", [&detective, job](std::string_view body, const Asker& asker) {
    const auto write = body == kAsJson ? status_json : status_text;
    detective.ask([=](const diagnose::Snapshot& snapshot, bool is_deadlock) {
      asker.print(write(snapshot, is_deadlock, job));
      asker.finish();
    });
  });
}

int run_status(std::span<const std::string_view> words) {
  JobRequest request{"status"};
  std::string_view job;
  for (const std::string_view word : words) {
    if (word == kAsJson) {
      request.body = word;
    } else if (job.empty() && !word.starts_with('-')) {
      job = word;
    } else {
      throw Failure(kStatusUsage, format("`weft status` takes one job and --json, but not \"{}\"",
                                         printable(word)));
    }
  }
  return RunningJob::find(job).run(request);
}

}  // namespace weft::launch
