#include "check/agreement.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/format.h"
#include "check/verdict.h"
#include "coll/inter.h"
#include "coll/messages/barrier.h"
#include "coll/messages/bcast.h"
#include "coll/messages/gather.h"
#include "transport/directory.h"

namespace weft::check {
namespace {

using coll::Task;
using coll::Team;

template <typename T>
datatype::Buffer bytes_of(std::span<T> items) {
  return datatype::Buffer::bytes(items.data(), static_cast<std::int64_t>(items.size_bytes()));
}

// If a message was lost, as to a revoked communicator, what has come is no evidence.
bool is_intact(const Team& team) { return team.routine().failure() == nullptr; }

// Both leaders of an intercommunicator judge all of it.
Task compare_intents(Team team, Team local, const Proposal* proposal, Intent mine) {
  const bool judges = local.rank() == 0;
  const int remote_size = team.is_inter() ? team.size() : 0;
  std::vector<Intent> all(judges ? local.size() + remote_size : 0);
  const coll::Blocks each(datatype::Buffer::bytes(all.data(), sizeof mine), sizeof mine);
  co_await coll::gather_binomial(local, bytes_of(std::span(&mine, 1)), each, 0);
  if (judges) {
    const std::span<Intent> ours = std::span(all).first(local.size());
    const std::span<Intent> theirs = std::span(all).last(remote_size);
    if (team.is_inter()) {
      team.start_receive(0, bytes_of(theirs));
      team.start_send(0, bytes_of(ours));
      co_await team.finish();
    }
    if (const auto finding = disagreement_in(ours, theirs); finding && is_intact(team)) {
      proposal->reporter.report(Kind::kCollectives,
                                format("{} on {}", finding->headline, proposal->title),
                                finding->lines);
    }
  }
  const datatype::Buffer nothing;
  co_await coll::bcast_binomial(local, nothing, 0);
}

struct Announcement {
  Caller sender;
  Fingerprint data;
};

void judge_flow(const Proposal& proposal, const Announcement& sent, const Caller& receiver,
                const Fingerprint& expected) {
  const std::optional<Kind> kind = proposal.reporter.mismatch(sent.data, expected);
  if (!kind) return;
  proposal.reporter.report(
      *kind, format("the ranks disagree on the data of a collective on {}", proposal.title),
      format("{}  sends {}\n{}  expects {} from it\n{}", sent.sender.text(), sent.data.text(),
             receiver.text(), expected.text(), advice_on_mismatch(*kind)));
}

Task compare_flows(Team team, const Proposal* proposal, Caller me) {
  const Outline& outline = proposal->outline;
  std::vector<Announcement> out(outline.sent.size());
  std::vector<Announcement> in(outline.expected.size());
  for (std::size_t at = 0; at < in.size(); ++at) {
    team.start_receive(outline.expected[at].peer, bytes_of(std::span(&in[at], 1)));
  }
  for (std::size_t at = 0; at < out.size(); ++at) {
    out[at] = {me, outline.sent[at].data};
    team.start_send(outline.sent[at].peer, bytes_of(std::span(&out[at], 1)));
  }
  co_await team.finish();
  for (std::size_t at = 0; at < in.size() && is_intact(team); ++at) {
    judge_flow(*proposal, in[at], me, outline.expected[at].data);
  }
}

bool has_foreigner(const group::Group& group, const transport::Directory& directory) {
  for (int rank = 0; rank < group.size(); ++rank) {
    if (directory.is_foreign(group.peer(rank))) return true;
  }
  return false;
}

}  // namespace

bool can_agree_on(const Reporter& reporter, const group::Comm& comm) {
  const transport::Directory& directory = comm.engine().directory();
  if (!reporter.wants(Kind::kCollectives) || directory.survives_failures()) return false;
  return !directory.knows_foreigners() ||
         !(has_foreigner(*comm.local_group(), directory) || has_foreigner(comm.peers(), directory));
}

Task agree(Team team, Proposal proposal, Task then) {
  const Team local = team.is_inter() ? team.local_side(proposal.comm) : team;
  const Outline& outline = proposal.outline;
  const Intent mine{proposal.reporter.caller(proposal.call), outline.root,
                    decltype(Intent::op)(outline.op), outline.shares};
  co_await compare_intents(team, local, &proposal, mine);
  co_await compare_flows(team, &proposal, mine.caller);
  if (team.is_inter()) {
    co_await coll::barrier_inter(team, local);
  } else {
    co_await coll::barrier_dissemination(team);
  }
  co_await std::move(then);
}

void agree_now(group::Comm& comm, Proposal proposal) {
  coll::Collective collective(comm.lane());
  collective.launch(agree(Team(collective, comm), std::move(proposal), {}));
  collective.wait(comm, "the other ranks to reach this collective");
}

}  // namespace weft::check
