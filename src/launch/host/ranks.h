// One world's ranks on this host: starts them, answers their control connections, and finds the
// first one that fails. What then happens to the job is for mpirun to decide.
//
// A rank is a child process. The MPI process that holds the rank is that child, or something that
// the child runs. A child may run several MPI programs in turn; the Nth of each rank form one MPI
// job, with a shared file and a secret of its own. Here `local` counts this host's ranks from 0.
#pragma once

#include <poll.h>

#include <map>
#include <optional>
#include <vector>

#include "control/channel.h"
#include "launch/host/capture.h"
#include "launch/host/desk.h"
#include "launch/host/feed.h"
#include "launch/host/inquest.h"
#include "launch/host/lookout.h"
#include "launch/process/process_watch.h"
#include "launch/process/spawner.h"
#include "launch/profile/logs.h"
#include "launch/watch_set.h"

namespace weft::launch {

class Mover;

class Ranks {
 public:
  // `host` is this one, in the world's map. `mover` is null unless the ranks are migratable.
  // Throws as `make_plan` does.
  Ranks(const order::Prepare& world, int host, const Inheritance& inheritance,
        std::vector<News>& news, Mover* mover);

  [[nodiscard]] Desk& desk() { return desk_; }
  [[nodiscard]] Lookout& lookout() { return lookout_; }

  // For a Mover. Parked ranks have hung up, and will claim their places from other Ranks, which
  // adopt their processes in place of starting any.
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const std::string& socket_name() const { return listener_->name(); }
  void park() { is_parked_ = true; }
  void adopt(int local, pid_t child);

  // Ranks that are held get no answer, and so wait in MPI_Init, until `release`.
  void allow_start(bool are_held);
  void release();
  void cancel_start();
  // Starts ranks for a moment, if it may and some are left; true if it did.
  bool start_some(Capture& capture, Feed& feed);

  void add_waits(std::vector<pollfd>& waits, Milliseconds& deadline) const;
  void serve();
  // False if the process is none of these ranks'.
  bool process_ended(pid_t process, int wait_status);
  // Every rank must run as many MPI programs as the leader.
  void follow(const Lead& lead);
  // Stops answering connections, after `serve` has thrown.
  void stop_listening();

  // To one process of each rank: the MPI process if there is one.
  void signal_ranks(int signal) const;
  // To the children, and to the MPI processes that they run.
  void signal_known(int signal) const;
  // Unless the ranks have ended, kills them and all that they have started.
  void kill_unfinished() const;

  [[nodiscard]] bool have_ended() const {
    return started_ == size() && live_processes_ == 0 && !suspect_;
  }

 private:
  struct Holder {
    pid_t process = 0;
    bool is_child = false;
    bool in_use = true;
    control::Channel channel;
    ProcessWatch watch;   // only if it is not the child
    Descriptor lifeline;  // likewise
  };
  struct Rank {
    pid_t child = 0;  // 0 once it has ended
    bool has_ended = false;
    int programs = 0;    // how many holders it has had
    int last_lost = -1;  // the turn of the latest program that has gone on without it
    std::optional<Holder> holder;
  };
  // A rank that went silent with MPI in use. It is the first to fail, once it is known how.
  struct Suspect {
    int local;
    Milliseconds deadline;
    ProcessWatch watch;
    bool has_ended = false;
  };
  struct SharedFile {
    Descriptor file;
    int takers = 0;
  };

  [[nodiscard]] int size() const { return static_cast<int>(ranks_.size()); }
  [[nodiscard]] int rank_of(int local) const { return plan_.ranks[local].rank; }
  [[nodiscard]] std::optional<int> local_of(int rank) const;
  [[nodiscard]] control::CardQuestion card_key(int local) const;
  [[nodiscard]] Lookout::Sighting sight(int local) const;
  void start_rank(int local, Capture& capture, Feed& feed);
  [[nodiscard]] std::vector<news::RankProcess> processes() const;

  void accept_callers();
  void hear_caller(int descriptor);
  void answer(int local, control::Channel channel, const control::Hello& hello);
  void welcome(int local, control::Channel channel, pid_t process);
  [[nodiscard]] control::Welcome welcome_message(int local) const;

  void check_holder(int local);
  void read_holder(int local);
  void holder_ended(int local, std::optional<int> wait_status);
  void drop_holder(int local);
  void child_ended(int local, int wait_status);
  void check_attendance(int local);

  Suspect* suspect(int local, Milliseconds patience_ms);
  void convict(std::optional<int> wait_status);
  void record(const Failure& failure);
  // What a wait status says of a rank, with all else that is known.
  [[nodiscard]] Failure failed(int local, int wait_status) const;
  [[nodiscard]] Failure vanished(int local, std::optional<int> wait_status) const;
  // Records it, unless the job survives failures: that turn's program then goes on without the
  // rank.
  void lose(int local, int turn, const Failure& failure);
  void lose_by_status(int local, int wait_status, const Failure& failure);

  const order::Prepare world_;
  const bool is_on_mpiruns_host_;
  const Plan plan_;
  std::vector<News>& news_;
  Mover* mover_;
  Desk desk_;
  ProfileLogs profiles_{world_, news_};
  Inquest inquest_{world_.world, news_};
  std::optional<control::Listener> listener_;
  Spawner spawner_;
  WatchSet watched_;
  std::vector<Rank> ranks_;
  Lookout lookout_{world_.world, size(), news_, [this](int local) { return sight(local); }};
  std::map<int, control::Channel> callers_;  // by descriptor; they have not spoken yet
  std::vector<control::Channel> unanswered_;
  std::map<int, SharedFile> shared_files_;  // by the program's turn, until every rank has it
  std::optional<Lead> leader_;
  int started_ = 0;
  int live_processes_ = 0;  // children, and holders
  std::optional<Suspect> suspect_;
  bool is_starting_ = false;
  bool are_held_ = false;
  bool is_parked_ = false;
  bool has_failed_ = false;
  bool has_told_end_ = false;
};

}  // namespace weft::launch
