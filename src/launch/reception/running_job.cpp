#include "launch/reception/running_job.h"

#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "control/rendezvous.h"
#include "control/wire.h"
#include "launch/failure.h"
#include "launch/watch_set.h"
#include "machine/host.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

constexpr Milliseconds kGreetingPatienceMs = 10'000;

std::string job_name(const control::Found& job) {
  return job.subject.substr(std::min(job.subject.size(), kJobSubject.size() + 1));
}

std::string list_of(const std::vector<control::Found>& jobs) {
  std::string text;
  for (const control::Found& job : jobs) {
    std::string command = machine::read_file(format("/proc/{}/cmdline", job.channel.peer().pid));
    std::replace(command.begin(), command.end(), '\0', ' ');
    text += format("\n{:>7}  {}", printable(job_name(job)), printable(trimmed(command)));
  }
  return text;
}

}  // namespace

RunningJob RunningJob::find(std::string_view job) {
  const std::optional<int> process = whole_number(job);
  if (!job.empty() && !process) {
    throw Failure(kStatusUsage, format("\"{}\" is not a job\nGive the process id of its mpirun.",
                                       printable(job)));
  }
  std::vector<control::Found> jobs = control::find_listeners(
      process ? format("{}-{}", kJobSubject, *process) : std::string(kJobSubject));
  // A job in a container beside this one may have the same number.
  std::erase_if(jobs, [](const control::Found& found) { return found.channel.peer().pid == 0; });
  if (jobs.size() == 1) return {job_name(jobs[0]), std::move(jobs[0].channel)};
  if (!jobs.empty()) {
    throw Failure(kStatusUsage, format("you have {} jobs on {}; name one by its number{}",
                                       jobs.size(), machine::host_name(), list_of(jobs)));
  }
  throw Failure(
      kStatusFailure,
      format("{} on {}\nRun this command on the host where Weft's mpirun runs, as the same user.",
             process ? format("process {} is not an mpirun of yours", *process) : "you have no job",
             machine::host_name()));
}

RunningJob::RunningJob(std::string name, control::Channel channel)
    : name_(std::move(name)),
      line_(std::move(channel)),
      greeting_deadline_(from_now(kGreetingPatienceMs)) {}

void RunningJob::ask(const JobRequest& request) { line_.send(control::to_wire(request)); }

JobReply RunningJob::next_reply() {
  using State = FrameReader::State;
  for (;; line_.exchange()) {
    if (const std::optional<std::string> frame = line_.next()) {
      if (std::optional<JobReply> reply = control::from_wire<JobReply>(*frame)) return *reply;
      throw Failure(kStatusFailure, format("job {} sent something that is not a reply", name_));
    }
    const State state = line_.reader().state();
    if (state == State::kOtherVersion) {
      throw Failure(kStatusFailure,
                    format("job {} runs under Weft {}, but this command is from Weft {}\n"
                           "Use the `weft` that is beside that job's mpirun.",
                           name_, printable(line_.reader().edition()), own_edition()));
    }
    if (line_.has_ended() || state > State::kOpen) {
      throw Failure(kStatusFailure, format("job {} ended before it had answered", name_));
    }
    if (state == State::kAwaitingGreeting && now_ms() >= greeting_deadline_) {
      throw Failure(kStatusFailure, format("the mpirun of job {} does not answer\n"
                                           "It may be stopped, or held by a debugger.",
                                           name_));
    }
    std::vector<pollfd> waits{line_.wait()};
    wait_for(waits, state == State::kOpen ? kNever : greeting_deadline_);
  }
}

int RunningJob::run(const JobRequest& request) {
  ask(request);
  for (;;) {
    const JobReply reply = next_reply();
    if (reply.kind == JobReply::Kind::kOutput) {
      if (!write_all(STDOUT_FILENO, reply.text)) fail_system("write to standard output");
    } else if (!reply.text.empty()) {
      report(reply.text);
    }
    if (reply.kind == JobReply::Kind::kEnd) return reply.status;
  }
}

}  // namespace weft::launch
