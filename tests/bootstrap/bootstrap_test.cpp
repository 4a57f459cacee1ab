#include "bootstrap/bootstrap.h"

#include <gtest/gtest.h>
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <future>
#include <thread>

#include "base/error.h"
#include "base/version.h"
#include "control/channel.h"
#include "control/shared_file.h"

namespace weft::bootstrap {
namespace {

// Plays the agent to a process that is told that it is rank 2.
class Connect : public testing::Test {
 protected:
  void SetUp() override { unsetenv(control::kContactVariable); }
  void TearDown() override { unsetenv(control::kContactVariable); }

  std::unique_ptr<Bootstrap> connect_and_get(std::optional<control::Message> answer) {
    setenv(control::kContactVariable, control::Contact{listener.name(), 2}.to_text().c_str(), 1);
    auto result = std::async(std::launch::async, connect);
    wait_for(listener.descriptor());
    channel = listener.try_accept();
    wait_for(channel.descriptor());
    hello = std::get<control::Hello>(channel.receive().message.value());
    if (answer) {
      EXPECT_TRUE(channel.send(*answer, std::vector{file.get()}));
    } else {
      channel = {};
    }
    return result.get();
  }

  static void wait_for(int descriptor) {
    pollfd readable{descriptor, POLLIN};
    ASSERT_EQ(poll(&readable, 1, 10'000), 1);
  }

  template <typename Action>
  static std::string error_of(const Action& action) {
    try {
      action();
    } catch (const Error& error) {
      return error.what();
    }
    return "no error";
  }

  control::Listener listener;
  control::Channel channel;
  control::Hello hello;
  Descriptor file = control::make_shared_file();
};

TEST_F(Connect, IsASingletonWithoutALauncher) {
  const auto self = connect();
  EXPECT_EQ(self->identity().rank, 0);
  EXPECT_EQ(self->identity().size, 1);
  EXPECT_EQ(self->identity().launcher_pid, 0);
  EXPECT_EQ(lseek(self->take_shared_file().get(), 0, SEEK_END), 0);
}

TEST_F(Connect, StatesItsVersionAndTakesItsIdentity) {
  ASSERT_TRUE(write_all(file.get(), "123"));
  const auto self = connect_and_get(control::Welcome{4, 1, 3});
  EXPECT_EQ(std::tuple(hello.protocol, hello.rank, hello.release),
            std::tuple(control::kProtocol, 2, version()));
  const Identity& who = self->identity();
  EXPECT_EQ(std::tuple(who.rank, who.size, who.app_number, who.usable_cpus, who.launcher_pid),
            std::tuple(2, 4, 1, 3, getpid()));
  EXPECT_EQ(lseek(self->take_shared_file().get(), 0, SEEK_END), 3);
}

TEST_F(Connect, ReportsEachChangeOfUse) {
  const auto self = connect_and_get(control::Welcome{4, 0, 1});
  for (const bool in_use : {true, false, false, true}) self->set_in_use(in_use);
  EXPECT_EQ(std::get<control::InUse>(channel.receive().message.value()).in_use, 0);
  EXPECT_EQ(std::get<control::InUse>(channel.receive().message.value()).in_use, 1);
  EXPECT_FALSE(channel.receive().message);
}

TEST_F(Connect, IsASingletonWhenTheRankIsTaken) {
  EXPECT_EQ(connect_and_get(control::Taken{})->identity().size, 1);
}

TEST_F(Connect, FailsWhenTheLauncherHangsUp) {
  EXPECT_TRUE(error_of([&] {
                connect_and_get(std::nullopt);
              }).starts_with("mpirun did not accept this process as rank 2"));
}

TEST_F(Connect, FailsWhenTheLauncherIsGone) {
  const control::Contact contact{control::Listener().name(), 5};
  setenv(control::kContactVariable, contact.to_text().c_str(), 1);
  EXPECT_TRUE(error_of(connect).starts_with("rank 5 cannot reach the mpirun"));
}

TEST_F(Connect, FailsOnAContactThatMakesNoSense) {
  setenv(control::kContactVariable, "nonsense", 1);
  EXPECT_TRUE(error_of(connect).starts_with("WEFT_CONTROL is \"nonsense\""));
}

[[noreturn]] void abort_while_a_thread_holds_stdout() {
  alarm(20);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::fputs("unflushed ", stdout);
  std::promise<void> locked;
  std::thread([&] {
    flockfile(stdout);
    locked.set_value();
    pause();
  }).detach();
  locked.get_future().wait();
  connect()->abort_job(512, "rank 0 gave up");
  std::abort();
}

TEST_F(Connect, AbortFlushesPastAnotherThreadsLock) {
#ifdef __SANITIZE_THREAD__
  // It lets no forked child start a thread. This style runs the program anew, which qemu cannot.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
#endif
  EXPECT_EXIT(abort_while_a_thread_holds_stdout(), testing::ExitedWithCode(1),
              "unflushed weft: rank 0 gave up\n");
}

}  // namespace
}  // namespace weft::bootstrap
