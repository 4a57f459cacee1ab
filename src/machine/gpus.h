// This host's NVIDIA GPUs, as the kernel lists them. Asking the CUDA driver would take a second.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "machine/cpus.h"

namespace weft::machine {

struct Gpu {
  std::string uuid;   // "GPU-...", which CUDA_VISIBLE_DEVICES takes whatever the devices' order
  CpuList near_cpus;  // empty if that is not known
};

// Those that this process may open, in the order of their buses. `root` is put before every path.
std::vector<Gpu> find_gpus(const std::string& root = "");

// Those that a value of CUDA_VISIBLE_DEVICES names, by number or by the start of a UUID. As with
// the driver, the list ends before an entry that names none.
std::vector<Gpu> visible_gpus(const std::vector<Gpu>& gpus, std::string_view list);

}  // namespace weft::machine
