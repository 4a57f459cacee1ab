// One rank's view of the ranks that share its host. The segment starts with a Presence for each
// rank of the job, followed by each rank's inboxes. All zeros is a valid start, so no rank waits
// for another to set up, and a message can be sent to a rank that does not run yet. The parts of
// ranks on other hosts are never touched, and so take no memory.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/lock.h"
#include "base/settings.h"
#include "transport/bell.h"
#include "transport/link.h"
#include "transport/shm/peer_memory.h"
#include "transport/shm/segment.h"

namespace weft::transport {

// Independent sets of queues, so that threads on different communicators rarely meet.
inline constexpr int kLanes = 4;

namespace shm {

struct Presence {
  // Read by every sender, and written only around a sleep.
  alignas(kApartBytes) Bell bell;
  Whereabouts whereabouts;
  std::atomic<bool> has_ended;   // set as its process exits
  std::atomic<bool> has_failed;  // set by any other rank, once its process is gone
  // Written by its owner around every wait, and rarely read.
  alignas(kApartBytes) std::atomic<bool> attending;
};

class Host {
 public:
  static constexpr int kMaxRanks = UINT16_MAX;

  // What a Segment must set aside for a host of this many ranks.
  static std::int64_t fixed_bytes(int size);

  Host(Segment& segment, PeerId me, int size, int launcher_pid, const Settings& settings);

  // A rank may be killed at any moment, and the others go on. All do this before they first send.
  void expect_failures() { expects_failures_ = true; }
  [[nodiscard]] bool expects_failures() const { return expects_failures_; }

  [[nodiscard]] Segment& segment() const { return segment_; }
  [[nodiscard]] PeerId me() const { return me_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Presence& presence(PeerId peer) const { return (&presences_.as<Presence>())[peer]; }
  [[nodiscard]] const PeerMemory& peer_memory() const { return peer_memory_; }

  [[nodiscard]] Mapping map_inbox(PeerId peer, int lane) const;

  // Sets this rank's bit, `rank % 64`, in a mask for `wake`. False if it was set already.
  bool try_enlist(std::atomic<std::uint64_t>& mask) const {
    const std::uint64_t bit = std::uint64_t{1} << (me_ % 64);
    if ((mask.load(std::memory_order_relaxed) & bit) != 0) return false;
    mask.fetch_or(bit, std::memory_order_seq_cst);
    return true;
  }
  // Rings each rank whose bit is in the mask.
  [[gnu::cold]] void wake(std::uint64_t mask) const;

 private:
  Segment& segment_;
  PeerId me_;
  int size_;
  Mapping presences_;
  PeerMemory peer_memory_;
  bool expects_failures_ = false;
};

}  // namespace shm
}  // namespace weft::transport
