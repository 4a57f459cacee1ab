// Which agent serves which host, and who starts it. A host gets one when a world first needs it.
//
// Through ssh, mpirun logs in to the first kFanOut hosts, each of those to as many more, and so on.
// Where a host cannot log in to another, as when keys or names work only from mpirun's, mpirun
// tries for itself.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "launch/host/agent.h"

namespace weft::launch {

class Roster {
 public:
  static constexpr int kFanOut = 32;

  // Each agent gets `begin` with its own number.
  Roster(Agent& root, order::Begin begin);

  // The agent of each of the map's hosts. Those that are new are started.
  std::vector<int> agents_for(const JobMap& map);
  [[nodiscard]] bool is_reached(int agent) const;
  [[nodiscard]] bool is_lost(int agent) const {
    return agent < std::ssize(members_) && members_[agent].state == State::kLost;
  }
  // Whether its latest agent is lost.
  [[nodiscard]] bool has_lost(const Host& host) const;

  // Whether it is `top`, or is reached through that.
  [[nodiscard]] bool is_within(int agent, int top) const;

  void hear(const news::Reached& reached);
  // False if there is another way to try.
  bool give_up(int agent);
  // Gives up an agent that was reached, and those that end with it. Returns them all.
  std::vector<int> give_up_subtree(int agent);
  // Its host gets a new agent if it is needed again.
  void retire(int agent);

 private:
  enum class State : std::uint8_t { kWaiting, kCalled, kReached, kLost };

  struct Member {
    Host host;
    Starter starter;
    int parent = 0;
    State state = State::kWaiting;
  };

  void call_waiting();

  Agent& root_;
  order::Begin begin_;
  std::vector<Member> members_;
  std::map<std::string, int> by_login_;
};

}  // namespace weft::launch
