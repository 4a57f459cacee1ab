#include "progress/routine.h"

#include <gtest/gtest.h>

#include <thread>

#include "support/ranks.h"

namespace weft::progress {
namespace {

struct Context {
  Routine& routine() const { return *owner; }
  Routine* owner;
};

Task count_down(Context context, int depth, int* calls) {
  ++*calls;
  if (depth > 0) co_await count_down(context, depth - 1, calls);
}

Task repeat(Context context, int times, int* calls) {
  for (int time = 0; time < times; ++time) co_await count_down(context, 0, calls);
}

Task await_request(Context context, Request* request, bool* went_on) {
  context.routine().expect(*request);
  co_await context.routine().settled();
  *went_on = true;
}

Task fail_while_expecting(Context context, Request* request) {
  context.routine().expect(*request);
  fail(ErrorClass::kArg, "broken");
  co_return;
}

Task call_failing(Context context, Request* request, bool* went_on) {
  co_await fail_while_expecting(context, request);
  *went_on = true;
}

template <typename Body>
void with_routine(Body body) {
  testing::run_ranks(1, [&](world::Process& process, group::Comm& world) {
    Routine routine(world.lane());
    body(process.engine(), routine, Context{&routine});
  });
}

TEST(Routine, RunsDeepAndLongTasksWithoutGrowingTheStack) {
  with_routine([](Engine&, Routine& routine, Context context) {
    int calls = 0;
    routine.start(count_down(context, 100'000, &calls));
    EXPECT_TRUE(routine.done());
    routine.start(repeat(context, 100'000, &calls));
    EXPECT_TRUE(routine.done());
    EXPECT_EQ(calls, 200'001);
  });
}

TEST(Routine, GoesOnInThePollAfterItsRequestIsDone) {
  with_routine([](Engine& engine, Routine& routine, Context context) {
    Request request;
    bool went_on = false;
    routine.start(await_request(context, &request, &went_on));
    EXPECT_FALSE(engine.poll());
    routine.lane().finish(request);
    EXPECT_FALSE(went_on || routine.done());
    EXPECT_TRUE(engine.poll());
    EXPECT_TRUE(went_on && routine.done());
  });
}

TEST(Routine, AnExceptionEndsEveryTaskButOutlastsItsRequests) {
  with_routine([](Engine& engine, Routine& routine, Context context) {
    Request request;
    bool went_on = false;
    routine.start(call_failing(context, &request, &went_on));
    EXPECT_FALSE(routine.done());
    routine.lane().finish(request);
    engine.poll();
    ASSERT_TRUE(routine.done());
    EXPECT_FALSE(went_on);
    EXPECT_EQ(routine.failure()->error_class(), ErrorClass::kArg);
    EXPECT_STREQ(routine.failure()->what(), "broken");
  });
}

TEST(Engine, AThreadThatCompletesARequestWakesItsSleepingWaiter) {
  with_routine([](Engine& engine, Routine& routine, Context context) {
    engine.enable_threads();
    Request request;
    bool went_on = false;
    routine.start(await_request(context, &request, &went_on));
    const std::uint32_t ticket = engine.bell().arm();
    const std::jthread other([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      routine.lane().finish(request);
    });
    engine.wait(routine.lane(), {"a test"}, [&] { return routine.done(); });
    EXPECT_TRUE(went_on);
    EXPECT_TRUE(engine.bell().rang_since(ticket));
  });
}

}  // namespace
}  // namespace weft::progress
