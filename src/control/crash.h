// What a rank says from its handler for a fatal signal, before it dies of it.
#pragma once

#include <cstdint>
#include <type_traits>

#include "control/stack.h"

namespace weft::control {

// A rank that has no agent runs mpirun with this argument and the message in hex, to have it
// printed by a process whose memory is sound.
inline constexpr const char* kCrashWord = "--weft-crash";

struct Fault {
  enum class Kind : std::int32_t {
    kInstruction,    // the processor refused one
    kStackOverflow,  // likewise, for this reason
    kRaised,         // by the process itself, as abort does
    kSent,           // by another process
  };

  std::int32_t rank = 0;
  std::int32_t signal = 0;
  std::int32_t code = 0;  // si_code
  Kind kind = Kind::kInstruction;
  std::uint64_t subject = 0;  // the address, or for kSent the sender
};
static_assert(std::has_unique_object_representations_v<Fault>, "its bytes are its wire form");

struct Crash {
  Fault fault;
  Stack stack;
};

}  // namespace weft::control
