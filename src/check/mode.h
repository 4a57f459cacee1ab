#pragma once

#include <cstdint>

namespace weft::check {

// Of a send.
enum class Mode : std::uint8_t { kStandard, kSynchronous, kBuffered, kReady };

}  // namespace weft::check
