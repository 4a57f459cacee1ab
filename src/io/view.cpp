#include "io/view.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "base/error.h"

namespace weft::io {
namespace {

using datatype::Layout;
using datatype::Parts;

// Far beyond any file system's limit, and leaves room to add a buffer's size or a tile's extent.
constexpr std::int64_t kLastOffset = std::numeric_limits<std::int64_t>::max() / 2;

// How the runs of a layout follow one another.
struct RunOrder {
  std::int64_t first_start = 0;
  std::int64_t last_start = 0;
  std::int64_t end = 0;
  std::int64_t count = 0;
  bool overlaps = false;
  bool decreases = false;

  [[nodiscard]] RunOrder shifted(std::int64_t by) const {
    return {first_start + by, last_start + by, end + by, count, overlaps, decreases};
  }
  void append(const RunOrder& next) {
    overlaps = overlaps || next.overlaps || next.first_start < end;
    decreases = decreases || next.decreases || next.first_start < last_start;
    last_start = next.last_start;
    end = std::max(end, next.end);
    count += next.count;
  }
};

// Looks at each list of parts once, however often a type uses it.
class RunOrders {
 public:
  RunOrder of(const Layout& layout) {
    const RunOrder block = layout.parts ? of(*layout.parts) : RunOrder{0, 0, layout.block_bytes, 1};
    RunOrder all = block.shifted(layout.offset);
    if (layout.count > 1) all.append(all.shifted(layout.stride));
    if (layout.count > 2) {
      const RunOrder last = block.shifted(layout.offset + (layout.count - 1) * layout.stride);
      all.last_start = last.last_start;
      all.end = std::max(all.end, last.end);
    }
    all.count = block.count * layout.count;
    return all;
  }

 private:
  RunOrder of(const Parts& parts) {
    if (const auto known = known_.find(&parts); known != known_.end()) return known->second;
    RunOrder all = of(parts.part(0));
    for (std::size_t i = 1; i < parts.size(); ++i) all.append(of(parts.part(i)));
    return known_[&parts] = all;
  }

  std::unordered_map<const Parts*, RunOrder> known_;
};

// The class is the one that other libraries give, and that programs test for.
RunOrder checked_order(const datatype::Datatype& type, const char* argument, bool writable) {
  if (type.size_bytes() == 0) return {};
  if (type.true_lower_bound() < 0) {
    fail(ErrorClass::kIo, "{} has the displacement {}, but a view's must not be negative", argument,
         type.true_lower_bound());
  }
  const RunOrder order = RunOrders().of(type.layout());
  if (order.decreases || type.extent() < 0) {
    fail(ErrorClass::kIo,
         "the displacements in {} decrease, but a view's must not\n"
         "Sort them, and give the buffer a type that has the same order.",
         argument);
  }
  if (order.overlaps && writable) {
    fail(ErrorClass::kIo, "{} covers some bytes twice, which needs MPI_MODE_RDONLY", argument);
  }
  return order;
}

}  // namespace

View::View() : filetype_(&datatype::predefined(datatype::Basic::kByte)) {}

View::View(std::int64_t displacement, const datatype::Datatype& etype,
           const datatype::Datatype& filetype, bool writable)
    : displacement_(displacement), etype_bytes_(etype.size_bytes()), filetype_(&filetype) {
  checked_order(etype, "etype", writable);
  const RunOrder order = checked_order(filetype, "filetype", writable);
  pieces_per_tile_ = order.count;
  overlaps_ = order.overlaps;
  if (etypes_in(filetype.size_bytes()) * etype_bytes_ != filetype.size_bytes()) {
    fail(ErrorClass::kType, "filetype has {} bytes, which is no whole number of etypes of {}",
         filetype.size_bytes(), etype_bytes_);
  }
}

std::int64_t View::position_of_etype(std::int64_t etypes) const {
  std::int64_t position = 0;
  if (__builtin_mul_overflow(etypes, etype_bytes_, &position) || position > kLastOffset) {
    fail(ErrorClass::kArg, "offset is {}, which lies beyond the largest file", etypes);
  }
  return position;
}

void View::check_range(std::int64_t position, std::int64_t bytes) const {
  if (bytes == 0) return;
  WEFT_ASSERT(!empty());
  const __int128_t end = __int128_t{position} + bytes;
  const __int128_t last_tile = (end - 1) / filetype_->size_bytes();
  const __int128_t beyond = displacement_ + last_tile * filetype_->extent() +
                            filetype_->true_lower_bound() + filetype_->true_extent();
  if (end > kLastOffset || beyond > kLastOffset) {
    fail(ErrorClass::kArg, "{} bytes from byte {} of the view on lie beyond the largest file",
         bytes, position);
  }
}

bool View::ascends(std::int64_t position, std::int64_t bytes) const {
  if (overlaps_) return false;
  return filetype_->extent() >= filetype_->true_extent() || bytes == 0 ||
         position / filetype_->size_bytes() == (position + bytes - 1) / filetype_->size_bytes();
}

std::int64_t View::pieces_in(std::int64_t bytes) const {
  if (filetype_->is_dense() || bytes == 0) return std::min<std::int64_t>(bytes, 1);
  return (bytes - 1) / (filetype_->size_bytes() / pieces_per_tile_) + 1;
}

std::int64_t View::offset_of(std::int64_t position) const {
  datatype::Run run{};
  list_runs(position, 1, std::span(&run, 1));
  return run.offset;
}

std::int64_t View::bytes_before(std::int64_t offset, std::int64_t position,
                                std::int64_t bytes) const {
  if (bytes == 0) return 0;
  const std::int64_t room = std::max<std::int64_t>(offset - offset_of(position), 0);
  std::int64_t most = std::min(bytes, room);
  if (most == 0 || offset_of(position + most - 1) < offset) return most;
  std::int64_t least = 1;
  for (--most; least < most;) {
    const std::int64_t middle = most - (most - least) / 2;
    if (offset_of(position + middle - 1) < offset) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  return least;
}

std::int64_t View::end_position(std::int64_t size_bytes) const {
  if (empty()) return 0;
  const std::int64_t tile_bytes = filetype_->size_bytes();
  const std::int64_t first_offset = displacement_ + filetype_->true_lower_bound();
  const std::int64_t inside = size_bytes - first_offset - filetype_->true_extent();
  const std::int64_t extent = filetype_->extent();
  const std::int64_t whole_tiles = inside < 0 || extent == 0 ? 0 : inside / extent + 1;
  const std::int64_t start = datatype::checked_product(whole_tiles, tile_bytes);
  check_range(start, tile_bytes);
  // The etypes' first bytes never descend, even where etypes overlap.
  std::int64_t inside_etypes = 0;
  for (std::int64_t most = etypes_in(tile_bytes); inside_etypes < most;) {
    const std::int64_t middle = inside_etypes + (most - inside_etypes) / 2;
    if (offset_of(start + middle * etype_bytes_) < size_bytes) {
      inside_etypes = middle + 1;
    } else {
      most = middle;
    }
  }
  return start + inside_etypes * etype_bytes_;
}

datatype::ListedRuns View::list_runs(std::int64_t position, std::int64_t bytes,
                                     std::span<datatype::Run> out) const {
  if (filetype_->is_dense()) {
    out[0] = {displacement_ + filetype_->true_lower_bound() + position, bytes};
    return {1, bytes};
  }
  const datatype::ListedRuns listed = datatype::list_runs(*filetype_, position, bytes, out);
  for (datatype::Run& run : out.first(listed.count)) run.offset += displacement_;
  return listed;
}

Buffer View::over(std::byte* image, std::int64_t offset) const {
  const datatype::Address origin = datatype::address_of(image) - offset + displacement_;
  return {datatype::pointer_to(origin), kLastOffset, filetype_.get()};
}

}  // namespace weft::io
