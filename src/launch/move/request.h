// What `weft migrate` and `weft checkpoint` ask of a running mpirun.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::launch {

inline constexpr std::string_view kMoveCommand = "move";

struct MoveRequest {
  enum class Action : std::uint8_t { kMigrate, kReconnect, kCheckpoint, kCheckpointAndEnd };

  Action action = Action::kReconnect;
  std::string from;                 // a host; empty for any
  std::vector<std::int32_t> ranks;  // empty for all
  std::string to;                   // a host, or a folder from the root
};

}  // namespace weft::launch
