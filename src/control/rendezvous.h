// How one user's processes on a host find each other, with no file and no name that another user
// could take first. A listener's name ends in a random number; whoever looks for it reads the
// kernel's list of sockets, and keeps those that are this user's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "control/channel.h"

namespace weft::control {

// `subject` has at most 70 bytes, and no blank.
Listener listen_as(std::string_view subject);

struct Found {
  std::string subject;
  Channel channel;  // it never waits
};

// Connects to each listener of this user whose subject is `subject`, or that and a "-" and more.
std::vector<Found> find_listeners(std::string_view subject);

}  // namespace weft::control
