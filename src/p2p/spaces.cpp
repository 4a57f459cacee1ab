// Long messages whose buffers are not the host's; see datatype/space.h.
#include <algorithm>

#include "datatype/space.h"
#include "p2p/endpoint.h"

namespace weft::p2p {

std::vector<std::byte> Endpoint::share_of(const Channel& channel, const Transfer& send) const {
  datatype::Space* space = datatype::space_of(send.buffer);
  if (space == nullptr || channel.remote != nullptr || send.buffer.size_bytes <= kWholeBytes ||
      engine().settings().single_copy == SingleCopy::kNever) {
    return {};
  }
  return space->share(send.buffer);
}

bool Endpoint::try_fetch(Transfer& receive, std::span<const std::byte> share) {
  datatype::Space* space = datatype::space_of(receive.buffer);
  const bool remembers = engine().settings().registration_cache != 0;
  if (space == nullptr ||
      !space->try_fetch(receive.peer, share, receive.buffer, receive.due_bytes, remembers)) {
    return false;
  }
  finish_single_copy(receive);
  return true;
}

// Moves the oldest matched send on by one piece, if there is room.
bool Endpoint::try_send_outflow(Channel& channel, Transfer& send, std::int64_t most_bytes) {
  const datatype::ConstBuffer ready = channel.outflow->from(send.moved_bytes);
  const std::int64_t length = std::min(most_bytes, ready.size_bytes);
  if (!channel.link.try_send(kData, {send.partner, 0}, ready, 0, length)) return false;
  ++channel.sent;
  send.moved_bytes += length;
  if (send.moved_bytes == send.due_bytes) channel.outflow.reset();
  return true;
}

// A channel streams one message after the other, so it needs one flow for each way.
bool Endpoint::try_fill_by_inflow(Channel& channel, Transfer& receive,
                                  const transport::Frame& frame) {
  if (receive.moved_bytes == 0)
    channel.inflow =
        receive.buffer.scattered->space()->try_inflow(receive.buffer, receive.due_bytes);
  if (!channel.inflow) return false;
  channel.inflow->add(frame.payload, frame.length);
  if (receive.moved_bytes + frame.length == receive.due_bytes) channel.inflow.reset();
  return true;
}

}  // namespace weft::p2p
