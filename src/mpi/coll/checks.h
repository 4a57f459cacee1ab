// Checks of roots, MPI_IN_PLACE and aliased buffers.
#pragma once

#include "coll/blocks.h"
#include "coll/inter.h"
#include "mpi/arguments.h"

namespace weft::mpi {

// This rank's part in a collective with a root.
struct Role {
  int root;        // as a plan takes it
  bool is_root;    // the arguments that count only at the root count here
  bool is_member;  // it has a block of its own: all but the root's group of an intercommunicator
};

inline Role checked_role(const CommObject& comm, int root) {
  if (comm.is_inter()) [[unlikely]] {
    if (root == MPI_ROOT) return {coll::kIsRoot, true, false};
    if (root == MPI_PROC_NULL) return {coll::kIsBystander, false, false};
    return {checked_peer(comm, root, "root", ErrorClass::kRoot), false, true};
  }
  return {checked_peer(comm, root, "root", ErrorClass::kRoot), root == comm.rank(), true};
}

// An intercommunicator has no such thing, so there the buffer's own check refuses it.
inline bool is_in_place(const CommObject& comm, const void* buffer) {
  return buffer == MPI_IN_PLACE && !comm.is_inter();
}

// `in_place` names the argument that can be MPI_IN_PLACE.
[[noreturn, gnu::cold]] void fail_on_alias(const char* in_place);

// Buffers that start at one address with different layouts may well interleave, and pass.
[[gnu::always_inline]] inline void check_apart(const datatype::ConstBuffer& one,
                                               const datatype::ConstBuffer& other,
                                               const char* in_place = "sendbuf") {
  if (coll::same_place(one, other) && one.size_bytes != 0 && other.size_bytes != 0) [[unlikely]] {
    fail_on_alias(in_place);
  }
}

// Looks at the two blocks that programs mistake for working in place: the first, and their own.
inline void check_apart(const CommObject& comm, const datatype::ConstBuffer& mine,
                        const coll::Blocks& all, const char* in_place = "sendbuf") {
  check_apart(mine, all[0], in_place);
  if (!comm.is_inter()) check_apart(mine, all[comm.rank()], in_place);
}

}  // namespace weft::mpi
