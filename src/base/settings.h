// Every WEFT_* variable, declared once. The table also yields `weft info` and the docs' table.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace weft {

// The enumerators of a choice are in the order of its words in the table.
enum class Binding : std::int64_t { kAuto, kCore, kNone };
enum class SingleCopy : std::int64_t { kAuto, kAlways, kNever };
enum class Simd : std::int64_t { kAuto, kAvx2, kBaseline, kScalar };
enum class Transports : std::int64_t { kAuto, kTcp, kFabric, kShmTcp };
enum class OnDeadlock : std::int64_t { kEnd, kWarn, kOff };
enum class GpuUse : std::int64_t { kAuto, kOn, kOff };
enum class Launcher : std::int64_t { kAuto, kSsh, kSrun };

// Every member is a string or 64 bits wide, so that the table can reach each by its offset.
struct Settings {
  // The defaults, whatever the environment says.
  Settings();
  // From the settings files and the variables. Throws an Error that names the variable when a value
  // is not valid.
  static Settings from_environment();

  std::int64_t verbose;
  Binding bind;
  std::int64_t drop_in;
  std::int64_t check;
  std::string check_skip;
  std::int64_t grace_ms;
  std::int64_t crash_handler;
  std::int64_t fault_tolerance;
  OnDeadlock deadlock;
  std::int64_t deadlock_delay_ms;
  std::int64_t stall_warning_ms;
  std::int64_t spin_us;
  std::int64_t buffer_limit_bytes;
  SingleCopy single_copy;
  std::int64_t shared_collectives;
  std::string collectives;
  std::int64_t shared_windows;
  std::int64_t reproducible;
  Simd simd;
  Transports transports;
  std::string interfaces;
  std::string ports;
  std::int64_t network_timeout_ms;
  std::int64_t connect_timeout_ms;
  std::string fabric_provider;
  std::string fabric_devices;
  std::int64_t registration_cache;
  std::int64_t progress_thread;
  GpuUse gpu;
  std::int64_t profile;
  std::int64_t trace;
  std::string profile_output;
  std::int64_t trace_limit_bytes;
  std::string hostfile;
  Launcher launcher;
  std::string ssh;
  std::int64_t ssh_tree;
  std::int64_t migratable;
  std::string criu;
};

struct Setting {
  enum class Kind : std::uint8_t {
    kSwitch,   // 0 or 1; also on/off, true/false, yes/no
    kNumber,   // a whole number, not negative
    kBytes,    // with an optional K, M or G
    kSeconds,  // with decimals; held in milliseconds
    kChoice,   // one of `choices`; held as its index
    kText,     // held as a string, without the blanks around it; its user checks it
  };

  std::string_view name;
  Kind kind;
  std::size_t offset;
  std::string_view default_text;
  std::string_view help;
  std::string_view choices;  // separated by '|'

  // Throws an Error that names the variable, the text and what would be valid.
  void assign(Settings& settings, std::string_view text) const;
  [[nodiscard]] const std::string& text_in(const Settings& settings) const;  // for kText

  // For the other kinds.
  [[nodiscard]] std::int64_t parse(std::string_view text) const;
  [[nodiscard]] std::int64_t get(const Settings& settings) const;
  void set(Settings& settings, std::int64_t value) const;
};

std::span<const Setting> setting_table();

}  // namespace weft
