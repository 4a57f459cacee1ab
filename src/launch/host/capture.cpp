#include "launch/host/capture.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "launch/process/pipe.h"

namespace weft::launch {
namespace {

// A host has 4096 terminals by default, for all its users.
constexpr std::size_t kMaxTerminals = 512;
// Enough to empty any pipe, yet an end to reading from a process that could not be killed.
constexpr int kMaxFinalReads = 256;

Pipe try_open_terminal() {
  constexpr int kFlags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  Pipe ends{Descriptor(posix_openpt(kFlags))};
  if (!ends.reader || unlockpt(ends.reader.get()) != 0) return {};
  char name[64];
  if (ptsname_r(ends.reader.get(), name, sizeof name) != 0) return {};
  ends.writer.reset(open(name, kFlags));
  termios modes{};
  if (!ends.writer || tcgetattr(ends.writer.get(), &modes) != 0) return {};
  modes.c_oflag &= ~OPOST;  // the real terminal adds the carriage returns
  tcsetattr(ends.writer.get(), TCSANOW, &modes);
  return ends;
}

}  // namespace

void Capture::set_screen(const Screen& screen) {
  screen_ = screen;
  if (!screen.out_is_terminal && !screen.error_is_terminal) return;
  for (const auto& [source, file] : sources_) set_size(file);
}

void Capture::set_size(const Descriptor& terminal) const {
  const winsize size{screen_.rows, screen_.columns};
  ioctl(terminal.get(), TIOCSWINSZ, &size);
}

RankOutput Capture::open_rank(int out_source, const OutputStyle& style, bool allows_terminals) {
  RankOutput ends{open_source(
      out_source, allows_terminals && screen_.out_is_terminal && style.out_file.empty())};
  // One terminal keeps the order of a rank's two streams. One pipe would put error messages in the
  // middle of lines, where stdout's buffer happened to spill.
  if (style.merges_streams ||
      (screen_.is_one_file && style.error_file.empty() && isatty(ends.out.get()) != 0)) {
    ends.error = Descriptor::copy_of(ends.out.get(), "open a rank's output");
  } else {
    ends.error = open_source(
        out_source + 1, allows_terminals && screen_.error_is_terminal && style.error_file.empty());
  }
  return ends;
}

Descriptor Capture::open_source(int source, bool wants_terminal) {
  Pipe ends;
  if (wants_terminal && sources_.size() < kMaxTerminals) ends = try_open_terminal();
  if (ends.reader) {
    set_size(ends.reader);
  } else {
    ends = Pipe::open("open a pipe for a rank's output");
  }
  fcntl(ends.reader.get(), F_SETFL, O_NONBLOCK);
  streams_[source & 1].watched.add(ends.reader.get(), source);
  sources_[source] = std::move(ends.reader);
  return std::move(ends.writer);
}

void Capture::add_waits(std::vector<pollfd>& waits) const {
  for (const Stream& stream : streams_) {
    if (stream.credit > 0) waits.push_back({stream.watched.descriptor(), POLLIN});
  }
}

void Capture::serve() {
  for (const Stream& stream : streams_) {
    if (stream.credit <= 0) continue;
    // The whole batch, credit or not: otherwise the same few ranks would always come first.
    for (const std::uint64_t source : stream.watched.ready()) read_source(static_cast<int>(source));
  }
}

void Capture::add_credit(const order::Credit& credit) {
  streams_[credit.is_error ? 1 : 0].credit += credit.bytes;
}

void Capture::drain(int source) {
  read_source(source);
  news_.emplace_back(news::Drained{source});
}

bool Capture::read_source(int source) {
  const auto found = sources_.find(source);
  if (found == sources_.end()) return false;
  char bytes[kPipeBytes];
  const ssize_t size = read(found->second.get(), bytes, sizeof bytes);
  if (size > 0) {
    streams_[source & 1].credit -= size;
    news_.emplace_back(news::Printed{source, std::string(bytes, size)});
  } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {  // a terminal ends with EIO
    close_source(source);
  }
  return size > 0;
}

void Capture::close_source(int source) {
  if (sources_.erase(source) > 0) news_.emplace_back(news::Printed{source});
}

void Capture::empty(int source) {
  for (int reads = 0; reads < kMaxFinalReads && read_source(source);) ++reads;
}

void Capture::close_all() {
  while (!sources_.empty()) {
    const int source = sources_.begin()->first;
    empty(source);
    close_source(source);
  }
}

}  // namespace weft::launch
