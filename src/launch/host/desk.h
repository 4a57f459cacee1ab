// Where one world's ranks on this host put their questions. Cards are fetched once and kept; all
// else goes to mpirun.
#pragma once

#include <map>
#include <vector>

#include "control/channel.h"
#include "launch/host/mailboxes.h"
#include "launch/tree/cards.h"
#include "launch/tree/messages.h"

namespace weft::launch {

class Desk {
 public:
  Desk(const order::Prepare& world, int host, std::vector<News>& news)
      : world_(world), host_(host), news_(news), mailboxes_(world, host) {}

  // The answer goes to `asker`, now or later. What is no question gets none.
  void ask(control::Channel asker, const control::Message& question);
  // Of a rank on this host.
  void publish(const control::CardQuestion& whose, const control::Answer& card);

  void hear(const CardNews& card) { cards_.put(card.whose, card.card); }
  void hear(const order::Reply& reply);
  void hear(const control::Bulletin& bulletin);

 private:
  void ask_for_card(control::Channel asker, const control::CardQuestion& whose);

  const order::Prepare& world_;
  int host_;
  std::vector<News>& news_;
  Cards cards_;
  Mailboxes mailboxes_;
  std::map<std::uint64_t, control::Channel> askers_;  // by ticket
  std::uint64_t next_ticket_ = 0;
};

}  // namespace weft::launch
