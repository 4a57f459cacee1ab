#include "transport/tcp/outbox.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace weft::transport::tcp {
namespace {

// A run is as long as all that is held already, within these bounds: a quiet peer costs little, and
// a busy one few allocations.
constexpr std::int64_t kShortestRunBytes = 512;
constexpr std::int64_t kLongestRunBytes = 96 << 10;

}  // namespace

std::byte* Outbox::append(std::int64_t length) {
  if (runs_.empty() || runs_.back().size_bytes + length > runs_.back().capacity_bytes) {
    const std::int64_t wanted_bytes =
        std::max(length, std::clamp(copied_bytes_ + length, kShortestRunBytes, kLongestRunBytes));
    Run run;
    if (spare_.capacity_bytes >= wanted_bytes && spare_.capacity_bytes <= 8 * wanted_bytes) {
      run = std::exchange(spare_, {});
    } else {
      run = {std::make_unique_for_overwrite<std::byte[]>(wanted_bytes), wanted_bytes};
    }
    run.data = run.memory.get();
    run.start = end_;
    run.size_bytes = 0;
    runs_.push_back(std::move(run));
  }
  Run& run = runs_.back();
  run.size_bytes += length;
  end_ += length;
  copied_bytes_ += length;
  return run.memory.get() + run.size_bytes - length;
}

void Outbox::append_lent(const std::byte* data, std::int64_t length) {
  runs_.push_back({.data = data, .start = end_, .size_bytes = length});
  end_ += length;
}

void Outbox::copy_last_lent() {
  const std::byte* data = runs_.back().data;
  const std::int64_t length = runs_.back().size_bytes;
  runs_.pop_back();
  end_ -= length;
  std::copy_n(data, length, append(length));
}

std::deque<Outbox::Run>::const_iterator Outbox::first_unwritten() const {
  return std::partition_point(runs_.begin(), runs_.end(), [&](const Run& each) {
    return each.start + each.size_bytes <= written_;
  });
}

std::span<const std::byte> Outbox::unwritten_apart() const {
  const auto run = first_unwritten();
  if (run == runs_.end() || !run->is_apart) return {};
  return std::span(run->data, run->size_bytes).subspan(written_ - run->start);
}

std::size_t Outbox::unwritten(std::span<iovec> pieces) const {
  std::size_t used = 0;
  for (auto run = first_unwritten(); run != runs_.end() && used < pieces.size(); ++run) {
    if (run->is_apart && used != 0) break;
    const std::int64_t skipped = std::max<std::int64_t>(written_ - run->start, 0);
    pieces[used++] = {const_cast<std::byte*>(run->data) + skipped,
                      static_cast<std::size_t>(run->size_bytes - skipped)};
  }
  return used;
}

void Outbox::mark_written(std::int64_t length) { written_ += length; }

void Outbox::confirm(std::int64_t position) {
  if (position <= confirmed_) return;
  WEFT_ASSERT(position <= written_);
  confirmed_ = position;
  while (!runs_.empty() && runs_.front().start + runs_.front().size_bytes <= position) {
    Run& run = runs_.front();
    if (run.memory) copied_bytes_ -= run.size_bytes;
    if (run.capacity_bytes > spare_.capacity_bytes) spare_ = std::move(run);
    runs_.pop_front();
  }
}

void Outbox::rewind_to(std::int64_t position) {
  WEFT_ASSERT(position >= confirmed_);
  confirm(position);
  written_ = position;
}

}  // namespace weft::transport::tcp
