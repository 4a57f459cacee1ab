// How one user's jobs on a host find each other's published names, with no server and no file. The
// mpirun that holds a name listens under it, as rendezvous.h describes, and tells each caller the
// port.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "control/channel.h"

namespace weft::control {

// Nothing if another mpirun of this user holds it.
std::optional<Listener> try_hold_service(std::string_view service);

// Nothing if no mpirun of this user holds it, or if that does not answer in a few seconds.
std::optional<std::string> find_service(std::string_view service);

std::string not_published_text(std::string_view service);

}  // namespace weft::control
