#include "p2p/endpoint.h"

#include <gtest/gtest.h>

#include <atomic>
#include <deque>
#include <thread>
#include <vector>

#include "p2p/p2p.h"
#include "support/ranks.h"

namespace weft::p2p {
namespace {

using Bytes = std::vector<char>;

datatype::Buffer buffer_of(Bytes& bytes) {
  return datatype::Buffer::bytes(bytes.data(), std::ssize(bytes));
}

void meet(group::Comm& comm) { coll::run(comm, "a test's barrier", coll::barrier_dissemination); }

TEST(Endpoint, TalliesBalanceOnceAllHasArrivedAndCountLongFramesByTheByte) {
  Settings settings;
  settings.transports = Transports::kTcp;
  constexpr std::size_t kSizes[] = {0, kWholeBytes + 1, kEagerBytes + 1};
  std::vector<Tally> tallies[2];
  std::atomic<int> counted{0};
  testing::run_ranks(2, settings, [&](world::Process& /*process*/, group::Comm& world) {
    for (const std::size_t size : kSizes) {
      Bytes bytes(size);
      Status status{};
      world.rank() == 0 ? send(world, {1, 0}, buffer_of(bytes))
                        : receive(world, {0, 0}, buffer_of(bytes), status);
    }
    Endpoint::of(world).add_tallies(tallies[world.rank()]);
    for (++counted; counted < 2;) std::this_thread::yield();
  });
  ASSERT_EQ(tallies[0].size(), 1);
  ASSERT_EQ(tallies[1].size(), 1);
  EXPECT_EQ(tallies[0][0].sent, 4 + kSizes[1] + kSizes[2]);
  EXPECT_EQ(tallies[0][0].sent, tallies[1][0].received);
  EXPECT_EQ(tallies[1][0].sent, tallies[0][0].received);
}

TEST(Endpoint, SlowsASenderThatOutrunsItsReceiverAndLetsItGoOnLater) {
  Settings settings;
  settings.buffer_limit_bytes = 1 << 20;
  constexpr int kMessages = 20'000;
  std::atomic<int> sent{0};
  testing::run_ranks(2, settings, [&](world::Process& process, group::Comm& world) {
    Bytes bytes(1000);
    if (world.rank() == 0) {
      for (; sent < kMessages; ++sent) send(world, {1, 0}, buffer_of(bytes));
      meet(world);
      EXPECT_TRUE(try_send(world, {1, 1}, buffer_of(bytes)));
      return;
    }
    while (process.counters().senders_slowed == 0) process.engine().poll_politely();
    for (int pause = 0; pause < 50; ++pause) {
      while (process.engine().poll()) {
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    EXPECT_LE(process.counters().parked_bytes,
              settings.buffer_limit_bytes + kAllowanceBytes + 2 * transport::shm::kFirstPartBytes);
    EXPECT_LT(sent, kMessages / 10);
    Status status{};
    for (int message = 0; message < kMessages; ++message)
      receive(world, {0, 0}, buffer_of(bytes), status);
    meet(world);
    receive(world, {0, 1}, buffer_of(bytes), status);
  });
}

TEST(Endpoint, ASenderWithABacklogHearsThatItShouldSlowDown) {
  Settings settings;
  settings.buffer_limit_bytes = 1 << 20;
  constexpr int kMessages = 600;
  std::atomic<int> posted{0};
  testing::run_ranks(2, settings, [&](world::Process& process, group::Comm& world) {
    Bytes bytes(kEagerBytes);
    if (world.rank() == 0) {
      std::vector<Transfer> sends(kMessages);
      for (Transfer& each : sends) {
        start_send(world, each, {1, 0}, buffer_of(bytes));
        if (++posted > kMessages / 2) std::this_thread::sleep_for(std::chrono::microseconds(100));
      }
      for (Transfer& each : sends) wait(world, each);
      return;
    }
    while (posted < kMessages / 2) std::this_thread::yield();
    while (posted < kMessages) process.engine().poll_politely();
    EXPECT_LT(process.counters().parked_bytes, 4 * settings.buffer_limit_bytes);
    Status status{};
    for (int message = 0; message < kMessages; ++message)
      receive(world, {0, 0}, buffer_of(bytes), status);
  });
}

TEST(Endpoint, ARankThatOnlyStartsLongSendsStillMovesThem) {
  Settings settings;
  settings.single_copy = SingleCopy::kNever;
  std::atomic<int> to_receive{-1};
  testing::run_ranks(2, settings, [&](world::Process&, group::Comm& world) {
    Bytes bytes(kLocalEagerBytes + 1);
    if (world.rank() == 0) {
      std::deque<Transfer> sends;
      do {
        start_send(world, sends.emplace_back(), {1, 0}, buffer_of(bytes));
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      } while (!sends.front().done());
      to_receive = static_cast<int>(sends.size());
      for (Transfer& each : sends) wait(world, each);
      return;
    }
    Status status{};
    receive(world, {0, 0}, buffer_of(bytes), status);
    while (to_receive < 0) std::this_thread::yield();
    while (--to_receive > 0) receive(world, {0, 0}, buffer_of(bytes), status);
    EXPECT_EQ(status.size_bytes, kLocalEagerBytes + 1);
  });
}

TEST(Endpoint, ALongMessageArrivesWhileItsSenderIsAway) {
  std::atomic<bool> received{false};
  testing::run_ranks(2, [&](world::Process& process, group::Comm& world) {
    const transport::shm::Host& host = process.engine().host();
    if (!host.peer_memory().can_reach(host.presence(0).whereabouts)) GTEST_SKIP();
    Bytes bytes(1 << 20, world.rank() == 0 ? 'x' : 0);
    if (world.rank() == 0) {
      Transfer transfer;
      start_send(world, transfer, {1, 0}, buffer_of(bytes));
      received.wait(false);
      return wait(world, transfer);
    }
    Status status{};
    receive(world, {0, 0}, buffer_of(bytes), status);
    received = true;
    received.notify_all();
    EXPECT_EQ(bytes, Bytes(1 << 20, 'x'));
    EXPECT_EQ(process.counters().single_copies, 1U);
  });
}

constexpr std::int64_t kLongBytes = kLocalEagerBytes + transport::kMaxPayloadBytes;

// Sends one long message, whose offer and head are in the ring before the receiver looks. Returns
// how many frames it took.
std::uint64_t frames_of_long_message(SingleCopy policy, std::int64_t room_bytes, bool is_posted) {
  Settings settings;
  settings.single_copy = policy;
  Bytes message(kLongBytes);
  for (std::size_t at = 0; at < message.size(); ++at) message[at] = static_cast<char>(at % 127);
  std::atomic<int> stage{0};
  std::uint64_t frames = 0;
  const auto body = [&](world::Process& process, group::Comm& world) {
    while (process.counters().frames_sent <= transport::shm::kFramesBeforeRing + 1) meet(world);
    Transfer transfer;
    if (world.rank() == 0) {
      const std::uint64_t frames_before = process.counters().frames_sent;
      while (stage < 1) std::this_thread::yield();
      start_send(world, transfer, {1, 0}, buffer_of(message));
      for (stage = 2; policy == SingleCopy::kAuto && stage < 3;) std::this_thread::yield();
      wait(world, transfer);
      frames = process.counters().frames_sent - frames_before;
      return;
    }
    Bytes room(kLongBytes, -1);
    for (stage = 1; stage < 2;) std::this_thread::yield();
    while (!is_posted && process.engine().poll()) {
    }
    start_receive(world, transfer, {0, 0}, datatype::Buffer::bytes(room.data(), room_bytes));
    const transport::shm::Host& host = process.engine().host();
    if (!host.peer_memory().can_reach(host.presence(0).whereabouts)) stage = 3;
    wait(world, transfer);
    stage = 3;
    Bytes expected(message.begin(), message.begin() + room_bytes);
    expected.resize(kLongBytes, -1);
    EXPECT_EQ(room, expected);
    if (room_bytes < kLongBytes) {
      EXPECT_THROW(transfer.throw_if_failed(), Error);
    }
  };
  testing::run_ranks(2, settings, body, 2);  // a crowded host sends no heads
  return frames;
}

TEST(Endpoint, APostedReceiveKeepsTheHeadOfALongMessage) {
  EXPECT_EQ(frames_of_long_message(SingleCopy::kNever, kLongBytes, true), 6);
}

TEST(Endpoint, AHeadThatComesBeforeItsReceiveIsSentAgain) {
  EXPECT_EQ(frames_of_long_message(SingleCopy::kNever, kLongBytes, false), 10);
}

TEST(Endpoint, AHeadNeverPassesTheEndOfAShortBuffer) {
  EXPECT_EQ(frames_of_long_message(SingleCopy::kNever, 100, true), 6);
  EXPECT_EQ(frames_of_long_message(SingleCopy::kNever, kHeadBytes + 1, true), 6);
}

TEST(Endpoint, AMessageWithAHeadArrivesWhileItsSenderIsAway) {
  EXPECT_LE(frames_of_long_message(SingleCopy::kAuto, kLongBytes, true), 6);
}

TEST(Endpoint, ExchangesOfEverySizeArriveWholeEvenIfTheyComeEarly) {
  const auto body = [&](world::Process& process, group::Comm& world) {
    const int peer = 1 - world.rank();
    const auto message_of = [](int rank, std::int64_t size_bytes) {
      Bytes bytes(size_bytes);
      for (std::int64_t at = 0; at < size_bytes; at += 61)
        bytes[at] = static_cast<char>((at + size_bytes + rank) % 127);
      return bytes;
    };
    for (int round = 0; round < 4; ++round) {
      for (const std::int64_t edge : {kWholeBytes, transport::kMaxPayloadBytes, kEagerBytes,
                                      kLocalEagerBytes, 3 * kLocalEagerBytes}) {
        for (std::int64_t size_bytes = edge - 1; size_bytes <= edge + 1; ++size_bytes) {
          Bytes mine = message_of(world.rank(), size_bytes);
          Bytes room(size_bytes);
          Status status{};
          while (round % 2 == 1 && process.engine().poll()) {
          }
          send_and_receive(world, {peer, 0}, buffer_of(mine), {peer, 0}, buffer_of(room), status);
          EXPECT_EQ(status.size_bytes, size_bytes);
          EXPECT_TRUE(room == message_of(peer, size_bytes)) << size_bytes;
        }
      }
    }
  };
  testing::run_ranks(2, Settings(), body, 2);
}

TEST(Endpoint, AVeryLongSendArrivesWholeWhileItsReceiverSendsToo) {
  constexpr int kAnswers = 8;
  const auto body = [&](world::Process&, group::Comm& world) {
    Bytes message(4 << 20);
    for (std::size_t at = 0; at < message.size(); at += 61)
      message[at] = static_cast<char>(at % 127);
    Bytes answer(2 * kWholeBytes);
    Status status{};
    for (int round = 0; round < 6; ++round) {
      if (world.rank() == 0) {
        send(world, {1, 0}, buffer_of(message));
        for (int count = 0; count < kAnswers; ++count)
          receive(world, {1, 0}, buffer_of(answer), status);
        continue;
      }
      Bytes room(message.size());
      Transfer transfer;
      probe(world, {0, 0});
      start_receive(world, transfer, {0, 0}, buffer_of(room));
      for (int count = 0; count < kAnswers; ++count) send(world, {0, 0}, buffer_of(answer));
      wait(world, transfer);
      EXPECT_TRUE(room == message);
    }
  };
  testing::run_ranks(2, Settings(), body, 2);
}

TEST(Endpoint, AnExchangeWithItselfOvertakesNoMessageAndNoReceive) {
  testing::run_ranks(1, [&](world::Process&, group::Comm& world) {
    Bytes earlier(kLocalEagerBytes, 'a');
    Bytes later(10, 'b');
    Bytes room(kLocalEagerBytes);
    Status status{};
    const auto exchange = [&](Bytes& data) {
      send_and_receive(world, {0, 5}, buffer_of(data), {0, 5}, buffer_of(room), status);
      return Bytes(room.begin(), room.begin() + status.size_bytes);
    };
    Bytes nothing;
    EXPECT_EQ(exchange(nothing), nothing);
    EXPECT_EQ(exchange(later), later);
    EXPECT_EQ(status.tag, 5);

    send(world, {0, 5}, buffer_of(earlier));
    EXPECT_TRUE(exchange(later) == earlier);
    receive(world, {0, 5}, buffer_of(room), status);
    EXPECT_EQ(status.size_bytes, 10);

    Transfer first;
    Bytes first_room(later.size());
    start_receive(world, first, {kAnySource, kAnyTag}, buffer_of(first_room));
    EXPECT_FALSE(Endpoint::of(world).try_pass_to_self(buffer_of(later), buffer_of(room)));
    send(world, {0, 5}, buffer_of(later));
    EXPECT_EQ(first_room, later);
  });
}

TEST(SpareArrivals, GivesTheMemoryOfALongOneToAnotherOfMuchTheSameSize) {
  SpareArrivals spares;
  const Envelope envelope(0, 1, 2);
  Arrival::Owner first = spares.make(1, 1, envelope, kEagerBytes);
  const Arrival* place = first.get();
  first->filled_bytes = kEagerBytes;
  spares.keep(std::move(first));
  EXPECT_NE(spares.make(1, 2, envelope, kEagerBytes + 1).get(), place);
  EXPECT_NE(spares.make(1, 3, envelope, kEagerBytes / 2).get(), place);
  const Arrival::Owner again = spares.make(1, 4, envelope, kEagerBytes - 1);
  EXPECT_EQ(again.get(), place);
  EXPECT_EQ(again->status().size_bytes, kEagerBytes - 1);
  EXPECT_EQ(again->filled_bytes, 0);
}

TEST(Endpoint, LongSendsToASilentPeerLeaveRoomForAShortOne) {
  constexpr int kLongSends = 20;
  std::atomic<int> stage{0};
  testing::run_ranks(2, [&](world::Process& process, group::Comm& world) {
    while (process.counters().frames_sent <= transport::shm::kFramesBeforeRing + 1) meet(world);
    Bytes bytes(kLongBytes);
    if (world.rank() == 1) {
      for (stage = 1; stage < 2;) std::this_thread::yield();
      Status status{};
      for (int count = 0; count < kLongSends; ++count)
        receive(world, {0, 0}, buffer_of(bytes), status);
      return;
    }
    while (stage < 1) std::this_thread::yield();
    std::vector<Transfer> sends(kLongSends);
    for (Transfer& each : sends) start_send(world, each, {1, 0}, buffer_of(bytes));
    EXPECT_TRUE(try_send(world, {1, 1}, datatype::Buffer::bytes(bytes.data(), 1000)));
    stage = 2;
    for (Transfer& each : sends) wait(world, each);
  });
}

TEST(Endpoint, AReceiveTakesOverAMessageThatIsHalfParked) {
  std::atomic<int> last_tag{-1};
  std::atomic<bool> receiving{false};
  testing::run_ranks(2, [&](world::Process& process, group::Comm& world) {
    Bytes bytes(kEagerBytes - 10'000, world.rank() == 0 ? 'x' : 0);
    Transfer transfer;
    if (world.rank() == 0) {
      // Until the queue fills up in the middle of one.
      int tag = -1;
      do {
        transfer.reset();
        start_send(world, transfer, {1, ++tag}, buffer_of(bytes));
      } while (transfer.done());
      last_tag = tag;
      while (!receiving) std::this_thread::yield();
    } else {
      while (last_tag < 0) std::this_thread::yield();
      while (process.engine().poll()) {
      }
      start_receive(world, transfer, {0, last_tag}, buffer_of(bytes));
      EXPECT_EQ(bytes.front(), 'x');
      EXPECT_FALSE(transfer.done());
      receiving = true;
    }
    wait(world, transfer);
    EXPECT_EQ(bytes, Bytes(bytes.size(), 'x'));
  });
}

TEST(Endpoint, ASendThatFindsNoRoomCanBeCancelledAlone) {
  std::atomic<bool> cancelled{false};
  testing::run_ranks(2, [&](world::Process&, group::Comm& world) {
    Bytes bytes(8);
    if (world.rank() == 1) {
      cancelled.wait(false);
      meet(world);
      EXPECT_TRUE(try_probe(world, {0, 0}));
      EXPECT_FALSE(try_probe(world, {0, 1}));
      return;
    }
    while (try_send(world, {1, 0}, buffer_of(bytes))) {
    }
    Transfer transfer;
    start_send(world, transfer, {1, 1}, buffer_of(bytes));
    Endpoint::of(world).cancel(transfer);
    EXPECT_TRUE(transfer.done() && transfer.cancelled());
    cancelled = true;
    cancelled.notify_all();
    meet(world);
  });
}

TEST(Endpoint, CancellingDoesNotWaitForAPeerThatHasEnded) {
  std::atomic<bool> cancelled{false};
  testing::run_ranks(2, [&](world::Process& process, group::Comm& world) {
    if (world.rank() == 1) {
      process.announce_exit();
      return cancelled.wait(false);
    }
    for (const SendMode mode : {SendMode::kStandard, SendMode::kSynchronous}) {
      Transfer transfer;
      start_send(world, transfer, {1, 0}, {}, mode);
      Endpoint::of(world).cancel(transfer);
      wait(world, transfer);
      EXPECT_EQ(transfer.cancelled(), mode == SendMode::kSynchronous);
    }
    cancelled = true;
    cancelled.notify_all();
  });
}

TEST(Endpoint, AShortMessageCrossesTheNetworkWhileItsSenderIsAway) {
  std::atomic<bool> received{false};
  const auto on_rank = [&](world::Process&, group::Comm& world) {
    Bytes bytes(100, world.rank() == 0 ? 'x' : 0);
    if (world.rank() == 0) {
      send(world, {1, 0}, buffer_of(bytes));  // there is no connection yet
      return received.wait(false);
    }
    Status status{};
    receive(world, {0, 0}, buffer_of(bytes), status);
    EXPECT_EQ(bytes, Bytes(100, 'x'));
    received = true;
    received.notify_all();
  };
  testing::run_ranks_on(control::Hosts({0, 1}), 2, Settings(), on_rank);
}

TEST(Endpoint, CountsBalanceOnceNothingIsInFlight) {
  Counters counters[2];
  testing::run_ranks(2, [&](world::Process& process, group::Comm& world) {
    Status status{};
    for (const int size : {8, 20'000, 200'000}) {
      Bytes bytes(size);
      for (int turn = 0; turn < 40; ++turn) {
        if (turn % 2 == world.rank()) {
          send(world, {1 - world.rank(), 0}, buffer_of(bytes));
        } else {
          receive(world, {1 - world.rank(), 0}, buffer_of(bytes), status);
        }
      }
    }
    counters[world.rank()] = process.counters();
  });
  // The frames of the test's closing barrier are sent later, but may have been seen already.
  for (const int rank : {0, 1}) {
    EXPECT_LE(counters[rank].frames_received - counters[1 - rank].frames_sent, 1U);
    EXPECT_EQ(counters[rank].rings, 1U);
  }
}

}  // namespace
}  // namespace weft::p2p
