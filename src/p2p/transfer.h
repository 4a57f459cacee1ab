// One send or receive in flight. From its start until it is done, only its endpoint touches it.
#pragma once

#include <cstdint>

#include "base/list.h"
#include "datatype/buffer.h"
#include "p2p/envelope.h"
#include "progress/reason.h"
#include "progress/request.h"

namespace weft::p2p {

enum class SendMode : std::uint8_t {
  kStandard,
  kSynchronous,  // done only once a receive has matched it
  kNoted,        // likewise, and its offer carries the transfer's note (see p2p/note.h)
};

// A stage sets the fields that it needs, so that starting a transfer writes few.
struct Transfer : progress::Request, ListNode {
  enum class Stage : std::uint8_t {
    kPosted,      // a receive, in the matcher
    kHesitating,  // a receive that has matched an offer, and not yet chosen how to get the data
    kFilling,     // a receive whose data is on its way
    kQueued,      // a send whose first frame waits for room
    kPushing,     // a send whose data follows its first frame unasked
    kOffered,     // a send that waits for its receive
    kStreaming,   // a send that has been matched
    kSent,        // a send that is done, though its message may not have been received
    kRecalling,   // such a send, since cancelled, that waits to hear if it has been
    kRevoking,    // an offer in that state
    kCancelled,
  };

  Transfer() {
  }  // NOLINT(modernize-use-equals-default): the default would zero it when value-initialised

  // Once it is done.
  [[nodiscard]] bool cancelled() const { return stage == Stage::kCancelled; }

  Stage stage;
  bool sends;
  SendMode mode;
  bool attended;    // a send whose caller stays until it is done
  bool lends;       // a send whose data is not copied
  bool withdraws;   // a send that was cancelled while it was pushing
  bool keeps_head;  // a receive that matched before its kHead frames came; see p2p/protocol.h
  PeerId peer;
  Envelope envelope;
  datatype::Buffer buffer;  // a send never writes to it
  Status status;            // of a receive that is done

  std::uint64_t posted_as;  // orders receives with different wildcards
  std::uint64_t number;     // of a send's first frame, among its channel's
  std::int64_t moved_bytes;
  std::int64_t due_bytes;
  std::uint64_t partner;  // the token of the transfer at the other end
  std::uint64_t partner_address;
  const std::byte* note;
  std::size_t note_bytes;
};

}  // namespace weft::p2p
