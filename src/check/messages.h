// Checks point-to-point messages. Each is offered with a note that says who sends what, so it waits
// for its receive, and the receiver compares the note with what it expects when the two match.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>

#include "check/reporter.h"
#include "datatype/datatype.h"
#include "p2p/note.h"
#include "p2p/send_buffer.h"
#include "progress/engine.h"

namespace weft::check {

struct Note {
  [[nodiscard]] std::span<const std::byte> bytes() const {
    return std::as_bytes(std::span(this, 1));
  }

  Caller sender;
  Fingerprint data;
  bool is_blocking;  // so it cannot be cancelled
  bool may_outlast;  // MPI_Finalize, as it is of a session or from another job
  bool is_ready;     // so its receive must have been posted
};
static_assert(sizeof(Note) <= p2p::kMaxNoteBytes);

// Any thread may call any member.
class Messages final : private p2p::NoteReader {
 public:
  // Which messages of the world model can no longer be received.
  enum class Closed : std::uint8_t {
    kNone,
    kToBlocking,  // this rank is in MPI_Finalize, but a sender may still cancel
    kToAll,       // all ranks are
  };

  // Both outlive it, and it outlives the engine's last poll.
  Messages(progress::Engine& engine, Reporter& reporter);

  // From before the receive starts until it is done.
  void expect(const p2p::Transfer& receive, Call call, const datatype::Signature& signature);
  void forget(const p2p::Transfer& receive);

  // `ending` is the call that says so.
  void close(Call ending, Closed closed);

  // Holds short messages when sends may rely on buffering.
  [[nodiscard]] const std::shared_ptr<p2p::SendBuffer>& buffer() const { return buffer_; }

 private:
  struct Expected {
    Call call;
    const datatype::Signature* signature;
  };

  void read_matched(const p2p::Transfer& receive, p2p::Envelope message,
                    std::span<const std::byte> bytes) override;
  void read_parked(p2p::Envelope message, std::span<const std::byte> bytes) override;

  progress::Engine& engine_;
  Reporter& reporter_;
  std::shared_ptr<p2p::SendBuffer> buffer_ =
      std::make_shared<p2p::SendBuffer>(p2p::SendBuffer::kUnlimited);
  std::mutex mutex_;  // taken under a lane's lock
  std::unordered_map<const p2p::Transfer*, Expected> expected_;
  Closed closed_ = Closed::kNone;
  Call ending_{};
};

}  // namespace weft::check
