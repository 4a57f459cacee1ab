#include "rma/messages/origin.h"

#include <algorithm>

#include "datatype/serialize.h"
#include "p2p/p2p.h"
#include "transport/fabric/move.h"

namespace weft::rma::messages {
namespace {

// With so many orders under way, a new one waits for the older half. That bounds their memory, and
// cannot deadlock, since targets serve whatever their programs do.
constexpr std::size_t kMostFlights = 256;

ConstBuffer bytes_in(const std::vector<std::byte>& bytes) {
  return ConstBuffer::bytes(bytes.data(), static_cast<std::int64_t>(bytes.size()));
}

}  // namespace

bool Flight::done() const {
  if (move_) return move_->done();
  return (!awaits_reply_ || reply_.done()) &&
         std::all_of(sends_.begin(), sends_.begin() + sends_started_,
                     [](const p2p::Transfer& send) { return send.done(); });
}

const Error* Flight::fault() const {
  for (const p2p::Transfer& send : sends_) {
    if (send.failure() != nullptr) return send.failure();
  }
  return reply_.failure() != nullptr && p2p::is_fault(*reply_.failure()) ? reply_.failure()
                                                                         : nullptr;
}

bool Flight::refused() const {
  return fault() != nullptr || (awaits_reply_ && reply_.status.size_bytes == 0);
}

void Flight::throw_if_refused() {
  if (!refused()) return;
  reported_.store(true, std::memory_order_relaxed);
  if (fault() != nullptr) throw Error(*fault());
  fail(ErrorClass::kRmaRange,
       "rank {} refused an operation on the window\n"
       "Check that the memory is attached there, and that the rank has memory to spare.",
       rank_);
}

void Origin::make_room(std::unique_lock<std::mutex>& guard) {
  while (flights_.size() >= kMostFlights) {
    const Ref<Flight> oldest = flights_.front();
    const Ref<Flight> middle = flights_[kMostFlights / 2];
    guard.unlock();
    wait_for(*oldest);
    wait_for(*middle);
    guard.lock();
    reap();
  }
}

Ref<Flight> Origin::follow(int rank, std::shared_ptr<transport::fabric::Move> move) {
  Ref<Flight> flight = make_ref<Flight>();
  flight->rank_ = rank;
  flight->move_ = std::move(move);
  std::unique_lock guard(mutex_);
  make_room(guard);
  flights_.push_back(flight);
  return flight;
}

Ref<Flight> Origin::start(int rank, Order order, const Buffer& there, const ConstBuffer& operand,
                          const Buffer& reply, Accumulation how) {
  std::unique_lock guard(mutex_);
  make_room(guard);
  if (reply.size_bytes == 0) unconfirmed_.insert(rank);
  return launch(rank, {.order = order, .how = how}, there, operand, reply);
}

Ref<Flight> Origin::launch(int rank, Header header, const Buffer& there, const ConstBuffer& operand,
                           const Buffer& reply) {
  Ref<Flight> flight = make_ref<Flight>();
  flight->rank_ = rank;
  flight->operand_type_ = datatype::TypeRef(operand.scattered);
  flight->reply_type_ = datatype::TypeRef(reply.scattered);
  if (!there.contiguous()) flight->target_type_ = datatype::serialize(*there.scattered);
  const ConstBuffer type = bytes_in(flight->target_type_);
  header.address = datatype::address_of(there.data);
  header.size_bytes = there.size_bytes;
  header.type_bytes = type.size_bytes;
  header.operand_bytes = operand.size_bytes;

  const bool sequels = header.has_sequels();
  std::vector<std::byte>& message = flight->message_;
  message.resize(sizeof header + (sequels ? 0 : type.size_bytes + operand.size_bytes));
  std::memcpy(message.data(), &header, sizeof header);
  if (!sequels) {
    std::byte* rest = message.data() + sizeof header;
    datatype::pack(type, 0, rest, type.size_bytes);
    datatype::pack(operand, 0, rest + type.size_bytes, operand.size_bytes);
  }
  flights_.push_back(flight);

  const bool confirms = header.order == Order::kFlush || header.order == Order::kUnlock;
  flight->awaits_reply_ = confirms || reply.size_bytes != 0;
  if (flight->awaits_reply_) {
    p2p::start_receive(comm_, flight->reply_, {rank, kReplyTag},
                       confirms ? Buffer::bytes(&flight->acknowledgement_, 1) : reply);
  }
  const auto send = [&](WindowTag tag, const ConstBuffer& data) {
    if (data.size_bytes == 0 || p2p::try_send(comm_, {rank, tag}, data)) return;
    p2p::start_send(comm_, flight->sends_[flight->sends_started_++], {rank, tag}, data);
  };
  send(kOrderTag, bytes_in(message));
  if (sequels) {
    send(kSequelTag, type);
    send(kSequelTag, operand);
  }
  if (!flight->awaits_reply_ && flight->done() && !flight->refused()) flights_.pop_back();
  return flight;
}

void Origin::ask_to_confirm(int rank, Header header) {
  launch(rank, header, {}, {}, {});
  unconfirmed_.erase(rank);
}

void Origin::lock(int rank, LockKind kind) {
  {
    const std::lock_guard guard(mutex_);
    launch(rank, {.order = Order::kLock, .lock = kind}, {}, {}, {});
  }
  p2p::Transfer grant;
  p2p::start_receive(comm_, grant, {rank, kGrantTag}, {});
  const progress::Reason reason{.what = "a window's lock",
                                .context = comm_.context(),
                                .rank = rank,
                                .kind = progress::Reason::Kind::kLock};
  comm_.engine().wait(comm_.lane(), reason, [&] { return grant.done(); });
  grant.throw_if_failed();
}

void Origin::start_unlock(int rank, LockKind kind) {
  // Orders are carried out before the one that unlocks, but moves keep no order with it.
  std::vector<Ref<Flight>> moves;
  std::unique_lock guard(mutex_);
  std::copy_if(flights_.begin(), flights_.end(), std::back_inserter(moves),
               [&](const Ref<Flight>& flight) { return flight->move_ && flight->rank_ == rank; });
  guard.unlock();
  for (const Ref<Flight>& move : moves) wait_for(*move);
  guard.lock();
  ask_to_confirm(rank, {.order = Order::kUnlock, .lock = kind});
}

void Origin::complete_here(int rank) {
  const auto concerned = [&](const Ref<Flight>& flight) {
    return rank == kEveryRank || flight->rank_ == rank;
  };
  std::vector<Ref<Flight>> awaited;
  std::unique_lock guard(mutex_);
  std::copy_if(flights_.begin(), flights_.end(), std::back_inserter(awaited), concerned);
  guard.unlock();
  for (const Ref<Flight>& flight : awaited) wait_for(*flight);
  guard.lock();
  reap();
  const auto first_refused = std::find_if(refused_.begin(), refused_.end(), concerned);
  if (first_refused == refused_.end()) return;
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the next line erases it
  const Ref<Flight> refused = *first_refused;
  std::erase_if(refused_, concerned);
  refused->throw_if_refused();
}

void Origin::complete_there(int rank) {
  {
    const std::lock_guard guard(mutex_);
    if (unconfirmed_.contains(rank)) ask_to_confirm(rank, {.order = Order::kFlush});
    while (rank == kEveryRank && !unconfirmed_.empty()) {
      ask_to_confirm(*unconfirmed_.begin(), {.order = Order::kFlush});
    }
  }
  complete_here(rank);
}

void Origin::reap() {
  std::erase_if(flights_, [&](const Ref<Flight>& flight) {
    if (!flight->done()) return false;
    if (flight->refused()) refused_.push_back(flight);
    return true;
  });
  std::erase_if(refused_, [](const Ref<Flight>& flight) {
    return flight->reported_.load(std::memory_order_relaxed);
  });
}

void Origin::wait_for(const Flight& flight) const {
  comm_.engine().wait(comm_.lane(), {"a one-sided operation", comm_.context(), flight.rank_},
                      [&] { return flight.done(); });
}

}  // namespace weft::rma::messages
