#include "io/independent.h"

#include <algorithm>
#include <array>
#include <memory>

#include "datatype/runs.h"
#include "datatype/space.h"

namespace weft::io {
namespace {

using datatype::Run;

// Making and removing a mapping takes about as long as so many small writes.
constexpr std::int64_t kMinMappedPieces = 16;
// Where the page cache has huge pages, whole ones are mapped over twice as fast as 256 KiB.
constexpr std::int64_t kMappedBytes = 2 << 20;
// The kernel copies shorter pieces of memory more slowly than the datatype engine packs them.
constexpr std::int64_t kMinVectoredBytes = 512;
constexpr std::size_t kBatchRuns = 256;

class LoneTransfer {
 public:
  LoneTransfer(const Route& route, const Access& access)
      : route_(route),
        access_(access),
        storage_(*route.storage),
        view_(*route.view),
        stage_bytes_(route.tuning->stage_bytes(access.direction)) {}

  std::int64_t run() {
    const bool may_sieve = !view_.filetype().is_dense() && view_.ascends(position(), left()) &&
                           route_.tuning->sieving(access_.direction) != Choice::kDisable;
    while (left() > 0 && !at_end_) {
      std::array<Run, kBatchRuns> runs;
      const datatype::ListedRuns listed = view_.list_runs(position(), left(), runs);
      const std::span<const Run> batch(runs.data(), listed.count);
      if (may_sieve && try_sieve(batch)) continue;
      for (std::size_t i = 0; i < batch.size() && !at_end_; ++i) move_run(batch[i]);
    }
    return done_;
  }

 private:
  [[nodiscard]] std::int64_t position() const { return access_.position + done_; }
  [[nodiscard]] std::int64_t left() const { return access_.data.size_bytes - done_; }

  std::byte* stage(std::int64_t bytes) {
    if (bytes > stage_room_bytes_) {
      stage_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
      stage_room_bytes_ = bytes;
    }
    return stage_.get();
  }

  [[nodiscard]] std::int64_t sieve_end(std::int64_t low) const {
    if (!access_.writes() || route_.tuning->hints.ind_wr_buffer_size > 0) return low + stage_bytes_;
    return (low / kMappedBytes + 1) * kMappedBytes;
  }

  // Takes one stretch of the file, if the first runs in it are small and close together.
  bool try_sieve(std::span<const Run> batch) {
    const std::int64_t low = batch[0].offset;
    const std::int64_t end = sieve_end(low);
    const auto beyond = std::partition_point(
        batch.begin(), batch.end(), [&](const Run& run) { return run.offset + run.length <= end; });
    const std::int64_t pieces = beyond - batch.begin();
    if (pieces < 2) return false;
    const std::int64_t sample_bytes = beyond[-1].offset + beyond[-1].length - low;
    const bool worthwhile = access_.writes()
                                ? is_worth_mapping(route_, pieces, sample_bytes)
                                : route_.tuning->hints.ds_read == Choice::kEnable ||
                                      sample_bytes / pieces <= route_.tuning->call_cost_bytes();
    if (!worthwhile) return false;
    const std::int64_t bytes = view_.bytes_before(end, position(), left());
    const Span span = view_.span_of(position(), bytes);
    if (access_.writes()) return try_store(span, bytes);
    sieve_read(span, bytes);
    return true;
  }

  void sieve_read(Span span, std::int64_t bytes) {
    const std::int64_t span_bytes = span.high - span.low;
    std::byte* image = stage(span_bytes);
    const std::int64_t found = storage_.transfer(Direction::kRead, span.low, image, span_bytes);
    at_end_ = found < span_bytes;
    if (at_end_) bytes = view_.bytes_before(span.low + found, position(), bytes);
    copy_range(view_.over(image, span.low), position(), access_.data, done_, bytes);
    done_ += bytes;
  }

  bool try_store(Span span, std::int64_t bytes) {
    // Unlike setting the size, writing the last byte cannot undo another rank's longer write.
    std::byte last{};
    datatype::pack(access_.data, done_ + bytes - 1, &last, 1);
    storage_.transfer(Direction::kWrite, span.high - 1, &last, 1);
    const std::unique_ptr<MappedSpan> mapped = storage_.try_map(span);
    if (!mapped) return false;
    copy_range(access_.data, done_, view_.over(mapped->data(), span.low), position(), bytes);
    done_ += bytes;
    return true;
  }

  void move_run(Run run) {
    while (run.length > 0 && !at_end_) {
      const std::int64_t bytes =
          access_.data.contiguous() ? move_directly(run) : move_scattered(run);
      run = {run.offset + bytes, run.length - bytes};
      done_ += bytes;
    }
  }

  // Each of these moves the start of `run`, and returns how much that was.
  std::int64_t move_directly(Run run) {
    iovec piece{access_.data.data + done_, static_cast<std::size_t>(run.length)};
    return move_pieces(run.offset, std::span(&piece, 1), run.length);
  }

  std::int64_t move_scattered(Run run) {
    if (datatype::space_of(access_.data) != nullptr) return move_staged(run);
    std::array<Run, kBatchRuns> runs;
    const auto [count, bytes] =
        datatype::list_runs(*access_.data.scattered, done_, run.length, runs);
    if (bytes / static_cast<std::int64_t>(count) < kMinVectoredBytes) return move_staged(run);
    std::array<iovec, kBatchRuns> pieces;
    for (std::size_t i = 0; i < count; ++i) {
      pieces[i] = {datatype::pointer_to(datatype::address_of(access_.data.data) + runs[i].offset),
                   static_cast<std::size_t>(runs[i].length)};
    }
    return move_pieces(run.offset, std::span(pieces.data(), count), bytes);
  }

  std::int64_t move_staged(Run run) {
    const std::int64_t bytes = std::min(run.length, stage_bytes_);
    std::byte* packed = stage(bytes);
    if (access_.writes()) datatype::pack(access_.data, done_, packed, bytes);
    iovec piece{packed, static_cast<std::size_t>(bytes)};
    const std::int64_t moved = move_pieces(run.offset, std::span(&piece, 1), bytes);
    if (!access_.writes()) datatype::unpack(packed, access_.data, done_, moved);
    return moved;
  }

  std::int64_t move_pieces(std::int64_t offset, std::span<iovec> pieces, std::int64_t bytes) {
    const std::int64_t moved = storage_.transfer(access_.direction, offset, pieces);
    at_end_ = moved < bytes;
    return moved;
  }

  const Route& route_;
  const Access& access_;
  Storage& storage_;
  const View& view_;
  std::int64_t stage_bytes_;
  std::int64_t done_ = 0;
  bool at_end_ = false;
  std::unique_ptr<std::byte[]> stage_;
  std::int64_t stage_room_bytes_ = 0;
};

}  // namespace

bool is_worth_mapping(const Route& route, std::int64_t pieces, std::int64_t span_bytes) {
  constexpr std::int64_t kMaxPitchBytes = 2048;
  return route.storage->can_map() && route.tuning->hints.ds_write != Choice::kDisable &&
         pieces >= kMinMappedPieces && span_bytes / pieces <= kMaxPitchBytes;
}

std::int64_t transfer_alone(const Route& route, const Access& access) {
  return LoneTransfer(route, access).run();
}

}  // namespace weft::io
