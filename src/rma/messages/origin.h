// The side of the message route that gives orders. Any thread may use it.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "base/ref.h"
#include "datatype/datatype.h"
#include "group/comm.h"
#include "p2p/transfer.h"
#include "rma/messages/protocol.h"

namespace weft::transport::fabric {
struct Move;
}

namespace weft::rma::messages {

// One order, until the origin's buffers are free again and its reply is in. Or one move of the
// fabric's, until it is done.
class Flight final : public Counted {
 public:
  [[nodiscard]] bool done() const;
  // Once it is done. No flush reports the refusal after this.
  void throw_if_refused();

 private:
  friend class Origin;
  [[nodiscard]] const Error* fault() const;
  [[nodiscard]] bool refused() const;

  int rank_ = 0;
  int sends_started_ = 0;
  bool awaits_reply_ = false;
  std::atomic<bool> reported_{false};
  std::byte acknowledgement_{};
  std::vector<std::byte> message_;
  std::vector<std::byte> target_type_;
  datatype::TypeRef operand_type_;  // the program may free these two at once
  datatype::TypeRef reply_type_;
  std::array<p2p::Transfer, 3> sends_;
  p2p::Transfer reply_;
  std::shared_ptr<transport::fabric::Move> move_;
};

class Origin {
 public:
  static constexpr int kEveryRank = -1;

  explicit Origin(const group::Comm& comm) : comm_(comm) {}

  // `reply` is empty if the order has none.
  Ref<Flight> start(int rank, Order order, const Buffer& there, const ConstBuffer& operand,
                    const Buffer& reply, Accumulation how = {});

  // Lets the flushes wait for a move that is under way.
  Ref<Flight> follow(int rank, std::shared_ptr<transport::fabric::Move> move);

  // Returns once the lock is held.
  void lock(int rank, LockKind kind);
  // The lock is free once `complete_here` has returned.
  void start_unlock(int rank, LockKind kind);

  // These two wait for the orders given so far, to one rank or to kEveryRank, and throw if one was
  // refused: until the origin's buffers are free, and until the targets have carried them out.
  void complete_here(int rank);
  void complete_there(int rank);

 private:
  void make_room(std::unique_lock<std::mutex>& guard);

  // These three are called under the mutex, which keeps an order's messages together.
  Ref<Flight> launch(int rank, Header header, const Buffer& there, const ConstBuffer& operand,
                     const Buffer& reply);
  void ask_to_confirm(int rank, Header header);
  void reap();

  void wait_for(const Flight& flight) const;

  const group::Comm& comm_;
  std::mutex mutex_;
  std::vector<Ref<Flight>> flights_;  // oldest first
  std::set<int> unconfirmed_;         // the ranks with orders that no reply will vouch for
  std::vector<Ref<Flight>> refused_;  // done, and perhaps not yet reported
};

}  // namespace weft::rma::messages
