// The way of short messages between this rank and one other on a communicator, looked up once. Its
// members make no call, and do nothing at all when they fail; the general ones then do the work.
#pragma once

#include <cstddef>
#include <cstdint>

#include "group/comm.h"
#include "p2p/endpoint.h"

namespace weft::p2p {

// It is valid for as long as the process: a channel is replaced only where lanes have locks.
class Route {
 public:
  enum class Way : std::uint8_t { kOut, kIn };

  // False unless the lane has no lock, and has a ring that way.
  bool try_look_up(const group::Comm& comm, int rank, Way way) {
    Endpoint& endpoint = Endpoint::of(comm);
    Channel* channel =
        endpoint.threaded() ? nullptr : endpoint.find_channel(comm.peers().peer(rank));
    if (channel == nullptr ||
        !(way == Way::kOut ? channel->local.has_ring() : channel->local.incoming().is_open())) {
      return false;
    }
    endpoint_ = &endpoint;
    channel_ = channel;
    untagged_ = Envelope(comm.context(), way == Way::kOut ? comm.rank() : rank, 0).label();
    return true;
  }

  // Only short data goes. The tag is valid. Returns the bell that the caller must ring, or null.
  [[gnu::always_inline]] transport::Bell* try_send(int tag, const std::byte* data,
                                                   std::int64_t size_bytes) const {
    Channel& channel = *channel_;
    if (endpoint_->threaded() || channel.allowance_bytes < 0) [[unlikely]]
      return nullptr;
    const auto fill = [&](transport::shm::Slot & slot) __attribute__((always_inline)) {
      if (!transport::shm::try_copy_short(slot.payload, data, size_bytes)) return false;
      slot.kind = kWhole;
      slot.label = label_for(tag);
      slot.length = size_bytes;
      return true;
    };
    if (!channel.local.try_put(fill)) return nullptr;
    channel.allowance_bytes -= size_bytes + kEnvelopeBytes;
    ++channel.sent;
    return &channel.local.bell();
  }

  // Likewise. No message has a wildcard, so any tag may be given. `room_bytes()` is asked last.
  template <typename RoomBytes>
  [[gnu::always_inline]] bool try_receive(int tag, std::byte* room, RoomBytes room_bytes,
                                          std::int64_t& size_bytes) const {
    const Endpoint& endpoint = *endpoint_;
    if (endpoint.threaded() || endpoint.matcher_.has_posted() || endpoint.matcher_.has_parked())
        [[unlikely]] {
      return false;
    }
    Channel& channel = *channel_;
    const auto take = [&](const transport::shm::Slot& slot) __attribute__((always_inline)) {
      if (slot.kind != kWhole || slot.label != label_for(tag)) return false;
      size_bytes = slot.length;
      return size_bytes <= room_bytes() &&
             transport::shm::try_copy_short(room, slot.payload, size_bytes);
    };
    if (!channel.local.incoming().try_take(take)) return false;
    ++channel.received;
    return true;
  }

 private:
  [[nodiscard]] transport::Label label_for(int tag) const {
    return {untagged_.first, untagged_.second | static_cast<std::uint32_t>(tag)};
  }

  Endpoint* endpoint_ = nullptr;
  Channel* channel_ = nullptr;
  transport::Label untagged_{};
};

}  // namespace weft::p2p
