// Keeps the memory of a few long arrivals for the next. The C library would give it back to the
// system, and a page fault for each page costs many times the copy. Guarded by the lane's lock.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "p2p/arrival.h"

namespace weft::p2p {

class SpareArrivals {
 public:
  // For a message that was sent outright. It has less than twice the room that it needs.
  Arrival::Owner make(PeerId from, std::uint64_t number, Envelope envelope,
                      std::int64_t size_bytes) {
    const Offer offer{0, size_bytes, 0, 0, 0};
    if (size_bytes > kWholeBytes) {
      for (Arrival::Owner& spare : spares_) {
        if (!spare || spare->room_bytes < size_bytes || spare->room_bytes >= 2 * size_bytes)
          continue;
        spare->describe(from, number, envelope, offer);
        return std::move(spare);
      }
    }
    return Arrival::make(from, number, envelope, offer);
  }

  // It is in no list.
  void keep(Arrival::Owner arrival) {
    if (arrival->room_bytes <= kWholeBytes) return;
    for (Arrival::Owner& spare : spares_) {
      if (!spare) return spare.swap(arrival);
    }
    spares_[replaced_++ % spares_.size()] = std::move(arrival);
  }

 private:
  std::array<Arrival::Owner, 8> spares_;
  std::size_t replaced_ = 0;
};

}  // namespace weft::p2p
