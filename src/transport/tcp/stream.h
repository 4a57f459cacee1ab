// Frames to and from one process, over one TCP connection after another.
//
// Each end counts the bytes that it has read, and tells the other in every header. What has not
// been confirmed so is kept, and a new connection starts with both counts, so nothing is lost or
// doubled. A connection is never closed before all that it holds has been read.
//
// The lane that owns it reads, queues and writes. The switchboard's thread connects, and writes
// when the lane is not there to. Every member takes the stream's lock.
#pragma once

#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "base/descriptor.h"
#include "control/net/socket.h"
#include "transport/link.h"
#include "transport/tcp/outbox.h"
#include "transport/tcp/signals.h"

namespace weft::transport::tcp {

struct StreamId {
  PeerId peer;
  std::uint8_t lane;
  // Rail 0 carries all that has an order. The others carry lent frames, one way each: odd ones from
  // the process with the lower name.
  std::uint8_t rail;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 mistakes the comparison with 0
  auto operator<=>(const StreamId&) const = default;
};

struct Header {
  std::uint32_t length;
  std::uint8_t kind;
  std::uint8_t is_long;
  std::uint16_t unused;
  std::int64_t received;
  Label label;
};
static_assert(sizeof(Header) == 32);

inline constexpr std::uint8_t kReceipt = kReservedKind;  // it is there for its `received`
// The sender's end is no failure, unless another frame follows.
inline constexpr std::uint8_t kFarewell = kReservedKind + 1;

class Stream {
 public:
  // What the switchboard is asked for, as bits.
  enum Wish : std::uint8_t { kConnect = 1, kAddRails = 2, kReportLoss = 4 };

  Stream(StreamId id, Signals& signals) : id_(id), signals_(signals) {}

  [[nodiscard]] StreamId id() const { return id_; }

  // False while too much has not been confirmed.
  bool try_append(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                  std::int64_t offset, std::int64_t length);
  bool try_write_long(std::uint8_t kind, Label label, const std::byte* data, std::int64_t length);
  // False while more than `backlog_bytes` have not been written.
  bool try_append_lent(std::uint8_t kind, Label label, const std::byte* data, std::int64_t length,
                       std::int64_t backlog_bytes, bool may_splice);
  // Writes what fits, and says whether anything did.
  bool push();
  // Confirms what has been read, if that is at least this much.
  void send_receipt(std::int64_t least_bytes);
  // With `parts`, the peer's end is no failure here either, until more is sent to it.
  void send_farewell(bool parts);

  // Returns how many bytes it read, which may be 0.
  std::int64_t read(std::byte* to, std::int64_t room_bytes);
  void take_receipt(std::int64_t received);
  void note_farewell(bool is_latest_frame);
  void wish(Wish wish);

  // These four take no lock.
  [[nodiscard]] bool is_up() const { return is_up_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_blocked() const { return is_blocked_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool heard_farewell() const { return farewell_.load(std::memory_order_relaxed); }
  // The peer's process is gone, and all that it sent has been read.
  [[nodiscard]] bool has_ended() const { return has_ended_.load(std::memory_order_relaxed); }

  // The rest is for the switchboard.
  struct Facts {
    std::int64_t received;
    std::int64_t confirmed;
    std::int64_t written;
    bool has_unconfirmed;  // other than receipts and farewells
  };
  Facts facts();
  unsigned take_wishes();
  control::net::Health health();
  // Whether this process may exit without the peer missing anything.
  bool is_settled();
  void on_room();
  // Closes the connection. Asks for another if one is needed, and says so.
  bool hang_up();
  // Closes the connection, as the peer has made another.
  void make_way();
  void connect_again();
  // Does without a connection until more is sent, if a farewell allows that.
  bool try_rest();
  void resume(Descriptor socket, std::int64_t their_received, bool peer_has_left);
  // No connection will come. From now on frames are dropped.
  void give_up();
  // The same for a peer that has failed, from any thread. Nothing that was lent is read after this.
  void abandon();

 private:
  std::byte* append_header(std::uint8_t kind, Label label, std::int64_t length, bool is_long);
  void append_lent(std::uint8_t kind, Label label, const std::byte* data, std::int64_t length);
  bool write();
  std::int64_t read_spill(std::byte* to, std::int64_t room_bytes);
  void close_socket();
  [[nodiscard]] bool is_needed() const;
  void lose_connection();
  void wish_locked(Wish wish);

  StreamId id_;
  Signals& signals_;
  std::mutex mutex_;
  Descriptor socket_;
  Outbox outbox_;
  std::int64_t payload_end_ = 0;  // the position after the last frame that the peer needs
  std::int64_t parted_at_ = -1;   // that position when this end last parted
  std::int64_t received_ = 0;
  std::int64_t receipted_ = 0;
  std::vector<std::byte> spill_;  // from closed connections, and read before all else
  std::size_t spill_read_ = 0;
  unsigned wishes_ = 0;
  bool is_connecting_ = false;
  bool watches_room_ = false;
  bool is_given_up_ = false;
  bool is_abandoned_ = false;
  std::atomic<bool> is_up_{false};
  std::atomic<bool> is_blocked_{false};
  std::atomic<bool> farewell_{false};
  std::atomic<bool> has_ended_{false};
};

}  // namespace weft::transport::tcp
