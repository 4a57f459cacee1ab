#include "shmem/memory/globals.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <span>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/thread.h"
#include "shmem/memory/allocator.h"

namespace weft::shmem {
namespace {

// Null unless this process's variables are in the shared file.
constinit std::atomic<const Globals*> shared_globals{nullptr};
// From just before a fork until just after it.
constinit thread_local void* snapshot = nullptr;

std::size_t page_bytes() { return getpagesize(); }

// Tells which anonymous pages have never been touched, without touching them.
class PageMap {
 public:
  PageMap() : file_(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)) {
    if (is_untouched(reinterpret_cast<std::uintptr_t>(&first_))) file_.reset();  // it is a dummy
  }

  // False if that is not known.
  bool is_untouched(std::uintptr_t address) {
    constexpr std::uint64_t kPresentOrSwapped = std::uint64_t{3} << 62;
    if (!file_) return false;
    const std::uintptr_t page = address / page_bytes();
    if (page - first_ >= count_) {
      const ssize_t bytes =
          pread(file_.get(), entries_.data(), sizeof entries_, page * sizeof(std::uint64_t));
      first_ = page;
      count_ = std::max<ssize_t>(bytes, 0) / sizeof(std::uint64_t);
    }
    return count_ != 0 && (entries_[page - first_] & kPresentOrSwapped) == 0;
  }

 private:
  Descriptor file_;
  std::uintptr_t first_ = 0;
  std::size_t count_ = 0;
  std::array<std::uint64_t, 1024> entries_;
};

// The sanitizers would object to reading the gaps between variables, here and in `pwrite`.
__attribute__((no_sanitize("address", "thread"))) bool is_zero_page(std::uintptr_t address) {
  const auto* words = reinterpret_cast<const std::uint64_t*>(address);
  const std::size_t count = page_bytes() / sizeof *words;
  for (std::size_t index = 0; index < count; ++index) {
    if (words[index] != 0) return false;
  }
  return true;
}

// `call` is SYS_pread64 or SYS_pwrite64.
bool transfer(long call, int file, Span memory, std::int64_t offset) {
  for (std::size_t done = 0; done < memory.bytes;) {
    const long moved = syscall(call, file, memory.start + done, memory.bytes - done, offset + done);
    if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
    done += std::max(moved, 0L);
  }
  return true;
}

}  // namespace

Globals& Globals::of_process() {
  static Globals& never_destroyed = *new Globals;
  return never_destroyed;
}

Globals::Globals() {
  dl_phdr_info program{};
  const auto take_first = [](dl_phdr_info* object, std::size_t /*bytes*/, void* first) {
    *static_cast<dl_phdr_info*>(first) = *object;
    return 1;
  };
  dl_iterate_phdr(take_first, &program);
  const std::span headers(program.dlpi_phdr, program.dlpi_phnum);

  // The loader has made the pages up to the end of this read-only.
  Span relocated;
  for (const auto& header : headers) {
    const Span span{program.dlpi_addr + header.p_vaddr, header.p_memsz};
    if (header.p_type == PT_GNU_RELRO) relocated = span;
    if (header.p_type == PT_GNU_RELRO ||
        (header.p_type == PT_LOAD && (header.p_flags & (PF_R | PF_W)) == PF_R)) {
      constants_.push_back(span);
    }
  }
  for (const auto& header : headers) {
    if (header.p_type != PT_LOAD || (header.p_flags & PF_W) == 0) continue;
    const Span span{program.dlpi_addr + header.p_vaddr, header.p_memsz};
    const std::uintptr_t first = relocated.holds(span.start, 1) ? relocated.end() : span.start;
    const std::uintptr_t start = first / page_bytes() * page_bytes();
    if (first >= span.end()) continue;
    variables_.push_back({start, rounded_up(span.end(), page_bytes()) - start});
    zeros_from_.push_back(rounded_up(span.start + header.p_filesz, page_bytes()));
  }
}

Span Globals::extent() const {
  if (variables_.empty()) return {};
  return {variables_.front().start, variables_.back().end() - variables_.front().start};
}

bool Globals::is_constant(std::uintptr_t address, std::size_t bytes) const {
  return std::any_of(constants_.begin(), constants_.end(),
                     [&](const Span& span) { return span.holds(address, bytes); });
}

std::int64_t Globals::offset_of(std::uintptr_t address) const {
  return offset_ + static_cast<std::int64_t>(address - extent().start);
}

std::int64_t Globals::share(transport::shm::Segment& segment) {
  if (shared_globals == this) return offset_;
  offset_ = reserve_in(segment, extent().bytes);
  file_ = segment.file();
  const SignalsBlocked no_handler_writes;
  for (std::size_t index = 0; index < variables_.size(); ++index) {
    const Span& span = variables_[index];
    write_out(span, zeros_from_[index]);
    if (mmap(span.data(), span.bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file_,
             offset_of(span.start)) == MAP_FAILED) {
      fail_system("map the program's variables into shared memory");
    }
  }
  shared_globals = this;
  return offset_;
}

// Leaves out the pages of zeros.
void Globals::write_out(const Span& span, std::uintptr_t zeros_from) const {
  PageMap pages;
  std::uintptr_t run = span.start;
  for (std::uintptr_t page = span.start; page <= span.end(); page += page_bytes()) {
    const bool is_needed = page < span.end() && !(page >= zeros_from && pages.is_untouched(page)) &&
                           !is_zero_page(page);
    if (is_needed) continue;
    if (!transfer(SYS_pwrite64, file_, {run, page - run}, offset_of(run))) {
      fail_system("copy the program's variables into shared memory");
    }
    run = page + page_bytes();
  }
}

// Leaves out the file's holes.
bool Globals::read_in(std::byte* copy) const {
  const std::int64_t end = offset_of(extent().end());
  for (std::int64_t start = offset_; start < end;) {
    start = lseek(file_, start, SEEK_DATA);
    if (start < 0 || start >= end) return start >= 0 || errno == ENXIO;
    const std::int64_t stop = std::min(lseek(file_, start, SEEK_HOLE), end);
    const Span room{reinterpret_cast<std::uintptr_t>(copy + (start - offset_)),
                    static_cast<std::size_t>(stop - start)};
    if (stop < 0 || !transfer(SYS_pread64, file_, room, start)) return false;
    start = stop;
  }
  return true;
}

// As the library loads, so that the snapshot is taken after the program's own handlers have run,
// and is in place before they run in the child.
void Globals::watch_forks() { pthread_atfork(take_snapshot, drop_snapshot, adopt_snapshot); }

void Globals::take_snapshot() {
  const Globals* globals = shared_globals;
  if (globals == nullptr) return;
  void* copy = mmap(nullptr, globals->extent().bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (copy == MAP_FAILED) return;
  snapshot = copy;
  if (!globals->read_in(static_cast<std::byte*>(copy))) drop_snapshot();
}

void Globals::drop_snapshot() {
  if (snapshot != nullptr) munmap(std::exchange(snapshot, nullptr), of_process().extent().bytes);
}

void Globals::adopt_snapshot() {
  const Globals* globals = shared_globals.exchange(nullptr);
  if (globals == nullptr) return;
  auto* copy = static_cast<std::byte*>(std::exchange(snapshot, nullptr));
  for (const Span& span : globals->variables_) {
    if (copy == nullptr ||
        mremap(copy + (span.start - globals->extent().start), span.bytes, span.bytes,
               MREMAP_MAYMOVE | MREMAP_FIXED, span.data()) == MAP_FAILED) {
      report("a forked child ends, since there is no memory for its copy of the global variables");
      _exit(127);
    }
  }
}

std::int64_t reserve_in(transport::shm::Segment& segment, std::size_t bytes) {
  const std::optional<std::int64_t> offset = segment.allocate(static_cast<std::int64_t>(bytes));
  if (offset) return *offset;
  fail(
      ErrorClass::kNoMem,
      "the job's shared memory has no room for {} more bytes\n"
      "Raise the limit with `ulimit -f`, lower SHMEM_SYMMETRIC_SIZE, or set WEFT_SHARED_WINDOWS=0.",
      bytes);
}

}  // namespace weft::shmem
