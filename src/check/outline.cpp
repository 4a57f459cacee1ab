#include "check/outline.h"

#include <numeric>

namespace weft::check {
namespace {

using datatype::ConstBuffer;

Fingerprint fingerprint(const Typing::Types& types, int block, const ConstBuffer& buffer) {
  if (buffer.size_bytes == 0) return {};
  return {types(block), buffer.size_bytes};
}

bool works_in_place(const ConstBuffer& one, const ConstBuffer& other) {
  return coll::same_place(one, other) && one.size_bytes != 0 && other.size_bytes != 0;
}

bool is_root(const group::Comm& comm, int root) {
  return root == (comm.is_inter() ? coll::kIsRoot : comm.rank());
}

// The peers to compare with, in a collective in which each has to do with each. If all blocks are
// alike, this rank itself and the one `step` further round the ring will do.
std::vector<int> peers_of(const group::Comm& comm, bool all_alike, int step) {
  if (all_alike && !comm.is_inter()) {
    return {comm.rank(), (comm.rank() + comm.size() + step) % comm.size()};
  }
  std::vector<int> all(comm.peer_count());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

void add_blocks(std::vector<ConstBuffer>& buffers, const group::Comm& comm, coll::ConstBlocks all) {
  for (int peer = 0; peer < comm.peer_count(); ++peer) buffers.push_back(all[peer]);
}

// One end of a gather or a scatter.
struct End {
  std::vector<Flow>& flows;
  std::vector<ConstBuffer>& buffers;
  const Typing::Types& types;
};

void outline_rooted(const group::Comm& comm, int root, const ConstBuffer& mine, const End& member,
                    coll::ConstBlocks all, const End& centre) {
  const bool in_place = is_root(comm, root) && root >= 0 && works_in_place(mine, all[root]);
  if (root >= 0 && !in_place) {
    member.flows.push_back({root, fingerprint(member.types, 0, mine)});
    member.buffers.push_back(mine);
  }
  if (!is_root(comm, root)) return;
  for (int peer = 0; peer < comm.peer_count(); ++peer) {
    if (in_place && peer == root) continue;
    centre.flows.push_back({peer, fingerprint(centre.types, peer, all[peer])});
    centre.buffers.push_back(all[peer]);
  }
}

void add_operands(Outline& outline, const coll::Reducing& plan) {
  const bool in_place = works_in_place(plan.in, plan.out);
  outline.accesses.writes.push_back(in_place ? plan.in : plan.out);
  if (!in_place) outline.accesses.reads.push_back(plan.in);
}

}  // namespace

Outline outline_of(const group::Comm& /*comm*/, const coll::Barrier& /*plan*/,
                   const Typing& /*typing*/) {
  return {};
}

Outline outline_of(const group::Comm& comm, const coll::Bcast& plan, const Typing& typing) {
  Outline outline{plan.root};
  const Fingerprint data = fingerprint(typing.sent, 0, plan.data);
  if (is_root(comm, plan.root)) {
    for (int peer = 0; peer < comm.peer_count(); ++peer) {
      if (peer != plan.root) outline.sent.push_back({peer, data});
    }
    outline.accesses.reads.push_back(plan.data);
  } else if (plan.root >= 0) {
    outline.expected.push_back({plan.root, data});
    outline.accesses.writes.push_back(plan.data);
  }
  return outline;
}

Outline outline_of(const group::Comm& comm, const coll::Gatherv& plan, const Typing& typing) {
  Outline outline{plan.root};
  outline_rooted(comm, plan.root, plan.mine, {outline.sent, outline.accesses.reads, typing.sent},
                 plan.all, {outline.expected, outline.accesses.writes, typing.received});
  return outline;
}

Outline outline_of(const group::Comm& comm, const coll::Scatterv& plan, const Typing& typing) {
  Outline outline{plan.root};
  outline_rooted(comm, plan.root, plan.mine,
                 {outline.expected, outline.accesses.writes, typing.received}, plan.all,
                 {outline.sent, outline.accesses.reads, typing.sent});
  return outline;
}

Outline outline_of(const group::Comm& comm, const coll::Allgatherv& plan, const Typing& typing) {
  Outline outline;
  const bool in_place = !comm.is_inter() && works_in_place(plan.mine, plan.all[comm.rank()]);
  const Fingerprint mine = fingerprint(in_place ? typing.received : typing.sent, 0, plan.mine);
  for (const int peer : peers_of(comm, plan.all.regular(), 1)) outline.sent.push_back({peer, mine});
  for (const int peer : peers_of(comm, plan.all.regular(), -1)) {
    outline.expected.push_back({peer, fingerprint(typing.received, peer, plan.all[peer])});
  }
  if (!in_place) outline.accesses.reads.push_back(plan.mine);
  add_blocks(outline.accesses.writes, comm, plan.all);
  return outline;
}

Outline outline_of(const group::Comm& comm, const coll::Alltoallv& plan, const Typing& typing) {
  Outline outline;
  const Typing::Types& sent = plan.in_place ? typing.received : typing.sent;
  for (const int peer : peers_of(comm, plan.in.regular(), 1)) {
    outline.sent.push_back({peer, fingerprint(sent, peer, plan.out[peer])});
  }
  for (const int peer : peers_of(comm, plan.in.regular(), -1)) {
    outline.expected.push_back({peer, fingerprint(typing.received, peer, plan.in[peer])});
  }
  if (!plan.in_place) add_blocks(outline.accesses.reads, comm, plan.out);
  add_blocks(outline.accesses.writes, comm, plan.in);
  return outline;
}

Outline outline_of(const group::Comm& comm, const coll::Reduce& plan, const Typing& typing) {
  Outline outline{plan.root};
  if (plan.root >= 0) {
    outline.op = typing.op;
    outline.sent.push_back({plan.root, fingerprint(typing.sent, 0, plan.in)});
  }
  if (is_root(comm, plan.root)) {
    const Fingerprint result = fingerprint(typing.sent, 0, plan.out);
    for (const int peer : peers_of(comm, false, 0)) outline.expected.push_back({peer, result});
  }
  add_operands(outline, plan);
  return outline;
}

Outline outline_of(const group::Comm& comm, const coll::Reducing& plan, const Typing& typing) {
  Outline outline{std::nullopt, typing.op};
  const Fingerprint operand = fingerprint(typing.sent, 0, plan.in);
  for (const int peer : peers_of(comm, true, 1)) outline.sent.push_back({peer, operand});
  for (const int peer : peers_of(comm, true, -1)) outline.expected.push_back({peer, operand});
  add_operands(outline, plan);
  return outline;
}

Outline outline_of(const group::Comm& comm, const coll::ReduceScatter& plan, const Typing& typing) {
  Outline outline = outline_of(comm, static_cast<const coll::Reducing&>(plan), typing);
  for (int rank = 0; rank < comm.size(); ++rank) {
    outline.shares = outline.shares * 1'000'003 + plan.shares[rank].length;
  }
  return outline;
}

Outline outline_of(const group::Comm& /*comm*/, const world::NeighbourExchange& plan,
                   const Typing& typing) {
  Outline outline;
  const std::span<const int> sources = plan.topology->sources();
  const std::span<const int> destinations = plan.topology->destinations();
  for (int turn = 0; turn < std::ssize(sources); ++turn) {
    const int block = plan.topology->block_received(turn);
    if (sources[block] == world::kNoNeighbour) continue;
    outline.expected.push_back(
        {sources[block], fingerprint(typing.received, block, plan.in[block])});
    outline.accesses.writes.push_back(plan.in[block]);
  }
  for (int block = 0; block < std::ssize(destinations); ++block) {
    if (destinations[block] == world::kNoNeighbour) continue;
    outline.sent.push_back({destinations[block], fingerprint(typing.sent, block, plan.out[block])});
    outline.accesses.reads.push_back(plan.out[block]);
  }
  return outline;
}

}  // namespace weft::check
