// Cancelling. A message that has left is named by its channel's count of frames.
#include "p2p/endpoint.h"

namespace weft::p2p {

using Stage = Transfer::Stage;

void Endpoint::cancel(Transfer& transfer) {
  const LockIf guard(threaded(), lock());
  if (transfer.stage == Stage::kPosted) {
    matcher_.withdraw(transfer);
    end_withdrawal(transfer, true);
  } else if (transfer.stage == Stage::kQueued) {
    channel_to(transfer.peer).queued.remove(transfer);
    end_withdrawal(transfer, true);
  } else if (transfer.stage == Stage::kPushing) {
    transfer.withdraws = true;
  } else if (transfer.stage == Stage::kSent || transfer.stage == Stage::kOffered) {
    withdraw(transfer);
  }
}

void Endpoint::withdraw(Transfer& send) {
  Channel& channel = channel_to(send.peer);
  if (send.peer == me_) {
    if (!try_drop_parked(channel, me_, send.envelope, send.number)) return;
    if (send.stage == Stage::kOffered) channel.awaiting.remove(send);
    return end_withdrawal(send, true);
  }
  if (send.stage == Stage::kOffered) channel.awaiting.remove(send);
  if (send.done()) send.reset();
  send.stage = send.stage == Stage::kSent ? Stage::kRecalling : Stage::kRevoking;
  withdrawing_.push(send);
  // Not sent from here, as the caller may be in the middle of sending the channel's backlog.
  channel.notices.push_back({kWithdraw, send.envelope.label(), send.number});
  list_backlog(channel);
}

bool Endpoint::try_drop_parked(Channel& channel, PeerId from, Envelope envelope,
                               std::uint64_t number) {
  Arrival* found = matcher_.find_numbered(envelope, from, number);
  if (found == nullptr) return false;
  const Arrival::Owner arrival = matcher_.take_parked(*found);
  if (!arrival->only_offered()) release_parked(channel, *arrival);
  return true;
}

void Endpoint::on_withdraw_answer(PeerId from, std::uint64_t number, bool is_withdrawn) {
  Transfer* send = withdrawing_.first();
  while (send != nullptr && (send->peer != from || send->number != number)) {
    send = List<Transfer>::after(*send);
  }
  // An offer that has been matched goes on as if nothing had happened, or has done so already.
  if (send == nullptr || (!is_withdrawn && send->stage == Stage::kRevoking)) return;
  withdrawing_.remove(*send);
  end_withdrawal(*send, is_withdrawn);
}

void Endpoint::note_offer_matched(Transfer& send) {
  (send.stage == Stage::kRevoking ? withdrawing_ : channel_to(send.peer).awaiting).remove(send);
  send.stage = Stage::kStreaming;
}

void Endpoint::end_withdrawal(Transfer& transfer, bool is_withdrawn) {
  transfer.stage = is_withdrawn ? Stage::kCancelled : Stage::kStreaming;
  complete(transfer);
}

// A peer that has ended will not answer. It has not taken an offer, or it would have said so.
bool Endpoint::settle_withdrawals() {
  Transfer* send = withdrawing_.first();
  while (send != nullptr && !channel_to(send->peer).link.peer_has_ended()) {
    send = List<Transfer>::after(*send);
  }
  if (send == nullptr) return false;
  if (port_.poll(*this)) return true;  // its last words may be among these
  withdrawing_.remove(*send);
  end_withdrawal(*send, send->stage == Stage::kRevoking);
  return true;
}

}  // namespace weft::p2p
