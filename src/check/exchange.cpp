#include "check/exchange.h"

#include <utility>

#include "transport/directory.h"

namespace weft::check {

Exchange::Exchange(Checker& checker, Call call, Scope scope, const group::Comm& comm, Parts parts,
                   bool is_blocking)
    : checker_(checker), call_(call), comm_(comm), parts_(std::move(parts)) {
  if (const std::optional<Outgoing>& out = parts_.out) {
    const bool is_foreign = comm.engine().directory().is_foreign(comm.peers().peer(out->to.rank));
    note_ = {checker.reporter.caller(call),
             Fingerprint(out->type->signature(), out->data.size_bytes), is_blocking,
             scope != nullptr || is_foreign, out->mode == Mode::kReady};
  }
  if (parts_.in) checker.messages.expect(receive_, call, parts_.in->type->signature());
  if (!is_blocking) watch_.emplace(checker.watches, call, scope, accesses());
}

Exchange::~Exchange() {
  if (parts_.in) checker_.messages.forget(receive_);
}

Accesses Exchange::accesses() const {
  Accesses accesses;
  if (parts_.in) accesses.writes.push_back(parts_.in->room);
  if (parts_.out && !(parts_.replaces && parts_.in)) accesses.reads.push_back(parts_.out->data);
  return accesses;
}

void Exchange::start(p2p::SendBuffer* attached) {
  is_cancelled_ = false;
  watch_ ? watch_->start() : checker_.watches.check_blocking(call_, accesses());
  if (parts_.replaces && parts_.in && parts_.out) {
    datatype::ConstBuffer& data = parts_.out->data;
    copy_.resize(data.size_bytes);
    datatype::pack(data, 0, copy_.data(), data.size_bytes);
    data = datatype::ConstBuffer::bytes(copy_.data(), data.size_bytes);
  }
  if (std::optional<Incoming>& in = parts_.in) {
    receive_.reset();
    if (in->message) {
      p2p::Endpoint::of(comm_).start_receive(receive_, std::move(in->message), in->room);
    } else {
      p2p::start_receive(comm_, receive_, in->from, in->room);
    }
  }
  if (!parts_.out) return;
  try {
    start_send(attached);
  } catch (...) {
    if (watch_) watch_->abandon(false);  // the attached buffer is full
    throw;
  }
}

bool Exchange::may_rely_on_buffering() const {
  return !checker_.reporter.wants(Kind::kBuffering) && parts_.out->mode != Mode::kSynchronous &&
         parts_.out->data.size_bytes <= p2p::kLocalEagerBytes;
}

void Exchange::start_send(p2p::SendBuffer* attached) {
  const Outgoing& out = *parts_.out;
  if (is_buffered() || may_rely_on_buffering()) {
    p2p::SendBuffer& buffer = is_buffered() ? *attached : *checker_.messages.buffer();
    buffered_send_ = buffer.send(comm_, out.to, out.data, true, note_.bytes());
    return;
  }
  send_.reset();
  send_.note = note_.bytes().data();
  send_.note_bytes = note_.bytes().size();
  p2p::start_send(comm_, send_, out.to, out.data, p2p::SendMode::kNoted, !watch_);
}

const p2p::Transfer* Exchange::send() const {
  if (!parts_.out) return nullptr;
  if (!buffered_send_) return &send_;
  return is_cancelled_ && !parts_.in ? buffered_send_.get() : nullptr;
}

const p2p::Transfer* Exchange::pending() const {
  for (const p2p::Transfer* transfer : {receive(), send()}) {
    if (transfer != nullptr && !transfer->done()) return transfer;
  }
  return nullptr;
}

void Exchange::wait() {
  if (parts_.in) p2p::wait(comm_, receive_);
  if (send() != nullptr) p2p::wait(comm_, buffered_send_ ? *buffered_send_ : send_);
}

void Exchange::cancel() {
  is_cancelled_ = true;
  if (parts_.in) return p2p::Endpoint::of(comm_).cancel(receive_);
  if (parts_.out) p2p::Endpoint::of(comm_).cancel(buffered_send_ ? *buffered_send_ : send_);
}

}  // namespace weft::check
