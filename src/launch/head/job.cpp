#include "launch/head/job.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "diagnose/stall/report.h"
#include "launch/debugger/process_table.h"
#include "launch/head/chorus.h"
#include "launch/head/detective.h"
#include "launch/head/guest.h"
#include "launch/head/input.h"
#include "launch/head/names.h"
#include "launch/head/worlds.h"
#include "launch/move/move_requests.h"
#include "launch/process/guard.h"
#include "launch/profile/collector.h"
#include "launch/reception/reception.h"
#include "launch/reception/status.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

// After one rank fails, the others may be about to say why: often only rank 0 prints the usage.
constexpr Milliseconds kSettleMs = 250;
// The most grace that the survivors of a failure get.
constexpr Milliseconds kFailureGraceMs = 750;
// For a slow reader to take the last output of a job that was told to end.
constexpr Milliseconds kLastOutputMs = 500;
// In place of an agent's number.
constexpr int kFromGuest = -2;

order::Begin begin_order(const Settings& settings, const Output& output) {
  const mode_t mask = umask(0);
  umask(mask);
  return {0, {settings.network_timeout_ms, settings.ports}, output.screen(), mask};
}

class Job {
 public:
  Job(const JobSpec& spec, const Settings& settings, const Guarded& process)
      : process_(process),
        agent_(process.inheritance),
        roster_(agent_, begin_order(settings, output_)),
        worlds_(spec, agent_, roster_, output_),
        moves_(director_, reception_, spec.checkpoints, move_owner()),
        grace_ms_(settings.grace_ms) {
    offer_status(reception_, detective_, process.guard);
  }

  int run(const JobMap& map, const Settings& settings, ProcessTable& table) {
    table_ = &table;
    profile_ = ProfileCollector::start(map, settings);
    grace_ms_ = map.grace_ms;
    timeout_ms_ = map.timeout_ms;
    if (timeout_ms_ > 0) timeout_ = from_now(timeout_ms_);
    for (const std::string& note : map.notes) output_.say(note);
    if (moves_.try_restart(map)) return run();
    worlds_.launch_first(map, ProcessTable::is_awaited(),
                         [this](const std::optional<Verdict>& failure) {
                           if (failure) return fail(*failure);
                           table_->hand_over();
                           process_.start_errand();
                         });
    return run();
  }

  int run(Descriptor guest) {
    guest_.emplace(std::move(guest));
    const int status = run();
    guest_->see_off(status, has_cut_work_short_);
    return status;
  }

 private:
  // Each ends at `phase_end_`, or as soon as no process is left. The order is that of a job's life.
  enum class Phase : std::uint8_t {
    kRunning,
    kFinishing,    // the ranks are done, but perhaps not all that they started
    kSettling,     // a rank has failed
    kTerminating,  // all were signalled, and have their grace time
    kKilling,
    kFlushing,  // only output remains
  };

  MoveRequests::Owner move_owner() {
    const auto kill = [this](const Verdict& cause) {
      if (conclude(cause)) kill_all();
    };
    return {[this](const std::string& text) { output_.say(text); }, kill,
            [this](const Signal& signal) { end_on(signal); }};
  }

  int run() {
    for (;; wait()) {
      serve();
      if (is_over())
        return status_.value_or(lost_output_ || output_.has_lost_a_file() ? kStatusFailure : 0);
    }
  }

  void wait() {
    std::vector<pollfd> waits{{process_.signals.descriptor(), POLLIN}};
    Milliseconds deadline = std::min(phase_end_, timeout_);
    output_.add_waits(waits, deadline);
    if (phase_ != Phase::kFlushing) agent_.add_waits(waits, deadline);
    deadline = std::min(deadline, detective_.deadline());
    if (phase_ == Phase::kRunning) {
      if (!director_.is_busy()) input_.add_waits(waits, deadline);
      deadline = std::min(deadline, director_.deadline());
      names_.add_waits(waits);
    }
    if (guest_) guest_->add_waits(waits);
    reception_.add_waits(waits, deadline);
    wait_for(waits, deadline);
  }

  void serve() {
    take_signals();
    if (phase_ != Phase::kFlushing) agent_.serve();
    take_news();
    if (guest_) serve_guest();
    reception_.serve();
    if (phase_ == Phase::kRunning) serve_running();
    if (phase_ != Phase::kRunning) director_.abandon(status_.value_or(0) != 0);
    if (now_ms() >= timeout_) time_out();
    or_fail([&] {
      if (const auto deadlock = detective_.serve(phase_ == Phase::kRunning && !status_))
        fail(*deadlock);
    });
    if (now_ms() >= phase_end_) end_phase();
    for (const Downward& order : output_.serve()) agent_.obey(order);
  }

  void serve_running() {
    moves_.serve();
    // What a rank gets while it is being moved could go to the copy that is left behind.
    if (!director_.is_busy()) {
      for (const int signal : std::exchange(held_signals_, {})) tell_all(order::Pass{signal});
      if (const std::optional<Downward> piece = input_.serve()) agent_.obey(*piece);
    }
    or_fail([&] { names_.serve(); });
    if (worlds_.have_ended() && (!guest_ || guest_->state() != Guest::State::kPresent)) {
      if (const std::optional<Verdict> verdict = worlds_.verdict_on_losses()) conclude(*verdict);
      enter(Phase::kFinishing, kNever);
      tell_all(order::Finish{grace_ms_});
    }
  }

  void serve_guest() {
    for (const news::Ask& ask : guest_->serve()) or_fail([&] { hear(kFromGuest, ask); });
    // Whoever started it learns how it ended.
    if (guest_->state() == Guest::State::kVanished) fail({kStatusFailure, ""});
  }

  template <typename Step>
  void or_fail(const Step& step) {
    try {
      step();
    } catch (const std::exception&) {
      fail(current_verdict());
    }
  }

  void take_news() {
    for (std::vector<Upward> batch; !(batch = agent_.take_news()).empty();) {
      for (const Upward& message : batch) {
        or_fail([&] {
          std::visit([&](const auto& item) { this->hear(message.from, item); }, message.news);
        });
      }
    }
  }

  template <typename OfAWorld>
  void hear(int agent, const OfAWorld& item) {
    worlds_.hear(agent, item);
  }
  void hear(int agent, const news::Started& started) {
    if (started.world == 0 && table_ != nullptr) table_->add(started.processes);
    worlds_.hear(agent, started);
  }
  void hear(int agent, const news::Printed& printed) { output_.hear(agent, printed); }
  void hear(int /*agent*/, const news::Drained& drained) { output_.hear(drained); }
  void hear(int agent, const news::Quiet& quiet) { detective_.hear(agent, quiet); }
  void hear(int /*agent*/, const news::Overdue& overdue) { detective_.hear(overdue); }
  void hear(int /*agent*/, const news::States& states) { detective_.hear(states); }
  void hear(int agent, const news::WantInput& /*want*/) { input_.want(agent); }

  void hear(int /*agent*/, const diagnose::RankProfile& rank) {
    if (profile_) profile_->hear(rank);
  }
  void hear(int /*agent*/, const diagnose::TracePiece& piece) {
    if (profile_) profile_->hear(piece);
  }
  void hear(int agent, const news::Moved& moved) { director_.hear(agent, moved); }

  void hear(int /*agent*/, const news::Note& note) {
    if (notes_.insert(note.text).second) output_.say(note.text);
  }

  void hear(int /*agent*/, const news::Reached& reached) {
    roster_.hear(reached);
    worlds_.host_reached();
  }

  void hear(int /*agent*/, const news::Lost& lost) {
    if (director_.excuses(lost.agent, lost.text)) return;
    if (try_go_on_without(lost.agent, {kStatusFailure, lost.text})) return;
    const bool was_reached = roster_.is_reached(lost.agent);
    if (!roster_.give_up(lost.agent)) return;
    if (was_reached) return fail({kStatusFailure, lost.text});
    worlds_.host_lost(lost);
  }

  // False unless the job survives the loss of that agent's host.
  bool try_go_on_without(int agent, const Verdict& cause) {
    if (agent <= 0 || phase_ > Phase::kFinishing) return false;
    if (!worlds_.survive_failures()) {
      // Its spawned ranks have all ended.
      if (worlds_.need(agent)) return false;
      if (roster_.is_reached(agent)) {
        output_.say(cause.text + "\nNo rank runs there, so the job goes on without it.");
      }
    }
    if (roster_.is_reached(agent)) worlds_.go_on_without_host(agent, cause);
    return roster_.is_lost(agent);
  }

  void hear(int /*agent*/, const news::Casualty& casualty) {
    take_signals();  // a rank that died of a signal to the whole group is no news
    if (phase_ == Phase::kRunning) worlds_.go_on_without(casualty);
  }

  void hear(int agent, const news::Failed& failed) {
    if (director_.excuses(agent, failed.failure.text)) return;
    if (!failed.world && try_go_on_without(agent, failed.failure)) return;
    const std::optional<Verdict> verdict = worlds_.verdict_on(failed);
    if (verdict && !status_) chorus_.follow(failed);
    if (verdict) fail(*verdict);
  }

  void hear(int /*agent*/, const news::LastWords& words) { chorus_.hear(words); }

  void hear(int agent, const news::Ask& ask) {
    const auto reply = [this, agent, world = ask.world,
                        ticket = ask.ticket](const control::Answer& answer) {
      if (agent == kFromGuest && guest_) return guest_->tell(answer);
      agent_.obey({agent, order::Reply{world, ticket, answer}});
    };
    if (const auto* name = std::get_if<control::NameQuestion>(&ask.question))
      return reply(names_.answer(*name));
    if (phase_ != Phase::kRunning) return reply({false, "the job is ending"});
    worlds_.spawn(std::get<control::SpawnQuestion>(ask.question),
                  [reply](const std::optional<Verdict>& failure) {
                    reply({!failure, failure ? failure->text : ""});
                  });
  }

  void tell_all(Order order) { agent_.obey({kEveryAgent, std::move(order)}); }

  bool is_over() {
    if (phase_ != Phase::kFlushing && agent_.try_close()) {
      take_news();
      flush();
    }
    const bool is_flushed = phase_ == Phase::kFlushing && output_.is_flushed();
    if (check_output()) return is_over();
    return is_flushed || (phase_ == Phase::kFlushing && now_ms() >= phase_end_);
  }

  // Phases never go back.
  bool enter(Phase phase, Milliseconds duration_ms) {
    if (phase <= phase_) return false;
    phase_ = phase;
    phase_end_ = from_now(duration_ms);
    return true;
  }

  void end_phase() {
    if (phase_ == Phase::kSettling) {
      terminate(SIGTERM, std::min(grace_ms_, kFailureGraceMs));
    } else if (phase_ == Phase::kTerminating) {
      kill_all();
    }
  }

  void fail(const Verdict& cause) {
    if (status_) return;
    take_signals();  // a rank that died of a signal to the whole group is not to blame
    if (conclude(cause) && enter(Phase::kSettling, kSettleMs)) tell_all(order::Finish{grace_ms_});
  }

  void terminate(int signal, Milliseconds grace_ms, bool group_has_it = false) {
    if (enter(Phase::kTerminating, grace_ms))
      tell_all(order::Terminate{signal, grace_ms, group_has_it});
  }

  void kill_all() {
    if (enter(Phase::kKilling, kNever)) tell_all(order::Kill{});
  }

  void flush() {
    const std::string summary = profile_ ? profile_->finish(status_.value_or(0) == 0) : "";
    enter(Phase::kFlushing, output_patience_ms_);
    if (!status_) timeout_ = kNever;  // it succeeded in time, and only its reader is slow
    output_.close_sources();
    if (profile_) output_.say(summary);
    if (profile_ && profile_->has_lost_a_file() && status_.value_or(0) == 0)
      status_ = kStatusFailure;
    if (!last_words_.empty()) output_.say(last_words_ + chorus_.closing_line());
  }

  // The first cause sets the exit status. Its text comes after all of the ranks' output.
  bool conclude(const Verdict& cause) {
    if (status_) return false;
    status_ = cause.status;
    last_words_ = cause.text;
    has_cut_work_short_ = !worlds_.have_ended();
    return true;
  }

  // For a cause from outside the job, which is told at once and does not wait for a slow reader.
  void interrupt(const Verdict& cause, Milliseconds output_patience_ms = kLastOutputMs) {
    if (conclude({cause.status, ""}) && !cause.text.empty()) output_.say(cause.text);
    output_patience_ms_ = std::min(output_patience_ms_, output_patience_ms);
    if (phase_ == Phase::kFlushing) {
      phase_end_ = std::min(phase_end_, from_now(output_patience_ms_));
    }
  }

  void time_out() {
    timeout_ = kNever;
    interrupt({kStatusTimeout, format("the job has reached its time limit of {:g} s; ending it",
                                      static_cast<double>(timeout_ms_) / 1000)});
    if (phase_ != Phase::kRunning) return terminate(SIGTERM, grace_ms_);
    detective_.ask([this](const diagnose::Snapshot& snapshot, bool /*is_deadlock*/) {
      if (diagnose::has_started_mpi(snapshot)) output_.say(diagnose::status_report(snapshot));
      terminate(SIGTERM, grace_ms_);
    });
  }

  // True if it found a new error.
  bool check_output() {
    const int error = output_.error();
    if (error == 0 || std::exchange(lost_output_, true)) return false;
    if (error != EPIPE) {
      output_.say(format("cannot write the job's output: {}", std::strerror(error)));
    } else if (conclude({kStatusSignal + SIGPIPE, ""})) {
      // The reader has had enough, as `head` does. Any other program would die here in silence.
      terminate(SIGTERM, std::min(grace_ms_, kFailureGraceMs));
    }
    return true;
  }

  void take_signals() {
    while (const std::optional<Signal> signal = process_.signals.try_take()) {
      const int number = signal->number;
      if (number == SIGCHLD) {
        agent_.reap();
      } else if (phase_ == Phase::kRunning && moves_.take(*signal)) {
        continue;
      } else if (is_ending_signal(number)) {
        end_on(*signal);
      } else if (process_.is_guards_death(*signal)) {
        interrupt({kStatusFailure, ""}, 0);
        kill_all();
      } else if (process_.is_end_of_errand(*signal)) {
        if (ProcessTable::is_awaited()) tell_all(order::Release{0});
      } else if (number == SIGWINCH) {
        tell_all(order::Resize{output_.screen()});
      } else if (number == SIGTSTP || number == SIGCONT || process_.is_for_the_ranks(*signal)) {
        pass(number == SIGTSTP ? SIGSTOP : number);
      }
    }
  }

  void pass(int signal) {
    if (director_.is_busy()) return held_signals_.push_back(signal);
    tell_all(order::Pass{signal});
  }

  void end_on(const Signal& signal) {
    // A guest, such as an interpreter, may take Ctrl-C in its stride.
    if (guest_ && signal.from_keyboard && worlds_.have_ended()) return;
    interrupt({kStatusSignal + signal.number,
               format("mpirun got {}; ending the job", signal_name(signal.number))});
    // Only a second key press means "now": `timeout` and batch systems send one signal twice.
    if (signal.from_keyboard && phase_ == Phase::kTerminating) return kill_all();
    terminate(signal.number, grace_ms_, signal.from_keyboard);
  }

  const Guarded& process_;
  Output output_;
  Agent agent_;
  Roster roster_;
  Worlds worlds_;
  Detective detective_{agent_, worlds_, output_};
  Input input_;
  Names names_;
  Chorus chorus_;
  Reception reception_{process_.guard};
  Director director_{agent_, roster_, worlds_, input_};
  MoveRequests moves_;
  std::vector<int> held_signals_;
  std::optional<Guest> guest_;
  std::unique_ptr<ProfileCollector> profile_;
  ProcessTable* table_ = nullptr;  // null in a guest's job
  std::set<std::string> notes_;
  Milliseconds grace_ms_;
  Milliseconds timeout_ms_ = 0;
  Milliseconds timeout_ = kNever;
  Phase phase_ = Phase::kRunning;
  Milliseconds phase_end_ = kNever;
  Milliseconds output_patience_ms_ = kNever;
  std::optional<int> status_;
  std::string last_words_;
  bool has_cut_work_short_ = false;
  bool lost_output_ = false;
};

}  // namespace

int run_job(const JobSpec& spec, const JobMap& map) {
  ProcessTable table(map);
  const auto run = [&](const Guarded& process) {
    const Settings settings = map.settings();
    return Job(spec, settings, process).run(map, settings, table);
  };
  return run_guarded(run, [&] { table.publish(); });
}

int run_job_for_guest() {
  // The guest's other files must not be kept open from here.
  for (const std::string& name : machine::names_in("/proc/self/fd")) {
    const int number = whole_number(name).value_or(0);
    if (number > control::kGuestDescriptor) close(number);
  }
  const pid_t child = fork();
  if (child < 0) fail_system("start mpirun");
  if (child > 0) return 0;
  return run_guarded([](const Guarded& process) {
    const JobSpec spec;
    return Job(spec, Settings::from_environment(), process)
        .run(Descriptor(control::kGuestDescriptor));
  });
}

}  // namespace weft::launch
