// What MPI_Send and MPI_Recv remember of their arguments, for each of a few ranks. A program mostly
// has the same communicator and type for one peer, and a short message then needs no look-up.
//
// Once the program may have several threads in the library, nothing is written here, and no route
// works.
#pragma once

#include <array>
#include <cstdint>

#include "base/opaque.h"
#include "mpi/abi.h"
#include "mpi/objects/comm_object.h"
#include "p2p/route.h"

namespace weft::mpi {

struct alignas(64) Shortcut {
  [[nodiscard]] bool is_for(MPI_Datatype of_type, int with_rank, MPI_Comm on_comm) const {
    return __builtin_expect(rank == with_rank, 1) && __builtin_expect(comm == on_comm, 1) &&
           type == of_type;
  }

  p2p::Route route;
  MPI_Comm comm{};
  MPI_Datatype type{};
  std::int64_t item_bytes = 0;
  int rank = 0;  // of a void shortcut, one that belongs elsewhere in the table
};

template <p2p::Route::Way kWay>
class Shortcuts {
 public:
  constexpr Shortcuts() { table_[0].rank = 1; }

  // Any rank may be given.
  [[nodiscard]] const Shortcut& at(int rank) const { return opaque(table_[index_of(rank)]); }

  // After a short message that has gone the general way, and whose arguments were all valid.
  [[gnu::always_inline]] void learn(CommObject& comm, MPI_Comm handle, int rank,
                                    MPI_Datatype type) {
    if (library.threaded) return;  // and another thread may have freed `comm`
    Shortcut& shortcut = table_[index_of(rank)];
    if (shortcut.is_for(type, rank, handle)) return;
    const std::int64_t item_bytes = abi::predefined_type(type).contiguous_bytes;
    if (item_bytes == 0 || !shortcut.route.try_look_up(comm, rank, kWay)) return;
    shortcut.comm = handle;
    shortcut.type = type;
    shortcut.rank = rank;
    shortcut.item_bytes = item_bytes;
    comm.has_shortcuts = true;
  }

  void forget(MPI_Comm comm) {
    for (Shortcut& shortcut : table_) {
      if (shortcut.comm == comm) shortcut.rank = &shortcut == table_.data() ? 1 : 0;
    }
  }

 private:
  static constexpr unsigned kRanks = 64;
  static unsigned index_of(int rank) { return static_cast<unsigned>(rank) % kRanks; }

  std::array<Shortcut, kRanks> table_{};
};

[[gnu::visibility("hidden")]] inline constinit Shortcuts<p2p::Route::Way::kOut> send_shortcuts;
[[gnu::visibility("hidden")]] inline constinit Shortcuts<p2p::Route::Way::kIn> receive_shortcuts;

// Before the handle becomes invalid.
inline void forget_shortcuts(const CommObject& comm) {
  if (library.threaded || !comm.has_shortcuts) return;
  send_shortcuts.forget(comm.handle());
  receive_shortcuts.forget(comm.handle());
}

}  // namespace weft::mpi
