// What on one host makes jobs slower, or their reports poorer, and what to do about it.
#pragma once

#include <string>
#include <vector>

namespace weft::launch {

struct Check {
  std::string subject;
  std::string state;
  std::string cure;  // empty if all is well; its lines are sentences

  bool operator==(const Check&) const = default;
};

// These fork, so the process must have one thread. `root` is put before every path that is read.

// Whether ranks can read each other's memory.
Check check_single_copy(const std::string& root = "");
// One for each fault, or one that lists the RDMA devices.
std::vector<Check> check_devices(bool insists_on_fabric, const std::string& root = "");
// All of the above, and more.
std::vector<Check> check_host(bool insists_on_fabric, const std::string& root = "");

// The checks of each host, with each that several hosts share shown once.
std::string checks_text(const std::vector<std::string>& hosts,
                        const std::vector<std::vector<Check>>& checks);

}  // namespace weft::launch
