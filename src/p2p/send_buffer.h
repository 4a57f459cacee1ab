// The room for buffered sends that a program has attached.
#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <span>

#include "datatype/buffer.h"
#include "group/comm.h"
#include "p2p/p2p.h"
#include "p2p/transfer.h"

namespace weft::p2p {

// Only the size counts: copies are kept on the heap, so the room never fragments.
// Any thread may call any member.
class SendBuffer {
 public:
  static constexpr std::int64_t kUnlimited = INT64_MAX;

  explicit SendBuffer(std::int64_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  // Never waits. Throws if the messages that are still under way leave too little room.
  // If it is `cancellable`, it returns the message's transfer. With a note (see p2p/note.h), which
  // needs that, the message keeps its room until it is received.
  std::shared_ptr<Transfer> send(const group::Comm& comm, Address to,
                                 const datatype::ConstBuffer& data, bool cancellable,
                                 std::span<const std::byte> note = {});

  // Names the messages sent so far.
  std::uint64_t mark();
  // Whether they have all left the buffer. It must not be destroyed before they have.
  bool has_sent(std::uint64_t mark);

 private:
  struct Copy {
    std::shared_ptr<Transfer> transfer;
    std::uint64_t number;
    std::int64_t size_bytes;
    std::unique_ptr<std::byte[]> bytes;
  };

  void release_oldest();
  void release_all_done();

  std::mutex mutex_;
  std::int64_t capacity_bytes_;
  std::int64_t used_bytes_ = 0;
  std::uint64_t copies_made_ = 0;
  std::size_t copies_after_sweep_ = 0;
  std::list<Copy> copies_;
};

}  // namespace weft::p2p
