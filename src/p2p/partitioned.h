// Partitioned sends and receives. Nothing here waits.
//
// When a send is made, it greets its receiver with its tag, so ordinary matching pairs the two in
// the order that they were made. The greeting names a context that is the pair's own. Each of the
// sender's partitions is then one message in that context, tagged with its number.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "datatype/datatype.h"
#include "group/comm.h"
#include "p2p/p2p.h"
#include "p2p/transfer.h"

namespace weft::p2p {

class Greeting;

// Both kinds are destroyed only between rounds, and may be so before their partner has been made.
class PartitionedSend {
 public:
  // With no address, the data goes nowhere. `serial` differs for each that a process ever makes.
  PartitionedSend(const group::Comm& comm, std::optional<Address> to, datatype::ConstBuffer data,
                  int partitions, std::uint64_t serial);
  PartitionedSend(const PartitionedSend&) = delete;
  PartitionedSend& operator=(const PartitionedSend&) = delete;
  ~PartitionedSend();

  [[nodiscard]] int partitions() const { return static_cast<int>(pieces_.size()); }

  // Begins a round.
  void start();
  // From any thread. Throws if the partition has been marked in this round. Once all have been,
  // another thread may see the round end and destroy this object.
  void mark_ready(int partition);
  bool done();
  // Whether some partition has not been marked in this round.
  [[nodiscard]] bool lacks_partition() const;
  // Once it is done.
  void throw_if_failed() const;

 private:
  enum class Stage : std::uint8_t { kUnmarked, kClaimed, kUnderWay, kSent };
  struct Piece {
    std::atomic<Stage> stage{Stage::kUnmarked};
    Transfer transfer;
  };

  const group::Comm& comm_;
  std::optional<Address> to_;
  datatype::ConstBuffer data_;
  datatype::TypeRef type_;
  group::ContextId context_;
  Standing standing_;
  std::int64_t piece_bytes_;
  std::vector<Piece> pieces_;
  std::atomic<int> pieces_done_{0};  // all before this one are
  Greeting* greeting_ = nullptr;
};

class PartitionedReceive {
 public:
  // `from` has no wildcard.
  PartitionedReceive(const group::Comm& comm, Address from, datatype::Buffer room, int partitions);
  PartitionedReceive(const PartitionedReceive&) = delete;
  PartitionedReceive& operator=(const PartitionedReceive&) = delete;
  ~PartitionedReceive();

  void start();
  // From any thread: whether one of this side's partitions holds its data.
  bool has_arrived(int partition);
  bool done();

  // Once it is done.
  [[nodiscard]] Status status() const;
  void throw_if_failed() const;

 private:
  friend class Greeting;

  void meet_sender();
  void post_receives();
  void unstage(int partition);

  const group::Comm& comm_;
  Address from_;
  datatype::Buffer room_;
  datatype::TypeRef type_;
  int partitions_;
  std::int64_t partition_bytes_;
  Greeting* greeting_;
  std::optional<Standing> standing_;  // of the sender's context
  bool started_before_ = false;

  // Release and acquire on `posted_` publish the rest, since a poll in any thread may set it up.
  std::atomic<bool> posted_{false};
  std::vector<Transfer> pieces_;  // one for each of the sender's partitions
  std::atomic<int> pieces_done_{0};

  // If the sender's partitions end within this side's scattered items, they arrive here first.
  std::unique_ptr<std::byte[]> staging_;
  std::mutex staging_mutex_;
  std::vector<bool> unstaged_;
};

}  // namespace weft::p2p
