#include "transport/shm/host.h"

#include <bit>

#include "base/error.h"
#include "transport/shm/queue.h"

namespace weft::transport::shm {
namespace {

constexpr std::int64_t kInboxStrideBytes = Segment::whole_grains(Queue::size_bytes());

std::int64_t presences_bytes(int size) {
  return Segment::whole_grains(size * static_cast<std::int64_t>(sizeof(Presence)));
}

}  // namespace

std::int64_t Host::fixed_bytes(int size) {
  if (size > kMaxRanks) {
    fail(ErrorClass::kOther, "the job has {} ranks, but may have at most {}", size, kMaxRanks);
  }
  return presences_bytes(size) + kInboxStrideBytes * kLanes * size;
}

Host::Host(Segment& segment, PeerId me, int size, int launcher_pid, const Settings& settings)
    : segment_(segment),
      me_(me),
      size_(size),
      presences_(segment.map(0, presences_bytes(size))),
      peer_memory_(presence(me).whereabouts, launcher_pid,
                   size > 1 && settings.single_copy != SingleCopy::kNever) {}

Mapping Host::map_inbox(PeerId peer, int lane) const {
  return segment_.map(presences_bytes(size_) + kInboxStrideBytes * (peer * kLanes + lane),
                      Queue::size_bytes());
}

void Host::wake(std::uint64_t mask) const {
  for (; mask != 0; mask &= mask - 1) {
    for (PeerId peer = std::countr_zero(mask); peer < size_; peer += 64) presence(peer).bell.ring();
  }
}

}  // namespace weft::transport::shm
