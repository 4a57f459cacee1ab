#include "device/staging.h"

#include <algorithm>

#include "base/error.h"

namespace weft::device {
namespace {

constexpr std::int64_t kTurnBytes = Queue::kStageBytes;

}  // namespace

Download::Download(Context& context, const datatype::ConstBuffer& from, std::int64_t offset,
                   std::int64_t length)
    : queue_(context), from_(from), offset_(offset), length_(length) {
  start_turn(0);
}

void Download::start_turn(std::int64_t turn) {
  const std::int64_t first = turn * kTurnBytes;
  if (first >= length_) return;
  queue_.pack(from_, offset_ + first, queue_.stage(turn), std::min(kTurnBytes, length_ - first));
}

datatype::ConstBuffer Download::from(std::int64_t offset) {
  const std::int64_t turn = offset / kTurnBytes;
  if (turn != ready_turn_) {
    WEFT_ASSERT(turn == ready_turn_ + 1);
    queue_.finish();
    ready_turn_ = turn;
    start_turn(turn + 1);
  }
  return datatype::ConstBuffer::bytes(queue_.stage(turn) + offset % kTurnBytes,
                                      std::min((turn + 1) * kTurnBytes, length_) - offset);
}

void Upload::add(const datatype::ConstBuffer& from, std::int64_t length) {
  WEFT_ASSERT(added_bytes_ + length <= length_);
  for (std::int64_t done = 0; done < length;) {
    const std::int64_t turn = added_bytes_ / kTurnBytes;
    const std::int64_t first = turn * kTurnBytes;
    const std::int64_t end = std::min(first + kTurnBytes, length_);
    const std::int64_t bytes = std::min(length - done, end - added_bytes_);
    datatype::pack(from, done, queue_.stage(turn) + (added_bytes_ - first), bytes);
    done += bytes;
    added_bytes_ += bytes;
    if (added_bytes_ < end) continue;
    queue_.finish();  // the other stage is filled next
    queue_.unpack(queue_.stage(turn), to_, offset_ + first, end - first);
  }
  if (added_bytes_ == length_) queue_.finish();
}

}  // namespace weft::device
