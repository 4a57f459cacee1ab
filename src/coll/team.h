// What a collective algorithm works with. Each algorithm is one coroutine, `Task name(Team, ...)`,
// which serves the blocking, nonblocking and persistent calls alike.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "datatype/buffer.h"
#include "group/comm.h"
#include "p2p/endpoint.h"
#include "p2p/transfer.h"
#include "progress/routine.h"

namespace weft::coll {

using datatype::Buffer;
using datatype::ConstBuffer;
using progress::Task;

// One collective operation in flight. It owns the transfers and scratch memory of its tasks.
// A message that does not fit becomes its failure, but the tasks go on, so no peer is left waiting.
// A failed process or a revocation ends them, as it does on every rank: see p2p/faults/standing.h.
class Collective final : public progress::Routine {
 public:
  explicit Collective(progress::Lane& lane) : Routine(lane) {}

  // Starts a task that was made with one of this operation's teams. It reuses the last run's
  // scratch.
  void launch(Task task) {
    small_scratch_used_bytes_ = 0;
    scratch_used_ = 0;
    tainted_ = false;
    start(std::move(task));
  }

  // Waits, and throws the failure if there is one. `what` completes "waiting for ...".
  void wait(const group::Comm& comm, const char* what);

 private:
  friend class Team;

  struct Message : p2p::Transfer {
    bool must_fill;  // a receive for which a shorter message is a failure
  };
  struct Scratch {
    std::unique_ptr<std::byte[]> memory;
    std::int64_t size_bytes = 0;
  };
  static constexpr std::size_t kFirstMessages = 2;
  static constexpr std::size_t kChunkMessages = 6;  // a chunk fits the C library's fast cache
  static constexpr std::int64_t kSmallScratchBytes = 256;

  // Counted among the expected requests, and valid until they have settled.
  Message& add_message(bool must_fill) {
    Message& message = messages_used_ < kFirstMessages ? first_messages_[messages_used_] : spill();
    ++messages_used_;
    message.must_fill = must_fill;
    expect(message);
    return message;
  }
  Message& spill();
  Message& message_at(std::size_t index);
  void on_settled() override;
  [[gnu::cold]] void end_at_fault(std::size_t index);
  std::byte* take_scratch(std::int64_t size_bytes);

  bool tainted_ = false;  // a message that had to fill its buffer did not fit it
  std::size_t messages_used_ = 0;
  const Message* latest_receive_ = nullptr;
  std::array<Message, kFirstMessages> first_messages_;
  std::vector<std::unique_ptr<std::array<Message, kChunkMessages>>> more_messages_;
  std::size_t scratch_used_ = 0;
  std::vector<Scratch> scratch_;
  std::int64_t small_scratch_used_bytes_ = 0;
  alignas(std::max_align_t) std::byte small_scratch_[kSmallScratchBytes];
};

// The ranks of one operation, and its tag. Small, and passed by value. Messages between two ranks
// of a team arrive in the order that they were started.
class Team {
 public:
  // `rank` is the source that this process's messages carry. `peers` outlives the operation.
  Team(Collective& collective, const group::Group& peers, int rank, group::ContextId context,
       int tag)
      : collective_(&collective), peers_(&peers), context_(context), rank_(rank), tag_(tag) {}

  // The next collective on `comm`. On an intercommunicator the peers are the remote group.
  Team(Collective& collective, group::Comm& comm, bool blocking = false)
      : Team(collective, comm.peers(), comm.rank(), comm.context(group::Traffic::kCollective),
             comm.next_collective_tag(blocking) % kLastingTags) {
    inter_ = comm.is_inter();
  }

  // The same team for an operation that is started again and again. Its tag is one that passing
  // operations never come round to.
  [[nodiscard]] Team lasting() const {
    Team team = *this;
    team.tag_ += kLastingTags;
    return team;
  }

  // The same team for an algorithm that would compute with rubbish if a message did not fit
  // exactly. After such a message it sends empty ones, so every rank that depends on it fails too.
  [[nodiscard]] Team strict() const {
    Team team = *this;
    team.strict_ = true;
    return team;
  }

  // The same operation among the local group of the intercommunicator that this team is of.
  [[nodiscard]] Team local_side(const group::Comm& comm) const {
    return among(*comm.local_group(), rank_, comm.context(group::Traffic::kLocalCollective));
  }
  // The same operation among some of its ranks. Teams whose ranks differ need different contexts.
  [[nodiscard]] Team among(const group::Group& members, int rank, group::ContextId context) const {
    return {*collective_, members, rank, context, tag_};
  }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return peers_->size(); }
  [[nodiscard]] bool is_inter() const { return inter_; }
  [[nodiscard]] bool is_me(int peer) const { return peer == rank_ && !inter_; }
  // The peer `distance` further round the ring, for a distance of at most the size either way.
  [[nodiscard]] int ahead(int distance) const { return (rank_ + size() + distance) % size(); }
  [[nodiscard]] std::span<const CollectiveRule> rules() const {
    return collective_->lane().engine().collective_rules();
  }
  [[nodiscard]] progress::Routine& routine() const { return *collective_; }

  // Uninitialised, aligned for any type, and valid until the operation has ended. Only for a task
  // that is running.
  [[nodiscard]] Buffer scratch(std::int64_t size_bytes) const {
    return Buffer::bytes(collective_->take_scratch(size_bytes), size_bytes);
  }

  // For a task that awaits collectives in a loop: frees all scratch for the next of them.
  void reuse_scratch() const {
    collective_->small_scratch_used_bytes_ = 0;
    collective_->scratch_used_ = 0;
  }

  // Copies what fits, unless it is in place already. As with a message, the operation fails if that
  // is not all, but goes on.
  void deliver(const ConstBuffer& data, const Buffer& room) const;

  void start_send(int to, ConstBuffer data) const {
    if (strict_ && collective_->tainted_) [[unlikely]]
      data = {};
    const p2p::Envelope envelope(context_, rank_, tag_);
    const PeerId peer = peers_->peer(to);
    if (endpoint().try_send(peer, envelope, data)) return;
    endpoint().start_send(collective_->add_message(false), peer, envelope, data,
                          p2p::SendMode::kStandard);
  }
  void start_receive(int from, const Buffer& room) const {
    Collective::Message& message = collective_->add_message(strict_);
    collective_->latest_receive_ = &message;
    endpoint().start_receive(message, {context_, from, tag_}, room);
  }
  // What the latest receive kept. Ask after `finish`, and before starting anything else.
  [[nodiscard]] std::int64_t received_bytes() const {
    return collective_->latest_receive_->status.size_bytes;
  }

  // To be awaited: every transfer that the operation has started is then done.
  auto finish() const { return collective_->settled(); }

  // Each of these is a start followed by `finish`.
  auto send(int to, const ConstBuffer& data) const {
    start_send(to, data);
    return finish();
  }
  auto receive(int from, const Buffer& room) const {
    start_receive(from, room);
    return finish();
  }
  auto exchange(int to, const ConstBuffer& data, int from, const Buffer& room) const {
    start_receive(from, room);
    return send(to, data);
  }

 private:
  static constexpr int kLastingTags = 1 << 30;

  [[nodiscard]] p2p::Endpoint& endpoint() const {
    return static_cast<p2p::Endpoint&>(collective_->lane());
  }

  Collective* collective_;
  const group::Group* peers_;
  group::ContextId context_;
  int rank_;
  int tag_;
  bool inter_ = false;
  bool strict_ = false;
};

// Runs `algorithm(team)` as the next collective on `comm`, and waits for it.
template <typename Algorithm>
void run(group::Comm& comm, const char* what, Algorithm algorithm) {
  Collective collective(comm.lane());
  collective.launch(algorithm(Team(collective, comm, true)));
  collective.wait(comm, what);
}

}  // namespace weft::coll
