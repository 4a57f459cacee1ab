// Runs the library's collective algorithms on a simulated network. For each rank count it prints
// which is fastest up to which size, and the most that the library's own choice loses to that.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "coll/messages/allgather.h"
#include "coll/messages/alltoall.h"
#include "coll/messages/bcast.h"
#include "coll/messages/gather.h"
#include "coll/messages/reduce.h"
#include "coll/messages/reduce_scatter.h"
#include "coll/selection.h"
#include "network.h"

namespace weft::datatype {
// No buffer here is scattered.
void pack_scattered(const ConstBuffer&, std::int64_t, std::byte*, std::int64_t) { std::abort(); }
void move_long(void* to, const void* from, std::int64_t length) { std::memmove(to, from, length); }
}  // namespace weft::datatype

namespace weft::simulator {
namespace {

using coll::Blocks;
using coll::Buffer;
using coll::Task;
using coll::Team;

// An algorithm with a step for each pair of ranks takes too long to simulate beyond this.
constexpr int kMostRanksInPairs = 1024;
constexpr std::int64_t kMostBytes = 16 << 20;
constexpr std::int64_t kMostBytesOfAllBlocks = 1 << 30;

constexpr Costs kRdma{.latency = 1, .overhead = 0.3, .gap = 0.1, .per_byte = 8e-5};
constexpr Costs kTcp{.latency = 15, .overhead = 3, .gap = 1, .per_byte = 8e-4};

// What one rank passes to a collective. Rank 0 is the root.
struct Call {
  [[nodiscard]] Buffer block() const { return team.scratch(size_bytes); }
  [[nodiscard]] Blocks blocks() const {
    return {team.scratch(size_bytes * team.size()).slice(0, size_bytes), size_bytes};
  }
  [[nodiscard]] coll::Operands operands(int blocks = 1) const {
    const auto kernel = [](const std::byte*, const std::byte*, std::byte*, std::int64_t count,
                           const void* on) { (*static_cast<Network* const*>(on))->reduce(count); };
    const std::int64_t whole_bytes = blocks * size_bytes;
    return {team.scratch(whole_bytes).data,
            team.scratch(whole_bytes).data,
            whole_bytes,
            {kernel, &network}};
  }

  Team team;
  std::int64_t size_bytes;
  Network* network;
};

template <auto kAlgorithm>
Task bcast(const Call& call) {
  return kAlgorithm(call.team, call.block(), 0);
}
template <auto kAlgorithm>
Task gather(const Call& call) {
  return kAlgorithm(call.team, call.block(), call.blocks(), 0);
}
template <auto kAlgorithm>
Task allgather(const Call& call) {
  return kAlgorithm(call.team, call.block(), call.blocks());
}
template <auto kAlgorithm, auto... kMore>
Task alltoall(const Call& call) {
  return kAlgorithm(call.team, call.blocks(), call.blocks(), kMore...);
}
template <auto kAlgorithm, auto... kMore>
Task reduce(const Call& call) {
  return kAlgorithm(call.team, call.operands(), kMore...);
}
template <auto kAlgorithm>
Task reduce_scatter(const Call& call) {
  return kAlgorithm(call.team, call.operands(call.team.size()), coll::Shares(call.size_bytes));
}

struct Algorithm {
  const char* name;
  Task (*start)(const Call&);
  bool is_in_pairs = false;
};

struct Collective {
  const char* name;
  bool has_blocks;  // the size is then that of one
  Algorithm selected;
  std::vector<Algorithm> algorithms;
};

std::vector<Collective> collectives() {
  using namespace coll;
  return {{"bcast",
           false,
           {"", bcast<select_bcast>},
           {{"binomial", bcast<bcast_binomial>}, {"ring", bcast<bcast_scatter_ring>, true}}},
          {"gather",
           true,
           {"", gather<select_gather>},
           {{"linear", gather<gather_linear>}, {"binomial", gather<gather_binomial>}}},
          {"allgather",
           true,
           {"", allgather<select_allgather>, true},
           {{"linear", allgather<allgather_linear>, true},
            {"bruck", allgather<allgather_bruck>, true},
            {"ring", allgather<allgather_ring>, true}}},
          {"alltoall",
           true,
           {"", alltoall<select_alltoall, false>, true},
           {{"linear", alltoall<alltoall_linear>, true},
            {"bruck", alltoall<alltoall_bruck>, true},
            {"pairwise", alltoall<alltoall_pairwise>, true}}},
          {"reduce",
           false,
           {"", reduce<select_reduce, 0>},
           {{"binomial", reduce<reduce_binomial, 0>}, {"halving", reduce<reduce_halving, 0>}}},
          {"allreduce",
           false,
           {"", reduce<select_allreduce>},
           {{"doubling", reduce<allreduce_doubling>},
            {"halving", reduce<allreduce_halving>},
            {"ring", reduce<allreduce_ring>, true}}},
          {"reduce_scatter",
           true,
           {"", reduce_scatter<select_reduce_scatter>, true},
           {{"doubling", reduce_scatter<reduce_scatter_doubling>},
            {"pairwise", reduce_scatter<reduce_scatter_pairwise>, true}}}};
}

// Infinite if it is over the limit.
double time_us(const Algorithm& algorithm, int ranks, std::int64_t size_bytes, const Costs& costs,
               double limit_us) {
  if (algorithm.is_in_pairs && ranks > kMostRanksInPairs) return INFINITY;
  Network network(ranks, costs);
  std::vector<Call> calls;
  std::vector<Task> tasks;
  std::vector<std::coroutine_handle<>> frames;
  calls.reserve(ranks);  // a reducer points into its call
  for (int rank = 0; rank < ranks; ++rank) {
    calls.push_back({Team(network, rank), size_bytes, &network});
    frames.push_back(tasks.emplace_back(algorithm.start(calls.back())).frame());
  }
  return network.run(frames, limit_us).value_or(INFINITY);
}

std::string size_name(std::int64_t size_bytes) {
  const int shift = size_bytes >= 1 << 20 ? 20 : size_bytes >= 1 << 10 ? 10 : 0;
  return std::to_string(size_bytes >> shift) + (shift == 20 ? "M" : shift == 10 ? "K" : "");
}

void print_row(const Collective& collective, int ranks, const Costs& costs) {
  std::string winners;
  const Algorithm* last_winner = nullptr;
  double worst_loss = 0;
  std::int64_t worst_bytes = 0;
  const std::int64_t most_bytes =
      collective.has_blocks ? std::min(kMostBytes, kMostBytesOfAllBlocks / ranks) : kMostBytes;
  for (std::int64_t size_bytes = 4; size_bytes <= most_bytes; size_bytes *= 2) {
    const double selected_us = time_us(collective.selected, ranks, size_bytes, costs, INFINITY);
    double best_us = selected_us * 1.001;
    const Algorithm* winner = nullptr;
    for (const Algorithm& algorithm : collective.algorithms) {
      const double us = time_us(algorithm, ranks, size_bytes, costs, best_us);
      if (us < best_us * 0.9999) std::tie(best_us, winner) = std::pair(us, &algorithm);
    }
    if (winner != nullptr && winner != std::exchange(last_winner, winner)) {
      if (!winners.empty()) winners += " to " + size_name(size_bytes / 2) + ", ";
      winners += winner->name;
    }
    if (selected_us / best_us > worst_loss)
      std::tie(worst_loss, worst_bytes) = std::pair(selected_us / best_us, size_bytes);
  }
  std::printf("%-15s %6d %5.2f at %-5s %s\n", collective.name, ranks, worst_loss,
              size_name(worst_bytes).c_str(), winners.c_str());
  std::fflush(stdout);
}

int simulate(const std::vector<std::string_view>& words) {
  std::vector<int> rank_counts;
  for (std::size_t index = 2; index < words.size(); ++index)
    rank_counts.push_back(std::atoi(words[index].data()));
  const std::vector<Collective> all = collectives();
  const auto is_wanted = [&](const Collective& one) {
    return words[1] == "all" || words[1] == one.name;
  };
  if (rank_counts.empty() || std::ranges::min(rank_counts) < 2 ||
      (words[0] != "rdma" && words[0] != "tcp") || std::ranges::none_of(all, is_wanted)) {
    std::fputs(
        "usage: simulator rdma|tcp all|COLLECTIVE RANKS...\n"
        "RANKS is 2 or more. COLLECTIVE is one of:",
        stderr);
    for (const Collective& collective : all) std::fprintf(stderr, " %s", collective.name);
    std::fputs("\n", stderr);
    return 2;
  }
  std::puts("collective       ranks  loss          fastest");
  for (const Collective& collective : all) {
    for (const int ranks : rank_counts) {
      if (is_wanted(collective) && !(collective.selected.is_in_pairs && ranks > kMostRanksInPairs))
        print_row(collective, ranks, words[0] == "rdma" ? kRdma : kTcp);
    }
  }
  return 0;
}

}  // namespace
}  // namespace weft::simulator

int main(int argc, char** argv) {
  try {
    return weft::simulator::simulate({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "simulator: %s\n", error.what());
    return 1;
  }
}
