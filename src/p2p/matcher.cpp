#include "p2p/matcher.h"

#include <bit>

namespace weft::p2p {

Matcher::~Matcher() {
  while (Arrival* arrival = parked_.pop()) Arrival::Deleter()(arrival);
}

Matcher::Posted::Entry* Matcher::oldest_posted(Envelope message) {
  Posted::Entry* oldest = nullptr;
  for (int pattern = 0; pattern < Envelope::kPatterns; ++pattern) {
    Posted::Entry* entry = posted_.find(message.with_pattern(pattern));
    if (entry == nullptr) continue;
    if (oldest == nullptr || entry->list.first()->posted_as < oldest->list.first()->posted_as) {
      oldest = entry;
    }
  }
  return oldest;
}

void Matcher::file(Arrival& arrival, int pattern) {
  arrival.listings[pattern].arrival = &arrival;
  listings_.push(arrival.envelope.with_pattern(pattern), arrival.listings[pattern]);
}

void Matcher::park(Arrival::Owner arrival) {
  for (unsigned left = patterns_filed_; left != 0; left &= left - 1) {
    file(*arrival, std::countr_zero(left));
  }
  parked_.push(*arrival.release());
}

Arrival* Matcher::find_parked(const Envelope& wanted) {
  if (!has_parked()) return nullptr;
  const int pattern = wanted.pattern();
  if ((patterns_filed_ & 1U << pattern) == 0) [[unlikely]] {
    patterns_filed_ |= 1U << pattern;
    for (Arrival* each = parked_.first(); each != nullptr; each = List<Arrival>::after(*each)) {
      file(*each, pattern);
    }
  }
  const auto* entry = listings_.find(wanted);
  return entry == nullptr ? nullptr : entry->list.first()->arrival;
}

Arrival* Matcher::find_numbered(const Envelope& message, PeerId from, std::uint64_t number) {
  const auto* entry = listings_.find(message);
  Arrival::Listing* listing = entry == nullptr ? nullptr : entry->list.first();
  for (; listing != nullptr; listing = List<Arrival::Listing>::after(*listing)) {
    if (listing->arrival->from == from && listing->arrival->number == number) {
      return listing->arrival;
    }
  }
  return nullptr;
}

Arrival::Owner Matcher::take_parked(Arrival& arrival) {
  for (unsigned left = patterns_filed_; left != 0; left &= left - 1) {
    const int pattern = std::countr_zero(left);
    listings_.remove(*listings_.find(arrival.envelope.with_pattern(pattern)),
                     arrival.listings[pattern]);
  }
  parked_.remove(arrival);
  return Arrival::Owner(&arrival);
}

}  // namespace weft::p2p
