#include "coll/shared/reductions.h"

#include <algorithm>
#include <bit>

#include "coll/fold.h"
#include "datatype/buffer.h"

namespace weft::coll::shared {
namespace {

using datatype::copy_bytes;
using datatype::Reducer;

// The partial results of one strip stay in the first-level cache.
constexpr std::int64_t kStripBytes = 4 << 10;
// Up to this much from the other ranks together, whoever needs the result computes all of it, in
// one step. Beyond it, each rank computes a share, which takes two.
constexpr std::int64_t kOneStepBytes = 16 << 10;
// On Zen 5, 16 to 64 KiB do equally well.
constexpr std::int64_t kPairPieceBytes = 32 << 10;

std::int64_t whole_items(std::int64_t bytes, const Reducer& reducer) {
  return std::max(bytes - bytes % reducer.item_bytes, reducer.item_bytes);
}

// Combines one stretch of what the ranks posted in this step.
class Combiner {
 public:
  // The stretch starts `offset` bytes into postings of `posted_bytes`; this rank's is at `mine`.
  Combiner(Board& board, const Reducer& reducer, std::int64_t posted_bytes, std::int64_t offset,
           const std::byte* mine)
      : board_(board),
        reducer_(reducer),
        fold_(board.size()),
        posted_bytes_(posted_bytes),
        offset_(offset),
        mine_(mine) {}

  // `out` may be where this rank's own values are.
  void into(std::byte* out, std::int64_t length) {
    if (length == 0) return;
    if (board_.size() == 2)
      return reducer_(values(0), values(1), out, length / reducer_.item_bytes);

    const std::int64_t strip = length <= kStripBytes ? length : whole_items(kStripBytes, reducer_);
    stride_bytes_ = (strip + 63) & ~std::int64_t{63};
    const int half = fold_.leaves() / 2;
    std::byte* scratch = board_.scratch(stride_bytes_ * (std::bit_width(unsigned(half)) + 1));
    for (; done_bytes_ < length; done_bytes_ += strip) {
      count_ = std::min(strip, length - done_bytes_) / reducer_.item_bytes;
      const std::byte* left = subtree(0, half, scratch);
      reducer_(left, subtree(half, half, scratch + stride_bytes_), out + done_bytes_, count_);
    }
  }

 private:
  [[nodiscard]] const std::byte* values(int rank) const {
    return (rank == board_.rank() ? mine_ : board_.data(rank, posted_bytes_) + offset_) +
           done_bytes_;
  }

  // Where these leaves' result is: at `scratch`, unless it is a single rank's values.
  const std::byte* subtree(int first, int leaves, std::byte* scratch) const {
    if (leaves > 1) {
      const std::byte* left = subtree(first, leaves / 2, scratch);
      reducer_(left, subtree(first + leaves / 2, leaves / 2, scratch + stride_bytes_), scratch,
               count_);
      return scratch;
    }
    const int rank = fold_.first_rank(first);
    if (!fold_.is_pair(first)) return values(rank);
    reducer_(values(rank), values(rank + 1), scratch, count_);
    return scratch;
  }

  Board& board_;
  const Reducer& reducer_;
  Fold fold_;
  std::int64_t posted_bytes_;
  std::int64_t offset_;
  const std::byte* mine_;
  std::int64_t done_bytes_ = 0;
  std::int64_t stride_bytes_ = 0;
  std::int64_t count_ = 0;
};

// The most that a rank computes in one round. See `move_piece_bytes` for the reasons.
std::int64_t share_limit_bytes(const Board& board, const Reducer& reducer) {
  const std::int64_t most = Board::kBufferBytes / board.size();
  const std::int64_t wanted = std::max<std::int64_t>((64 << 10) / board.size(), 4 << 10);
  return whole_items(board.crowded() ? most : std::min(most, wanted), reducer);
}

// The result goes to `root`, which in an allreduce is each rank's own. Elsewhere `out` is null.
void reduce_in_one_step(Board& board, Call call, int root, const std::byte* in, std::byte* out,
                        std::int64_t size_bytes, const Reducer& reducer) {
  board.copier().copy(board.begin(size_bytes), in, size_bytes);
  board.post(call, size_bytes);
  if (board.rank() != root) return board.notify(root);
  board.await_all(/*alone=*/call == Call::kReduce);
  Combiner(board, reducer, size_bytes, 0, in).into(out, size_bytes);
}

// Each round takes a chunk: the ranks post it, each reduces its share, and they post the shares.
bool reduce_in_shares(Board& board, Call call, int root, const std::byte* in, std::byte* out,
                      std::int64_t size_bytes, const Reducer& reducer) {
  const int ranks = board.size();
  const int me = board.rank();
  const std::int64_t items = size_bytes / reducer.item_bytes;
  const std::int64_t share =
      std::min(share_limit_bytes(board, reducer), (items + ranks - 1) / ranks * reducer.item_bytes);

  for (std::int64_t done = 0; done < size_bytes; done += share * ranks) {
    const std::int64_t chunk = std::min(share * ranks, size_bytes - done);
    const auto start_of = [&](int rank) { return std::min(rank * share, chunk); };
    const std::int64_t first = start_of(me);
    const std::int64_t last = start_of(me + 1);

    std::byte* place = board.begin(chunk);
    const bool has_vote = done == 0 && Board::takes_votes(size_bytes);
    if (has_vote) board.vote(false);
    board.copier().copy(place, in + done, first);
    board.copier().copy(place + last, in + done + last, chunk - last);
    board.post(call, size_bytes);
    board.await_all();
    if (has_vote && board.has_any_declined()) return false;

    // The postings can be read only during their step, so the result waits in private memory.
    std::byte* result = out != nullptr ? out + done + first : board.spare(last - first);
    Combiner(board, reducer, chunk, first, in + done + first).into(result, last - first);
    board.copier().copy(board.begin(share), result, last - first);
    board.post(call, size_bytes);
    if (me != root) {
      board.notify(root);
      continue;
    }
    board.await_all(/*alone=*/call == Call::kReduce);
    for_other_ranks(board, [&](int from) {
      copy_bytes(out + done + start_of(from), board.data(from, share),
                 start_of(from + 1) - start_of(from));
    });
  }
  return true;
}

// Two ranks would move as much in shares, and in twice as many steps.
bool allreduce_in_pair(Board& board, const std::byte* in, std::byte* out, std::int64_t size_bytes,
                       const Reducer& reducer) {
  const bool is_first = board.rank() == 0;
  const std::int64_t most = board.crowded() ? Board::kBufferBytes : kPairPieceBytes;
  const std::int64_t piece = size_bytes <= most ? size_bytes : whole_items(most, reducer);
  std::int64_t done = 0;
  do {
    const std::int64_t length = std::min(piece, size_bytes - done);
    const std::byte* mine = in + done;
    board.put(datatype::ConstBuffer::bytes(mine, length), 0, length);
    const bool has_vote = done == 0 && Board::takes_votes(size_bytes);
    if (has_vote) board.vote(false);
    board.post(Call::kAllreduce, size_bytes);
    const std::int64_t count = length / reducer.item_bytes;
    board.await_all();
    if (has_vote && board.has_any_declined()) return false;
    const std::byte* theirs = board.take(is_first ? 1 : 0, length);
    reducer(is_first ? mine : theirs, is_first ? theirs : mine, out + done, count);
  } while ((done += piece) < size_bytes);
  return true;
}

bool reduce_to(Board& board, Call call, int root, const std::byte* in, std::byte* out,
               std::int64_t size_bytes, const Reducer& reducer) {
  if (size_bytes * (board.size() - 1) <= kOneStepBytes) [[likely]] {
    reduce_in_one_step(board, call, root, in, out, size_bytes, reducer);
    return true;
  }
  return reduce_in_shares(board, call, root, in, out, size_bytes, reducer);
}

}  // namespace

bool allreduce(Board& board, const std::byte* in, std::byte* out, std::int64_t size_bytes,
               const Reducer& reducer) {
  if (board.size() == 2 && size_bytes > 0)
    return allreduce_in_pair(board, in, out, size_bytes, reducer);
  return reduce_to(board, Call::kAllreduce, board.rank(), in, out, size_bytes, reducer);
}

bool reduce(Board& board, const std::byte* in, std::byte* out, std::int64_t size_bytes,
            const Reducer& reducer, int root) {
  return reduce_to(board, Call::kReduce, root, in, board.rank() == root ? out : nullptr, size_bytes,
                   reducer);
}

// In place, the result overwrites only the piece of block 0 that has just been posted.
bool reduce_scatter(Board& board, const std::byte* in, std::byte* out, std::int64_t block_bytes,
                    const Reducer& reducer) {
  const int ranks = board.size();
  const int me = board.rank();
  const std::int64_t piece = share_limit_bytes(board, reducer);
  std::int64_t done = 0;
  do {
    const std::int64_t length = std::min(piece, block_bytes - done);
    std::byte* place = board.begin(length * ranks);
    const bool has_vote = done == 0 && Board::takes_votes(block_bytes * ranks);
    if (has_vote) board.vote(false);
    for (int to = 0; to < ranks; ++to) {
      if (to != me) board.copier().copy(place + to * length, in + to * block_bytes + done, length);
    }
    board.post(Call::kReduceScatter, block_bytes);
    board.await_all();
    if (has_vote && board.has_any_declined()) return false;
    Combiner(board, reducer, length * ranks, me * length, in + me * block_bytes + done)
        .into(out + done, length);
  } while ((done += piece) < block_bytes);
  return true;
}

}  // namespace weft::coll::shared
