// Which provider and which devices a process uses.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/settings.h"
#include "control/net/address.h"
#include "machine/devices.h"
#include "transport/fabric/provider/library.h"

namespace weft::transport::fabric {

inline constexpr std::size_t kMaxRails = 4;

// One port of one device, as a provider offers it.
struct Outlet {
  std::string device;
  int port = 0;         // counted from 1; 0 if it is not known
  std::string network;  // outlets of one network can reach each other
  machine::CpuList near_cpus;
  int speed_mbits = 0;  // 0 if it is not known
  const fi_info* info = nullptr;
};

std::string subnet_of(const control::net::Interface& interface);
// As in its outlet.
std::string network_of(const fi_info& info);

// Others hand out a descriptor too, but psm2's is woken only by polling, and cxi's may miss an
// event.
bool has_working_wait_file(const fi_info& info);
// verbs ignores FI_DELIVERY_COMPLETE: a write is sure to be visible only after a read behind it.
bool completes_writes_early(const fi_info& info);

// Those that `wanted` allows, as WEFT_FABRIC_DEVICES spells it, and of those in each network the
// ones nearest to `own_cpus`. The fastest come first, and of those the nearest.
std::vector<Outlet> choose_outlets(std::vector<Outlet> outlets, std::string_view wanted,
                                   const machine::CpuList& own_cpus);

// One entry for each rail, all of one provider. Throws if there is none.
std::vector<Owned<fi_info>> choose_rails(const Settings& settings, bool spans_hosts);

}  // namespace weft::transport::fabric
