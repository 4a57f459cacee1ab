#include "launch/host/feed.h"

#include <cerrno>

#include "launch/process/pipe.h"

namespace weft::launch {

Descriptor Feed::open() {
  Descriptor reader = open_with("");
  reader_.reset();
  go_on();
  return reader;
}

Descriptor Feed::open_with(std::string unread) {
  Pipe ends = Pipe::open("open a pipe for a rank's input");
  pipe_ = std::move(ends.writer);
  fcntl(pipe_.get(), F_SETFL, O_NONBLOCK);
  reader_ = Descriptor::copy_of(ends.reader.get(), "open a pipe for a rank's input");
  unwritten_ = std::move(unread);
  is_paused_ = true;
  return std::move(ends.reader);
}

void Feed::go_on() {
  is_paused_ = false;
  if (unwritten_.empty()) news_.emplace_back(news::WantInput{});
}

std::string Feed::unread() const {
  const Pipe copy = Pipe::open("look at a rank's input");
  const int room_bytes = fcntl(reader_.get(), F_GETPIPE_SZ);
  fcntl(copy.writer.get(), F_SETPIPE_SZ, room_bytes);
  const ssize_t size = tee(reader_.get(), copy.writer.get(), room_bytes, SPLICE_F_NONBLOCK);
  std::string bytes(std::max<ssize_t>(size, 0), '\0');
  if ((size < 0 && errno != EAGAIN) ||
      (size > 0 && read(copy.reader.get(), bytes.data(), size) != size)) {
    fail_system("look at a rank's input");
  }
  return bytes + unwritten_;
}

void Feed::close() {
  pipe_.reset();
  reader_.reset();
  unwritten_.clear();
}

void Feed::add(const order::Input& input) {
  if (input.bytes.empty()) pipe_.reset();
  if (pipe_) unwritten_ += input.bytes;
}

void Feed::add_waits(std::vector<pollfd>& waits) const {
  if (pipe_ && !is_paused_ && !unwritten_.empty()) waits.push_back({pipe_.get(), POLLOUT});
}

void Feed::serve() {
  if (!pipe_ || is_paused_ || unwritten_.empty()) return;
  const ssize_t size = write(pipe_.get(), unwritten_.data(), unwritten_.size());
  if (size < 0 && errno != EAGAIN && errno != EINTR) pipe_.reset();  // the rank has closed its end
  if (size > 0) unwritten_.erase(0, size);
  if (unwritten_.empty()) news_.emplace_back(news::WantInput{});
}

}  // namespace weft::launch
