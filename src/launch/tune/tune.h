#pragma once

#include <span>
#include <string_view>

namespace weft::launch {

// `weft tune [--output FILE] [mpirun's options]`. Returns the exit status, or throws.
int run_tune(std::span<const std::string_view> words);

}  // namespace weft::launch
