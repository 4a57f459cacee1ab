// The words for a job whose ranks wait. The snapshots were taken with details.
#pragma once

#include <string>

#include "diagnose/stall/snapshot.h"

namespace weft::diagnose {

// For one that has been proved.
std::string deadlock_report(const Snapshot& snapshot);

// For how long the rank that has been quiet longest has been so.
std::int64_t longest_wait_ms(const Snapshot& snapshot);

// For a long stall that has not. Empty if no rank waits any more.
std::string stall_warning(const Snapshot& snapshot);

// For whoever asks.
std::string status_report(const Snapshot& snapshot);

}  // namespace weft::diagnose
