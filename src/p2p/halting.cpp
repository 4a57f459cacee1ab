// An endpoint whose rank is being moved. Its warden holds the lock throughout.
#include "p2p/endpoint.h"
#include "transport/directory.h"

namespace weft::p2p {
namespace {

// All that outlives a link. Nothing is in flight, so there is no backlog and no half of a message.
void carry_over(Channel& from, Channel& to) {
  WEFT_ASSERT(!from.has_backlog() && from.filling == nullptr && from.parking == nullptr);
  to.sent = from.sent;
  to.received = from.received;
  to.long_bytes_sent = from.long_bytes_sent;
  to.long_bytes_received = from.long_bytes_received;
  to.told_to_slow_down = from.told_to_slow_down;
  to.telling_to_slow_down = from.telling_to_slow_down;
  to.parked_bytes = from.parked_bytes;
  while (Transfer* transfer = from.awaiting.pop()) to.awaiting.push(*transfer);
}

}  // namespace

void Endpoint::add_held_tallies(std::vector<Tally>& tallies) const {
  for (PeerId peer = 0; peer < channel_count_; ++peer) {
    const Channel* channel = find_channel(peer);
    if (channel == nullptr || peer == me_) continue;
    tallies.push_back({peer, index(), channel->sent + channel->long_bytes_sent,
                       channel->received + channel->long_bytes_received, channel->has_backlog()});
  }
}

void Endpoint::drop_links() {
  WEFT_ASSERT(hesitating_.empty());
  while (backlogged_.pop() != nullptr) {
  }
  remote_port_ = nullptr;
  port_.start_again();
  for (std::unique_ptr<Channel>& channel : channels_) {
    if (!channel) continue;
    auto idle = std::make_unique<Channel>(engine().host(), index(), me_);
    carry_over(*channel, *idle);
    channel = std::move(idle);
  }
}

void Endpoint::make_links(transport::RemotePort* port) {
  remote_port_ = port;
  if (port != nullptr) looks_further_.store(true, std::memory_order_relaxed);
  for (PeerId peer = 0; peer < channel_count_; ++peer) {
    if (const std::unique_ptr<Channel> idle = std::move(channels_[peer])) {
      carry_over(*idle, open_channel(peer));
    }
  }
}

}  // namespace weft::p2p
