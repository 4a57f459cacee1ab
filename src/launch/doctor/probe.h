// The doctor's agent on one host, and what the two tell each other.
#pragma once

#include <optional>
#include <span>
#include <variant>

#include "control/net/card.h"
#include "launch/doctor/checkup.h"
#include "launch/doctor/measure.h"
#include "launch/tree/messages.h"

namespace weft::launch::probe {

// Answered by Listening, or by a Verdict.
struct Listen {
  Secret key;
  std::string ports;       // the value of WEFT_PORTS
  std::string interfaces;  // the value of WEFT_INTERFACES
  bool insists_on_fabric = false;
};

struct Listening {
  control::net::Card card;
  int usable_cpus = 0;
  std::vector<Check> checks;
};

// Answered by a Finding for each route that leads there.
struct Try {
  control::net::Card card;
};

struct Leave {};

using Request = std::variant<Listen, Try, Leave>;
using Response = std::variant<Listening, Verdict, std::vector<Finding>>;

// `words` follow kAgentWord.
int run(std::span<const std::string_view> words);

}  // namespace weft::launch::probe
