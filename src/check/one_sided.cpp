#include "check/one_sided.h"

#include <algorithm>

#include "base/format.h"

namespace weft::check {

void OneSided::check_types(Call call, const Access& access) {
  const datatype::Signature& origin = access.origin_type->signature();
  const datatype::Signature& target = access.target_type.signature();
  const std::int64_t moved_bytes = std::min(access.origin.size_bytes, access.target_bytes);
  const auto kind = reporter_.mismatch({origin, moved_bytes}, {target, moved_bytes});
  if (!kind) return;
  reporter_.report(
      *kind, "the types at the origin and at the target differ",
      format("{}  has {} at the origin, and {} at the target\n{}", reporter_.caller(call).text(),
             Fingerprint(origin, access.origin.size_bytes).text(),
             Fingerprint(target, access.target_bytes).text(), advice_on_mismatch(*kind)));
}

void OneSided::watch(Call call, const void* window, const Access& access) {
  const std::lock_guard guard(mutex_);
  std::list<Pending>& pending = pending_[window][access.target_rank];
  if (pending.size() < kMostPerTarget)
    pending.emplace_back(watches_, call, window, access).watch.start();
}

void OneSided::complete(Call call, const void* window, std::optional<int> target_rank) {
  watches_.check_blocking(call, {});
  const std::lock_guard guard(mutex_);
  const auto found = pending_.find(window);
  if (found == pending_.end()) return;
  auto& by_target = found->second;
  const auto [first, end] = target_rank ? by_target.equal_range(*target_rank)
                                        : std::pair(by_target.begin(), by_target.end());
  for (auto target = first; target != end; ++target) {
    for (Pending& pending : target->second) pending.watch.finish(call);
  }
  by_target.erase(first, end);
  if (by_target.empty()) pending_.erase(found);
}

}  // namespace weft::check
