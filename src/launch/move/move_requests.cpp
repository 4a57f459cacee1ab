#include "launch/move/move_requests.h"

#include "base/error.h"
#include "control/wire.h"
#include "machine/system_files.h"

namespace weft::launch {

MoveRequests::MoveRequests(Director& director, Reception& reception, Checkpoints wishes,
                           Owner owner)
    : director_(director), wishes_(std::move(wishes)), owner_(std::move(owner)) {
  reception.offer(std::string(kMoveCommand), [this](std::string_view body, const Asker& asker) {
    const std::optional<MoveRequest> request = control::from_wire<MoveRequest>(body);
    if (!request || request->action > MoveRequest::Action::kCheckpointAndEnd) {
      fail(ErrorClass::kArg, "mpirun cannot read the request");
    }
    hear(*request, asker);
  });
}

void MoveRequests::hear(const MoveRequest& request, const Asker& asker) {
  if (!director_.is_busy()) asker_ = asker;
  const auto outcome = [this, request, asker](bool is_done, const std::string& text) {
    const bool migrates = request.action <= MoveRequest::Action::kReconnect;
    if (!is_done) {
      return asker.finish(
          {kStatusFailure,
           format("{}: {}", migrates ? "nothing was moved" : "nothing was saved", text)});
    }
    asker.print(text + "\n");
    asker.finish();
    if (request.action == MoveRequest::Action::kCheckpointAndEnd) end_as_saved(request.to);
  };
  director_.begin(request, {[asker](const std::string& text) { asker.say(text); }, outcome});
}

void MoveRequests::end_as_saved(const std::string& folder) const {
  owner_.kill({kStatusSaved, format("the job has been saved; `weft restart {}` goes on", folder)});
}

bool MoveRequests::try_restart(const JobMap& map) {
  const std::string& from = wishes_.restart_from;
  if (!from.empty()) {
    const auto outcome = [this](bool is_done, const std::string& text) {
      if (is_done) return;
      owner_.kill({kStatusFailure, format("cannot restart {}: {}", wishes_.restart_from, text)});
    };
    director_.restart(from, map, {owner_.say, outcome});
  }
  // Better to hear now that it will not do than when the signal comes.
  if (wishes_.signal != 0)
    director_.reserve(wishes_.folder = machine::absolute_path(wishes_.folder));
  return !from.empty();
}

// `timeout` and batch systems send one signal twice.
bool MoveRequests::take(const Signal& signal) {
  if (signal.number != wishes_.signal) return false;
  if (!signal_) signal_ = signal;
  return true;
}

void MoveRequests::serve() {
  if (!director_.is_busy()) asker_.reset();
  if (asker_ && !asker_->is_waiting()) director_.cancel("the command was interrupted");
  if (signal_ && is_ending_signal(signal_->number) && director_.is_migrating())
    director_.cancel(format("mpirun got {}", signal_name(signal_->number)));
  director_.serve();
  if (!signal_ || director_.is_busy()) return;

  const Signal signal = *signal_;
  const bool ends = is_ending_signal(signal.number);
  const auto outcome = [this, signal, ends](bool is_done, const std::string& text) {
    signal_.reset();
    if (is_done && ends) return end_as_saved(wishes_.folder);
    owner_.say(is_done ? text
                       : format("nothing was saved on {}: {}", signal_name(signal.number), text));
    if (ends) owner_.end_on(signal);
  };
  using Action = MoveRequest::Action;
  director_.begin(
      {.action = ends ? Action::kCheckpointAndEnd : Action::kCheckpoint, .to = wishes_.folder},
      {[](const std::string& /*progress*/) {}, outcome});
}

}  // namespace weft::launch
