// Random sends and receives between real ranks, against what the standard's order demands.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>
#include <thread>
#include <vector>

#include "datatype/constructors.h"
#include "p2p/p2p.h"
#include "support/ranks.h"
#include "world/comms.h"

namespace weft::p2p {
namespace {

using datatype::Buffer;

constexpr int kTags = 3;
constexpr unsigned kThreads = transport::kLanes + 2;

struct Planned {
  int source;
  int tag;
  std::int64_t size_bytes;
  SendMode mode;
  unsigned char seed;
};

// What `source` sends to `destination`, in order. Both work it out from the seed.
std::vector<Planned> plan(unsigned seed, int source, int destination) {
  std::mt19937 random(seed * 10'000 + source * 100 + destination);
  constexpr std::int64_t kEdges[] = {
      0,      8, transport::shm::kInlineBytes, 1000, kWholeBytes, kEagerBytes, kLocalEagerBytes,
      300'000};
  std::vector<Planned> messages(random() % 50);
  for (Planned& message : messages) {
    const std::int64_t edge = kEdges[random() % (random() % 4 == 0 ? std::size(kEdges) : 4)];
    message = {source, static_cast<int>(random() % kTags),
               std::max<std::int64_t>(0, edge + static_cast<int>(random() % 3) - 1),
               random() % 8 == 0 ? SendMode::kSynchronous : SendMode::kStandard,
               static_cast<unsigned char>(random())};
  }
  return messages;
}

// Memory for one message, which lies in it either in one piece or in every other byte.
class Parcel {
 public:
  Parcel(std::int64_t size_bytes, bool scattered)
      : size_bytes_(size_bytes),
        stride_(scattered ? 2 : 1),
        bytes_(size_bytes * stride_),
        type_(datatype::make_resized(datatype::predefined(datatype::Basic::kByte), 0, stride_)) {}

  Buffer buffer() { return type_->buffer(bytes_.data(), size_bytes_); }
  void fill(const Planned& message) {
    for (std::int64_t at = size_bytes_ - 1; at >= 0; at -= kSampleBytes)
      bytes_[at * stride_] = message.seed + at;
  }
  [[nodiscard]] bool holds(const Planned& message) const {
    for (std::int64_t at = message.size_bytes - 1; at >= 0; at -= kSampleBytes) {
      if (bytes_[at * stride_] != static_cast<unsigned char>(message.seed + at)) return false;
    }
    return true;
  }

  Transfer transfer;

 private:
  static constexpr int kSampleBytes = 37;

  std::int64_t size_bytes_;
  int stride_;
  std::vector<unsigned char> bytes_;
  datatype::TypeRef type_;
};

class Rank {
 public:
  Rank(const group::Comm& comm, unsigned seed) : comm_(comm), random_(seed * 100 + comm.rank()) {
    for (int other = 0; other < comm.size(); ++other) {
      const std::vector<Planned> out = plan(seed, comm.rank(), other);
      to_send_.emplace_back(out.begin(), out.end());
      due_.push_back(plan(seed, other, comm.rank()));
    }
  }

  void run() {
    // While it still has sends to start, a rank must not block.
    while (send_one()) {
      if (random_() % 3 == 0) post_one();
      if (random_() % 4 == 0) comm_.engine().poll();
    }
    while (random_() % 4 == 0 ? receive_from_anyone() : post_one()) {
    }
    for (auto& [parcel, message] : receives_) {
      wait(comm_, parcel->transfer);
      check(*parcel, parcel->transfer.status, message);
    }
    for (const auto& parcel : sends_) wait(comm_, parcel->transfer);
  }

 private:
  template <typename Lists>
  int pick_nonempty(const Lists& lists) {
    const int first = static_cast<int>(random_() % comm_.size());
    for (int step = 0; step < comm_.size(); ++step) {
      if (!lists[(first + step) % comm_.size()].empty()) return (first + step) % comm_.size();
    }
    return -1;
  }

  bool send_one() {
    const int to = pick_nonempty(to_send_);
    if (to < 0) return false;
    const Planned message = to_send_[to].front();
    to_send_[to].pop_front();
    Parcel& parcel =
        *sends_.emplace_back(std::make_unique<Parcel>(message.size_bytes, random_() % 4 == 0));
    parcel.fill(message);
    if (message.mode == SendMode::kStandard &&
        try_send(comm_, {to, message.tag}, parcel.buffer())) {
      sends_.pop_back();
    } else {
      start_send(comm_, parcel.transfer, {to, message.tag}, parcel.buffer(), message.mode);
    }
    return true;
  }

  // The reference matcher: of a source's messages that are not yet spoken for, the first that fits.
  Planned take_due(int source, int tag) {
    std::vector<Planned>& due = due_[source];
    const auto first = std::find_if(due.begin(), due.end(), [&](const Planned& each) {
      return tag == kAnyTag || each.tag == tag;
    });
    const Planned message = *first;
    due.erase(first);
    return message;
  }

  int pick_tag(int source) {
    return random_() % 3 == 0 ? kAnyTag : due_[source][random_() % due_[source].size()].tag;
  }

  bool post_one() {
    const int source = pick_nonempty(due_);
    if (source < 0) return false;
    const int tag = pick_tag(source);
    const Planned message = take_due(source, tag);
    auto parcel = std::make_unique<Parcel>(message.size_bytes + random_() % 2, random_() % 4 == 0);
    start_receive(comm_, parcel->transfer, {source, tag}, parcel->buffer());
    receives_.emplace_back(std::move(parcel), message);
    return true;
  }

  bool receive_from_anyone() {
    const int some_source = pick_nonempty(due_);
    if (some_source < 0) return false;
    const int tag = pick_tag(some_source);
    Status status = probe(comm_, {kAnySource, tag});
    const Planned message = take_due(status.source, tag);
    Parcel parcel(status.size_bytes, false);
    receive(comm_, {kAnySource, tag}, parcel.buffer(), status);
    check(parcel, status, message);
    return true;
  }

  static void check(const Parcel& parcel, const Status& status, const Planned& message) {
    EXPECT_EQ(status.source, message.source);
    EXPECT_EQ(status.tag, message.tag);
    ASSERT_EQ(status.size_bytes, message.size_bytes);
    EXPECT_TRUE(parcel.holds(message));
  }

  const group::Comm& comm_;
  std::mt19937 random_;
  std::vector<std::deque<Planned>> to_send_;
  std::vector<std::vector<Planned>> due_;
  std::vector<std::unique_ptr<Parcel>> sends_;
  std::vector<std::pair<std::unique_ptr<Parcel>, Planned>> receives_;
};

Settings settings_for(unsigned seed) {
  Settings settings;
  settings.single_copy = static_cast<SingleCopy>(seed % 3);
  if (seed % 4 == 0) settings.buffer_limit_bytes = 0;
  if (seed % 5 == 0) settings.spin_us = 0;
  return settings;
}

TEST(RandomTraffic, ArrivesInTheStandardsOrder) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    testing::run_ranks(static_cast<int>(1 + seed % 7), settings_for(seed),
                       [&](world::Process&, group::Comm& world) {
                         SCOPED_TRACE(seed);
                         Rank(world, seed).run();
                       });
  }
}

TEST(RandomTraffic, ArrivesInOrderOverTheNetworkAndBesideIt) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::vector<int> hosts(2 + seed % 5);
    for (std::size_t rank = 0; rank < hosts.size(); ++rank) hosts[rank] = rank % (2 + seed % 3);
    testing::run_ranks_on(control::Hosts(hosts), static_cast<int>(hosts.size()), settings_for(seed),
                          [&](world::Process&, group::Comm& world) {
                            SCOPED_TRACE(seed);
                            Rank(world, seed).run();
                          });
  }
}

TEST(RandomTraffic, ArrivesInOrderWhenThreadsShareLanes) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    testing::run_ranks(static_cast<int>(1 + seed % 3), settings_for(seed),
                       [&](world::Process& process, group::Comm& world) {
                         process.engine().enable_threads();
                         std::deque<group::Comm> comms;
                         std::vector<std::jthread> threads;
                         for (unsigned thread = 0; thread < kThreads; ++thread) {
                           const group::Comm& comm = comms.emplace_back(world::duplicate(world));
                           threads.emplace_back([&comm, seed, thread] {
                             Rank(comm, seed * kThreads + thread).run();
                           });
                         }
                       });
  }
}

}  // namespace
}  // namespace weft::p2p
