#include "transport/shm/queue.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <functional>
#include <map>
#include <memory>
#include <random>
#include <thread>
#include <vector>

#include "control/shared_file.h"
#include "transport/shm/port.h"

namespace weft::transport::shm {
namespace {

using datatype::ConstBuffer;

std::vector<std::byte> payload_for(std::uint64_t number, std::int64_t length) {
  std::vector<std::byte> bytes(length);
  for (std::int64_t at = 0; at < length; at += 7) bytes[at] = static_cast<std::byte>(number + at);
  return bytes;
}

TEST(Position, AShortPayloadTakesNoData) {
  EXPECT_EQ(Position().after(kInlineBytes).bytes, 0U);
  EXPECT_EQ(Position().after(kInlineBytes + 1).bytes, kLineBytes);
}

TEST(Position, APayloadSkipsTheEndEvenWhereTheCountersWrap) {
  constexpr std::uint32_t kLong = kLongPayloadBytes;
  const Position near_end{UINT32_MAX, UINT32_MAX - kLong + 1};
  EXPECT_EQ(near_end.after(kLong, true).payload_offset(kLong), kQueueDataBytes - kLong);
  const Position skipped = near_end.after(kLong + 1, true);
  EXPECT_EQ(skipped.slots, 0U);
  EXPECT_EQ(skipped.payload_offset(kLong + 1), 0U);
  EXPECT_TRUE(skipped.fits_after(near_end));
}

TEST(Position, OnlyALongPayloadInAWideRingGoesBeyondTheFirstPart) {
  const Position near_end{0, kFirstPartBytes - kLineBytes};
  EXPECT_EQ(near_end.after(kLineBytes).payload_offset(kLineBytes), near_end.bytes);
  EXPECT_EQ(near_end.after(kLongPayloadBytes).payload_offset(kLongPayloadBytes), 0U);
  EXPECT_EQ(near_end.after(kLongPayloadBytes, true).payload_offset(kLongPayloadBytes),
            near_end.bytes);
  for (const Position from : {near_end, Position{0, kFirstPartBytes + kLineBytes}}) {
    const Position skipped = from.after(kLongPayloadBytes - 1, true);
    EXPECT_EQ(skipped.payload_offset(kLongPayloadBytes - 1), 0U);
    EXPECT_TRUE(skipped.fits_after(from));
  }
}

TEST(Queue, RefusesAClaimWhenFullAndGivesCreditInBatches) {
  const auto queue = std::make_unique<Queue>();
  Reader reader(*queue);
  Copier copier;
  EXPECT_EQ(reader.peek(), nullptr);
  Position end;
  for (std::uint32_t number = 0; number < kQueueSlots; ++number) {
    ASSERT_TRUE(queue->try_claim(0, end));
    queue->write(end, 3, 1, {number, 0}, {}, 0, 0, copier);
  }
  EXPECT_FALSE(queue->try_claim(0, end));

  queue->starved = 0b1000;
  std::uint32_t consumed = 0;
  for (std::uint64_t starved = 0; starved == 0; ++consumed) {
    EXPECT_FALSE(queue->try_claim(0, end));
    ASSERT_EQ(reader.peek()->label.first, consumed);
    starved = reader.consume(*reader.peek());
  }
  EXPECT_LT(consumed, kQueueSlots / 2);
  EXPECT_TRUE(queue->try_claim(0, end));
}

TEST(Queue, AnIdleReaderAlwaysLeavesRoomForTheLongestFrame) {
  const auto queue = std::make_unique<Queue>();
  Reader reader(*queue);
  Copier copier;
  std::mt19937 random(1);
  const std::vector<std::byte> bytes(kMaxPayloadBytes);
  // More frames than a stamp can count.
  for (int number = 0; number < 70'000; ++number) {
    const std::uint32_t length = random() % 8 == 0 ? kMaxPayloadBytes : random() % 3000;
    Position end;
    ASSERT_TRUE(queue->try_claim(length, end));
    ASSERT_EQ(reader.peek(), nullptr);
    queue->write(end, 0, 0, {}, ConstBuffer::bytes(bytes.data(), length), 0, length, copier);
    ASSERT_EQ(reader.payload(*reader.peek()) == reader.peek()->payload, length <= kInlineBytes);
    ASSERT_EQ(reader.consume(*reader.peek()), 0U);
  }
}

// Rank 0, which checks that each writer's frames come whole and in order.
struct CheckingSink {
  bool deliver(const Frame& frame) {
    if (before_reading) before_reading();
    EXPECT_EQ(frame.label.first, counts[frame.from]++);
    EXPECT_EQ(std::vector(frame.payload, frame.payload + frame.length),
              payload_for(frame.label.first, static_cast<std::int64_t>(frame.label.second)));
    ++total;
    last_place = frame.payload;
    return true;
  }
  Link& local_link(PeerId peer) { return links.try_emplace(peer, host, 0, peer).first->second; }

  const Host& host;
  std::vector<std::uint64_t> counts = std::vector<std::uint64_t>(host.size());
  std::map<PeerId, Link> links;
  std::uint64_t total = 0;
  const std::byte* last_place = nullptr;
  std::function<void()> before_reading;
};

TEST(Link, KeepsOrderWhenWritersMoveToRingsAndWhenNoRingIsLeft) {
  constexpr int kRanks = kMaxRingsPolled + 4;
  constexpr std::uint64_t kFrames = 2 * kQueueSlots;
  const Settings settings;
  Segment segment(control::make_shared_file(), Host::fixed_bytes(kRanks));
  const Host host(segment, 0, kRanks, 0, settings);
  Port port(host, 0);
  CheckingSink sink{host};

  std::vector<std::jthread> writers;
  for (int rank = 1; rank < kRanks; ++rank) {
    writers.emplace_back([&, rank] {
      const Host writer(segment, rank, kRanks, 0, settings);
      Link link(writer, 0, 0);
      std::mt19937 random(rank);
      for (std::uint64_t number = 0; number < kFrames; ++number) {
        const std::uint64_t length = random() % (random() % 16 == 0 ? kMaxPayloadBytes + 1 : 80);
        const auto bytes = payload_for(number, static_cast<std::int64_t>(length));
        const auto data = ConstBuffer::bytes(bytes.data(), std::ssize(bytes));
        while (!link.try_send(0, {number, length}, data, 0, data.size_bytes))
          std::this_thread::yield();
      }
    });
  }
  while (sink.total < kFrames * (kRanks - 1)) {
    if (!port.poll(sink)) std::this_thread::yield();
  }
  EXPECT_EQ(sink.links.size(), kMaxRingsPolled);
}

TEST(Link, ARingWidensOnceItsReaderHasSeenALongPayload) {
  const Settings settings;
  Segment segment(control::make_shared_file(), Host::fixed_bytes(2));
  const Host host(segment, 0, 2, 0, settings);
  const Host writer(segment, 1, 2, 0, settings);
  Port port(host, 0);
  CheckingSink sink{host};
  Link link(writer, 0, 0);
  std::uint64_t sent = 0;
  const auto bytes_that_fit = [&](std::uint32_t length) {
    const std::uint64_t before = sent;
    for (;; ++sent) {
      const auto bytes = payload_for(sent, length);
      if (!link.try_send(0, {sent, length}, ConstBuffer::bytes(bytes.data(), length), 0, length))
        break;
    }
    while (sink.total < sent) port.poll(sink);
    return (sent - before) * length;
  };
  // The inbox, the cells and the ring.
  EXPECT_LE(bytes_that_fit(kLongPayloadBytes - 1), 2 * kFirstPartBytes + sizeof(Cells::Short));
  EXPECT_LE(bytes_that_fit(kLongPayloadBytes), kFirstPartBytes);
  bytes_that_fit(kLongPayloadBytes);
  EXPECT_GT(bytes_that_fit(kLongPayloadBytes), kQueueDataBytes - kFirstPartBytes);
  EXPECT_LE(bytes_that_fit(kLongPayloadBytes - 1), kFirstPartBytes);
}

// One of two ranks that send to each other.
struct End {
  End(Segment& segment, PeerId me) : host(segment, me, 2, 0, Settings()), peer(1 - me) {}

  bool try_send(std::uint32_t length) {
    const auto bytes = payload_for(sent, length);
    const auto data = ConstBuffer::bytes(bytes.data(), length);
    if (!sink.local_link(peer).try_send(0, {sent, length}, data, 0, length)) return false;
    ++sent;
    return true;
  }

  std::uint32_t most_of(std::int64_t wanted_bytes) {
    return sink.local_link(peer).most_payload_bytes(wanted_bytes);
  }

  Host host;
  PeerId peer;
  Port port{host, 0};
  CheckingSink sink{host};
  std::uint64_t sent = 0;
};

TEST(Link, AnAnswerComesInTheCellOfItsQuestion) {
  Segment segment(control::make_shared_file(), Host::fixed_bytes(2));
  End one(segment, 0);
  End other(segment, 1);
  for (const std::uint32_t length : {std::uint32_t{kMaxPayloadBytes}, Cells::kShortBytes + 1,
                                     Cells::kShortBytes, kInlineBytes + 1}) {
    for (std::uint32_t turn = 0; turn < 2 * kFramesBeforeRing; ++turn) {
      ASSERT_TRUE(one.try_send(length) && other.port.poll(other.sink));
      ASSERT_TRUE(other.try_send(length) && one.port.poll(one.sink));
    }
    EXPECT_EQ(one.sink.last_place, other.sink.last_place) << length;
  }
}

TEST(Cells, ARunHasNoGapAndStaysInOneRing) {
  constexpr std::int64_t kAll = Cells::kCount * kMaxPayloadBytes;
  Cells cells;
  EXPECT_EQ(cells.longest_run_bytes(kAll), kMaxPayloadBytes);
  cells.take_all_long(0);
  cells.take_all_long(1);
  EXPECT_EQ(cells.longest_run_bytes(2 * kAll), kAll);
  const Cell first = cells.take_for(kMaxPayloadBytes);
  EXPECT_EQ(cells.take_for(kAll - 2 * kMaxPayloadBytes), first + 1);
  cells.keep(first, kMaxPayloadBytes);
  EXPECT_EQ(cells.take_for(kMaxPayloadBytes + 1), first + Cells::kCount);
  EXPECT_EQ(cells.longest_run_bytes(kAll), kAll - 2 * kMaxPayloadBytes);
  EXPECT_EQ(cells.take_for(kMaxPayloadBytes), first);
}

TEST(Link, CellsFromThePeerMakeNoFrameTooLongForAnInbox) {
  Segment segment(control::make_shared_file(), Host::fixed_bytes(2));
  End one(segment, 0);
  End other(segment, 1);
  constexpr std::uint32_t kRunBytes = 4 * kMaxPayloadBytes;
  for (std::uint32_t turn = 0; turn < kFramesBeforeRing + 4; ++turn)
    ASSERT_TRUE(one.try_send(kMaxPayloadBytes) && other.port.poll(other.sink));
  ASSERT_EQ(one.most_of(kRunBytes), kRunBytes);
  ASSERT_TRUE(one.try_send(kRunBytes) && other.port.poll(other.sink));
  EXPECT_EQ(other.most_of(kRunBytes), kMaxPayloadBytes);
}

TEST(Link, AStreamLeavesTheCellsAloneButForAPieceThatNeedsARun) {
  Segment segment(control::make_shared_file(), Host::fixed_bytes(2));
  End one(segment, 0);
  End other(segment, 1);
  for (std::uint32_t turn = 0; turn < kFramesBeforeRing + 4; ++turn)
    ASSERT_TRUE(one.try_send(kMaxPayloadBytes) && other.port.poll(other.sink));
  const std::uint32_t held_bytes = one.most_of(kQueueDataBytes);
  const auto stream = [&](std::uint32_t length) {
    const auto bytes = payload_for(one.sent, length);
    const auto data = ConstBuffer::bytes(bytes.data(), length);
    ASSERT_TRUE(one.sink.local_link(1).try_stream(0, {one.sent++, length}, data, 0, length));
    EXPECT_TRUE(other.port.poll(other.sink));
  };
  stream(kMaxPayloadBytes);
  EXPECT_EQ(one.most_of(kQueueDataBytes), held_bytes);
  stream(4 * kMaxPayloadBytes);
  stream(kMaxPayloadBytes);
  EXPECT_EQ(one.most_of(kQueueDataBytes), held_bytes - 4 * kMaxPayloadBytes);
}

TEST(Link, APayloadInACellOutlivesAWideningDuringItsDelivery) {
  // A Segment each, since the ends of one would share their mappings.
  Descriptor file = control::make_shared_file();
  Segment others_segment(Descriptor(dup(file.get())), Host::fixed_bytes(2));
  Segment segment(std::move(file), Host::fixed_bytes(2));
  End one(segment, 0);
  End other(others_segment, 1);
  for (std::uint32_t turn = 0; turn < 2 * kFramesBeforeRing; ++turn) {
    ASSERT_TRUE(one.try_send(100) && other.port.poll(other.sink));
    ASSERT_TRUE(other.try_send(100) && one.port.poll(one.sink));
  }
  ASSERT_TRUE(one.try_send(kLongPayloadBytes) && other.port.poll(other.sink));  // asks, is granted
  ASSERT_TRUE(other.try_send(100));
  one.sink.before_reading = [&] { EXPECT_TRUE(one.try_send(kLongPayloadBytes)); };
  EXPECT_TRUE(one.port.poll(one.sink));
}

TEST(Link, NoCellIsWrittenTwiceWhenBothEndsSendInUnevenBursts) {
  constexpr std::uint64_t kFrames = 8 * kQueueSlots;
  Segment segment(control::make_shared_file(), Host::fixed_bytes(2));
  const auto run = [&](PeerId me) {
    End end(segment, me);
    std::mt19937 random(me);
    while (end.sent < kFrames || end.sink.total < kFrames) {
      for (int burst = random() % (3 * Cells::kCount); burst > 0 && end.sent < kFrames; --burst)
        end.try_send(end.most_of(random() % (random() % 2 == 0 ? 3 * kMaxPayloadBytes : 200)));
      if (!end.port.poll(end.sink)) std::this_thread::yield();
    }
  };
  const std::jthread other(run, 1);
  run(0);
}

}  // namespace
}  // namespace weft::transport::shm
