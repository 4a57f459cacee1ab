#include "coll/shared/moves.h"

#include <algorithm>

#include "base/error.h"

namespace weft::coll::shared {
namespace {

using datatype::Buffer;
using datatype::ConstBuffer;

// How much of each of `blocks` blocks goes into one step. Every rank works it out alike. With a
// core each, readers should start while the writer still writes, unless they have copies of their
// own to make; on a crowded host each step costs a round of context switches, so there should be
// few.
std::int64_t move_piece_bytes(const Board& board, Call call, std::int64_t block_bytes, int blocks) {
  const std::int64_t total_bytes = block_bytes * blocks;
  std::int64_t step_bytes = 64 << 10;
  if (call == Call::kAllgather || call == Call::kAlltoall) {
    if (blocks == 1 || total_bytes > (128 << 10)) step_bytes = 128 << 10;
  } else if (call != Call::kGather && total_bytes <= (128 << 10)) {
    step_bytes = total_bytes < (64 << 10) ? 16 << 10 : 32 << 10;
  }
  if (board.crowded()) step_bytes = Board::kBufferBytes;
  const std::int64_t piece = std::max<std::int64_t>(step_bytes / blocks, 4 << 10);
  const std::int64_t most = std::min(piece, Board::kBufferBytes / blocks);
  // In whole lines, so that a table has none that two ranks write.
  return most < transport::shm::kLineBytes ? most : most - most % transport::shm::kLineBytes;
}

// Keeps what fits. A collective goes through all its steps before it reports a short buffer, so
// that the other ranks are not left waiting.
void keep(const std::byte* piece, const Buffer& room, std::int64_t offset, std::int64_t length) {
  length = std::min(length, room.size_bytes - offset);
  if (length > 0) datatype::unpack(piece, room, offset, length);
}

// Piece by piece if it can, so that the others are not held up, and the source is still cached.
void keep_own(const Board& board, const ConstBuffer& mine, const Buffer& room, std::int64_t offset,
              std::int64_t length) {
  // No core's share of a cache holds so much, beside what the rank sends. Its own block then stays
  // out, and leaves more room for the rest.
  constexpr std::int64_t kUncachedBytes = 8 << 20;
  if (same_place(mine, room)) return;
  if (!mine.contiguous() || !room.contiguous()) {
    if (offset == 0) copy_fitting(mine, room);
  } else if (mine.size_bytes * board.size() >= kUncachedBytes &&
             mine.size_bytes <= room.size_bytes) {
    datatype::copy_past_caches(room.data + offset, mine.data + offset, length);
  } else {
    keep(mine.data + offset, room, offset, length);
  }
}

void check_room(std::int64_t sent_bytes, const Buffer& room) {
  if (sent_bytes <= room.size_bytes) [[likely]]
    return;
  fail(ErrorClass::kTruncate,
       "{} bytes were sent to this rank, but its buffer holds {}\n"
       "Check that the ranks agree on counts and types.",
       sent_bytes, room.size_bytes);
}

bool wants_messages(const ConstBuffer& block) {
  return Board::takes_votes(block.size_bytes) && datatype::space_of(block) != nullptr;
}

// Posts one piece of each of the first `count` blocks, but for this rank's own.
void post_pieces(Board& board, Call call, const ConstBlocks& blocks, int count, std::int64_t offset,
                 std::int64_t length) {
  if (count == 1) {
    board.put(blocks[0], offset, length);
  } else {
    std::byte* place = board.begin(length * count);
    for_other_ranks(board, [&](int to) {
      board.copier().pack(blocks[to], offset, place + to * length, length);
    });
  }
  if (offset == 0 && Board::takes_votes(blocks[0].size_bytes)) board.vote(false);
  board.post(call, blocks[0].size_bytes);
}

// This rank's piece of what `from` has posted in that way.
const std::byte* take_piece(Board& board, int from, int count, std::int64_t length) {
  if (count == 1) return board.take(from, length);
  return board.data(from, length * count) + board.rank() * length;
}

// For a rank that only sends: to the root, or to all if it is the root.
void post_blocks(Board& board, Call call, const ConstBlocks& blocks, int count, int root) {
  const std::int64_t size_bytes = blocks[0].size_bytes;
  const std::int64_t piece = move_piece_bytes(board, call, size_bytes, count);
  std::int64_t offset = 0;
  do {
    post_pieces(board, call, blocks, count, offset, std::min(piece, size_bytes - offset));
    root == board.rank() ? board.notify_all() : board.notify(root);
  } while ((offset += piece) < size_bytes);
}

// From the root to the others: one block for all of them, or (`count` > 1) a block each.
bool send_from_root(Board& board, Call call, const ConstBlocks& blocks, int count) {
  if (wants_messages(blocks[0])) [[unlikely]] {
    board.decline(call, blocks[0].size_bytes);
    board.notify_all();
    return false;
  }
  post_blocks(board, call, blocks, count, board.rank());
  return true;
}

// The root's size rules, so that the ranks count the same steps whatever they were given.
bool receive_from_root(Board& board, Call call, const Buffer& room, int count, int root) {
  std::int64_t size_bytes = 0;
  std::int64_t offset = 0;
  do {
    board.begin(0);
    board.post(call, 0);
    size_bytes = board.await_one(root);
    if (offset == 0 && Board::takes_votes(size_bytes) && board.has_declined(root)) return false;
    const std::int64_t length =
        std::min(move_piece_bytes(board, call, size_bytes, count), size_bytes - offset);
    keep(take_piece(board, root, count, length), room, offset, length);
    offset += length;
  } while (offset < size_bytes);
  check_room(size_bytes, room);
  return true;
}

// Keeps this rank's piece of what each other rank has posted.
void keep_pieces(Board& board, const Blocks& in, int count, std::int64_t offset,
                 std::int64_t length) {
  for_other_ranks(board, [&](int from) {
    keep(take_piece(board, from, count, length), in[from], offset, length);
  });
}

// The steps of an all-to-all after its first. Each rank writes where it has just read, since those
// lines are its own already (see transport/shm/cells.h). So the table is transposed at each step.
void exchange_the_rest(Board& board, Call call, const ConstBlocks& out, const Blocks& in,
                       std::int64_t piece) {
  const int me = board.rank();
  const std::int64_t size_bytes = out[0].size_bytes;
  const Board::Table table = board.table(piece);
  bool is_transposed = true;
  const auto block = [&](int from, int to) {
    return is_transposed ? table.block(to, from) : table.block(from, to);
  };
  for (std::int64_t offset = piece; offset < size_bytes; offset += piece) {
    const std::int64_t length = std::min(piece, size_bytes - offset);
    board.begin_on_table();
    for_other_ranks(board, [&](int to) { datatype::pack(out[to], offset, block(me, to), length); });
    board.post(call, size_bytes);
    keep_own(board, out[me], in[me], offset, length);
    board.await_all();
    for_other_ranks(board, [&](int from) { keep(block(from, me), in[from], offset, length); });
    is_transposed = !is_transposed;
  }
}

// Every rank posts one block, or (`count` > 1) a block for each rank, and keeps what is for it.
// From itself it gets `own`.
bool exchange(Board& board, Call call, const ConstBlocks& out, int count, const ConstBuffer& own,
              const Blocks& in) {
  const int me = board.rank();
  const std::int64_t size_bytes = own.size_bytes;
  if (wants_messages(out[0])) [[unlikely]] {
    board.decline(call, size_bytes);
    board.await_all();
    return false;
  }
  const std::int64_t piece = move_piece_bytes(board, call, size_bytes, count);
  std::int64_t offset = 0;
  do {
    const std::int64_t length = std::min(piece, size_bytes - offset);
    post_pieces(board, call, out, count, offset, length);
    // Done while the others' notes are on their way.
    keep_own(board, own, in[me], offset, length);
    board.await_all();
    if (offset == 0 && Board::takes_votes(size_bytes) && board.has_any_declined()) return false;
    keep_pieces(board, in, count, offset, length);
  } while ((offset += piece) < size_bytes && count == 1);
  if (offset < size_bytes) exchange_the_rest(board, call, out, in, piece);
  check_room(size_bytes, in[me]);
  return true;
}

void gather_at_root(Board& board, const ConstBuffer& mine, const Blocks& all) {
  const std::int64_t piece = move_piece_bytes(board, Call::kGather, mine.size_bytes, 1);
  std::int64_t offset = 0;
  do {
    const std::int64_t length = std::min(piece, mine.size_bytes - offset);
    board.begin(0);
    board.post(Call::kGather, mine.size_bytes, /*only_collects=*/true);
    keep_own(board, mine, all[board.rank()], offset, length);
    board.await_all(/*alone=*/true);
    keep_pieces(board, all, 1, offset, length);
  } while ((offset += piece) < mine.size_bytes);
  check_room(mine.size_bytes, all[board.rank()]);
}

}  // namespace

bool bcast(Board& board, const Buffer& data, int root) {
  if (board.rank() != root) return receive_from_root(board, Call::kBcast, data, 1, root);
  return send_from_root(board, Call::kBcast, ConstBlocks(data, 0), 1);
}

bool scatter(Board& board, const ConstBlocks& all, const Buffer& mine, int root) {
  if (board.rank() != root)
    return receive_from_root(board, Call::kScatter, mine, board.size(), root);
  if (!send_from_root(board, Call::kScatter, all, board.size())) return false;
  copy_own(all[root], mine);
  return true;
}

// No rank can decline, as only the root would see it.
void gather(Board& board, const ConstBuffer& mine, const Blocks& all, int root) {
  if (board.rank() == root) return gather_at_root(board, mine, all);
  post_blocks(board, Call::kGather, ConstBlocks(mine, 0), 1, root);
}

bool allgather(Board& board, const ConstBuffer& mine, const Blocks& all) {
  return exchange(board, Call::kAllgather, ConstBlocks(mine, 0), 1, mine, all);
}

bool alltoall(Board& board, const ConstBlocks& out, const Blocks& in) {
  const int me = board.rank();
  if (board.size() == 2)
    return exchange(board, Call::kAlltoall, ConstBlocks(out[1 - me], 0), 1, out[me], in);
  return exchange(board, Call::kAlltoall, out, board.size(), out[me], in);
}

}  // namespace weft::coll::shared
