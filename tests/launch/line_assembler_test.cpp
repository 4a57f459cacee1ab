#include "launch/output/line_assembler.h"

#include <gtest/gtest.h>

#include <random>

#include "base/text.h"

namespace weft::launch {
namespace {

constexpr Milliseconds kHold = LineAssembler::kHoldMs;
static_assert(kHold <= 50, "flushed text must show within 100 ms, on a busy host too");

LineAssembler assembler(int ranks, bool tagged = false) {
  LineAssembler lines;
  for (int rank = 0; rank < ranks; ++rank) {
    lines.add_source(rank, tagged ? std::to_string(rank) + ">" : "");
  }
  return lines;
}

std::string output_at(LineAssembler& lines, Milliseconds now) {
  for (const int source : lines.due(now)) lines.release(source);
  return lines.take_output();
}

TEST(Lines, PassAtOnceWhenWhole) {
  LineAssembler lines = assembler(2);
  lines.add(0, "a", 0);
  lines.add(1, "b\nc", 1);
  lines.add(0, "a\n", 2);
  EXPECT_EQ(output_at(lines, 2), "b\naa\n");
  EXPECT_EQ(lines.deadline(), 1 + kHold);
}

TEST(Lines, ShowAStartOnceItHasWaitedEvenIfItKeepsGrowing) {
  LineAssembler lines = assembler(2);
  lines.add(0, ".", 0);
  lines.add(0, ".", kHold - 1);
  EXPECT_EQ(output_at(lines, kHold - 1), "");
  EXPECT_EQ(output_at(lines, kHold), "..");
  EXPECT_EQ(lines.deadline(), kNever);
  lines.add(0, "done\n", 500);
  EXPECT_EQ(output_at(lines, 500), "done\n");
}

TEST(Lines, EndAnOpenLineBeforeAnotherSourceSpeaks) {
  LineAssembler lines = assembler(2, true);
  lines.add(0, "working", 0);
  lines.release(0);
  lines.add(1, "one\n\ntwo\n", 0);
  lines.add(0, " done\n", 0);
  EXPECT_EQ(lines.take_output(), "0>working\n1>one\n1>\n1>two\n0> done\n");
}

TEST(Lines, DoNotEndACutLineTwice) {
  LineAssembler lines = assembler(1);
  lines.add(0, "prompt", 0);
  lines.release(0);
  lines.add_message("message\n");
  lines.add(0, "\n\nnext\n", 0);
  EXPECT_EQ(lines.take_output(), "prompt\nmessage\n\nnext\n");
}

TEST(Lines, HoldTheTailOfASpilledBufferForItsEnd) {
  const std::string line = std::string(LineAssembler::kBlockBytes - 4, 'a') + "\n";
  LineAssembler lines = assembler(2);
  lines.add(0, line + "sta", 0);
  EXPECT_EQ(output_at(lines, 1'000'000), line);
  lines.add(1, "other\n", 1'000'000);
  lines.add(0, "rt\n", 1'000'000);
  EXPECT_EQ(lines.take_output(), "other\nstart\n");
}

TEST(Lines, ShowWholeBlocksOfTheOnlyRankThatSpeaks) {
  const std::string block(LineAssembler::kBlockBytes, 'a');
  LineAssembler lines = assembler(2);
  lines.add(0, block, 0);
  EXPECT_EQ(output_at(lines, kHold), block);
}

TEST(Lines, HoldOnlySoMuch) {
  LineAssembler lines = assembler(2);
  lines.add(0, std::string(LineAssembler::kMaxHeldBytes - 1, 'a'), 0);
  EXPECT_EQ(lines.take_output(), "");
  lines.add(0, "a", 0);
  EXPECT_EQ(lines.take_output().size(), LineAssembler::kMaxHeldBytes);
}

TEST(Lines, NeverMixSourcesOrLoseTextWhateverTheTiming) {
  std::mt19937 random(1);
  for (const int ranks : {1, 2, 5}) {
    LineAssembler lines = assembler(ranks);
    std::vector<std::size_t> letters(ranks);
    std::string input;
    std::string output;
    for (Milliseconds now = 0; now < 50'000; now += random() % 30) {
      const int rank = random() % ranks;
      std::string bytes(1 + random() % 9, static_cast<char>('a' + rank));
      if (random() % 3 == 0) bytes[random() % bytes.size()] = '\n';
      letters[rank] += bytes.size() - std::count(bytes.begin(), bytes.end(), '\n');
      lines.add(rank, bytes, now);
      input += bytes;
      output += output_at(lines, now);
    }
    output += output_at(lines, 100'000);
    if (ranks == 1) {
      EXPECT_EQ(output, input);
    }
    for (const std::string_view line : split(output, '\n')) {
      if (line.empty()) continue;
      ASSERT_EQ(line.find_first_not_of(line[0]), std::string_view::npos) << line;
      letters[line[0] - 'a'] -= line.size();
    }
    EXPECT_EQ(letters, std::vector<std::size_t>(ranks));
  }
}

}  // namespace
}  // namespace weft::launch
