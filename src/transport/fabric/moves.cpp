// Reads, writes and atomics. A move goes in pieces, each with a slot: straight between the two
// memories and over all paths in turn, or through the slot's buffer if its own is not registered.
#include <rdma/fi_rma.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "transport/fabric/fabric.h"

namespace weft::transport::fabric {
namespace {

// A packet may wait behind a few of these, and a stripe has to be worth its completion.
constexpr std::int64_t kLonePieceBytes = 4 << 20;
constexpr std::int64_t kStripeBytes = 256 << 10;
constexpr int kMostPiecesOfOne = 16;
constexpr std::size_t kSlotsKeptForPackets = 24;
// An atomic's slot holds the operand, the expected values and the result.
constexpr std::int64_t kAtomicBytes = 64;

constexpr std::uint64_t kAtomicOrders =
    FI_ORDER_ATOMIC_RAR | FI_ORDER_ATOMIC_RAW | FI_ORDER_ATOMIC_WAR | FI_ORDER_ATOMIC_WAW;

}  // namespace

std::optional<Loan> Fabric::try_lend(const std::byte* data, std::int64_t length) {
  const Span span = Span::of(data, length);
  const std::lock_guard guard(mutex_);
  return lend(registrar_->try_pin(span), span);
}

std::optional<Loan> Fabric::try_expose(std::byte* data, std::int64_t length) {
  const Span span = Span::of(data, length);
  registrar_->fault_in(span);
  const std::lock_guard guard(mutex_);
  return lend(registrar_->try_register_window(span), span);
}

std::optional<Loan> Fabric::lend(std::shared_ptr<Region> region, Span span) {
  if (!region) return std::nullopt;
  const Loan loan{registrar_->place_in(*region, span.start), span.size_bytes(), ++loans_made_};
  loans_.emplace(loan.number, std::move(region));
  return loan;
}

void Fabric::end_loan(std::uint64_t number) {
  const std::lock_guard guard(mutex_);
  loans_.erase(number);
}

bool Fabric::can_do(fi_op op, fi_datatype type) {
  const std::lock_guard guard(mutex_);
  return std::all_of(rails_.begin(), rails_.end(), [&](const Rail& rail) {
    if ((rail.info().caps & FI_ATOMIC) == 0) return false;
    std::size_t count = 0;
    if (op == FI_CSWAP) return fi_compare_atomicvalid(rail.endpoint(), type, op, &count) == 0;
    return fi_fetch_atomicvalid(rail.endpoint(), type, op, &count) == 0 &&
           (op == FI_ATOMIC_READ || fi_atomicvalid(rail.endpoint(), type, op, &count) == 0);
  });
}

void Fabric::start(std::shared_ptr<Move> move) {
  const std::lock_guard guard(mutex_);
  if (move->kind != Move::Kind::kAtomic) {
    const std::byte* own = move->kind == Move::Kind::kRead ? move->result : move->source;
    if (registrar_->needs_local() && move->size_bytes > kPacketBytes) {
      move->local = registrar_->try_pin(Span::of(own, move->size_bytes));
    }
    move->is_direct = move->local || !registrar_->needs_local();
  }
  Peer& peer = *peers_.at(move->peer);
  peer.moves.push_back(std::move(move));
  if (!is_left_to_keeper_) issue_moves(peer);
  if (!peer.moves.empty()) list(peer);
}

bool Fabric::has_moves() {
  const std::lock_guard guard(mutex_);
  return std::any_of(slots_.begin(), slots_.end(), [](const Slot& slot) { return !!slot.move; }) ||
         std::any_of(listed_.begin(), listed_.end(),
                     [](const Peer* peer) { return !peer->moves.empty(); });
}

bool Fabric::issue_moves(Peer& peer) {
  bool moved = false;
  while (!peer.moves.empty() && try_issue_piece(peer, peer.moves.front())) {
    moved = true;
    if (peer.moves.front()->is_issued()) peer.moves.pop_front();
  }
  return moved;
}

bool Fabric::try_issue_piece(Peer& peer, const std::shared_ptr<Move>& move) {
  if (peer.is_broken() || free_slots_.size() <= kSlotsKeptForPackets ||
      move->pieces_in_flight == kMostPiecesOfOne) {
    return false;
  }
  if (move->issued_bytes == move->size_bytes && !move->is_issued()) return try_confirm(peer, move);
  // Atomics keep their order: on one path, and one at a time unless the provider promises it.
  const bool is_atomic = move->kind == Move::Kind::kAtomic;
  const bool is_striped = !is_atomic && peer.paths.size() > 1 && move->size_bytes > kStripeBytes;
  const std::size_t path_index = is_striped ? peer.turn % peer.paths.size() : 0;
  const Path& path = peer.paths[path_index];
  const fi_info& info = rails_[path.rail].info();
  if (is_atomic && peer.atomics_in_flight > 0 &&
      (info.tx_attr->msg_order & kAtomicOrders) != kAtomicOrders) {
    return false;
  }
  const std::int64_t most_bytes = !move->is_direct ? kPacketBytes
                                  : is_striped     ? kStripeBytes
                                                   : kLonePieceBytes;
  Slot& slot = take_slot(Slot::Use::kPiece, peer);
  slot.move = move;
  slot.offset = move->issued_bytes;
  slot.length = std::min<std::size_t>(std::min(most_bytes, move->size_bytes - slot.offset),
                                      info.ep_attr->max_msg_size);
  if (!is_taken(peer, is_atomic ? post_atomic(slot, path) : post_transfer(slot, path))) {
    free_slot(slot);
    return false;
  }
  move->issued_bytes += slot.length;
  ++move->pieces_in_flight;
  peer.atomics_in_flight += is_atomic ? 1 : 0;
  peer.turn += is_striped ? 1 : 0;
  if (move->kind == Move::Kind::kWrite && completes_writes_early(info))
    move->unconfirmed_paths |= 1U << path_index;
  return true;
}

bool Fabric::try_confirm(Peer& peer, const std::shared_ptr<Move>& move) {
  const Path& path = peer.paths[std::countr_zero(move->unconfirmed_paths)];
  Slot& slot = take_slot(Slot::Use::kPiece, peer);
  slot.move = move;
  if (!is_taken(peer, fi_read(rails_[path.rail].endpoint(), slot.bytes, 1,
                              descriptor_of_slots(path.rail), path.address, move->there.address,
                              move->there.keys[path.their_rail], &slot.context))) {
    free_slot(slot);
    return false;
  }
  move->unconfirmed_paths &= move->unconfirmed_paths - 1;
  ++move->pieces_in_flight;
  return true;
}

std::int64_t Fabric::post_transfer(Slot& slot, const Path& path) {
  const Move& move = *slot.move;
  const bool reads = move.kind == Move::Kind::kRead;
  std::byte* own = (reads ? move.result : const_cast<std::byte*>(move.source)) + slot.offset;
  if (!move.is_direct && !reads) std::memcpy(slot.bytes, own, slot.length);
  const iovec here{move.is_direct ? own : slot.bytes, static_cast<std::size_t>(slot.length)};
  void* descriptor = move.local ? fi_mr_desc(move.local->registrations[path.rail].get())
                                : descriptor_of_slots(path.rail);
  const fi_rma_iov there{move.there.address + slot.offset, here.iov_len,
                         move.there.keys[path.their_rail]};
  const fi_msg_rma message{&here, &descriptor, 1, path.address, &there, 1, &slot.context};
  fid_ep* endpoint = rails_[path.rail].endpoint();
  return reads ? fi_readmsg(endpoint, &message, FI_COMPLETION)
               : fi_writemsg(endpoint, &message, FI_COMPLETION | FI_DELIVERY_COMPLETE);
}

std::int64_t Fabric::post_atomic(Slot& slot, const Path& path) {
  const Move& move = *slot.move;
  fi_ioc result{slot.bytes, 1};
  const fi_ioc operand{slot.bytes + kAtomicBytes, 1};
  const fi_ioc expected{slot.bytes + 2 * kAtomicBytes, 1};
  if (move.source != nullptr) std::memcpy(operand.addr, move.source + slot.offset, slot.length);
  if (move.expected != nullptr)
    std::memcpy(expected.addr, move.expected + slot.offset, slot.length);
  void* descriptor = descriptor_of_slots(path.rail);
  const fi_rma_ioc there{move.there.address + slot.offset, 1, move.there.keys[path.their_rail]};
  const fi_msg_atomic message{&operand, &descriptor, 1,       path.address, &there,
                              1,        move.type,   move.op, &slot.context};
  fid_ep* endpoint = rails_[path.rail].endpoint();
  constexpr std::uint64_t kFlags = FI_COMPLETION | FI_DELIVERY_COMPLETE;
  if (move.op == FI_CSWAP) {
    return fi_compare_atomicmsg(endpoint, &message, &expected, &descriptor, 1, &result, &descriptor,
                                1, kFlags);
  }
  if (move.result == nullptr) return fi_atomicmsg(endpoint, &message, kFlags);
  return fi_fetch_atomicmsg(endpoint, &message, &result, &descriptor, 1, kFlags);
}

void Fabric::end_piece(Slot& slot) {
  Move& move = *slot.move;
  if (!slot.peer->is_broken()) slot.peer->silent_ms = 0;
  if (move.kind == Move::Kind::kAtomic) --slot.peer->atomics_in_flight;
  if (!move.is_direct && move.result != nullptr) {
    std::memcpy(move.result + slot.offset, slot.bytes, slot.length);
  }
  if (--move.pieces_in_flight > 0 || !move.is_issued()) return;
  move.local.reset();
  move.is_done.store(true, std::memory_order_release);
  if (move.lane == Move::kNoLane) return;
  trays_[move.lane].fetched.push_back(slot.move);
  has_news_[move.lane].store(true, std::memory_order_relaxed);
}

}  // namespace weft::transport::fabric
