#include "launch/host/ranks.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "base/error.h"
#include "base/version.h"
#include "control/shared_file.h"
#include "launch/move/mover.h"
#include "launch/process/descendants.h"
#include "launch/process/pipe.h"

namespace weft::launch {
namespace {

// Between batches of ranks the agent must answer them, and show that it lives.
constexpr Milliseconds kStartBatchMs = 50;

enum class Watched : std::uint32_t { kListener, kCaller, kHolder };

std::uint64_t key_of(Watched kind, int number) {
  return static_cast<std::uint64_t>(kind) << 32 | static_cast<std::uint32_t>(number);
}

// A script that runs one MPI program after another has only the name that it was started with. So a
// migratable job takes the same one on every host, where it can.
control::Listener listener_for(const order::Prepare& world, bool is_migratable) {
  std::optional<control::Listener> lasting;
  if (is_migratable) {
    const Secret digest = Secret().sign(format("{}", world.first_job_id));
    lasting = control::Listener::try_claim("weft-job-" + to_hex(digest.view().substr(0, 8)));
  }
  return lasting ? std::move(*lasting) : control::Listener();
}

}  // namespace

Ranks::Ranks(const order::Prepare& world, int host, const Inheritance& inheritance,
             std::vector<News>& news, Mover* mover)
    : world_(world),
      is_on_mpiruns_host_(world.map.hosts[host].is_local),
      plan_(make_plan(
          world.map, host,
          static_cast<int>(std::min<rlim_t>(inheritance.descriptor_limit.rlim_max, INT_MAX)),
          world.resumed_turn.has_value())),
      news_(news),
      mover_(mover),
      desk_(world_, host, news),
      listener_(listener_for(world, mover != nullptr)),
      spawner_(plan_, inheritance, listener_->name()),
      ranks_(plan_.ranks.size()) {
  watched_.add(listener_->descriptor(), key_of(Watched::kListener, 0));
  for (const std::string& note : plan_.notes) news_.emplace_back(news::Note{note});
}

std::optional<int> Ranks::local_of(int rank) const {
  const auto found = std::partition_point(plan_.ranks.begin(), plan_.ranks.end(),
                                          [&](const RankPlan& other) { return other.rank < rank; });
  if (found == plan_.ranks.end() || found->rank != rank) return std::nullopt;
  return found - plan_.ranks.begin();
}

control::CardQuestion Ranks::card_key(int local) const {
  return {world_.first_job_id + ranks_[local].programs - 1, rank_of(local)};
}

Lookout::Sighting Ranks::sight(int local) const {
  using diagnose::Standing;
  const Rank& rank = ranks_[local];
  const control::ProcessName name{world_.first_job_id + std::max(rank.programs - 1, 0),
                                  rank_of(local)};
  if (const std::optional<Holder>& holder = rank.holder) {
    if (!holder->in_use) return {name, Standing::kFinalized, holder->process};
    return {name, Standing::kRunning, holder->process,
            holder->channel ? &holder->channel : nullptr};
  }
  // A failure is about to end the job with a better report.
  if (rank.has_ended) return {name, suspect_ ? Standing::kRunning : Standing::kEnded};
  return {name, rank.programs == 0 ? Standing::kStarting : Standing::kFinalized, rank.child};
}

void Ranks::allow_start(bool are_held) {
  is_starting_ = true;
  are_held_ = are_held && listener_;
  if (are_held_) watched_.remove(listener_->descriptor());
}

void Ranks::release() {
  if (std::exchange(are_held_, false) && listener_)
    watched_.add(listener_->descriptor(), key_of(Watched::kListener, 0));
}

std::vector<news::RankProcess> Ranks::processes() const {
  std::vector<news::RankProcess> processes;
  for (int local = 0; local < size(); ++local) {
    processes.push_back(
        {rank_of(local), ranks_[local].child, plan_.programs[plan_.ranks[local].app_number].file});
  }
  return processes;
}

void Ranks::cancel_start() {
  is_starting_ = false;
  started_ = size();
}

bool Ranks::start_some(Capture& capture, Feed& feed) {
  if (!is_starting_) return false;
  try {
    const Milliseconds pause = from_now(kStartBatchMs);
    while (started_ < size() && now_ms() < pause) start_rank(started_++, capture, feed);
    inquest_.begin();
    if (started_ < size()) return true;
    news_.emplace_back(news::Started{world_.world, {}, processes()});
  } catch (const std::exception&) {
    news_.emplace_back(news::Started{world_.world, current_verdict()});
    has_failed_ = true;
  }
  cancel_start();
  return true;
}

void Ranks::start_rank(int local, Capture& capture, Feed& feed) {
  const int rank = rank_of(local);
  const RankOutput output =
      capture.open_rank(world_.first_source + 2 * rank, world_.map.output, mover_ == nullptr);
  // On mpirun's host the rank reads mpirun's own input, so what it leaves is there for the shell.
  const bool reads = world_.map.stdin_rank == rank;
  Descriptor fed;
  if (reads && mover_ != nullptr) {
    fed = feed.open_with("");
    feed.go_on();
  } else if (reads && !is_on_mpiruns_host_) {
    fed = feed.open();
  }
  const int input = fed ? fed.get() : reads ? STDIN_FILENO : Spawner::kNoInput;
  const std::array streams{input, output.out.get(), output.error.get()};
  const auto start = [&](const Cell* cell) { return spawner_.start(local, streams, cell); };
  ranks_[local].child = mover_ != nullptr
                            ? mover_->start_rank(world_, plan_.ranks[local], streams, start)
                            : start(nullptr);
  ++live_processes_;
  if (const std::optional<Failure> failure = spawner_.start_failure(local)) throw Failure(*failure);
}

void Ranks::adopt(int local, pid_t child) {
  ranks_[local].child = child;
  ranks_[local].programs = world_.resumed_turn.value();
  ++started_;
  ++live_processes_;
}

void Ranks::add_waits(std::vector<pollfd>& waits, Milliseconds& deadline) const {
  waits.push_back({watched_.descriptor(), POLLIN});
  if (suspect_) deadline = std::min(deadline, suspect_->deadline);
  deadline = std::min(deadline, lookout_.deadline());
  if (is_starting_ || (have_ended() && !has_told_end_)) deadline = 0;
}

void Ranks::serve() {
  for (const std::uint64_t key : watched_.ready()) {
    const int number = static_cast<int>(key & 0xffffffff);
    switch (static_cast<Watched>(key >> 32)) {
      case Watched::kListener:
        accept_callers();
        break;
      case Watched::kCaller:
        hear_caller(number);
        break;
      case Watched::kHolder:
        check_holder(number);
        break;
    }
  }
  if (suspect_ && now_ms() >= suspect_->deadline) convict(std::nullopt);
  lookout_.serve();
  if (have_ended()) profiles_.tell();
  if (have_ended() && !std::exchange(has_told_end_, true))
    news_.emplace_back(news::Ended{world_.world});
}

void Ranks::stop_listening() {
  listener_.reset();
  callers_.clear();
}

void Ranks::signal_known(int signal) const {
  for (const Rank& rank : ranks_) {
    if (rank.child != 0) kill(rank.child, signal);
    if (rank.holder && rank.holder->watch) kill(rank.holder->process, signal);
  }
}

void Ranks::kill_unfinished() const {
  std::vector<pid_t> children;
  for (const Rank& rank : ranks_) {
    if (rank.child != 0) children.push_back(rank.child);
  }
  if (live_processes_ > 0 && listener_) {
    kill_family(children, format("{}={}:", control::kContactVariable, listener_->name()));
  }
  signal_known(SIGKILL);
}

void Ranks::signal_ranks(int signal) const {
  for (const Rank& rank : ranks_) {
    const pid_t process = rank.holder ? rank.holder->process : rank.child;
    if (process != 0) kill(process, signal);
  }
}

void Ranks::accept_callers() {
  while (control::Channel channel = listener_->try_accept()) {
    const int descriptor = channel.descriptor();
    watched_.add(descriptor, key_of(Watched::kCaller, descriptor));
    callers_.emplace(descriptor, std::move(channel));
    hear_caller(descriptor);
  }
}

void Ranks::hear_caller(int descriptor) {
  const auto caller = callers_.find(descriptor);
  if (caller == callers_.end()) return;
  const control::Received received = caller->second.receive();
  if (!received.message && !received.ended) return;
  control::Channel channel = std::move(caller->second);
  callers_.erase(caller);
  if (!received.message) return;
  if (const auto* hello = std::get_if<control::Hello>(&*received.message)) {
    if (const auto local = local_of(hello->rank)) answer(*local, std::move(channel), *hello);
  } else {
    watched_.remove(descriptor);
    const auto* enrol = std::get_if<control::Enrol>(&*received.message);
    if (enrol != nullptr && mover_ != nullptr) return mover_->enrol(*enrol, std::move(channel));
    desk_.ask(std::move(channel), *received.message);
  }
}

void Ranks::answer(int local, control::Channel channel, const control::Hello& hello) {
  const bool is_our_version = hello.protocol == control::kProtocol && hello.release == version();
  if (!is_our_version) record(rank_has_other_version(hello.rank, hello.release, hello.protocol));
  check_holder(local);  // it may have ended a moment ago
  Rank& rank = ranks_[local];
  if (!is_our_version || (suspect_ && suspect_->local == local)) {
    // The job is about to end with one message, and this process need not add its own.
    watched_.remove(channel.descriptor());
    unanswered_.push_back(std::move(channel));
    return;
  }

  const pid_t process = channel.peer().pid;
  // The holder itself is back after MPI_Finalize and exec.
  if (rank.holder && rank.holder->process == process && !rank.holder->channel) {
    drop_holder(local);
  }
  if (rank.holder || (rank.has_ended && rank.programs > 0)) {
    static_cast<void>(channel.send(control::Taken{}));  // if it has gone, nothing is lost
  } else {
    welcome(local, std::move(channel), process);
  }
}

void Ranks::welcome(int local, control::Channel channel, pid_t process) {
  Rank& state = ranks_[local];
  SharedFile& shared = shared_files_[state.programs];
  if (!shared.file) shared.file = control::make_shared_file();
  std::vector<int> files{shared.file.get()};

  Holder holder{process, process == state.child, true, std::move(channel)};
  Descriptor their_lifeline;
  if (!holder.is_child) {
    // The connection is no sure sign of life: a forked child may keep it open.
    holder.watch = ProcessWatch(process);
    if (holder.watch) watched_.add(holder.watch.descriptor(), key_of(Watched::kHolder, local));
    Pipe lifeline = Pipe::open(format("admit rank {}", rank_of(local)));
    their_lifeline = std::move(lifeline.reader);
    holder.lifeline = std::move(lifeline.writer);
    files.push_back(their_lifeline.get());
  }
  watched_.change_key(holder.channel.descriptor(), key_of(Watched::kHolder, local));
  // If it has died meanwhile, that is found as for any holder.
  if (!holder.channel.send(welcome_message(local), files) && errno != EPIPE &&
      errno != ECONNRESET) {
    fail_system(format("pass shared memory to rank {}", rank_of(local)));
  }

  inquest_.forget(rank_of(local));
  state.holder = std::move(holder);
  ++live_processes_;
  if (++shared.takers == size()) shared_files_.erase(state.programs);
  if (++state.programs > (leader_ ? leader_->programs : 0)) {
    const Lead lead{world_.world, rank_of(local), state.programs};
    news_.emplace_back(lead);
    follow(lead);
  }
}

control::Welcome Ranks::welcome_message(int local) const {
  const JobMap& map = world_.map;
  const int turn = ranks_[local].programs;
  control::Welcome message{.size = map.size(),
                           .app_number = plan_.ranks[local].app_number,
                           .usable_cpus = plan_.usable_cpus,
                           .universe_size = map.universe_size,
                           .job_id = world_.first_job_id + turn,
                           .secret = world_.seed.sign(format("program {}", turn)),
                           .parent_port = turn == 0 ? world_.parent_port : "",
                           .survives_failures = world_.survives_failures,
                           .is_migratable = mover_ != nullptr};
  if (map.hosts.size() > 1) {
    for (const MappedRank& rank : map.ranks) message.host_of_rank.push_back(rank.host);
  }
  return message;
}

void Ranks::follow(const Lead& lead) {
  if (leader_ && leader_->programs >= lead.programs) return;
  leader_ = lead;
  for (int local = 0; local < size(); ++local) check_attendance(local);
}

}  // namespace weft::launch
