// How an endpoint ends the transfers that a failure or a revocation has made hopeless.
//
// A failed peer's frames are dropped from then on, so its transfers simply end. A live peer holds
// tokens: an offer to it is withdrawn, and a message that has been matched still goes through.
#include "p2p/endpoint.h"
#include "p2p/faults/faults.h"
#include "transport/directory.h"

namespace weft::p2p {
namespace {

// What a peer sent before it failed is received if it has arrived. This bounds the wait for a lull.
constexpr int kMostDrainingPolls = 1024;

// For a loop that takes them out of the list.
std::vector<Transfer*> all_in(const List<Transfer>& list) {
  std::vector<Transfer*> transfers;
  for (Transfer* each = list.first(); each != nullptr; each = List<Transfer>::after(*each))
    transfers.push_back(each);
  return transfers;
}

}  // namespace

Faults& Endpoint::faults() {
  if (!faults_) faults_ = std::make_unique<Faults>(troubles_);
  return *faults_;
}

void Endpoint::enrol(Standing& standing) {
  const LockIf guard(threaded(), lock());
  faults().enrol(standing);
}

void Endpoint::strike_off(const Standing& standing) {
  const LockIf guard(threaded(), lock());
  faults().strike_off(standing);
}

void Endpoint::alert() {
  is_alerted_.store(true, std::memory_order_seq_cst);
  looks_further_.store(true, std::memory_order_seq_cst);
}

void Endpoint::alert_all(progress::Engine& engine) {
  for (int index = 0; index < transport::kLanes; ++index)
    static_cast<Endpoint&>(engine.lane(index)).alert();
  // Armed anew, since a ringer may have been killed before it could wake the sleepers.
  static_cast<void>(engine.bell().arm());
  engine.bell().ring();
}

void Endpoint::tell_of_revocation(PeerId peer, group::ContextId context) {
  const LockIf guard(threaded(), lock());
  notify(channel_to(peer), {kRevoke, {context, 0}, 0});
}

void Endpoint::check_context(group::ContextId context) {
  if (!is_troubled()) return;
  const LockIf guard(true, lock());
  if (std::optional<Error> bar = faults().bar_to(context)) throw std::move(*bar);
}

std::optional<Error> Endpoint::stall_of(const Transfer& receive) {
  if (!is_troubled() || receive.sends) return std::nullopt;
  poll(true);
  const LockIf guard(true, lock());
  if (receive.stage != Transfer::Stage::kPosted) return std::nullopt;
  return faults().stall_of(receive.envelope, ErrorClass::kProcFailedPending);
}

void Endpoint::fail_if_stalled(Transfer& receive) {
  const LockIf guard(threaded(), lock());
  if (receive.stage != Transfer::Stage::kPosted) return;
  std::optional<Error> stall = faults().stall_of(receive.envelope, ErrorClass::kProcFailed);
  if (!stall) return;
  matcher_.withdraw(receive);
  end_with(receive, std::move(*stall));
}

void Endpoint::end_with(Transfer& transfer, Error error) {
  transfer.set_failure(std::move(error));
  if (!transfer.sends) transfer.status = {transfer.envelope.source(), transfer.envelope.tag(), 0};
  transfer.stage = Transfer::Stage::kStreaming;  // in which a cancel does nothing
  complete(transfer);
}

Error Endpoint::blame(Envelope envelope, PeerId peer) {
  Error error = faults().blame(envelope.context(), peer);
  if (faults().take_breakage()) alert();
  return error;
}

std::optional<Error> Endpoint::bar_to_send(PeerId peer, Envelope envelope) {
  std::optional<Error> bar = faults().bar_to(envelope.context());
  return !bar && faults().has_failed(peer) ? blame(envelope, peer) : bar;
}

std::optional<Error> Endpoint::bar_to_receive(Envelope wanted) {
  if (std::optional<Error> bar = faults().bar_to(wanted.context())) return bar;
  const std::optional<PeerId> source = faults().failed_source(wanted);
  if (!source || matcher_.find_parked(wanted) != nullptr) return std::nullopt;
  return blame(wanted, *source);
}

bool Endpoint::try_refuse(Transfer& transfer) {
  std::optional<Error> bar = transfer.sends ? bar_to_send(transfer.peer, transfer.envelope)
                                            : bar_to_receive(transfer.envelope);
  if (bar) end_with(transfer, std::move(*bar));
  return bar.has_value();
}

void Endpoint::check_probe(Envelope wanted) {
  std::optional<Error> bar = bar_to_receive(wanted);
  if (!bar && matcher_.find_parked(wanted) == nullptr)
    bar = faults().stall_of(wanted, ErrorClass::kProcFailed);
  if (bar) throw std::move(*bar);
}

void Endpoint::heed_alert() {
  is_alerted_.exchange(false, std::memory_order_seq_cst);
  // All at once: a program that receives meanwhile would have each poll take only one message.
  for (int polls = 0; polls < kMostDrainingPolls; ++polls) {
    bool moved = port_.poll(*this);
    moved |= remote_port_ != nullptr && remote_port_->poll(*this);
    if (!moved) break;
  }
  // The inline paths look at neither failures nor revocations, and are not taken with locks on. If
  // they were off, this is the only thread in the library.
  engine().enable_threads();

  for (const PeerId peer : faults().catch_up()) {
    if (Channel* channel = find_channel(peer)) cut_off(*channel, peer);
  }
  for (Transfer* receive : matcher_.all_posted()) {
    std::optional<Error> bar = bar_to_receive(receive->envelope);
    if (!bar) continue;
    matcher_.withdraw(*receive);
    end_with(*receive, std::move(*bar));
  }
  for (const std::unique_ptr<Channel>& channel : channels_) {
    if (channel) end_barred_sends(*channel);
  }
  drop_barred_arrivals();
  notify_threads();  // for those that probe, or wait for any source
}

void Endpoint::cut_off(Channel& channel, PeerId peer) {
  const auto end = [&](Transfer& transfer) { end_with(transfer, blame(transfer.envelope, peer)); };
  channel.has_failed = true;
  channel.notices.clear();
  channel.notices_sent = 0;
  channel.parking = nullptr;
  channel.outflow.reset();
  channel.inflow.reset();
  if (Transfer* receive = std::exchange(channel.filling, nullptr)) end(*receive);
  for (List<Transfer>* list : {&channel.queued, &channel.streaming, &channel.awaiting}) {
    while (Transfer* transfer = list->pop()) end(*transfer);
  }
  for (List<Transfer>* list : {&hesitating_, &withdrawing_}) {
    for (Transfer* transfer : all_in(*list)) {
      if (transfer->peer != peer) continue;
      list->remove(*transfer);
      end(*transfer);
    }
  }
}

void Endpoint::end_barred_sends(Channel& channel) {
  for (Transfer* send : all_in(channel.queued)) {
    std::optional<Error> bar = faults().bar_to(send->envelope.context());
    if (!bar || send->stage != Transfer::Stage::kQueued) continue;
    channel.queued.remove(*send);
    end_with(*send, std::move(*bar));
  }
  for (Transfer* send : all_in(channel.awaiting)) {
    std::optional<Error> bar = faults().bar_to(send->envelope.context());
    if (!bar || send->stage != Transfer::Stage::kOffered) continue;
    send->set_failure(std::move(*bar));
    withdraw(*send);
  }
}

// An offer stays until its sender withdraws it.
void Endpoint::drop_barred_arrivals() {
  for (Arrival* next = matcher_.oldest_parked(); next != nullptr;) {
    Arrival& arrival = *std::exchange(next, List<Arrival>::after(*next));
    Channel& channel = channel_to(arrival.from);
    if (arrival.only_offered() || channel.parking == &arrival ||
        !faults().bar_to(arrival.envelope.context())) {
      continue;
    }
    release_parked(channel, *matcher_.take_parked(arrival));
  }
}

}  // namespace weft::p2p
