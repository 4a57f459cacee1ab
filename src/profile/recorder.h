// Counts one thread's calls in its rank's log, with no lock and no atomic. When the thread ends,
// another may take the recorder over.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "control/profile_log.h"
#include "group/comm.h"
#include "profile/log.h"

namespace weft::profile {

using control::CallKind;
using control::kNoPeer;

// A call of MPI. There is one constant for each.
struct CallType {
  const char* name;
  CallKind kind;
  bool blocks;  // it may wait for other ranks
  bool polls;   // programs call it in a loop
};

// Data that a call moves. A peer beyond this rank's world counts as none.
struct Message {
  std::int64_t bytes;
  PeerId peer = kNoPeer;
  bool is_fetched = false;
};

class Visit;

class Recorder {
 public:
  Recorder(Log& log, int world_size);

 private:
  friend class Visit;

  struct SiteKey {
    const CallType* type;
    std::uintptr_t address;
    bool operator==(const SiteKey&) const = default;
  };
  struct HashOfSite {
    std::size_t operator()(const SiteKey& key) const { return key.address; }
  };
  struct KnownComm {
    std::string name;
    control::CommRecord* record = nullptr;
  };

  // Each is null if the log is full.
  control::SiteRecord* site(const CallType& type, std::uintptr_t address);
  control::PeerRecord* peer(PeerId peer);
  control::CommRecord* comm(const group::Comm& comm, std::string_view name);

  void trace(const control::TraceEvent& event, bool polls);

  Log& log_;
  int world_size_;
  control::ThreadRecord* thread_;
  Visit* innermost_ = nullptr;
  control::TraceEvent* last_event_ = nullptr;
  std::unordered_map<SiteKey, control::SiteRecord*, HashOfSite> sites_;
  std::unordered_map<PeerId, control::PeerRecord*> peers_;
  std::unordered_map<group::ContextId, KnownComm> known_comms_;
  std::map<std::pair<std::uint64_t, std::string>, control::CommRecord*> comms_;
};

// One call, from its start to its end. The time of a call that a callback makes within it counts
// for that call alone.
class Visit {
 public:
  // `site` is a return address.
  Visit(Recorder& recorder, const CallType& type, std::uintptr_t site);
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

  void is_on(const group::Comm& comm, std::string_view name);
  void count(const Message& message);
  // The time since the start, or since the last of these, went to waiting for that peer.
  void has_waited_for(PeerId peer);

 private:
  control::PeerRecord* deal_with(PeerId peer);

  Recorder& recorder_;
  const CallType& type_;
  control::SiteRecord* site_;
  control::CommRecord* comm_ = nullptr;
  Visit* outer_;
  std::int64_t begin_ns_;
  std::int64_t lap_ns_;
  std::int64_t inner_ns_ = 0;
  std::int64_t bytes_ = 0;
  PeerId peer_ = kNoPeer;
  bool has_many_peers_ = false;
};

}  // namespace weft::profile
