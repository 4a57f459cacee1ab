// Pairs receives with messages in the standard's order, in constant time at any depth.
//
// A receive is filed under its own envelope, wildcards and all; a message looks under each of the
// four that fit it, and takes the receive that was posted first. A parked message is filed under
// each of those four, except for patterns that no receive has yet asked for.
#pragma once

#include <cstdint>

#include "base/list.h"
#include "p2p/arrival.h"
#include "p2p/keyed_lists.h"
#include "p2p/transfer.h"

namespace weft::p2p {

class Matcher {
 public:
  Matcher() = default;
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;
  ~Matcher();

  [[nodiscard]] bool has_posted() const { return !posted_.empty(); }
  [[nodiscard]] bool has_parked() const { return !parked_.empty(); }
  [[nodiscard]] Arrival* oldest_parked() const { return parked_.first(); }

  // In no order.
  [[nodiscard]] std::vector<Transfer*> all_posted() const { return posted_.items(); }

  [[gnu::always_inline]] void post(Transfer& receive, Envelope wanted) {
    receive.posted_as = posts_++;
    if (wanted.pattern() != 0) [[unlikely]]
      ++wildcards_posted_;
    posted_.push(wanted, receive);
  }

  // Removes the receive that a message with this envelope belongs to. Null if there is none.
  [[gnu::always_inline]] Transfer* take_posted(Envelope message) {
    auto* entry = wildcards_posted_ == 0 ? posted_.find(message) : oldest_posted(message);
    if (entry == nullptr) return nullptr;
    Transfer* receive = entry->list.first();
    unpost(*entry, *receive);
    return receive;
  }

  void withdraw(Transfer& receive) { unpost(*posted_.find(receive.envelope), receive); }

  void park(Arrival::Owner arrival);
  // The oldest parked message that a receive with this envelope would take. Null if there is none.
  Arrival* find_parked(const Envelope& wanted);
  Arrival* find_numbered(const Envelope& message, PeerId from, std::uint64_t number);
  Arrival::Owner take_parked(Arrival& arrival);

 private:
  using Posted = KeyedLists<Transfer>;

  void unpost(Posted::Entry& entry, Transfer& receive) {
    if (wildcards_posted_ != 0 && receive.envelope.pattern() != 0) [[unlikely]]
      --wildcards_posted_;
    posted_.remove(entry, receive);
  }
  Posted::Entry* oldest_posted(Envelope message);
  void file(Arrival& arrival, int pattern);

  Posted posted_;
  std::uint64_t posts_ = 0;
  std::int64_t wildcards_posted_ = 0;

  List<Arrival> parked_;  // owned, in order of arrival
  unsigned patterns_filed_ = 1;
  KeyedLists<Arrival::Listing> listings_;
};

}  // namespace weft::p2p
