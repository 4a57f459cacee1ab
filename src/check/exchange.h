// A send, a receive or both, under the checker's eye. It serves every point-to-point call.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "check/checker.h"
#include "check/mode.h"
#include "p2p/p2p.h"

namespace weft::check {

struct Outgoing {
  p2p::Address to;
  datatype::ConstBuffer data;
  datatype::TypeRef type;
  Mode mode = Mode::kStandard;
};

struct Incoming {
  p2p::Address from;
  datatype::Buffer room;
  datatype::TypeRef type;
  p2p::Arrival::Owner message;  // if a probe has matched it already
};

class Exchange {
 public:
  struct Parts {
    std::optional<Outgoing> out;  // nothing for MPI_PROC_NULL
    std::optional<Incoming> in;
    bool replaces = false;  // the two have the same buffer
  };

  Exchange(Checker& checker, Call call, Scope scope, const group::Comm& comm, Parts parts,
           bool is_blocking);
  ~Exchange();

  // `attached` is for buffered mode. It can be started again once it is done.
  void start(p2p::SendBuffer* attached);
  [[nodiscard]] bool done() const { return pending() == nullptr; }
  void wait();
  void cancel();

  // See Watch. Not for a blocking one.
  void finish(Call completing) { watch_->finish(completing); }
  void abandon() { watch_->abandon(parts_.in && !is_cancelled_); }

  [[nodiscard]] bool is_buffered() const {
    return parts_.out && parts_.out->mode == Mode::kBuffered;
  }
  // Null if there is none, or if the send has no more to say.
  [[nodiscard]] const p2p::Transfer* receive() const { return parts_.in ? &receive_ : nullptr; }
  [[nodiscard]] const p2p::Transfer* send() const;

 private:
  // A transfer that it still waits for, if there is one.
  [[nodiscard]] const p2p::Transfer* pending() const;
  [[nodiscard]] Accesses accesses() const;
  [[nodiscard]] bool may_rely_on_buffering() const;
  void start_send(p2p::SendBuffer* attached);

  Checker& checker_;
  Call call_;
  const group::Comm& comm_;
  Parts parts_;
  Note note_{};
  std::optional<Watch> watch_;
  bool is_cancelled_ = false;
  std::vector<std::byte> copy_;                   // of a buffer that is replaced
  std::shared_ptr<p2p::Transfer> buffered_send_;  // in place of `send_`
  p2p::Transfer send_;
  p2p::Transfer receive_;
};

}  // namespace weft::check
