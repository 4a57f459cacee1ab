// The connection between `weft COMMAND JOB` and that job's mpirun. Each side first sends its
// version, as agents do. Then the command sends one Request, and mpirun sends Replies up to a kEnd.
#pragma once

#include <poll.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "control/channel.h"
#include "launch/tree/frames.h"

namespace weft::launch {

// A job listens as this, a "-" and its mpirun's process id.
inline constexpr std::string_view kJobSubject = "mpirun";

struct JobRequest {
  std::string command;
  std::string body;  // whatever the command likes, such as a struct from control::to_wire
};

struct JobReply {
  enum class Kind : std::uint8_t {
    kOutput,   // for the command's stdout, as it is
    kMessage,  // for its stderr, as one of Weft's messages
    kEnd,      // with the command's exit status, and perhaps a last message
  };

  Kind kind = Kind::kEnd;
  std::string text;
  std::int32_t status = 0;
};

// One end. No call waits.
class Line {
 public:
  explicit Line(control::Channel channel);

  // What the socket does not take now is kept for `exchange`.
  void send(std::string_view frame);
  // Writes and reads what it can.
  void exchange();
  std::optional<std::string> next() { return reader_.next(); }

  [[nodiscard]] pollfd wait() const;
  [[nodiscard]] const FrameReader& reader() const { return reader_; }
  [[nodiscard]] bool is_sending() const { return sent_ < outbox_.size(); }
  // Frames that came before may still wait in `next`.
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  void flush();

  control::Channel channel_;
  FrameReader reader_;
  std::string outbox_;
  std::size_t sent_ = 0;
  bool has_ended_ = false;
};

}  // namespace weft::launch
