#include "bootstrap/foreign/foreign.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "bootstrap/flush.h"
#include "bootstrap/foreign/detection.h"
#include "bootstrap/foreign/meeting.h"
#include "bootstrap/own_launcher.h"
#include "bootstrap/singleton.h"
#include "control/message.h"
#include "machine/host.h"

namespace weft::bootstrap {
namespace {

// For the launcher to read this rank's last output, and then to kill it.
constexpr int kDrainPatienceMs = 500;
constexpr int kKillPatienceMs = 2000;

// A launcher that is told to end the job drops what it has not read.
void await_reader(int stream) {
  struct stat facts {};
  if (fstat(stream, &facts) != 0 || !S_ISFIFO(facts.st_mode)) return;
  int unread = 0;
  for (int waited_ms = 0; waited_ms < kDrainPatienceMs; ++waited_ms) {
    if (ioctl(stream, FIONREAD, &unread) != 0 || unread == 0) return;
    usleep(1000);
  }
}

[[noreturn]] void end_job(Exchange& exchange, int code) {
  await_reader(STDOUT_FILENO);
  await_reader(STDERR_FILENO);
  exchange.abort(control::exit_status_of(code));
  _exit(control::exit_status_of(code));
}

class Foreign final : public Bootstrap {
 public:
  Foreign(ForeignLauncher launcher, Meeting meeting)
      : launcher_(std::move(launcher)), meeting_(std::move(meeting)) {
    meeting_.identity.launcher_pid = launcher_.pid;
    current = this;
    on_exit([](int status, void*) { exit_status = status; }, nullptr);
  }
  ~Foreign() override { current = nullptr; }

  [[nodiscard]] const Identity& identity() const override { return meeting_.identity; }
  Descriptor take_shared_file() override { return std::move(meeting_.shared_file); }

  void publish_card(std::string_view card) override {
    const std::lock_guard lock(mutex_);
    put_bytes(*launcher_.exchange, "address", card);
    launcher_.exchange->fence();
  }
  std::string card_of(int rank) override {
    const std::lock_guard lock(mutex_);
    if (has_exited_) fail(ErrorClass::kOther, "this process is ending");
    return get_bytes(*launcher_.exchange, rank, "address");
  }

  // There is no one place to print it once, so each host does.
  [[noreturn]] void abort_job(int status, std::string_view message) override {
    flush_before_abort();
    const Descriptor voice = take_voice();
    if (!voice) usleep(kKillPatienceMs * 1000);
    report(message);
    end_job(*launcher_.exchange, status);
  }

  void report_crash(std::string_view packet) noexcept override {
    // The name stays taken until this process has died.
    if (take_voice().release() < 0) usleep(kKillPatienceMs * 1000);
    Bootstrap::report_crash(packet);
    await_reader(STDERR_FILENO);
  }

  // A launcher takes one farewell, and MPI may be started again until the process ends.
  void take_leave() noexcept {
    if (getpid() != owner_) return;
    if (in_use_ && identity().size > 1) {
      abort_job(exit_status != 0 ? exit_status : 1,
                format("rank {} on {} exited without calling MPI_Finalize", identity().rank,
                       machine::host_name()));
    }
    finalize();
  }

  static inline Foreign* current = nullptr;
  static inline int exit_status = 0;

 private:
  void report_use(bool in_use) override {
    if (getpid() == owner_ && in_use_.exchange(in_use) != in_use)
      launcher_.exchange->set_in_use(in_use);
  }

  // This process's own mpirun keeps a name for its host, and the launcher for the job's other
  // hosts.
  std::string ask_mpirun(const control::Message& question, ErrorClass refusal) override {
    using Action = control::NameQuestion::Action;
    const auto* name = std::get_if<control::NameQuestion>(&question);
    if (name == nullptr || identity().hosts.count() == 1)
      return ask_own_launcher(question, refusal);
    const std::string key = "weft-" + to_hex(Secret().sign(name->service).view().substr(0, 16));
    std::string known;
    try_name_service([&](Exchange& names) { known = from_hex(names.look_up(key)).value_or(""); });
    if (!known.empty() && name->action == Action::kLookUp) return known;
    if (!known.empty() && name->action == Action::kPublish) {
      fail(refusal, "the service \"{}\" is published already", printable(name->service));
    }
    std::string answer = ask_own_launcher(question, refusal);
    if (name->action == Action::kUnpublish && !known.empty()) {
      try_name_service([&](Exchange& names) { names.unpublish(key); });
    } else if (name->action == Action::kPublish &&
               2 * name->port.size() <= Exchange::kMaxValueBytes) {
      try_name_service([&](Exchange& names) { names.publish(key, to_hex(name->port)); });
    }
    return answer;
  }

  template <typename Step>
  void try_name_service(const Step& step) {
    const std::lock_guard lock(mutex_);
    try {
      step(*launcher_.exchange);
    } catch (const Error&) {  // it has no such name, or no such service
    }
  }

  void finalize() noexcept {
    const std::lock_guard lock(mutex_);
    has_exited_ = true;
    try {
      launcher_.exchange->finalize();
    } catch (const Error&) {  // the launcher has gone, and this rank's work is done
    }
  }

  [[nodiscard]] Descriptor take_voice() const noexcept {
    try {
      return try_claim_name(voice_name_);
    } catch (const Error&) {
      return {};
    }
  }

  ForeignLauncher launcher_;
  Meeting meeting_;
  std::string voice_name_ = format("weft-abort-{:016x}", meeting_.identity.job_id);
  std::mutex mutex_;  // for the exchange, but for its last resort
  pid_t owner_ = getpid();
  std::atomic<bool> in_use_ = true;
  bool has_exited_ = false;
};

// After the program's exit handlers, which may still use MPI.
[[gnu::destructor]] void leave_foreign_job() {
  if (Foreign::current != nullptr) Foreign::current->take_leave();
}

}  // namespace

std::unique_ptr<Bootstrap> try_join_foreign_job() {
  // A launcher cannot be greeted twice, and the call that reports a failure comes here again.
  static std::optional<Error> refusal;
  if (refusal) throw Error(*refusal);
  ForeignLauncher launcher;
  try {
    launcher = open_foreign_launcher();
  } catch (const Error& error) {
    refusal = error;
    throw;
  }
  if (!launcher.exchange) return launcher.is_nested ? make_singleton() : nullptr;
  try {
    Meeting meeting = meet(*launcher.exchange, own_host_key());
    return std::make_unique<Foreign>(std::move(launcher), std::move(meeting));
  } catch (const Error& error) {
    // The other ranks wait for this one, so no error handler may carry on.
    flush_before_abort();
    report(format("rank {} on {} cannot join its job: {}", launcher.exchange->facts().rank,
                  machine::host_name(), error.what()));
    end_job(*launcher.exchange, 1);
  }
}

void refuse_bare_srun() {
  const int tasks = whole_number(variable_or_empty("SLURM_STEP_NUM_TASKS")).value_or(1);
  // Below Weft's mpirun the tasks are its agents. With --pty only one has a terminal, and its shell
  // passes the variable on to the tasks of any later srun.
  if (tasks <= 1 || !variable_or_empty("WEFT_RANK").empty()) return;
  if (!variable_or_empty("SLURM_PTY_PORT").empty() &&
      Descriptor(open("/dev/tty", O_RDONLY | O_CLOEXEC)))
    return;
  fail(ErrorClass::kOther,
       "srun has started {} tasks with no way to find each other\n"
       "Add --mpi=pmi2 or --mpi=pmix to srun, or use mpirun in its place.\n"
       "If each task is meant to be a job of one rank, unset SLURM_STEP_NUM_TASKS in it.",
       tasks);
}

}  // namespace weft::bootstrap
