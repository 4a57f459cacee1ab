// A network with LogGP costs (Alexandrov and others, 1995), run event by event. Each rank has a
// host of its own. Bytes take their turn at both ends of a link, and the switches never block.
#pragma once

#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

namespace weft::simulator {

// In microseconds.
struct Costs {
  double latency;   // L
  double overhead;  // o: of the processor, at each end
  double gap;       // g: between the starts of two messages
  double per_byte;  // G
  double per_copied_byte = 1e-4;
  double per_reduced_byte = 1.5e-4;
};

class Network {
 public:
  Network(int ranks, const Costs& costs);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  [[nodiscard]] int size() const { return static_cast<int>(ranks_.size()); }

  // Runs a task on each rank. Gives the time at which the last one ends, or nothing if that is
  // after `limit_us`. Throws if they wait for each other.
  std::optional<double> run(std::span<const std::coroutine_handle<>> tasks, double limit_us);

  // Addresses that take no memory until they are touched. A memcpy of them only takes its time.
  std::byte* allocate(std::int64_t size_bytes);
  [[nodiscard]] bool holds(const void* address) const;

  // For the task that is running.
  void send(int to, std::int64_t size_bytes);
  void receive(int from);
  void wait(int rank, std::coroutine_handle<> task);
  void copy(std::int64_t size_bytes) { spend(costs_.per_copied_byte * double(size_bytes)); }
  void reduce(std::int64_t size_bytes) { spend(costs_.per_reduced_byte * double(size_bytes)); }
  [[nodiscard]] std::int64_t received_bytes() const { return ranks_[running_].received_bytes; }

 private:
  struct Message {
    int from;
    int to;
    std::int64_t size_bytes;
    double ready_us;  // an eager one has arrived then, and a longer one has been offered
  };
  struct Event {
    enum class Kind : std::uint8_t { kResume, kOffer, kInject, kArrive };

    bool operator>(const Event& other) const {
      return std::pair(at_us, number) > std::pair(other.at_us, other.number);
    }

    double at_us;
    std::uint64_t number;
    Kind kind;
    Message message;
  };
  struct Rank {
    double now_us = 0;
    double out_free_us = 0;
    double in_free_us = 0;
    double settled_us = 0;  // when the transfers that have ended so far did
    int pending = 0;
    std::int64_t received_bytes = 0;
    std::coroutine_handle<> waiting;
    std::multimap<int, double> posted;  // by source
    std::multimap<int, Message> parked;
  };

  void spend(double us) { ranks_[running_].now_us += us; }
  void schedule(double at_us, Event::Kind kind, const Message& message);
  void handle(const Event& event);
  void inject(const Message& message, double at_us);
  void present(const Message& message);
  void match(const Message& message, double posted_us);
  void take(const Message& message);
  void settle(int rank, double at_us);

  Costs costs_;
  std::vector<Rank> ranks_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::uint64_t events_made_ = 0;
  int running_ = 0;
  std::byte* memory_;
  std::int64_t allocated_bytes_ = 0;
};

}  // namespace weft::simulator
