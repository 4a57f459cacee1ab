#include "p2p/faults/faults.h"

#include <algorithm>

namespace weft::p2p {

using group::Traffic;

void Faults::enrol(Standing& standing) {
  standings_.emplace(standing.context_, &standing);
  judge(standing);
}

void Faults::strike_off(const Standing& standing) {
  const auto [first, end] = standings_.equal_range(standing.context_);
  standings_.erase(
      std::find_if(first, end, [&](const auto& entry) { return entry.second == &standing; }));
}

Standing* Faults::find(group::ContextId context) const {
  const auto found = standings_.find(group::without_traffic(context));
  return found != standings_.end() ? found->second : nullptr;
}

std::vector<PeerId> Faults::catch_up() {
  const std::size_t overdue = troubles_.overdue();  // first, so that it is no more than we know of
  std::vector<PeerId> news = troubles_.failed(failed_.size());
  failed_.insert(failed_.end(), news.begin(), news.end());
  failed_set_.insert(news.begin(), news.end());
  if (std::exchange(overdue_, overdue) != overdue || !news.empty()) {
    for (const auto& [context, standing] : standings_) judge(*standing);
  }
  return news;
}

void Faults::judge(Standing& standing) const {
  const std::size_t count =
      standing.fragility_ == Fragility::kEverythingAtOnce ? failed_.size() : overdue_;
  for (std::size_t index = 0; index < count && !standing.broken_by_; ++index) {
    if (standing.has_member(failed_[index])) standing.broken_by_ = failed_[index];
  }
}

bool Faults::is_fragile(const Standing& standing, group::ContextId context) {
  const Traffic traffic = group::traffic_of(context);
  return standing.fragility_ != Fragility::kCollectives || traffic == Traffic::kCollective ||
         traffic == Traffic::kLocalCollective;
}

std::optional<Error> Faults::bar_to(group::ContextId context) const {
  const Standing* standing = find(context);
  if (troubles_.is_revoked(standing != nullptr ? standing->owner_
                                               : group::without_traffic(context)))
    return Error(ErrorClass::kRevoked, "the communicator has been revoked");
  if (standing == nullptr || !standing->broken_by_ || !is_fragile(*standing, context))
    return std::nullopt;
  return standing->failure_of(*standing->broken_by_, ErrorClass::kProcFailed);
}

// The ranks of a local collective are of a group that only its algorithm knows.
std::optional<PeerId> Faults::failed_source(Envelope wanted) const {
  const Standing* standing = failed_.empty() ? nullptr : find(wanted.context());
  if (standing == nullptr || wanted.source() < 0 ||
      group::traffic_of(wanted.context()) == Traffic::kLocalCollective) {
    return std::nullopt;
  }
  const PeerId peer = standing->sources_->peer(wanted.source());
  return has_failed(peer) ? std::optional(peer) : std::nullopt;
}

Error Faults::blame(group::ContextId context, PeerId peer) {
  Standing* standing = find(context);
  if (standing == nullptr) return Error(ErrorClass::kProcFailed, "the other process has failed");
  if (!standing->broken_by_ && is_fragile(*standing, context)) {
    standing->broken_by_ = peer;
    has_breakage_ = true;
  }
  return standing->failure_of(peer, ErrorClass::kProcFailed);
}

std::optional<Error> Faults::stall_of(Envelope wanted, ErrorClass error_class) const {
  const Standing* standing = wanted.source() < 0 ? find(wanted.context()) : nullptr;
  if (standing == nullptr) return std::nullopt;
  int to_skip = standing->acknowledged.load(std::memory_order_relaxed);
  for (const PeerId peer : failed_) {
    if (!standing->has_member(peer) || to_skip-- > 0) continue;
    if (standing->sources_->rank_of(peer) == group::kNotAMember) continue;
    return Error(error_class,
                 "{}, and might have been the sender\n"
                 "After MPIX_Comm_ack_failed, MPI_ANY_SOURCE waits for the others.",
                 standing->failure_of(peer, error_class).what());
  }
  return std::nullopt;
}

}  // namespace weft::p2p
