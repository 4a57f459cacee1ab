// Weft's kernels, as PTX, which the driver compiles for whichever GPU there is. Each text has one
// entry, whose parameters all have 64 bits, and works with any number of blocks and threads.
#pragma once

#include <cstdint>
#include <string>

#include "datatype/basic.h"
#include "datatype/op.h"

namespace weft::device::cuda {

inline constexpr const char* kEntryName = "weft_kernel";

// (words, to, from, to_stride, from_stride, words_per_run). All is aligned to 1, 2, 4 or 8 bytes.
std::string strided_kernel(int word_bytes);

struct ListedMove {
  std::uint64_t to;
  std::uint64_t from;
  std::uint64_t length;
};
inline constexpr std::int64_t kThreadsPerMove = 32;
// (moves * kThreadsPerMove, the address of the first ListedMove)
std::string listed_kernel();

// How many numbers an element is to the next kernel; 0 if there is none for it.
int lanes_of(datatype::Op op, datatype::Basic basic);
// (numbers, left, right, out), aligned. It gives the host's bits, but for those within a NaN that a
// sum or a product gives.
std::string reduce_kernel(datatype::Op op, datatype::Number number);

}  // namespace weft::device::cuda
