// What ties a rank of a migratable job to its agent. Only the warden's thread uses it.
#pragma once

#include <string>

#include "base/descriptor.h"

namespace weft::bootstrap {

class Mooring {
 public:
  // Closes every connection to the agent. Other threads that need it wait until `moor` returns.
  virtual void cast_off() = 0;
  // Claims the rank again, perhaps on another host, and returns that host's new shared file. The
  // identity's `hosts` are then those of the new placement.
  virtual Descriptor moor(const std::string& socket_name) = 0;

 protected:
  ~Mooring() = default;
};

}  // namespace weft::bootstrap
