// Each collective as a *plan*: its checked arguments, and the ways to carry it out. A plan has
//   kWhat             which completes "waiting for ..."
//   task(team, comm)  which makes its message algorithm's task; that task does not refer to the
//   plan
// and, for blocking calls, may have
//   run_on(board)     which is false, on all ranks alike, if messages must be used after all
//   run_alone()       for a communicator of one process.
// A plan owns nothing. What a rank does not use is empty, and what is in place is given twice.
// On an intercommunicator a root may be kIsRoot or kIsBystander.
#pragma once

#include "coll/blocks.h"
#include "coll/inter.h"
#include "coll/messages/operands.h"
#include "coll/shared/moves.h"
#include "coll/shared/reductions.h"
#include "coll/team.h"
#include "datatype/reducer.h"

namespace weft::coll {

struct Barrier {
  static constexpr const char* kWhat = "a barrier";

  static Task task(const Team& team, const group::Comm& comm);
  static bool run_on(shared::Board& board) {
    shared::barrier(board);
    return true;
  }
  static void run_alone() {}
};

struct Bcast {
  static constexpr const char* kWhat = "a broadcast";
  Buffer data;
  int root;

  Task task(const Team& team, const group::Comm& comm) const;
  bool run_on(shared::Board& board) const { return shared::bcast(board, data, root); }
  static void run_alone() {}
};

struct Gatherv {
  static constexpr const char* kWhat = "a gather";
  ConstBuffer mine;
  Blocks all;
  int root;

  Task task(const Team& team, const group::Comm& comm) const;
  void run_alone() const { copy_own(mine, all[0]); }
};

struct Gather : Gatherv {
  Task task(const Team& team, const group::Comm& comm) const;
  bool run_on(shared::Board& board) const {
    shared::gather(board, mine, all, root);
    return true;
  }
};

struct Scatterv {
  static constexpr const char* kWhat = "a scatter";
  ConstBlocks all;
  Buffer mine;
  int root;

  Task task(const Team& team, const group::Comm& comm) const;
  void run_alone() const { copy_own(all[0], mine); }
};

struct Scatter : Scatterv {
  Task task(const Team& team, const group::Comm& comm) const;
  bool run_on(shared::Board& board) const { return shared::scatter(board, all, mine, root); }
};

struct Allgatherv {
  static constexpr const char* kWhat = "an allgather";
  ConstBuffer mine;
  Blocks all;

  Task task(const Team& team, const group::Comm& comm) const;
  void run_alone() const { copy_own(mine, all[0]); }
};

struct Allgather : Allgatherv {
  bool run_on(shared::Board& board) const { return shared::allgather(board, mine, all); }
};

struct Alltoallv {
  static constexpr const char* kWhat = "an all-to-all";
  ConstBlocks out;
  Blocks in;
  bool in_place;

  Task task(const Team& team, const group::Comm& comm) const;
  void run_alone() const { copy_own(out[0], in[0]); }
};

struct Alltoall : Alltoallv {
  Task task(const Team& team, const group::Comm& comm) const;
  bool run_on(shared::Board& board) const { return shared::alltoall(board, out, in); }
};

// What the reductions share. Their algorithms take contiguous bytes, so buffers that are scattered
// are packed before and unpacked after.
struct Reducing {
  ConstBuffer in;
  Buffer out;
  datatype::Reducer reducer;

  [[nodiscard]] bool contiguous() const { return in.contiguous() && out.contiguous(); }
  void run_alone() const { copy_own(in, out); }
};

// Runs a reduction with scattered buffers on a board.
template <typename Plan>
bool run_packed_on(shared::Board& board, Plan plan);

struct Reduce : Reducing {
  static constexpr const char* kWhat = "a reduce";
  static constexpr shared::Call kCall = shared::Call::kReduce;
  int root;

  Task task(const Team& team, const group::Comm& comm) const;
  bool run_on(shared::Board& board) const {
    if (!shared::can_reduce(board, reducer)) [[unlikely]]
      return false;
    if (!contiguous()) [[unlikely]]
      return run_packed_on(board, *this);
    return shared::reduce(board, in.data, out.data, in.size_bytes, reducer, root);
  }
};

struct Allreduce : Reducing {
  static constexpr const char* kWhat = "an allreduce";
  static constexpr shared::Call kCall = shared::Call::kAllreduce;

  Task task(const Team& team, const group::Comm& comm) const;
  bool run_on(shared::Board& board) const {
    if (!shared::can_reduce(board, reducer)) [[unlikely]]
      return false;
    if (!contiguous()) [[unlikely]]
      return run_packed_on(board, *this);
    return shared::allreduce(board, in.data, out.data, in.size_bytes, reducer);
  }
};

struct ReduceScatter : Reducing {
  static constexpr const char* kWhat = "a reduce-scatter";
  static constexpr shared::Call kCall = shared::Call::kReduceScatter;
  Shares shares;  // among the local group

  Task task(const Team& team, const group::Comm& comm) const;
  bool run_on(shared::Board& board) const {
    if (!shares.regular() || !shared::can_reduce(board, reducer)) [[unlikely]]
      return false;
    if (!contiguous()) [[unlikely]]
      return run_packed_on(board, *this);
    return shared::reduce_scatter(board, in.data, out.data, out.size_bytes, reducer);
  }
};

// Not for intercommunicators. Rank 0 of an exclusive one has an empty `out`.
struct Scan : Reducing {
  static constexpr const char* kWhat = "a scan";
  bool exclusive;

  Task task(const Team& team, const group::Comm& comm) const;
  void run_alone() const {
    if (!exclusive) copy_own(in, out);
  }
};

}  // namespace weft::coll
