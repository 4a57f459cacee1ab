#include "profile/log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>

#include "base/clock.h"
#include "base/error.h"

namespace weft::profile {
namespace {

using control::kEntryAlignment;

std::size_t log_file_bytes(std::uint64_t events) {
  return control::kLogBytes + events * sizeof(control::TraceEvent);
}

std::byte* map_log(const Descriptor& file, std::size_t bytes) {
  // Beyond this limit, the kernel would send SIGXFSZ.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes) {
    fail(ErrorClass::kNoMem, "a profile needs {} bytes, which `ulimit -f` does not allow", bytes);
  }
  // The seal keeps the agent's mapping from faulting.
  if (ftruncate(file.get(), static_cast<off_t>(bytes)) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0) {
    fail_system("make room for the profile");
  }
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) fail_system("map the profile's memory");
  madvise(memory, bytes, MADV_DONTDUMP);
  return static_cast<std::byte*>(memory);
}

}  // namespace

Descriptor make_log_file() {
  return Descriptor::checked(memfd_create("weft-profile", MFD_CLOEXEC | MFD_ALLOW_SEALING),
                             "make the profile's memory");
}

Log::Log(const Descriptor& file, std::int64_t trace_bytes)
    : traces_(trace_bytes > 0),
      event_room_(trace_bytes / sizeof(control::TraceEvent)),
      memory_(map_log(file, log_file_bytes(event_room_))),
      header_(new (memory_) control::LogHeader{}) {
  static_assert(sizeof(control::LogHeader) <= kEntryAlignment);
  header_->used_bytes = kEntryAlignment;
  header_->begin_ns = monotonic_ns();
  header_->epoch_ns = realtime_ns() - monotonic_ns();
}

Log::~Log() { munmap(memory_, log_file_bytes(event_room_)); }

void* Log::add(control::EntryKind kind, const void* record, std::size_t record_bytes,
               std::string_view text) {
  const std::lock_guard guard(mutex_);
  const std::size_t start = header_->used_bytes;
  const std::size_t end = start + sizeof(control::EntryHead) + record_bytes + text.size();
  if (end > control::kLogBytes) {
    header_->is_full = true;
    return nullptr;
  }
  new (memory_ + start) control::EntryHead{kind, static_cast<std::uint32_t>(text.size())};
  std::byte* place = memory_ + start + sizeof(control::EntryHead);
  std::memcpy(place, record, record_bytes);
  text.copy(reinterpret_cast<char*>(place + record_bytes), text.size());
  header_->used_bytes = control::next_entry(end);
  return place;
}

control::TraceEvent* Log::add_event() {
  const std::uint64_t index = header_->events.fetch_add(1, std::memory_order_relaxed);
  if (index >= event_room_) return nullptr;
  return reinterpret_cast<control::TraceEvent*>(memory_ + control::kLogBytes) + index;
}

void Log::set_paused(bool paused) {
  const std::lock_guard guard(mutex_);
  if (paused == is_paused()) return;
  if (!paused) header_->paused_ns += monotonic_ns() - header_->paused_since_ns;
  header_->paused_since_ns = paused ? monotonic_ns() : 0;
}

void Log::note_end() { header_->end_ns = monotonic_ns(); }

}  // namespace weft::profile
