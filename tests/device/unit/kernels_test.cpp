#include "device/cuda/kernels.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <set>
#include <string>

#include "base/format.h"

namespace weft::device::cuda {
namespace {

std::set<std::string> all_kernels() {
  std::set<std::string> texts{listed_kernel()};
  for (const int word_bytes : {1, 2, 4, 8}) texts.insert(strided_kernel(word_bytes));
  for (const datatype::BasicInfo& info : datatype::kBasics) {
    for (int number = 0; number <= static_cast<int>(datatype::Op::kNoOp); ++number) {
      const auto op = static_cast<datatype::Op>(number);
      if (find_reducer(op, info.basic, Simd::kScalar).kernel != nullptr &&
          lanes_of(op, info.basic) != 0)
        texts.insert(reduce_kernel(op, info.number));
    }
  }
  return texts;
}

TEST(Kernels, AllAssemble) {
  if (access(WEFT_PTXAS, X_OK) != 0) GTEST_SKIP() << "there is no ptxas";
  const std::set<std::string> texts = all_kernels();
  EXPECT_EQ(texts.size(), 5 + 8 * 10 + 2 * 4);
  // As one module, since the assembler is slow to start.
  std::string all;
  for (std::string text : texts) {
    text.replace(text.find(kEntryName), 0, format("n{}", all.size()));
    all += all.empty() ? text : text.substr(text.find(".visible"));
  }
  const std::string path = format("{}weft-kernels-{}", testing::TempDir(), getpid());
  const std::string command =
      format("cat >{1}.ptx && {0} -arch=sm_80 -Werror -o {1} {1}.ptx", WEFT_PTXAS, path);
  FILE* assembler = popen(command.c_str(), "w");  // NOLINT(bugprone-command-processor)
  ASSERT_NE(assembler, nullptr);
  std::fputs(all.c_str(), assembler);
  EXPECT_EQ(pclose(assembler), 0);
  EXPECT_EQ(unlink(path.c_str()), 0);
  unlink((path + ".ptx").c_str());
}

}  // namespace
}  // namespace weft::device::cuda
