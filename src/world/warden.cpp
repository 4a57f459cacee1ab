#include "world/warden.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "base/error.h"
#include "base/log.h"
#include "base/thread.h"
#include "control/wire.h"
#include "machine/host.h"
#include "world/process.h"

namespace weft::world {

Warden::Warden(Process& process, bootstrap::Mooring& mooring)
    : process_(process), mooring_(mooring) {
  process.engine().enable_threads();
  enrol();
  start_thread("weft/warden", "halts a migratable rank", [this] { run(); }).detach();
}

void Warden::set_in_use(bool in_use) {
  const std::lock_guard guard(mutex_);
  is_in_use_ = in_use;
}

void Warden::pin() {
  const std::lock_guard guard(mutex_);
  is_pinned_ = true;
}

void Warden::enrol() {
  const bootstrap::Identity& identity = process_.identity();
  line_ = process_.launcher().call_agent();
  if (!line_ || !line_.send(control::Enrol{identity.rank, identity.job_id})) {
    fail_system("reach mpirun");
  }
}

void Warden::run() noexcept {
  try {
    while (obey_next()) {
    }
    if (is_muted_) fail(ErrorClass::kOther, "mpirun has ended");
    let_go();
  } catch (...) {
    // The program's threads may hold anything, so nothing is flushed.
    report(format("rank {} on {} cannot go on after it was halted: {}", process_.identity().rank,
                  machine::host_name(), current_error().what()));
    _exit(1);
  }
}

bool Warden::obey_next() {
  if (is_halted_ && !is_muted_) {
    pollfd order{line_.descriptor(), POLLIN};
    while (poll(&order, 1, process_.advance_held() ? 0 : 1) == 0) {
    }
  }
  control::Received received = line_.receive();
  const auto* halt = received.message ? std::get_if<control::Halt>(&*received.message) : nullptr;
  if (halt == nullptr) return false;
  control::HaltReport answer;
  switch (halt->step) {
    case control::HaltStep::kCount:
      answer = count();
      break;
    case control::HaltStep::kCancel:
      let_go();
      return true;
    case control::HaltStep::kMute:
      WEFT_ASSERT(is_halted_);
      is_muted_ = true;
      process_.mute();
      break;
    case control::HaltStep::kRelease:
      WEFT_ASSERT(is_muted_);
      if (received.files.size() != 2) fail(ErrorClass::kOther, "it has too many open files");
      travel(received.files[0], std::move(received.files[1]));
      return true;
  }
  answer.serial = halt->serial;
  return line_.send(answer);
}

control::HaltReport Warden::count() {
  if (!is_halted_) {
    std::unique_lock guard(mutex_);
    if (!is_in_use_) return {.refusal = "is starting MPI, or has finished with it"};
    if (is_pinned_) return {.refusal = "has spawned, opened a port or connected to another job"};
    guard.release();
    is_halted_ = true;
    process_.hold();
  }
  while (process_.advance_held()) {
  }
  return process_.tally();
}

void Warden::let_go() {
  if (!std::exchange(is_halted_, false)) return;
  is_muted_ = false;
  process_.let_go();
  mutex_.unlock();
}

void Warden::travel(const Descriptor& wake, Descriptor parked) {
  process_.release();
  mooring_.cast_off();
  line_ = {};
  write_all(parked.get(), "p");
  parked.reset();

  // What returns from this read may be a copy of the process, on another host and days later.
  char bytes[PIPE_BUF];
  const ssize_t size = TEMP_FAILURE_RETRY(read(wake.get(), bytes, sizeof bytes));
  const auto call =
      control::from_wire<control::WakeCall>({bytes, bytes + std::max<ssize_t>(size, 0)});
  if (!call) fail(ErrorClass::kOther, "mpirun has ended");
  process_.reconnect(mooring_.moor(call->socket_name), call->is_restored);
  enrol();  // first, as the rank may exit as soon as it runs
  let_go();
}

}  // namespace weft::world
