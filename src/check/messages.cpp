#include "check/messages.h"

#include <cstring>
#include <optional>

#include "base/format.h"
#include "p2p/endpoint.h"

namespace weft::check {
namespace {

std::optional<Note> note_in(std::span<const std::byte> bytes) {
  if (bytes.size() != sizeof(Note)) return std::nullopt;
  Note note{};
  std::memcpy(&note, bytes.data(), sizeof note);
  return note;
}

std::string sending_text(const Note& note, p2p::Envelope message) {
  return format("{}  sends {} with tag {}", note.sender.text(), note.data.text(), message.tag());
}

}  // namespace

Messages::Messages(progress::Engine& engine, Reporter& reporter)
    : engine_(engine), reporter_(reporter) {
  for (int lane = 0; lane < transport::kLanes; ++lane) {
    static_cast<p2p::Endpoint&>(engine.lane(lane)).show_notes_to(*this);
  }
}

void Messages::expect(const p2p::Transfer& receive, Call call,
                      const datatype::Signature& signature) {
  const std::lock_guard guard(mutex_);
  expected_[&receive] = {call, &signature};
}

void Messages::forget(const p2p::Transfer& receive) {
  const std::lock_guard guard(mutex_);
  expected_.erase(&receive);
}

void Messages::close(Call ending, Closed closed) {
  {
    const std::lock_guard guard(mutex_);
    ending_ = ending;
    closed_ = closed;
  }
  for (int lane = 0; lane < transport::kLanes; ++lane) {
    static_cast<p2p::Endpoint&>(engine_.lane(lane)).visit_parked([&](const p2p::Arrival& message) {
      if (message.only_offered())
        read_parked(message.envelope, message.note().subspan(message.offer.share_bytes));
      return true;
    });
  }
}

void Messages::read_matched(const p2p::Transfer& receive, p2p::Envelope message,
                            std::span<const std::byte> bytes) {
  const std::optional<Note> note = note_in(bytes);
  const std::lock_guard guard(mutex_);
  const auto found = expected_.find(&receive);
  if (!note || found == expected_.end()) return;
  const auto [call, signature] = found->second;
  // A message may fill only the start of its buffer. If it is too long, that is an error anyway.
  if (receive.buffer.size_bytes == 0) return;
  const auto kind = reporter_.mismatch(note->data, {*signature, note->data.size_bytes()});
  if (!kind) return;
  reporter_.report(
      *kind, "the types of a send and its receive differ",
      format("{}\n{}  has room for {}\n{}", sending_text(*note, message),
             reporter_.caller(call).text(),
             Fingerprint(*signature, receive.buffer.size_bytes).text(), advice_on_mismatch(*kind)));
}

void Messages::read_parked(p2p::Envelope message, std::span<const std::byte> bytes) {
  const std::optional<Note> note = note_in(bytes);
  if (!note) return;
  if (note->is_ready && reporter_.wants(Kind::kBuffering)) {
    reporter_.report(Kind::kBuffering, "a ready send came before its receive",
                     format("{}\nPost the receive and tell the sender first, or use MPI_Send.",
                            sending_text(*note, message)));
  }
  const std::lock_guard guard(mutex_);
  if (closed_ == Closed::kNone || note->may_outlast || !reporter_.wants(Kind::kLeaks)) return;
  if (closed_ == Closed::kToBlocking && !note->is_blocking) return;
  reporter_.report(Kind::kLeaks, "a message was never received",
                   format("{}\n{}  is reached without a receive for it\n"
                          "Is a receive missing, or is the destination or the tag wrong?",
                          sending_text(*note, message), reporter_.caller(ending_).text()));
}

}  // namespace weft::check
