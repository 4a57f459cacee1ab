#include "launch/plan/dialects/options.h"

#include <algorithm>
#include <csignal>

#include "base/error.h"
#include "base/text.h"
#include "launch/failure.h"
#include "launch/plan/cpus/choice.h"
#include "launch/plan/dialects/output_options.h"
#include "launch/plan/dialects/policies.h"
#include "launch/plan/spelling.h"

namespace weft::launch {
namespace {

void set_ranks(const Use& use) { use.program.ranks = use.count("ranks"); }

void set_stdin(const Use& use) {
  use.job.stdin_rank = whole_number(use.values[0]);
  if (!use.job.stdin_rank && use.values[0] != "none") use.refuse("one rank, or none");
}

void set_gdb(const Use& use) {
  use.job.gdb_rank = whole_number(use.values[0]);
  if (!use.job.gdb_rank) use.refuse("the rank to debug, as in --gdb 0");
}

// From "NAME", "NAME=VALUE", or the two words "NAME" "VALUE".
Variable variable_of(const Use& use) {
  const std::size_t equals = use.values[0].find('=');
  Variable variable{std::string(use.values[0].substr(0, equals))};
  if (variable.name.empty()) use.refuse("the name of a variable");
  if (equals != std::string_view::npos) variable.value = use.values[0].substr(equals + 1);
  if (use.values.size() > 1) variable.value = use.values[1];
  return variable;
}

void add_to_job(const Use& use) { use.job.variables.push_back(variable_of(use)); }
void add_to_program(const Use& use) { use.program.variables.push_back(variable_of(use)); }
void add_by_position(const Use& use) {
  use.job.programs.empty() ? add_to_job(use) : add_to_program(use);
}

void add_parameter(const Use& use) {
  Variable parameter = variable_of(use);
  use.job.variables.push_back({"OMPI_MCA_" + parameter.name, std::move(parameter.value)});
}

void set_variable(const Use& use, std::string_view name, std::string_view value) {
  use.job.variables.push_back({std::string(name), std::string(value)});
}

void forward_to_job(const Use& use) {
  use.job.gets_forwarded = false;
  for (const std::string_view name : words_of(use.values[0], ",")) add_to_job(use.with(name));
}

void forward_to_program(const Use& use) {
  use.program.gets_forwarded = false;
  for (const std::string_view name : words_of(use.values[0], ",")) add_to_program(use.with(name));
}

void add_hosts(const Use& use, HostChoice& choice) {
  const std::vector<Host> hosts = parse_host_list(use.values[0]);
  if (hosts.empty()) use.refuse("hosts with slots, as in a:4,b:4");
  choice.list.insert(choice.list.end(), hosts.begin(), hosts.end());
}

void set_file(const Use& use, std::string& path) {
  if (use.values[0].empty()) use.refuse("the name of a file");
  path = use.values[0];
}

// Hydra goes down the list and starts again, where Open MPI keeps each host's ranks together.
void deal_as_hydra(const Use& use) { use.job.mapping.default_order = Mapping::Order::kEntries; }

void set_ranks_per_host(const Use& use) {
  use.job.mapping.ranks_per = use.count("ranks");
  if (use.job.mapping.ranks_per > kMaxRanks) use.refuse("a smaller number");
}

void set_launcher(const Use& use) {
  if (use.values[0] == "fork") {
    use.job.mapping.stays_on_this_host = true;
  } else {
    if (use.values[0] == "rsh") set_variable(use, "HYDRA_LAUNCHER_EXEC", "rsh");
    set_variable(use, "HYDRA_LAUNCHER", use.values[0]);
  }
}

void set_profile_output(const Use& use) {
  if (use.values[0].empty()) use.refuse("the name of a file or folder");
  set_variable(use, "WEFT_PROFILE", "1");
  set_variable(use, "WEFT_PROFILE_OUTPUT", use.values[0]);
}

void set_universe(const Use& use) {
  if (!is_one_of(lower_case(use.values[0]), "system infinite"))
    use.job.universe_size = use.count("ranks");
}

void set_core_list(const Use& use) {
  check_cpu_choice(use.values[0]);
  use.job.layout.core_list = use.values[0];
}

void set_migratable(const Use& use) { set_variable(use, "WEFT_MIGRATABLE", "1"); }

void set_checkpoint_signal(const Use& use) {
  const std::string name = lower_case(use.values[0]);
  for (const int signal : {SIGTERM, SIGUSR1, SIGUSR2, SIGHUP, SIGALRM, SIGXCPU}) {
    const std::string known = lower_case(signal_name(signal));
    if (name == known || "sig" + name == known) use.job.checkpoints.signal = signal;
  }
  if (use.job.checkpoints.signal == 0) use.refuse("TERM, USR1, USR2, HUP, ALRM or XCPU");
  if (use.values[1].empty()) use.with(use.values[1]).refuse("the name of a folder");
  use.job.checkpoints.folder = use.values[1];
  set_migratable(use);
}

// For options such as --bysocket and --bind-to-core, whose name ends in the value.
std::string_view after(const Use& use, std::string_view stem) {
  return use.option.substr(use.option.find(stem) + stem.size());
}

void set_fault_tolerance(const Use& use) {
  const std::string kind = lower_case(use.values[0]);
  const bool is_on = is_one_of(kind, "ulfm mpi yes true 1");
  if (!is_on && !is_one_of(kind, "no false 0")) use.refuse("ulfm or no");
  set_variable(use, "WEFT_FAULT_TOLERANCE", is_on ? "1" : "0");
}

void set_action(const Use& use, Command::Action action) { use.command.action = action; }
void ignore_option(const Use& use) { use.ignore(); }

constexpr Option kCommonOptions[] = {
    {"n np c", 1, "-n, -np N", "start N ranks (default: one per slot, or per core)", set_ranks},
    {"H host", 1, "-H, --host A:4,B:4", "the hosts, with their slots",
     [](const Use& use) { add_hosts(use, use.program.hosts); }},
    {"hostfile", 1, "--hostfile FILE", "the same from a file; default: the batch system's",
     [](const Use& use) { set_file(use, use.program.hosts.file); }},
    {"N npernode", 1, "-N, -npernode N", "start N ranks on each host", set_ranks_per_host},
    {"map-by", 1, "--map-by POLICY", "slot, node, socket, ppr:2:socket, slot:PE=4, ...",
     apply_map_by},
    {"bind-to", 1, "--bind-to PART", "core, hwthread, numa, socket, none (default: a share)",
     apply_bind_to},
    {"report-bindings", 0, "--report-bindings", "print each rank's CPUs",
     [](const Use& use) { use.job.layout.is_reported = true; }},
    {"dry-run do-not-launch", 0, "--dry-run", "print the placement, and start nothing",
     [](const Use& use) { set_action(use, Command::Action::kDryRun); }},
    {"wdir wd", 1, "--wdir DIR", "run this program in DIR",
     [](const Use& use) { use.program.directory = use.values[0]; }},
    {"x", 1, "-x NAME[=VALUE]", "set a variable; after a colon, for that program only",
     add_by_position},
    {"tag-output l prepend-rank", 0, "-l, --tag-output", "start each line with its rank",
     [](const Use& use) { use.job.output.tag = "[%r] "; }},
    {"stdin", 1, "--stdin RANK|none", "the rank that reads standard input (default: 0)", set_stdin},
    {"timeout", 1, "--timeout SECONDS", "end the job after this time, with status 124",
     [](const Use& use) { use.job.timeout_ms = parse_seconds(use.option, use.values[0]); }},
    {"with-ft", 1, "--with-ft ulfm", "go on when ranks or hosts fail; the others get errors",
     set_fault_tolerance},
    {"profile", 0, "--profile", "time the MPI calls; write a summary and a web page",
     [](const Use& use) { set_variable(use, "WEFT_PROFILE", "1"); }},
    {"gdb", 1, "--gdb RANK", "run that rank under gdb, on this terminal", set_gdb},
    {"help h", 0, "-h, --help [all]", "print this, or every option",
     [](const Use& use) { set_action(use, Command::Action::kHelp); }},
    {"version V info", 0, "-V, --version", "print the version",
     [](const Use& use) { set_action(use, Command::Action::kVersion); }},
};

constexpr Option kFurtherOptions[] = {
    {"migratable", 0, "--migratable", "allow `weft migrate` and `weft checkpoint`", set_migratable},
    {"checkpoint-on", 2, "--checkpoint-on SIG DIR", "save the job when mpirun gets that signal",
     set_checkpoint_signal},
    {"hosts hostlist", 1, "-hosts A:4,B:4", "hosts for every program, filled in turn",
     [](const Use& use) { add_hosts(use, use.job.hosts), deal_as_hydra(use); }},
    {"f machinefile machine", 1, "-f, -machinefile FILE", "the same from a file",
     [](const Use& use) { set_file(use, use.job.hosts.file), deal_as_hydra(use); }},
    {"default-hostfile", 1, "--default-hostfile FILE", "the hosts if nothing else names any",
     [](const Use& use) { set_variable(use, "WEFT_HOSTFILE", use.values[0]); }},
    {"ppn perhost grr", 1, "-ppn N", "N ranks to each host in turn",
     [](const Use& use) { set_ranks_per_host(use), deal_as_hydra(use); }},
    {"rr", 0, "", "",
     [](const Use& use) { set_ranks_per_host(use.with("1")), deal_as_hydra(use); }},
    {"pernode", 0, "--pernode", "one rank on each host",
     [](const Use& use) { set_ranks_per_host(use.with("1")); }},
    {"npersocket", 1, "--npersocket N", "N ranks on each socket",
     [](const Use& use) { apply_map_by(use.with(format("ppr:{}:socket", use.count("ranks")))); }},
    {"ppr", 1, "", "",
     [](const Use& use) { apply_map_by(use.with(format("ppr:{}", use.values[0]))); }},
    {"bynode byslot bysocket bycore", 0, "", "",
     [](const Use& use) { apply_map_by(use.with(after(use, "by"))); }},
    {"rank-by", 1, "--rank-by POLICY", "slot, node, fill or span: the order of the ranks",
     apply_rank_by},
    {"rankfile rf", 1, "--rankfile FILE", "each rank's host and cores",
     [](const Use& use) { set_file(use, use.job.mapping.rankfile); }},
    {"nolocal skip-launch-node", 0, "--nolocal", "start no rank on this host",
     [](const Use& use) { use.job.mapping.skips_this_host = true; }},
    {"nooversubscribe", 0, "--nooversubscribe", "refuse more ranks than slots",
     [](const Use& use) { use.job.mapping.may_oversubscribe = false; }},
    {"oversubscribe", 0, "", "", [](const Use& use) { use.job.mapping.may_oversubscribe = true; }},
    {"bind-to-core bind-to-socket bind-to-none", 0, "", "",
     [](const Use& use) { apply_bind_to(use.with(after(use, "to-"))); }},
    {"cpus-per-proc cpus-per-rank", 1, "--cpus-per-proc N", "bind each rank to N cores",
     [](const Use& use) { use.job.layout.cores_per_rank = use.count("cores"); }},
    {"gpus-per-rank", 1, "--gpus-per-rank N", "show each rank its N nearest GPUs",
     [](const Use& use) { use.job.layout.gpus_per_rank = use.count("GPUs"); }},
    {"cpu-set cpu-list", 1, "--cpu-set LIST", "use these cores only", set_core_list},
    {"use-hwthread-cpus", 0, "--use-hwthread-cpus", "take each hardware thread for a core",
     [](const Use& use) { use.job.layout.threads_are_cores = true; }},
    {"display-map display-devel-map display-allocation print-rank-map", 0, "--display-map",
     "print the placement, and run the job",
     [](const Use& use) { use.command.displays_map = true; }},
    {"display", 1, "--display LIST", "map, allocation, bindings", apply_display},
    {"disable-auto-cleanup enable-recovery", 0, "-disable-auto-cleanup",
     "as --with-ft ulfm, but exit with a lost rank's status",
     [](const Use& use) {
       set_fault_tolerance(use.with("ulfm"));
       use.job.fails_with_any_rank = use.option.ends_with("cleanup");
     }},
    {"usize", 1, "-usize N", "the value of MPI_UNIVERSE_SIZE", set_universe},
    {"genv", 2, "-genv NAME VALUE", "set a variable for every program", add_to_job},
    {"env", 2, "-env NAME VALUE", "set a variable for this program", add_to_program},
    {"genvlist", 1, "-genvlist A,B", "forward only these variables to other hosts", forward_to_job},
    {"genvnone", 0, "-genvnone", "forward only those that options name",
     [](const Use& use) { use.job.gets_forwarded = false; }},
    {"genvall", 0, "", "", [](const Use& use) { use.job.gets_forwarded = true; }},
    {"envlist", 1, "-envlist A,B", "as -genvlist, for this program", forward_to_program},
    {"envnone", 0, "-envnone", "as -genvnone, for this program",
     [](const Use& use) { use.program.gets_forwarded = false; }},
    {"envall", 0, "", "", [](const Use& use) { use.program.gets_forwarded = true; }},
    {"gwdir", 1, "-gwdir DIR", "run every program in DIR",
     [](const Use& use) { use.job.directory = use.values[0]; }},
    {"path", 1, "--path DIRS", "look for this program here before PATH",
     [](const Use& use) { use.program.search_path = use.values[0]; }},
    {"app configfile", 1, "--app, -configfile FILE", "read options and programs, one on each line",
     nullptr},
    {"mca gmca prtemca pmixmca omca", 2, "--mca NAME VALUE", "a parameter of Open MPI's",
     add_parameter},
    {"launcher bootstrap", 1, "-launcher NAME", "ssh, rsh, slurm or fork", set_launcher},
    {"launcher-exec bootstrap-exec", 1, "-launcher-exec COMMAND", "what to run in place of ssh",
     [](const Use& use) { set_variable(use, "WEFT_SSH", use.values[0]); }},
    {"iface", 1, "-iface NAME", "the network interface to use",
     [](const Use& use) { set_variable(use, "WEFT_INTERFACES", use.values[0]); }},
    {"output-filename output-directory", 1, "--output-filename DIR",
     "also write each rank's output to files in DIR", apply_output_folder},
    {"output", 1, "--output LIST", "tag, merge, dir=DIR, file=NAME", apply_output},
    {"trace", 0, "--trace", "as --profile, and write a timeline for Perfetto",
     [](const Use& use) { set_variable(use, "WEFT_TRACE", "1"); }},
    {"profile-output", 1, "--profile-output NAME", "as --profile, to NAME.html and NAME.json",
     set_profile_output},
    {"merge-stderr-to-stdout", 0, "--merge-stderr-to-stdout",
     "show the ranks' errors on standard output",
     [](const Use& use) { use.job.output.merges_streams = true; }},
    {"prepend-pattern", 1, "-prepend-pattern TEXT",
     "start each line so; %r is the rank, %h its host",
     [](const Use& use) { use.job.output.tag = use.values[0]; }},
    {"outfile-pattern", 1, "-outfile-pattern NAME", "write standard output to such files",
     [](const Use& use) { set_file(use, use.job.output.out_file); }},
    {"errfile-pattern", 1, "-errfile-pattern NAME", "write standard error to such files",
     [](const Use& use) { set_file(use, use.job.output.error_file); }},
    {"grace", 1, "--grace SECONDS", "time for ranks to end after a signal (default: 5)",
     [](const Use& use) { use.job.grace_ms = parse_seconds(use.option, use.values[0]); }},
    {"check", 0, "--check", "look for mistakes that work by luck; end at the first",
     [](const Use& use) { set_variable(use, "WEFT_CHECK", "1"); }},
    {"verbose v", 0, "-v, --verbose", "report placement and fallbacks",
     [](const Use& use) { set_variable(use, "WEFT_VERBOSE", "1"); }},
    // What Weft does anyway.
    {"allow-run-as-root quiet q noprefix disable-x disable-hostname-propagation hetero-nodes "
     "hybrid-hosts fwd-environment disable-recovery",
     0, "", "", [](const Use& /*use*/) {}},
    {"timestamp-output xml debug-daemons debug-daemons-file leave-session-attached d debug-devel "
     "enable-x pmi-port print-all-exitcodes display-topo "
     "show-progress "
     "get-stack-traces report-state-on-timeout no-aggregate-help",
     0, "", "", ignore_option},
    {"prefix tmpdir launch-agent rmk demux topolib membind localhost nameserver order-nodes "
     "gpus-per-proc memory-alloc-kinds initial-errhandler arch soft tune am "
     "stream-buffering runtime-options ompi-server report-pid report-uri max-restarts",
     1, "", "", ignore_option},
};

constexpr std::span<const Option> kOptionTables[] = {kCommonOptions, kFurtherOptions};

}  // namespace

void Use::refuse(std::string_view expected) const {
  fail(ErrorClass::kArg, "{} is \"{}\", but it takes {}", option, printable(values[0]), expected);
}

int Use::count(std::string_view things) const {
  const int number = whole_number(values[0]).value_or(0);
  if (number == 0) refuse(format("a number of {}, 1 or more", things));
  return number;
}

void Use::ignore(std::string_view part) const {
  job.ignored.push_back(part.empty() ? std::string(option) : format("{} {}", option, part));
}

const Option& find_option(std::string_view typed) {
  const std::string_view name = typed.substr(typed.starts_with("--") ? 2 : 1);
  std::vector<std::string_view> known;
  for (const std::span<const Option> table : kOptionTables) {
    for (const Option& option : table) {
      if (is_one_of(name, option.names)) return option;
    }
  }
  for (const std::span<const Option> table : kOptionTables) {
    for (const Option& option : table) {
      for (const std::string_view candidate : words_of(option.names)) known.push_back(candidate);
    }
  }
  const std::string_view guess = closest_word(name, known);
  fail(ErrorClass::kArg, "mpirun has no option {}\n{}`mpirun --help all` lists the options.", typed,
       guess.empty() ? "" : format("Did you mean --{}? ", guess));
}

std::string usage_text(bool is_complete) {
  std::string text =
      "Usage: mpirun [OPTION...] PROGRAM [ARG...] [: [OPTION...] PROGRAM [ARG...]]...\n"
      "Runs an MPI job. It takes the options of Open MPI's and MPICH's launchers.\n";
  for (const std::span<const Option> table : std::span(kOptionTables).first(is_complete ? 2 : 1)) {
    text += '\n';
    for (const Option& option : table) {
      if (!option.synopsis.empty()) text += format("  {:<25}{}\n", option.synopsis, option.help);
    }
  }
  return text +
         "\n--oversubscribe and --allow-run-as-root are accepted, and never needed.\n"
         "The exit status is that of the first rank to fail. `weft info` lists settings.\n";
}

Milliseconds parse_seconds(std::string_view name, std::string_view text) {
  return Setting{name, Setting::Kind::kSeconds}.parse(text);
}

}  // namespace weft::launch
