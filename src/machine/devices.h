// This host's network devices, as the kernel lists them.
#pragma once

#include <string>
#include <vector>

#include "machine/cpus.h"

namespace weft::machine {

// The names of the RDMA devices that are hardware. One that the kernel emulates is no faster than
// TCP.
std::vector<std::string> rdma_devices(const std::string& sysfs = "/sys");

// Those on the same socket or memory node as an RDMA device or a network interface. Empty if that
// is not known.
CpuList cpus_near_device(const std::string& name, const std::string& sysfs = "/sys");

// From a file such as a device's local_cpulist. Empty if it cannot be read.
CpuList cpus_listed_in(const std::string& path);

}  // namespace weft::machine
