#include "rma/native.h"

#include <algorithm>

#include "coll/coll.h"
#include "progress/engine.h"
#include "transport/fabric/fabric.h"

namespace weft::rma {

struct Native::Part {
  transport::fabric::RemotePlace start;
  std::uint64_t provider;  // 0 if its memory is not registered
  std::uint64_t atomic_types;
};

namespace {

using datatype::Number;
using datatype::Op;
using Kind = transport::fabric::Move::Kind;

struct AtomicType {
  Number number;
  fi_datatype type;
  std::int64_t size_bytes;
  bool is_integer;
};
constexpr AtomicType kAtomicTypes[] = {
    {Number::kInt32, FI_INT32, 4, true},  {Number::kUint32, FI_UINT32, 4, true},
    {Number::kInt64, FI_INT64, 8, true},  {Number::kUint64, FI_UINT64, 8, true},
    {Number::kFloat, FI_FLOAT, 4, false}, {Number::kDouble, FI_DOUBLE, 8, false},
};

struct AtomicOp {
  Op op;
  fi_op name;
  bool needs_integer;
};
constexpr AtomicOp kAtomicOps[] = {
    {Op::kSum, FI_SUM, false},
    {Op::kProd, FI_PROD, false},
    {Op::kMin, FI_MIN, false},
    {Op::kMax, FI_MAX, false},
    {Op::kLand, FI_LAND, true},
    {Op::kLor, FI_LOR, true},
    {Op::kLxor, FI_LXOR, true},
    {Op::kBand, FI_BAND, true},
    {Op::kBor, FI_BOR, true},
    {Op::kBxor, FI_BXOR, true},
    {Op::kReplace, FI_ATOMIC_WRITE, false},
    {Op::kNoOp, FI_ATOMIC_READ, false},
};

std::uint32_t bit_of(Number number) { return 1U << static_cast<int>(number); }

}  // namespace

Native::Native(group::Comm& comm, Memory& memory, bool single_atomics)
    : comm_(comm), fabric_(comm.engine().fabric()), parts_(comm.size()) {
  Target& own = memory.own();
  Part mine{};
  if (fabric_ != nullptr) {
    const std::optional<transport::fabric::Loan> loan =
        own.size_bytes > 0 && memory.space() == nullptr
            ? fabric_->try_expose(datatype::pointer_to(own.base), own.size_bytes)
            : std::nullopt;
    if (loan) {
      loan_ = loan->number;
      mine.start = loan->place;
    }
    if (loan || own.size_bytes == 0) mine.provider = fabric_->provider_id();
    if (single_atomics) mine.atomic_types = types_with_atomics();
  }
  coll::allgather(comm, ConstBuffer::bytes(&mine, sizeof mine),
                  coll::Blocks(Buffer::bytes(parts_.data(), sizeof mine), sizeof mine));

  atomic_types_ = mine.atomic_types;
  for (int rank = 0; rank < comm.size(); ++rank) {
    const bool is_reached = parts_[rank].provider != 0 && parts_[rank].provider == mine.provider &&
                            !comm.engine().directory().is_foreign(comm.peers().peer(rank));
    atomic_types_ &= is_reached ? parts_[rank].atomic_types : 0;
  }
  if (atomic_types_ != 0) own.mapped_bytes = 0;  // which closes the short way to processor atomics
}

Native::~Native() {
  if (loan_) fabric_->end_loan(*loan_);
}

// A compare-and-swap knows only a size, so the two integers of a size go together.
std::uint32_t Native::types_with_atomics() const {
  const auto has_all = [&](const AtomicType& each) {
    return (!each.is_integer || fabric_->can_do(FI_CSWAP, each.type)) &&
           std::all_of(std::begin(kAtomicOps), std::end(kAtomicOps), [&](const AtomicOp& op) {
             return (op.needs_integer && !each.is_integer) || fabric_->can_do(op.name, each.type);
           });
  };
  std::uint32_t types = 0;
  for (const AtomicType& type : kAtomicTypes) {
    const bool is_whole =
        std::all_of(std::begin(kAtomicTypes), std::end(kAtomicTypes), [&](const AtomicType& other) {
          return other.is_integer != type.is_integer || other.size_bytes != type.size_bytes ||
                 has_all(other);
        });
    if (is_whole) types |= bit_of(type.number);
  }
  return types;
}

Native::Move Native::aim(const Target& target, const Buffer& there, std::int64_t size_bytes) const {
  const Part& part = parts_[target.rank];
  const PeerId peer = comm_.peers().peer(target.rank);
  if (fabric_ == nullptr || part.provider == 0 || !there.contiguous() ||
      fabric_->reach(peer) == nullptr) {
    return nullptr;
  }
  Move move = std::make_shared<transport::fabric::Move>();
  move->peer = peer;
  move->there = part.start;
  move->there.address += datatype::address_of(there.data) - target.base;
  move->size_bytes = size_bytes;
  return move;
}

Native::Move Native::start(Move move) {
  fabric_->start(move);
  return move;
}

Native::Move Native::try_put(const Target& target, const Buffer& there, const ConstBuffer& data) {
  const bool is_local = comm_.engine().directory().is_local(comm_.peers().peer(target.rank));
  Move move = data.contiguous() && !is_local ? aim(target, there, data.size_bytes) : nullptr;
  if (!move) return nullptr;
  move->kind = Kind::kWrite;
  move->source = data.data;
  return start(std::move(move));
}

Native::Move Native::try_get(const Target& target, const Buffer& there, const Buffer& room) {
  const bool is_local = comm_.engine().directory().is_local(comm_.peers().peer(target.rank));
  Move move = room.contiguous() && !is_local ? aim(target, there, there.size_bytes) : nullptr;
  if (!move) return nullptr;
  move->result = room.data;
  return start(std::move(move));
}

Native::Move Native::aim_atomic(const Target& target, const Buffer& there, Number number) const {
  if ((atomic_types_ & bit_of(number)) == 0) return nullptr;
  const AtomicType& type =
      *std::find_if(std::begin(kAtomicTypes), std::end(kAtomicTypes),
                    [&](const AtomicType& each) { return each.number == number; });
  if (there.size_bytes != type.size_bytes || !is_word(there.data, there.size_bytes)) return nullptr;
  Move move = aim(target, there, there.size_bytes);
  if (!move) return nullptr;
  move->kind = Kind::kAtomic;
  move->type = type.type;
  return move;
}

Native::Move Native::try_accumulate(const Target& target, const Buffer& there, Accumulation how,
                                    const ConstBuffer& operand, const Buffer& before) {
  const datatype::BasicInfo& info = datatype::basic_info(how.basic);
  if (info.family == datatype::Family::kComplex || info.family == datatype::Family::kPair ||
      !operand.contiguous() || !before.contiguous()) {
    return nullptr;
  }
  Move move = aim_atomic(target, there, info.number);
  if (!move) return nullptr;
  const Op op = operand.size_bytes == 0 ? Op::kNoOp : how.op;
  if (op == Op::kNoOp && before.size_bytes == 0) return nullptr;
  move->op = std::find_if(std::begin(kAtomicOps), std::end(kAtomicOps), [&](const AtomicOp& each) {
               return each.op == op;
             })->name;
  if (op != Op::kNoOp) move->source = operand.data;
  if (before.size_bytes != 0) move->result = before.data;
  return start(std::move(move));
}

Native::Move Native::try_compare_and_swap(const Target& target, const Buffer& there,
                                          const std::byte* expected, const std::byte* desired,
                                          std::byte* before) {
  Move move = aim_atomic(target, there, there.size_bytes == 4 ? Number::kUint32 : Number::kUint64);
  if (!move) return nullptr;
  move->op = FI_CSWAP;
  move->source = desired;
  move->expected = expected;
  move->result = before;
  return start(std::move(move));
}

}  // namespace weft::rma
