#include "shmem/memory/symmetric.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/numbers.h"
#include "coll/coll.h"
#include "group/locality.h"
#include "shmem/memory/allocator.h"
#include "world/exchange.h"

namespace weft::shmem {

// What each PE tells the others.
struct SymmetricMemory::Part {
  Span heap;
  Span globals;
  std::int64_t shares;  // and so has the three offsets in its host's file
  std::int64_t heap_offset;
  std::int64_t globals_offset;
  std::int64_t watches_offset;  // those of a host's first PE are used
};

namespace {

using transport::shm::Segment;

[[noreturn]] void fail_to_map(std::size_t bytes) {
  fail(ErrorClass::kNoMem,
       "cannot reserve {} MiB of addresses for symmetric memory: {}\n"
       "Each PE maps the heaps of all on its host. Lower SHMEM_SYMMETRIC_SIZE, or raise `ulimit "
       "-v`.",
       bytes >> 20, std::strerror(errno));
}

bool has_neighbours(const group::Comm& world) {
  const transport::Directory& directory = world.engine().directory();
  return !group::holds_for_all(world.peers(), [&](PeerId peer) {
    return peer == directory.me() || !directory.is_local(peer);
  });
}

}  // namespace

void Neighbour::ring_if_watched(const std::byte* written, std::size_t bytes) const noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(written);
  const std::size_t in_heap = address - reinterpret_cast<std::uintptr_t>(heap.here);
  const std::uintptr_t theirs =
      in_heap < heap.bytes
          ? heap_start + in_heap
          : globals_start + (address - reinterpret_cast<std::uintptr_t>(globals.here));
  if (theirs < watch->high.load(std::memory_order_relaxed) &&
      theirs + bytes > watch->low.load(std::memory_order_relaxed)) {
    bell->ring();
  }
}

SymmetricMemory::SymmetricMemory(group::Comm& world, std::size_t heap_bytes)
    : me_(world.rank()),
      heap_{0, heap_bytes},
      neighbours_(world.size()),
      same_program_(world.size()) {
  const progress::Engine& engine = world.engine();
  Segment& segment = engine.host().segment();
  const Part mine = make_own_part(
      segment, engine.settings().shared_windows != 0 && has_neighbours(world), world.size());
  std::vector<Part> parts(world.size());
  coll::allgather(world, datatype::ConstBuffer::bytes(&mine, sizeof mine),
                  coll::Blocks(world::bytes_of_one(parts[0]), sizeof mine));

  const std::size_t first_bytes = mine.globals.bytes == 0 ? 0 : globals_.variables()[0].bytes;
  Watch* watches = nullptr;
  for (int pe = 0; pe < world.size(); ++pe) {
    const Part& part = parts[pe];
    if (part.heap.bytes != heap_bytes) {
      fail(ErrorClass::kNotSame,
           "the symmetric heap has {} bytes here, but {} on PE {}\n"
           "Give all PEs the same SHMEM_SYMMETRIC_SIZE.",
           heap_bytes, part.heap.bytes, pe);
    }
    Neighbour& neighbour = neighbours_[pe];
    neighbour.heap_start = part.heap.start;
    neighbour.globals_start = part.globals.start;
    same_program_[pe] = part.globals.bytes == mine.globals.bytes;
    const bool both_share = mine.shares != 0 && part.shares != 0 && engine.directory().is_local(pe);
    if (!both_share && pe != me_) {
      all_are_mapped_ = false;
      continue;
    }
    if (both_share && watches == nullptr) {
      watches = reinterpret_cast<Watch*>(
          map_from_peer(segment, part.watches_offset, parts.size() * sizeof(Watch)));
    }
    neighbour.watch = both_share ? &watches[pe] : &unshared_watch_;
    neighbour.bell = &engine.host().presence(pe).bell;
    if (pe == me_) {
      neighbour.heap = {heap_.data(), heap_bytes};
      neighbour.globals = {mine.globals.data(), first_bytes};
      continue;
    }
    neighbour.heap = {map_from_peer(segment, part.heap_offset, heap_bytes), heap_bytes};
    if (same_program_[pe] && first_bytes != 0) {
      neighbour.globals = {map_from_peer(segment, part.globals_offset, part.globals.bytes),
                           first_bytes};
    }
  }
}

SymmetricMemory::~SymmetricMemory() {
  munmap(reserved_.data(), reserved_.bytes);
  if (segment_ != nullptr) segment_->discard(heap_offset_, static_cast<std::int64_t>(heap_.bytes));
}

SymmetricMemory::Part SymmetricMemory::make_own_part(Segment& segment, bool shares, int pes) {
  constexpr int kPrivate = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  reserved_.bytes = heap_.bytes + heap_alignment();
  void* start = mmap(nullptr, reserved_.bytes, PROT_NONE, kPrivate, -1, 0);
  if (start == MAP_FAILED) fail_to_map(reserved_.bytes);
  reserved_.start = reinterpret_cast<std::uintptr_t>(start);
  heap_.start = rounded_up(reserved_.start, heap_alignment());

  Part part{heap_, globals_.extent(), shares};
  if (shares) {
    segment_ = &segment;
    part.heap_offset = heap_offset_ = reserve_in(segment, heap_.bytes);
    part.globals_offset = globals_.share(segment);
    part.watches_offset = reserve_in(segment, pes * sizeof(Watch));
  }
  if (mmap(heap_.data(), heap_.bytes, PROT_READ | PROT_WRITE,
           MAP_FIXED | (shares ? MAP_SHARED : kPrivate), shares ? segment.file() : -1,
           heap_offset_) == MAP_FAILED) {
    fail_to_map(heap_.bytes);
  }
  madvise(reserved_.data(), reserved_.bytes, MADV_DONTDUMP);
  return part;
}

std::size_t SymmetricMemory::heap_alignment() const {
  return std::min<std::size_t>(std::bit_ceil(heap_.bytes), 1 << 30);
}

std::byte* SymmetricMemory::map_from_peer(Segment& segment, std::int64_t offset,
                                          std::size_t bytes) {
  try {
    mappings_.push_back(segment.map(offset, static_cast<std::int64_t>(bytes)));
  } catch (const Error&) {
    errno = ENOMEM;
    fail_to_map(bytes);
  }
  madvise(mappings_.back().data(), bytes, MADV_DONTDUMP);
  return mappings_.back().data();
}

void SymmetricMemory::note_heap_in_use(std::size_t bytes) {
  constexpr std::size_t kStepBytes = 2 << 20;
  if (bytes <= dumped_bytes_) return;
  dumped_bytes_ = std::min(rounded_up(bytes, kStepBytes), heap_.bytes);
  madvise(heap_.data(), dumped_bytes_, MADV_DODUMP);
}

std::optional<Location> SymmetricMemory::try_locate(const void* address, std::size_t bytes, int pe,
                                                    Access access) const {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const Neighbour& neighbour = neighbours_[pe];
  const auto at = [&](const Area& area, std::uintptr_t area_start, std::size_t offset) {
    return Location{pe, is_mapped(pe) ? area.here + offset : nullptr, area_start + offset};
  };
  if (heap_.holds(start, bytes))
    return at(neighbour.heap, neighbour.heap_start, start - heap_.start);
  if (!same_program_[pe]) return std::nullopt;
  for (const Span& span : globals_.variables()) {
    if (!span.holds(start, bytes)) continue;
    return at(neighbour.globals, neighbour.globals_start, start - globals_.extent().start);
  }
  if (access == Access::kWrite || !globals_.is_constant(start, bytes)) return std::nullopt;
  return Location{me_, reinterpret_cast<std::byte*>(start), start};
}

Location SymmetricMemory::locate(const char* name, const void* address, std::size_t bytes, int pe,
                                 Access access) const {
  if (const auto location = try_locate(address, bytes, pe, access)) return *location;
  if (try_locate(address, 1, pe, access)) {
    const bool in_heap = heap_.holds(reinterpret_cast<std::uintptr_t>(address), 1);
    fail(ErrorClass::kRmaRange,
         "the {} bytes at {} ({}) run past the end of {}\nCheck the count, which is in elements.",
         bytes, name, address, in_heap ? "the symmetric heap" : "the program's variables");
  }
  if (try_locate(address, 1, pe, Access::kRead)) {
    fail(ErrorClass::kRmaRange, "{} ({}) is a constant\nDeclare it without const.", name, address);
  }
  if (try_locate(address, 1, me_, Access::kRead)) {
    fail(ErrorClass::kRmaRange,
         "{} ({}) is a global variable, but PE {} runs another program\n"
         "Between different programs, only memory from shmem_malloc is symmetric.",
         name, address, pe);
  }
  fail(ErrorClass::kRmaRange,
       "{} ({}) is not a symmetric address\n"
       "Use memory from shmem_malloc, or a global or static variable of the executable. Local "
       "variables, memory from malloc and the variables of shared libraries are not symmetric.",
       name, address);
}

}  // namespace weft::shmem
