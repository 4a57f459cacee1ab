#include "transport/tcp/outbox.h"

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <random>
#include <vector>

namespace weft::transport::tcp {
namespace {

TEST(Outbox, GivesEachByteAtItsPositionThroughShortWritesAndRewinds) {
  std::mt19937 random(1);
  const auto up_to = [&](std::int64_t most) { return std::int64_t(random() % (most + 1)); };
  std::vector<std::byte> stream(1 << 22);
  for (std::byte& byte : stream) byte = static_cast<std::byte>(random());

  Outbox outbox;
  while (outbox.confirmed() < std::ssize(stream)) {
    const std::int64_t end = outbox.end();
    const std::int64_t length = std::min(up_to(1 << up_to(15)), std::ssize(stream) - end);
    if (length > 0 && up_to(3) == 0) {
      outbox.append_lent(&stream[end], length);
      if (up_to(1) == 0) outbox.copy_last_lent();
    } else if (length > 0) {
      std::copy_n(&stream[end], length, outbox.append(length));
    }
    std::array<iovec, 3> pieces{};
    for (const iovec& piece : std::span(pieces).first(outbox.unwritten(pieces))) {
      const std::size_t taken = up_to(3) == 0 ? up_to(std::int64_t(piece.iov_len)) : piece.iov_len;
      ASSERT_EQ(std::memcmp(piece.iov_base, &stream[outbox.written()], taken), 0);
      outbox.mark_written(std::int64_t(taken));
      if (taken < piece.iov_len) break;
    }
    const std::int64_t received = outbox.confirmed() + up_to(outbox.written() - outbox.confirmed());
    up_to(9) == 0 ? outbox.rewind_to(received) : outbox.confirm(received);
  }
  EXPECT_EQ(outbox.copied_bytes(), 0);
}

TEST(Outbox, GivesWhatIsSetApartByItselfAndFromWhereAWriteStopped) {
  const std::array<std::byte, 100> lent{};
  std::array<iovec, 3> pieces{};
  Outbox outbox;
  std::fill_n(outbox.append(8), 8, std::byte{});
  outbox.append_lent(lent.data(), lent.size());
  outbox.set_last_apart();
  outbox.append_lent(lent.data(), 10);
  EXPECT_EQ(outbox.unwritten(pieces), 1U);
  EXPECT_TRUE(outbox.unwritten_apart().empty());
  outbox.mark_written(8 + 30);
  EXPECT_EQ(outbox.unwritten_apart().data(), &lent[30]);
  EXPECT_EQ(outbox.unwritten_apart().size(), 70U);
  outbox.mark_written(70);
  EXPECT_TRUE(outbox.unwritten_apart().empty());
}

}  // namespace
}  // namespace weft::transport::tcp
