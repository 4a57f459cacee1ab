// Sending and receiving packets, and reading the completions.
#include <algorithm>
#include <utility>

#include "base/error.h"
#include "transport/fabric/fabric.h"

namespace weft::transport::fabric {
namespace {

// With all lanes holding as many, receives are still posted.
constexpr std::size_t kCompletionsPerRead = 16;
constexpr std::size_t kMostHeld = 16;

constexpr std::int64_t kControlBytes = sizeof(Header) + sizeof(std::uint32_t);

}  // namespace

Header Fabric::next_header(Peer& peer, Header::Purpose purpose, int lane) {
  const std::uint32_t consumed = peer.consumed.load(std::memory_order_relaxed);
  peer.receipted.store(consumed, std::memory_order_relaxed);
  peer.knows_of_leaving = presence_ != Presence::kHere;
  return {peer.ticket,
          directory_.me(),
          ++peer.sent,
          consumed,
          purpose,
          static_cast<std::uint8_t>(lane),
          peer.knows_of_leaving};
}

Slot& Fabric::send(Peer& peer, int lane, Slot& slot, std::int64_t length) {
  const std::lock_guard guard(mutex_);
  if (peer.is_broken()) [[unlikely]]
    return slot;
  const Header header = next_header(peer, Header::kRecords, lane);
  std::memcpy(slot.bytes, &header, sizeof header);
  peer.last_records = header.number;
  peer.spent.store(peer.spent.load(std::memory_order_relaxed) + weight_of(length),
                   std::memory_order_relaxed);
  const Path& path = peer.paths[0];
  const bool may_post = peer.backlog.empty() && !is_left_to_keeper_;
  if (may_post && length <= inject_bytes_) {
    if (is_taken(peer, fi_inject(rails_[path.rail].endpoint(), slot.bytes, length, path.address)))
      return slot;
  } else if (may_post && has_slot_for(peer) && try_post(peer, slot, length)) {
    slot.use = Slot::Use::kSend;
    slot.peer = &peer;
    return take_slot(Slot::Use::kSend, peer);  // which counts the one that has left
  }
  add_to_backlog(peer, slot.bytes, length);
  return slot;
}

bool Fabric::try_post(Peer& peer, Slot& slot, std::int64_t length) {
  const Path& path = peer.paths[0];
  return is_taken(peer, fi_send(rails_[path.rail].endpoint(), slot.bytes, length,
                                descriptor_of_slots(path.rail), path.address, &slot.context));
}

// Never injected: only a completion shows that the process may exit.
void Fabric::send_control(Peer& peer, Header::Purpose purpose) {
  if (peer.is_broken()) return;
  std::array<std::byte, kControlBytes> packet;
  const Header header = next_header(peer, purpose, 0);
  std::memcpy(packet.data(), &header, sizeof header);
  std::memcpy(&packet[sizeof header], &peer.arrived, sizeof peer.arrived);
  add_to_backlog(peer, packet.data(), kControlBytes);
  if (!is_left_to_keeper_) send_backlog(peer);
}

void Fabric::send_receipt(Peer& peer) {
  const std::lock_guard guard(mutex_);
  send_control(peer, Header::kReceipt);
}

void Fabric::add_to_backlog(Peer& peer, const std::byte* packet, std::int64_t length) {
  peer.backlog.emplace_back(packet, packet + length);
  peer.backlog_bytes.fetch_add(length, std::memory_order_relaxed);
  list(peer);
}

bool Fabric::send_backlog(Peer& peer) {
  bool moved = false;
  while (!peer.backlog.empty()) {
    const Bytes& packet = peer.backlog.front();
    if (!peer.is_broken()) {
      if (!has_slot_for(peer)) break;
      Slot& slot = take_slot(Slot::Use::kSend, peer);
      std::memcpy(slot.bytes, packet.data(), packet.size());
      if (!try_post(peer, slot, std::ssize(packet))) {
        free_slot(slot);
        break;
      }
    }
    peer.backlog_bytes.fetch_sub(std::ssize(packet), std::memory_order_relaxed);
    peer.backlog.pop_front();
    moved = true;
  }
  return moved;
}

bool Fabric::collect(int lane, Tray& tray) {
  const std::lock_guard guard(mutex_);
  was_polled_ = true;
  for (const Tray::Packet& packet : tray.packets) {
    if (packet.slot != nullptr) unposted_.push_back(packet.slot);
  }
  tray.packets.clear();
  tray.fetched.clear();
  const bool moved = !is_left_to_keeper_ && progress(lane);
  if (!has_news_for(lane)) return moved;
  has_news_[lane].store(false, std::memory_order_relaxed);
  std::swap(tray, trays_[lane]);
  return true;
}

bool Fabric::progress(int lane) {
  if (!unposted_.empty()) post_receives();
  bool moved = false;
  for (Rail& rail : rails_) moved |= read_completions(rail, lane);
  if (!listed_.empty()) [[unlikely]] {
    std::erase_if(listed_, [&](Peer* peer) {
      moved |= send_backlog(*peer);
      moved |= issue_moves(*peer);
      peer->is_listed = !peer->backlog.empty() || !peer->moves.empty();
      return !peer->is_listed;
    });
  }
  if (!moved) return false;
  has_sleeper_ = false;
  bell_.ring();
  return true;
}

void Fabric::post_receives() {
  for (; !unposted_.empty(); unposted_.pop_back()) {
    Slot& slot = *unposted_.back();
    const std::int64_t result =
        fi_recv(rails_[slot.rail].endpoint(), slot.bytes, kPacketBytes,
                descriptor_of_slots(slot.rail), FI_ADDR_UNSPEC, &slot.context);
    if (result == -FI_EAGAIN) return;
    if (result != 0) Library::open().check(result, "post a receive on the fabric");
  }
}

bool Fabric::read_completions(Rail& rail, int lane) {
  std::array<fi_cq_msg_entry, kCompletionsPerRead> entries;
  const std::int64_t count = fi_cq_read(rail.completions(), entries.data(), entries.size());
  if (count == -FI_EAGAIN) return false;
  if (count == -FI_EAVAIL) {
    read_failure(rail);
  } else if (count < 0) {
    Library::open().check(count, "read the fabric's completions");
  }
  for (std::int64_t index = 0; index < count; ++index) {
    Slot& slot = *static_cast<Slot*>(entries[index].op_context);
    if (slot.use == Slot::Use::kReceive) {
      on_packet(slot, static_cast<std::int64_t>(entries[index].len), lane);
      continue;
    }
    if (slot.use == Slot::Use::kPiece) end_piece(slot);
    free_slot(slot);
  }
  return true;
}

// One that names no slot is of an injected packet, whose peer then falls silent.
void Fabric::read_failure(Rail& rail) {
  fi_cq_err_entry entry{};
  if (fi_cq_readerr(rail.completions(), &entry, 0) <= 0) return;
  const auto slot = std::find_if(slots_.begin(), slots_.end(),
                                 [&](const Slot& one) { return &one.context == entry.op_context; });
  std::string why = Library::open().strerror(std::abs(entry.err));
  std::array<char, 128> room{};
  const char* detail = fi_cq_strerror(rail.completions(), entry.prov_errno, entry.err_data,
                                      room.data(), room.size());
  if (entry.prov_errno != 0 && detail != nullptr && why != detail) why += format(" ({})", detail);
  if (slot == slots_.end() || slot->use == Slot::Use::kReceive) {
    stray_failure_ = std::move(why);
    if (slot != slots_.end()) unposted_.push_back(&*slot);
    return;
  }
  break_off(*slot->peer, std::move(why));
  free_slot(*slot);
}

void Fabric::on_packet(Slot& slot, std::int64_t length, int lane) {
  const auto header = value_at<Header>(slot.bytes);
  if (length < kControlBytes || header.ticket != ticket_ ||
      directory_.troubles().is_shunned(header.from)) [[unlikely]]
    return unposted_.push_back(&slot);
  const auto known = peers_.find(header.from);
  // Its card is there, so this does not wait for long.
  const auto card = known == peers_.end() ? card_of(header.from) : std::nullopt;
  if (known == peers_.end() && !card) return unposted_.push_back(&slot);
  Peer& peer = card ? *meet(header.from, *card) : *known->second;
  if (!peer.is_broken()) peer.silent_ms = 0;

  const bool is_next = header.number == peer.arrived + 1;
  if (is_next && header.purpose == Header::kRecords && header.lane == lane &&
      trays_[lane].packets.size() < kMostHeld) [[likely]] {
    take_in_order(peer, {&peer, length, &slot});
  } else {
    peer.early.emplace(header.number, Bytes(slot.bytes, slot.bytes + length));
    unposted_.push_back(&slot);
  }
  while (!peer.early.empty()) {
    auto next = peer.early.extract(peer.arrived + 1);
    if (!next) break;
    take_in_order(peer, {&peer, std::ssize(next.mapped()), nullptr, std::move(next.mapped())});
  }
}

void Fabric::take_in_order(Peer& peer, Tray::Packet packet) {
  const auto header = value_at<Header>(packet.bytes());
  ++peer.arrived;
  peer.repaid.store(header.consumed, std::memory_order_relaxed);
  peer.has_left = header.has_left != 0;
  peer.has_ended.store(peer.has_left && peer.is_broken(), std::memory_order_relaxed);
  if (header.purpose == Header::kRecords) [[likely]] {
    trays_[header.lane].packets.push_back(std::move(packet));
    has_news_[header.lane].store(true, std::memory_order_relaxed);
    return;
  }
  peer.confirmed = value_at<std::uint32_t>(packet.bytes() + sizeof header);
  peer.is_probed = false;
  if (header.purpose == Header::kProbe) send_control(peer, Header::kReceipt);
}

}  // namespace weft::transport::fabric
