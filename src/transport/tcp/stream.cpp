#include "transport/tcp/stream.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/log.h"
#include "transport/tcp/splice.h"

namespace weft::transport::tcp {
namespace {

// Of copies that the peer has not confirmed. At 100 Gbit/s this covers a round trip of 0.15 ms;
// long messages are lent, and do not count.
constexpr std::int64_t kWindowBytes = 2 << 20;

// Where a copy would have crashed, the kernel gives an error, and a new connection would not help.
bool would_block() {
  if (errno == EFAULT) {
    report("the buffer of a message over TCP is not all memory of this process; is a count wrong?");
    std::abort();
  }
  return errno == EAGAIN || errno == EINTR;
}

}  // namespace

std::byte* Stream::append_header(std::uint8_t kind, Label label, std::int64_t length,
                                 bool is_long) {
  const Header header{static_cast<std::uint32_t>(length), kind, is_long, 0, received_, label};
  receipted_ = received_;
  std::byte* room = outbox_.append(std::int64_t{sizeof header} + (is_long ? 0 : length));
  std::memcpy(room, &header, sizeof header);
  return room + sizeof header;
}

bool Stream::try_append(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                        std::int64_t offset, std::int64_t length) {
  const std::lock_guard guard(mutex_);
  if (is_given_up_) return true;
  if (outbox_.copied_bytes() > kWindowBytes) return false;
  datatype::pack(data, offset, append_header(kind, label, length, false), length);
  payload_end_ = outbox_.end();
  return true;
}

// The copy is made after the write, while the peer is reading.
bool Stream::try_write_long(std::uint8_t kind, Label label, const std::byte* data,
                            std::int64_t length) {
  const std::lock_guard guard(mutex_);
  if (is_given_up_) return true;
  if (outbox_.copied_bytes() > kWindowBytes) return false;
  append_lent(kind, label, data, length);
  write();
  outbox_.copy_last_lent();
  return true;
}

bool Stream::try_append_lent(std::uint8_t kind, Label label, const std::byte* data,
                             std::int64_t length, std::int64_t backlog_bytes, bool may_splice) {
  const std::lock_guard guard(mutex_);
  if (is_given_up_ || outbox_.unwritten_bytes() > backlog_bytes) return false;
  append_lent(kind, label, data, length);
  if (may_splice && length >= kShortestSplicedBytes) outbox_.set_last_apart();
  write();
  return true;
}

void Stream::append_lent(std::uint8_t kind, Label label, const std::byte* data,
                         std::int64_t length) {
  append_header(kind, label, length, true);
  outbox_.append_lent(data, length);
  payload_end_ = outbox_.end();
}

bool Stream::push() {
  const std::lock_guard guard(mutex_);
  return write();
}

void Stream::send_receipt(std::int64_t least_bytes) {
  const std::lock_guard guard(mutex_);
  if (!socket_ || received_ - receipted_ < least_bytes) return;
  append_header(kReceipt, {}, 0, false);
  write();
}

void Stream::send_farewell(bool parts) {
  const std::lock_guard guard(mutex_);
  if (parts) parted_at_ = payload_end_;
  if (!socket_ && !is_connecting_) return;
  append_header(kFarewell, {}, 0, false);
  write();
}

bool Stream::write() {
  if (!socket_) {
    if (payload_end_ > outbox_.confirmed()) wish_locked(kConnect);
    return false;
  }
  const std::int64_t before = outbox_.written();
  bool is_blocked = false;
  // A socket that is full takes little at a time, and waits for the network, not for this core.
  bool may_splice = !is_blocked_.load(std::memory_order_relaxed);
  while (!is_blocked && outbox_.unwritten_bytes() > 0) {
    const std::span<const std::byte> lent = outbox_.unwritten_apart();
    if (may_splice && std::ssize(lent) >= kShortestSplicedBytes) {
      const std::int64_t taken = try_splice(socket_, lent);
      outbox_.mark_written(taken);
      may_splice = taken == std::ssize(lent);
      continue;
    }
    std::array<iovec, 32> pieces;
    const msghdr message{.msg_iov = pieces.data(), .msg_iovlen = outbox_.unwritten(pieces)};
    // The plain call has less to copy in.
    const ssize_t sent = message.msg_iovlen == 1 ? send(socket_.get(), pieces[0].iov_base,
                                                        pieces[0].iov_len, MSG_NOSIGNAL)
                                                 : sendmsg(socket_.get(), &message, MSG_NOSIGNAL);
    if (sent < 0 && !would_block()) {
      lose_connection();
      return false;
    }
    is_blocked = sent < 0;
    if (sent > 0) outbox_.mark_written(sent);
  }
  is_blocked_.store(is_blocked, std::memory_order_relaxed);
  if (is_blocked && !std::exchange(watches_room_, true)) signals_.watch_room(*this, socket_);
  return outbox_.written() != before;
}

void Stream::on_room() {
  const std::lock_guard guard(mutex_);
  watches_room_ = false;
  write();
  signals_.ring();  // the lane may have more to lend
}

std::int64_t Stream::read(std::byte* to, std::int64_t room_bytes) {
  const std::lock_guard guard(mutex_);
  if (!spill_.empty() || !socket_) [[unlikely]]
    return read_spill(to, room_bytes);
  const ssize_t got = recv(socket_.get(), to, room_bytes, 0);
  if (got > 0) {
    received_ += got;
    return got;
  }
  if (got == 0 || !would_block()) lose_connection();
  return 0;
}

std::int64_t Stream::read_spill(std::byte* to, std::int64_t room_bytes) {
  if (spill_.empty()) {
    if (is_given_up_ && !has_ended_.exchange(true) && !is_abandoned_ && !heard_farewell() &&
        parted_at_ != payload_end_)
      wish_locked(kReportLoss);
    return 0;
  }
  const std::size_t length = std::min<std::size_t>(room_bytes, spill_.size() - spill_read_);
  std::memcpy(to, spill_.data() + spill_read_, length);
  spill_read_ += length;
  if (spill_read_ == spill_.size()) {
    spill_ = {};
    spill_read_ = 0;
  }
  signals_.stir(*this, id_.lane);
  return static_cast<std::int64_t>(length);
}

void Stream::take_receipt(std::int64_t received) {
  const std::lock_guard guard(mutex_);
  outbox_.confirm(received);
}

void Stream::note_farewell(bool is_latest_frame) {
  farewell_.store(is_latest_frame, std::memory_order_relaxed);
  if (!is_latest_frame) return;
  // The peer waits for this kernel's acknowledgement, which would otherwise take 40 ms.
  const std::lock_guard guard(mutex_);
  const int on = 1;
  if (socket_) setsockopt(socket_.get(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
}

void Stream::wish(Wish wish) {
  const std::lock_guard guard(mutex_);
  wish_locked(wish);
}

void Stream::wish_locked(Wish wish) {
  if (wish == kConnect && (is_given_up_ || std::exchange(is_connecting_, true))) return;
  if (std::exchange(wishes_, wishes_ | wish) == 0) signals_.ask(*this);
}

unsigned Stream::take_wishes() {
  const std::lock_guard guard(mutex_);
  return std::exchange(wishes_, 0);
}

Stream::Facts Stream::facts() {
  const std::lock_guard guard(mutex_);
  return {received_, outbox_.confirmed(), outbox_.written(), payload_end_ > outbox_.confirmed()};
}

control::net::Health Stream::health() {
  const std::lock_guard guard(mutex_);
  return socket_ ? control::net::health_of(socket_) : control::net::Health();
}

// What the peer's kernel has taken stays readable there, even after a reset.
bool Stream::is_settled() {
  const std::lock_guard guard(mutex_);
  if (is_given_up_ || (heard_farewell() && !is_needed())) return true;
  if (!socket_) return !is_connecting_ || (id_.rail != 0 && payload_end_ == 0);
  const control::net::Health health = control::net::health_of(socket_);
  if (health.is_broken) lose_connection();
  return outbox_.unwritten_bytes() == 0 && health.is_delivered;
}

void Stream::close_socket() {
  if (!socket_) return;
  // From here on the kernel acknowledges nothing that would not be read.
  shutdown(socket_.get(), SHUT_RDWR);
  constexpr std::size_t kStepBytes = 16 << 10;
  for (ssize_t got = 1; got > 0;) {
    std::array<std::byte, kStepBytes> bytes;
    got = recv(socket_.get(), bytes.data(), bytes.size(), 0);
    if (got > 0) spill_.insert(spill_.end(), bytes.begin(), bytes.begin() + got);
    received_ += std::max<ssize_t>(got, 0);
  }
  signals_.forget(id_.lane, socket_);
  socket_.reset();
  watches_room_ = false;
  is_up_.store(false, std::memory_order_relaxed);
  is_blocked_.store(false, std::memory_order_relaxed);
  if (!spill_.empty()) signals_.stir(*this, id_.lane);
}

// Also when it has nothing to send, since only calling tells whether the peer is still there.
bool Stream::is_needed() const {
  return payload_end_ > outbox_.confirmed() || !(heard_farewell() || parted_at_ == payload_end_);
}

void Stream::lose_connection() {
  close_socket();
  if (is_needed()) wish_locked(kConnect);
}

bool Stream::hang_up() {
  const std::lock_guard guard(mutex_);
  if (socket_) lose_connection();
  return is_connecting_;
}

bool Stream::try_rest() {
  const std::lock_guard guard(mutex_);
  if (is_needed() && parted_at_ != payload_end_) return false;
  is_connecting_ = false;
  return true;
}

void Stream::connect_again() {
  const std::lock_guard guard(mutex_);
  is_connecting_ = false;
  wish_locked(kConnect);
}

void Stream::make_way() {
  const std::lock_guard guard(mutex_);
  is_connecting_ = true;
  close_socket();
}

void Stream::resume(Descriptor socket, std::int64_t their_received, bool peer_has_left) {
  const std::lock_guard guard(mutex_);
  if (is_abandoned_) return;
  socket_ = std::move(socket);
  signals_.watch_input(*this, id_.lane, socket_);
  is_connecting_ = false;
  wishes_ &= ~unsigned{kConnect};
  is_up_.store(true, std::memory_order_relaxed);
  if (peer_has_left) farewell_.store(true, std::memory_order_relaxed);
  outbox_.rewind_to(their_received);
  receipted_ = received_;
  write();
  signals_.ring();
}

void Stream::abandon() {
  {
    const std::lock_guard guard(mutex_);
    if (std::exchange(is_abandoned_, true)) return;
    close_socket();
  }
  give_up();
}

void Stream::give_up() {
  const std::lock_guard guard(mutex_);
  is_given_up_ = true;
  is_connecting_ = false;
  signals_.stir(*this, id_.lane);
}

}  // namespace weft::transport::tcp
