#include "transport/directory.h"

#include "base/error.h"

namespace weft::transport {

Name Directory::name_of(PeerId peer) const {
  return is_foreign(peer) ? contact_of_foreign(peer).name : Name{identity_.job_id, peer};
}

Secret Directory::key_of(PeerId peer) const {
  if (is_foreign(peer)) return contact_of_foreign(peer).key;
  return identity_.secret.sign(format("rank {}", peer));
}

const Contact& Directory::contact_of_foreign(PeerId peer) const {
  const std::lock_guard guard(mutex_);
  return foreigners_[peer - identity_.size];
}

bool Directory::has_failed(Name name) const {
  if (name.job_id == identity_.job_id) return troubles_.is_shunned(name.rank);
  const std::lock_guard guard(mutex_);
  const auto known = numbers_.find(name);
  return known != numbers_.end() && troubles_.is_shunned(known->second);
}

std::vector<std::uint64_t> Directory::foreign_jobs() const {
  const std::lock_guard guard(mutex_);
  std::vector<std::uint64_t> jobs;
  for (const auto& [name, number] : numbers_) {
    if (jobs.empty() || jobs.back() != name.job_id) jobs.push_back(name.job_id);
  }
  return jobs;
}

int Directory::add_bonds(PeerId peer, int change) {
  const std::lock_guard guard(mutex_);
  return bonds_[peer] += change;
}

PeerId Directory::enter(const Contact& contact) {
  const Name& name = contact.name;
  if (name.job_id == identity_.job_id) {
    if (name.rank < 0 || name.rank >= identity_.size) {
      fail(ErrorClass::kOther, "a process claims to be rank {} of this job", name.rank);
    }
    return name.rank;
  }
  const std::lock_guard guard(mutex_);
  const auto number = static_cast<PeerId>(identity_.size + foreigners_.size());
  const auto [entry, is_new] = numbers_.emplace(name, number);
  if (is_new) foreigners_.push_back(contact);
  knows_foreigners_.store(true, std::memory_order_relaxed);
  return entry->second;
}

}  // namespace weft::transport
