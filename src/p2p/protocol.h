// The frames of point-to-point traffic.
//
//   short message     kWhole
//   medium message    kPush, kMore...,  or kWhole if the link has room for it in one frame
//   long message      kOffer, then  <- kClear, kData...     (two copies, pipelined)
//                               or  kHead..., <- kRest, kData...   (likewise; see below)
//                               or  <- kTaken               (the receiver read it itself)
//                               or  <- kLend, kLent..., <- kTaken   (over a network, with no copy)
//   cancelling        kWithdraw, <- kWithdrawn or kKept
//
// On one host the first pieces may follow an offer unasked, while the answer is on its way. They
// are dropped unless a receive has matched by then, in which case the answer is kRest.
//
// Synchronous sends, and those of a sender that was told to slow down, are offered whatever their
// size. A token is the address of a Transfer, and means something only to the rank that it is from.
#pragma once

#include <cstdint>

#include "transport/link.h"

namespace weft::p2p {

enum Kind : std::uint8_t {
  // The label is the envelope.
  kWhole,     // payload: the message
  kPush,      // payload: its size
  kOffer,     // payload: an Offer, then its share and its note if it has them
  kWithdraw,  // payload: the number of the frame that began the message
  // The label is the token of the addressee's transfer, then that of the sender's.
  kMore,       // payload: the next piece of the last kPush; no tokens
  kClear,      // payload: how many bytes to send
  kData,       // payload: the next piece
  kHead,       // payload: the next piece of the last kOffer; no tokens
  kRest,       // as kClear, from a receiver that keeps the kHead frames, if any
  kLend,       // as kClear, from a receiver that can take kLent frames
  kLent,       // payload: a piece; the label's second word is its offset
  kTaken,      //
  kWithdrawn,  // payload: as in the kWithdraw; no tokens
  kKept,       // likewise
  kSlowDown,   // no tokens
  kGoOn,       // no tokens
  kRevoke,     // the label is a context that has been revoked
};

struct Offer {
  std::uint64_t token;
  std::int64_t size_bytes;
  std::uint64_t address;  // 0 if the data is not contiguous
  std::uint32_t attended;
  std::uint32_t share_bytes;  // see datatype::Space::share
};

inline constexpr std::int64_t kWholeBytes = 8 << 10;
// The longest message that is sent before its receive is known.
inline constexpr std::int64_t kEagerBytes = 64 << 10;
// Likewise for contiguous data within a host, where a handshake would add a tenth.
inline constexpr std::int64_t kLocalEagerBytes = 128 << 10;
// Only a longer message has a head, and only a longer receive keeps it, so it completes none.
inline constexpr std::int64_t kHeadBytes = 128 << 10;

// What a message counts for beyond its payload, so that empty ones are bounded too.
inline constexpr std::int64_t kEnvelopeBytes = 160;
// How much a rank sends to a peer between two looks for a kSlowDown. Also how much a peer may have
// parked without being slowed, so that one sender's flood does not change how others' sends behave.
inline constexpr std::int64_t kAllowanceBytes = 256 << 10;

}  // namespace weft::p2p
