// The processes that this one knows of: the ranks of its own job, and *foreign* ones that it has
// met by spawning or connecting. Any thread may call any member.
#pragma once

#include <algorithm>
#include <atomic>
#include <compare>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/secret.h"
#include "base/settings.h"
#include "bootstrap/bootstrap.h"
#include "control/net/card.h"
#include "transport/link.h"
#include "transport/troubles.h"

namespace weft::transport {

// A process, as every process knows it.
struct Name {
  std::uint64_t job_id = 0;
  std::int32_t rank = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 mistakes the comparison with 0
  auto operator<=>(const Name&) const = default;
};

// All that it takes to reach a process.
struct Contact {
  Name name;
  Secret key;
  control::net::Card card;
};

class Directory {
 public:
  Directory(const bootstrap::Identity& identity, const Settings& settings)
      : identity_(identity), transports_(settings.transports) {}

  [[nodiscard]] PeerId me() const { return identity_.rank; }
  [[nodiscard]] bool is_foreign(PeerId peer) const { return peer >= identity_.size; }
  // Then each rank counts as a host of its own, and shares nothing but the transports' queues.
  [[nodiscard]] bool is_migratable() const { return identity_.is_migratable; }
  // For a rank of this job.
  [[nodiscard]] int host_of(PeerId peer) const {
    return is_migratable() ? peer : identity_.hosts.host_of(peer);
  }
  [[nodiscard]] bool job_spans_hosts() const { return identity_.hosts.count() > 1; }

  [[nodiscard]] bool shares_memory(PeerId peer) const {
    return !is_foreign(peer) && host_of(peer) == host_of(me());
  }
  // Whether traffic with it goes through that memory.
  [[nodiscard]] bool is_local(PeerId peer) const {
    return !is_migratable() ? has_queues_with(peer) : peer == me();
  }
  // Whether frames do. This and the next follow a migratable rank as it moves.
  [[nodiscard]] bool has_queues_with(PeerId peer) const {
    if (only_network() || is_foreign(peer)) return peer == me();
    return identity_.hosts.host_of(peer) == identity_.hosts.host_of(me());
  }
  [[nodiscard]] bool job_needs_network() const {
    return job_spans_hosts() || (only_network() && identity_.size > 1);
  }

  [[nodiscard]] Name name_of(PeerId peer) const;
  // What a caller must prove to that process. Each rank has its own, so that telling a foreign
  // process one does not give away the job's secret.
  [[nodiscard]] Secret key_of(PeerId peer) const;
  [[nodiscard]] const Contact& contact_of_foreign(PeerId peer) const;

  [[nodiscard]] bool knows_foreigners() const {
    return knows_foreigners_.load(std::memory_order_relaxed);
  }
  // Those that it has ever known a process of.
  [[nodiscard]] std::vector<std::uint64_t> foreign_jobs() const;
  // Changes the count of the program's communicators that a foreign process is in, and returns it.
  int add_bonds(PeerId peer, int change);

  // Whether the launcher reports a failed rank, where it would otherwise end the job.
  [[nodiscard]] bool survives_failures() const { return identity_.survives_failures; }
  [[nodiscard]] Troubles& troubles() const { return troubles_; }
  [[nodiscard]] bool has_failed(Name name) const;
  // How long a peer may be silent; 0 for ever. Where failures are survived, the launcher has to be
  // the first to find that a host is lost.
  [[nodiscard]] std::int64_t silence_ms(const Settings& settings) const {
    return std::min(settings.network_timeout_ms, INT64_MAX / 16) * (survives_failures() ? 2 : 1);
  }

  // Its number, which is new if it is foreign and was not known.
  PeerId enter(const Contact& contact);

 private:
  [[nodiscard]] bool only_network() const {
    return transports_ == Transports::kTcp ||
           (transports_ == Transports::kFabric && !job_spans_hosts());
  }

  const bootstrap::Identity& identity_;
  Transports transports_;
  mutable std::mutex mutex_;
  std::deque<Contact> foreigners_;  // never removed or changed
  std::map<Name, PeerId> numbers_;
  std::map<PeerId, int> bonds_;
  std::atomic<bool> knows_foreigners_{false};
  mutable Troubles troubles_;
};

}  // namespace weft::transport
