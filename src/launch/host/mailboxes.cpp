#include "launch/host/mailboxes.h"

#include "control/wire.h"

namespace weft::launch {
namespace {

// Null if it is for everyone.
const control::Roll* addressees_of(const control::Bulletin& bulletin) {
  if (const auto* revocation = std::get_if<control::Revocation>(&bulletin.item))
    return &revocation->members;
  const auto* decision = std::get_if<control::Decision>(&bulletin.item);
  return decision != nullptr ? &decision->members : nullptr;
}

}  // namespace

Mailboxes::Mailboxes(const order::Prepare& world, int host) : world_(world) {
  if (!world.survives_failures) return;
  for (const int rank : world.map.ranks_on(host)) mailboxes_.try_emplace(rank);
}

void Mailboxes::ask(control::Channel asker, int rank) {
  const auto found = mailboxes_.find(rank);
  if (found == mailboxes_.end()) return;
  found->second.asker = std::move(asker);
  empty(found->second);
}

void Mailboxes::deliver(const control::Bulletin& bulletin) {
  const auto put = [&](Mailbox& mailbox) {
    mailbox.bulletins.push_back(bulletin);
    empty(mailbox);
  };
  const control::Roll* addressees = addressees_of(bulletin);
  if (addressees == nullptr) {
    for (auto& [rank, mailbox] : mailboxes_) put(mailbox);
    return;
  }
  for (const control::RankRun& run : *addressees) {
    if (!has_job_id(world_, run.job_id)) continue;
    for (auto entry = mailboxes_.lower_bound(run.first);
         entry != mailboxes_.end() && entry->first - std::int64_t{run.first} < run.count; ++entry) {
      put(entry->second);
    }
  }
}

// An asker that has gone may be followed by the rank's next program.
void Mailboxes::empty(Mailbox& mailbox) {
  if (!mailbox.asker || mailbox.bulletins.empty()) return;
  if (mailbox.asker.send(control::Answer{true, control::to_wire(mailbox.bulletins)}))
    mailbox.bulletins.clear();
  mailbox.asker = {};
}

}  // namespace weft::launch
