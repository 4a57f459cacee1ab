// Reductions on a board, in the order of coll/fold.h. Buffers are contiguous, and `in` may be
// `out`. Each returns false if it has been declined; see Board::decline.
#pragma once

#include <cstddef>
#include <cstdint>

#include "coll/shared/board.h"
#include "datatype/reducer.h"

namespace weft::coll::shared {

// False for items so large that a step cannot hold one for each rank.
inline bool can_reduce(const Board& board, const datatype::Reducer& reducer) {
  return reducer.item_bytes * board.size() <= Board::kBufferBytes;
}

bool allreduce(Board& board, const std::byte* in, std::byte* out, std::int64_t size_bytes,
               const datatype::Reducer& reducer);

// `out` counts only at the root.
bool reduce(Board& board, const std::byte* in, std::byte* out, std::int64_t size_bytes,
            const datatype::Reducer& reducer, int root);

// `in` holds a block for each rank, and `out` gets this rank's.
bool reduce_scatter(Board& board, const std::byte* in, std::byte* out, std::int64_t block_bytes,
                    const datatype::Reducer& reducer);

}  // namespace weft::coll::shared
