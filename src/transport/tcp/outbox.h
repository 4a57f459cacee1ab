// The bytes of one stream, from when they are queued until the peer confirms that it has them.
// Positions count from the stream's start: confirmed <= written <= end.
#pragma once

#include <sys/uio.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>

namespace weft::transport::tcp {

class Outbox {
 public:
  [[nodiscard]] std::int64_t confirmed() const { return confirmed_; }
  [[nodiscard]] std::int64_t written() const { return written_; }
  [[nodiscard]] std::int64_t end() const { return end_; }
  [[nodiscard]] std::int64_t unwritten_bytes() const { return end_ - written_; }
  // Those that take the outbox's own memory.
  [[nodiscard]] std::int64_t copied_bytes() const { return copied_bytes_; }

  // Room for the caller to fill.
  std::byte* append(std::int64_t length);
  // The bytes are read whenever they are written, and never after the peer has them.
  void append_lent(const std::byte* data, std::int64_t length);
  // Has what was appended last be written by itself, as `unwritten_apart` gives it.
  void set_last_apart() { runs_.back().is_apart = true; }
  // Ends the loan of what was appended last.
  void copy_last_lent();

  // Fills `pieces` with the first unwritten bytes, and returns how many it used. It stops
  // before later ones that are set apart.
  [[nodiscard]] std::size_t unwritten(std::span<iovec> pieces) const;
  // The first unwritten bytes if they are set apart, and otherwise none.
  [[nodiscard]] std::span<const std::byte> unwritten_apart() const;
  void mark_written(std::int64_t length);

  void confirm(std::int64_t position);
  // For a new connection: the peer has all before `position`, and nothing after.
  void rewind_to(std::int64_t position);

 private:
  struct Run {
    std::unique_ptr<std::byte[]> memory;  // null if the bytes are lent
    std::int64_t capacity_bytes = 0;
    const std::byte* data = nullptr;
    std::int64_t start = 0;
    std::int64_t size_bytes = 0;
    bool is_apart = false;
  };

  [[nodiscard]] std::deque<Run>::const_iterator first_unwritten() const;

  std::deque<Run> runs_;  // in order, with no gaps
  Run spare_;             // so that a steady exchange allocates nothing
  std::int64_t confirmed_ = 0;
  std::int64_t written_ = 0;
  std::int64_t end_ = 0;
  std::int64_t copied_bytes_ = 0;
};

}  // namespace weft::transport::tcp
