#include "transport/tcp/splice.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <vector>

namespace weft::transport::tcp {
namespace {

class Splice : public ::testing::Test {
 protected:
  void SetUp() override {
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    const Descriptor reading(ends[0]);
    const Descriptor writing(ends[1]);
    const iovec one{bytes_.data(), 1};
    if (vmsplice(writing.get(), &one, 1, 0) != 1) GTEST_SKIP() << "this sandbox forbids vmsplice";
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    near_ = Descriptor(ends[0]);
    far_ = Descriptor(ends[1]);
    std::minstd_rand random;
    std::generate(bytes_.begin(), bytes_.end(), [&] { return static_cast<std::byte>(random()); });
  }

  Descriptor near_;
  Descriptor far_;
  std::vector<std::byte> bytes_ = std::vector<std::byte>(kShortestSplicedBytes + 5);
};

TEST_F(Splice, DeliversExactlyWhatItSaysAFullSocketTook) {
  std::vector<std::byte> received(2 * bytes_.size());
  std::int64_t taken = 0;
  std::int64_t got = 0;
  while (taken < std::ssize(bytes_)) {
    const std::int64_t more = try_splice(near_, std::span(bytes_).subspan(taken));
    ASSERT_GT(more, 0);
    taken += more;
    for (ssize_t each = 0; (each = recv(far_.get(), &received[got], bytes_.size(), 0)) > 0;)
      got += each;
    ASSERT_EQ(got, taken);
  }
  received.resize(got);
  EXPECT_TRUE(received == bytes_);
}

TEST_F(Splice, KeepsItsPipeOffTheStandardDescriptors) {
  const Descriptor input(dup(STDIN_FILENO));
  close(STDIN_FILENO);
  EXPECT_EQ(try_splice(near_, bytes_), 0);
  EXPECT_EQ(dup2(input.get(), STDIN_FILENO), STDIN_FILENO);
}

TEST_F(Splice, RaisesNoSignalAtALostConnectionAndKeepsThePrograms) {
  far_ = {};
  const auto handler_before = std::signal(SIGPIPE, SIG_DFL);  // which would end this test
  EXPECT_EQ(try_splice(near_, bytes_), 0);

  sigset_t sigpipe;
  sigset_t mask;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &sigpipe, &mask);
  EXPECT_EQ(sigismember(&mask, SIGPIPE), 0);
  ASSERT_EQ(raise(SIGPIPE), 0);
  EXPECT_EQ(try_splice(near_, bytes_), 0);
  const timespec no_time{};
  EXPECT_EQ(sigtimedwait(&sigpipe, nullptr, &no_time), SIGPIPE);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  EXPECT_EQ(std::signal(SIGPIPE, handler_before), SIG_DFL);
}

}  // namespace
}  // namespace weft::transport::tcp
