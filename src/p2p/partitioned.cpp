#include "p2p/partitioned.h"

#include <algorithm>

namespace weft::p2p {

// It outlives a request that is freed early: withdrawing it would pair later requests wrongly.
// `pending` counts its transfer and its maker.
class Greeting final : private progress::Continuation {
 public:
  struct Words {
    group::ContextId context;
    std::int64_t partitions;
    std::int64_t partition_bytes;
  };

  explicit Greeting(const group::Comm& comm) : lane_(comm.lane()) {
    pending.store(2, std::memory_order_relaxed);
    allowed_in_background = true;
    transfer.continuation = this;
    lane_.poll();  // deletes earlier ones, in case the program never has to wait
  }

  // The maker calls one of these two, once. This one leaves it the maker's to delete.
  void introduce_when_done(PartitionedReceive& receive) {
    receive_ = &receive;
    drop_maker();
  }
  void delete_when_done() { drop_maker(); }

  Words words{};
  Transfer transfer;

 private:
  void drop_maker() {
    if (add_to_count(lane_.threaded(), pending, -1) == 0) resume();
  }
  void resume() override {
    if (receive_ != nullptr) return receive_->meet_sender();
    delete this;
  }

  progress::Lane& lane_;
  PartitionedReceive* receive_ = nullptr;
};

namespace {

// In a scattered buffer, both numbers are whole items.
template <typename Buffer>
Buffer part_of(const Buffer& whole, std::int64_t offset, std::int64_t length) {
  if (whole.contiguous()) return whole.slice(offset, length);
  const datatype::Datatype& type = *whole.scattered;
  const std::int64_t displacement = offset / type.size_bytes() * type.extent();
  return type.buffer(datatype::pointer_to(datatype::address_of(whole.data) + displacement),
                     length / type.size_bytes());
}

// On the communicator's lane, and apart from its children's contexts.
group::ContextId context_of_pair(const group::Comm& comm, std::uint64_t serial) {
  constexpr group::Traffic kTraffic = group::Traffic::kLibrary;
  return group::derive_context(comm.context(kTraffic), transport::kLanes - 1, serial) +
         static_cast<group::ContextId>(kTraffic);
}

// Moves `cursor` past the pieces that are done, so that polling takes constant time on average.
template <typename Pieces, typename IsDone>
bool all_are_done(const Pieces& pieces, std::atomic<int>& cursor, IsDone is_done) {
  const auto first = pieces.begin() + cursor.load(std::memory_order_acquire);
  const auto next = std::find_if_not(first, pieces.end(), is_done);
  if (next != first) cursor.store(next - pieces.begin(), std::memory_order_release);
  return next == pieces.end();
}

// One that was cut short is reported with the whole message.
void throw_if_lost(const Transfer& piece) {
  if (piece.failure() != nullptr && is_fault(*piece.failure())) piece.throw_if_failed();
}

bool transfer_is_done(const Transfer& transfer) { return transfer.done(); }

}  // namespace

PartitionedSend::PartitionedSend(const group::Comm& comm, std::optional<Address> to,
                                 datatype::ConstBuffer data, int partitions, std::uint64_t serial)
    : comm_(comm),
      to_(to),
      data_(data),
      type_(data.scattered),
      context_(context_of_pair(comm, serial)),
      standing_(comm, context_),
      piece_bytes_(partitions == 0 ? 0 : data.size_bytes / partitions),
      pieces_(partitions) {
  if (!to) return;
  greeting_ = new Greeting(comm);
  greeting_->words = {context_, partitions, piece_bytes_};
  Endpoint::of(comm).start_send(
      greeting_->transfer, comm.peers().peer(to->rank),
      {comm.context(group::Traffic::kLibrary), comm.rank(), to->tag},
      datatype::ConstBuffer::bytes(&greeting_->words, sizeof greeting_->words),
      SendMode::kStandard);
}

PartitionedSend::~PartitionedSend() {
  if (greeting_ != nullptr) greeting_->delete_when_done();
}

void PartitionedSend::start() {
  for (Piece& piece : pieces_) piece.stage.store(Stage::kUnmarked, std::memory_order_relaxed);
  pieces_done_.store(0, std::memory_order_relaxed);
}

void PartitionedSend::mark_ready(int partition) {
  Piece& piece = pieces_[partition];
  Stage stage = Stage::kUnmarked;
  if (!piece.stage.compare_exchange_strong(stage, Stage::kClaimed, std::memory_order_relaxed)) {
    fail(ErrorClass::kArg, "partition {} has been marked ready already since MPI_Start", partition);
  }
  Endpoint& endpoint = Endpoint::of(comm_);
  stage = Stage::kSent;
  if (to_) {
    const PeerId peer = comm_.peers().peer(to_->rank);
    const Envelope envelope(context_, comm_.rank(), partition);
    const datatype::ConstBuffer data = part_of(data_, partition * piece_bytes_, piece_bytes_);
    if (!endpoint.try_send(peer, envelope, data)) {
      stage = Stage::kUnderWay;
      piece.transfer.reset();
      endpoint.start_send(piece.transfer, peer, envelope, data, SendMode::kStandard);
    }
  }
  piece.stage.store(stage, std::memory_order_release);  // for `done`; our last use of this object
  endpoint.notify_threads();
  // The program may compute for long between partitions, so the earlier ones get a push.
  if (stage == Stage::kUnderWay) endpoint.poll();
}

bool PartitionedSend::done() {
  return all_are_done(pieces_, pieces_done_, [](const Piece& piece) {
    const Stage stage = piece.stage.load(std::memory_order_acquire);
    return stage == Stage::kSent || (stage == Stage::kUnderWay && piece.transfer.done());
  });
}

void PartitionedSend::throw_if_failed() const {
  for (const Piece& piece : pieces_) {
    if (piece.stage.load(std::memory_order_relaxed) == Stage::kUnderWay)
      piece.transfer.throw_if_failed();
  }
}

bool PartitionedSend::lacks_partition() const {
  return std::any_of(pieces_.begin(), pieces_.end(), [](const Piece& piece) {
    return piece.stage.load(std::memory_order_relaxed) == Stage::kUnmarked;
  });
}

PartitionedReceive::PartitionedReceive(const group::Comm& comm, Address from, datatype::Buffer room,
                                       int partitions)
    : comm_(comm),
      from_(from),
      room_(room),
      type_(room.scattered),
      partitions_(partitions),
      partition_bytes_(partitions == 0 ? 0 : room.size_bytes / partitions),
      greeting_(new Greeting(comm)) {
  Endpoint::of(comm).start_receive(
      greeting_->transfer, {comm.context(group::Traffic::kLibrary), from.rank, from.tag},
      datatype::Buffer::bytes(&greeting_->words, sizeof greeting_->words));
}

PartitionedReceive::~PartitionedReceive() {
  if (started_before_) {
    delete greeting_;
  } else {
    greeting_->delete_when_done();
  }
}

void PartitionedReceive::start() {
  if (started_before_) return post_receives();
  started_before_ = true;
  greeting_->introduce_when_done(*this);
}

void PartitionedReceive::meet_sender() {
  const Greeting::Words& sender = greeting_->words;
  try {
    if (!room_.contiguous() && sender.partition_bytes % room_.scattered->size_bytes() != 0) {
      staging_ = std::make_unique_for_overwrite<std::byte[]>(room_.size_bytes);
      unstaged_.resize(partitions_);
    }
    pieces_ = std::vector<Transfer>(sender.partitions);
    if (!pieces_.empty()) standing_.emplace(comm_, sender.context);
  } catch (...) {
    staging_.reset();
    greeting_->transfer.set_failure(current_error());  // this may be within any call's poll
  }
  post_receives();
}

void PartitionedReceive::post_receives() {
  const Greeting::Words& sender = greeting_->words;
  const datatype::Buffer room =
      staging_ ? datatype::Buffer::bytes(staging_.get(), room_.size_bytes) : room_;
  Endpoint& endpoint = Endpoint::of(comm_);
  std::fill(unstaged_.begin(), unstaged_.end(), false);
  pieces_done_.store(0, std::memory_order_relaxed);
  // What does not fit is received too, and cut short, so that the sender is not held up.
  std::int64_t offset = 0;
  int number = 0;
  for (Transfer& piece : pieces_) {
    const std::int64_t length = std::min(sender.partition_bytes, room.size_bytes - offset);
    piece.reset();
    endpoint.start_receive(piece, {sender.context, from_.rank, number++},
                           part_of(room, offset, length));
    offset += length;
  }
  posted_.store(true, std::memory_order_release);  // our last use of this object
  endpoint.notify_threads();
}

bool PartitionedReceive::has_arrived(int partition) {
  if (!posted_.load(std::memory_order_acquire)) return false;
  throw_if_lost(greeting_->transfer);
  const std::int64_t begin = partition * partition_bytes_;
  const std::int64_t end = std::min(begin + partition_bytes_, status().size_bytes);
  if (begin >= end || pieces_.empty()) return done();
  const std::int64_t piece_bytes = greeting_->words.partition_bytes;
  if (!std::all_of(pieces_.begin() + begin / piece_bytes,
                   pieces_.begin() + (end - 1) / piece_bytes + 1, transfer_is_done)) {
    return false;
  }
  for (std::int64_t piece = begin / piece_bytes; piece <= (end - 1) / piece_bytes; ++piece)
    throw_if_lost(pieces_[piece]);
  if (staging_) unstage(partition);
  return true;
}

bool PartitionedReceive::done() {
  if (!posted_.load(std::memory_order_acquire)) return false;
  if (!all_are_done(pieces_, pieces_done_, transfer_is_done)) return false;
  for (int partition = 0; staging_ && partition < partitions_; ++partition) unstage(partition);
  return true;
}

// Only once in a round, since the program may change a partition that has arrived.
void PartitionedReceive::unstage(int partition) {
  const std::lock_guard guard(staging_mutex_);
  if (unstaged_[partition]) return;
  unstaged_[partition] = true;
  const std::int64_t offset = partition * partition_bytes_;
  const std::int64_t length = std::min(partition_bytes_, status().size_bytes - offset);
  if (length > 0) datatype::unpack(staging_.get() + offset, room_, offset, length);
}

Status PartitionedReceive::status() const {
  const Greeting::Words& sender = greeting_->words;
  return {from_.rank, from_.tag,
          std::min(sender.partitions * sender.partition_bytes, room_.size_bytes)};
}

void PartitionedReceive::throw_if_failed() const {
  greeting_->transfer.throw_if_failed();
  for (const Transfer& piece : pieces_) throw_if_lost(piece);
  const Greeting::Words& sender = greeting_->words;
  if (sender.partitions * sender.partition_bytes > room_.size_bytes) {
    fail(ErrorClass::kTruncate,
         "rank {} sent {} partitions of {} bytes with tag {}, but the buffer holds {} of {}\n"
         "The two sides may divide the message differently, but its size must be the same.",
         from_.rank, sender.partitions, sender.partition_bytes, from_.tag, partitions_,
         partition_bytes_);
  }
}

}  // namespace weft::p2p
