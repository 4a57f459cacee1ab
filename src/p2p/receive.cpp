// The receiving half of an endpoint, with messages that a rank sends to itself.
#include <algorithm>

#include "base/clock.h"
#include "p2p/endpoint.h"
#include "p2p/token.h"

namespace weft::p2p {
namespace {

// Two pipelined copies beat one `process_vm_readv` (1 MiB: 110 us against 270 us on Zen 2), but
// need the sender's help. A receiver gives the sender this long after its last offer to come and
// wait, as it does in an exchange, before it concludes that the sender is computing and reads the
// data itself.
constexpr std::int64_t kHesitationNs = 30'000;

[[gnu::cold]] Error truncated(Envelope message, std::int64_t size_bytes, std::int64_t room_bytes) {
  if (group::traffic_of(message.context()) != group::Traffic::kPointToPoint) {
    return Error(ErrorClass::kTruncate,
                 "rank {} sent {} bytes, but this rank's buffer holds {}\n"
                 "Check that the ranks agree on counts and types.",
                 message.source(), size_bytes, room_bytes);
  }
  return Error(ErrorClass::kTruncate,
               "rank {} sent {} bytes with tag {}, but the buffer holds {}\n"
               "Try a larger count, or get the size first with MPI_Probe.",
               message.source(), size_bytes, message.tag(), room_bytes);
}

// Records the match, and returns how many bytes the receive keeps.
[[gnu::always_inline]] inline std::int64_t note_match(Transfer& receive, Envelope message,
                                                      std::int64_t size_bytes) {
  const std::int64_t room_bytes = receive.buffer.size_bytes;
  if (size_bytes > room_bytes) [[unlikely]] {
    receive.set_failure(truncated(message, size_bytes, room_bytes));
    size_bytes = room_bytes;
  }
  receive.stage = Transfer::Stage::kFilling;
  receive.status = {message.source(), message.tag(), size_bytes};
  return size_bytes;
}

// For a message that was sent outright, and so arrives whole even if it is cut short here.
void expect_pieces(Transfer& receive, Envelope message, std::int64_t size_bytes) {
  note_match(receive, message, size_bytes);
  receive.moved_bytes = 0;
  receive.due_bytes = size_bytes;
}

}  // namespace

void Endpoint::match_or_post(Transfer& receive) {
  const LockIf guard(threaded(), lock());
  if (is_troubled() && try_refuse(receive)) [[unlikely]]
    return;
  if (matcher_.has_parked()) {
    if (Arrival* arrival = matcher_.find_parked(receive.envelope)) {
      return receive_parked(receive, matcher_.take_parked(*arrival));
    }
  }
  matcher_.post(receive, receive.envelope);
}

void Endpoint::start_receive(Transfer& receive, Arrival::Owner message,
                             const datatype::Buffer& room) {
  receive.sends = false;
  receive.envelope = message->envelope;
  receive.buffer = room;
  const LockIf guard(threaded(), lock());
  receive_parked(receive, std::move(message));
}

std::optional<Status> Endpoint::peek(Envelope wanted) {
  const LockIf guard(threaded(), lock());
  if (is_troubled()) check_probe(wanted);
  const Arrival* arrival = matcher_.find_parked(wanted);
  if (arrival == nullptr) return std::nullopt;
  return arrival->status();
}

Arrival::Owner Endpoint::take(Envelope wanted) {
  const LockIf guard(threaded(), lock());
  if (is_troubled()) check_probe(wanted);
  Arrival* arrival = matcher_.find_parked(wanted);
  return arrival == nullptr ? nullptr : matcher_.take_parked(*arrival);
}

// Returns whether the poll should go on with this queue. After the last posted receive it should
// not: the next message is likely for a receive that is about to start, and parking costs a copy.
[[gnu::always_inline]] inline bool Endpoint::on_whole(Channel& channel,
                                                      const transport::Frame& frame) {
  const Envelope envelope(frame.label);
  Transfer* receive = matcher_.take_posted(envelope);
  if (receive == nullptr) [[unlikely]] {
    Arrival& arrival = park(channel, frame.from, envelope, frame.length);
    datatype::copy_bytes(arrival.payload(), frame.payload, frame.length);
    arrival.filled_bytes = frame.length;
    return true;
  }
  datatype::unpack(frame.payload, receive->buffer, 0, note_match(*receive, envelope, frame.length));
  complete(*receive);
  return matcher_.has_posted();
}

void Endpoint::on_push(Channel& channel, PeerId from, Envelope envelope, std::int64_t size_bytes) {
  channel.filling = matcher_.take_posted(envelope);
  if (channel.filling != nullptr) {
    expect_pieces(*channel.filling, envelope, size_bytes);
  } else {
    channel.parking = &park(channel, from, envelope, size_bytes);
  }
}

void Endpoint::on_more(Channel& channel, const transport::Frame& frame) {
  if (channel.filling != nullptr) {
    if (fill(*channel.filling, frame.payload, frame.length)) channel.filling = nullptr;
    return;
  }
  Arrival& arrival = *channel.parking;
  WEFT_ASSERT(arrival.filled_bytes + frame.length <= arrival.offer.size_bytes);
  datatype::copy_bytes(arrival.payload() + arrival.filled_bytes, frame.payload, frame.length);
  arrival.filled_bytes += frame.length;
  if (arrival.filled_bytes == arrival.offer.size_bytes) channel.parking = nullptr;
}

std::byte* Endpoint::place_of(const transport::Frame& piece) {
  if (channel_to(piece.from).has_failed) return nullptr;
  if (piece.kind == kLent) return transfer_of(piece.label.first).buffer.data + piece.label.second;
  const Transfer* receive = channel_to(piece.from).filling;
  const bool takes_all = receive != nullptr && receive->buffer.contiguous() &&
                         receive->status.size_bytes == receive->due_bytes;
  return takes_all ? receive->buffer.data + receive->moved_bytes : nullptr;
}

void Endpoint::take_piece(const transport::Frame& piece, bool is_first) {
  Channel& channel = channel_to(piece.from);
  channel.long_bytes_received += piece.length;
  if (channel.has_failed) return;
  if (piece.kind == kMore) {
    channel.received += is_first ? 1 : 0;
    return on_more(channel, piece);
  }
  if (piece.payload != nullptr) datatype::copy_bytes(place_of(piece), piece.payload, piece.length);
  Transfer& receive = transfer_of(piece.label.first);
  receive.moved_bytes += piece.length;
  if (receive.moved_bytes < receive.due_bytes) return;
  channel.awaiting.remove(receive);
  notify(channel, {kTaken, {receive.partner, 0}, 0});
  complete(receive);
}

// Returns whether that was the last piece, and so completed the receive. A null piece is in place.
bool Endpoint::fill(Transfer& receive, const std::byte* piece, std::int64_t length) {
  const std::int64_t kept = std::min(length, receive.status.size_bytes - receive.moved_bytes);
  if (kept > 0 && piece != nullptr)
    datatype::unpack(piece, receive.buffer, receive.moved_bytes, kept);
  receive.moved_bytes += length;
  if (receive.moved_bytes < receive.due_bytes) return false;
  complete(receive);
  return true;
}

Arrival& Endpoint::park(Channel& channel, PeerId from, Envelope envelope, std::int64_t size_bytes) {
  Arrival::Owner owner = spares_.make(from, channel.received, envelope, size_bytes);
  Arrival& arrival = *owner;
  matcher_.park(std::move(owner));
  notify_threads();                                                   // one of them may be probing
  if (is_troubled() && faults().bar_to(envelope.context())) alert();  // to have it dropped
  ++counters_.messages_parked;
  note(progress::EventKind::kMessageParked, {from, envelope.tag(), size_bytes});

  budget_.spend(size_bytes + kEnvelopeBytes);
  channel.parked_bytes += size_bytes + kEnvelopeBytes;
  if (channel.parked_bytes > kAllowanceBytes && !channel.telling_to_slow_down &&
      budget_.exhausted()) {
    channel.telling_to_slow_down = true;
    ++counters_.senders_slowed;
    note(progress::EventKind::kSenderSlowed, {from, envelope.tag(), size_bytes});
    if (from != me_) notify(channel, {kSlowDown, {}, 0});
  }
  return arrival;
}

void Endpoint::receive_parked(Transfer& receive, Arrival::Owner arrival) {
  Channel& channel = channel_to(arrival->from);
  if (arrival->only_offered()) {
    return accept(receive, arrival->from, arrival->envelope, arrival->offer, arrival->note(),
                  arrival->number == channel.received);
  }
  const std::int64_t size_bytes = arrival->offer.size_bytes;
  expect_pieces(receive, arrival->envelope, size_bytes);
  if (channel.has_failed && arrival->filled_bytes < size_bytes) {
    end_with(receive, blame(arrival->envelope, arrival->from));
  } else if (!fill(receive, arrival->payload(), arrival->filled_bytes)) {
    channel.parking = nullptr;
    channel.filling = &receive;
  }
  release_parked(channel, *arrival);
  spares_.keep(std::move(arrival));
}

void Endpoint::release_parked(Channel& channel, const Arrival& arrival) {
  const std::int64_t size_bytes = arrival.offer.size_bytes;
  budget_.spend(-(size_bytes + kEnvelopeBytes));
  channel.parked_bytes -= size_bytes + kEnvelopeBytes;
  if (channel.telling_to_slow_down &&
      (channel.parked_bytes <= kAllowanceBytes / 2 || budget_.half_left())) {
    channel.telling_to_slow_down = false;
    if (arrival.from != me_) notify(channel, {kGoOn, {}, 0});
  }
}

void Endpoint::on_offer(Channel& channel, PeerId from, Envelope envelope, const Offer& offer,
                        std::span<const std::byte> note) {
  channel.heading = nullptr;
  if (Transfer* receive = matcher_.take_posted(envelope))
    return accept(*receive, from, envelope, offer, note, true);
  Arrival::Owner arrival = Arrival::make(from, channel.received, envelope, offer, std::ssize(note));
  arrival->filled_bytes = std::ssize(note);
  std::copy(note.begin(), note.end(), arrival->payload());
  matcher_.park(std::move(arrival));
  if (note_reader_ != nullptr) note_reader_->read_parked(envelope, note.subspan(offer.share_bytes));
  notify_threads();
}

void Endpoint::show_notes_to(NoteReader& reader) {
  const LockIf guard(threaded(), lock());
  note_reader_ = &reader;
}

void Endpoint::accept(Transfer& receive, PeerId from, Envelope envelope, const Offer& offer,
                      std::span<const std::byte> note, bool is_last_frame) {
  if (note_reader_ != nullptr)
    note_reader_->read_matched(receive, envelope, note.subspan(offer.share_bytes));
  receive.due_bytes = note_match(receive, envelope, offer.size_bytes);
  receive.moved_bytes = 0;
  receive.peer = from;
  receive.partner = offer.token;
  receive.partner_address = offer.address;

  if (from == me_) {
    Transfer& send = transfer_of(offer.token);
    datatype::copy(send.buffer, receive.buffer, receive.due_bytes);
    note_offer_matched(send);
    complete(send);
    return complete(receive);
  }
  Channel& channel = channel_to(from);
  if (receive.due_bytes == 0) {
    notify(channel, {kTaken, {offer.token, 0}, 0});
    return complete(receive);
  }
  if (channel.has_failed) return end_with(receive, blame(envelope, from));
  if (offer.share_bytes != 0 && try_fetch(receive, note.first(offer.share_bytes))) return;
  receive.keeps_head = is_last_frame && channel.remote == nullptr && receive.buffer.contiguous() &&
                       receive.due_bytes > kHeadBytes;
  if (receive.keeps_head) channel.heading = &receive;
  const SingleCopy policy = engine().settings().single_copy;
  if (policy == SingleCopy::kNever || offer.address == 0 || !receive.buffer.contiguous() ||
      channel.remote != nullptr) {
    return ask_for_data(receive);
  }
  if (policy == SingleCopy::kAlways) return read_or_ask(receive);
  if (offer.attended != 0 || channel.link.peer_is_attending()) return ask_for_data(receive);
  receive.stage = Transfer::Stage::kHesitating;
  channel.hesitating_since_ns = monotonic_ns();
  hesitating_.push(receive);
  notify_threads();
}

void Endpoint::ask_for_data(Transfer& receive) {
  Channel& channel = channel_to(receive.peer);
  // Lending keeps the sender for one more trip, which a copy of a short message would not cost.
  const bool borrows =
      channel.remote != nullptr && receive.buffer.contiguous() && receive.due_bytes > kEagerBytes;
  channel.awaiting.push(receive);
  const Kind copying = receive.keeps_head ? kRest : kClear;
  notify(channel, {borrows ? kLend : copying,
                   {receive.partner, token_of(receive)},
                   static_cast<std::uint64_t>(receive.due_bytes)});
}

void Endpoint::read_or_ask(Transfer& receive) {
  Channel& channel = channel_to(receive.peer);
  if (!channel.link.try_read(receive.partner_address, receive.buffer.data, receive.due_bytes)) {
    return ask_for_data(receive);
  }
  if (channel.heading == &receive) channel.heading = nullptr;
  finish_single_copy(receive);
}

void Endpoint::finish_single_copy(Transfer& receive) {
  ++counters_.single_copies;
  note(progress::EventKind::kSingleCopy, {receive.peer, receive.status.tag, receive.due_bytes});
  notify(channel_to(receive.peer), {kTaken, {receive.partner, 0}, 0});
  complete(receive);
}

// In order, so that a poll costs little however many there are.
bool Endpoint::settle_hesitating() {
  bool moved = false;
  while (Transfer* receive = hesitating_.first()) {
    const Channel& channel = channel_to(receive->peer);
    const bool attending = channel.link.peer_is_attending();
    if (!attending && monotonic_ns() - channel.hesitating_since_ns < kHesitationNs) break;
    hesitating_.remove(*receive);
    receive->stage = Transfer::Stage::kFilling;
    if (attending) {
      ask_for_data(*receive);
    } else {
      read_or_ask(*receive);
    }
    moved = true;
  }
  return moved;
}

bool Endpoint::try_pass_to_self(const datatype::ConstBuffer& data, const datatype::Buffer& room) {
  {
    const LockIf guard(threaded(), lock());
    if (is_troubled() || matcher_.has_posted() || matcher_.has_parked()) return false;
  }
  datatype::copy(data, room, data.size_bytes);
  return true;
}

bool Endpoint::try_send_to_self(Envelope envelope, const datatype::ConstBuffer& data,
                                SendMode mode) {
  Channel& channel = channel_to(me_);
  ++channel.received;  // numbers the message, or the offer that follows
  if (mode == SendMode::kNoted) return false;
  if (Transfer* receive = matcher_.take_posted(envelope)) {
    datatype::copy(data, receive->buffer, note_match(*receive, envelope, data.size_bytes));
    complete(*receive);
    return true;
  }
  if (mode == SendMode::kSynchronous || data.size_bytes > channel.eager_bytes(data) ||
      channel.telling_to_slow_down) {
    return false;
  }
  Arrival& arrival = park(channel, me_, envelope, data.size_bytes);
  datatype::pack(data, 0, arrival.payload(), data.size_bytes);
  arrival.filled_bytes = data.size_bytes;
  return true;
}

}  // namespace weft::p2p
