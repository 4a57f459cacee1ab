// Reaching every process of a job. The launcher is a subreaper, so whatever a rank starts stays its
// descendant, in whichever process group, session or namespace, and even as an orphan.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace weft::launch {

enum class Reach : std::uint8_t { kAll, kOtherProcessGroups };

// Returns how many there were, or nothing if /proc cannot tell. The `spared` children and their
// own descendants do not count.
std::optional<int> signal_descendants(int signal, Reach reach = Reach::kAll,
                                      std::span<const pid_t> spared = {});

// Kills some of them: the `children`, each that was started with a variable that begins with
// `mark`, and all below those.
void kill_family(std::span<const pid_t> children, std::string_view mark);

}  // namespace weft::launch
