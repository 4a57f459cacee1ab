// The failed processes and revoked contexts that this process has heard of. Both lists only grow.
// Any thread may call any member.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "transport/link.h"

namespace weft::transport {

class Troubles {
 public:
  [[nodiscard]] bool any() const { return any_.load(std::memory_order_relaxed); }

  // A failure is recorded in three steps. From this one on, the transports shun the peer.
  void shun(PeerId peer);
  // Once they no longer touch the program's memory for it, its transfers may be failed.
  void add_failed(PeerId peer);
  // A moment later, so may the collectives that it might have finished its part in.
  void set_overdue(std::size_t count);

  [[nodiscard]] bool is_shunned(PeerId peer) const;
  // In the order of their failure, without the first `known`.
  [[nodiscard]] std::vector<PeerId> failed(std::size_t known = 0) const;
  // How many of those.
  [[nodiscard]] std::size_t overdue() const;

  void add_revoked(std::uint64_t context);
  [[nodiscard]] bool is_revoked(std::uint64_t context) const;

 private:
  mutable std::mutex mutex_;
  std::unordered_set<PeerId> shunned_;
  std::vector<PeerId> failed_;
  std::size_t overdue_ = 0;
  std::unordered_set<std::uint64_t> revoked_;
  std::atomic<bool> any_{false};
};

}  // namespace weft::transport
