#include "rma/messages/server.h"

#include <new>

#include "datatype/serialize.h"
#include "p2p/p2p.h"

namespace weft::rma::messages {

using progress::Task;

Server::Server(const group::Comm& comm, Memory& memory)
    : Routine(comm.lane()), comm_(comm), memory_(memory) {
  allow_in_background();
  start(serve(*this));
}

Server::~Server() {
  const Header stop{.order = Order::kStop};
  p2p::despite_faults([&] {
    p2p::send(comm_, {comm_.rank(), kOrderTag}, ConstBuffer::bytes(&stop, sizeof stop));
  });
  comm_.engine().wait(lane(), {"a window to close", comm_.context()}, [this] { return done(); });
}

Task Server::serve(Server& self) {
  const Buffer room = Buffer::bytes(self.message_.data(), Header::kMessageBytes);
  for (;;) {
    co_await self.receive(p2p::kAnySource, kOrderTag, room);
    Work work{self.transfer_.status.source, word_at<Header>(room.data)};
    if (work.header.order == Order::kStop) co_return;
    if (work.header.order >= Order::kFlush) {
      co_await synchronise(self, work);
    } else {
      co_await access(self, work);
    }
  }
}

// An order that is refused still has its sequels received, into no room, and gets its reply.
Task Server::access(Server& self, Work& work) {
  const Header& header = work.header;
  const bool sequels = header.has_sequels();
  const std::byte* type_bytes = self.message_.data() + sizeof header;
  if (sequels && header.type_bytes != 0) {
    const Buffer room = scratch(work, work.type_bytes, header.type_bytes);
    co_await self.receive(work.origin, kSequelTag, room);
    type_bytes = room.data;
  }
  self.locate(work, type_bytes);

  ConstBuffer operand;
  if (!sequels) {
    operand = ConstBuffer::bytes(type_bytes + header.type_bytes, header.operand_bytes);
  } else if (header.operand_bytes != 0) {
    // A put goes straight to its place, and leaves nothing to carry out.
    const bool straight = header.order == Order::kPut && !work.refused;
    const Buffer room = straight ? work.there : scratch(work, work.operand, header.operand_bytes);
    co_await self.receive(work.origin, kSequelTag, room);
    if (!straight) operand = room;
  }

  const ConstBuffer reply = self.carry_out(work, operand);
  if (header.order != Order::kGet) self.lane().notify_threads();  // one may wait for that memory
  if (header.order != Order::kPut && header.order != Order::kAccumulate) {
    co_await self.send(work.origin, kReplyTag, reply);
  } else if (work.refused) {
    self.refused_.insert(work.origin);
  }
}

Task Server::synchronise(Server& self, const Work& work) {
  FairLock& lock = self.memory_.own().control->lock;
  const Header& header = work.header;
  if (header.order == Order::kLock) {
    self.waiters_.push_back({work.origin, lock.ask(header.lock)});
  } else {
    if (header.order == Order::kUnlock) lock.release(header.lock);
    const bool sound = self.refused_.erase(work.origin) == 0;
    const ConstBuffer reply = ConstBuffer::bytes(self.message_.data(), sound ? 1 : 0);
    co_await self.send(work.origin, kReplyTag, reply);
  }
  const ConstBuffer nothing;
  while (!self.waiters_.empty() && lock.admits(self.waiters_.front().ticket)) {
    co_await self.send(self.waiters_.front().origin, kGrantTag, nothing);
    self.waiters_.pop_front();
  }
}

void Server::locate(Work& work, const std::byte* type_bytes) {
  if (work.refused) return;
  const Header& header = work.header;
  try {
    if (header.type_bytes != 0) {
      work.type = datatype::deserialize({type_bytes, static_cast<std::size_t>(header.type_bytes)});
    }
    work.there = {datatype::pointer_to(header.address), header.size_bytes, work.type.get()};
    work.refused = !memory_.contains(memory_.own(), work.there);
    if (!work.refused) work.there = memory_.located(work.there);
  } catch (const std::exception&) {
    work.refused = true;
  }
}

// Empty if the order is refused, as it is when memory runs out.
Buffer Server::scratch(Work& work, std::unique_ptr<std::byte[]>& owner, std::int64_t bytes) {
  if (!work.refused) owner.reset(new (std::nothrow) std::byte[bytes]);
  work.refused = !owner;
  return Buffer::bytes(owner.get(), work.refused ? 0 : bytes);
}

// Returns the reply.
ConstBuffer Server::carry_out(Work& work, const ConstBuffer& operand) {
  const Order order = work.header.order;
  const bool fetches = order == Order::kGetAccumulate || order == Order::kCompareAndSwap;
  const Buffer before = fetches ? scratch(work, work.before, work.there.size_bytes) : Buffer();
  if (work.refused) return {};
  const Target& own = memory_.own();
  switch (order) {
    case Order::kGet:
      return work.there;
    case Order::kPut:
      if (operand.size_bytes != 0) Direct::put(own, work.there, operand);
      break;
    case Order::kCompareAndSwap:
      memory_.direct().compare_and_swap(own, work.there, operand.data,
                                        operand.data + work.there.size_bytes, before.data);
      break;
    default:
      memory_.direct().accumulate(own, work.there, work.header.how, operand, before);
  }
  return before;
}

// A window that has lost a rank, or has been revoked, serves no more.
void Server::on_settled() {
  const Error* failure = transfer_.failure();
  if (has_tasks() && failure != nullptr && p2p::is_fault(*failure)) transfer_.throw_if_failed();
}

Server::Settled Server::receive(int from, WindowTag tag, const Buffer& room) {
  transfer_.reset();
  expect(transfer_);
  p2p::start_receive(comm_, transfer_, {from, tag}, room);
  return settled();
}

Server::Settled Server::send(int to, WindowTag tag, const ConstBuffer& data) {
  if (p2p::try_send(comm_, {to, tag}, data)) return settled();
  transfer_.reset();
  expect(transfer_);
  p2p::start_send(comm_, transfer_, {to, tag}, data);
  return settled();
}

}  // namespace weft::rma::messages
