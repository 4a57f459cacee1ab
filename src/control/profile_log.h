// The memory in which a rank keeps its profile. It is a sparse file that the rank's agent maps too,
// so the figures outlive a rank that crashes or is killed. Only the rank writes it, and the agent
// reads it once the rank has ended. Times are of CLOCK_MONOTONIC.
//
// A LogHeader comes first, then entries up to `used_bytes`, and from kLogBytes on the trace's
// events. An entry is an EntryHead, a record and a text. It is added once and then counted in.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace weft::control {

// Room for some 100,000 call sites.
inline constexpr std::size_t kLogBytes = std::size_t{64} << 20;

// Gives the agent the log, which comes with this message.
struct ProfileLog {};

enum class CallKind : std::uint8_t { kPointToPoint, kCompletion, kCollective, kOneSided, kFile };
inline constexpr int kCallKinds = 5;
inline constexpr std::array<std::string_view, kCallKinds> kCallKindNames{
    "point_to_point", "completion", "collective", "one_sided", "file"};
inline std::string_view name_of(CallKind kind) {
  return kCallKindNames[static_cast<std::size_t>(kind) % kCallKinds];
}

// Class 0 is for no bytes, and class N for 2^(N-1) bytes up to twice that. The last has no end.
inline constexpr int kSizeClasses = 34;
inline int size_class_of(std::int64_t bytes) {
  const int width = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(bytes)));
  return width < kSizeClasses ? width : kSizeClasses - 1;
}

inline constexpr int kNoPeer = -1;

struct LogHeader {
  std::atomic<std::uint32_t> used_bytes;
  std::atomic<bool> is_full;
  std::int64_t begin_ns;
  std::atomic<std::int64_t> end_ns;           // of the latest MPI_Finalize or MPI_Session_finalize
  std::int64_t epoch_ns;                      // CLOCK_REALTIME less CLOCK_MONOTONIC
  std::int64_t paused_ns;                     // by MPI_Pcontrol
  std::atomic<std::int64_t> paused_since_ns;  // 0 while it records
  std::atomic<std::uint64_t> events;          // also those that found no room
};

enum class EntryKind : std::uint32_t { kThread, kSite, kPeer, kComm };

struct EntryHead {
  EntryKind kind;
  std::uint32_t text_bytes;
};

// Entries start at multiples of this, so that no two threads write one cache line.
inline constexpr std::size_t kEntryAlignment = 64;
inline std::size_t next_entry(std::size_t end) {
  return (end + kEntryAlignment - 1) / kEntryAlignment * kEntryAlignment;
}

// Each record belongs to one thread, and is named by its offset in the log.
struct ThreadRecord {
  static constexpr EntryKind kKind = EntryKind::kThread;
  std::uint32_t open_site;  // of the outermost call that it is in, or 0
  std::int64_t open_since_ns;
};

// Its text is the call's name, a zero, and the path of the file that holds the site.
struct SiteRecord {
  static constexpr EntryKind kKind = EntryKind::kSite;
  std::int64_t calls;
  std::int64_t total_ns;
  std::int64_t longest_ns;
  std::int64_t bytes;
  std::uint64_t offset;  // as in a StackFrame
  std::uint32_t thread;
  CallKind kind;
  std::array<std::int64_t, kSizeClasses> sizes;
};

struct PeerRecord {
  static constexpr EntryKind kKind = EntryKind::kPeer;
  std::int32_t peer;  // in MPI_COMM_WORLD
  std::int64_t sent_messages;
  std::int64_t sent_bytes;
  std::int64_t fetched_messages;  // from its window
  std::int64_t fetched_bytes;
  std::int64_t waited_ns;
};

// For all communicators with these members and this name, which is its text.
struct CommRecord {
  static constexpr EntryKind kKind = EntryKind::kComm;
  std::uint64_t members;  // a hash, whatever their order
  std::int32_t size;
  std::int64_t calls;
  std::int64_t total_ns;
  std::int64_t collective_ns;  // in blocking collectives
  std::int64_t bytes;
};

struct TraceEvent {
  std::int64_t begin_ns;
  std::int64_t duration_ns;
  std::int64_t bytes;
  std::uint32_t site;  // written last; 0 in an event that was never finished
  std::int32_t peer;
  std::int64_t calls;  // more than one for a loop of tests
};

}  // namespace weft::control
