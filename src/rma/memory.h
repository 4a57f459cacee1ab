// A window's memory, and the route to each rank's part of it.
//
// The ranks agree on one of two arrangements. If each can reach all the others directly, their
// Controls share one block of the host's segment, followed by the memory that the window allocates.
// Otherwise all use messages, and each has only a private Control of its own.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "datatype/space.h"
#include "group/comm.h"
#include "rma/direct.h"
#include "rma/heap.h"
#include "rma/regions.h"
#include "rma/target.h"
#include "transport/shm/segment.h"

namespace weft::rma {

enum class Flavor : std::uint8_t { kCreate, kAllocate, kShared, kDynamic };

inline bool allocates(Flavor flavor) {
  return flavor == Flavor::kAllocate || flavor == Flavor::kShared;
}

// One rank's arguments to the call that makes a window.
struct WindowSpec {
  Flavor flavor;
  void* base = nullptr;  // for kCreate
  std::int64_t size_bytes = 0;
  std::int64_t disp_unit = 1;
  std::int64_t alignment = 1;        // of what is allocated; a power of two
  bool may_be_apart = false;         // kShared's parts need not follow one another
  bool single_atomics = false;       // every accumulate is of one element of a predefined type
  bool is_target = true;             // false promises that no rank accesses or locks this one
  datatype::Space* space = nullptr;  // of `base`, unless that is the host's
};

class Memory {
 public:
  // Collective. If memory runs out on one rank, all throw.
  Memory(group::Comm& comm, Heap& heap, const WindowSpec& spec);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  [[nodiscard]] Flavor flavor() const { return flavor_; }
  [[nodiscard]] bool uses_messages() const { return uses_messages_; }
  [[nodiscard]] bool is_contiguous() const { return contiguous_; }
  [[nodiscard]] Target& target(int rank) const { return targets_[rank]; }
  [[nodiscard]] Target& own() const { return targets_[rank_]; }
  [[nodiscard]] void* own_base() const { return datatype::pointer_to(own().base); }
  [[nodiscard]] const Direct& direct() const { return direct_; }
  // Throws unless the window is dynamic.
  Regions& regions();
  // Before memory in `space` is attached. Throws unless only this rank reaches its part directly.
  void admit(datatype::Space& space);
  // `there` lies in this rank's part. The result says in which space.
  [[nodiscard]] Buffer located(const Buffer& there) const {
    return datatype::located(there, space(), "the window's memory");
  }
  // Null while all of this rank's part is the host's. Relaxed, as a space is made before any use.
  [[nodiscard]] datatype::Space* space() const { return space_.load(std::memory_order_relaxed); }

  // Where a rank's part lies in this process; nothing if it cannot be loaded from and stored to.
  [[nodiscard]] std::optional<std::byte*> address_here(int rank) const;

  // Whether `there`, which is not empty, lies in the target's part. Only the target can tell that
  // of a dynamic window that uses messages, and the answer here is then yes.
  bool contains(const Target& target, const Buffer& there);

 private:
  struct Part;
  struct FreeInHeap {
    Heap* heap;
    void operator()(std::byte* block) const { heap->free(block); }
  };

  bool try_reach_directly(transport::shm::Host& host, PeerId peer, const Part& part,
                          Target& target);
  std::int64_t lay_out(const std::vector<Part>& parts, std::vector<std::int64_t>& starts) const;

  std::unique_ptr<Target[]> targets_;
  Direct direct_;
  std::atomic<datatype::Space*> space_;
  int rank_;
  int size_;
  Flavor flavor_;
  bool uses_messages_ = false;
  bool contiguous_ = false;
  std::vector<std::byte*> in_block_;  // each rank's part, if the block holds them
  std::optional<transport::shm::SharedBlock> block_;
  std::vector<transport::shm::Mapping> peers_heaps_;
  std::unique_ptr<std::byte, FreeInHeap> own_allocation_;
  std::unique_ptr<Control> own_control_;
  std::optional<Regions> regions_;
};

}  // namespace weft::rma
