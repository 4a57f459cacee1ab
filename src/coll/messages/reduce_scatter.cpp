#include "coll/messages/reduce_scatter.h"

#include <algorithm>
#include <new>

#include "coll/blocks.h"
#include "coll/fold.h"
#include "coll/messages/allgather.h"
#include "coll/messages/alltoall.h"
#include "coll/messages/reduce.h"

namespace weft::coll {
namespace {

// Combines a share from each rank. They are in `slots`, which it overwrites, but for `mine`.
class ShareFolder {
 public:
  ShareFolder(const Team& team, const Operands& operands, const Blocks& slots,
              const std::byte* mine)
      : fold_(team.size()), rank_(team.rank()), operands_(operands), slots_(slots), mine_(mine) {}

  void into(std::byte* out) const {
    const std::byte* result = subtree(0, fold_.leaves(), out);
    if (result != out) operands_.copy(out, result, slots_[0].size_bytes);
  }

 private:
  [[nodiscard]] const std::byte* values(int rank) const {
    return rank == rank_ ? mine_ : slots_[rank].data;
  }

  // Where these leaves' result is: at `out`, unless it is a single rank's values. Each half uses
  // the slot of its last rank.
  const std::byte* subtree(int first, int leaves, std::byte* out) const {
    const int rank = fold_.first_rank(first);
    if (leaves == 1 && !fold_.is_pair(first)) return values(rank);
    const auto half = [&](int start) {
      return subtree(start, leaves / 2, slots_[fold_.first_rank(start + leaves / 2) - 1].data);
    };
    const std::byte* left = leaves == 1 ? values(rank) : half(first);
    const std::byte* right = leaves == 1 ? values(rank + 1) : half(first + leaves / 2);
    operands_.reducer(left, right, out, slots_[0].size_bytes / operands_.reducer.item_bytes);
    return out;
  }

  Fold fold_;
  int rank_;
  const Operands& operands_;
  const Blocks& slots_;
  const std::byte* mine_;
};

// The shares of the memory at `data`, as blocks.
Blocks blocks_of_shares(const Team& team, const Operands& operands, const std::byte* data,
                        const Shares& shares) {
  if (shares.regular()) return {operands.view(data, shares[0].length), shares[0].length};
  const auto count = static_cast<std::size_t>(team.size());
  auto* each = new (team.scratch(team.size() * std::int64_t{sizeof(Buffer)}).data) Buffer[count];
  for (int rank = 0; rank < team.size(); ++rank) {
    each[rank] = operands.view(data + shares[rank].offset, shares[rank].length);
  }
  return Blocks({each, count});
}

}  // namespace

Task reduce_scatter_doubling(Team team, Operands operands, Shares shares) {
  Operands whole = operands;
  whole.out = operands.scratch(team, operands.size_bytes);
  co_await allreduce_doubling(team, whole);
  const Stretch share = shares[team.rank()];
  operands.copy(operands.out, whole.out + share.offset, share.length);
}

Task reduce_scatter_pairwise(Team team, Operands operands, Shares shares) {
  const int size = team.size();
  const Stretch share = shares[team.rank()];
  const Blocks slots(operands.view(operands.scratch(team, size * share.length), share.length),
                     share.length);
  co_await exchange_with_others(team.strict(),
                                blocks_of_shares(team, operands, operands.in, shares), slots);

  const std::byte* mine = operands.in + share.offset;
  if (operands.in == operands.out && share.offset != 0) {
    // In place, the result may overlap this rank's values without being where they are.
    operands.copy(slots[team.rank()].data, mine, share.length);
    mine = slots[team.rank()].data;
  }
  ShareFolder(team, operands, slots, mine).into(operands.out);
}

Task allreduce_ring(Team team, Operands operands) {
  const int size = team.size();
  const std::int64_t item_bytes = operands.reducer.item_bytes;
  const std::int64_t items = operands.size_bytes / item_bytes;
  auto* offsets = new (team.scratch((size + 1) * std::int64_t{sizeof items}).data)
      std::int64_t[static_cast<std::size_t>(size) + 1];
  for (int rank = 0; rank <= size; ++rank) {
    offsets[rank] = (items / size * rank + std::min<std::int64_t>(rank, items % size)) * item_bytes;
  }
  const Shares shares(offsets);
  const Blocks result = blocks_of_shares(team, operands, operands.out, shares);
  operands.out = result[team.rank()].data;
  co_await reduce_scatter_pairwise(team, operands, shares);
  co_await allgather_ring(team.strict(), result[team.rank()], result);
}

}  // namespace weft::coll
