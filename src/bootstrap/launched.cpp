#include "bootstrap/launched.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <mutex>

#include "base/error.h"
#include "base/log.h"
#include "base/version.h"
#include "bootstrap/flush.h"
#include "bootstrap/question.h"

namespace weft::bootstrap {
namespace {

class Launched final : public Bootstrap, private Mooring {
 public:
  Launched(Identity identity, std::string socket_name, control::Channel agent,
           std::vector<Descriptor> files)
      : identity_(std::move(identity)),
        socket_name_(std::move(socket_name)),
        agent_(std::move(agent)),
        shared_file_(std::move(files[0])) {
    if (files.size() > 1) hold_lifeline(std::move(files[1]));
  }
  ~Launched() override { drop_lifeline(); }

  [[nodiscard]] const Identity& identity() const override { return identity_; }
  Descriptor take_shared_file() override { return std::move(shared_file_); }

  Mooring* mooring() override { return identity_.is_migratable ? this : nullptr; }

  void publish_card(std::string_view card) override {
    WEFT_ASSERT(card.size() <= control::kMaxCardBytes);
    if (!agent_.send(control::Card{std::string(card)})) fail_system("reach mpirun");
  }

  std::string card_of(int rank) override {
    return ask_mpirun(control::CardQuestion{identity_.job_id, rank},
                      identity_.survives_failures ? ErrorClass::kProcFailed : ErrorClass::kOther);
  }

  [[nodiscard]] control::Channel call_agent() const override {
    const std::unique_lock moored = await_mooring();
    return control::Channel::connect(socket_name_);
  }

  bool share_profile(const Descriptor& log) override {
    const int file = log.get();
    if (!agent_.send(control::ProfileLog{}, {&file, 1})) fail_system("give mpirun the profile");
    return true;
  }

  [[nodiscard]] bool has_agent() const override { return true; }
  bool try_tell_agent(const control::Message& message) override {
    const std::unique_lock moored(away_, std::try_to_lock);
    if (!moored || !is_agent_ready_for(POLLOUT) || !agent_.send(message)) return false;
    const auto* note = std::get_if<control::StallNote>(&message);
    if (note != nullptr && note->kind != control::StallNote::Kind::kOverdue) last_note_ = *note;
    return true;
  }
  std::optional<control::Message> try_hear_agent() override {
    const std::unique_lock moored(away_, std::try_to_lock);
    return moored && is_agent_ready_for(POLLIN) ? agent_.receive().message : std::nullopt;
  }

  [[noreturn]] void abort_job(int status, std::string_view message) override {
    flush_before_abort();
    const std::string text(message.substr(0, control::kMaxTextBytes));
    const std::unique_lock moored = await_mooring();
    if (!agent_.send(control::Abort{status, text})) report(message);
    _exit(control::exit_status_of(status));
  }

  void prepare_for_crash() override {}
  void report_crash(std::string_view packet) noexcept override {
    send(agent_.descriptor(), packet.data(), packet.size(), MSG_NOSIGNAL);
  }

 private:
  [[nodiscard]] bool is_agent_ready_for(short event) const {
    pollfd file{agent_.descriptor(), event};
    return getpid() == owner_ && poll(&file, 1, 0) > 0 && file.revents == event;
  }

  std::string ask_mpirun(const control::Message& question, ErrorClass refusal) override {
    return ask(call_agent(), question, refusal);
  }

  std::unique_lock<std::mutex> await_mooring() const {
    const bool can_be_away = identity_.is_migratable && getpid() == owner_;
    return can_be_away ? std::unique_lock(away_) : std::unique_lock<std::mutex>();
  }

  void cast_off() override {
    away_.lock();
    drop_lifeline();
    agent_ = {};
  }

  Descriptor moor(const std::string& socket_name) override {
    const std::unique_ptr<Bootstrap> claimed = try_claim_rank({socket_name, identity_.rank});
    if (!claimed) fail(ErrorClass::kOther, "another process has taken its place");
    auto& fresh = static_cast<Launched&>(*claimed);
    identity_.hosts = fresh.identity_.hosts;
    socket_name_ = socket_name;
    agent_ = std::move(fresh.agent_);
    lifeline_ = std::move(fresh.lifeline_);
    if (last_note_) static_cast<void>(agent_.send(*last_note_));
    away_.unlock();
    return fresh.take_shared_file();
  }

  void drop_lifeline() {
    if (lifeline_ && getpid() == owner_) fcntl(lifeline_.get(), F_SETFL, 0);
    lifeline_.reset();
  }

  void report_use(bool in_use) override {
    // A forked child that runs the program's exit handlers does not speak for the rank.
    if (in_use == in_use_ || getpid() != owner_) return;
    in_use_ = in_use;
    if (!agent_.send(control::InUse{in_use ? 1 : 0})) fail_system("reach mpirun");
  }

  // Has the kernel kill this process when the pipe closes, with no thread or handler here. The
  // launcher normally ends every process itself; this is for when all of it is killed at once.
  void hold_lifeline(Descriptor lifeline) {
    lifeline_ = std::move(lifeline);
    if (fcntl(lifeline_.get(), F_SETOWN, owner_) == 0 &&
        fcntl(lifeline_.get(), F_SETSIG, SIGKILL) == 0) {
      fcntl(lifeline_.get(), F_SETFL, O_ASYNC | O_NONBLOCK);
      char byte = 0;
      if (read(lifeline_.get(), &byte, 1) == 0) fail(ErrorClass::kOther, "mpirun has ended");
    }
  }

  Identity identity_;
  std::string socket_name_;
  control::Channel agent_;
  Descriptor shared_file_;
  Descriptor lifeline_;
  pid_t owner_ = getpid();
  bool in_use_ = true;
  std::optional<control::StallNote> last_note_;  // a new agent has to hear it too
  mutable std::mutex away_;                      // held from `cast_off` to `moor`
};

}  // namespace

std::unique_ptr<Bootstrap> try_claim_rank(const control::Contact& contact) {
  control::Channel agent = control::Channel::connect(contact.socket_name);
  if (!agent) {
    fail(ErrorClass::kOther,
         "rank {} cannot reach the mpirun that started it: {}\n"
         "Either that job has ended, or this process is in another network namespace.\n"
         "To run this program on its own, unset {}.",
         contact.rank, std::strerror(errno), control::kContactVariable);
  }
  const ucred launcher = agent.peer();
  control::Received answer;
  if ((launcher.uid == geteuid() || geteuid() == 0) &&
      agent.send(control::Hello{control::kProtocol, contact.rank, version()})) {
    answer = agent.receive();
  }
  if (answer.message && std::holds_alternative<control::Taken>(*answer.message)) return nullptr;

  const auto* welcome = answer.message ? std::get_if<control::Welcome>(&*answer.message) : nullptr;
  if (welcome == nullptr || contact.rank >= welcome->size) {
    fail(ErrorClass::kOther,
         "mpirun did not accept this process as rank {}\n"
         "A rank must run as the user who ran mpirun, and with the {} that it was given.",
         contact.rank, control::kContactVariable);
  }
  if (answer.files.empty()) {
    fail(ErrorClass::kOther,
         "rank {} could not receive the job's shared memory\n"
         "It may have too many open files: see `ulimit -n`.",
         contact.rank);
  }
  Identity identity{.rank = contact.rank,
                    .size = welcome->size,
                    .app_number = welcome->app_number,
                    .usable_cpus = welcome->usable_cpus,
                    .launcher_pid = launcher.pid,
                    .hosts = control::Hosts(welcome->host_of_rank),
                    .job_id = welcome->job_id,
                    .secret = welcome->secret,
                    .universe_size = welcome->universe_size,
                    .parent_port = welcome->parent_port,
                    .survives_failures = welcome->survives_failures,
                    .is_migratable = welcome->is_migratable};
  return std::make_unique<Launched>(std::move(identity), contact.socket_name, std::move(agent),
                                    std::move(answer.files));
}

}  // namespace weft::bootstrap
