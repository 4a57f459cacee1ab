#include "transport/tcp/link.h"

#include <algorithm>
#include <utility>

namespace weft::transport::tcp {
namespace {

// Other frames wait behind at most two of these.
constexpr std::int64_t kLonePieceBytes = 4 << 20;
// A rail gets its next piece once the kernel has taken the last, so a faster one gets more.
constexpr std::int64_t kStripeBytes = 256 << 10;

}  // namespace

std::int64_t Link::try_lend(std::uint8_t kind, Label label, const std::byte* data,
                            std::int64_t length) {
  if (length > kStripeBytes && !std::exchange(has_asked_for_rails_, true)) {
    main().wish(Stream::kAddRails);
  }
  const auto is_up = [](const Stream* rail) { return rail->is_up(); };
  if (std::none_of(rails_.begin() + 1, rails_.end(), is_up)) {
    const std::int64_t piece = std::min(length, kLonePieceBytes);
    return main().try_append_lent(kind, label, data, piece, kLonePieceBytes, may_splice_) ? piece
                                                                                          : 0;
  }
  const std::int64_t piece = std::min(length, kStripeBytes);
  for (std::size_t tries = 0; tries < rails_.size(); ++tries) {
    Stream& rail = *rails_[turn_++ % rails_.size()];
    if (rail.is_up() && rail.try_append_lent(kind, label, data, piece, 0, may_splice_))
      return piece;
  }
  return 0;
}

}  // namespace weft::transport::tcp
