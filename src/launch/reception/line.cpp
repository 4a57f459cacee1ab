#include "launch/reception/line.h"

#include <sys/socket.h>

#include <cerrno>

namespace weft::launch {
namespace {

// The socket keeps the bounds of packets, and would cut one that is longer than its reader's room.
constexpr std::size_t kPacketBytes = 8192;
// So that a peer that never pauses cannot keep this process from its other work.
constexpr int kPacketsAtOnce = 64;

}  // namespace

Line::Line(control::Channel channel) : channel_(std::move(channel)), outbox_(greeting_bytes()) {
  flush();
}

void Line::send(std::string_view frame) {
  // A peer that is this far behind has stopped reading.
  if (outbox_.size() - sent_ > kMaxFrameBytes) has_ended_ = true;
  if (has_ended_) return;
  outbox_ += frame_bytes(frame);
  flush();
}

void Line::flush() {
  while (is_sending()) {
    const ssize_t size =
        ::send(channel_.descriptor(), outbox_.data() + sent_,
               std::min(kPacketBytes, outbox_.size() - sent_), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) return;
    if (size < 0) break;  // reading finds the end, after what the peer said last
    sent_ += size;
  }
  outbox_.clear();
  sent_ = 0;
}

void Line::exchange() {
  flush();
  char packet[kPacketBytes];
  for (int count = 0; count < kPacketsAtOnce && !has_ended_; ++count) {
    const ssize_t size = recv(channel_.descriptor(), packet, sizeof packet, MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) return;
    // A peer that closes with packets unread causes one ECONNRESET, ahead of its own last packets.
    if (size < 0 && errno == ECONNRESET) continue;
    has_ended_ = size <= 0;
    if (size > 0) reader_.add({packet, static_cast<std::size_t>(size)});
  }
}

pollfd Line::wait() const {
  return {channel_.descriptor(), static_cast<short>(is_sending() ? POLLIN | POLLOUT : POLLIN)};
}

}  // namespace weft::launch
