#include "launch/plan/command_line.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/text.h"
#include "launch/plan/setting_checks.h"

namespace weft::launch {
namespace {

using Words = std::vector<std::string>;
using Variables = std::vector<Variable>;

Command command_of(std::string_view line) { return parse_command_line(split(line, ' ')); }
JobSpec job_of(std::string_view line) { return command_of(line).job; }

std::string complaint_about(std::string_view line) {
  try {
    command_of(line);
  } catch (const Error& error) {
    return error.what();
  }
  return "none";
}

TEST(CommandLine, TakesEverySpellingOfTheCount) {
  for (const char* line : {"-n 4 a", "-np 4 a", "--np 4 a", "-c 4 a", "--np=4 a", "--n 4 a"}) {
    EXPECT_EQ(job_of(line).programs.at(0).ranks, 4) << line;
  }
  EXPECT_EQ(job_of("a").programs.at(0).ranks, std::nullopt);
}

TEST(CommandLine, LeavesTheProgramsOwnOptionsAlone) {
  EXPECT_EQ(job_of("-n 2 a -n 3 --help a:b").programs.at(0).arguments,
            (Words{"a", "-n", "3", "--help", "a:b"}));
  EXPECT_EQ(job_of("-- -a").programs.at(0).arguments, Words{"-a"});
}

TEST(CommandLine, KeepsProgramsApart) {
  const JobSpec job = job_of("-n 1 --wdir d a x : -n 3 b");
  ASSERT_EQ(job.programs.size(), 2U);
  EXPECT_EQ(job.programs[0].arguments, (Words{"a", "x"}));
  EXPECT_EQ(job.programs[0].directory, "d");
  EXPECT_EQ(job.programs[1].ranks, 3);
  EXPECT_EQ(job.programs[1].directory, "");
}

TEST(CommandLine, GivesVariablesTheirScope) {
  const JobSpec job = job_of("-x A=1=2 -x B -env C 3 -n 1 a : -x D= -genv E=5 -genv F -6 -n 1 b");
  EXPECT_EQ(job.variables, (Variables{{"A", "1=2"}, {"B", std::nullopt}, {"E", "5"}, {"F", "-6"}}));
  EXPECT_EQ(job.programs[0].variables, (Variables{{"C", "3"}}));
  EXPECT_EQ(job.programs[1].variables, (Variables{{"D", ""}}));
}

TEST(CommandLine, ReadsTheJobsOptions) {
  const JobSpec job = job_of(
      "--timeout 1.5 --grace=0 -bind-to none --report-bindings -l --stdin none --oversubscribe "
      "--allow-run-as-root a");
  EXPECT_EQ(job.timeout_ms, 1500);
  EXPECT_EQ(job.grace_ms, 0);
  EXPECT_EQ(job.binding, Binding::kNone);
  EXPECT_TRUE(job.layout.is_reported && !job.output.tag.empty());
  EXPECT_EQ(job.stdin_rank, std::nullopt);
}

TEST(CommandLine, HelpAndVersionNeedNoProgram) {
  EXPECT_EQ(command_of("-n 2 --help").action, Command::Action::kHelp);
  EXPECT_EQ(command_of("--version").action, Command::Action::kVersion);
}

TEST(CommandLine, SaysWhatIsWrong) {
  for (const auto& [line, start] : {
           std::pair{"-n 0 a", "-n is \"0\", but it takes a number of ranks"},
           {"-n -1 a", "-n is \"-1\""},
           {"-np 2x a", "-np is \"2x\""},
           {"-n 99999999999 a", "-n is \"99999999999\""},
           {"-n", "-n needs a value"},
           {"-genv A", "-genv needs a value"},
           {"-x =1 a", "-x is \"=1\", but it takes the name of a variable"},
           {"-n 2", "no program to run"},
           {"-n 2 a :", "no program to run after the colon"},
           {"-n 2 a : b", "b has no -n"},
           {"--timeout soon a", "--timeout is \"soon\", but it takes seconds"},
           {"--bind-to moon a", "--bind-to is \"moon\", but it takes auto, none, core"},
           {"--stdin all a", "--stdin is \"all\", but it takes one rank, or none"},
           {"--tag-output=1 a", "--tag-output takes no value"},
           {"--timout 3 a", "mpirun has no option --timout\nDid you mean --timeout?"},
           {"--frobnicate a", "mpirun has no option --frobnicate\n`mpirun --help all`"},
           {"- a", "mpirun has no option -\n"},
       }) {
    EXPECT_TRUE(complaint_about(line).starts_with(start)) << complaint_about(line);
  }
}

std::string advice_on(std::string_view name) {
  Environment environment;
  environment.set(name, "1");
  const Words sentences = misspelt_settings(environment);
  return sentences.empty() ? "" : sentences[0].substr(sentences[0].rfind(' ') + 1);
}

TEST(Environment, SuggestsTheSettingThatWasMeant) {
  EXPECT_EQ(advice_on("WEFT_VERBOS"), "WEFT_VERBOSE?");
  EXPECT_EQ(advice_on("WEFT_BNID"), "WEFT_BIND?");
  EXPECT_EQ(advice_on("WEFT_grace"), "WEFT_GRACE?");
  EXPECT_EQ(advice_on("WEFT_SPIN"), "WEFT_SPIN_US?");
}

TEST(Environment, LetsOtherVariablesBe) {
  for (const char* name : {"WEFT_VERBOSE", "WEFT_CC", "WEFT_DIR", "WEFT_HOME", "WEFT_BUILD_DIR",
                           "WEFT_BIN_DIR", "WEFT_SIZE", "VERBOS"}) {
    EXPECT_EQ(advice_on(name), "") << name;
  }
}

}  // namespace
}  // namespace weft::launch
