#include "launch/move/director.h"

#include <algorithm>

#include "base/error.h"
#include "control/wire.h"
#include "launch/move/placing.h"
#include "machine/cpus.h"

namespace weft::launch {
namespace {

using Action = MoveRequest::Action;
using Part = step::Unpack::Part;

bool has_agent(const order::Prepare& world, int agent) {
  return std::count(world.agent_of_host.begin(), world.agent_of_host.end(), agent) > 0;
}

std::vector<int> all_ranks(const JobMap& map) {
  std::vector<int> ranks(map.size());
  for (int rank = 0; rank < map.size(); ++rank) ranks[rank] = rank;
  return ranks;
}

std::int64_t mebibytes(std::int64_t bytes) { return (bytes + (1 << 19)) >> 20; }

template <typename T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

template <typename Work>
void Director::or_cancel(const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    cancel(error.what());
  }
}

const CheckpointFolder& Director::reserve(const std::string& folder) {
  std::optional<std::uint64_t> job;
  if (worlds_.first() != nullptr) job = worlds_.first()->first_job_id;
  for (const CheckpointFolder& held : folders_) {
    if (!held.is_at(folder)) continue;
    held.check_is_free_for(job);
    return held;
  }
  CheckpointFolder fresh(folder, 0);
  fresh.check_is_free_for(job);
  return folders_.emplace_back(std::move(fresh));
}

void Director::start(Client client) {
  client_ = std::move(client);
  errand_ = {};
}

void Director::begin(const MoveRequest& request, Client client) {
  const order::Prepare* world = worlds_.first();
  if (world == nullptr || world->map.settings().migratable == 0) {
    return client.outcome(false, "the job was not started with `mpirun --migratable`");
  }
  if (is_busy()) return client.outcome(false, "the job is being moved or saved already");
  if (!worlds_.is_only_first_running()) {
    return client.outcome(false, "the job is starting or ending, or has spawned ranks");
  }
  start(std::move(client));
  errand_.request = request;
  errand_.before = errand_.after = *world;
  or_cancel([&] {
    if (request.action == Action::kMigrate) return plan_migration();
    if (request.action == Action::kReconnect) return count();
    errand_.folder = &reserve(request.to);
    errand_.ranks = all_ranks(world->map);
    check();
  });
}

void Director::plan_migration() {
  Placing placing = place_anew(errand_.before.map, errand_.request);
  errand_.ranks = std::move(placing.ranks);
  errand_.after.map = std::move(placing.map);
  errand_.after.agent_of_host = roster_.agents_for(errand_.after.map);
  errand_.awaits_hosts = true;
  client_.progress(
      format("preparing {} for {}", errand_.request.to, machine::ranks_text(errand_.ranks)));
  serve();
}

void Director::restart(const std::string& folder, JobMap map, Client client) {
  folders_.emplace_back(folder, kLastJobsEndMs);
  Manifest manifest = CheckpointFolder::read(folder);
  start(std::move(client));
  errand_.is_restart = true;
  errand_.request.to = folder;
  errand_.ranks = all_ranks(map);
  errand_.after = {.map = std::move(map),
                   .first_job_id = manifest.first_job_id,
                   .seed = Secret::random(),
                   .resumed_turn = manifest.turn};
  errand_.after.agent_of_host = roster_.agents_for(errand_.after.map);
  errand_.manifest = std::move(manifest);
  errand_.awaits_hosts = true;
  worlds_.settle_first(errand_.after);
  serve();
}

void Director::serve() {
  if (!is_busy()) return;
  const std::vector<int>& agents = errand_.after.agent_of_host;
  const auto is_reached = [&](int agent) { return roster_.is_reached(agent); };
  if (errand_.awaits_hosts && std::all_of(agents.begin(), agents.end(), is_reached)) {
    errand_.awaits_hosts = false;
    check();
  }
  if (now_ms() < deadline_) return;
  cancel(
      "the ranks did not come to rest in time\n"
      "One of them may be stopped. WEFT_NETWORK_TIMEOUT sets the time.");
}

void Director::ask(int agent, const Step& step) {
  if (dismissed_.contains(agent) || !roster_.is_reached(agent)) return;
  errand_.awaited.insert(agent);
  root_.obey({agent, order::Move{serial_ + 1, control::to_wire(step)}});
}

void Director::ask_all(const order::Prepare& world, const Step& step) {
  for (const int agent : world.agent_of_host) {
    if (!errand_.awaited.contains(agent)) ask(agent, step);
  }
}

// Ends the asking for one step. No report can come before this returns.
void Director::then(Next next) {
  ++serial_;
  errand_.gathered = {};
  errand_.next = next;
  go_on_if_answered();
}

void Director::go_on_if_answered() {
  if (!errand_.awaited.empty() || errand_.next == nullptr) return;
  or_cancel([&] { (this->*std::exchange(errand_.next, nullptr))(); });
}

void Director::hear(int agent, const news::Moved& moved) {
  if (!is_busy() || moved.serial != serial_ || !errand_.awaited.contains(agent)) return;
  const StepReport report = control::from_wire<StepReport>(moved.report)
                                .value_or(StepReport{.failure = "an agent's report is garbled"});
  if (!report.is_final) {
    return client_.progress(format("sent {} of {} MiB",
                                   mebibytes(std::min(report.bytes, errand_.total_bytes)),
                                   mebibytes(errand_.total_bytes)));
  }
  errand_.awaited.erase(agent);
  errand_.total_bytes += report.bytes;
  if (report.invitation) errand_.invitation = report.invitation;
  StepReport& all = errand_.gathered;
  all.tally.sent += report.tally.sent;
  all.tally.received += report.tally.received;
  all.tally.is_busy |= report.tally.is_busy;
  append(all.job_ids, report.job_ids);
  append(all.luggage, report.luggage);
  errand_.has_cut_files |= !report.notes.empty();
  for (const std::string& note : report.notes) client_.progress(note);
  if (!report.failure.empty()) cancel(report.failure);
  go_on_if_answered();
}

std::map<int, std::vector<int>> Director::by_agent(const order::Prepare& world) const {
  std::map<int, std::vector<int>> ranks;
  for (const int rank : errand_.ranks) {
    ranks[world.agent_of_host[world.map.ranks[rank].host]].push_back(rank);
  }
  return ranks;
}

void Director::check() {
  const bool migrates = is_migrating();
  if (!errand_.is_restart) {
    for (auto& [agent, ranks] : by_agent(errand_.before)) ask(agent, step::Check{ranks});
  }
  if (errand_.is_restart || migrates) {
    for (auto& [agent, ranks] : by_agent(errand_.after)) {
      ask(agent, step::Expect{errand_.after, ranks, migrates});
    }
  }
  then(errand_.is_restart ? &Director::verify : &Director::count);
}

void Director::count() {
  if (std::exchange(errand_.stage, Stage::kCounting) != Stage::kCounting) {
    client_.progress("halting the ranks");
    errand_.halted_at = now_ms();
    const Milliseconds limit_ms = errand_.before.map.settings().network_timeout_ms;
    deadline_ = limit_ms > 0 ? from_now(limit_ms) : kNever;
  }
  ask_all(errand_.before, step::Halt{control::HaltStep::kCount});
  then(&Director::judge_count);
}

// The counts are taken at different moments. But they never fall, so if two rounds agree, there was
// a moment between them at which all held.
void Director::judge_count() {
  const std::vector<std::uint64_t>& programs = errand_.gathered.job_ids;
  if (std::count(programs.begin(), programs.end(), programs.at(0)) != std::ssize(programs)) {
    fail(ErrorClass::kOther, "the ranks are between two MPI programs");
  }
  const control::HaltReport now = errand_.gathered.tally;
  const std::optional<control::HaltReport> last = std::exchange(errand_.last_tally, now);
  if (!last || last->is_busy || now.is_busy || now.sent != now.received || last->sent != now.sent ||
      last->received != now.received) {
    return count();
  }
  errand_.before.resumed_turn = errand_.after.resumed_turn =
      static_cast<int>(programs[0] - errand_.before.first_job_id);
  errand_.stage = Stage::kReleasing;
  deadline_ = kNever;
  ask_all(errand_.before, step::Halt{control::HaltStep::kMute});
  then(&Director::release);
}

// Ranks that stay are stopped too, or they could make a file grow that the others have open.
void Director::release() {
  ask_all(errand_.before, step::Halt{control::HaltStep::kRelease, !errand_.ranks.empty()});
  then(&Director::after_release);
}

void Director::after_release() {
  errand_.stage = Stage::kReleased;
  errand_.was_released = true;
  if (!errand_.failure.empty()) return roll_back();
  if (errand_.request.action == Action::kReconnect) return resume();
  if (errand_.request.action == Action::kMigrate) {
    client_.progress(format("sending {} MiB", mebibytes(errand_.total_bytes)));
    for (auto& [agent, ranks] : by_agent(errand_.after)) ask(agent, step::Receive{});
    for (auto& [agent, ranks] : by_agent(errand_.before)) {
      ask(agent, step::Send{ranks, errand_.invitation.value()});
    }
    return then(&Director::restore);
  }
  client_.progress(format("saving {} MiB", mebibytes(errand_.total_bytes)));
  ask_all(errand_.before, step::Flush{});
  then(&Director::save);
}

void Director::save() {
  errand_.folder->tidy();
  errand_.manifest.images = errand_.folder->make_images();
  ask_all(errand_.before, step::Save{format("{}/{}", errand_.request.to, errand_.manifest.images)});
  then(&Director::commit_checkpoint);
}

void Director::commit_checkpoint() {
  const order::Prepare& world = errand_.before;
  Manifest& manifest = errand_.manifest;
  manifest.program = world.map.programs[0].arguments[0];
  manifest.first_job_id = world.first_job_id;
  manifest.turn = world.resumed_turn.value();
  manifest.stdin_rank = world.map.stdin_rank.value_or(-1);
  manifest.ranks.resize(world.map.size());
  for (Luggage& luggage : errand_.gathered.luggage) manifest.ranks.at(luggage.rank) = luggage;
  // One rank checks a file that several read, and none one that a restart gives its size back.
  std::set<std::string> paths;
  for (const Luggage& luggage : manifest.ranks) {
    for (const KnownFile& file : luggage.written) paths.insert(file.path);
  }
  for (Luggage& luggage : manifest.ranks) {
    std::erase_if(luggage.read,
                  [&](const KnownFile& file) { return !paths.insert(file.path).second; });
  }
  errand_.folder->commit(manifest);
  errand_.request.action == Action::kCheckpointAndEnd ? finish() : resume();
}

void Director::verify() { unpack(Part::kVerify, &Director::rewind); }

// Only once all is known to be sound are the user's files touched.
void Director::rewind() { unpack(Part::kRewind, &Director::restore); }

void Director::restore() {
  if (!errand_.is_restart) {
    client_.progress(format("restoring on {}", errand_.request.to));
    errand_.manifest.ranks = std::move(errand_.gathered.luggage);
  }
  unpack(Part::kRestore, &Director::resume);
}

void Director::unpack(Part part, Next next) {
  for (const auto& [agent, ranks] : by_agent(errand_.after)) {
    step::Unpack step{part};
    if (errand_.is_restart)
      step.folder = format("{}/{}", errand_.request.to, errand_.manifest.images);
    for (const Luggage& luggage : errand_.manifest.ranks) {
      if (std::binary_search(ranks.begin(), ranks.end(), luggage.rank))
        step.luggage.push_back(luggage);
    }
    ask(agent, step);
  }
  then(next);
}

// The decision. From here on the job's placement is `world`.
void Director::resume() {
  errand_.stage = Stage::kClosing;
  order::Prepare& world = errand_.failure.empty() ? errand_.after : errand_.before;
  if (const std::optional<int> reader = world.map.stdin_rank) {
    input_.forget_all_but(world.agent_of_host[world.map.ranks[*reader].host]);
  }
  worlds_.settle_first(world);
  ask_all(world, step::Resume{world});
  ask_all(errand_.before, step::Resume{world});
  then(&Director::finish);
}

void Director::cancel(const std::string& why) {
  if (!is_busy() || errand_.stage == Stage::kClosing || !errand_.failure.empty()) return;
  errand_.failure = why;
  if (errand_.stage != Stage::kReleasing) roll_back();
}

void Director::roll_back() {
  errand_.stage = Stage::kClosing;
  errand_.awaits_hosts = false;
  errand_.awaited.clear();
  deadline_ = kNever;
  if (errand_.is_restart) return finish();
  ask_all(errand_.before, step::Cancel{});
  then(&Director::after_cancel);
}

void Director::after_cancel() { errand_.was_released ? resume() : finish(); }

bool Director::excuses(int agent, const std::string& text) {
  if (dismissed_.contains(agent)) return true;
  if (is_busy() && errand_.is_restart && errand_.awaits_hosts) {
    cancel(text);
    return true;
  }
  if (!is_busy() || errand_.is_restart || agent == 0 || has_agent(*worlds_.first(), agent) ||
      !(has_agent(errand_.before, agent) || has_agent(errand_.after, agent))) {
    return false;
  }
  dismiss(agent);
  errand_.awaited.erase(agent);
  cancel(text);
  go_on_if_answered();
  return true;
}

// So that its host can be shut down.
void Director::dismiss(int agent) {
  if (agent == 0 || !dismissed_.insert(agent).second) return;
  root_.obey({agent, order::Kill{}});
  roster_.retire(agent);
}

void Director::finish() {
  for (const order::Prepare* world : {&errand_.before, &errand_.after}) {
    for (const int agent : world->agent_of_host) {
      if (has_agent(*worlds_.first(), agent)) continue;
      if (agent == 0)
        root_.obey({0, order::Move{++serial_, control::to_wire(Step(step::Cancel{}))}});
      dismiss(agent);
    }
  }
  const double pause_s = static_cast<double>(now_ms() - errand_.halted_at) / 1000;
  const MoveRequest& request = errand_.request;
  std::string text = format("the ranks have connected anew; the job paused for {:.3f} s", pause_s);
  if (request.action == Action::kMigrate) {
    text = format("moved {} ({} MiB) to {}; the job paused for {:.3f} s",
                  machine::ranks_text(errand_.ranks), mebibytes(errand_.total_bytes), request.to,
                  pause_s);
  } else if (request.action != Action::kReconnect) {
    if (!errand_.manifest.images.empty()) errand_.folder->tidy();
    text = format("saved the job ({} MiB) in {}; that took {:.3f} s",
                  mebibytes(errand_.total_bytes), request.to, pause_s);
  }
  errand_.next = nullptr;
  const bool is_done = errand_.failure.empty();
  if (errand_.has_cut_files)
    errand_.failure += "\nTo get a file back as it was, append what was cut from it.";
  std::exchange(client_, {}).outcome(is_done, is_done ? text : errand_.failure);
}

void Director::abandon(bool has_job_failed) {
  deadline_ = kNever;
  if (!is_busy()) return;
  // Ranks that have been resumed can come to their end before their agents have said so.
  if (!has_job_failed && errand_.next == &Director::finish) return finish();
  std::exchange(client_, {}).outcome(false, "the job is ending");
}

}  // namespace weft::launch
