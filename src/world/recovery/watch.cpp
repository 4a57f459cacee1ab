#include "world/recovery/watch.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/thread.h"
#include "control/net/socket.h"
#include "control/wire.h"
#include "machine/host.h"
#include "transport/directory.h"
#include "world/process.h"

namespace weft::world {
namespace {

// How long a collective may go on after a member's failure, unless it needs that member. Ranks that
// have all entered one finish it well within this, even if they share cores.
constexpr std::int64_t kCollectivesGraceMs = 100;

}  // namespace

Watch::Watch(Process& process) : process_(process) {
  start_thread("weft/failures", "hears of failed ranks", [this] { run(); }).detach();
}

control::Channel Watch::call_agent(const control::Message& message) {
  control::Channel agent = process_.launcher().call_agent();
  if (agent && agent.send(message)) return agent;
  if (errno != ECONNREFUSED && errno != ECONNRESET && errno != EPIPE) {
    const char* why = std::strerror(errno);
    process_.launcher().abort_job(
        1, format("rank {} on {} cannot reach mpirun, and so would not hear of failures: {}",
                  process_.identity().rank, machine::host_name(), why));
  }
  return {};
}

void Watch::send(const control::Motion& motion) noexcept { call_agent(motion); }

// An agent that has gone takes its ranks with it.
void Watch::run() noexcept {
  while (const control::Channel agent =
             call_agent(control::BulletinQuestion{process_.identity().rank})) {
    await_answer(agent);
    const control::Received received = agent.receive();
    const auto* answer =
        received.message ? std::get_if<control::Answer>(&*received.message) : nullptr;
    if (answer == nullptr) return;
    const auto bulletins = control::from_wire<std::vector<control::Bulletin>>(answer->text);
    WEFT_ASSERT(bulletins);
    for (const control::Bulletin& bulletin : *bulletins)
      std::visit([this](const auto& item) { this->take_in(item); }, bulletin.item);
    p2p::Endpoint::alert_all(process_.engine());
  }
}

void Watch::await_answer(const control::Channel& agent) {
  while (!graces_.empty()) {
    const std::int64_t left_ms = graces_.front().end_ms - control::net::monotonic_ms();
    if (left_ms <= 0) {
      process_.directory().troubles().set_overdue(graces_.front().failures);
      graces_.pop_front();
      p2p::Endpoint::alert_all(process_.engine());
    } else if (pollfd input{agent.descriptor(), POLLIN, 0};
               poll(&input, 1, static_cast<int>(left_ms)) > 0) {
      return;
    }
  }
}

// A bulletin may be for an earlier program that had this rank.
bool Watch::is_among(const control::Roll& roll) const {
  return control::place_in(roll, process_.identity().job_id, process_.identity().rank).has_value();
}

void Watch::take_in(const control::Casualties& casualties) {
  // Its host or its wrapper has been given up, and the others count on its silence.
  if (is_among(casualties.ranks)) kill(getpid(), SIGKILL);
  transport::Directory& directory = process_.directory();
  for (const control::RankRun& run : casualties.ranks) {
    for (int rank = run.first; rank < run.first + run.count; ++rank, ++failures_) {
      // One of another world gets its number now, in case this process is yet to meet it.
      const PeerId peer = directory.enter({{run.job_id, rank}});
      directory.troubles().shun(peer);
      process_.abandon(peer);
      directory.troubles().add_failed(peer);
    }
  }
  graces_.push_back({control::net::monotonic_ms() + kCollectivesGraceMs, failures_});
  const std::lock_guard guard(mutex_);
  if (!casualties.parent_port.empty()) bereaved_ports_.insert(casualties.parent_port);
}

void Watch::take_in(const control::Revocation& revocation) {
  if (is_among(revocation.members)) process_.directory().troubles().add_revoked(revocation.context);
}

void Watch::take_in(const control::Decision& decision) {
  const std::lock_guard guard(mutex_);
  if (is_among(decision.members)) decisions_.emplace(decision.context, decision);
}

std::optional<control::Decision> Watch::take_decision(group::ContextId context) {
  const std::lock_guard guard(mutex_);
  auto entry = decisions_.extract(context);
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

bool Watch::has_lost_child(std::string_view port) {
  const std::lock_guard guard(mutex_);
  return bereaved_ports_.contains(port);
}

}  // namespace weft::world
