#include "launch/tree/messages.h"

#include <algorithm>

#include "control/wire.h"

namespace weft::launch {
namespace {

bool is_sound(const order::Prepare& world) {
  const JobMap& map = world.map;
  const auto is_placed = [&](const MappedRank& rank) {
    return rank.host >= 0 && rank.host < std::ssize(map.hosts) && rank.app_number >= 0 &&
           rank.app_number < std::ssize(map.programs);
  };
  const auto is_named = [](const MappedProgram& program) { return !program.arguments.empty(); };
  const int gdb_rank = map.gdb_rank.value_or(0);
  return gdb_rank >= 0 && gdb_rank < map.size() && world.agent_of_host.size() == map.hosts.size() &&
         std::all_of(map.ranks.begin(), map.ranks.end(), is_placed) &&
         std::all_of(map.programs.begin(), map.programs.end(), is_named);
}

}  // namespace

std::optional<Downward> read_downward(std::string_view frame) {
  std::optional<Downward> message = control::from_wire<Downward>(frame);
  if (!message) return std::nullopt;
  const auto* prepare = std::get_if<order::Prepare>(&message->order);
  if (prepare != nullptr && !is_sound(*prepare)) return std::nullopt;
  const auto* enlist = std::get_if<order::Enlist>(&message->order);
  if (enlist != nullptr && (enlist->starter.command.empty() || enlist->command.empty())) {
    return std::nullopt;
  }
  return message;
}

std::optional<Upward> read_upward(std::string_view frame) {
  return control::from_wire<Upward>(frame);
}

std::string frame_of(const Downward& message) { return control::to_wire(message); }

std::string frame_of(const Upward& message) { return control::to_wire(message); }

}  // namespace weft::launch
