// Where one lane's frames arrive: its inbox, and the rings of busy peers.
#pragma once

#include <cstdint>
#include <vector>

#include "transport/link.h"
#include "transport/shm/host.h"
#include "transport/shm/link.h"
#include "transport/shm/queue.h"

namespace weft::transport::shm {

class Port {
 public:
  Port(const Host& host, int lane)
      : host_(host), mapping_(host.map_inbox(host.me(), lane)), inbox_(mapping_.as<Queue>()) {}

  // Hands over what has arrived, and says whether anything had. The sink has two members:
  //   bool deliver(const Frame&)    false leaves the rest of that queue for the next poll
  //   Link& local_link(PeerId)
  template <typename Sink>
  bool poll(Sink& sink) {
    bool arrived = false;
    for (Reader* ring : rings_) arrived |= drain(*ring, sink);
    return drain(inbox_, sink) || arrived;
  }

  // For a segment that is all zeros again.
  void start_again() {
    inbox_ = Reader(mapping_.as<Queue>());
    rings_.clear();
  }

  // Steps past the oldest frame of one of this port's queues.
  void consume(Reader& reader, const Slot& slot) const {
    if (const std::uint64_t starved = reader.consume(slot)) [[unlikely]]
      host_.wake(starved);
  }

 private:
  template <typename Sink>
  [[gnu::always_inline]] bool drain(Reader& reader, Sink& sink) {
    const Slot* slot = reader.peek();
    if (slot == nullptr) [[likely]]
      return false;
    deliver_from(reader, slot, sink);
    return true;
  }

  template <typename Sink>
  [[gnu::noinline]] void deliver_from(Reader& reader, const Slot* slot, Sink& sink) {
    // So that one eager writer cannot keep the reader from its other queues and its own sends. It
    // is as much as a poll sends: with less, two ranks that exchange long messages get out of step.
    constexpr std::int64_t kFrameCostBytes = 4 * kLineBytes;
    std::int64_t budget = kFirstPartBytes;
    do {
      const Frame frame{slot->writer, slot->kind, slot->label, reader.payload(*slot),
                        slot->payload_bytes()};
      if (frame.length >= kLongPayloadBytes) reader.fetch_second_slot();
      bool more = true;
      if (frame.kind >= kReservedKind) [[unlikely]] {
        consume(reader, *slot);  // first, as the ring may be mapped anew
        Link& link = sink.local_link(frame.from);
        link.take_own_frame(frame.kind, frame.label);
        if (frame.kind == kRingFollows) rings_.push_back(&link.incoming());
      } else {
        more = sink.deliver(frame);
        consume(reader, *slot);
      }
      budget -= frame.length + kFrameCostBytes;
      slot = more && budget > 0 ? reader.peek() : nullptr;
    } while (slot != nullptr);
  }

  const Host& host_;
  Mapping mapping_;
  Reader inbox_;
  std::vector<Reader*> rings_;
};

}  // namespace weft::transport::shm
