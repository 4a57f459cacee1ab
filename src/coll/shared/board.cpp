#include "coll/shared/board.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "coll/messages/allgather.h"
#include "coll/messages/bcast.h"
#include "coll/team.h"
#include "group/locality.h"

namespace weft::coll::shared {
namespace {

// Making and freeing a board costs some tens of microseconds, which short-lived communicators
// would not earn back.
constexpr int kCollectivesBeforeBoard = 8;
// A board may come to hold a megabyte for each rank, so a program with thousands of communicators
// does not get one for each.
constexpr int kMaxBlocks = 128;

using transport::shm::Cells;

// What each of two ranks brings. For the gap, see transport::shm::Ring.
struct alignas(4096) OwnCells {
  Cells::Short short_cells;
  std::byte before_long_cells[2048];
  Cells::Long long_cells;
};

OwnCells* cells_after(std::byte* buffers) {
  return reinterpret_cast<OwnCells*>(buffers + Board::kBufferBytes * Board::kBuffers * 2);
}

const char* name_of(std::uint64_t signature) {
  constexpr const char* kNames[] = {"a barrier",    "a broadcast",      "a reduce",
                                    "an allreduce", "a reduce-scatter", "a gather",
                                    "a scatter",    "an allgather",     "an all-to-all"};
  return kNames[static_cast<std::uint8_t>(signature)];
}

}  // namespace

std::int64_t Board::notes_bytes(int size) {
  constexpr std::int64_t kRankBytes = kNotes * sizeof(Note) + sizeof(Watchers);
  return transport::shm::Segment::whole_grains(size * kRankBytes);
}

std::int64_t Board::total_bytes(int size) {
  const std::int64_t cells_bytes = size == 2 ? 2 * sizeof(OwnCells) : 0;
  return notes_bytes(size) + kBufferBytes * kBuffers * size +
         transport::shm::Segment::whole_grains(cells_bytes);
}

Board* Board::make_if_due(group::Comm& comm) {
  if (comm.size() == 1 || comm.is_inter()) return nullptr;
  if (comm.collectives_without_board++ < kCollectivesBeforeBoard) return nullptr;
  Board* board = make(comm);
  if (board == nullptr) comm.collectives_without_board = -64 * kCollectivesBeforeBoard;
  return board;
}

// Rank 0 alone decides, so that ranks with different settings still agree.
Board* Board::make(group::Comm& comm) {
  const transport::Directory& directory = comm.engine().directory();
  if (directory.survives_failures() || !group::is_local(comm.peers(), directory)) return nullptr;
  transport::shm::Segment& segment = comm.engine().host().segment();
  std::int64_t offset = 0;
  if (comm.rank() == 0 && comm.engine().settings().shared_collectives != 0 &&
      segment.block_count() < kMaxBlocks) {
    offset = transport::shm::SharedBlock::allocate(segment, total_bytes(comm.size())).value_or(0);
  }
  run(comm, "the other ranks of a collective",
      [&](Team team) { return bcast_binomial(team, Buffer::bytes(&offset, sizeof offset), 0); });
  if (offset == 0) return nullptr;

  std::unique_ptr<Board> board;
  try {
    board = std::make_unique<Board>(comm, offset);
  } catch (const Error&) {
    // Address space is short, as under `ulimit -v`. All ranks then stay with messages.
  }
  const char mapped = board ? 1 : 0;
  std::vector<char> all(comm.size());
  run(comm, "the other ranks of a collective", [&](Team team) {
    return allgather_bruck(team, ConstBuffer::bytes(&mapped, 1),
                           Blocks(Buffer::bytes(all.data(), 1), 1));
  });
  if (std::find(all.begin(), all.end(), 0) != all.end()) return nullptr;
  comm.board = std::move(board);
  return of(comm);
}

Board::Board(const group::Comm& comm, std::int64_t offset)
    : block_(comm.engine().host().segment(), offset, total_bytes(comm.size()), comm.size()),
      notes_(reinterpret_cast<Note*>(block_.data())),
      watchers_(reinterpret_cast<Watchers*>(notes_ + std::int64_t{comm.size()} * kNotes)),
      buffers_(block_.data() + notes_bytes(comm.size())),
      rank_(comm.rank()),
      size_(comm.size()),
      engine_(comm.engine()),
      lane_(comm.lane()),
      context_(comm.context()) {
  for (int rank = 0; rank < size_; ++rank) {
    bells_.push_back(&engine_.host().presence(comm.peers().peer(rank)).bell);
  }
  if (size_ != 2) return;
  OwnCells* own = cells_after(buffers_);
  for (const int rank : {0, 1}) cells_.place(rank, own[rank].short_cells, own[rank].long_cells);
  cells_.take_all_short(rank_);
  cells_.take_all_long(rank_);
}

void Board::put_long(datatype::ConstBuffer data, std::int64_t offset, std::int64_t length) {
  transport::shm::Cell cell = transport::shm::kNoCell;
  if (cells_.holds_one_for(length) && cells_.longest_run_bytes(length) == length) {
    begin(0);
    make_resident_for(length);
    cell = cells_.take_for(length);
    datatype::pack(data, offset, cells_.address(cell), length);
  } else {
    copier_.pack(data, offset, begin(length), length);
  }
  note(rank_).payload[kCellAt] = static_cast<std::byte>(cell);
}

void Board::make_resident() {
  is_resident_ = true;
  transport::shm::make_resident(buffers_ + kBufferBytes * kBuffers * rank_,
                                kBufferBytes * kBuffers);
  if (size_ != 2) return;
  transport::shm::make_resident(reinterpret_cast<std::byte*>(cells_after(buffers_) + rank_),
                                sizeof(OwnCells));
}

void Board::await_step(std::int64_t step) {
  for (int rank = 0; rank < size_; ++rank) {
    if (rank == rank_) continue;
    await(rank, [&] {
      if (!has_posted(rank, step) && bells_[rank_]->may_have_sleeper())
        engine_.host().try_enlist(watchers_[rank].mask);
      return has_posted(rank, step);
    });
  }
  all_posted_ = step;
}

std::byte* Board::at_least(std::vector<std::byte>& memory, std::int64_t size_bytes) {
  if (std::cmp_less(memory.size(), size_bytes)) memory.resize(size_bytes);
  return memory.data();
}

void Board::fail_on_disagreement() {
  const int other = std::exchange(disagreeing_, -1);
  const std::uint64_t theirs = note(other).signature & ~std::uint64_t{kOnlyCollects};
  if (theirs == signature_) {
    fail(ErrorClass::kRoot,
         "this rank is the root of {}, but so is rank {}\nAll ranks must give the same root.",
         name_of(theirs), other);
  }
  if (static_cast<std::uint8_t>(theirs ^ signature_) != 0) {
    fail(ErrorClass::kNotSame,
         "this rank is in {}, but rank {} is in {}\n"
         "All ranks of a communicator must make the same collective calls in the same order.",
         name_of(signature_), other, name_of(theirs));
  }
  fail(theirs > signature_ ? ErrorClass::kTruncate : ErrorClass::kNotSame,
       "rank {} gave {} bytes to {}, but this rank gave {}\n"
       "Check that the ranks agree on counts and types.",
       other, theirs >> 8, name_of(theirs), signature_ >> 8);
}

bool Board::has_any_declined() const {
  for (int rank = 0; rank < size_; ++rank) {
    if (has_declined(rank)) return true;
  }
  return false;
}

void Board::decline(Call call, std::int64_t size_bytes) {
  begin(0);
  vote(true);
  post(call, size_bytes);
}

}  // namespace weft::coll::shared
