#include "coll/selection.h"

#include <bit>
#include <climits>
#include <cstring>
#include <initializer_list>

#include "coll/messages/allgather.h"
#include "coll/messages/alltoall.h"
#include "coll/messages/bcast.h"
#include "coll/messages/gather.h"
#include "coll/messages/reduce.h"
#include "coll/messages/reduce_scatter.h"

namespace weft::coll {
namespace {

template <typename Algorithm>
struct Rule {
  int most_ranks;
  std::int64_t most_bytes;
  Algorithm* algorithm;
  std::int64_t more_bytes_per_rank = 0;
};
constexpr int kAny = INT_MAX;
constexpr std::int64_t kAnySize = INT64_MAX;
constexpr std::int64_t kKiB = 1024;

Task bcast_announced(Team team, Buffer data, int root);
Task allreduce_long(Team team, Operands operands);

// The first rule that fits is taken. Sizes are of packed data that is sent, so ranks agree on them
// whatever their datatypes, and whatever room they offer. The limits lie between those that
// bench/simulator finds for RDMA and for TCP. Its switches never block, so it always prefers many
// messages at once; the longest blocks go to one peer at a time all the same.
// clang-format off
constexpr Rule<decltype(bcast_binomial)> kBcastRules[] = {
    {2,    kAnySize,   bcast_binomial},  // nobody passes anything on
    {kAny, kAnySize,   bcast_announced}};
constexpr Rule<decltype(bcast_binomial)> kAnnouncedBcastRules[] = {  // by the root's size
    {kAny, 128 * kKiB, bcast_binomial, 2 * kKiB},
    {kAny, kAnySize,   bcast_scatter_ring}};
constexpr Rule<decltype(gather_linear)> kGatherRules[] = {  // by the block
    {32,   kAnySize,   gather_linear},
    {kAny, kKiB,       gather_binomial},
    {kAny, kAnySize,   gather_linear}};
constexpr Rule<decltype(scatter_linear)> kScatterRules[] = {
    {16,   kAnySize,   scatter_linear},
    {kAny, kAnySize,   scatter_binomial}};
constexpr Rule<decltype(allgather_ring)> kAllgatherRules[] = {  // by the mean block
    {4,    kAnySize,   allgather_linear},
    {12,   512 * kKiB, allgather_linear},
    {kAny, 2 * kKiB,   allgather_bruck},
    {kAny, 512 * kKiB, allgather_linear},
    {kAny, kAnySize,   allgather_ring}};
constexpr Rule<decltype(alltoall_linear)> kAlltoallRules[] = {  // by the block
    {12,   kAnySize,   alltoall_linear},
    {24,   128,        alltoall_bruck},
    {24,   512 * kKiB, alltoall_linear},
    {kAny, 512,        alltoall_bruck},
    {kAny, 512 * kKiB, alltoall_linear},
    {kAny, kAnySize,   alltoall_pairwise}};
constexpr Rule<decltype(reduce_binomial)> kReduceRules[] = {
    {3,    128 * kKiB, reduce_binomial},
    {8,    32 * kKiB,  reduce_binomial},
    {kAny, 8 * kKiB,   reduce_binomial},
    {kAny, kAnySize,   reduce_halving}};
constexpr Rule<decltype(allreduce_doubling)> kAllreduceRules[] = {
    {2,    32 * kKiB,  allreduce_doubling},
    {kAny, 8 * kKiB,   allreduce_doubling},
    {16,   kAnySize,   allreduce_long},
    {kAny, 0,          allreduce_halving, 8 * kKiB},
    {kAny, kAnySize,   allreduce_long}};
constexpr Rule<decltype(reduce_scatter_pairwise)> kReduceScatterRules[] = {  // by the whole
    {13,   kAnySize,   reduce_scatter_pairwise},
    {kAny, 0,          reduce_scatter_doubling, 192},
    {kAny, kAnySize,   reduce_scatter_pairwise}};
// clang-format on

// A broadcast up to this long travels with its announcement.
constexpr std::int64_t kAnnouncedBytes = 1016;

template <typename Algorithm>
Algorithm* pick(const Rule<Algorithm>* rule, const Team& team, std::int64_t size_bytes) {
  while (team.size() > rule->most_ranks ||
         size_bytes > rule->most_bytes + team.size() * rule->more_bytes_per_rank) {
    ++rule;
  }
  return rule->algorithm;
}

// The same, unless one of the user's rules picks among `named`.
template <typename Algorithm>
Algorithm* pick(Tunable collective, std::initializer_list<Algorithm*> named,
                const Rule<Algorithm>* rule, const Team& team, std::int64_t size_bytes) {
  const int number = algorithm_for(team.rules(), collective, team.size(), size_bytes);
  return number != 0 ? named.begin()[number - 1] : pick(rule, team, size_bytes);
}

// The root's size goes first. So all ranks pick the same algorithm, and one whose buffer is too
// short still passes the whole message on.
Task bcast_announced(Team team, Buffer data, int root) {
  const bool is_root = team.rank() == root;
  std::int64_t size_bytes = data.size_bytes;
  constexpr std::int64_t kHeadBytes = sizeof size_bytes;
  std::int64_t body_bytes = kAnnouncedBytes;
  if (is_root) body_bytes = size_bytes <= kAnnouncedBytes ? size_bytes : 0;
  const Buffer notice = team.scratch(kHeadBytes + body_bytes);
  if (is_root) {
    std::memcpy(notice.data, &size_bytes, kHeadBytes);
    datatype::pack(data, 0, notice.data + kHeadBytes, body_bytes);
  }
  co_await bcast_binomial(team, notice, root);
  std::memcpy(&size_bytes, notice.data, kHeadBytes);

  Buffer whole = notice.slice(kHeadBytes, size_bytes);
  if (size_bytes > kAnnouncedBytes) {
    const auto algorithm = pick(Tunable::kBcast, {bcast_binomial, bcast_scatter_ring},
                                kAnnouncedBcastRules, team, size_bytes);
    const bool direct =
        size_bytes <= data.size_bytes && (datatype::is_run(data) || algorithm == bcast_binomial);
    whole = direct ? prefix(data, size_bytes) : team.scratch(size_bytes);
    if (is_root) team.deliver(data, whole);
    co_await algorithm(team, whole, root);
  }
  if (!is_root) team.deliver(whole, data);
}

// Halving moves twice the data unless the ranks are a power of two.
Task allreduce_long(Team team, Operands operands) {
  if (std::has_single_bit(static_cast<unsigned>(team.size()))) {
    return allreduce_halving(team, operands);
  }
  return allreduce_ring(team, operands);
}

}  // namespace

Task select_bcast(const Team& team, const Buffer& data, int root) {
  return pick(kBcastRules, team, 0)(team, data, root);
}

Task select_gather(const Team& team, const ConstBuffer& mine, const Blocks& all, int root) {
  return pick(Tunable::kGather, {gather_linear, gather_binomial}, kGatherRules, team,
              mine.size_bytes)(team, mine, all, root);
}

Task select_scatter(const Team& team, const ConstBlocks& all, const Buffer& mine, int root) {
  return pick(kScatterRules, team, 0)(team, all, mine, root);
}

Task select_allgather(const Team& team, const ConstBuffer& mine, const Blocks& all) {
  std::int64_t block_bytes = mine.size_bytes;
  if (!all.regular()) {
    block_bytes = 0;
    for (int rank = 0; rank < team.size(); ++rank) block_bytes += all[rank].size_bytes;
    block_bytes /= team.size();
  }
  return pick(Tunable::kAllgather, {allgather_linear, allgather_bruck, allgather_ring},
              kAllgatherRules, team, block_bytes)(team, mine, all);
}

Task select_alltoall(const Team& team, const ConstBlocks& out, const Blocks& in, bool in_place) {
  const auto algorithm =
      pick(Tunable::kAlltoall, {alltoall_linear, alltoall_bruck, alltoall_pairwise}, kAlltoallRules,
           team, out[0].size_bytes);
  if (in_place && algorithm != alltoall_bruck) return alltoall_swapping(team, in);
  return algorithm(team, out, in);
}

Task select_reduce(const Team& team, const Operands& operands, int root) {
  return pick(Tunable::kReduce, {reduce_binomial, reduce_halving}, kReduceRules, team,
              operands.size_bytes)(team, operands, root);
}

Task select_allreduce(const Team& team, const Operands& operands) {
  return pick(Tunable::kAllreduce, {allreduce_doubling, allreduce_halving, allreduce_ring},
              kAllreduceRules, team, operands.size_bytes)(team, operands);
}

Task select_reduce_scatter(const Team& team, const Operands& operands, const Shares& shares) {
  return pick(Tunable::kReduceScatter, {reduce_scatter_doubling, reduce_scatter_pairwise},
              kReduceScatterRules, team, operands.size_bytes)(team, operands, shares);
}

}  // namespace weft::coll
