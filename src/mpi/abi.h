// The binary interface that this copy of the calls is compiled for. The rest of this layer uses
// only the names in mpi.h and in namespace `abi`. Each interface's header gives:
//
//   id_of(handle)            the id to look up; for a predefined handle or rubbish, no object's
//   handle_of<Handle>(id)
//   to_int(handle), from_int<Handle>(number)      any handle as an integer, as Fortran has it
//   key_of(id), id_of_key(key)                    the same for attribute keys
//   bits_of(handle)          for messages
//   slot_of(handle)          below kSlots, and different for each predefined datatype or operation
//   status_bytes, status_cancelled and their setters, for the hidden part of a status
//   kName, kVersionPrefix, kUnsetHandlersDeferToWorld
//
// Handles of different kinds have different types here, even where programs see `int`.
#pragma once

#include "body_names.h"
// After those, so that it declares the bodies.
#include <mpi.h>

#include <cstdint>
#include <optional>

#include "datatype/basic.h"
#include "datatype/op.h"

#if defined(WEFT_MPI_ABI_MPICH)
#include "mpi/abi/mpich/conversions.h"
#elif defined(WEFT_MPI_ABI_OPENMPI)
#include "mpi/abi/openmpi/conversions.h"
#else
#include "mpi/abi/standard/conversions.h"
#endif

namespace weft::mpi::abi {

// MPICH's MPI_STATUS_IGNORE is 1. A null pointer means the same there as in the other interfaces.
inline bool is_ignored(const MPI_Status* status) {
  return status == MPI_STATUS_IGNORE || status == nullptr;
}

struct PredefinedType {
  MPI_Datatype handle;
  bool exists;
  datatype::Basic basic;
  std::uint8_t contiguous_bytes;  // 0 unless an array of it has no gaps
};

struct PredefinedOp {
  MPI_Op handle;
  std::optional<datatype::Op> op;
};

struct PredefinedTables {
  PredefinedTables();

  PredefinedType types[kSlots] = {};
  PredefinedType no_type = {};
  PredefinedOp ops[kSlots] = {};
};
// Filled when the library is loaded, before any code that could call it.
[[gnu::visibility("hidden")]] extern const PredefinedTables kPredefined;

inline const PredefinedType& predefined_type(MPI_Datatype type) {
  const PredefinedType& entry = kPredefined.types[slot_of(type)];
  if (entry.handle != type) [[unlikely]]
    return kPredefined.no_type;
  return entry;
}

inline std::optional<datatype::Op> predefined_op(MPI_Op op) {
  const PredefinedOp& entry = kPredefined.ops[slot_of(op)];
  return entry.handle == op ? entry.op : std::nullopt;
}

}  // namespace weft::mpi::abi
