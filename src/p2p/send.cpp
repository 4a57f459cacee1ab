// The sending half of an endpoint.
#include <algorithm>
#include <utility>

#include "p2p/endpoint.h"
#include "p2p/token.h"

namespace weft::p2p {
namespace {

// Per poll, so that a rank that both sends and receives a long message does them in turn.
constexpr std::int64_t kStreamedBytes = 256 << 10;
// Each piece costs a cache miss for its slot and a new start of the copy. In an exchange of 256 KiB
// on Zen 5 this is 5 to 10% faster than 32 KiB.
constexpr std::int64_t kTwoWayPieceBytes = 128 << 10;

// Over a network, so many short nonblocking sends between two polls leave at once, since the
// program may compute next. The rest are a burst, and share a system call and a packet.
constexpr int kPromptSends = 4;
constexpr int kMostLingering = 256;
constexpr std::int64_t kLingeringBytes = 1024;

constexpr int kRenewalsPerLook = 8;

// A longer message would not notice its handshake, so it risks no head that may be dropped.
constexpr std::int64_t kLongestWithHeadBytes = 1 << 20;

void set_data(Transfer& send, const datatype::ConstBuffer& data, SendMode mode, bool attended) {
  send.mode = mode;
  send.attended = attended;
  send.withdraws = false;
  send.buffer = {const_cast<std::byte*>(data.data), data.size_bytes, data.scattered};
}

bool try_send_frame(Channel& channel, Kind kind, transport::Label label,
                    const datatype::ConstBuffer& data, std::int64_t offset, std::int64_t length) {
  if (!channel.link.try_send(kind, label, data, offset, length)) return false;
  ++channel.sent;
  return true;
}

template <typename T>
bool try_send_value(Channel& channel, Kind kind, transport::Label label, const T& value) {
  return try_send_frame(channel, kind, label, datatype::ConstBuffer::bytes(&value, sizeof value), 0,
                        sizeof value);
}

Offer offer_of(Transfer& send) {
  const auto address = reinterpret_cast<std::uint64_t>(send.buffer.data);
  return {token_of(send), send.buffer.size_bytes, send.buffer.contiguous() ? address : 0,
          send.attended ? 1U : 0U, 0};
}

std::span<const std::byte> note_of(const Transfer& send) {
  if (send.mode != SendMode::kNoted) return {};
  return {send.note, send.note_bytes};
}

bool try_send_offer(Channel& channel, Transfer& send, std::span<const std::byte> share) {
  Offer offer = offer_of(send);
  offer.share_bytes = share.size();
  const std::span<const std::byte> note = note_of(send);
  WEFT_ASSERT(note.size() <= kMaxNoteBytes);
  std::byte payload[sizeof offer + datatype::Space::kMaxShareBytes + kMaxNoteBytes];
  std::memcpy(payload, &offer, sizeof offer);
  std::byte* rest = std::copy(share.begin(), share.end(), payload + sizeof offer);
  const std::int64_t length = std::copy(note.begin(), note.end(), rest) - payload;
  return try_send_frame(channel, kOffer, send.envelope.label(),
                        datatype::ConstBuffer::bytes(payload, length), 0, length);
}

}  // namespace

// A rank that only sends would never hear that it should slow down, nor that an offer has been
// taken. So it looks at what has arrived before it renews a channel's allowance. One that also
// receives from the peer looks less often, as that parks messages that it is about to ask for.
Channel& Endpoint::channel_for_sending(PeerId peer) {
  Channel& channel = channel_to(peer);
  if (channel.allowance_bytes >= 0) [[likely]]
    return channel;
  const bool may_skip = channel.received != channel.received_at_renewal &&
                        !channel.told_to_slow_down && channel.queued.empty();
  channel.blind_renewals = may_skip ? (channel.blind_renewals + 1) % kRenewalsPerLook : 0;
  channel.received_at_renewal = channel.received;  // first, or one look would lead to the next
  if (channel.sent != 0 && channel.blind_renewals == 0) advance();
  if (!channel.told_to_slow_down && channel.queued.empty())
    channel.allowance_bytes = kAllowanceBytes;
  return channel;
}

bool Endpoint::try_send_generally(PeerId peer, Envelope envelope, datatype::ConstBuffer data) {
  if (data.size_bytes > kWholeBytes) return false;
  return try_send_whole(peer, envelope, data);
}

bool Endpoint::try_send_in_cells(PeerId peer, Envelope envelope, datatype::ConstBuffer data) {
  return data.size_bytes <= kLocalEagerBytes && data.contiguous() &&
         try_send_whole(peer, envelope, data);
}

bool Endpoint::try_send_whole(PeerId peer, Envelope envelope, const datatype::ConstBuffer& data) {
  const LockIf guard(threaded(), lock());
  if (is_troubled() && bar_to_send(peer, envelope)) return false;
  if (peer == me_) return try_send_to_self(envelope, data, SendMode::kStandard);
  Channel& channel = channel_for_sending(peer);
  if (channel.allowance_bytes < 0 || !channel.queued.empty()) return false;
  if (data.size_bytes > kWholeBytes &&
      (channel.remote != nullptr ||
       channel.local.most_payload_bytes(data.size_bytes) < data.size_bytes))
    return false;
  if (!try_send_frame(channel, kWhole, envelope.label(), data, 0, data.size_bytes)) return false;
  channel.allowance_bytes -= data.size_bytes + kEnvelopeBytes;
  if (channel.remote != nullptr) channel.remote->push();
  return true;
}

void Endpoint::start_send(Transfer& send, PeerId peer, Envelope envelope,
                          const datatype::ConstBuffer& data, SendMode mode, bool attended) {
  describe_send(send, Transfer::Stage::kQueued, peer, envelope);
  set_data(send, data, mode, attended);
  const LockIf guard(threaded(), lock());
  start_locked(send);
}

void Endpoint::start_send_or_linger(Transfer& send, PeerId peer, Envelope envelope,
                                    const datatype::ConstBuffer& data) {
  describe_send(send, Transfer::Stage::kQueued, peer, envelope);
  set_data(send, data, SendMode::kStandard, false);
  const LockIf guard(threaded(), lock());
  Channel& channel = channel_to(peer);
  if (channel.remote == nullptr || data.size_bytes > kLingeringBytes || is_troubled())
    return start_locked(send);
  if (std::exchange(channel.burst_poll, remote_polls_) != remote_polls_) channel.burst = 0;
  if (++channel.burst > kMostLingering) channel.burst = kPromptSends;
  if (channel.burst <= kPromptSends) return start_locked(send);
  channel.queued.push(send);
  list_backlog(channel);
}

void Endpoint::start_locked(Transfer& send) {
  if (send.peer != me_) {
    Channel& channel = channel_for_sending(send.peer);
    if (is_troubled() && try_refuse(send)) return;  // only now, as that may have polled
    channel.queued.push(send);
    return send_backlog(channel);
  }
  if (is_troubled() && try_refuse(send)) return;
  Channel& channel = channel_to(me_);
  const bool sent = try_send_to_self(send.envelope, send.buffer, send.mode);
  send.number = channel.received;
  send.stage = sent ? Transfer::Stage::kSent : Transfer::Stage::kOffered;
  if (sent) return complete(send);
  channel.awaiting.push(send);
  on_offer(channel, me_, send.envelope, offer_of(send), note_of(send));
}

// Sends what it can of a channel's backlog, and leaves the rest to later polls.
void Endpoint::send_backlog(Channel& channel) {
  try {
    flush(channel);
  } catch (...) {
    give_up();
  }
  if (!channel.queued.empty()) channel.allowance_bytes = -1;  // nothing may overtake these
  list_backlog(channel);
}

void Endpoint::list_backlog(Channel& channel) {
  if (channel.listed || !channel.has_backlog()) return;
  channel.listed = true;
  backlogged_.push(channel);
  notify_threads();  // one that sleeps may be the only one to poll from now on
}

void Endpoint::notify(Channel& channel, const Notice& notice) {
  channel.notices.push_back(notice);
  send_backlog(channel);
}

bool Endpoint::flush_all() {
  bool moved = false;
  for (Channel* channel = backlogged_.first(); channel != nullptr;) {
    Channel* next = List<Channel>::after(*channel);
    moved |= flush(*channel);
    if (!channel->has_backlog()) {
      channel->listed = false;
      backlogged_.remove(*channel);
    }
    channel = next;
  }
  return moved;
}

bool Endpoint::flush(Channel& channel) {
  const std::uint64_t sent_before = channel.sent;
  queue_frames(channel);
  const bool streamed = stream(channel);
  if (channel.sent == sent_before) return streamed;
  if (channel.remote != nullptr) channel.remote->push();
  return true;
}

void Endpoint::queue_frames(Channel& channel) {
  std::vector<Notice>& notices = channel.notices;
  while (channel.notices_sent < notices.size()) {
    const Notice& notice = notices[channel.notices_sent];
    if (!try_send_value(channel, notice.kind, notice.label, notice.value)) return;
    ++channel.notices_sent;
  }
  notices.clear();
  channel.notices_sent = 0;

  // Only so much between two polls, which may bring a kSlowDown.
  const std::int64_t least_allowance_bytes = channel.allowance_bytes - kAllowanceBytes;
  while (Transfer* send = channel.queued.first()) {
    if (channel.allowance_bytes < least_allowance_bytes) break;
    if (send->stage == Transfer::Stage::kQueued && !try_begin(channel, *send)) break;
    const bool pushing = send->stage == Transfer::Stage::kPushing;
    if (pushing && !try_send_pieces(channel, *send, kMore)) break;
    channel.queued.remove(*send);
    if (!pushing) {
      channel.awaiting.push(*send);
      continue;
    }
    send->stage = Transfer::Stage::kSent;
    send->withdraws ? withdraw(*send) : complete(*send);
  }
}

// Moves the oldest matched send on, and says whether it could.
bool Endpoint::stream(Channel& channel) {
  Transfer* send = channel.streaming.first();
  if (send == nullptr) return false;
  const std::int64_t moved_before = send->moved_bytes;
  if (send->lends) {
    if (try_lend_pieces(channel, *send)) {
      channel.streaming.remove(*send);
      channel.awaiting.push(*send);
    }
  } else if (try_send_pieces(channel, *send, kData)) {
    channel.streaming.remove(*send);
    complete(*send);
    return true;
  }
  return send->moved_bytes != moved_before;
}

// Sends the frame that carries the envelope.
bool Endpoint::try_begin(Channel& channel, Transfer& send) {
  const std::int64_t size_bytes = send.buffer.size_bytes;
  const transport::Label label = send.envelope.label();
  send.number = channel.sent + 1;
  if (size_bytes > channel.eager_bytes(send.buffer) || send.mode != SendMode::kStandard ||
      channel.told_to_slow_down) {
    if (!try_send_offer(channel, send, share_of(channel, send))) return false;
    channel.allowance_bytes -= std::min(size_bytes, kEagerBytes) + kEnvelopeBytes;
    send.stage = Transfer::Stage::kOffered;
    send_head(channel, send);
    return true;
  }
  const bool whole =
      size_bytes <= kWholeBytes ||
      (channel.remote == nullptr && piece_bytes(channel, send, size_bytes) == size_bytes);
  if (whole ? !try_send_frame(channel, kWhole, label, send.buffer, 0, size_bytes)
            : !try_send_value(channel, kPush, label, size_bytes)) {
    return false;
  }
  channel.allowance_bytes -= size_bytes + kEnvelopeBytes;
  send.stage = Transfer::Stage::kPushing;
  send.partner = 0;
  send.due_bytes = size_bytes;
  send.moved_bytes = whole ? size_bytes : 0;
  return true;
}

void Endpoint::send_head(Channel& channel, Transfer& send) {
  send.moved_bytes = 0;
  const std::int64_t size_bytes = send.buffer.size_bytes;
  if (size_bytes <= kHeadBytes || size_bytes > kLongestWithHeadBytes || !send.buffer.contiguous() ||
      !channel.local.has_ring() || engine().crowded() ||
      engine().settings().single_copy == SingleCopy::kAlways) {
    return;
  }
  // Heads that pile up before a silent peer would leave short messages no room.
  if (std::exchange(channel.received_at_head, channel.received) == channel.received) return;
  while (send.moved_bytes < kHeadBytes) {
    const std::int64_t length = piece_bytes(channel, send, kHeadBytes - send.moved_bytes);
    if (!try_send_frame(channel, kHead, {}, send.buffer, send.moved_bytes, length)) return;
    send.moved_bytes += length;
  }
}

bool Endpoint::goes_one_way(const Channel& channel, const Transfer& send) const {
  return send.attended && !matcher_.has_posted() && channel.awaiting.empty();
}

// Short pieces let a local receiver start early, which is no use if it is busy sending too. Long
// ones cost less each.
std::int64_t Endpoint::piece_bytes(const Channel& channel, const Transfer& send,
                                   std::int64_t left_bytes) const {
  if (channel.remote != nullptr) return std::min(left_bytes, channel.remote->max_payload_bytes());
  if (left_bytes > transport::kMaxPayloadBytes && send.buffer.contiguous() &&
      channel.is_peer_sending())
    return channel.local.most_payload_bytes(std::min(left_bytes, kTwoWayPieceBytes));
  const bool is_short = goes_one_way(channel, send) && send.buffer.size_bytes < kEagerBytes;
  return std::min(left_bytes,
                  is_short ? transport::shm::Cells::kShortBytes : transport::kMaxPayloadBytes);
}

// True once all of the data has gone.
bool Endpoint::try_send_pieces(Channel& channel, Transfer& send, Kind kind) {
  if (kind == kMore && channel.remote != nullptr && send.moved_bytes == 0 && send.due_bytes > 0 &&
      send.buffer.contiguous()) {
    if (!channel.remote->try_send_long(kind, {}, send.buffer.data, send.due_bytes)) return false;
    ++channel.sent;
    channel.long_bytes_sent += send.due_bytes;
    return true;
  }
  static_assert(kLocalEagerBytes <= kStreamedBytes, "what is pushed goes at once");
  const bool is_stream = channel.remote == nullptr &&
                         send.due_bytes > transport::shm::kQueueDataBytes &&
                         goes_one_way(channel, send);
  const std::int64_t turn_end_bytes = send.moved_bytes + kStreamedBytes;
  datatype::Space* space = kind == kData ? datatype::space_of(send.buffer) : nullptr;
  if (space != nullptr && send.moved_bytes == 0 && !channel.outflow) [[unlikely]]
    channel.outflow = space->try_outflow(send.buffer, send.due_bytes);
  while (send.moved_bytes < send.due_bytes) {
    if (send.moved_bytes >= turn_end_bytes) return false;
    const std::int64_t length = piece_bytes(channel, send, send.due_bytes - send.moved_bytes);
    if (space != nullptr && channel.outflow) [[unlikely]] {
      if (!try_send_outflow(channel, send, length)) return false;
      continue;
    }
    const transport::Label label{send.partner, 0};
    if (!(is_stream ? channel.local.try_stream(kind, label, send.buffer, send.moved_bytes, length)
                    : channel.link.try_send(kind, label, send.buffer, send.moved_bytes, length))) {
      return false;
    }
    ++channel.sent;
    send.moved_bytes += length;
  }
  return true;
}

// True once the link has all of the data. The send is done when the receiver says so. These frames
// keep no order, so only their bytes are counted.
bool Endpoint::try_lend_pieces(Channel& channel, Transfer& send) {
  while (send.moved_bytes < send.due_bytes) {
    const std::int64_t taken = channel.remote->try_lend(
        kLent, {send.partner, static_cast<std::uint64_t>(send.moved_bytes)},
        send.buffer.data + send.moved_bytes, send.due_bytes - send.moved_bytes);
    if (taken == 0) return false;
    send.moved_bytes += taken;
    channel.long_bytes_sent += taken;
  }
  return true;
}

void Endpoint::on_clear(Channel& channel, const transport::Frame& frame) {
  settle_hesitating();  // first, or the two ranks would take turns instead of both copying
  Transfer& send = transfer_of(frame.label.first);
  note_offer_matched(send);
  send.partner = frame.label.second;
  send.due_bytes = payload_as<std::int64_t>(frame);
  WEFT_ASSERT(send.due_bytes <= send.buffer.size_bytes);
  send.lends = frame.kind == kLend && send.buffer.contiguous();
  if (frame.kind != kRest) send.moved_bytes = 0;
  channel.streaming.push(send);
  send_backlog(channel);
}

}  // namespace weft::p2p
