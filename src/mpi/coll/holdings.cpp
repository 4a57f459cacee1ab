#include "mpi/coll/holdings.h"

#include <algorithm>

#include "datatype/arithmetic.h"
#include "mpi/objects/type_object.h"

namespace weft::mpi {
namespace {

void check_present(const Integers& array, int ranks, const char* argument) {
  if (array.is_null() && ranks > 0) fail_on_null(argument);
}

std::int64_t checked_count_at(const Integers& counts, int index, const char* argument) {
  const std::int64_t count = counts[index];
  if (count < 0) {
    fail(ErrorClass::kCount, "{}[{}] is {}, but must not be negative", argument, index, count);
  }
  return count;
}

// Through an integer, since the base is null for MPI_BOTTOM.
std::byte* displaced(const void* base, std::int64_t bytes) {
  return datatype::pointer_to(datatype::address_of(base) + bytes);
}

}  // namespace

void Holdings::DeleteExtras::operator()(Extras* extras) const { delete extras; }

Holdings::Extras& Holdings::extras() {
  if (!extras_) extras_.reset(new Extras);
  return *extras_;
}

const datatype::Reducer& Holdings::bind(MPI_Op op, MPI_Datatype type) {
  const datatype::Reducer& reducer = reduction_.emplace(op, type).reducer();
  known_reducers.add(op, type, reducer);
  return reducer;
}

void Holdings::hold(const datatype::Datatype* type) {
  if (!lasting_) return;
  std::vector<datatype::TypeRef>& types = extras().types;
  if (types.empty() || types.back().get() != type) types.emplace_back(type);
}

std::int64_t Holdings::displacement_bytes(std::int64_t items, MPI_Datatype type,
                                          const char* argument) {
  std::int64_t extent = abi::predefined_type(type).contiguous_bytes;
  if (extent == 0) extent = checked_committed(type).extent();
  std::int64_t bytes = 0;
  if (__builtin_mul_overflow(items, extent, &bytes)) {
    fail(ErrorClass::kCount, "{} gives {} extents of {} bytes, which exceed any memory", argument,
         items, extent);
  }
  return bytes;
}

coll::Blocks Holdings::blocks(const void* buffer, Integers counts, Integers displacements,
                              MPI_Datatype type, int ranks, const BlockNames& names) {
  check_present(counts, ranks, names.counts);
  check_present(displacements, ranks, names.displacements);
  const BufferNames block_names{names.buffer, names.counts, names.type};
  std::vector<datatype::Buffer>& each = extras().blocks.emplace_front(std::max(ranks, 1));
  for (int rank = 0; rank < ranks; ++rank) {
    datatype::Buffer& block = each[rank];
    const std::int64_t count = checked_count_at(counts, rank, names.counts);
    // Which memory a block is in shows only once it has been displaced.
    const bool is_plain =
        has_only_host_memory() && abi::predefined_type(type).contiguous_bytes != 0;
    block = is_plain ? this->buffer(buffer, count, type, block_names)
                     : checked_view(const_cast<void*>(buffer), count, type, block_names);
    if (block.size_bytes == 0) continue;
    block.data =
        displaced(block.data, displacement_bytes(displacements[rank], type, names.displacements));
    if (is_plain) continue;
    block = located(block, names.buffer);
    if (!block.contiguous()) hold(block.scattered);
  }
  return coll::Blocks(each);
}

coll::Blocks Holdings::blocks(const void* buffer, Integers counts, Integers displacements,
                              const MPI_Datatype* types, int ranks, const BlockNames& names) {
  check_present(counts, ranks, names.counts);
  check_present(displacements, ranks, names.displacements);
  checked_array(types, ranks, names.type);
  const BufferNames block_names{names.buffer, names.counts, names.type};
  std::vector<datatype::Buffer>& each = extras().blocks.emplace_front(std::max(ranks, 1));
  for (int rank = 0; rank < ranks; ++rank) {
    const std::int64_t count = checked_count_at(counts, rank, names.counts);
    if (count == 0) continue;  // programs leave the types of empty blocks unset
    // From MPI_BOTTOM, the displacement may be the address. MPI_IN_PLACE stays, to be refused.
    const void* start = buffer == MPI_IN_PLACE ? buffer : displaced(buffer, displacements[rank]);
    each[rank] = this->buffer(start, count, types[rank], block_names);
  }
  return coll::Blocks(each);
}

coll::Shares Holdings::shares(Integers counts, std::int64_t item_bytes, int ranks) {
  bool regular = true;
  for (int rank = 0; rank < ranks; ++rank) regular &= counts[rank] == counts[0];
  if (regular) return coll::Shares(counts[0] * item_bytes);
  std::vector<std::int64_t>& offsets = extras().offsets;
  offsets.assign(ranks + 1, 0);
  for (int rank = 0; rank < ranks; ++rank) {
    offsets[rank + 1] = offsets[rank] + counts[rank] * item_bytes;
  }
  return coll::Shares(offsets.data());
}

std::int64_t checked_total(Integers counts, int ranks, const char* argument) {
  check_present(counts, ranks, argument);
  std::int64_t total = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    if (__builtin_add_overflow(total, checked_count_at(counts, rank, argument), &total)) {
      fail(ErrorClass::kCount, "the sum of {} exceeds any memory", argument);
    }
  }
  return total;
}

}  // namespace weft::mpi
