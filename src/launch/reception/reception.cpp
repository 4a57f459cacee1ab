#include "launch/reception/reception.h"

#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "control/rendezvous.h"
#include "control/wire.h"

namespace weft::launch {
namespace {

// The oldest makes way for one more, so askers that hang use up no descriptors.
constexpr std::size_t kMaxVisits = 32;
constexpr Milliseconds kOutOfDescriptorsMs = 1000;

}  // namespace

struct Visit {
  enum class State : std::uint8_t { kSilent, kWaiting, kAnswered };

  explicit Visit(control::Channel channel) : line(std::move(channel)) {}

  Line line;
  State state = State::kSilent;
};

bool Asker::is_waiting() const {
  const std::shared_ptr<Visit> visit = visit_.lock();
  return visit && visit->state == Visit::State::kWaiting && !visit->line.has_ended();
}

void Asker::send(const JobReply& reply) const {
  if (!is_waiting()) return;
  const std::shared_ptr<Visit> visit = visit_.lock();
  visit->line.send(control::to_wire(reply));
  if (reply.kind == JobReply::Kind::kEnd) visit->state = Visit::State::kAnswered;
}

Reception::Reception(pid_t job)
    : listener_(control::listen_as(format("{}-{}", kJobSubject, job))) {}

void Reception::offer(std::string command, Handler handler) {
  handlers_[std::move(command)] = std::move(handler);
}

void Reception::add_waits(std::vector<pollfd>& waits, Milliseconds& deadline) const {
  if (now_ms() < closed_until_) {
    deadline = std::min(deadline, closed_until_);
  } else {
    waits.push_back({listener_.descriptor(), POLLIN});
  }
  for (const std::shared_ptr<Visit>& visit : visits_) waits.push_back(visit->line.wait());
}

void Reception::serve() {
  admit();
  for (const std::shared_ptr<Visit>& visit : visits_) attend(visit);
  std::erase_if(visits_, [](const std::shared_ptr<Visit>& visit) {
    const Line& line = visit->line;
    return line.has_ended() || line.reader().state() > FrameReader::State::kOpen ||
           (visit->state == Visit::State::kAnswered && !line.is_sending());
  });
}

void Reception::admit() {
  pollfd knock{listener_.descriptor(), POLLIN};
  if (now_ms() < closed_until_ || poll(&knock, 1, 0) <= 0) return;
  try {
    control::Channel channel = listener_.try_accept();
    if (!channel || channel.peer().uid != geteuid()) return;
    if (visits_.size() == kMaxVisits) {
      const auto idle = std::find_if(visits_.begin(), visits_.end(), [](const auto& visit) {
        return visit->state != Visit::State::kWaiting;
      });
      visits_.erase(idle != visits_.end() ? idle : visits_.begin());
    }
    visits_.push_back(std::make_shared<Visit>(std::move(channel)));
  } catch (const Error&) {
    closed_until_ = from_now(kOutOfDescriptorsMs);
  }
}

void Reception::attend(const std::shared_ptr<Visit>& visit) {
  visit->line.exchange();
  while (const std::optional<std::string> frame = visit->line.next()) {
    if (visit->state != Visit::State::kSilent) continue;
    visit->state = Visit::State::kWaiting;
    const Asker asker(visit);
    try {
      const JobRequest request = control::from_wire<JobRequest>(*frame).value_or(JobRequest{});
      const auto handler = handlers_.find(request.command);
      if (handler == handlers_.end()) {
        fail(ErrorClass::kArg, "this job does not take the command \"{}\"",
             printable(request.command));
      }
      handler->second(request.body, asker);
    } catch (const std::exception&) {
      asker.finish(current_verdict());
    }
  }
}

}  // namespace weft::launch
