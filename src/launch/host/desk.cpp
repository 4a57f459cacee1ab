#include "launch/host/desk.h"

#include <memory>

#include "base/format.h"

namespace weft::launch {
namespace {

// If the asker has gone, nothing is lost.
void tell(const control::Channel& asker, const control::Answer& answer) {
  static_cast<void>(asker.send(answer));
}

}  // namespace

void Desk::ask(control::Channel asker, const control::Message& question) {
  if (const auto* whose = std::get_if<control::CardQuestion>(&question)) {
    return ask_for_card(std::move(asker), *whose);
  }
  if (const auto* whose = std::get_if<control::BulletinQuestion>(&question)) {
    return mailboxes_.ask(std::move(asker), whose->rank);
  }
  if (const auto* motion = std::get_if<control::Motion>(&question)) {
    news_.emplace_back(*motion);
    return;
  }
  if (const auto* spawn = std::get_if<control::SpawnQuestion>(&question)) {
    news_.emplace_back(news::Ask{world_.world, next_ticket_, *spawn});
  } else if (const auto* name = std::get_if<control::NameQuestion>(&question)) {
    news_.emplace_back(news::Ask{world_.world, next_ticket_, *name});
  } else {
    return;
  }
  askers_[next_ticket_++] = std::move(asker);
}

void Desk::ask_for_card(control::Channel asker, const control::CardQuestion& whose) {
  if (whose.rank < 0 || whose.rank >= world_.map.size()) {
    return tell(asker, {false, format("the job has no rank {}", whose.rank)});
  }
  const auto shared = std::make_shared<control::Channel>(std::move(asker));
  const bool is_new =
      cards_.get(whose, [shared](const control::Answer& card) { tell(*shared, card); });
  if (is_new && world_.map.ranks[whose.rank].host != host_) {
    news_.emplace_back(news::WantCard{world_.world, whose});
  }
}

void Desk::publish(const control::CardQuestion& whose, const control::Answer& card) {
  if (cards_.put(whose, card) && world_.map.hosts.size() > 1) {
    news_.emplace_back(CardNews{world_.world, whose, card});
  }
}

void Desk::hear(const control::Bulletin& bulletin) {
  mailboxes_.deliver(bulletin);
  const auto* casualties = std::get_if<control::Casualties>(&bulletin.item);
  if (casualties == nullptr) return;
  for (const control::RankRun& run : casualties->ranks) {
    if (!has_job_id(world_, run.job_id)) continue;
    for (int rank = run.first;
         rank - std::int64_t{run.first} < run.count && rank < world_.map.size(); ++rank)
      cards_.put({run.job_id, rank}, {false, format("rank {} has failed", rank)});
  }
}

void Desk::hear(const order::Reply& reply) {
  if (const auto asker = askers_.extract(reply.ticket)) tell(asker.mapped(), reply.answer);
}

}  // namespace weft::launch
