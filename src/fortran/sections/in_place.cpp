#include "fortran/sections/in_place.h"

#include <algorithm>

#include "fortran/arguments.h"
#include "fortran/scratch.h"
#include "mpi/fortran/bridge.h"

namespace weft::fortran {
namespace {

// The packed bytes of one step in the outermost dimension.
std::int64_t slab_bytes(const Section& section) {
  return section.packed_bytes() / section.outermost().extent;
}

// The usual case: each run holds whole items, and the items fill whole slabs.
bool is_regular(const Section& section, MPI_Count count, const mpi::TypeFacts& type) {
  return type.extent > 0 && type.true_begin >= 0 && type.true_end <= type.extent &&
         section.run_bytes() % type.extent == 0 && count * type.extent % slab_bytes(section) == 0;
}

void replace(MPI_Datatype& type, MPI_Datatype with) {
  PMPI_Type_free(&type);
  type = with;
}

// Nested vectors, one for each dimension.
MPI_Datatype regular_type(const Section& section, MPI_Datatype item, std::int64_t item_bytes,
                          std::int64_t slabs) {
  const auto steps = [&](int i) {
    return i == section.rank() - 1 ? slabs : section.dimension(i).extent;
  };
  MPI_Datatype type = MPI_DATATYPE_NULL;
  PMPI_Type_create_hvector_c(steps(0), section.run_bytes() / item_bytes,
                             section.dimension(0).stride_bytes, item, &type);
  for (int i = 1; i < section.rank(); ++i) {
    MPI_Datatype outer = MPI_DATATYPE_NULL;
    PMPI_Type_create_hvector_c(steps(i), 1, section.dimension(i).stride_bytes, type, &outer);
    replace(type, outer);
  }
  return type;
}

// Calls `visit(displacement, bytes)` for the pieces into which the gaps cut the items' data.
template <typename Visit>
void for_each_piece(const Section& section, MPI_Count count, MPI_Datatype item, Visit visit) {
  auto cut = [&](std::int64_t offset, std::int64_t bytes) {
    for (const std::int64_t end = offset + bytes; offset < end;) {
      const std::int64_t piece =
          std::min(end - offset, section.run_bytes() - offset % section.run_bytes());
      visit(section.displacement(offset), piece);
      offset += piece;
    }
  };
  const auto forward = [](void* state, std::int64_t offset, std::int64_t bytes) {
    (*static_cast<decltype(cut)*>(state))(offset, bytes);
  };
  mpi::weft_fortran_visit_runs(item, count, forward, &cut);
}

// A list of all the pieces.
MPI_Datatype irregular_type(const Section& section, MPI_Count count, MPI_Datatype item,
                            const mpi::TypeFacts& facts) {
  std::size_t pieces = 0;
  bool keeps_basics_whole = true;
  for_each_piece(section, count, item, [&](std::int64_t /*displacement*/, std::int64_t bytes) {
    ++pieces;
    keeps_basics_whole &= bytes % facts.basic_bytes == 0;
  });
  const Scratch<MPI_Count> lengths(pieces);
  const Scratch<MPI_Count> displacements(pieces);
  pieces = 0;
  for_each_piece(section, count, item, [&](std::int64_t displacement, std::int64_t bytes) {
    lengths[pieces] = keeps_basics_whole ? bytes / facts.basic_bytes : bytes;
    displacements[pieces++] = displacement;
  });
  MPI_Datatype type = MPI_DATATYPE_NULL;
  PMPI_Type_create_hindexed_c(pieces, lengths.data(), displacements.data(),
                              keeps_basics_whole ? facts.basic : MPI_PACKED, &type);
  return type;
}

}  // namespace

void refuse(Integer* ierror, const char* call, const char* argument, Fault fault, MPI_Comm comm) {
  finish(ierror, mpi::weft_fortran_refuse(call, argument, fault, comm, MPI_WIN_NULL));
}

void refuse(Integer* ierror, const char* call, const char* argument, Fault fault, MPI_Win win) {
  finish(ierror, mpi::weft_fortran_refuse(call, argument, fault, MPI_COMM_NULL, win));
}

Strided::Strided(const Descriptor* array, MPI_Count count, MPI_Datatype datatype, int partitions)
    : count_(count), datatype_(datatype) {
  const Section section(array);
  address_ = to_buffer(section.base());
  if (section.has_gaps()) [[unlikely]]
    fault_ = step_over_gaps(section, partitions);
}

Fault Strided::step_over_gaps(const Section& section, int partitions) {
  const mpi::TypeFacts facts = mpi::weft_fortran_type_facts(datatype_);
  // The C call refuses these, or moves nothing.
  if (count_ <= 0 || partitions <= 0 || facts.size_bytes == 0) return nullptr;

  std::int64_t items = 0;
  std::int64_t last_item = 0;
  if (__builtin_mul_overflow(count_, partitions, &items) ||
      __builtin_mul_overflow(items - 1, facts.extent, &last_item) ||
      std::min<std::int64_t>(last_item, 0) < -facts.true_begin ||
      std::max<std::int64_t>(last_item, 0) > section.packed_bytes() - facts.true_end) {
    return "is an array section that is too small for the count and the datatype";
  }
  if (last_item >= 0 && last_item + facts.true_end <= section.run_bytes()) return nullptr;

  if (is_regular(section, count_, facts)) {
    const std::int64_t slabs = count_ * facts.extent / slab_bytes(section);
    datatype_ = regular_type(section, datatype_, facts.extent, slabs);
    if (partitions > 1) {
      MPI_Datatype resized = MPI_DATATYPE_NULL;
      PMPI_Type_create_resized(datatype_, 0, slabs * section.outermost().stride_bytes, &resized);
      replace(datatype_, resized);
    }
  } else if (partitions == 1) {
    datatype_ = irregular_type(section, count_, datatype_, facts);
  } else {
    return "is an array section whose partitions differ in shape\n"
           "Let each partition be a whole number of steps in the section's last dimension.";
  }
  PMPI_Type_commit(&datatype_);
  owns_datatype_ = true;
  count_ = 1;
  return nullptr;
}

Unbroken::Unbroken(const Descriptor* array) {
  const Section section(array);
  address_ = to_attached_buffer(to_buffer(section.base()));
  fault_ = section.has_gaps() ? "is an array section with gaps, but must be contiguous" : nullptr;
}

}  // namespace weft::fortran
