#include "diagnose/profile/profile.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <random>

#include "base/error.h"
#include "base/json.h"
#include "diagnose/profile/log_reader.h"
#include "diagnose/profile/trace.h"
#include "diagnose/profile/writers.h"
#include "profile/call_sites.h"
#include "profile/profiler.h"

namespace weft::diagnose {
namespace {

constexpr profile::CallType kSend{"MPI_Send", control::CallKind::kPointToPoint, true, false};

RankProfile rank_with(int rank, std::int64_t collective_ns) {
  RankProfile profile{.rank = rank, .wall_ns = 1000, .has_finished = true};
  profile.sites.push_back({.call = "MPI_Barrier", .calls = 1, .total_ns = collective_ns});
  profile.comms.push_back({"", {.members = 7, .size = 4, .collective_ns = collective_ns}});
  return profile;
}

TEST(Profile, SharesACollectivesWaitAmongThoseThatCameLater) {
  ProfileBuilder builder;
  int rank = 0;
  for (const int time_ns : {610, 10, 110, 610}) builder.add(rank_with(rank++, time_ns));
  const Profile profile = builder.finish("", 4, true);
  std::vector<std::pair<std::int64_t, std::int64_t>> waits;
  waits.reserve(4);
  for (const RankTotals& totals : profile.ranks) {
    waits.emplace_back(totals.waiting_ns, totals.waited_for_ns);
  }
  EXPECT_EQ(waits, (decltype(waits){{600, 0}, {0, 800}, {100, 500}, {600, 0}}));
  EXPECT_EQ(profile.late_ranks(), (std::vector{&profile.ranks[1], &profile.ranks[2]}));
}

TEST(Profile, DoesNotBlameARankThatOnlyPassesOnADelay) {
  ProfileBuilder builder;
  for (int rank = 0; rank < 3; ++rank) {
    RankProfile figures = rank_with(rank, 0);
    figures.sites[0].total_ns = rank == 0 ? 0 : 500;
    if (rank > 0) figures.peers.push_back({.peer = rank - 1, .waited_ns = 500});
    builder.add(figures);
  }
  const Profile profile = builder.finish("", 4, true);
  EXPECT_EQ(profile.ranks[1].waited_for_ns, 500);
  EXPECT_EQ(profile.late_ranks(), (std::vector{profile.ranks.data()}));
  EXPECT_FALSE(profile.is_complete);
  EXPECT_NE(summary_text(profile).find("1 of the ranks gave no figures"), std::string::npos);
}

TEST(Profile, GroupsTheTrafficOfALargeJobOnItsPage) {
  Profile profile;
  profile.size = 1025;
  profile.flows = {{0, 8, 1, 10}, {7, 15, 2, 20}, {1024, 0, 1, 5}};
  EXPECT_NE(profile_page(profile).find("\"ranks_per_group\":8,\"pairs\":[\n"
                                       "  [0,8,3,30,0],\n  [1024,0,1,5,0]]"),
            std::string::npos);
}

TEST(Trace, ShiftsAHostWhoseClockIsBehind) {
  const TracePiece piece{0, "a", 1000, {{.call = "MPI_Send"}}, {{3500, 20, 0, 0, -1, 1}}};
  EXPECT_NE(TraceWriter(9000).text_of(piece).find(R"("ts":2.500,"dur":0.020)"), std::string::npos);
  EXPECT_NE(TraceWriter(500).text_of(piece).find(R"("ts":3.000,)"), std::string::npos);
}

TEST(ProfileLog, IsReadSafelyWhateverTheRankHasWrittenOverIt) {
  std::mt19937 random(1);
  Symbolizer symbolizer;
  for (int round = 0; round < 100; ++round) {
    const Descriptor file = profile::make_log_file();
    profile::Profiler profiler(file, 400, 2);
    profile::Recorder& recorder = profiler.lend_recorder();
    for (int site = 1; site <= 2; ++site) profile::Visit(recorder, kSend, site).count({8, 1});
    for (int damage = 0; damage < round; ++damage) {
      const std::size_t byte = random();
      const std::size_t place =
          damage % 4 == 0 ? control::kLogBytes + random() % 80 : random() % 1024;
      ASSERT_EQ(pwrite(file.get(), &byte, 1, static_cast<off_t>(place)), 1);
    }
    const LogReader::Findings findings = LogReader(file, {0, 2}).read(symbolizer);
    ProfileBuilder builder;
    builder.add(findings.profile);
    const Profile profile = builder.finish("", 2, true);
    EXPECT_FALSE((summary_text(profile) + profile_json(profile)).empty());
    for (const TracePiece& piece : findings.trace) TraceWriter(0).text_of(piece);
    EXPECT_LE(profile.sites.size(), 2U);
    EXPECT_TRUE(round > 0 ||
                (profile.calls[0].bytes == 16 && findings.trace[0].events.size() == 2));
  }
}

TEST(ProfileLog, RefusesAFileThatIsNone) { EXPECT_THROW(LogReader(Descriptor(), {}), Error); }

TEST(CallSites, KnowsWrappersByName) {
  for (const char* name : {"MPI_Send", "PMPI_Send", "mpi_send_", "MPI_SEND", "pmpi_send_f08ts_",
                           "mpi_send_c_f08ts_", "ompi_send_f", "_ZNK3MPI4Comm4SendEPKvi"}) {
    EXPECT_TRUE(profile::is_wrapper_of(name, "MPI_Send_c")) << name;
  }
  for (const char* name : {"MPI_Sendrecv", "mpi_send_halo_", "my_mpi_send", "MPI_Isend", "main"}) {
    EXPECT_FALSE(profile::is_wrapper_of(name, "MPI_Send")) << name;
  }
}

TEST(Json, QuotesAnyBytes) {
  EXPECT_EQ(json_string("a\"\\<\n\u00e9\U0001f600"), "\"a\\\"\\\\\\u003c\\u000a\u00e9\U0001f600\"");
  for (const char* bad : {"\xc0\x80", "\xe2\x82", "\xff\x80"}) {
    EXPECT_EQ(json_string(bad), R"("\ufffd\ufffd")");
  }
  EXPECT_EQ(json_string("\xed\xa0\x80"), R"("\ufffd\ufffd\ufffd")");
}

}  // namespace
}  // namespace weft::diagnose
