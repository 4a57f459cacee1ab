// A message that came before its receive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

#include "base/list.h"
#include "p2p/envelope.h"
#include "p2p/protocol.h"

namespace weft::p2p {

// The payload follows it in the same allocation: of a message that was only offered, the share
// and the note.
struct Arrival : ListNode {
  // Its place among the messages that one pattern of wildcards cannot tell apart.
  struct Listing : ListNode {
    Arrival* arrival;
  };

  struct Deleter {
    void operator()(Arrival* arrival) const { ::operator delete(arrival); }
  };
  using Owner = std::unique_ptr<Arrival, Deleter>;

  static Owner make(PeerId from, std::uint64_t number, Envelope envelope, const Offer& offer,
                    std::int64_t note_bytes = 0) {
    const std::int64_t room_bytes = offer.token == 0 ? offer.size_bytes : note_bytes;
    auto* arrival = new (::operator new(sizeof(Arrival) + room_bytes)) Arrival;
    arrival->room_bytes = static_cast<std::int32_t>(room_bytes);
    arrival->describe(from, number, envelope, offer);
    return Owner(arrival);
  }

  void describe(PeerId sender, std::uint64_t first_frame, Envelope message, const Offer& terms) {
    from = sender;
    number = first_frame;
    envelope = message;
    offer = terms;
    filled_bytes = 0;
  }

  [[nodiscard]] bool only_offered() const { return offer.token != 0; }
  [[nodiscard]] Status status() const {
    return {envelope.source(), envelope.tag(), offer.size_bytes};
  }
  std::byte* payload() { return reinterpret_cast<std::byte*>(this + 1); }
  // Of one that was only offered. It starts with the share.
  [[nodiscard]] std::span<const std::byte> note() const {
    return {reinterpret_cast<const std::byte*>(this + 1), static_cast<std::size_t>(filled_bytes)};
  }

  Listing listings[Envelope::kPatterns];
  Envelope envelope;
  Offer offer;  // for a message that was sent outright, only the size
  std::int64_t filled_bytes;
  std::uint64_t number;  // of its first frame, among its channel's
  PeerId from;
  std::int32_t room_bytes;  // for the payload
};

}  // namespace weft::p2p
