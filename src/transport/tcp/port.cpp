#include "transport/tcp/port.h"

#include <array>

namespace weft::transport::tcp {
namespace {

constexpr std::size_t kScratchBytes = 4 * kMaxPayloadBytes;
// Up to this many, trying each socket finds a message sooner than asking epoll first.
constexpr std::size_t kFewStreams = 2;
// A sleeper has time to let its peers free their copies.
constexpr std::int64_t kSleepersReceiptBytes = 16 << 10;

}  // namespace

Link& Port::link_to(PeerId peer) {
  const auto known = links_.find(peer);
  if (known != links_.end()) return known->second;
  Stream& main = streams_.at({peer, static_cast<std::uint8_t>(lane_), 0});
  return links_.try_emplace(peer, main, !directory_.survives_failures()).first->second;
}

Reader& Port::reader_of(Stream& stream) {
  const auto [entry, is_new] = readers_.try_emplace(&stream, stream);
  if (!is_new) return entry->second;
  if (!scratch_) scratch_ = std::make_unique_for_overwrite<std::byte[]>(kScratchBytes);
  const StreamId id = stream.id();
  const bool is_lower = directory_.name_of(directory_.me()) < directory_.name_of(id.peer);
  if (id.rail != 0 && (id.rail % 2 == 1) == is_lower) link_to(id.peer).add_rail(stream);
  return entry->second;
}

bool Port::read(Reader& reader, Sink& sink) {
  return reader.read({scratch_.get(), kScratchBytes}, sink);
}

bool Port::poll(Sink& sink) {
  Signals& signals = streams_.signals();
  bool moved = false;
  if (signals.is_stirred(lane_)) [[unlikely]] {
    for (Stream* stream : signals.take_stirred(lane_)) read(reader_of(*stream), sink);
    moved = true;
  }
  if (readers_.size() <= kFewStreams) {
    for (auto& [stream, reader] : readers_) {
      moved |= read(reader, sink);
      if (stream->is_blocked()) moved |= stream->push();
    }
    return moved;
  }
  std::array<epoll_event, 32> events;
  for (const epoll_event& event : signals.readable(lane_, events)) {
    moved |= read(reader_of(*static_cast<Stream*>(event.data.ptr)), sink);
  }
  return moved;
}

// A stream that comes later rings the bell itself.
void Port::prepare_to_sleep() {
  if (readers_.empty()) return;
  for (auto& [stream, reader] : readers_) stream->send_receipt(kSleepersReceiptBytes);
  streams_.signals().watch_lane(lane_);
}

}  // namespace weft::transport::tcp
