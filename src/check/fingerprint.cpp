#include "check/fingerprint.h"

#include <algorithm>

#include "base/format.h"

namespace weft::check {
namespace {

using datatype::Basic;

constexpr std::uint64_t kPrime = (std::uint64_t{1} << 61) - 1;
constexpr std::uint64_t kVariable = 0x1b873593cc9e2d51;
// Added to the coefficient of an element that is cut short.
constexpr std::uint64_t kCutShort = 256;

std::uint64_t multiply_add(std::uint64_t one, std::uint64_t other, std::uint64_t addend) {
  const __uint128_t exact = static_cast<__uint128_t>(one) * other + addend;
  const auto folded = static_cast<std::uint64_t>((exact & kPrime) + (exact >> 61));
  return folded >= kPrime ? folded - kPrime : folded;
}

}  // namespace

// One element, or the start of one.
Fingerprint::Fingerprint(Basic basic, std::int64_t size_bytes)
    : hash_(static_cast<std::uint64_t>(basic) + 1 +
            (size_bytes < datatype::basic_size_bytes(basic) ? kCutShort : 0)),
      power_(kVariable),
      size_bytes_(size_bytes),
      first_{{{size_bytes, basic}}},
      stretches_(1),
      has_packed_(basic == Basic::kPacked),
      has_bytes_(basic == Basic::kByte) {}

Fingerprint::Fingerprint(const datatype::Signature& signature, std::int64_t size_bytes) {
  if (size_bytes == 0) return;
  const std::int64_t period_bytes = signature.period_bytes();
  if (size_bytes > period_bytes) {
    *this = Fingerprint(signature, period_bytes).repeated(size_bytes / period_bytes);
    append({signature, size_bytes % period_bytes});
  } else if (signature.mixed) {
    for (const datatype::Term& term : signature.mixed->list) {
      append({term.signature, std::min(term.bytes, size_bytes - size_bytes_)});
    }
  } else if (datatype::is_pair(signature.basic)) {
    const auto [value, index] = datatype::pair_members(signature.basic);
    append({value, std::min(size_bytes, datatype::basic_size_bytes(value))});
    if (size_bytes_ < size_bytes) append({index, size_bytes - size_bytes_});
  } else {
    *this = {signature.basic, size_bytes};
  }
}

Fingerprint Fingerprint::repeated(std::int64_t times) const {
  Fingerprint all;
  for (Fingerprint doubled = *this;; doubled.append(Fingerprint(doubled))) {
    if (times % 2 != 0) all.append(doubled);
    times /= 2;
    if (times == 0) return all;
  }
}

void Fingerprint::append(const Fingerprint& next) {
  hash_ = multiply_add(hash_, next.power_, next.hash_);
  power_ = multiply_add(power_, next.power_, 0);
  size_bytes_ += next.size_bytes_;
  has_packed_ |= next.has_packed_;
  has_bytes_ |= next.has_bytes_;
  for (std::size_t index = 0; index < next.stretches_ && !has_more_; ++index) {
    const Stretch& stretch = next.first_[index];
    if (stretches_ > 0 && first_[stretches_ - 1].basic == stretch.basic) {
      first_[stretches_ - 1].size_bytes += stretch.size_bytes;
    } else if (stretches_ < first_.size()) {
      first_[stretches_++] = stretch;
    } else {
      has_more_ = true;
    }
  }
  has_more_ |= next.has_more_;
}

bool Fingerprint::matches(const Fingerprint& other) const {
  return size_bytes_ == other.size_bytes_ &&
         (hash_ == other.hash_ || has_packed_ || other.has_packed_);
}

std::string Fingerprint::text() const {
  if (stretches_ == 0) return "nothing";
  std::string text;
  for (std::size_t index = 0; index < stretches_; ++index) {
    const auto [size_bytes, basic] = first_[index];
    const std::int64_t item_bytes = datatype::basic_size_bytes(basic);
    if (index > 0) text += ", ";
    text += size_bytes % item_bytes == 0
                ? format("{} {}", size_bytes / item_bytes, datatype::basic_name(basic))
                : format("{} bytes of {}", size_bytes, datatype::basic_name(basic));
  }
  return has_more_ ? format("{}, ... ({} bytes)", text, size_bytes_) : text;
}

}  // namespace weft::check
