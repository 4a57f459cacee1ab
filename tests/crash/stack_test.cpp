#include <gtest/gtest.h>

#include <csignal>

#include "control/wire.h"
#include "diagnose/stack/capture.h"
#include "diagnose/stack/names.h"
#include "diagnose/stack/symbolizer.h"

namespace weft::diagnose {
namespace {

RawStack taken;
int inner_line = 0;

[[gnu::always_inline]] inline void inlined_step() {
  capture(taken);
  inner_line = __LINE__ - 1;
}

TEST(Stack, NamesFunctionsLinesAndInlinedCalls) {
  inlined_step();
  const int outer_line = __LINE__ - 1;
  Symbolizer symbolizer;
  const std::vector<Place> places = symbolizer.backtrace(locate(taken.addresses()));
  ASSERT_GE(places.size(), 3U);
  EXPECT_EQ(to_text(places[0]),
            "stack_test.cpp:" + std::to_string(inner_line) + " in inlined_step");
  EXPECT_EQ(places[1].line, outer_line);
  EXPECT_TRUE(places[1].function.ends_with("TestBody")) << places[1].function;
  EXPECT_EQ(places.back().function, "main");
}

TEST(Stack, ASignalHandlerSeesTheInterruptedCode) {
  const auto before = std::signal(SIGUSR1, [](int) { capture_interrupted(taken); });
  std::raise(SIGUSR1);
  const int line = __LINE__ - 1;
  std::signal(SIGUSR1, before);
  Symbolizer symbolizer;
  for (const Place& place : symbolizer.backtrace(locate(taken.addresses()))) {
    if (!place.file.ends_with("stack_test.cpp")) continue;
    EXPECT_EQ(place.line, line);
    return;
  }
  FAIL() << "the test's own frame is missing";
}

TEST(Stack, IsWrittenWholeOrNotAtAll) {
  capture(taken);
  const std::string whole = control::to_wire(locate(taken.addresses()));
  std::string room(whole.size(), '\0');
  EXPECT_EQ(write_located(taken.addresses(), room), whole.size());
  EXPECT_EQ(room, whole);
  room.pop_back();
  EXPECT_EQ(write_located(taken.addresses(), room), 0U);
}

TEST(Stack, NonsenseGivesAddresses) {
  const control::Stack stack{{"/no/such/file", "/dev/null"}, {{0, 16}, {1, 1}, {7, 32}, {-1, 48}}};
  Symbolizer symbolizer;
  std::string text;
  for (const Place& place : symbolizer.backtrace(stack)) text += to_text(place) + " ";
  EXPECT_EQ(text, "file+0x10 null+0x1 0x20 0x30 ");
  EXPECT_EQ(symbolizer.call_site({}), CallSite{});
}

TEST(Names, LoseSignaturesAndSuffixes) {
  EXPECT_EQ(readable_name("_ZNK4grid4Halo4swapEPFviE.cold"), "grid::Halo::swap");
  EXPECT_EQ(readable_name("_Z3sumIiET_S0_"), "sum<int>");
  EXPECT_EQ(readable_name("_ZN1AclEi"), "A::operator()");
  EXPECT_EQ(readable_name("__solver_MOD_step"), "step");
  EXPECT_EQ(readable_name("_Zbroken"), "_Zbroken");
}

TEST(Names, TellCallsAndWeftsLibraries) {
  EXPECT_EQ(call_name("PMPI_Send"), "MPI_Send");
  EXPECT_EQ(call_name("pshmem_fence"), "shmem_fence");
  EXPECT_EQ(call_name("weft_short_Recv"), "MPI_Recv");
  EXPECT_EQ(call_name("MPI_SEND"), "");
  EXPECT_TRUE(is_weft_library("/opt/lib/weft/mpich/libmpi.so.12"));
  EXPECT_FALSE(is_weft_library("/usr/lib/libmpiP.so"));
  EXPECT_FALSE(is_weft_library("/home/libweft.so/solver"));
}

}  // namespace
}  // namespace weft::diagnose
