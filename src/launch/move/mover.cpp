// Halting and resuming a host's ranks.
#include "launch/move/mover.h"

#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "control/wire.h"
#include "launch/host/ranks.h"
#include "launch/move/family.h"
#include "launch/process/pipe.h"
#include "machine/host.h"

namespace weft::launch {
namespace {

// A thread that waits in the kernel, as for a file server, cannot stop.
constexpr Milliseconds kFreezeLimitMs = 30'000;

}  // namespace

std::uint64_t inode_of(int descriptor) {
  struct stat facts {};
  return fstat(descriptor, &facts) == 0 && S_ISFIFO(facts.st_mode) ? facts.st_ino : 0;
}

void Mover::learn(const order::Prepare& world) {
  const Settings settings = world.map.settings();
  world_ = world;
  criu_ = Criu(settings.criu);
  silence_ms_ = settings.network_timeout_ms;
}

pid_t Mover::start_rank(const order::Prepare& world, const RankPlan& plan,
                        std::array<int, 3> streams,
                        const std::function<pid_t(const Cell*)>& start) {
  if (residents_.empty()) learn(world);
  Lodger& lodger = residents_[plan.rank];
  try {
    if (lack_.empty()) lodger.cell.emplace().reserve_low_ids(plan.rank);
  } catch (const Error& error) {
    lodger.cell.reset();
    lack_ = error.what();
    house_.news.emplace_back(news::Note{
        format("the ranks on {} cannot be moved or saved, since {}", machine::host_name(), lack_)});
  }
  std::transform(streams.begin(), streams.end(), lodger.pipes.begin(), inode_of);
  lodger.cpus = plan.cpus;
  return lodger.child = start(lodger.cell ? &*lodger.cell : nullptr);
}

void Mover::enrol(const control::Enrol& rank, control::Channel line) {
  const auto found = residents_.find(rank.rank);
  if (found == residents_.end()) return;
  found->second.line = std::move(line);
  found->second.job_id = rank.job_id;
  if (step_ && std::holds_alternative<step::Resume>(*step_)) found->second.is_awaited = false;
}

Lodger& Mover::resident(int rank) {
  Lodger& lodger = residents_[rank];
  if (lodger.child == 0) fail(ErrorClass::kOther, "{} has ended", rank_name(rank));
  return lodger;
}

void Mover::obey(const order::Move& order) {
  std::optional<Step> step = control::from_wire<Step>(order.step);
  if (!step) fail(ErrorClass::kOther, "Weft's agent cannot read mpirun's orders");
  step_ = std::move(step);
  serial_ = order.serial;
  report_ = {};
  step_end_ = next_progress_ = kNever;
  for (Lodgers* lodgers : {&residents_, &arrivals_}) {
    for (auto& [rank, lodger] : *lodgers) lodger.is_awaited = false;
  }
  // Nothing is left to go back to if this one fails.
  if (const auto* resume = std::get_if<step::Resume>(&*step_)) return begin(*resume);
  or_report([&] { std::visit([this](const auto& each) { this->begin(each); }, *step_); });
}

void Mover::begin(const step::Check& check) {
  for (const int rank : check.ranks) {
    const Lodger& lodger = resident(rank);
    if (!lodger.cell) fail(ErrorClass::kOther, "on {}: {}", machine::host_name(), lack_);
    if (lodger.cell->has_orphans()) {
      fail(ErrorClass::kOther, "{} has left a process in the background, which would be lost",
           rank_name(rank));
    }
    report_.bytes += family_memory_bytes(lodger.child);
  }
  check_criu();
}

void Mover::begin(const step::Halt& halt) {
  if (halt.step == control::HaltStep::kRelease && house_.ranks() != nullptr) house_.ranks()->park();
  for (auto& [rank, lodger] : residents_) {
    if (!resident(rank).line) {
      fail(ErrorClass::kOther, "{} is not in an MPI program", rank_name(rank));
    }
    std::vector<int> files;
    Pipe wake;
    Pipe parked;
    if (halt.step == control::HaltStep::kRelease) {
      wake = Pipe::open("halt a rank");
      parked = Pipe::open("halt a rank");
      files = {wake.reader.get(), parked.writer.get()};
      lodger.pipes[kWakePipe] = inode_of(wake.reader.get());
      lodger.wake = std::move(wake.writer);
      lodger.parked = std::move(parked.reader);
      lodger.is_freezing = halt.freezes;
    }
    if (!lodger.line.send(control::Halt{halt.step, serial_}, files)) {
      if (errno == EPIPE) fail(ErrorClass::kOther, "{} has left its MPI program", rank_name(rank));
      fail_system(format("reach {}", rank_name(rank)));
    }
    if (lodger.parked) lodger.line = {};  // what was sent can still be read
    lodger.is_awaited = true;
    report_.job_ids.push_back(lodger.job_id);
  }
}

void Mover::hear_line(int rank, Lodger& lodger) {
  while (lodger.line) {
    const control::Received received = lodger.line.receive();
    if (received.ended) lodger.line = {};
    if (!received.message) break;
    const auto* tally = std::get_if<control::HaltReport>(&*received.message);
    if (tally == nullptr || tally->serial != serial_) continue;
    lodger.is_awaited = false;
    if (!tally->refusal.empty()) fail(ErrorClass::kOther, "{} {}", rank_name(rank), tally->refusal);
    report_.tally.sent += tally->sent;
    report_.tally.received += tally->received;
    report_.tally.is_busy |= tally->is_busy;
  }
  if (lodger.line || !lodger.is_awaited) return;
  fail(ErrorClass::kOther, "{} is no longer in an MPI program", rank_name(rank));
}

void Mover::await_parking(int rank, Lodger& lodger) {
  if (lodger.parked) {
    pollfd answer{lodger.parked.get(), POLLIN};
    if (poll(&answer, 1, 0) <= 0) return;
    // Only now, as a write to a pipe with no reader would raise SIGPIPE.
    lodger.parked.reset();
    step_end_ = from_now(kFreezeLimitMs);
  }
  const bool is_frozen = !lodger.is_freezing || try_freeze_family(resident(rank).child);
  if (!is_frozen && now_ms() < step_end_) return;
  lodger.is_freezing = lodger.is_awaited = false;
  if (!is_frozen) fail(ErrorClass::kOther, "{} cannot be stopped", rank_name(rank));
}

void Mover::begin(const step::Cancel& /*cancel*/) {
  door_.reset();
  for (auto& [rank, lodger] : arrivals_) {
    if (lodger.cell) lodger.cell->kill();
    forget_streams(rank);
  }
  arrivals_.clear();
  for (auto& [rank, lodger] : residents_) {
    if (lodger.line) static_cast<void>(lodger.line.send(control::Halt{control::HaltStep::kCancel}));
    // Killing CRIU would leave its code in the rank. It cleans up once it finds the socket shut.
    if (lodger.socket) shutdown(lodger.socket.get(), SHUT_RDWR);
    lodger.socket.reset();
    lodger.dialer.reset();
    lodger.is_awaited = lodger.porter.has_value();
  }
}

void Mover::forget_streams(int rank) {
  house_.capture.forget(world_.first_source + 2 * rank);
  house_.capture.forget(world_.first_source + 2 * rank + 1);
  if (world_.map.stdin_rank == rank) house_.feed.close();
}

void Mover::begin(const step::Resume& resume) {
  door_.reset();
  world_ = resume.world;
  std::erase_if(residents_, [&](const auto& entry) {
    const auto& [rank, lodger] = entry;
    if (world_.agent_of_host[world_.map.ranks[rank].host] == house_.agent) return false;
    lodger.cell->kill();
    forget_streams(rank);
    return true;
  });
  if (world_.map.stdin_rank && arrivals_.contains(*world_.map.stdin_rank)) house_.feed.go_on();
  residents_.merge(arrivals_);

  Ranks* ranks = house_.replace_ranks(world_);
  for (int local = 0; ranks != nullptr && local < ranks->plan().size(); ++local) {
    const RankPlan& plan = ranks->plan().ranks[local];
    Lodger& lodger = resident(plan.rank);
    ranks->adopt(local, lodger.child);
    // Otherwise the program's own binding of its threads stays.
    if (std::exchange(lodger.cpus, plan.cpus) != plan.cpus) bind_family(lodger.child, plan.cpus);
    if (!write_all(lodger.wake.get(),
                   control::to_wire(control::WakeCall{ranks->socket_name(), lodger.is_restored}))) {
      fail_system(format("resume {}", rank_name(plan.rank)));
    }
    lodger.wake.reset();
    lodger.socket.reset();
    lodger.is_awaited = true;
    if (lodger.cell) thaw_family(lodger.child);
  }
  // Freeing these takes a while, so it comes after all have been woken.
  for (auto& [rank, lodger] : residents_) lodger.images.reset();
}

void Mover::add_waits(std::vector<pollfd>& waits, Milliseconds& deadline) const {
  if (!step_) return;
  if (is_due()) deadline = 0;
  const bool is_halting = std::holds_alternative<step::Halt>(*step_);
  for (const auto& [rank, lodger] : residents_) {
    if (!lodger.is_awaited) continue;
    if (lodger.dialer) add_waits_of(*lodger.dialer, waits, deadline);
    if (lodger.dialer) deadline = std::min(deadline, step_end_);
    if (is_halting && lodger.line) waits.push_back({lodger.line.descriptor(), POLLIN});
    if (lodger.parked) waits.push_back({lodger.parked.get(), POLLIN});
    if (!lodger.parked && lodger.is_freezing) deadline = std::min(deadline, from_now(1));
  }
  if (door_ && std::holds_alternative<step::Receive>(*step_)) door_->add_waits(waits, deadline);
  deadline = std::min(deadline, next_progress_);
}

void Mover::serve() {
  if (!step_) return;
  if (const auto* halt = std::get_if<step::Halt>(&*step_)) {
    for (auto& entry : residents_) {
      if (!entry.second.is_awaited) continue;
      or_report([&] {
        halt->step == control::HaltStep::kRelease ? await_parking(entry.first, entry.second)
                                                  : hear_line(entry.first, entry.second);
      });
    }
  } else {
    or_report([&] { serve_transfers(); });
  }
  if (!is_due()) return;
  house_.news.emplace_back(news::Moved{serial_, control::to_wire(report_)});
  step_.reset();
  criu_check_.reset();
}

// A failure is told at once, since the other host may be what the rest are waiting for. But a
// release, once begun, has to end before anything else can begin.
bool Mover::is_due() const {
  const auto is_awaited = [](const auto& entry) { return entry.second.is_awaited; };
  const bool is_done = !criu_check_ &&
                       std::none_of(residents_.begin(), residents_.end(), is_awaited) &&
                       std::none_of(arrivals_.begin(), arrivals_.end(), is_awaited);
  const auto* halt = std::get_if<step::Halt>(&*step_);
  const bool is_releasing = halt != nullptr && halt->step == control::HaltStep::kRelease;
  return is_done || (!report_.failure.empty() && !is_releasing);
}

bool Mover::process_ended(pid_t process, int wait_status) {
  if (criu_check_ && criu_check_->process() == process) {
    or_report([&] {
      try {
        static_cast<void>(criu_check_->result(wait_status));
      } catch (const Error& error) {
        fail(ErrorClass::kOther, "on {}: {}", machine::host_name(), error.what());
      }
    });
    criu_check_.reset();
    return true;
  }
  for (Lodgers* lodgers : {&residents_, &arrivals_}) {
    for (auto& entry : *lodgers) {
      Lodger& lodger = entry.second;
      if (lodger.porter && lodger.porter->process() == process) {
        or_report([&] { take_result(entry.first, lodger, wait_status); });
        return true;
      }
      if (lodger.child != process) continue;
      lodger.child = 0;
      lodger.cell.reset();
      if (step_ && std::holds_alternative<step::Resume>(*step_)) lodger.is_awaited = false;
      if (lodgers == &arrivals_ && report_.failure.empty()) {
        report_.failure = format("{} was killed as it arrived", rank_name(entry.first));
      }
      return false;
    }
  }
  return false;
}

}  // namespace weft::launch
