// Hands a socket the pages of a long payload instead of a copy. The sender's core is what limits a
// fast connection, so that saves an eighth over loopback (4 and 16 MiB on Zen 5).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/descriptor.h"

namespace weft::transport::tcp {

// A shorter payload is in the cache, and its copy costs less than the pipe. On Zen 5 splicing loses
// 30% at 1 MiB and 10% at 2 MiB, and gains 10% at 3 MiB.
inline constexpr std::int64_t kShortestSplicedBytes = 3 << 20;

// Returns how much the socket, which does not block, has taken. The kernel reads those bytes until
// the peer has received them. What stops it, such as a sandbox or a lost connection, is left for a
// plain `send` to overcome or to report.
std::int64_t try_splice(const Descriptor& socket, std::span<const std::byte> bytes);

}  // namespace weft::transport::tcp
