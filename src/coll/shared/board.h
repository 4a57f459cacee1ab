// A communicator's place in shared memory, through which blocking collectives run without messages.
//
// A collective is a series of *steps*, which all ranks count alike. In each, every rank posts one
// note, with or without data, and reads the notes that it needs. Only its owner writes a note or a
// buffer, but see `Table` and `put`. Posting a step also says "I have finished reading all earlier
// steps", which is how an owner knows that it may reuse them.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/fences.h"
#include "datatype/space.h"
#include "group/comm.h"
#include "p2p/faults/standing.h"
#include "progress/engine.h"
#include "transport/shm/cells.h"
#include "transport/shm/copier.h"
#include "transport/shm/queue.h"
#include "transport/shm/segment.h"

namespace weft::coll::shared {

// Which collective a note is from, so that ranks that disagree get an error instead of wrong data.
enum class Call : std::uint8_t {
  kBarrier,
  kBcast,
  kReduce,
  kAllreduce,
  kReduceScatter,
  kGather,
  kScatter,
  kAllgather,
  kAlltoall,
};

class Board final : public group::Attachment {
 public:
  // The most that a rank can post in one step.
  static constexpr std::int64_t kBufferBytes = 256 << 10;
  static constexpr int kBuffers = 4;  // of each rank

  // The communicator's board, or null if this collective must use messages; all ranks get the same
  // answer. Every rank calls it for the same collectives, as it may be one itself: a board is made
  // once the communicator has shown that it is used for more than a few.
  static Board* of(group::Comm& comm) {
    p2p::check_not_revoked(comm);
    if (comm.board) [[likely]]
      return static_cast<Board*>(comm.board.get());
    return make_if_due(comm);
  }
  // Makes one now. Collective; null if there is no room for it.
  static Board* make(group::Comm& comm);

  Board(const group::Comm& comm, std::int64_t offset);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool crowded() const { return engine_.crowded(); }

  // Starts the next step, and returns where to put `length` bytes for the others.
  std::byte* begin(std::int64_t length) {
    ++step_;
    if (step_ - kNotes >= all_posted_) [[unlikely]]
      await_step(step_ - kNotes / 2);
    if (length <= kInlineBytes) return note(rank_).payload;
    std::int64_t& last_use = buffer_last_used_[turn() % kBuffers];
    if (last_use >= all_posted_) await_step(last_use + 1);
    last_use = step_;
    make_resident_for(length);
    return buffer(rank_, length);
  }

  // Starts the next step with a stretch of `data`, which the others `take`. Two ranks pass it in
  // cells while they can, since each is the other's only reader.
  [[gnu::always_inline]] void put(const datatype::ConstBuffer& data, std::int64_t offset,
                                  std::int64_t length) {
    if (length > kInlineBytes) return put_long(data, offset, length);
    datatype::pack(data, offset, begin(0), length);
  }
  const std::byte* take(int rank, std::int64_t length) {
    const Note& theirs = note(rank);
    if (length <= kInlineBytes) return theirs.payload;
    const auto cell = static_cast<transport::shm::Cell>(theirs.payload[kCellAt]);
    if (cell == transport::shm::kNoCell) return buffer(rank, length);
    cells_.keep(cell, length);
    return cells_.address(cell);
  }

  // All ranks' buffers of one step, as a square of blocks with a row for each owner. Later steps of
  // the same collective may go on using it: a rank may write any block that it alone has just read.
  struct Table {
    [[nodiscard]] std::byte* block(int row, int column) const {
      return first + row * kBufferBytes * kBuffers + column * block_bytes;
    }

    std::byte* first;
    std::int64_t block_bytes;
  };
  // Of this step, which began with a long block for each rank.
  [[nodiscard]] Table table(std::int64_t block_bytes) const {
    return {buffer(0, block_bytes * size_), block_bytes};
  }
  // Starts a step that goes on using the buffers of the one before.
  void begin_on_table() {
    ++steps_on_tables_;
    begin(0);
    buffer_last_used_[turn() % kBuffers] = step_;
  }

  // `size_bytes` is of the whole collective, for the readers to check or to follow. After this,
  // call `await_all`, or notify those that read the note. A rank that `only_collects` has posted no
  // data, so it is an error for another to expect some.
  void post(Call call, std::int64_t size_bytes, bool only_collects = false) {
    signature_ = static_cast<std::uint64_t>(size_bytes) << 8 | static_cast<std::uint8_t>(call);
    Note& mine = note(rank_);
    mine.signature = signature_ | (only_collects ? kOnlyCollects : 0);
    mine.step.store(step_, std::memory_order_release);  // pairs with has_posted
    // As with a bell, a watcher that we miss here sees the note after its nap.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    std::atomic<std::uint64_t>& watchers = watchers_[rank_].mask;
    if (watchers.load(std::memory_order_relaxed) != 0) [[unlikely]]
      engine_.host().wake(watchers.exchange(0, std::memory_order_seq_cst));
  }

  // Wakes a rank that may be asleep until this one posts.
  void notify(int rank) const { bells_[rank]->ring(); }
  void notify_all() const {
    for (int rank = 0; rank < size_; ++rank) {
      if (rank != rank_) notify(rank);
    }
  }

  // Waits until every rank has posted this step, and throws unless all posted the same call and
  // size. Only a rank that need not wait wakes the rest, or each would be woken again by all that
  // leave after it. The fence sees to it that the last to arrive is such a rank.
  // A root that is `alone` in waiting has nobody to wake.
  void await_all(bool alone = false) {
    int next = 0;
    const auto all_there = [&] {
      for (; next < size_; ++next) {
        if (next == rank_) continue;
        if (!has_posted(next, step_)) return false;
        if (note(next).signature != signature_) [[unlikely]]
          disagreeing_ = next;
      }
      return true;
    };
    if (!alone && (engine_.glance(all_there) || (full_fence(), all_there()))) notify_all();
    await(next, all_there);
    all_posted_ = step_;
    if (disagreeing_ >= 0) [[unlikely]]
      fail_on_disagreement();
  }

  // Waits for one rank, which must be in the same call. Returns the size that it posted.
  std::int64_t await_one(int rank) {
    await(rank, [&] { return has_posted(rank, step_); });
    const std::uint64_t signature = note(rank).signature;
    if (static_cast<std::uint8_t>(signature ^ signature_) != 0) [[unlikely]] {
      disagreeing_ = rank;
      fail_on_disagreement();
    }
    return static_cast<std::int64_t>(signature >> 8);
  }

  // What `rank` posted in this step, given the length that it passed to `begin`.
  [[nodiscard]] const std::byte* data(int rank, std::int64_t length) const {
    return length <= kInlineBytes ? note(rank).payload : buffer(rank, length);
  }

  // A board is the host's memory. So a rank with a long buffer elsewhere *declines* in the first
  // step, and all turn to messages.
  static bool takes_votes(std::int64_t size_bytes) {
    return size_bytes >= datatype::Space::kLongBytes;
  }
  // Between `begin` and `post`.
  void vote(bool declines) { note(rank_).payload[kVoteAt] = static_cast<std::byte>(declines); }
  [[nodiscard]] bool has_declined(int rank) const {
    return note(rank).payload[kVoteAt] != std::byte{};
  }
  [[nodiscard]] bool has_any_declined() const;
  // A whole step, but for the waiting or notifying.
  void decline(Call call, std::int64_t size_bytes);

  // For filling what `begin` returns.
  transport::shm::Copier& copier() { return copier_; }

  // Two pieces of private memory, kept from one collective to the next.
  std::byte* scratch(std::int64_t size_bytes) { return at_least(scratch_, size_bytes); }
  std::byte* spare(std::int64_t size_bytes) { return at_least(spare_, size_bytes); }

 private:
  static constexpr int kNotes = 8;
  static constexpr int kStepsBeforeSpreading = 256;
  static constexpr std::int64_t kInlineBytes = 48;
  static constexpr std::uint8_t kOnlyCollects = 0x80;  // beside a signature's Call
  // In a note's own room, which long data leaves free.
  static constexpr int kVoteAt = 0;
  static constexpr int kCellAt = 1;

  struct alignas(64) Note {
    std::atomic<std::int64_t> step;
    std::uint64_t signature;
    std::byte payload[kInlineBytes];
  };
  static_assert(sizeof(Note) == 64);
  // The ranks that sleep until a rank posts again, so that they may reuse their own room. They set
  // their bits, as `Host::wake` takes them, and that rank clears them.
  struct alignas(64) Watchers {
    std::atomic<std::uint64_t> mask;
  };

  static std::int64_t notes_bytes(int size);
  static std::int64_t total_bytes(int size);
  static std::byte* at_least(std::vector<std::byte>& memory, std::int64_t size_bytes);
  static Board* make_if_due(group::Comm& comm);

  [[nodiscard]] Note& note_at(int rank, std::uint64_t step) const {
    return notes_[static_cast<std::size_t>(rank) * kNotes + step % kNotes];
  }
  [[nodiscard]] Note& note(int rank) const { return note_at(rank, step_); }
  // Which picks the buffer. It stands still while a table is in use, so the next step gets another.
  [[nodiscard]] std::int64_t turn() const { return step_ - steps_on_tables_; }
  // On a busy board long postings take turns in a buffer, as they do in a wide ring.
  [[nodiscard]] bool spreads(std::int64_t length) const {
    return length >= transport::shm::kLongPayloadBytes && step_ >= kStepsBeforeSpreading;
  }
  void make_resident_for(std::int64_t length) {
    if (!is_resident_ && spreads(length)) [[unlikely]]
      make_resident();
  }
  [[gnu::cold]] void make_resident();
  void put_long(datatype::ConstBuffer data, std::int64_t offset, std::int64_t length);
  [[nodiscard]] std::byte* buffer(int rank, std::int64_t length) const {
    std::byte* start =
        buffers_ + (std::int64_t{rank} * kBuffers + turn() % kBuffers) * kBufferBytes;
    if (!spreads(length)) return start;
    return start + turn() / kBuffers * std::bit_ceil<std::uint64_t>(length) % kBufferBytes;
  }
  [[nodiscard]] bool has_posted(int rank, std::int64_t step) const {
    return note_at(rank, step).step.load(std::memory_order_acquire) >= step;
  }

  template <typename Done>
  void await(int rank, Done done) {
    if (lane_.others_are_due()) [[unlikely]]
      engine_.poll();
    if (engine_.glance(done)) [[likely]]
      return;
    engine_.wait(lane_,
                 {"the other ranks of a collective", context_, rank, progress::Reason::kNone,
                  progress::Reason::Kind::kCollective},
                 [&] {
                   if (done()) return true;
                   if (lane_.threaded()) p2p::check_context(lane_, context_);
                   return false;
                 });
  }
  void await_step(std::int64_t step);
  [[noreturn, gnu::cold]] void fail_on_disagreement();

  transport::shm::SharedBlock block_;
  Note* notes_;
  Watchers* watchers_;
  std::byte* buffers_;
  int rank_;
  int size_;
  std::int64_t step_ = 0;
  std::int64_t steps_on_tables_ = 0;
  std::int64_t all_posted_ = 0;  // a step that all ranks are known to have posted
  std::uint64_t signature_ = 0;
  int disagreeing_ = -1;
  bool is_resident_ = false;
  std::array<std::int64_t, kBuffers> buffer_last_used_{-1, -1, -1, -1};
  std::vector<transport::Bell*> bells_;
  progress::Engine& engine_;
  progress::Lane& lane_;
  group::ContextId context_;
  transport::shm::Cells cells_;  // none unless there are two ranks
  transport::shm::Copier copier_;
  std::vector<std::byte> scratch_;
  std::vector<std::byte> spare_;
};

// Each starts with its neighbour, so that they do not all read the same lines at once.
template <typename Visit>
void for_other_ranks(const Board& board, Visit visit) {
  const int me = board.rank();
  for (int rank = me + 1; (rank = rank == board.size() ? 0 : rank) != me; ++rank) visit(rank);
}

}  // namespace weft::coll::shared
