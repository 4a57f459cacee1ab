#include "launch/doctor/doctor.h"

#include <sys/wait.h>
#include <unistd.h>

#include <set>

#include "base/error.h"
#include "base/log.h"
#include "base/version.h"
#include "control/wire.h"
#include "launch/doctor/probe.h"
#include "launch/doctor/search_paths.h"
#include "launch/plan/command_line.h"
#include "launch/process/descendants.h"
#include "launch/process/guard.h"
#include "launch/tree/branches.h"
#include "launch/tree/uplink.h"

namespace weft::launch {
namespace {

constexpr std::size_t kMaxPairsNamed = 10;

// A host's agent has the host's number.
class Doctor {
 public:
  Doctor(const JobMap& map, const Guarded& process)
      : map_(map),
        settings_(map.settings()),
        process_(process),
        branches_(process.inheritance.signal_mask),
        patients_(map.hosts.size()) {
    for (const Host& host : map.hosts) width_ = std::max(width_, host.name.size());
  }

  int run() {
    log_in();
    print_hosts();
    print_checks();
    std::vector<int> well;
    for (int host = 0; host < std::ssize(patients_); ++host) {
      if (patients_[host].listening) well.push_back(host);
    }
    if (well.size() > 1)
      print('\n' + row("FROM", "VIA", "TO", "VIA", "ADDRESS",
                       format("{:>11}  {:>12}", "LATENCY", "BANDWIDTH")));
    for (std::size_t distance = 1; distance < well.size(); ++distance) try_round(well, distance);

    has_left_ = true;
    branches_.send(kEveryAgent, control::to_wire<probe::Request>(probe::Leave{}));
    while (!branches_.have_ended()) serve();
    return conclude();
  }

 private:
  struct Patient {
    std::optional<probe::Listening> listening;
    std::vector<Finding> findings;
    std::string fault;
  };

  [[nodiscard]] const std::string& name(int host) const { return map_.hosts[host].name; }

  void log_in() {
    branches_.set_network({settings_.network_timeout_ms, settings_.ports});
    order::Enlist others{{}, map_.starter, agent_command()};
    for (int host = 0; host < std::ssize(patients_); ++host) {
      awaited_.insert(host);
      if (map_.hosts[host].is_local) {
        branches_.enlist({{{host, map_.hosts[host]}}, {}, others.command});
      } else {
        others.recruits.push_back({host, map_.hosts[host]});
      }
    }
    if (!others.recruits.empty()) branches_.enlist(others);
    while (!awaited_.empty()) serve();
  }

  // Each host calls one other, and is called by one.
  void try_round(const std::vector<int>& hosts, std::size_t distance) {
    std::vector<std::pair<int, int>> pairs;
    for (std::size_t index = 0; index < hosts.size(); ++index) {
      const int from = hosts[index];
      const int to = hosts[(index + distance) % hosts.size()];
      if (!patients_[from].fault.empty() || !patients_[to].fault.empty()) continue;
      pairs.emplace_back(from, to);
      ask(from, probe::Try{patients_[to].listening->card});
    }
    while (!awaited_.empty()) serve();
    for (const auto& [from, to] : pairs) {
      if (patients_[from].fault.empty()) print_findings(from, to);
    }
  }

  void ask(int host, const probe::Request& request) {
    awaited_.insert(host);
    branches_.send(host, control::to_wire(request));
  }

  void serve() {
    std::vector<pollfd> waits{{process_.signals.descriptor(), POLLIN}};
    Milliseconds deadline = kNever;
    branches_.add_waits(waits, deadline);
    wait_for(waits, deadline);
    while (const std::optional<Signal> signal = process_.signals.try_take()) {
      if (is_ending_signal(signal->number) || process_.is_guards_death(*signal)) {
        signal_descendants(SIGTERM);
        throw Failure(kStatusSignal + signal->number,
                      format("the doctor got {}", signal_name(signal->number)));
      }
    }
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;)
      branches_.process_ended(child, status);
    for (const Branches::Event& event : branches_.serve()) hear(event);
  }

  void hear(const Branches::Event& event) {
    const int host = event.agent;
    if (event.kind == Branches::Event::Kind::kReached)
      return ask(host, probe::Listen{key_, settings_.ports, settings_.interfaces,
                                     settings_.transports == Transports::kFabric});
    awaited_.erase(host);
    Patient& patient = patients_[host];
    if (event.kind == Branches::Event::Kind::kLost) {
      if (!has_left_) patient.fault = event.text;
      return;
    }
    const std::optional<probe::Response> response = control::from_wire<probe::Response>(event.text);
    if (!response) {
      patient.fault = garbled_text(name(host));
    } else if (const auto* listening = std::get_if<probe::Listening>(&*response)) {
      patient.listening = *listening;
    } else if (const auto* verdict = std::get_if<Verdict>(&*response)) {
      patient.fault = format("on {}: {}", name(host), verdict->text);
    } else {
      patient.findings = std::get<std::vector<Finding>>(*response);
    }
  }

  void print_hosts() const {
    const auto line = [&](std::string_view host, std::string_view weft, std::string_view cpus,
                          std::string_view rest) {
      print(format("{:<{}}  {:<8}  {:>4}  {}\n", host, width_, weft, cpus, rest));
    };
    line("HOST", "WEFT", "CPUS", "INTERFACES");
    for (int host = 0; host < std::ssize(patients_); ++host) {
      const std::optional<probe::Listening>& facts = patients_[host].listening;
      if (!facts) {
        line(name(host), "FAILED", "-", "-");
        continue;
      }
      std::string list;
      for (const control::net::Interface& interface : facts->card.interfaces) {
        list += format("{}{} {}/{}", list.empty() ? "" : ", ", interface.name, interface.ip.text(),
                       interface.prefix_bits);
      }
      line(name(host), version(), format("{}", facts->usable_cpus), list.empty() ? "none" : list);
    }
  }

  void print_checks() const {
    std::vector<std::string> hosts;
    std::vector<std::vector<Check>> checks;
    for (int host = 0; host < std::ssize(patients_); ++host) {
      if (!patients_[host].listening) continue;
      hosts.push_back(name(host));
      checks.push_back(patients_[host].listening->checks);
    }
    print('\n' + checks_text(hosts, checks) + checks_text({"here"}, {check_search_paths()}));
  }

  [[nodiscard]] std::string row(std::string_view from, std::string_view out, std::string_view to,
                                std::string_view in, std::string_view address,
                                std::string_view result) const {
    return format("{:<{}}  {:<8}  {:<{}}  {:<8}  {:<20}  {}\n", from, width_, out, to, width_, in,
                  address, result);
  }

  void print_findings(int from, int to) {
    bool is_connected = false;
    for (const Finding& finding : patients_[from].findings) {
      const control::net::Route& route = finding.route;
      const bool works = finding.fault.empty();
      is_connected = is_connected || works;
      has_bad_route_ = has_bad_route_ || !works;
      print(row(name(from), route.own_interface.empty() ? "(routed)" : route.own_interface,
                name(to), route.their_interface, route.ip.text(),
                works ? format("{:8.1f} us  {:7.0f} MB/s", finding.latency_us,
                               finding.bytes_per_second / 1e6)
                      : "FAILED: " + finding.fault));
    }
    if (!is_connected)
      cut_pairs_.push_back(format("{} cannot reach {} on any interface", name(from), name(to)));
  }

  [[nodiscard]] int conclude() const {
    std::vector<std::string> faults;
    for (const Patient& patient : patients_) {
      if (!patient.fault.empty()) faults.push_back(patient.fault);
    }
    for (std::size_t pair = 0; pair < std::min(cut_pairs_.size(), kMaxPairsNamed); ++pair)
      faults.push_back(cut_pairs_[pair]);
    if (cut_pairs_.size() > kMaxPairsNamed)
      faults.push_back(format("and so for {} more pairs", cut_pairs_.size() - kMaxPairsNamed));
    for (const std::string& fault : faults) report(fault);
    if (!faults.empty()) return kStatusFailure;
    print(has_bad_route_
              ? "\nJobs can run on these hosts; they will avoid the routes that failed.\n"
              : "\nJobs can run on these hosts.\n");
    return 0;
  }

  const JobMap& map_;
  const Settings settings_;
  const Guarded& process_;
  const Secret key_ = Secret::random();
  Branches branches_;
  std::vector<Patient> patients_;
  std::set<int> awaited_;
  std::vector<std::string> cut_pairs_;
  std::size_t width_ = 4;
  bool has_bad_route_ = false;
  bool has_left_ = false;
};

}  // namespace

int run_doctor(std::span<const std::string_view> words) {
  std::vector<std::string_view> line(words.begin(), words.end());
  line.insert(line.end(), {"-npernode", "1", "true"});
  const Command command = parse_command_line(line, Environment::inherited());
  if (command.job.programs.size() != 1 || command.job.programs[0].arguments.size() != 1) {
    fail(ErrorClass::kArg,
         "`weft doctor` takes only options\nName the hosts as in `weft doctor --hosts a,b,c`.");
  }
  const JobMap map = map_job(command.job);
  for (const std::string& note : map.notes) report(note);
  return run_guarded([&](const Guarded& process) { return Doctor(map, process).run(); });
}

}  // namespace weft::launch
