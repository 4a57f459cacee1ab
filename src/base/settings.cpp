#include "base/settings.h"

#include <strings.h>

#include <charconv>
#include <cstddef>
#include <cstring>
#include <limits>
#include <optional>

#include "base/error.h"
#include "base/text.h"

namespace weft {
namespace {

using Kind = Setting::Kind;
using Parsed = std::optional<std::int64_t>;

constexpr Setting kSettings[] = {
    {"WEFT_VERBOSE", Kind::kSwitch, offsetof(Settings, verbose), "0",
     "Report placement and fallbacks on stderr."},
    {"WEFT_BIND", Kind::kChoice, offsetof(Settings, bind), "auto",
     "How mpirun binds ranks: to their share of the free cores, to one core each, or not at all.",
     "auto|core|none"},
    {"WEFT_DROP_IN", Kind::kSwitch, offsetof(Settings, drop_in), "1",
     "Give programs that were built for another MPI Weft's libraries in place of their own."},
    {"WEFT_CHECK", Kind::kSwitch, offsetof(Settings, check), "0",
     "Look for mistakes that work by luck, as mpirun --check does. All ranks need the same value."},
    {"WEFT_CHECK_SKIP", Kind::kText, offsetof(Settings, check_skip), "",
     "The kinds of finding that the check lets pass, from "
     "collectives,types,bytes,changes,overlap,buffering,leaks."},
    {"WEFT_GRACE", Kind::kSeconds, offsetof(Settings, grace_ms), "5",
     "Time that ranks get to end after mpirun passes them a signal, before they are killed."},
    {"WEFT_DEADLOCK", Kind::kChoice, offsetof(Settings, deadlock), "end",
     "What mpirun does once it has proved that no rank can go on: report and end the job, only "
     "report, or not look.",
     "end|warn|off"},
    {"WEFT_DEADLOCK_DELAY", Kind::kSeconds, offsetof(Settings, deadlock_delay_ms), "2",
     "Time that all ranks must have waited before the proof of a deadlock is tried."},
    {"WEFT_STALL_WARNING", Kind::kSeconds, offsetof(Settings, stall_warning_ms), "300",
     "Time after which a stall that cannot be proved gets one warning. 0 for never."},
    {"WEFT_FAULT_TOLERANCE", Kind::kSwitch, offsetof(Settings, fault_tolerance), "0",
     "mpirun lets the job go on when a rank dies or a host is lost, and the others get errors."},
    {"WEFT_CRASH_HANDLER", Kind::kSwitch, offsetof(Settings, crash_handler), "1",
     "Give a backtrace for a fatal signal that the program does not handle itself."},
    {"WEFT_SPIN_US", Kind::kNumber, offsetof(Settings, spin_us), "2000",
     "Microseconds that a waiting rank polls before it sleeps."},
    {"WEFT_BUFFER_LIMIT", Kind::kBytes, offsetof(Settings, buffer_limit_bytes), "64M",
     "Memory that a rank gives to messages that arrive before their receive. Beyond it, their "
     "senders wait for the receive."},
    {"WEFT_SINGLE_COPY", Kind::kChoice, offsetof(Settings, single_copy), "auto",
     "When a large message is read straight from its sender's memory; auto does so when the "
     "sender is away from MPI. With never, CUDA IPC is off too.",
     "auto|always|never"},
    {"WEFT_SHARED_COLLECTIVES", Kind::kSwitch, offsetof(Settings, shared_collectives), "1",
     "Run blocking collectives directly in shared memory; 0 uses messages only."},
    {"WEFT_COLLECTIVES", Kind::kText, offsetof(Settings, collectives), "",
     "Rules that choose the algorithms of collectives over messages, as `weft tune` writes them."},
    {"WEFT_SHARED_WINDOWS", Kind::kSwitch, offsetof(Settings, shared_windows), "1",
     "Reach windows directly in the target's memory; 0 uses messages only."},
    {"WEFT_REPRODUCIBLE", Kind::kSwitch, offsetof(Settings, reproducible), "0",
     "Reductions give the same bits for the same number of ranks, whatever the placement, "
     "transport or message size."},
    {"WEFT_SIMD", Kind::kChoice, offsetof(Settings, simd), "auto",
     "The widest instructions that reductions may use.", "auto|avx2|baseline|scalar"},
    {"WEFT_TRANSPORTS", Kind::kChoice, offsetof(Settings, transports), "auto",
     "How ranks reach each other: auto is shared memory within a host, and between hosts the "
     "fabric if there is an RDMA device, or else TCP. tcp is TCP alone; shm,tcp is never the "
     "fabric. "
     "fabric insists on it, even for a job on one host.",
     "auto|tcp|fabric|shm,tcp"},
    {"WEFT_INTERFACES", Kind::kText, offsetof(Settings, interfaces), "",
     "The interfaces that ranks may use, as names or subnets: eth0,10.1.0.0/16. After a leading ^, "
     "those that they may not. Empty for all."},
    {"WEFT_PORTS", Kind::kText, offsetof(Settings, ports), "",
     "The TCP ports that a job listens on, as LOW-HIGH. Empty for any."},
    {"WEFT_NETWORK_TIMEOUT", Kind::kSeconds, offsetof(Settings, network_timeout_ms), "30",
     "Time that a peer or a host may stay silent before the job is ended."},
    {"WEFT_CONNECT_TIMEOUT", Kind::kSeconds, offsetof(Settings, connect_timeout_ms), "180",
     "Time that MPI_Comm_connect waits to be accepted; 0 for no limit."},
    {"WEFT_FABRIC_PROVIDER", Kind::kText, offsetof(Settings, fabric_provider), "",
     "The libfabric provider, such as verbs, cxi, efa or tcp;ofi_rxm. Empty for the best."},
    {"WEFT_FABRIC_DEVICES", Kind::kText, offsetof(Settings, fabric_devices), "",
     "The devices that the fabric may use, each perhaps with a port: mlx5_0,mlx4_0:1. After a "
     "leading ^, those that it may not. A rank takes the nearest of them. Empty for all."},
    {"WEFT_REGISTRATION_CACHE", Kind::kSwitch, offsetof(Settings, registration_cache), "1",
     "Register the buffers of long messages with the fabric, and keep them so; 0 copies them. "
     "With 0, no peer's GPU memory stays mapped either."},
    {"WEFT_PROGRESS_THREAD", Kind::kSwitch, offsetof(Settings, progress_thread), "0",
     "Let a thread move nonblocking transfers and collectives while the program computes."},
    {"WEFT_GPU", Kind::kChoice, offsetof(Settings, gpu), "auto",
     "Whether to watch for the program to load the CUDA driver; auto does so on a host with "
     "NVIDIA's kernel driver, unless the job is migratable. With off, every buffer is taken for "
     "the host's.",
     "auto|on|off"},
    {"WEFT_PROFILE", Kind::kSwitch, offsetof(Settings, profile), "0",
     "Have mpirun profile the job's MPI calls, as --profile does."},
    {"WEFT_TRACE", Kind::kSwitch, offsetof(Settings, trace), "0",
     "Have mpirun write a profile and a timeline, as --trace does."},
    {"WEFT_PROFILE_OUTPUT", Kind::kText, offsetof(Settings, profile_output), "",
     "The name of a profile's files without their endings, or a folder for them. Empty for "
     "PROGRAM.profile."},
    {"WEFT_TRACE_LIMIT", Kind::kBytes, offsetof(Settings, trace_limit_bytes), "64M",
     "Memory for a trace, which the ranks share evenly. A call takes 40 bytes."},
    {"WEFT_HOSTFILE", Kind::kText, offsetof(Settings, hostfile), "",
     "The hostfile that mpirun reads if neither its options nor a batch system name hosts."},
    {"WEFT_LAUNCHER", Kind::kChoice, offsetof(Settings, launcher), "auto",
     "How mpirun reaches other hosts; auto is srun within a Slurm allocation, and ssh elsewhere.",
     "auto|ssh|srun"},
    {"WEFT_SSH", Kind::kText, offsetof(Settings, ssh), "ssh",
     "The command that logs in to another host, with its options."},
    {"WEFT_SSH_TREE", Kind::kSwitch, offsetof(Settings, ssh_tree), "1",
     "Let hosts log in to further hosts; with 0, mpirun logs in to each itself."},
    {"WEFT_MIGRATABLE", Kind::kSwitch, offsetof(Settings, migratable), "0",
     "Start jobs so that they can be migrated and checkpointed, as `mpirun --migratable` does."},
    {"WEFT_CRIU", Kind::kText, offsetof(Settings, criu), "criu",
     "The command that runs CRIU on each host, to save and restore ranks."},
};

constexpr std::size_t bytes_in_table() {
  std::size_t bytes = 0;
  for (const Setting& setting : kSettings) {
    bytes += setting.kind == Kind::kText ? sizeof(std::string) : sizeof(std::int64_t);
  }
  return bytes;
}
static_assert(sizeof(Settings) == bytes_in_table());

Parsed index_of(std::string_view word, std::string_view choices) {
  for (std::int64_t index = 0;; ++index) {
    const std::string_view choice = choices.substr(0, choices.find('|'));
    if (choice.size() == word.size() && strncasecmp(choice.data(), word.data(), word.size()) == 0) {
      return index;
    }
    if (choice.size() == choices.size()) return std::nullopt;
    choices.remove_prefix(choice.size() + 1);
  }
}

Parsed parse_whole(std::string_view text, std::int64_t scale = 1) {
  Parsed value = large_whole_number(text);
  if (!value || __builtin_mul_overflow(*value, scale, &*value)) return std::nullopt;
  return value;
}

Parsed parse_bytes(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const Parsed unit = index_of(text.substr(digits), "|b|b|k|kb|kib|m|mb|mib|g|gb|gib");
  if (!unit) return std::nullopt;
  return parse_whole(text.substr(0, digits), std::int64_t{1} << (*unit / 3 * 10));
}

// In whole numbers only: a program may run with floating-point traps on.
Parsed parse_milliseconds(std::string_view text) {
  if (text.ends_with('s')) text.remove_suffix(1);
  const std::size_t point = text.find('.');
  if (point == std::string_view::npos) return parse_whole(text, 1000);
  const std::string_view fraction = text.substr(point + 1);
  if (!parse_whole(fraction)) return std::nullopt;
  std::string digits = std::string(text.substr(0, point)).append(fraction).append("000");
  digits.resize(point + 3);
  return parse_whole(digits);
}

}  // namespace

void Setting::assign(Settings& settings, std::string_view text) const {
  if (kind != Kind::kText) return set(settings, parse(text));
  *reinterpret_cast<std::string*>(reinterpret_cast<char*>(&settings) + offset) = trimmed(text);
}

const std::string& Setting::text_in(const Settings& settings) const {
  WEFT_ASSERT(kind == Kind::kText);
  return *reinterpret_cast<const std::string*>(reinterpret_cast<const char*>(&settings) + offset);
}

std::int64_t Setting::parse(std::string_view text) const {
  const std::string_view word = trimmed(text);
  Parsed value;
  std::string_view expected;
  switch (kind) {
    case Kind::kSwitch:
      value = index_of(word, "0|1|off|on|false|true|no|yes");
      if (value) *value %= 2;
      expected = "0 or 1";
      break;
    case Kind::kNumber:
      value = parse_whole(word);
      expected = "a whole number, 0 or more";
      break;
    case Kind::kBytes:
      value = parse_bytes(word);
      expected = "a size such as 4096, 512K or 2G";
      break;
    case Kind::kSeconds:
      value = parse_milliseconds(word);
      expected = "seconds, such as 5 or 0.25";
      break;
    case Kind::kChoice:
      value = index_of(word, choices);
      expected = choices;
      break;
    case Kind::kText:
      WEFT_ASSERT(!"a text has no number");
  }
  if (!value) fail(ErrorClass::kArg, "{} is \"{}\", but it takes {}", name, text, expected);
  return *value;
}

std::int64_t Setting::get(const Settings& settings) const {
  std::int64_t value = 0;
  std::memcpy(&value, reinterpret_cast<const char*>(&settings) + offset, sizeof value);
  return value;
}

void Setting::set(Settings& settings, std::int64_t value) const {
  std::memcpy(reinterpret_cast<char*>(&settings) + offset, &value, sizeof value);
}

Settings::Settings() {
  for (const Setting& setting : kSettings) setting.assign(*this, setting.default_text);
}

std::span<const Setting> setting_table() { return kSettings; }

}  // namespace weft
