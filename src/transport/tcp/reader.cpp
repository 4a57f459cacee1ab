#include "transport/tcp/reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"

namespace weft::transport::tcp {
namespace {

// A receipt of its own costs a system call at each end, and most ride on a reply anyway. This is
// well under the sender's window.
constexpr std::int64_t kReceiptBytes = 512 << 10;
// A read that may find a new message takes only this much, so that most of a long one can go
// straight to its place. Up to 64 KiB a second system call costs more than the copy (Zen 5: 8%).
constexpr std::int64_t kFirstReadBytes = 66 << 10;

}  // namespace

bool Reader::read(std::span<std::byte> scratch, Sink& sink) {
  if (rest_.length > 0) {
    if (std::byte* place = sink.place_of(rest_)) return read_in_place(place, sink);
  }
  const std::size_t kept = partial_.size();
  const std::int64_t room_bytes =
      std::min(std::ssize(scratch.subspan(kept)), was_full_ ? INT64_MAX : kFirstReadBytes);
  const std::int64_t got = stream_->read(&scratch[kept], room_bytes);
  was_full_ = got == room_bytes;
  if (got == 0) return false;
  std::copy(partial_.begin(), partial_.end(), scratch.begin());
  const std::int64_t confirmed = their_received_;
  const std::span<const std::byte> rest = deliver_from(scratch.first(kept + got), sink);
  partial_.assign(rest.begin(), rest.end());
  if (their_received_ != confirmed) stream_->take_receipt(their_received_);
  count(got);
  return true;
}

bool Reader::read_in_place(std::byte* place, Sink& sink) {
  was_full_ = false;
  const std::int64_t got = stream_->read(place, rest_.length);
  if (got == 0) return false;
  deliver_piece(nullptr, got, sink);
  count(got);
  return true;
}

std::span<const std::byte> Reader::deliver_from(std::span<const std::byte> bytes, Sink& sink) {
  while (!bytes.empty()) {
    if (rest_.length > 0) {
      const std::int64_t length = std::min(rest_.length, std::ssize(bytes));
      deliver_piece(bytes.data(), length, sink);
      bytes = bytes.subspan(length);
      continue;
    }
    Header header;
    if (bytes.size() < sizeof header) break;
    std::memcpy(&header, bytes.data(), sizeof header);
    const std::size_t length = header.is_long != 0 ? 0 : header.length;
    WEFT_ASSERT(length <= kMaxPayloadBytes);
    if (bytes.size() < sizeof header + length) break;
    deliver(header, bytes.data() + sizeof header, sink);
    bytes = bytes.subspan(sizeof header + length);
  }
  return bytes;
}

void Reader::deliver(const Header& header, const std::byte* payload, Sink& sink) {
  their_received_ = header.received;
  if (header.kind == kReceipt) return;
  stream_->note_farewell(header.kind == kFarewell);
  if (header.kind == kFarewell) return;
  const Frame frame{stream_->id().peer, header.kind, header.label, payload, header.length};
  if (header.is_long == 0) return sink.take_frame(frame);
  rest_ = frame;
  is_first_piece_ = true;
}

void Reader::deliver_piece(const std::byte* payload, std::int64_t length, Sink& sink) {
  const Frame piece{rest_.from, rest_.kind, rest_.label, payload, length};
  rest_.label.second += length;
  rest_.length -= length;
  sink.take_piece(piece, std::exchange(is_first_piece_, false));
}

void Reader::count(std::int64_t length) {
  bytes_since_receipt_ += length;
  if (bytes_since_receipt_ < kReceiptBytes) return;
  bytes_since_receipt_ = 0;
  stream_->send_receipt(kReceiptBytes / 2);
}

}  // namespace weft::transport::tcp
