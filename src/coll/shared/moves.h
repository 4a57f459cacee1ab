// The collectives that only move data, run on a board. Each copies twice, in and out, in pieces
// that stay in cache. Blocks are regular, and a rank's own may be in place already. Those that
// return false have been declined (see Board::decline), and have to be done with messages.
#pragma once

#include "coll/blocks.h"
#include "coll/shared/board.h"
#include "datatype/buffer.h"

namespace weft::coll::shared {

inline void barrier(Board& board) {
  board.begin(0);
  board.post(Call::kBarrier, 0);
  board.await_all();
}

bool bcast(Board& board, const datatype::Buffer& data, int root);
// `all` counts only at the root.
void gather(Board& board, const datatype::ConstBuffer& mine, const Blocks& all, int root);
bool scatter(Board& board, const ConstBlocks& all, const datatype::Buffer& mine, int root);
bool allgather(Board& board, const datatype::ConstBuffer& mine, const Blocks& all);
// `out` and `in` may be the same blocks.
bool alltoall(Board& board, const ConstBlocks& out, const Blocks& in);

}  // namespace weft::coll::shared
