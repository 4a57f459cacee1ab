// A rank's side of its profile's memory: see control/profile_log.h. Any thread may use it.
#pragma once

#include <cstdint>
#include <mutex>
#include <new>
#include <string_view>

#include "base/descriptor.h"
#include "control/profile_log.h"

namespace weft::profile {

class Log {
 public:
  // `file` is empty, and allows sealing. `trace_bytes` is 0 for no trace.
  Log(const Descriptor& file, std::int64_t trace_bytes);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  // Null if the log is full.
  template <typename Record>
  Record* add(const Record& record, std::string_view text = {}) {
    return static_cast<Record*>(add(Record::kKind, &record, sizeof record, text));
  }
  [[nodiscard]] std::uint32_t offset_of(const void* record) const {
    return static_cast<std::uint32_t>(static_cast<const std::byte*>(record) - memory_);
  }

  [[nodiscard]] bool traces() const { return traces_; }
  // Null once the trace is full.
  control::TraceEvent* add_event();

  [[nodiscard]] bool is_paused() const {
    return header_->paused_since_ns.load(std::memory_order_relaxed) != 0;
  }
  void set_paused(bool paused);
  void note_end();

 private:
  void* add(control::EntryKind kind, const void* record, std::size_t record_bytes,
            std::string_view text);

  bool traces_;
  std::uint64_t event_room_;
  std::byte* memory_;
  control::LogHeader* header_;
  std::mutex mutex_;
};

Descriptor make_log_file();

}  // namespace weft::profile
