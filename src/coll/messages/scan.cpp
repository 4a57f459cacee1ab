#include "coll/messages/scan.h"

namespace weft::coll {
namespace {

// For another rank's values.
Buffer room_for(const Team& team, const Operands& operands, bool is_needed) {
  const std::int64_t size_bytes = is_needed ? operands.size_bytes : 0;
  return operands.view(operands.scratch(team, size_bytes), size_bytes);
}

// Among the ranks from `first` on. After the round with a distance, `sum` covers the 2 * distance
// ranks that end with this one.
Task scan_from(Team team, Operands operands, int first) {
  const std::int64_t count = operands.size_bytes / operands.reducer.item_bytes;
  const Buffer earlier = room_for(team, operands, team.rank() > first);
  ConstBuffer sum = operands.view(operands.in, operands.size_bytes);
  for (int distance = 1; distance < team.size() - first; distance *= 2) {
    const bool takes = team.rank() - distance >= first;
    if (team.rank() + distance < team.size()) team.start_send(team.rank() + distance, sum);
    if (takes) team.start_receive(team.rank() - distance, earlier);
    co_await team.finish();
    if (!takes) continue;
    operands.reducer(earlier.data, sum.data, operands.out, count);
    sum.data = operands.out;
  }
  team.deliver(sum, operands.view(operands.out, operands.size_bytes));
}

}  // namespace

Task scan_doubling(Team team, Operands operands) { return scan_from(team.strict(), operands, 0); }

// Each rank hands its values to the next, and all but rank 0 scan those.
Task exscan_doubling(Team team, Operands operands) {
  const int rank = team.rank();
  const Buffer handed = room_for(team, operands, rank > 0);
  if (rank + 1 < team.size()) {
    team.start_send(rank + 1, operands.view(operands.in, operands.size_bytes));
  }
  if (rank > 0) team.strict().start_receive(rank - 1, handed);
  co_await team.finish();
  operands.in = handed.data;
  if (rank > 0) co_await scan_from(team.strict(), operands, 1);
}

}  // namespace weft::coll
