// The reducers of predefined operations on predefined types that this process has used. Finding a
// kernel takes about 150 instructions, which is much of a short reduction.
#pragma once

#include <atomic>
#include <cstddef>

#include "datatype/op.h"
#include "datatype/reducer.h"
#include "mpi/abi.h"

namespace weft::mpi {

// Any thread may use it. An entry is set once, and never freed.
class KnownReducers {
 public:
  [[nodiscard, gnu::always_inline]] const datatype::Reducer* find(MPI_Op op, MPI_Datatype type) {
    const Entry* entry = entry_for(op, type);
    return entry != nullptr ? entry->load(std::memory_order_acquire) : nullptr;  // pairs with `add`
  }

  // Does nothing unless both are predefined.
  void add(MPI_Op op, MPI_Datatype type, const datatype::Reducer& reducer);

 private:
  using Entry = std::atomic<const datatype::Reducer*>;
  static constexpr std::size_t kOps = static_cast<std::size_t>(datatype::Op::kNoOp) + 1;

  [[gnu::always_inline]] Entry* entry_for(MPI_Op op, MPI_Datatype type) {
    const abi::PredefinedType& basic = abi::predefined_type(type);
    const auto predefined = abi::predefined_op(op);
    if (!basic.exists || !predefined) [[unlikely]]
      return nullptr;
    return &entries_[static_cast<std::size_t>(*predefined)][static_cast<std::size_t>(basic.basic)];
  }

  Entry entries_[kOps][datatype::kBasicCount]{};
};

inline constinit KnownReducers known_reducers;

}  // namespace weft::mpi
