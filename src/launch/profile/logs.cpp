#include "launch/profile/logs.h"

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "machine/host.h"

namespace weft::launch {

void ProfileLogs::take(int rank, const std::vector<Descriptor>& files) {
  const Descriptor none;
  diagnose::LogOwner owner{rank, world_.map.size(), world_.first_source / 2, machine::host_name()};
  try {
    logs_.emplace(std::piecewise_construct, std::tuple(rank),
                  std::forward_as_tuple(files.empty() ? none : files[0], std::move(owner)));
  } catch (const Error& error) {
    news_.emplace_back(news::Note{error.what()});
  }
}

void ProfileLogs::note_end(int rank, bool has_finished) {
  const auto [first, last] = logs_.equal_range(rank);
  for (auto log = first; log != last; ++log) log->second.note_end(has_finished);
}

void ProfileLogs::tell() {
  if (logs_.empty()) return;
  std::int64_t begin_ns = std::numeric_limits<std::int64_t>::max();
  for (const auto& [rank, log] : logs_) begin_ns = std::min(begin_ns, log.begin_ns());
  diagnose::Symbolizer symbolizer;
  for (; !logs_.empty(); logs_.erase(logs_.begin())) {
    diagnose::LogReader::Findings findings = logs_.begin()->second.read(symbolizer);
    news_.emplace_back(std::move(findings.profile));
    for (diagnose::TracePiece& piece : findings.trace) {
      piece.host_begin_ns = begin_ns;
      news_.emplace_back(std::move(piece));
    }
  }
}

}  // namespace weft::launch
