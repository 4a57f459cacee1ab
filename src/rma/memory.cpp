#include "rma/memory.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/numbers.h"
#include "coll/coll.h"
#include "group/locality.h"

namespace weft::rma {

// What each rank tells the others first.
struct Memory::Part {
  std::int64_t size_bytes;
  std::int64_t disp_unit;
  std::int64_t alignment;
  std::int64_t segment_offset;  // of the program's memory, or kNowhere
  std::int32_t may_be_apart;
  std::int32_t too_large;
};

namespace {

using transport::shm::Segment;
using transport::shm::SharedBlock;

constexpr std::int64_t kNowhere = -1;
constexpr std::int64_t kPageBytes = 4096;

// Second, once the sizes are known.
struct Vote {
  std::int64_t block_offset;  // from rank 0, or kNowhere
  std::int64_t reaches_all;
};

// Last, once each has its memory.
struct Outcome {
  std::uintptr_t address;
  std::int64_t padding_bytes;  // in the block, before its part
  std::int64_t failed;
};

template <typename T>
std::vector<T> gather_from_all(group::Comm& comm, const T& mine) {
  std::vector<T> all(comm.size());
  coll::allgather(comm, ConstBuffer::bytes(&mine, sizeof mine),
                  coll::Blocks(Buffer::bytes(all.data(), sizeof mine), sizeof mine));
  return all;
}

}  // namespace

Memory::Memory(group::Comm& comm, Heap& heap, const WindowSpec& spec)
    : targets_(std::make_unique<Target[]>(comm.size())),
      space_(spec.space),
      rank_(comm.rank()),
      size_(comm.size()),
      flavor_(spec.flavor),
      own_allocation_(nullptr, {&heap}) {
  transport::shm::Host& host = comm.engine().host();
  const int size = comm.size();
  const bool allocates = rma::allocates(flavor_);
  const transport::Directory& directory = comm.engine().directory();
  const bool is_local = group::is_local(comm.peers(), directory);
  if (flavor_ == Flavor::kShared && !group::shares_memory(comm.peers(), directory)) {
    fail(ErrorClass::kRmaShared,
         "the ranks of comm do not all share memory\n"
         "MPI_Comm_split_type with MPI_COMM_TYPE_SHARED makes communicators whose ranks do.");
  }

  const std::vector<Part> parts = gather_from_all(
      comm,
      Part{spec.size_bytes, spec.disp_unit, spec.alignment,
           heap.segment_offset(spec.base, spec.size_bytes).value_or(kNowhere), spec.may_be_apart,
           allocates && !host_can_hold(std::max(spec.size_bytes, spec.alignment))});
  // A rank that was killed would never release a lock in shared memory.
  bool reaches_all = size == 1 || (is_local && comm.engine().settings().shared_windows != 0 &&
                                   !directory.survives_failures() && spec.space == nullptr);
  for (int rank = 0; rank < size; ++rank) {
    const Part& part = parts[rank];
    if (part.too_large != 0) {
      fail(ErrorClass::kNoMem, "rank {} asks for {} bytes, more than its host's memory and swap",
           rank, std::max(part.size_bytes, part.alignment));
    }
    if (flavor_ == Flavor::kShared && part.may_be_apart == 0) contiguous_ = true;
    Target& target = targets_[rank];
    target.rank = rank;
    target.size_bytes = part.size_bytes;
    target.disp_unit = part.disp_unit;
    if (rank == rank_ || allocates) {
      target.route = Route::kMapped;
    } else if (reaches_all) {
      reaches_all = try_reach_directly(host, comm.peers().peer(rank), part, target);
    }
  }

  std::vector<std::int64_t> starts;
  const std::int64_t block_bytes = lay_out(parts, starts);
  Vote vote{kNowhere, reaches_all};
  if (rank_ == 0 && size > 1 && (is_local || flavor_ == Flavor::kShared)) {
    vote.block_offset = SharedBlock::allocate(host.segment(), block_bytes).value_or(kNowhere);
  }
  const std::vector<Vote> votes = gather_from_all(comm, vote);
  const std::int64_t block_offset = votes[0].block_offset;
  uses_messages_ = size > 1 && (block_offset == kNowhere ||
                                std::any_of(votes.begin(), votes.end(), [](const Vote& each) {
                                  return each.reaches_all == 0;
                                }));
  const bool has_block = size > 1 && (!uses_messages_ || flavor_ == Flavor::kShared);
  if (has_block && block_offset == kNowhere) {
    fail(ErrorClass::kNoMem,
         "the job's shared memory has no room for {} more bytes\nRaise the limit with `ulimit -f`.",
         block_bytes);
  }

  Outcome outcome{datatype::address_of(spec.base), 0, 0};
  std::optional<Error> failure;
  try {
    if (has_block) block_.emplace(host.segment(), block_offset, block_bytes, size);
    if (allocates && has_block) {
      // Each process maps the block at an address of its own, so only a rank can align its part.
      const std::uintptr_t start = datatype::address_of(block_->data()) + starts[rank_];
      outcome.padding_bytes = static_cast<std::int64_t>(-start & (spec.alignment - 1));
    } else if (allocates) {
      own_allocation_.reset(heap.allocate(spec.size_bytes, spec.alignment));
      outcome.address = datatype::address_of(own_allocation_.get());
    }
    if (size == 1 || uses_messages_) own_control_ = std::make_unique<Control>();
  } catch (...) {
    failure = current_error();
    outcome.failed = 1;
  }
  std::vector<Outcome> outcomes = gather_from_all(comm, outcome);
  if (failure) throw Error(*failure);
  for (int rank = 0; rank < size; ++rank) {
    if (outcomes[rank].failed != 0) {
      fail(ErrorClass::kNoMem, "rank {} has no memory for its part of the window", rank);
    }
  }

  if (allocates && has_block) {
    // Parts that follow one another all move with the first that is not empty.
    const auto first = std::find_if(parts.begin(), parts.end() - 1,
                                    [](const Part& part) { return part.size_bytes != 0; });
    for (int rank = 0; rank < size; ++rank) {
      const Outcome& aligner = outcomes[contiguous_ ? first - parts.begin() : rank];
      const bool has_place = contiguous_ || parts[rank].size_bytes != 0;
      in_block_.push_back(has_place ? block_->data() + starts[rank] + aligner.padding_bytes
                                    : nullptr);
    }
    outcomes[rank_].address = datatype::address_of(in_block_[rank_]);
    if (uses_messages_) outcomes = gather_from_all(comm, outcomes[rank_]);
  }

  const std::span<Control> controls =
      own_control_ ? std::span(own_control_.get(), 1)
                   : std::span(reinterpret_cast<Control*>(block_->data()), size);
  for (int rank = 0; rank < size; ++rank) {
    Target& target = targets_[rank];
    if (uses_messages_ && rank != rank_) {
      target.route = Route::kMessages;
    } else {
      target.control = &controls[own_control_ ? 0 : rank];
    }
    if (target.route != Route::kMapped || rank == rank_) {
      target.base = outcomes[rank].address;
    } else if (allocates) {
      target.base = datatype::address_of(in_block_[rank]);
    }
    if (target.route == Route::kMapped) target.mapped_bytes = target.size_bytes;
  }
  if (spec.space != nullptr) own().mapped_bytes = 0;
  if (uses_messages_) peers_heaps_.clear();
  direct_ = Direct(controls, *own().control, comm.engine().settings().simd);
  if (flavor_ == Flavor::kDynamic) regions_.emplace(*own().control);
}

// For memory that is the program's own.
bool Memory::try_reach_directly(transport::shm::Host& host, PeerId peer, const Part& part,
                                Target& target) {
  target.route = Route::kMapped;
  if (part.size_bytes == 0 && flavor_ != Flavor::kDynamic) return true;
  if (part.segment_offset != kNowhere) {
    const std::int64_t lead_bytes = part.segment_offset % Segment::kGrainBytes;
    try {
      peers_heaps_.push_back(
          host.segment().map(part.segment_offset - lead_bytes, lead_bytes + part.size_bytes));
      target.base = datatype::address_of(peers_heaps_.back().data() + lead_bytes);
      return true;
    } catch (const Error&) {
      // The other routes need no address space.
    }
  }
  target.route = Route::kPeerMemory;
  target.whereabouts = &host.presence(peer).whereabouts;
  return host.peer_memory().can_reach(*target.whereabouts);
}

// Returns the size of the block, and fills in where each part's room starts in it.
std::int64_t Memory::lay_out(const std::vector<Part>& parts,
                             std::vector<std::int64_t>& starts) const {
  auto end = static_cast<std::int64_t>(parts.size() * sizeof(Control));
  if (!allocates(flavor_)) return end;
  std::int64_t shared_slack_bytes = 0;
  for (const Part& part : parts) {
    // A part with pages of its own gets them near the rank that touches them first.
    const bool paged = part.size_bytes >= kPageBytes;
    if (!contiguous_ || starts.empty()) end = rounded_up(end, paged ? kPageBytes : kApartBytes);
    starts.push_back(end);
    end += part.size_bytes + (contiguous_ ? 0 : part.alignment - 1);
    if (contiguous_) shared_slack_bytes = std::max(shared_slack_bytes, part.alignment - 1);
  }
  return end + shared_slack_bytes;
}

Regions& Memory::regions() {
  if (!regions_) {
    fail(ErrorClass::kRmaFlavor, "win was not made by MPI_Win_create_dynamic, as this call needs");
  }
  return *regions_;
}

void Memory::admit(datatype::Space& space) {
  if (size_ > 1 && !uses_messages_) {
    fail(ErrorClass::kRmaAttach,
         "base is a GPU's memory, which the other ranks of this dynamic window cannot reach\n"
         "Make the window with MPI_Win_create, or set WEFT_SHARED_WINDOWS=0.");
  }
  space_.store(&space, std::memory_order_relaxed);
}

std::optional<std::byte*> Memory::address_here(int rank) const {
  if (!in_block_.empty()) return in_block_[rank];
  if (targets_[rank].route != Route::kMapped) return std::nullopt;
  return datatype::pointer_to(targets_[rank].base);
}

bool Memory::contains(const Target& target, const Buffer& there) {
  if (regions_) return target.route == Route::kMessages || regions_->cover(target, there);
  const Region bounds = bounds_of(there);
  return bounds.low >= target.base && bounds.low <= bounds.high &&
         bounds.high - target.base <= static_cast<std::uint64_t>(target.size_bytes);
}

}  // namespace weft::rma
