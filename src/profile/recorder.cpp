#include "profile/recorder.h"

#include <algorithm>
#include <atomic>

#include "base/clock.h"
#include "diagnose/stack/capture.h"

namespace weft::profile {
namespace {

// Tests from one site that follow each other this closely are one event in the trace.
constexpr std::int64_t kPollingGapNs = 20'000;
// A program may make and free communicators without end.
constexpr std::size_t kMostKnownComms = 4096;

std::uint64_t hash_of_members(const group::Group& group) {
  std::uint64_t sum = 0;
  for (int rank = 0; rank < group.size(); ++rank) {
    sum += group::derive_context(0, 0, static_cast<std::uint64_t>(group.peer(rank)));
  }
  return sum;
}

}  // namespace

Recorder::Recorder(Log& log, int world_size)
    : log_(log), world_size_(world_size), thread_(log.add(control::ThreadRecord{})) {}

control::SiteRecord* Recorder::site(const CallType& type, std::uintptr_t address) {
  const auto [entry, is_new] = sites_.try_emplace({&type, address});
  if (is_new && thread_ != nullptr) {
    const std::uintptr_t within_call = address - 1;
    const control::Stack place = diagnose::locate({&within_call, 1});
    const control::StackFrame frame =
        place.frames.empty() ? control::StackFrame{} : place.frames[0];
    std::string text = std::string(type.name) + '\0';
    if (frame.module >= 0) text += place.modules[frame.module];
    entry->second = log_.add(
        control::SiteRecord{
            .offset = frame.offset, .thread = log_.offset_of(thread_), .kind = type.kind},
        text);
  }
  return entry->second;
}

control::PeerRecord* Recorder::peer(PeerId peer) {
  if (peer < 0 || peer >= world_size_) return nullptr;
  const auto [entry, is_new] = peers_.try_emplace(peer);
  if (is_new) entry->second = log_.add(control::PeerRecord{peer});
  return entry->second;
}

control::CommRecord* Recorder::comm(const group::Comm& comm, std::string_view name) {
  if (known_comms_.size() > kMostKnownComms) known_comms_.clear();
  KnownComm& known = known_comms_[comm.context()];
  if (known.record != nullptr && known.name == name) return known.record;

  control::CommRecord fresh{hash_of_members(*comm.local_group()), comm.size()};
  if (comm.is_inter()) {
    fresh.members += hash_of_members(comm.peers());
    fresh.size += comm.peer_count();
  }
  known.name = name;
  const auto [entry, is_new] = comms_.try_emplace({fresh.members, known.name});
  if (is_new) entry->second = log_.add(fresh, name);
  return known.record = entry->second;
}

void Recorder::trace(const control::TraceEvent& event, bool polls) {
  if (control::TraceEvent* last = last_event_;
      polls && last != nullptr && last->site == event.site &&
      event.begin_ns - (last->begin_ns + last->duration_ns) < kPollingGapNs &&
      event.begin_ns >= last->begin_ns) {
    last->duration_ns = event.begin_ns + event.duration_ns - last->begin_ns;
    ++last->calls;
    return;
  }
  last_event_ = log_.add_event();
  if (last_event_ == nullptr) return;
  *last_event_ = {event.begin_ns, event.duration_ns, event.bytes, 0, event.peer, event.calls};
  std::atomic_signal_fence(std::memory_order_release);  // the rank may be killed at any point
  last_event_->site = event.site;
}

Visit::Visit(Recorder& recorder, const CallType& type, std::uintptr_t site)
    : recorder_(recorder),
      type_(type),
      site_(recorder.site(type, site)),
      outer_(std::exchange(recorder.innermost_, this)),
      begin_ns_(monotonic_ns()),
      lap_ns_(begin_ns_) {
  if (outer_ != nullptr || site_ == nullptr) return;
  recorder.thread_->open_since_ns = begin_ns_;
  std::atomic_signal_fence(std::memory_order_release);
  recorder.thread_->open_site = recorder.log_.offset_of(site_);
}

Visit::~Visit() {
  const std::int64_t whole_ns = monotonic_ns() - begin_ns_;
  const std::int64_t own_ns = whole_ns - inner_ns_;
  recorder_.innermost_ = outer_;
  if (outer_ != nullptr) outer_->inner_ns_ += whole_ns;
  if (site_ == nullptr) return;
  if (outer_ == nullptr) recorder_.thread_->open_site = 0;

  ++site_->calls;
  site_->total_ns += own_ns;
  site_->longest_ns = std::max(site_->longest_ns, own_ns);
  site_->bytes += bytes_;
  if (comm_ != nullptr) {
    ++comm_->calls;
    comm_->total_ns += own_ns;
    comm_->bytes += bytes_;
    if (type_.kind == CallKind::kCollective && type_.blocks) comm_->collective_ns += own_ns;
  }
  if (recorder_.log_.traces()) {
    recorder_.trace({begin_ns_, whole_ns, bytes_, recorder_.log_.offset_of(site_),
                     has_many_peers_ ? kNoPeer : peer_, 1},
                    type_.polls);
  }
}

void Visit::is_on(const group::Comm& comm, std::string_view name) {
  comm_ = recorder_.comm(comm, name);
}

void Visit::count(const Message& message) {
  if (site_ == nullptr) return;
  bytes_ += message.bytes;
  ++site_->sizes[control::size_class_of(message.bytes)];
  if (control::PeerRecord* peer = deal_with(message.peer)) {
    ++(message.is_fetched ? peer->fetched_messages : peer->sent_messages);
    (message.is_fetched ? peer->fetched_bytes : peer->sent_bytes) += message.bytes;
  }
}

void Visit::has_waited_for(PeerId peer) {
  const std::int64_t since_ns = std::exchange(lap_ns_, monotonic_ns());
  if (control::PeerRecord* record = deal_with(peer)) record->waited_ns += lap_ns_ - since_ns;
}

control::PeerRecord* Visit::deal_with(PeerId peer) {
  control::PeerRecord* record = recorder_.peer(peer);
  if (record == nullptr) return nullptr;
  has_many_peers_ = has_many_peers_ || (peer_ != kNoPeer && peer_ != peer);
  peer_ = peer;
  return record;
}

}  // namespace weft::profile
