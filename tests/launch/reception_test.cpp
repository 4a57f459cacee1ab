#include "launch/reception/reception.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "control/rendezvous.h"
#include "control/wire.h"
#include "launch/reception/running_job.h"
#include "launch/watch_set.h"

namespace weft::launch {
namespace {

// This process as a job, served by a thread.
class ReceptionTest : public testing::Test {
 protected:
  ReceptionTest() {
    reception_.offer("echo", [](std::string_view body, const Asker& asker) {
      asker.print(std::string(body));
      asker.finish({7, "done"});
    });
    reception_.offer("refuse", [](std::string_view, const Asker&) { throw Failure(3, "no"); });
    server_ = std::thread([this] {
      for (; !is_done_; reception_.serve()) {
        std::vector<pollfd> waits;
        Milliseconds deadline = from_now(5);
        reception_.add_waits(waits, deadline);
        wait_for(waits, deadline);
      }
    });
  }
  ~ReceptionTest() override {
    is_done_ = true;
    server_.join();
  }

  static RunningJob asked(const JobRequest& request) {
    RunningJob job = RunningJob::find(std::to_string(getpid()));
    job.ask(request);
    return job;
  }

 private:
  Reception reception_{getpid()};
  std::atomic<bool> is_done_ = false;
  std::thread server_;
};

template <typename Step>
std::string failure_of(const Step& step) {
  try {
    step();
  } catch (const Failure& failure) {
    return failure.text;
  }
  return "";
}

TEST_F(ReceptionTest, AnswersPastCallersThatAreSilentOrDoNotRead) {
  const std::string body(1 << 20, 'x');
  Line deaf(std::move(control::find_listeners("mpirun-" + std::to_string(getpid())).at(0).channel));
  deaf.send(control::to_wire(JobRequest{"echo", body}));
  while (deaf.is_sending()) deaf.exchange();
  EXPECT_EQ(asked({"echo", "short"}).next_reply().text, "short");

  std::vector<RunningJob> silent;
  while (silent.size() < 40) silent.push_back(RunningJob::find(std::to_string(getpid())));
  RunningJob job = asked({"echo", body});
  EXPECT_TRUE(job.next_reply().text == body);
  const JobReply end = job.next_reply();
  EXPECT_EQ(end.kind, JobReply::Kind::kEnd);
  EXPECT_EQ(end.status, 7);
}

TEST_F(ReceptionTest, AnErrorEndsOnlyTheCommand) {
  EXPECT_EQ(asked({"refuse"}).next_reply().status, 3);
  EXPECT_EQ(asked({"dance"}).next_reply().text, "this job does not take the command \"dance\"");
}

TEST(RunningJob, SaysWhyItReachesNoJob) {
  const std::string own = std::to_string(getpid());
  const auto find = [&](std::string_view job) {
    return failure_of([&] { RunningJob::find(job); });
  };
  EXPECT_TRUE(find("12x").starts_with("\"12x\" is not a job"));
  EXPECT_TRUE(find(own).starts_with("process " + own + " is not an mpirun of yours"));

  const control::Listener old = control::listen_as("mpirun-" + own);
  RunningJob job = RunningJob::find(own);
  std::string greeting = greeting_bytes();
  greeting.insert(greeting.size() - 1, " of old");
  ASSERT_TRUE(write_all(old.try_accept().descriptor(), greeting));
  EXPECT_NE(failure_of([&] { job.next_reply(); }).find("of old, but this command is from"),
            std::string::npos);

  const control::Listener twin = control::listen_as("mpirun-" + own);
  EXPECT_TRUE(find(own).starts_with("you have 2 jobs"));
}

}  // namespace
}  // namespace weft::launch
