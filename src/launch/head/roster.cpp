#include "launch/head/roster.h"

#include <algorithm>

#include "base/format.h"
#include "launch/tree/uplink.h"

namespace weft::launch {
namespace {

std::string login_of(const Host& host) {
  return format("{}@{} {}", host.user, host.name, host.ssh_port);
}

}  // namespace

Roster::Roster(Agent& root, order::Begin begin) : root_(root), begin_(std::move(begin)) {
  members_.push_back({.state = State::kReached});
  root_.obey({0, begin_});
}

std::vector<int> Roster::agents_for(const JobMap& map) {
  std::vector<int> agents;
  for (const Host& host : map.hosts) {
    if (host.is_local) {
      agents.push_back(0);
      continue;
    }
    const int next = static_cast<int>(members_.size());
    const auto [entry, is_new] = by_login_.try_emplace(login_of(host), next);
    if (is_new)
      members_.push_back({host, map.starter, map.starter.is_tree ? (next - 1) / kFanOut : 0});
    agents.push_back(entry->second);
  }
  call_waiting();
  return agents;
}

bool Roster::is_reached(int agent) const {
  return agent >= 0 && agent < std::ssize(members_) && members_[agent].state == State::kReached;
}

bool Roster::has_lost(const Host& host) const {
  const auto latest = std::find_if(members_.rbegin(), members_.rend(), [&](const Member& member) {
    return member.host.name == host.name;
  });
  return latest != members_.rend() && latest->state == State::kLost;
}

bool Roster::is_within(int agent, int top) const {
  while (agent != top && agent > 0) agent = members_[agent].parent;
  return agent == top;
}

void Roster::hear(const news::Reached& reached) {
  if (reached.agent <= 0 || reached.agent >= std::ssize(members_)) return;
  members_[reached.agent].state = State::kReached;
  begin_.agent = reached.agent;
  root_.obey({reached.agent, begin_});
  call_waiting();
}

bool Roster::give_up(int agent) {
  if (agent <= 0 || agent >= std::ssize(members_)) return true;
  Member& member = members_[agent];
  const bool is_final = member.state == State::kReached || std::exchange(member.parent, 0) == 0;
  member.state = is_final ? State::kLost : State::kWaiting;
  if (is_final) by_login_.erase(login_of(member.host));  // a later spawn may try again
  call_waiting();
  return is_final;
}

std::vector<int> Roster::give_up_subtree(int agent) {
  std::vector<int> lost{agent};
  for (std::size_t next = 0; next < lost.size(); ++next) {
    give_up(lost[next]);
    for (int other = 1; other < std::ssize(members_); ++other) {
      if (members_[other].parent != lost[next]) continue;
      if (is_reached(other)) {
        lost.push_back(other);
      } else if (members_[other].state == State::kCalled) {
        give_up(other);  // mpirun then calls it
      }
    }
  }
  return lost;
}

void Roster::retire(int agent) {
  members_[agent].state = State::kLost;
  by_login_.erase(login_of(members_[agent].host));
}

void Roster::call_waiting() {
  std::map<std::pair<int, Launcher>, order::Enlist> calls;  // by parent and way
  for (int agent = 1; agent < std::ssize(members_); ++agent) {
    Member& member = members_[agent];
    if (member.state != State::kWaiting) continue;
    if (members_[member.parent].state == State::kLost) member.parent = 0;
    if (!is_reached(member.parent)) continue;
    member.state = State::kCalled;
    order::Enlist& call = calls[{member.parent, member.starter.kind}];
    call.recruits.push_back({agent, member.host});
    call.starter = member.starter;
  }
  for (auto& [caller, call] : calls) {
    call.command = agent_command();
    root_.obey({caller.first, std::move(call)});
  }
}

}  // namespace weft::launch
