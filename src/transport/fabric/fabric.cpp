// The fabric's start and end, and what its parts share.
#include "transport/fabric/fabric.h"

#include <sys/eventfd.h>
#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/thread.h"
#include "control/wire.h"
#include "machine/devices.h"
#include "machine/host.h"
#include "machine/pinning.h"
#include "transport/card.h"
#include "transport/fabric/provider/choice.h"

namespace weft::transport::fabric {
namespace {

// Receives take the slots in turn. So their starts lie in different sets of the cache, and in few
// pages.
constexpr std::int64_t kSlotStrideBytes = kPacketBytes + 128;
constexpr std::int64_t kHugePageBytes = 2 << 20;

std::uint64_t digest(const Secret& key, std::string_view text) {
  return value_at<std::uint64_t>(reinterpret_cast<const std::byte*>(key.sign(text).bytes.data()));
}

std::uint64_t ticket_of(const Directory& directory, PeerId id) {
  return digest(directory.key_of(id), "fabric");
}

std::uint64_t network_of(const Rail& rail) { return digest({}, rail.network()); }

std::string uuid_of_job(const Directory& directory) {
  const std::uint64_t high = digest(directory.key_of(0), "uuid, high");
  const std::uint64_t low = digest(directory.key_of(0), "uuid, low");
  return format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xffff,
                high & 0xffff, low >> 48, low << 16 >> 16);
}

// A device cannot even be opened without some locked memory.
std::string hint_at_lock_limit() {
  const std::optional<std::int64_t> limit_bytes = machine::lock_limit_bytes();
  if (!limit_bytes) return "";
  return format("\n`ulimit -l` is {} KiB here, which may be too little; see `weft doctor`.",
                *limit_bytes >> 10);
}

}  // namespace

std::unique_ptr<Fabric> Fabric::open_if_wanted(bootstrap::Bootstrap& launcher,
                                               const Directory& directory, const Settings& settings,
                                               Bell& bell) {
  const bool is_forced = settings.transports == Transports::kFabric;
  const bool is_asked_for = is_forced || !settings.fabric_provider.empty();
  if (settings.transports == Transports::kTcp || settings.transports == Transports::kShmTcp ||
      (!is_asked_for && machine::rdma_devices().empty())) {
    return nullptr;
  }
  try {
    return std::make_unique<Fabric>(launcher, directory, settings, bell);
  } catch (const Error& error) {
    if (is_asked_for) throw;
    if (directory.me() == 0 || settings.verbose != 0) {
      report(
          format("rank {} on {} uses TCP, though it has an RDMA device: {}\n"
                 "WEFT_TRANSPORTS=shm,tcp chooses TCP without this message.",
                 directory.me(), machine::host_name(), error.what()));
    }
    return nullptr;
  }
}

Fabric::Fabric(bootstrap::Bootstrap& launcher, const Directory& directory, const Settings& settings,
               Bell& bell)
    : launcher_(launcher),
      directory_(directory),
      settings_(settings),
      bell_(bell),
      ticket_(ticket_of(directory, directory.me())),
      kicks_(Descriptor::checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd")) {
  Startup startup(launcher.identity().size, uuid_of_job(directory));
  if (settings.migratable != 0) startup.keep_variables();
  const std::vector<int> others = settings.migratable != 0 ? open_rdma_files() : std::vector<int>();
  std::vector<Owned<fi_info>> chosen = choose_rails(settings, directory.job_spans_hosts());
  const bool pins_pages = (chosen[0]->domain_attr->mr_mode & FI_MR_ALLOCATED) != 0;
  std::string devices;
  try {
    for (Owned<fi_info>& info : chosen) {
      devices += format("{}{}", devices.empty() ? "" : " and ", info->domain_attr->name);
      rails_.emplace_back(std::move(info), launcher.identity().size);
    }
    registrar_.emplace(rails_);
    make_slots();
  } catch (const Error& error) {
    fail(ErrorClass::kOther, "{}{}", error.what(), pins_pages ? hint_at_lock_limit() : "");
  }
  const char* long_messages = registrar_->start_cache(settings);
  if (settings.verbose != 0) {
    report(format("rank {} uses libfabric's {} on {}; long messages are {}", directory.me(),
                  rails_[0].info().fabric_attr->prov_name, devices, long_messages));
  }
  if (settings.migratable != 0) device_files_ = open_rdma_files();
  for (const int file : others) std::erase(device_files_, file);
  keeper_ = start_thread("weft/fabric", "looks after the fabric", [this] { keep(); });
}

Fabric::~Fabric() {
  stop_keeper();
  keeper_.join();
  for (Rail& rail : rails_) rail.stop();
}

void Fabric::leave_devices_to_keeper() {
  const std::lock_guard guard(mutex_);
  is_left_to_keeper_ = !device_files_.empty();
  eventfd_write(kicks_.get(), 1);
}

void Fabric::close_all(std::unique_ptr<Fabric> fabric) {
  std::vector<int> files = std::move(fabric->device_files_);
  fabric.reset();
  Library::unload_if_holding(std::move(files));
}

void Fabric::make_slots() {
  inject_bytes_ = kPacketBytes;
  for (const Rail& rail : rails_) {
    inject_bytes_ = std::min<std::size_t>(inject_bytes_, rail.info().tx_attr->inject_size);
  }
  slots_.resize(kSendSlots + kReceiveSlots * rails_.size());
  const std::int64_t size_bytes = std::ssize(slots_) * kSlotStrideBytes;
  const std::int64_t whole_bytes = (size_bytes + kHugePageBytes - 1) & -kHugePageBytes;
  slot_memory_.reset(std::aligned_alloc(kHugePageBytes, whole_bytes));
  if (!slot_memory_) throw std::bad_alloc();
  auto* memory = static_cast<std::byte*>(slot_memory_.get());
  madvise(memory, whole_bytes, MADV_HUGEPAGE);
  if (registrar_->needs_local()) {
    slot_region_ = registrar_->try_register(Span::of(memory, size_bytes),
                                            FI_SEND | FI_RECV | FI_READ | FI_WRITE);
    if (!slot_region_)
      fail(ErrorClass::kNoMem, "cannot register {} KiB of buffers", size_bytes >> 10);
  }
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    Slot& slot = slots_[index];
    slot.bytes = memory + index * kSlotStrideBytes;
    if (index >= kSendSlots) {
      slot.use = Slot::Use::kReceive;
      slot.rail = index % rails_.size();
      unposted_.push_back(&slot);
    } else if (index >= kLanes) {
      free_slots_.push_back(&slot);
    }
  }
  post_receives();
}

std::string Fabric::whereabouts() const {
  Whereabouts own{rails_[0].info().fabric_attr->prov_name};
  for (const Rail& rail : rails_) own.rails.push_back({network_of(rail), rail.address()});
  return control::to_wire(own);
}

std::uint64_t Fabric::provider_id() const {
  return digest({}, rails_[0].info().fabric_attr->prov_name) | 1;
}

Peer* Fabric::reach(PeerId id) {
  if (directory_.is_foreign(id)) return nullptr;
  std::unique_lock guard(mutex_);
  if (const auto known = peers_.find(id); known != peers_.end()) return known->second.get();
  guard.unlock();
  const std::optional<std::string> card = card_of(id);
  guard.lock();
  return card && !directory_.troubles().is_shunned(id) ? meet(id, *card) : nullptr;
}

std::optional<std::string> Fabric::card_of(PeerId id) const {
  try {
    return launcher_.card_of(id);
  } catch (const Error& error) {
    if (error.error_class() != ErrorClass::kProcFailed) throw;
    return std::nullopt;
  }
}

void Fabric::abandon(PeerId id) {
  const std::lock_guard guard(mutex_);
  const auto known = peers_.find(id);
  if (known == peers_.end() || !known->second) return;
  break_off(*known->second, "it has failed");
  known->second->has_ended.store(true, std::memory_order_relaxed);
}

Peer* Fabric::meet(PeerId id, const std::string& card) {
  if (const auto known = peers_.find(id); known != peers_.end()) return known->second.get();
  const PublishedCard published = PublishedCard::from_text(card, id);
  const Whereabouts theirs =
      control::from_wire<Whereabouts>(published.fabric).value_or(Whereabouts());
  const char* provider = rails_[0].info().fabric_attr->prov_name;
  if (theirs.provider != provider || theirs.rails.empty() || theirs.rails.size() > kMaxRails) {
    if (settings_.transports != Transports::kFabric || settings_.migratable != 0)
      return peers_[id].get();
    fail(ErrorClass::kOther,
         "this rank uses libfabric's {}, but rank {} on {} uses {}\n"
         "Name one that all hosts have in WEFT_FABRIC_PROVIDER.",
         provider, id, published.tcp.host_name, theirs.provider.empty() ? "none" : theirs.provider);
  }

  auto peer = std::make_unique<Peer>();
  peer->id = id;
  peer->host_name = published.tcp.host_name;
  peer->ticket = ticket_of(directory_, id);
  std::array<bool, kMaxRails> is_paired{};
  for (std::size_t rail = 0; rail < rails_.size(); ++rail) {
    for (std::size_t other = 0; other < theirs.rails.size(); ++other) {
      if (is_paired[other] || theirs.rails[other].network != network_of(rails_[rail])) continue;
      is_paired[other] = true;
      peer->paths.push_back({rail, other, rails_[rail].insert(theirs.rails[other].address)});
      break;
    }
  }
  // With no network in common, a router may still join two.
  if (peer->paths.empty()) peer->paths.push_back({0, 0, rails_[0].insert(theirs.rails[0].address)});
  return (peers_[id] = std::move(peer)).get();
}

void Fabric::leave() {
  const std::lock_guard guard(mutex_);
  presence_ = Presence::kLeaving;
  for (const auto& [id, peer] : peers_) {
    if (!peer || (peer->sent == 0 && peer->arrived == 0)) continue;
    if ((peer->has_left || peer->knows_of_leaving) && !peer->has_unconfirmed_records()) continue;
    peer->farewell = peer->sent + 1;
    peer->is_probed = true;
    send_control(*peer, Header::kProbe);
  }
}

bool Fabric::is_settled(const Peer& peer) const {
  if (peer.has_ended.load(std::memory_order_relaxed)) return true;
  if (peer.slots_in_flight > 0 || !peer.backlog.empty() || peer.has_unconfirmed_records())
    return false;
  return peer.has_left || !comes_before(peer.confirmed, peer.farewell);
}

bool Fabric::has_left() {
  const std::lock_guard guard(mutex_);
  const auto is_done = [this](const auto& entry) {
    return !entry.second || is_settled(*entry.second);
  };
  if (presence_ == Presence::kLeaving && std::all_of(peers_.begin(), peers_.end(), is_done)) {
    presence_ = Presence::kLeft;
  }
  return presence_ == Presence::kLeft;
}

void Fabric::come_back() {
  const std::lock_guard guard(mutex_);
  presence_ = Presence::kHere;
}

void* Fabric::descriptor_of_slots(std::size_t rail) const {
  return slot_region_ ? fi_mr_desc(slot_region_->registrations[rail].get()) : nullptr;
}

// The keeper tries again, should no lane do so first.
void Fabric::list(Peer& peer) {
  if (std::exchange(peer.is_listed, true)) return;
  listed_.push_back(&peer);
  if (listed_.size() == 1 && (has_sleeper_ || is_left_to_keeper_)) eventfd_write(kicks_.get(), 1);
}

// So that a peer that is stuck does not hold up the others.
bool Fabric::has_slot_for(const Peer& peer) const {
  return free_slots_.size() > (peer.slots_in_flight > 0 ? kSlotsKeptForIdlePeers : 0);
}

Slot& Fabric::take_slot(Slot::Use use, Peer& peer) {
  Slot& slot = *free_slots_.back();
  free_slots_.pop_back();
  slot.use = use;
  slot.peer = &peer;
  ++peer.slots_in_flight;
  return slot;
}

void Fabric::free_slot(Slot& slot) {
  --slot.peer->slots_in_flight;
  slot.move.reset();
  free_slots_.push_back(&slot);
}

bool Fabric::is_taken(Peer& peer, std::int64_t result) {
  if (result != 0 && result != -FI_EAGAIN) {
    break_off(peer, Library::open().strerror(static_cast<int>(-result)));
  }
  return result == 0;
}

// Whether that is a failure is for the keeper to say: a farewell may have yet to be read.
void Fabric::break_off(Peer& peer, std::string why) {
  if (peer.is_broken()) return;
  peer.failure = std::move(why);
  peer.silent_ms = 0;
  const bool is_needless = presence_ != Presence::kHere && !peer.has_unconfirmed_records();
  peer.has_ended.store(peer.has_left || is_needless, std::memory_order_relaxed);
  bell_.ring();
}

}  // namespace weft::transport::fabric
