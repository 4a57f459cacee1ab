#include "rma/window.h"

#include <array>

#include "base/log.h"
#include "coll/coll.h"
#include "world/comms.h"

namespace weft::rma {

using messages::Order;

namespace {

// In other jobs a revocation does not reach a window, since loads and stores would not heed it.
group::Comm comm_for_window(group::Comm& parent) {
  return parent.engine().directory().survives_failures()
             ? world::duplicate_for_object(parent, p2p::Fragility::kEverything)
             : world::duplicate(parent);
}

}  // namespace

Window::Window(group::Comm& parent, Resources& resources, const WindowSpec& spec)
    : size_(parent.size()), memory_(parent, resources.heap, spec), comm_(comm_for_window(parent)) {
  if (!memory_.uses_messages()) return;
  messages_ = std::make_unique<MessageRoute>(comm_, memory_, spec.is_target);
  if (comm_.engine().directory().survives_failures()) return;
  if (spec.flavor != Flavor::kDynamic)
    messages_->native.emplace(comm_, memory_, spec.single_atomics);
  const Settings& settings = comm_.engine().settings();
  if (settings.verbose != 0 && settings.shared_windows != 0 && comm_.rank() == 0) {
    report("a window uses messages, since its ranks cannot reach each other's memory");
  }
}

void Window::close() {
  try {
    coll::barrier(comm_);
  } catch (const Error& error) {
    if (!p2p::is_fault(error)) throw;
    // Epochs may have been left open. Their messages all end now.
    p2p::despite_faults([&] {
      if (exposed_) wait();
    });
    p2p::despite_faults([&] {
      if (messages_) messages_->origin.complete_here(kEveryRank);
    });
  }
  messages_.reset();
}

const Target& Window::open_target(int rank) {
  const Target& target = memory_.target(rank);
  if (!is_open(target)) open_fenced_epoch(rank);
  return target;
}

Buffer Window::locate(const Target& target, const Place& place) {
  Buffer there = place.layout;
  std::int64_t offset = 0;
  const bool overflows = __builtin_mul_overflow(place.disp, target.disp_unit, &offset);
  there.data = datatype::pointer_to(target.base + offset + datatype::address_of(there.data));
  if (!overflows && memory_.contains(target, there))
    return &target == &memory_.own() ? memory_.located(there) : there;

  const Region bounds = bounds_of(there);
  if (memory_.flavor() == Flavor::kDynamic) {
    fail(ErrorClass::kRmaRange,
         "the access spans the addresses {:#x} to {:#x}, but rank {} has not attached them all\n"
         "In a dynamic window, target_disp is an address from MPI_Get_address at the target.",
         bounds.low, bounds.high - 1, place.rank);
  }
  if (overflows) {
    fail(ErrorClass::kRmaRange, "target_disp is {}, but the window of rank {} has {} bytes",
         place.disp, place.rank, target.size_bytes);
  }
  fail(ErrorClass::kRmaRange,
       "the access spans bytes {} to {}, but the window of rank {} has {} bytes\n"
       "target_disp is {}, and counts in that rank's disp_unit of {}.",
       static_cast<std::int64_t>(bounds.low - target.base),
       static_cast<std::int64_t>(bounds.high - 1 - target.base), place.rank, target.size_bytes,
       place.disp, target.disp_unit);
}

template <typename Attempt>
Pending Window::try_natively(int rank, Attempt attempt) {
  if (!messages_ || !messages_->native) return {};
  Native::Move move = attempt(*messages_->native);
  return move ? messages_->origin.follow(rank, std::move(move)) : Pending();
}

Pending Window::put(const Place& place, const ConstBuffer& data) {
  const Target& target = open_target(place.rank);
  if (data.size_bytes == 0) return {};
  const Buffer there = locate(target, place);
  if (target.route == Route::kMessages) {
    const auto attempt = [&](Native& native) { return native.try_put(target, there, data); };
    if (Pending pending = try_natively(place.rank, attempt)) return pending;
    return messages_->origin.start(place.rank, Order::kPut, there, data, {});
  }
  Direct::put(target, there, data);
  note_stores();
  return {};
}

Pending Window::get(const Place& place, const Buffer& room) {
  const Target& target = open_target(place.rank);
  if (place.layout.size_bytes == 0) return {};
  const Buffer there = locate(target, place);
  if (target.route == Route::kMessages) {
    const auto attempt = [&](Native& native) { return native.try_get(target, there, room); };
    if (Pending pending = try_natively(place.rank, attempt)) return pending;
    return messages_->origin.start(place.rank, Order::kGet, there, {}, room);
  }
  Direct::get(target, there, room);
  return {};
}

Pending Window::accumulate(const Place& place, Accumulation how, const ConstBuffer& operand,
                           const Buffer& before) {
  const Target& target = open_target(place.rank);
  const bool fetches = before.size_bytes != 0;
  if (place.layout.size_bytes == 0 || (operand.size_bytes == 0 && !fetches)) return {};
  const Buffer there = locate(target, place);
  const auto attempt = [&](Native& native) {
    return native.try_accumulate(target, there, how, operand, before);
  };
  if (Pending pending = try_natively(place.rank, attempt)) return pending;
  if (target.route == Route::kMessages) {
    const Order order = fetches ? Order::kGetAccumulate : Order::kAccumulate;
    return messages_->origin.start(place.rank, order, there, operand, before, how);
  }
  memory_.direct().accumulate(target, there, how, operand, before);
  note_stores();
  return {};
}

Pending Window::compare_and_swap(const Place& place, const std::byte* expected,
                                 const std::byte* desired, std::byte* before) {
  const Target& target = open_target(place.rank);
  const Buffer there = locate(target, place);
  const auto attempt = [&](Native& native) {
    return native.try_compare_and_swap(target, there, expected, desired, before);
  };
  if (Pending pending = try_natively(place.rank, attempt)) return pending;
  if (target.route != Route::kMessages) {
    memory_.direct().compare_and_swap(target, there, expected, desired, before);
    note_stores();
    return {};
  }
  // So short an operand is copied into the order.
  const std::int64_t bytes = there.size_bytes;
  std::array<std::byte, 2 * kWidestComparedBytes> operand{};
  std::memcpy(operand.data(), expected, bytes);
  std::memcpy(operand.data() + bytes, desired, bytes);
  return messages_->origin.start(place.rank, Order::kCompareAndSwap, there,
                                 ConstBuffer::bytes(operand.data(), 2 * bytes),
                                 Buffer::bytes(before, bytes));
}

}  // namespace weft::rma
