// One lane's point-to-point traffic: matching, the protocols and flow control.
// Any thread may call any public member.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "datatype/buffer.h"
#include "p2p/arrival.h"
#include "p2p/budget.h"
#include "p2p/channel.h"
#include "p2p/faults/faults.h"
#include "p2p/matcher.h"
#include "p2p/note.h"
#include "p2p/protocol.h"
#include "p2p/spare_arrivals.h"
#include "p2p/tally.h"
#include "p2p/transfer.h"
#include "progress/engine.h"
#include "progress/lane.h"
#include "transport/shm/port.h"

namespace weft::p2p {

struct Counters {
  std::uint64_t frames_sent = 0;
  std::uint64_t frames_received = 0;
  std::uint64_t messages_parked = 0;
  std::uint64_t single_copies = 0;
  std::uint64_t senders_slowed = 0;
  std::uint64_t rings = 0;
  std::int64_t parked_bytes = 0;
};

class Endpoint final : public progress::Lane, private transport::Sink {
 public:
  // `parked_bytes` is shared by the process's endpoints.
  Endpoint(progress::Engine& engine, int index, std::atomic<std::int64_t>& parked_bytes);
  ~Endpoint();

  static Endpoint& of(const group::Comm& comm) { return static_cast<Endpoint&>(comm.lane()); }

  // From now on it can reach the peers that are not local.
  void attach(transport::RemotePort& port);

  // Sends in standard mode if that needs no waiting and no Transfer.
  [[gnu::always_inline]] bool try_send(PeerId peer, Envelope envelope, datatype::ConstBuffer data) {
    if (!threaded() && try_send_inline(peer, envelope, data)) [[likely]]
      return true;
    return try_send_generally(peer, envelope, data);
  }

  // The same for a caller that will receive next, so that a longer message can go in one frame.
  [[gnu::always_inline]] bool try_send_in_exchange(PeerId peer, Envelope envelope,
                                                   datatype::ConstBuffer data) {
    if (data.size_bytes <= kWholeBytes) [[likely]]
      return try_send(peer, envelope, data);
    return try_send_in_cells(peer, envelope, data);
  }

  // A send to this rank and the receive that matches it, as at a periodic boundary. False if any
  // other message or receive might come between them. The data fits.
  bool try_pass_to_self(const datatype::ConstBuffer& data, const datatype::Buffer& room);

  // Receives the next message from `peer` if it is the wanted one, is short, and is there or comes
  // within a moment. `wanted` has no wildcard. Returns its size, or -1.
  [[gnu::always_inline]] std::int64_t try_receive(PeerId peer, Envelope wanted,
                                                  datatype::Buffer room) {
    if (threaded()) [[unlikely]]
      return -1;
    Channel* channel = find_channel(peer);
    if (channel == nullptr || !channel->local.incoming().is_open() || matcher_.has_posted() ||
        matcher_.has_parked()) [[unlikely]] {
      return -1;
    }
    transport::shm::Reader& ring = channel->local.incoming();
    // A Route takes the rest of each batch and counts no turns, so some ends are left to a poll.
    if (others_are_due() || ring.is_at_end_of_batches(2)) [[unlikely]] {
      make_others_due();
      return -1;
    }
    const transport::shm::Slot* slot = ring.peek();
    const auto arrived = [&] { return (slot = ring.peek()) != nullptr; };
    if (slot == nullptr && !(backlogged_.empty() && engine().glance(arrived))) return -1;
    const std::uint32_t length = slot->payload_bytes();
    if (slot->kind != kWhole || slot->label != wanted.label() || length > room.size_bytes)
        [[unlikely]] {
      return -1;
    }
    datatype::unpack(ring.payload(*slot), room, 0, length);
    ++channel->received;
    port_.consume(ring, *slot);
    return length;
  }

  // The transfer is new, or has been reset. It may be done before these return.
  void start_send(Transfer& send, PeerId peer, Envelope envelope, const datatype::ConstBuffer& data,
                  SendMode mode, bool attended = false);
  // In standard mode, for a caller that will wait or test later. Over a network, a burst of short
  // ones stays queued until the next poll, and then leaves in one packet.
  [[gnu::always_inline]] void start_nonblocking_send(Transfer& send, PeerId peer, Envelope envelope,
                                                     const datatype::ConstBuffer& data) {
    if (threaded() || !try_send_inline(peer, envelope, data)) [[unlikely]]
      return start_send_or_linger(send, peer, envelope, data);
    describe_send(send, Transfer::Stage::kSent, peer, envelope);
    send.number = channels_[peer]->sent;
    channels_[peer]->local.claim_lines_ahead();
    finish_alone(send);
  }
  [[gnu::always_inline]] void start_receive(Transfer& receive, Envelope wanted,
                                            const datatype::Buffer& room) {
    receive.stage = Transfer::Stage::kPosted;
    receive.sends = false;
    receive.envelope = wanted;
    receive.buffer = {room.data, room.size_bytes, room.scattered};
    if (threaded() || matcher_.has_parked()) [[unlikely]]
      return match_or_post(receive);
    matcher_.post(receive, wanted);
  }
  void start_receive(Transfer& receive, Arrival::Owner message, const datatype::Buffer& room);

  // The transfer ends as cancelled unless it has been matched. A send whose message has left is
  // under way again, even if it was done, until its addressee has polled or ended.
  void cancel(Transfer& transfer);

  // These look among the messages that polls have brought so far.
  std::optional<Status> peek(Envelope wanted);
  Arrival::Owner take(Envelope wanted);

  // Whether a frame that no transfer waits for, such as an acknowledgement, has yet to find room.
  bool owes_notices();

  // The notes of all messages that come from now on. The reader outlives the last poll.
  void show_notes_to(NoteReader& reader);

  // faults/endings.cpp; see faults/standing.h.
  // After the directory's troubles have grown: the lanes act on that as they are polled.
  static void alert_all(progress::Engine& engine);
  void enrol(Standing& standing);
  void strike_off(const Standing& standing);
  void tell_of_revocation(PeerId peer, group::ContextId context);
  // Throws if no message can pass in it.
  void check_context(group::ContextId context);
  // A receive from any source is *stalled* while it has no message, and a possible sender has
  // failed without the program's having acknowledged that. This polls, and says why if it is.
  std::optional<Error> stall_of(const Transfer& receive);
  void fail_if_stalled(Transfer& receive);

  void add_counters(Counters& counters);

  // One for each other process that this lane has a channel to.
  void add_tallies(std::vector<Tally>& tallies);
  // Whether a transfer waits for a timer, or for a peer's end, and not only for a frame.
  bool has_unsettled_transfers();

  // Calls `visit` under the lock with each message that waits for a receive, the oldest first,
  // until it returns false.
  template <typename Visit>
  void visit_parked(Visit visit) {
    const LockIf guard(threaded(), lock());
    const Arrival* arrival = matcher_.oldest_parked();
    while (arrival != nullptr && visit(*arrival)) arrival = List<Arrival>::after(*arrival);
  }

  // For the warden of a migratable rank, which calls the others only between the first two.
  void hold() { lock().lock(); }
  void let_go() { lock().unlock(); }
  bool advance_held() { return advance(); }
  void add_held_tallies(std::vector<Tally>& tallies) const;
  // Once nothing is in flight anywhere. Matching and all transfers that wait for a match live on.
  void drop_links();
  // `port` is null if every peer is on this host.
  void make_links(transport::RemotePort* port);

 private:
  friend class transport::shm::Port;
  friend class Route;

  [[nodiscard]] Channel* find_channel(PeerId peer) const {
    return peer < channel_count_ ? channels_[peer].get() : nullptr;
  }
  static void describe_send(Transfer& send, Transfer::Stage stage, PeerId peer, Envelope envelope) {
    send.stage = stage;
    send.sends = true;
    send.peer = peer;
    send.envelope = envelope;
  }

  [[gnu::always_inline]] bool try_send_inline(PeerId peer, Envelope envelope,
                                              const datatype::ConstBuffer& data) {
    Channel* channel = find_channel(peer);
    if (channel == nullptr || channel->allowance_bytes < 0 || data.size_bytes > kWholeBytes ||
        !channel->local.try_send_to_ring(kWhole, envelope.label(), data, 0, data.size_bytes))
        [[unlikely]] {
      return false;
    }
    channel->allowance_bytes -= data.size_bytes + kEnvelopeBytes;
    ++channel->sent;
    return true;
  }

  // endpoint.cpp
  bool advance() override;
  void prepare_to_sleep() override;
  void take_frame(const transport::Frame& frame) override;
  [[noreturn, gnu::cold]] void give_up() const;
  bool deliver(const transport::Frame& frame);
  void deliver_rare(Channel& channel, const transport::Frame& frame);
  Channel& channel_to(PeerId peer) {
    Channel* channel = find_channel(peer);
    return channel != nullptr ? *channel : open_channel(peer);
  }
  [[gnu::cold]] Channel& open_channel(PeerId peer);
  transport::shm::Link& local_link(PeerId peer) { return channel_to(peer).local; }

  // faults/endings.cpp
  // The first test is one that the callers' lock guards make anyway.
  [[nodiscard]] bool is_troubled() const { return threaded() && troubles_.any(); }
  Faults& faults();
  void alert();
  [[gnu::cold]] void heed_alert();
  void end_with(Transfer& transfer, Error error);
  Error blame(Envelope envelope, PeerId peer);
  [[gnu::cold]] std::optional<Error> bar_to_send(PeerId peer, Envelope envelope);
  std::optional<Error> bar_to_receive(Envelope wanted);
  // Ends a transfer that is about to start, if it is hopeless.
  [[gnu::cold]] bool try_refuse(Transfer& transfer);
  [[gnu::cold]] void check_probe(Envelope wanted);
  void cut_off(Channel& channel, PeerId peer);
  void end_barred_sends(Channel& channel);
  void drop_barred_arrivals();

  // cancel.cpp
  void withdraw(Transfer& send);
  bool try_drop_parked(Channel& channel, PeerId from, Envelope envelope, std::uint64_t number);
  void on_withdraw_answer(PeerId from, std::uint64_t number, bool is_withdrawn);
  void note_offer_matched(Transfer& send);
  void end_withdrawal(Transfer& transfer, bool is_withdrawn);
  bool settle_withdrawals();

  // send.cpp
  bool try_send_generally(PeerId peer, Envelope envelope, datatype::ConstBuffer data);
  bool try_send_in_cells(PeerId peer, Envelope envelope, datatype::ConstBuffer data);
  bool try_send_whole(PeerId peer, Envelope envelope, const datatype::ConstBuffer& data);
  void start_send_or_linger(Transfer& send, PeerId peer, Envelope envelope,
                            const datatype::ConstBuffer& data);
  void start_locked(Transfer& send);
  bool try_send_to_self(Envelope envelope, const datatype::ConstBuffer& data, SendMode mode);
  Channel& channel_for_sending(PeerId peer);
  void notify(Channel& channel, const Notice& notice);
  void send_backlog(Channel& channel);
  void list_backlog(Channel& channel);
  bool flush(Channel& channel);
  void queue_frames(Channel& channel);
  bool stream(Channel& channel);
  bool flush_all();
  bool try_begin(Channel& channel, Transfer& send);
  void send_head(Channel& channel, Transfer& send);
  [[nodiscard]] bool goes_one_way(const Channel& channel, const Transfer& send) const;
  [[nodiscard]] std::int64_t piece_bytes(const Channel& channel, const Transfer& send,
                                         std::int64_t left_bytes) const;
  bool try_send_pieces(Channel& channel, Transfer& send, Kind kind);
  static bool try_lend_pieces(Channel& channel, Transfer& send);
  void on_clear(Channel& channel, const transport::Frame& frame);

  // receive.cpp
  void match_or_post(Transfer& receive);
  bool on_whole(Channel& channel, const transport::Frame& frame);
  void on_push(Channel& channel, PeerId from, Envelope envelope, std::int64_t size_bytes);
  void on_more(Channel& channel, const transport::Frame& frame);
  std::byte* place_of(const transport::Frame& piece) override;
  void take_piece(const transport::Frame& piece, bool is_first) override;
  void on_offer(Channel& channel, PeerId from, Envelope envelope, const Offer& offer,
                std::span<const std::byte> note);
  Arrival& park(Channel& channel, PeerId from, Envelope envelope, std::int64_t size_bytes);
  void receive_parked(Transfer& receive, Arrival::Owner arrival);
  void release_parked(Channel& channel, const Arrival& arrival);
  void accept(Transfer& receive, PeerId from, Envelope envelope, const Offer& offer,
              std::span<const std::byte> note, bool is_last_frame);
  void ask_for_data(Transfer& receive);
  void read_or_ask(Transfer& receive);
  void finish_single_copy(Transfer& receive);
  bool settle_hesitating();
  bool fill(Transfer& receive, const std::byte* piece, std::int64_t length);

  // spaces.cpp
  [[nodiscard]] std::vector<std::byte> share_of(const Channel& channel, const Transfer& send) const;
  bool try_fetch(Transfer& receive, std::span<const std::byte> share);
  static bool try_send_outflow(Channel& channel, Transfer& send, std::int64_t most_bytes);
  static bool try_fill_by_inflow(Channel& channel, Transfer& receive,
                                 const transport::Frame& frame);

  std::vector<std::unique_ptr<Channel>> channels_;
  PeerId channel_count_ = 0;
  transport::RemotePort* remote_port_ = nullptr;
  std::uint32_t remote_polls_ = 0;
  std::atomic<bool> looks_further_{false};  // it has a remote port, or has ever been alerted
  std::atomic<bool> is_alerted_{false};
  List<Channel> backlogged_;
  List<Transfer> withdrawing_;
  List<Transfer> hesitating_;
  Matcher matcher_;
  transport::shm::Port port_;
  PeerId me_;
  Budget budget_;
  Counters counters_;
  transport::Troubles& troubles_;
  std::unique_ptr<Faults> faults_;
  NoteReader* note_reader_ = nullptr;
  SpareArrivals spares_;
};

}  // namespace weft::p2p
