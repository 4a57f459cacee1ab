// Which other launcher, if any, has started this process.
#pragma once

#include <memory>

#include "bootstrap/foreign/exchange.h"

namespace weft::bootstrap {

struct ForeignLauncher {
  std::unique_ptr<Exchange> exchange;  // null if there is none
  int pid = 0;
  // Tells this process's descendants, which inherit its variables, that the rank is taken.
  Descriptor claim;
  bool is_nested = false;  // an ancestor holds the rank
};

ForeignLauncher open_foreign_launcher();

// Binds an abstract socket, which only one process of a host can hold at a time.
Descriptor try_claim_name(std::string_view name);

}  // namespace weft::bootstrap
