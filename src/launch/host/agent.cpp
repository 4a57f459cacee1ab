#include "launch/host/agent.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>

#include "base/format.h"
#include "launch/move/mover.h"
#include "machine/host.h"
#include "machine/threads.h"

namespace weft::launch {

Agent::Agent(const Inheritance& inheritance)
    : inheritance_(inheritance),
      branches_(inheritance.signal_mask),
      ending_([this](int signal, Reach reach) { return signal_all(signal, reach); },
              [this](std::string text) { own_news_.emplace_back(news::Note{std::move(text)}); }) {}

Agent::~Agent() = default;

template <typename Step>
void Agent::or_fail(const Step& step) {
  try {
    step();
  } catch (const std::exception&) {
    Verdict verdict = current_verdict();
    if (number_ != 0) verdict.text = format("on {}: {}", machine::host_name(), verdict.text);
    fail(verdict);
    // This also frees a descriptor to read /proc with.
    for (auto& [world, ranks] : worlds_) ranks.stop_listening();
    stop_starting();
    ending_.kill();
  }
}

void Agent::fail(const Verdict& verdict) { own_news_.emplace_back(news::Failed{{}, verdict}); }

void Agent::abandon() {
  branches_.drop_all();
  carry_out(order::Kill{});
}

void Agent::obey(const Downward& message) {
  has_new_orders_ = true;
  or_fail([&] {
    const bool is_mine = !number_ || message.to == number_;
    if (message.to == kEveryAgent || !is_mine) forward(message);
    if (message.to == kEveryAgent || is_mine) {
      std::visit([this](const auto& order) { this->carry_out(order); }, message.order);
    }
  });
}

void Agent::forward(const Downward& message) {
  if (!branches_.has_links()) return;
  if (message.to == kEveryAgent) return branches_.send(kEveryAgent, frame_of(message));
  const auto branch = branch_to_.find(message.to);
  if (branch == branch_to_.end()) return;
  if (const auto* enlist = std::get_if<order::Enlist>(&message.order)) {
    for (const Recruit& recruit : enlist->recruits) branch_to_[recruit.agent] = branch->second;
  }
  branches_.send(branch->second, frame_of(message));
}

void Agent::gather_own_news() {
  for (News& item : own_news_) news_.push_back({number_.value_or(kEveryAgent), std::move(item)});
  own_news_.clear();
}

std::vector<Upward> Agent::take_news() {
  gather_own_news();
  return std::exchange(news_, {});
}

void Agent::add_waits(std::vector<pollfd>& waits, Milliseconds& deadline) const {
  for (const auto& [world, ranks] : worlds_) ranks.add_waits(waits, deadline);
  if (mover_) mover_->add_waits(waits, deadline);
  capture_.add_waits(waits);
  feed_.add_waits(waits);
  branches_.add_waits(waits, deadline);
  deadline = std::min(deadline, ending_.deadline());
  if (was_starting_ || has_new_orders_ || !own_news_.empty()) deadline = 0;
}

void Agent::serve() {
  was_starting_ = false;
  has_new_orders_ = false;
  bool have_ranks_ended = true;
  for (auto& entry : worlds_) {
    Ranks& ranks = entry.second;
    was_starting_ = ranks.start_some(capture_, feed_) || was_starting_;
    or_fail([&] { ranks.serve(); });
    have_ranks_ended = have_ranks_ended && ranks.have_ended();
  }
  if (mover_) mover_->serve();
  capture_.serve();
  ending_.set_held_up(capture_.lacks_credit());
  ending_.serve(have_ranks_ended);
  feed_.serve();
  or_fail([&] {
    for (Branches::Event& event : branches_.serve()) hear(event);
  });
}

void Agent::hear(Branches::Event& event) {
  if (event.kind == Branches::Event::Kind::kReached) {
    own_news_.emplace_back(news::Reached{event.agent});
  } else if (event.kind == Branches::Event::Kind::kLost) {
    own_news_.emplace_back(news::Lost{event.agent, std::move(event.text)});
  } else if (std::optional<Upward> message = read_upward(event.text)) {
    gather_own_news();
    news_.push_back(std::move(*message));
  } else {
    own_news_.emplace_back(news::Lost{event.agent, garbled_text(branches_.host_name(event.agent))});
  }
}

void Agent::reap() {
  int status = 0;
  for (pid_t process = 0; (process = waitpid(-1, &status, WNOHANG)) > 0;) {
    or_fail([&] {
      if (branches_.process_ended(process, status)) return;
      if (mover_ && mover_->process_ended(process, status)) return;
      for (auto& [world, ranks] : worlds_) {
        if (ranks.process_ended(process, status)) return;
      }
    });
  }
}

void Agent::signal_ranks(int signal) const {
  for (const auto& [world, ranks] : worlds_) ranks.signal_ranks(signal);
}

int Agent::signal_all(int signal, Reach reach) const {
  if (const auto count = signal_descendants(signal, reach, branches_.carriers())) return *count;
  if (reach == Reach::kAll) {
    for (const auto& [world, ranks] : worlds_) ranks.signal_known(signal);
  }
  return machine::has_children() ? 1 : 0;
}

bool Agent::try_close() {
  if (!ending_.has_begun() || !branches_.have_ended()) return false;
  if (!ending_.is_over() && machine::has_children()) return false;
  capture_.close_all();
  return true;
}

Ranks* Agent::find(int world) {
  const auto found = worlds_.find(world);
  return found != worlds_.end() ? &found->second : nullptr;
}

Ranks* Agent::add_world(const order::Prepare& world) {
  const std::vector<int>& agents = world.agent_of_host;
  const auto host = std::find(agents.begin(), agents.end(), number_);
  if (host == agents.end()) return nullptr;
  const bool is_migratable = !world.is_spawned && world.map.settings().migratable != 0;
  return &worlds_
              .try_emplace(world.world, world, static_cast<int>(host - agents.begin()),
                           inheritance_, own_news_, is_migratable ? &mover() : nullptr)
              .first->second;
}

Mover& Agent::mover() {
  if (mover_) return *mover_;
  const auto replace_ranks = [this](const order::Prepare& world) {
    worlds_.erase(world.world);
    return add_world(world);
  };
  mover_ = std::make_unique<Mover>(Mover::House{
      capture_, feed_, own_news_, [this] { return find(0); }, replace_ranks, number_.value()});
  return *mover_;
}

void Agent::carry_out(const order::Move& move) {
  if (!ending_.has_begun()) mover().obey(move);
}

void Agent::carry_out(const order::Begin& begin) {
  number_ = begin.agent;
  branches_.set_network(begin.network);
  capture_.set_screen(begin.screen);
  umask(begin.umask);
}

void Agent::carry_out(const order::Enlist& enlist) {
  if (ending_.has_begun()) return;
  for (const Recruit& recruit : enlist.recruits) branch_to_[recruit.agent] = recruit.agent;
  branches_.enlist(enlist);
}

void Agent::carry_out(const order::Prepare& prepare) {
  const std::vector<int>& agents = prepare.agent_of_host;
  if (std::count(agents.begin(), agents.end(), number_) == 0 || ending_.has_begun()) return;
  news::Prepared outcome{prepare.world};
  try {
    add_world(prepare);
  } catch (const std::exception&) {
    outcome.failure = current_verdict();
  }
  own_news_.emplace_back(std::move(outcome));
}

void Agent::carry_out(const order::Start& start) {
  if (Ranks* ranks = find(start.world); ranks != nullptr && !ending_.has_begun())
    ranks->allow_start(start.holds_ranks);
}

void Agent::carry_out(const order::Release& release) {
  if (Ranks* ranks = find(release.world)) ranks->release();
}

void Agent::carry_out(const order::Drop& drop) {
  if (const auto world = worlds_.extract(drop.world)) world.mapped().kill_unfinished();
}

void Agent::carry_out(const order::Credit& credit) {
  capture_.add_credit(credit);
  ending_.set_held_up(capture_.lacks_credit());
}

void Agent::carry_out(const order::Reply& reply) {
  if (Ranks* ranks = find(reply.world)) ranks->desk().hear(reply);
}

void Agent::carry_out(const order::Survey& survey) {
  for (auto& [world, ranks] : worlds_) ranks.lookout().begin(survey);
}

void Agent::carry_out(const CardNews& card) {
  if (Ranks* ranks = find(card.world)) ranks->desk().hear(card);
}

void Agent::carry_out(const control::Bulletin& bulletin) {
  for (auto& [world, ranks] : worlds_) ranks.desk().hear(bulletin);
}

void Agent::carry_out(const Lead& lead) {
  if (Ranks* ranks = find(lead.world)) ranks->follow(lead);
}

void Agent::carry_out(const order::Pass& pass) {
  if (pass.signal == SIGSTOP) {
    ending_.stop();
  } else if (pass.signal == SIGCONT) {
    ending_.resume();
  } else {
    signal_ranks(pass.signal);
  }
}

void Agent::carry_out(const order::Finish& finish) {
  stop_starting();
  ending_.finish(finish.grace_ms);
}

void Agent::carry_out(const order::Terminate& terminate) {
  stop_starting();
  // A rank that was started after the key was pressed does not have its signal.
  const bool group_has_it = terminate.group_has_it && number_ == 0 && !was_starting_;
  ending_.terminate(terminate.signal, terminate.grace_ms,
                    group_has_it ? Reach::kOtherProcessGroups : Reach::kAll);
}

void Agent::carry_out(const order::Kill& /*kill*/) {
  stop_starting();
  branches_.hurry();
  ending_.kill();
}

void Agent::stop_starting() {
  branches_.drop_unreached();
  for (auto& [world, ranks] : worlds_) ranks.cancel_start();
}

}  // namespace weft::launch
