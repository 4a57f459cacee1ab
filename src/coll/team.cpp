#include "coll/team.h"

#include "coll/blocks.h"

namespace weft::coll {
namespace {

[[gnu::cold]] Error failure_in(const p2p::Transfer& receive) {
  if (receive.failure() != nullptr) return *receive.failure();
  if (receive.status.size_bytes == 0) {
    return Error(ErrorClass::kNotSame,
                 "rank {} sent nothing: it has no data, or the collective has failed there\n"
                 "Check that the ranks agree on counts and types.",
                 receive.status.source);
  }
  return Error(ErrorClass::kNotSame,
               "rank {} sent {} bytes, but this rank expects {}\n"
               "Check that the ranks agree on counts and types.",
               receive.status.source, receive.status.size_bytes, receive.buffer.size_bytes);
}

}  // namespace

void Collective::wait(const group::Comm& comm, const char* what) {
  comm.engine().wait(lane(), progress::Reason::of_collective(what, comm.context()),
                     [this] { return done(); });
  throw_if_failed();
}

Collective::Message& Collective::message_at(std::size_t index) {
  if (index < kFirstMessages) return first_messages_[index];
  index -= kFirstMessages;
  return (*more_messages_[index / kChunkMessages])[index % kChunkMessages];
}

Collective::Message& Collective::spill() {
  if (messages_used_ == kFirstMessages + more_messages_.size() * kChunkMessages) {
    more_messages_.push_back(std::make_unique_for_overwrite<std::array<Message, kChunkMessages>>());
  }
  return message_at(messages_used_);
}

void Collective::on_settled() {
  for (std::size_t index = 0; index < messages_used_; ++index) {
    Message& message = message_at(index);
    if (message.failure() != nullptr ||
        (message.must_fill && message.status.size_bytes < message.buffer.size_bytes)) [[unlikely]] {
      tainted_ |= message.must_fill;
      if (message.failure() != nullptr && p2p::is_fault(*message.failure()))
        return end_at_fault(index);
      set_failure(failure_in(message));
    }
    message.reset();
  }
  messages_used_ = 0;
}

void Collective::end_at_fault(std::size_t index) {
  set_failure(*message_at(index).failure());
  for (; index < messages_used_; ++index) message_at(index).reset();
  messages_used_ = 0;
  if (has_tasks()) throw_if_failed();
}

std::byte* Collective::take_scratch(std::int64_t size_bytes) {
  if (size_bytes <= kSmallScratchBytes - small_scratch_used_bytes_) {
    constexpr std::int64_t kAlignment = alignof(std::max_align_t);
    std::byte* memory = small_scratch_ + small_scratch_used_bytes_;
    small_scratch_used_bytes_ += (size_bytes + kAlignment - 1) & -kAlignment;
    return memory;
  }
  if (scratch_used_ == scratch_.size()) scratch_.emplace_back();
  Scratch& scratch = scratch_[scratch_used_++];
  if (scratch.size_bytes < size_bytes) {
    scratch = {std::make_unique_for_overwrite<std::byte[]>(size_bytes), size_bytes};
  }
  return scratch.memory.get();
}

void Team::deliver(const ConstBuffer& data, const Buffer& room) const {
  if (data.size_bytes > room.size_bytes) [[unlikely]] {
    collective_->set_failure(Error(ErrorClass::kTruncate,
                                   "{} bytes were sent to this rank, but its buffer holds {}\n"
                                   "Check that the ranks agree on counts and types.",
                                   data.size_bytes, room.size_bytes));
  }
  copy_fitting(data, room);
}

}  // namespace weft::coll
