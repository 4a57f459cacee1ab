// mpirun's part in a migration, a checkpoint or a restart: it orders each step, waits for the
// agents' reports, and takes all back if one fails.
//
//   migration    check, expect | count..., mute, release | send, restore | resume
//   checkpoint   check         | count..., mute, release | flush, save   | resume
//   restart      expect                                  | verify, rewind, restore | resume
//
// Until `mute` a rank can simply go on. From then on it has to be released and resumed, which is
// also the way back from a later failure: resume with the old placement.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <set>

#include "launch/head/input.h"
#include "launch/head/worlds.h"
#include "launch/move/checkpoint.h"
#include "launch/move/request.h"
#include "launch/move/steps.h"

namespace weft::launch {

class Director {
 public:
  // Whoever asked.
  struct Client {
    std::function<void(const std::string&)> progress;
    std::function<void(bool is_done, const std::string&)> outcome;
  };

  Director(Agent& root, Roster& roster, Worlds& worlds, Input& input)
      : root_(root), roster_(roster), worlds_(worlds), input_(input) {}

  // Locks the folder for a checkpoint that may be asked for later. Throws if it will not do.
  const CheckpointFolder& reserve(const std::string& folder);
  void begin(const MoveRequest& request, Client client);
  void restart(const std::string& folder, JobMap map, Client client);
  // The ranks go on where they were, unless it is too late for that.
  void cancel(const std::string& why);
  // The job is ending.
  void abandon(bool has_job_failed);

  [[nodiscard]] bool is_busy() const { return static_cast<bool>(client_.outcome); }
  [[nodiscard]] bool is_migrating() const {
    return is_busy() && !errand_.is_restart &&
           errand_.request.action == MoveRequest::Action::kMigrate;
  }
  [[nodiscard]] Milliseconds deadline() const { return deadline_; }
  void serve();
  void hear(int agent, const news::Moved& moved);
  // True if that agent's failure is none of the job's, since no rank runs there.
  bool excuses(int agent, const std::string& text);

 private:
  using Next = void (Director::*)();
  enum class Stage : std::uint8_t { kPreparing, kCounting, kReleasing, kReleased, kClosing };

  template <typename Work>
  void or_cancel(const Work& work);
  void start(Client client);
  void ask(int agent, const Step& step);
  void ask_all(const order::Prepare& world, const Step& step);
  void then(Next next);
  void go_on_if_answered();
  [[nodiscard]] std::map<int, std::vector<int>> by_agent(const order::Prepare& world) const;

  void plan_migration();
  void check();
  void count();
  void judge_count();
  void release();
  void after_release();
  void restore();
  void save();
  void commit_checkpoint();
  void verify();
  void rewind();
  void unpack(step::Unpack::Part part, Next next);
  void resume();
  void roll_back();
  void after_cancel();
  void dismiss(int agent);
  void finish();

  Agent& root_;
  Roster& roster_;
  Worlds& worlds_;
  Input& input_;
  std::list<CheckpointFolder> folders_;
  std::set<int> dismissed_;
  std::uint32_t serial_ = 0;
  Milliseconds deadline_ = kNever;
  Client client_;

  // Of what is under way.
  struct Errand {
    MoveRequest request;
    bool is_restart = false;
    order::Prepare before;
    order::Prepare after;
    std::vector<int> ranks;  // those that get an image
    const CheckpointFolder* folder = nullptr;
    Manifest manifest;
    Stage stage = Stage::kPreparing;
    bool was_released = false;
    bool awaits_hosts = false;
    bool has_cut_files = false;
    std::set<int> awaited;
    Next next = nullptr;
    StepReport gathered;  // of the latest step
    std::optional<Invitation> invitation;
    std::optional<control::HaltReport> last_tally;
    std::int64_t total_bytes = 0;
    Milliseconds halted_at = 0;
    std::string failure;
  } errand_;
};

}  // namespace weft::launch
