#include "network.h"

#include <sys/mman.h>

#include <algorithm>
#include <stdexcept>

namespace weft::simulator {
namespace {

// As in the library, a longer message waits for its receive, and is not copied.
constexpr std::int64_t kEagerBytes = 64 << 10;
// A shorter one is copied at both ends, in pieces that overlap with its way across.
constexpr std::int64_t kPieceBytes = 16 << 10;
constexpr std::int64_t kAddressBytes = std::int64_t{1} << 44;

Network* current = nullptr;

bool is_eager(std::int64_t size_bytes) { return size_bytes <= kEagerBytes; }

}  // namespace

// The linker sends the algorithms' own copies here.
extern "C" void* __real_memmove(void* to, const void* from, std::size_t size_bytes);
extern "C" void* __wrap_memmove(void* to, const void* from, std::size_t size_bytes) {
  if (current == nullptr || !(current->holds(to) || current->holds(from)))
    return __real_memmove(to, from, size_bytes);
  current->copy(static_cast<std::int64_t>(size_bytes));
  return to;
}
extern "C" void* __wrap_memcpy(void* to, const void* from, std::size_t size_bytes) {
  return __wrap_memmove(to, from, size_bytes);
}

Network::Network(int ranks, const Costs& costs)
    : costs_(costs),
      ranks_(ranks),
      memory_(static_cast<std::byte*>(mmap(nullptr, kAddressBytes, PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  if (memory_ == MAP_FAILED) throw std::runtime_error("cannot reserve 16 TiB of addresses");
  madvise(memory_, kAddressBytes, MADV_NOHUGEPAGE);
  current = this;
}

Network::~Network() {
  current = nullptr;
  munmap(memory_, kAddressBytes);
}

std::byte* Network::allocate(std::int64_t size_bytes) {
  std::byte* start = memory_ + allocated_bytes_;
  allocated_bytes_ += (size_bytes + 64) & -64;
  if (allocated_bytes_ > kAddressBytes) throw std::runtime_error("the buffers need over 16 TiB");
  return start;
}

bool Network::holds(const void* address) const {
  return address >= memory_ && address < memory_ + kAddressBytes;
}

std::optional<double> Network::run(std::span<const std::coroutine_handle<>> tasks,
                                   double limit_us) {
  for (int rank = 0; rank < size(); ++rank) wait(rank, tasks[rank]);
  while (!events_.empty()) {
    const Event event = events_.top();
    if (event.at_us > limit_us) return std::nullopt;
    events_.pop();
    handle(event);
  }
  double end_us = 0;
  for (int rank = 0; rank < size(); ++rank) {
    if (!tasks[rank].done() || !ranks_[rank].parked.empty())
      throw std::runtime_error("the ranks' sends and receives do not match");
    end_us = std::max(end_us, ranks_[rank].now_us);
  }
  return end_us;
}

void Network::schedule(double at_us, Event::Kind kind, const Message& message) {
  events_.push({at_us, ++events_made_, kind, message});
}

void Network::handle(const Event& event) {
  Message message = event.message;
  Rank& addressee = ranks_[message.to];
  switch (event.kind) {
    case Event::Kind::kResume:
      running_ = message.to;
      addressee.now_us = event.at_us;
      return std::exchange(addressee.waiting, {}).resume();
    case Event::Kind::kOffer:
      return present(message);
    case Event::Kind::kInject:
      inject(message, event.at_us);
      return settle(message.from, ranks_[message.from].out_free_us);
    case Event::Kind::kArrive:
      addressee.in_free_us = std::max(addressee.in_free_us, event.at_us) +
                             costs_.per_byte * double(message.size_bytes);
      message.ready_us = addressee.in_free_us;
      return is_eager(message.size_bytes) ? present(message) : take(message);
  }
}

void Network::send(int to, std::int64_t size_bytes) {
  Rank& sender = ranks_[running_];
  spend(costs_.overhead);
  const Message message{running_, to, size_bytes, sender.now_us + costs_.latency};
  if (is_eager(size_bytes)) {
    const std::int64_t first_bytes = std::min(size_bytes, kPieceBytes);
    copy(first_bytes);
    inject(message, sender.now_us);
    return copy(size_bytes - first_bytes);
  }
  ++sender.pending;
  schedule(message.ready_us, Event::Kind::kOffer, message);
}

void Network::inject(const Message& message, double at_us) {
  double& free_us = ranks_[message.from].out_free_us;
  const double start_us = std::max(free_us, at_us);
  free_us = start_us + std::max(costs_.gap, costs_.per_byte * double(message.size_bytes));
  schedule(start_us + costs_.latency, Event::Kind::kArrive, message);
}

void Network::receive(int from) {
  Rank& receiver = ranks_[running_];
  ++receiver.pending;
  const auto [oldest, end] = receiver.parked.equal_range(from);
  if (oldest == end) {
    receiver.posted.emplace(from, receiver.now_us);
  } else {
    match(receiver.parked.extract(oldest).mapped(), receiver.now_us);
  }
}

void Network::present(const Message& message) {
  Rank& receiver = ranks_[message.to];
  const auto [oldest, end] = receiver.posted.equal_range(message.from);
  if (oldest == end) {
    receiver.parked.emplace(message.from, message);
  } else {
    match(message, receiver.posted.extract(oldest).mapped());
  }
}

// The offer is answered, the sender names its buffer, and the receiver asks to read it.
void Network::match(const Message& message, double posted_us) {
  if (is_eager(message.size_bytes)) return take(message);
  const double handshake_us = 3 * (costs_.latency + 2 * costs_.overhead);
  schedule(std::max(message.ready_us, posted_us) + handshake_us, Event::Kind::kInject, message);
}

// The processor handles one message at a time.
void Network::take(const Message& message) {
  Rank& receiver = ranks_[message.to];
  const std::int64_t copied_bytes = is_eager(message.size_bytes) ? message.size_bytes : 0;
  receiver.received_bytes = message.size_bytes;
  const double work_us = costs_.overhead + costs_.per_copied_byte * double(copied_bytes);
  receiver.now_us += work_us;
  const double early_us =
      costs_.per_copied_byte * double(std::max<std::int64_t>(copied_bytes - kPieceBytes, 0));
  settle(message.to, std::max(receiver.settled_us, message.ready_us - early_us) + work_us);
}

void Network::settle(int rank, double at_us) {
  Rank& owner = ranks_[rank];
  owner.settled_us = std::max(owner.settled_us, at_us);
  if (--owner.pending == 0 && owner.waiting) wait(rank, owner.waiting);
}

void Network::wait(int rank, std::coroutine_handle<> task) {
  Rank& owner = ranks_[rank];
  owner.waiting = task;
  if (owner.pending == 0)
    schedule(std::max(owner.now_us, owner.settled_us), Event::Kind::kResume, {rank, rank});
}

}  // namespace weft::simulator
