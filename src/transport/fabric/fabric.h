// A process's libfabric transport: one endpoint on each device, shared by the lanes.
//
// Whoever polls reads the completions for all lanes, and leaves each packet in its lane's tray. The
// *keeper*, a thread, does the same while no lane polls. So a rank that computes still accepts
// connections and serves reads, and a silent one can be judged lost. The keeper never touches a
// lane.
//
// Any thread may call any member. No frame is delivered under the lock.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "base/descriptor.h"
#include "base/settings.h"
#include "bootstrap/bootstrap.h"
#include "transport/bell.h"
#include "transport/directory.h"
#include "transport/fabric/memory/registrar.h"
#include "transport/fabric/peer.h"
#include "transport/fabric/provider/rail.h"
#include "transport/shm/host.h"

namespace weft::transport::fabric {

// A registered buffer of one packet, and the context of the operation that uses it.
struct Slot {
  enum class Use : std::uint8_t { kReceive, kSend, kPiece };

  fi_context2 context;  // first, so that a completion's context is the slot
  std::byte* bytes;
  Use use;
  std::size_t rail;
  Peer* peer;
  std::shared_ptr<Move> move;
  std::int64_t offset;
  std::int64_t length;
};

// What a lane has to deliver.
struct Tray {
  struct Packet {
    [[nodiscard]] const std::byte* bytes() const {
      return slot != nullptr ? slot->bytes : copy.data();
    }

    Peer* peer;
    std::int64_t length;
    Slot* slot;  // or else it was copied
    Bytes copy;
  };

  [[nodiscard]] bool empty() const { return packets.empty() && fetched.empty(); }

  std::vector<Packet> packets;
  std::vector<std::shared_ptr<Move>> fetched;
};

class Fabric {
 public:
  // Null if this job is not to use one. Throws if it must, and cannot.
  static std::unique_ptr<Fabric> open_if_wanted(bootstrap::Bootstrap& launcher,
                                                const Directory& directory,
                                                const Settings& settings, Bell& bell);
  Fabric(bootstrap::Bootstrap& launcher, const Directory& directory, const Settings& settings,
         Bell& bell);
  Fabric(const Fabric&) = delete;
  Fabric& operator=(const Fabric&) = delete;
  ~Fabric();

  // For the card that this rank publishes.
  [[nodiscard]] std::string whereabouts() const;
  // Never 0, and the same for ranks that can reach each other.
  [[nodiscard]] std::uint64_t provider_id() const;
  // Waits for its card. Null if it is foreign, or has no such fabric; then TCP has to do.
  Peer* reach(PeerId id);

  // As for tcp::Network.
  void leave();
  [[nodiscard]] bool has_left();
  void come_back();
  void abandon(PeerId id);
  // The process is exiting, and libfabric is about to take its providers down.
  void stop_keeper();

  // For a rank that CRIU has restored, before any lane uses this. Each of its threads then has
  // credentials of its own, and the kernel takes writes to an RDMA device only under those that it
  // was opened with. Only the keeper shares them, so from now on it alone calls the provider.
  void leave_devices_to_keeper();
  // For a migratable rank: destroys it, and what the provider would keep of the devices.
  static void close_all(std::unique_ptr<Fabric> fabric);

  // packets.cpp, for the lanes.
  // A lane always holds one slot, in which it builds its next packet behind the header.
  Slot& first_slot(int lane) { return slots_[lane]; }
  // Returns the slot that the lane holds from now on.
  Slot& send(Peer& peer, int lane, Slot& slot, std::int64_t length);
  // Takes back what `tray` holds, and fills it anew. Says whether anything has happened.
  bool collect(int lane, Tray& tray);
  [[nodiscard]] bool has_news_for(int lane) const {
    return has_news_[lane].load(std::memory_order_relaxed);
  }
  void send_receipt(Peer& peer);

  // moves.cpp
  // Nothing if the bytes have to be copied instead.
  std::optional<Loan> try_lend(const std::byte* data, std::int64_t length);
  void end_loan(std::uint64_t number);
  // The peer has been reached. The bell rings when it is done.
  void start(std::shared_ptr<Move> move);
  // Whether one that was started is not done yet.
  [[nodiscard]] bool has_moves();
  // Lets peers read and write this memory until it is withdrawn. Nothing if it cannot be
  // registered.
  std::optional<Loan> try_expose(std::byte* data, std::int64_t length);
  // Whether the provider does this to elements of this type, with and without fetching.
  [[nodiscard]] bool can_do(fi_op op, fi_datatype type);

  // keeper.cpp
  // Sees to it that the bell rings when there is news for any lane, or a move is done.
  void prepare_to_sleep();

 private:
  enum class Presence : std::uint8_t { kHere, kLeaving, kLeft };
  static constexpr std::size_t kSendSlots = 96;
  static constexpr std::size_t kSlotsKeptForIdlePeers = 8;
  static constexpr std::size_t kReceiveSlots = 96;  // for each rail

  // All of these are called under the lock.

  // fabric.cpp
  void make_slots();
  // Nothing if it has failed without leaving one. This one needs no lock.
  [[nodiscard]] std::optional<std::string> card_of(PeerId id) const;
  Peer* meet(PeerId id, const std::string& card);
  [[nodiscard]] bool is_settled(const Peer& peer) const;
  [[nodiscard]] void* descriptor_of_slots(std::size_t rail) const;
  void list(Peer& peer);
  [[nodiscard]] bool has_slot_for(const Peer& peer) const;
  Slot& take_slot(Slot::Use use, Peer& peer);
  void free_slot(Slot& slot);
  // Whether the provider took the operation. If it never will, the peer is broken.
  bool is_taken(Peer& peer, std::int64_t result);
  void break_off(Peer& peer, std::string why);

  // packets.cpp
  // `lane` gets its packets without a copy.
  bool progress(int lane);
  bool read_completions(Rail& rail, int lane);
  void read_failure(Rail& rail);
  void post_receives();
  void on_packet(Slot& slot, std::int64_t length, int lane);
  void take_in_order(Peer& peer, Tray::Packet packet);
  Header next_header(Peer& peer, Header::Purpose purpose, int lane);
  void send_control(Peer& peer, Header::Purpose purpose);
  bool try_post(Peer& peer, Slot& slot, std::int64_t length);
  void add_to_backlog(Peer& peer, const std::byte* packet, std::int64_t length);
  bool send_backlog(Peer& peer);

  // moves.cpp
  std::optional<Loan> lend(std::shared_ptr<Region> region, Span span);
  bool issue_moves(Peer& peer);
  bool try_issue_piece(Peer& peer, const std::shared_ptr<Move>& move);
  std::int64_t post_transfer(Slot& slot, const Path& path);
  bool try_confirm(Peer& peer, const std::shared_ptr<Move>& move);
  std::int64_t post_atomic(Slot& slot, const Path& path);
  void end_piece(Slot& slot);

  // keeper.cpp; these two take the lock themselves.
  void keep() noexcept;
  void keep_until_stopped();
  void judge(Peer& peer, std::int64_t elapsed_ms);

  bootstrap::Bootstrap& launcher_;
  const Directory& directory_;
  const Settings& settings_;
  Bell& bell_;
  std::uint64_t ticket_;
  std::vector<int> device_files_;  // that it opened; known only in a migratable rank

  std::mutex mutex_;
  std::unique_ptr<void, void (*)(void*)> slot_memory_{nullptr, std::free};
  std::vector<Rail> rails_;
  std::optional<Registrar> registrar_;
  std::unique_ptr<Region> slot_region_;  // if the provider needs one
  std::int64_t inject_bytes_ = 0;
  std::vector<Slot> slots_;
  std::vector<Slot*> free_slots_;
  std::vector<Slot*> unposted_;
  std::unordered_map<PeerId, std::unique_ptr<Peer>> peers_;  // null for one that it cannot reach
  std::vector<Peer*> listed_;
  std::array<Tray, kLanes> trays_;
  std::array<std::atomic<bool>, kLanes> has_news_{};
  std::map<std::uint64_t, std::shared_ptr<Region>> loans_;
  std::uint64_t loans_made_ = 0;
  Presence presence_ = Presence::kHere;
  std::string stray_failure_;  // the latest that named no peer

  bool was_polled_ = false;   // since the keeper's last round
  bool has_sleeper_ = false;  // and the bell has not rung since
  bool keeper_watches_ = false;
  bool is_left_to_keeper_ = false;
  std::atomic<bool> stopping_{false};
  Descriptor kicks_;
  std::thread keeper_;
};

}  // namespace weft::transport::fabric
