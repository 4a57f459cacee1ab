// One rank of a migratable job as its agent keeps it: one that runs here, or is expected.
#pragma once

#include <sys/types.h>

#include <array>
#include <optional>

#include "control/channel.h"
#include "control/net/dialer.h"
#include "launch/move/cell.h"
#include "launch/move/porter.h"
#include "launch/move/steps.h"
#include "machine/cpus.h"

namespace weft::launch {

struct Lodger {
  std::optional<Cell> cell;  // a host without the privilege can still halt its ranks
  pid_t child = 0;           // 0 before it is restored, and once it has ended
  bool is_restored = false;
  std::array<std::uint64_t, kRankPipes> pipes{};
  std::optional<machine::CpuList> cpus;  // those that it was last bound to

  // While it is connected.
  control::Channel line;
  std::uint64_t job_id = 0;

  // From its release until it resumes.
  Descriptor wake;
  Descriptor parked;

  // For the step that is under way.
  bool is_awaited = false;
  bool is_freezing = false;
  std::optional<control::net::Dialer> dialer;
  Descriptor socket;
  Descriptor images;
  std::optional<Porter> porter;
};

}  // namespace weft::launch
