// Which of a host's GPUs each of its ranks gets.
#pragma once

#include <string>
#include <vector>

#include "machine/gpus.h"

namespace weft::launch {

// For each rank, given its CPUs, a value of CUDA_VISIBLE_DEVICES with `per_rank` GPUs: those near
// it, as far as the load stays even. Ranks share GPUs only if there are too few. There are at least
// `per_rank`.
std::vector<std::string> deal_gpus(const std::vector<machine::Gpu>& gpus,
                                   const std::vector<machine::CpuList>& cpus_of_ranks,
                                   int per_rank);

}  // namespace weft::launch
