// CRIU, which turns a rank's processes into an image and back. All of this runs in a Porter, and
// throws an Error if it fails.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/descriptor.h"

namespace weft::launch {

// An empty folder in memory that has no name, and so goes with its last descriptor.
Descriptor make_scratch();
std::string path_of(const Descriptor& file);

class Criu {
 public:
  struct NewPipe {
    std::uint64_t old_inode;
    int descriptor;
  };

  // The value of WEFT_CRIU.
  explicit Criu(std::string command) : command_(std::move(command)) {}

  void check() const;
  // `root` and its descendants are stopped, and stay so.
  void save(pid_t root, const std::string& folder) const;
  // The same, to a process that is in `receive`. Memory goes straight onto the socket.
  void send(pid_t root, const Descriptor& socket) const;
  void receive(const Descriptor& socket, const std::string& folder) const;
  // Takes this process's place. The restored one is stopped, and a child of this one's parent.
  [[noreturn]] void restore(const std::string& folder, std::span<const NewPipe> pipes) const;

 private:
  [[noreturn]] void become(std::vector<std::string> arguments) const;
  [[nodiscard]] bool try_run(std::vector<std::string> arguments, int socket = -1) const;
  void dump(pid_t root, const std::string& folder, std::vector<std::string> arguments,
            int socket = -1) const;

  std::string command_;
};

}  // namespace weft::launch
