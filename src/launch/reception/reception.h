// Where mpirun takes the requests of `weft COMMAND JOB`, from its own user on its own host.
// It never waits for an asker. All of it is for mpirun's one thread.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "launch/clock.h"
#include "launch/failure.h"
#include "launch/reception/line.h"

namespace weft::launch {

struct Visit;

// The command that asked. Copy it and keep it for as long as the answer takes; once the command
// has gone, or has been given its end, all calls do nothing.
class Asker {
 public:
  Asker() = default;
  explicit Asker(std::weak_ptr<Visit> visit) : visit_(std::move(visit)) {}

  void print(std::string text) const { send({JobReply::Kind::kOutput, std::move(text)}); }
  void say(std::string text) const { send({JobReply::Kind::kMessage, std::move(text)}); }
  void finish(const Verdict& end = {0, ""}) const {
    send({JobReply::Kind::kEnd, end.text, end.status});
  }
  [[nodiscard]] bool is_waiting() const;

 private:
  void send(const JobReply& reply) const;

  std::weak_ptr<Visit> visit_;
};

class Reception {
 public:
  // What it throws ends the command, and not the job.
  using Handler = std::function<void(std::string_view body, const Asker& asker)>;

  // `job` is the process that the user knows as mpirun.
  explicit Reception(pid_t job);

  void offer(std::string command, Handler handler);

  void add_waits(std::vector<pollfd>& waits, Milliseconds& deadline) const;
  void serve();

 private:
  void admit();
  void attend(const std::shared_ptr<Visit>& visit);

  control::Listener listener_;
  Milliseconds closed_until_ = 0;
  std::map<std::string, Handler> handlers_;
  std::vector<std::shared_ptr<Visit>> visits_;
};

}  // namespace weft::launch
