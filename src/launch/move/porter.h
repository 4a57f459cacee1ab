// A child of the agent that does one slow thing for it, such as running CRIU. The agent itself must
// never wait.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "launch/move/cell.h"

namespace weft::launch {

class Porter {
 public:
  // `work` runs in the child, inside `cell` unless that is null, and has only these of the agent's
  // descriptors. It returns its result, throws, or becomes CRIU.
  Porter(const Cell* cell, std::vector<int> descriptors, const std::function<std::string()>& work);

  [[nodiscard]] pid_t process() const { return process_; }
  // Once it has ended. Throws an Error that says why it failed.
  [[nodiscard]] std::string result(int wait_status) const;

 private:
  Descriptor result_;  // or what `work` threw
  Descriptor log_;     // its standard output and error, and so CRIU's
  pid_t process_ = 0;
};

}  // namespace weft::launch
