// The keeper's thread. While lanes poll it only looks in now and then. While they sleep or the
// program computes, it waits on the provider's descriptors and makes the provider's progress.
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "machine/host.h"
#include "transport/fabric/fabric.h"

namespace weft::transport::fabric {
namespace {

constexpr int kRoundMs = 50;
// For what no descriptor announces, such as room after -FI_EAGAIN.
constexpr int kRetryMs = 1;
// Beside busy processes a yield can take a whole time slice, so it is rare.
constexpr unsigned kTurnsPerYield = 256;
// The launcher knows how a rank died, so its report should come first.
constexpr std::int64_t kLaunchersLeadMs = 2000;
// A rank that has left MPI answers within a round or two, for as long as its process lives.
constexpr std::int64_t kGoneAfterMs = 1000;

}  // namespace

void Fabric::prepare_to_sleep() {
  const std::lock_guard guard(mutex_);
  if (std::exchange(has_sleeper_, true)) return;
  if (!keeper_watches_ || !listed_.empty()) eventfd_write(kicks_.get(), 1);
}

// Once the lock has been free, the keeper calls the provider no more. The wait is bounded, since a
// signal handler may call exit under it.
void Fabric::stop_keeper() {
  stopping_ = true;
  eventfd_write(kicks_.get(), 1);
  for (int waited_ms = 0; waited_ms < kGoneAfterMs; ++waited_ms) {
    if (std::unique_lock(mutex_, std::try_to_lock)) return;
    poll(nullptr, 0, 1);
  }
}

void Fabric::keep() noexcept {
  try {
    keep_until_stopped();
  } catch (...) {
    launcher_.abort_job(1, format("rank {} on {}: {}", directory_.me(), machine::host_name(),
                                  current_error().what()));
  }
}

void Fabric::keep_until_stopped() {
  std::vector<pollfd> files{{kicks_.get(), POLLIN, 0}};
  for (const Rail& rail : rails_) files.push_back({rail.wait_file(), POLLIN, 0});
  const bool is_deaf =
      std::any_of(files.begin(), files.end(), [](pollfd file) { return file.fd < 0; });
  std::int64_t next_round_ns = 0;
  unsigned busy_turns = 0;
  bool is_alone = false;  // no lane has polled for a round
  for (std::unique_lock guard(mutex_); !stopping_; guard.lock()) {
    const std::int64_t now_ns = monotonic_ns();
    is_alone = is_alone && !was_polled_;
    if (now_ns >= next_round_ns) {
      // A round counts as no more than its length, so a job that was suspended loses no peer.
      next_round_ns = now_ns + kRoundMs * 1'000'000L;
      is_alone = !std::exchange(was_polled_, false);
      for (const auto& [id, peer] : peers_) {
        if (peer) judge(*peer, kRoundMs);
      }
      registrar_->sweep();
    }

    is_alone = is_alone || is_left_to_keeper_;
    bool is_busy = false;
    if (is_alone || has_sleeper_) is_busy = progress(Move::kNoLane);
    keeper_watches_ = is_alone || has_sleeper_;
    int pause_ms = static_cast<int>((next_round_ns - now_ns) / 1'000'000) + 1;
    if (keeper_watches_) {
      if (is_deaf || !listed_.empty()) pause_ms = kRetryMs;
      is_busy =
          is_busy || !std::all_of(rails_.begin(), rails_.end(), std::mem_fn(&Rail::may_block));
    }
    const std::size_t watched = keeper_watches_ ? files.size() : 1;
    guard.unlock();
    if (is_busy && watched > 1) {
      if (++busy_turns % kTurnsPerYield == 0) sched_yield();
    } else if (poll(files.data(), watched, pause_ms) > 0 && files[0].revents != 0) {
      eventfd_t count = 0;
      eventfd_read(kicks_.get(), &count);
    }
  }
}

void Fabric::judge(Peer& peer, std::int64_t elapsed_ms) {
  const bool is_answer_due = peer.is_broken() || peer.has_unconfirmed_records() || peer.is_listed ||
                             peer.slots_in_flight > 0 ||
                             (presence_ == Presence::kLeaving && !is_settled(peer));
  if (!is_answer_due || presence_ == Presence::kLeft) {
    peer.silent_ms = 0;
    return;
  }
  peer.silent_ms += elapsed_ms;
  const std::int64_t silence_ms = directory_.silence_ms(settings_);
  const std::int64_t timeout_ms = silence_ms == 0 ? INT64_MAX : silence_ms;
  const bool is_in_haste = peer.has_left || presence_ == Presence::kLeaving;
  const bool may_wrap = peer.sent - peer.confirmed > 1U << 30;
  if ((is_in_haste || may_wrap || peer.silent_ms >= timeout_ms / 4) &&
      !std::exchange(peer.is_probed, true)) {
    send_control(peer, Header::kProbe);
  }
  // A farewell alone is not worth a failure: the peer may have gone without one of its own.
  // Nor are the messages that a failure or a revocation has left behind.
  const bool owes_nothing = presence_ == Presence::kLeaving &&
                            (!peer.has_unconfirmed_records() || directory_.troubles().any());
  if ((peer.has_left || owes_nothing) && peer.silent_ms >= kGoneAfterMs) {
    if (!peer.has_ended.exchange(true, std::memory_order_relaxed)) bell_.ring();
  }
  if (peer.has_ended.load(std::memory_order_relaxed)) return;

  const fi_info& info = rails_[peer.paths[0].rail].info();
  const auto route = [&] {
    return format("rank {} on {} over libfabric's {} on {}", peer.id, printable(peer.host_name),
                  info.fabric_attr->prov_name, info.domain_attr->name);
  };
  constexpr const char* kRemedy =
      "Check the link, name a working device in WEFT_FABRIC_DEVICES, or set "
      "WEFT_TRANSPORTS=shm,tcp.";
  const std::int64_t lead_ms = directory_.survives_failures() ? timeout_ms : kLaunchersLeadMs;
  if (peer.is_broken() && peer.silent_ms >= lead_ms) {
    fail(ErrorClass::kOther, "lost {}: {}\nIt may have ended without MPI_Finalize. {}", route(),
         peer.failure, kRemedy);
  }
  if (!peer.is_broken() && peer.silent_ms >= timeout_ms) {
    fail(ErrorClass::kOther,
         "no answer for {} ms from {}{}\n{}\nIf a debugger has stopped it, set "
         "WEFT_NETWORK_TIMEOUT=0.",
         timeout_ms, route(),
         stray_failure_.empty() ? "" : "\nThe provider last reported: " + stray_failure_, kRemedy);
  }
}

}  // namespace weft::transport::fabric
