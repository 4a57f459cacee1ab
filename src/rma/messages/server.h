// The side of the message route that carries orders out. Whichever thread polls runs it: one of the
// program's while that is in the library, and otherwise the service thread.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <memory>
#include <set>

#include "datatype/datatype.h"
#include "group/comm.h"
#include "p2p/transfer.h"
#include "progress/routine.h"
#include "rma/memory.h"
#include "rma/messages/protocol.h"

namespace weft::rma::messages {

class Server final : public progress::Routine {
 public:
  Server(const group::Comm& comm, Memory& memory);
  // No order may be under way.
  ~Server() override;

 private:
  // The order in hand.
  struct Work {
    int origin;
    Header header;
    Buffer there;
    datatype::TypeRef type;
    bool refused = false;
    std::unique_ptr<std::byte[]> type_bytes;
    std::unique_ptr<std::byte[]> operand;
    std::unique_ptr<std::byte[]> before;
  };
  struct Waiter {
    int origin;
    FairLock::Ticket ticket;
  };

  static progress::Task serve(Server& self);
  static progress::Task access(Server& self, Work& work);
  static progress::Task synchronise(Server& self, const Work& work);

  void locate(Work& work, const std::byte* type_bytes);
  static Buffer scratch(Work& work, std::unique_ptr<std::byte[]>& owner, std::int64_t bytes);
  ConstBuffer carry_out(Work& work, const ConstBuffer& operand);

  void on_settled() override;
  Settled receive(int from, WindowTag tag, const Buffer& room);
  Settled send(int to, WindowTag tag, const ConstBuffer& data);

  const group::Comm& comm_;
  Memory& memory_;
  p2p::Transfer transfer_;
  std::deque<Waiter> waiters_;
  std::set<int> refused_;  // the origins that the next flush has to tell
  std::array<std::byte, Header::kMessageBytes> message_;
};

}  // namespace weft::rma::messages
