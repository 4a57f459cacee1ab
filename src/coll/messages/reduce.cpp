#include "coll/messages/reduce.h"

#include "coll/messages/partial.h"
#include "coll/messages/seat.h"

namespace weft::coll {
namespace {

// The part of a rank whose mate acts for it.
Task sit_out(Team team, Operands operands, int mate, bool gets_result) {
  co_await team.send(mate, operands.view(operands.in, operands.size_bytes));
  if (gets_result) {
    co_await team.receive(mate, operands.view(operands.out, operands.size_bytes));
  }
}

// What is left to a leaf once it has halved its work for each bit up to `last_bit`.
Stretch halved(const Operands& operands, int leaf, int last_bit) {
  const std::int64_t item_bytes = operands.reducer.item_bytes;
  std::int64_t first = 0;
  std::int64_t count = operands.size_bytes / item_bytes;
  for (int bit = 1; bit <= last_bit; bit *= 2) {
    const bool upper = (leaf & bit) != 0;
    if (upper) first += count / 2;
    count = upper ? count - count / 2 : count / 2;
  }
  return {first * item_bytes, count * item_bytes};
}

}  // namespace

Task reduce_binomial(Team team, Operands operands, int root) {
  team = team.strict();
  const Seat seat(team, root);
  if (!seat.acts()) {
    co_await sit_out(team, operands, seat.mate(), false);
    co_return;
  }
  Partial partial(team, operands);
  if (seat.has_mate()) {
    partial.start_taking(seat.mate(), partial.whole());
    co_await team.finish();
    partial.combine();
  }
  for (int bit = 1; bit < seat.leaves(); bit *= 2) {
    if (seat.yields_at(bit)) {
      co_await team.send(seat.partner(bit), partial.values(partial.whole()));
      co_return;
    }
    partial.start_taking(seat.partner(bit), partial.whole());
    co_await team.finish();
    partial.combine();
  }
  partial.conclude();
}

Task allreduce_doubling(Team team, Operands operands) {
  team = team.strict();
  const Seat seat(team, kEveryRank);
  if (!seat.acts()) {
    co_await sit_out(team, operands, seat.mate(), true);
    co_return;
  }
  Partial partial(team, operands);
  if (seat.has_mate()) {
    partial.start_taking(seat.mate(), partial.whole());
    co_await team.finish();
    partial.combine();
  }
  for (int bit = 1; bit < seat.leaves(); bit *= 2) {
    // First, as the partner may be waiting.
    team.start_send(seat.partner(bit), partial.values(partial.whole()));
    partial.start_taking(seat.partner(bit), partial.whole());
    co_await team.finish();
    partial.combine();
  }
  partial.conclude();
  if (seat.has_mate()) co_await team.send(seat.mate(), partial.result(partial.whole()));
}

// Neighbours meet first, as the fold demands, so the pieces end up in bit-reversed order.
Task reduce_halving(Team team, Operands operands, int root) {
  team = team.strict();
  const Seat seat(team, root);
  const bool to_all = root == kEveryRank;
  if (!seat.acts()) {
    co_await sit_out(team, operands, seat.mate(), to_all);
    co_return;
  }
  Partial partial(team, operands);
  if (seat.has_mate()) {
    partial.start_taking(seat.mate(), partial.whole());
    co_await team.finish();
    partial.combine();
  }
  for (int bit = 1; bit < seat.leaves(); bit *= 2) {
    partial.start_taking(seat.partner(bit), halved(operands, seat.leaf(), bit));
    team.start_send(seat.partner(bit), partial.values(halved(operands, seat.leaf() ^ bit, bit)));
    co_await team.finish();
    partial.combine();
  }
  partial.conclude();

  for (int bit = seat.leaves() / 2; bit > 0; bit /= 2) {
    const bool leaves_now = !to_all && seat.yields_at(bit);
    if (to_all || leaves_now) {
      team.start_send(seat.partner(bit), partial.result(halved(operands, seat.leaf(), bit)));
    }
    if (leaves_now) break;
    co_await team.receive(seat.partner(bit),
                          partial.result(halved(operands, seat.leaf() ^ bit, bit)));
  }
  if (to_all && seat.has_mate()) team.start_send(seat.mate(), partial.result(partial.whole()));
  co_await team.finish();
}

Task allreduce_halving(Team team, Operands operands) {
  return reduce_halving(team, operands, kEveryRank);
}

}  // namespace weft::coll
