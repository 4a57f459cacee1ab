// A note is a few bytes that travel with a message's offer, and mean nothing to this layer.
#pragma once

#include <cstddef>
#include <span>

#include "p2p/envelope.h"
#include "p2p/transfer.h"

namespace weft::p2p {

inline constexpr std::size_t kMaxNoteBytes = 320;

// Called under a lane's lock, by whichever thread polls.
class NoteReader {
 public:
  // Before any data has moved. The receive has its buffer.
  virtual void read_matched(const Transfer& receive, Envelope message,
                            std::span<const std::byte> note) = 0;
  // For a message that has found no receive so far.
  virtual void read_parked(Envelope message, std::span<const std::byte> note) = 0;

 protected:
  ~NoteReader() = default;
};

}  // namespace weft::p2p
