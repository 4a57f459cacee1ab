// A communicator's plain state. It outlives every operation on it.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "group/group.h"
#include "progress/lane.h"
#include "transport/shm/host.h"

namespace weft::group {

// Keeps one communicator's messages apart from all others'. The low two bits tell the kinds of
// traffic apart, the next two pick the lane, and the rest are a hash of how it was made. With 60
// such bits, a process that holds 100,000 communicators has one chance in 200 million of a clash.
using ContextId = std::uint64_t;

// Added to a communicator's id.
enum class Traffic : std::uint8_t {
  kPointToPoint,
  kCollective,
  kLocalCollective,  // within one side of an intercommunicator, or within one host
  kLibrary,          // the library's own messages, such as those that pair partitioned requests
};

inline Traffic traffic_of(ContextId context) { return static_cast<Traffic>(context % 4); }
inline ContextId without_traffic(ContextId context) { return context - context % 4; }
inline int lane_of(ContextId context) { return static_cast<int>(context / 4 % transport::kLanes); }

// The id that every member works out alike from a parent's id, the number of that parent's child,
// and a colour. Consecutive children get different lanes.
inline ContextId derive_context(ContextId parent, std::uint64_t child, std::uint64_t colour) {
  const auto mix = [](std::uint64_t bits) {  // SplitMix64's finaliser
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  };
  constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15;
  const std::uint64_t hash = mix(mix(mix(parent + kGolden) + child + kGolden) + colour + kGolden);
  const std::uint64_t lane = (lane_of(parent) + 1 + child) % transport::kLanes;
  return (hash * transport::kLanes + lane) * 4;
}

// What a higher layer keeps with a communicator.
class Attachment {
 public:
  virtual ~Attachment() = default;
};

// Only calls that the standard orders on a communicator (collectives, and making children) change
// it, so it needs no lock.
class Comm {
 public:
  // `lane` is the one that `lane_of(context)` names. `remote` is null for an intracommunicator.
  Comm(progress::Lane& lane, ContextId context, GroupRef local, int rank, GroupRef remote = {})
      : lane_(&lane),
        context_(context),
        peers_(remote ? remote.get() : local.get()),
        rank_(rank),
        peer_count_(peers_->size()),
        local_(std::move(local)),
        remote_(std::move(remote)) {}

  [[nodiscard]] progress::Lane& lane() const { return *lane_; }
  [[nodiscard]] progress::Engine& engine() const { return lane_->engine(); }
  [[nodiscard]] ContextId context(Traffic traffic = Traffic::kPointToPoint) const {
    return context_ + static_cast<ContextId>(traffic);
  }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return local_->size(); }
  [[nodiscard]] const GroupRef& local_group() const { return local_; }
  [[nodiscard]] const GroupRef& remote_group() const { return remote_; }
  [[nodiscard]] bool is_inter() const { return static_cast<bool>(remote_); }

  // The group that sources and destinations are ranks of.
  [[nodiscard]] const Group& peers() const { return *peers_; }
  [[nodiscard]] int peer_count() const { return peer_count_; }

  // Each collective has its own tag, so that any number can be in flight. Blocking ones are counted
  // apart: other libraries let ranks order them differently among the nonblocking ones, though the
  // standard does not, and programs rely on it.
  int next_collective_tag(bool blocking) {
    const std::uint32_t number = blocking ? 2 * blocking_collectives_++ + 1 : 2 * collectives_++;
    return static_cast<int>(number % (1U << 31));
  }
  ContextId next_child_context(std::uint64_t colour = 0) {
    return derive_context(context_, children_++, colour);
  }

  // The collectives' place in shared memory, and how many have run without one.
  std::unique_ptr<Attachment> board;
  int collectives_without_board = 0;
  // How its ranks lie on hosts, once a collective has asked.
  mutable std::unique_ptr<Attachment> levels;
  // What failures do to it, and how many fault-tolerant agreements have been started on it.
  std::unique_ptr<Attachment> standing;
  std::uint64_t agreements = 0;

 private:
  progress::Lane* lane_;
  ContextId context_;
  const Group* peers_;
  int rank_;
  int peer_count_;
  std::uint32_t collectives_ = 0;
  std::uint32_t blocking_collectives_ = 0;
  std::uint64_t children_ = 0;
  GroupRef local_;
  GroupRef remote_;
};

}  // namespace weft::group
