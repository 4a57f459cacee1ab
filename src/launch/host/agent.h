// One host's part of a job, and one node of the tree. It carries out mpirun's orders, passes on
// those for hosts below it, and gathers the news. mpirun holds agent 0, and calls it directly.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "launch/host/ending.h"
#include "launch/host/ranks.h"
#include "launch/tree/branches.h"

namespace weft::launch {

// Nothing here throws: a fault of the agent's own becomes news, and ends its processes.
class Agent {
 public:
  explicit Agent(const Inheritance& inheritance);
  ~Agent();

  void obey(const Downward& message);
  std::vector<Upward> take_news();
  void fail(const Verdict& verdict);
  // There is nobody left to give orders: ends everything here and below.
  void abandon();

  void add_waits(std::vector<pollfd>& waits, Milliseconds& deadline) const;
  void serve();
  // To be called after SIGCHLD.
  void reap();
  // To this host's ranks only.
  void signal_ranks(int signal) const;

  // Whether nothing is left to wait for, here or below. The last news is then ready to be taken.
  bool try_close();

 private:
  template <typename Step>
  void or_fail(const Step& step);
  void forward(const Downward& message);
  void hear(Branches::Event& event);
  void gather_own_news();
  int signal_all(int signal, Reach reach) const;
  Ranks* find(int world);
  // Null if this host has no part in it.
  Ranks* add_world(const order::Prepare& world);
  Mover& mover();

  void carry_out(const order::Begin& begin);
  void carry_out(const order::Enlist& enlist);
  void carry_out(const order::Prepare& prepare);
  void carry_out(const order::Start& start);
  void carry_out(const order::Release& release);
  void carry_out(const order::Drop& drop);
  void carry_out(const order::Reply& reply);
  void carry_out(const order::Credit& credit);
  void carry_out(const order::Drain& drain) { capture_.drain(drain.source); }
  void carry_out(const order::Input& input) { feed_.add(input); }
  void carry_out(const order::Resize& resize) { capture_.set_screen(resize.screen); }
  void carry_out(const order::Pass& pass);
  void carry_out(const order::Finish& finish);
  void carry_out(const order::Terminate& terminate);
  void carry_out(const order::Kill& kill);
  void carry_out(const order::Survey& survey);
  void carry_out(const order::Move& move);
  void carry_out(const CardNews& card);
  void carry_out(const Lead& lead);
  void carry_out(const control::Bulletin& bulletin);
  void stop_starting();

  Inheritance inheritance_;
  std::optional<int> number_;
  std::vector<News> own_news_;
  std::vector<Upward> news_;
  Capture capture_{own_news_};
  Feed feed_{own_news_};
  Branches branches_;
  std::map<int, int> branch_to_;  // by agent
  std::unique_ptr<Mover> mover_;  // only in a migratable job
  std::map<int, Ranks> worlds_;
  Ending ending_;
  bool has_new_orders_ = false;  // since the last `serve`
  bool was_starting_ = false;    // in the last `serve`
};

}  // namespace weft::launch
