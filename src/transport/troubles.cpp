#include "transport/troubles.h"

namespace weft::transport {

void Troubles::shun(PeerId peer) {
  const std::lock_guard guard(mutex_);
  shunned_.insert(peer);
  any_.store(true, std::memory_order_relaxed);
}

void Troubles::add_failed(PeerId peer) {
  const std::lock_guard guard(mutex_);
  failed_.push_back(peer);
}

void Troubles::set_overdue(std::size_t count) {
  const std::lock_guard guard(mutex_);
  overdue_ = count;
}

bool Troubles::is_shunned(PeerId peer) const {
  if (!any()) return false;
  const std::lock_guard guard(mutex_);
  return shunned_.contains(peer);
}

std::vector<PeerId> Troubles::failed(std::size_t known) const {
  if (!any()) return {};
  const std::lock_guard guard(mutex_);
  return {failed_.begin() + static_cast<std::ptrdiff_t>(known), failed_.end()};
}

std::size_t Troubles::overdue() const {
  const std::lock_guard guard(mutex_);
  return overdue_;
}

void Troubles::add_revoked(std::uint64_t context) {
  const std::lock_guard guard(mutex_);
  revoked_.insert(context);
  any_.store(true, std::memory_order_relaxed);
}

bool Troubles::is_revoked(std::uint64_t context) const {
  if (!any()) return false;
  const std::lock_guard guard(mutex_);
  return revoked_.contains(context);
}

}  // namespace weft::transport
