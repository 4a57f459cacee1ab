#include "transport/fabric/memory/mapping_watch.h"

#include <linux/userfaultfd.h>
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <utility>

#include "base/text.h"
#include "base/thread.h"
#include "machine/pinning.h"
#include "machine/system_files.h"

namespace weft::transport::fabric {
namespace {

// They take about as long as registering a megabyte anew.
constexpr int kTriesToSettle = 64;

// The whole mappings that hold `pages`; nothing if one is of a kind that changes unreported.
// To watch a part would split a mapping, and the program's mremap of it would then fail.
Span mappings_around(Span pages) {
  Span whole = pages;
  const std::string maps = machine::read_file("/proc/self/maps");
  if (maps.empty()) return {};
  for (const std::string_view line : split(maps, '\n')) {
    Span mapping;
    const char* dash = std::from_chars(line.begin(), line.end(), mapping.start, 16).ptr;
    if (dash == line.end()) continue;
    std::from_chars(dash + 1, line.end(), mapping.end, 16);
    if (!mapping.overlaps(pages)) continue;
    // A file can lose pages to ftruncate, fallocate or another process. Weft never reuses
    // an offset of its own.
    const bool is_file = line.find('/') != std::string_view::npos;
    if (is_file && line.find(" /memfd:weft") == std::string_view::npos &&
        line.find(" /anon_hugepage") == std::string_view::npos) {
      return {};
    }
    whole = {std::min(whole.start, mapping.start), std::max(whole.end, mapping.end)};
  }
  return whole;
}

}  // namespace

std::unique_ptr<MappingWatch> MappingWatch::try_start() {
  Descriptor events = machine::open_mapping_events();
  return events ? std::make_unique<MappingWatch>(std::move(events)) : nullptr;
}

MappingWatch::MappingWatch(Descriptor events)
    : events_(std::move(events)),
      stop_(Descriptor::checked(eventfd(0, EFD_CLOEXEC), "make an eventfd")),
      thread_(start_thread("weft/mappings", "watches registered memory", [this] { run(); })) {}

MappingWatch::~MappingWatch() {
  {
    // The lock orders this thread's last use of `events_` before the other closes it.
    const std::lock_guard guard(mutex_);
    eventfd_write(stop_.get(), 1);
  }
  thread_.join();
}

bool MappingWatch::try_watch(Span pages) {
  const Span whole = mappings_around(pages);
  uffdio_register request{{whole.start, whole.end - whole.start}, UFFDIO_REGISTER_MODE_WP};
  return whole.contains(pages) && ioctl(events_.get(), UFFDIO_REGISTER, &request) == 0;
}

bool MappingWatch::try_settle() {
  // An address is free for another thread's mmap before its event is even queued. From then until
  // the event has been read, the kernel answers this empty request with EAGAIN.
  uffdio_writeprotect nothing{};
  for (int tries = 0; tries < kTriesToSettle; ++tries) {
    if (ioctl(events_.get(), UFFDIO_WRITEPROTECT, &nothing) == 0 || errno != EAGAIN) return true;
    sched_yield();
  }
  return false;
}

MappingWatch::Changes MappingWatch::take_changes() {
  const std::lock_guard guard(mutex_);
  return std::exchange(changes_, {});
}

void MappingWatch::run() {
  std::array<pollfd, 2> files{{{events_.get(), POLLIN, 0}, {stop_.get(), POLLIN, 0}}};
  while (files[1].revents == 0) {
    poll(files.data(), files.size(), -1);
    const std::lock_guard guard(mutex_);
    uffd_msg message{};
    if (read(events_.get(), &message, sizeof message) != sizeof message) continue;
    if (message.event == UFFD_EVENT_REMAP) {
      record({message.arg.remap.from, message.arg.remap.from + message.arg.remap.len});
    } else {
      record({message.arg.remove.start, message.arg.remove.end});
    }
  }
  events_.reset();  // a thread that ends gives back its stack, and nobody would read that event
}

void MappingWatch::record(Span span) {
  if (changes_.count < changes_.spans.size()) {
    changes_.spans[changes_.count++] = span;
    return;
  }
  Span& last = changes_.spans.back();
  last = {std::min(last.start, span.start), std::max(last.end, span.end)};
}

}  // namespace weft::transport::fabric
