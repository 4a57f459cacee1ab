#include "launch/doctor/info.h"

#include <unistd.h>

#include <algorithm>

#include "base/format.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "control/net/address.h"
#include "launch/doctor/checkup.h"
#include "launch/drop_in/auditor.h"
#include "launch/plan/setting_checks.h"
#include "loader/paths.h"
#include "machine/cpus.h"
#include "machine/devices.h"
#include "machine/gpus.h"
#include "machine/host.h"

namespace weft::launch {
namespace {

constexpr std::string_view kGpuStatus =
    "CUDA buffers are built in, but have run only against a stand-in driver, never on a GPU";

struct TransportInfo {
  std::string_view name;
  bool is_used;  // where it applies
  std::string detail;
};

TransportInfo shm_info(const Settings& settings) {
  if (settings.transports == Transports::kTcp) return {"shm", false, "WEFT_TRANSPORTS is tcp"};
  if (settings.single_copy == SingleCopy::kNever) return {"shm", true, "single copy: off"};
  return {"shm", true, "single copy: " + check_single_copy().state};
}

TransportInfo tcp_info(const Settings& settings) {
  const control::net::InterfaceFilter filter(settings.interfaces);
  std::string list;
  for (const control::net::Interface& interface : control::net::outward_interfaces()) {
    if (!filter.allows(interface)) continue;
    list += format("{}{} {}/{}", list.empty() ? "" : ", ", interface.name, interface.ip.text(),
                   interface.prefix_bits);
  }
  return {"tcp", true, list.empty() ? "no interface to other hosts" : list};
}

TransportInfo fabric_info(const Settings& settings) {
  if (settings.transports == Transports::kTcp || settings.transports == Transports::kShmTcp) {
    return {"fabric", false, "WEFT_TRANSPORTS leaves it out"};
  }
  const bool insists =
      settings.transports == Transports::kFabric || !settings.fabric_provider.empty();
  std::string detail;
  for (const Check& check : check_devices(insists)) {
    detail += (detail.empty() ? "" : "; ") + check.state;
  }
  return {"fabric", insists || !machine::rdma_devices().empty(), detail};
}

std::vector<TransportInfo> transports_of(const Settings& settings) {
  return {shm_info(settings), tcp_info(settings), fabric_info(settings)};
}

std::vector<std::string_view> installed_abis() {
  std::vector<std::string_view> abis;
  for (const loader::AbiFolder& folder : loader::kAbiFolders) {
    const auto has = [&](const char* name) {
      return access(format("{}/lib{}{}", weft_prefix(), folder.path, name).c_str(), F_OK) == 0;
    };
    if (folder.path == "/" || has("libmpi.so.12") || has("libmpi.so.40"))
      abis.push_back(folder.abi);
  }
  return abis;
}

GivenSettings checked_settings() {
  for (const std::string& sentence : misspelt_settings(Environment::inherited())) report(sentence);
  GivenSettings settings = GivenSettings::from_environment(SettingsReader::kLauncher);
  check_network_settings(settings);
  for (const std::string& sentence : unknown_settings(settings)) report(sentence);
  return settings;
}

GivenSettings::Given value_of(const Setting& setting, const GivenSettings& settings) {
  const auto given = settings.given().find(setting.name);
  if (given != settings.given().end()) return given->second;
  return {std::string(setting.default_text), "default"};
}

std::vector<std::string> files_of_settings() {
  return settings_files(Environment::inherited().get(kSettingsFilesVariable).value_or(""),
                        SettingsReader::kLauncher);
}

std::string values_of(const Setting& setting) {
  switch (setting.kind) {
    case Setting::Kind::kSwitch:
      return "`0`, `1`";
    case Setting::Kind::kNumber:
      return "number";
    case Setting::Kind::kBytes:
      return "size";
    case Setting::Kind::kSeconds:
      return "seconds";
    case Setting::Kind::kText:
      return "text";
    case Setting::Kind::kChoice:
      break;
  }
  return joined(split(setting.choices, '|'), ", ",
                [](std::string_view choice) { return format("`{}`", choice); });
}

}  // namespace

std::string info_text() {
  const GivenSettings settings = checked_settings();
  std::string text = format(
      "Weft {} in {}\nABIs: {}\nHost {}: CPUs {}, of which {} can be kept busy\n\nTransports:\n",
      version(), weft_prefix(), joined(installed_abis(), ", "), machine::host_name(),
      machine::to_text(machine::allowed_cpus()), machine::usable_cpus());
  for (const auto& [name, is_used, detail] : transports_of(settings.settings())) {
    text += format("  {:<6}  {:<3}  {}\n", name, is_used ? "on" : "off", detail);
  }
  text += format("\nGPUs: {} found. {}.\n\n", machine::find_gpus().size(), kGpuStatus);
  std::size_t width = 0;
  for (const Setting& setting : setting_table()) width = std::max(width, setting.name.size());
  for (const Setting& setting : setting_table()) {
    const auto [value, origin] = value_of(setting, settings);
    text += format("{:<{}}  {:<8}  {}\n", setting.name, width, value.empty() ? "-" : value, origin);
  }
  text += "\nSettings files, the weakest first:\n";
  for (const std::string& path : files_of_settings()) {
    text += format("  {}{}\n", path, access(path.c_str(), F_OK) == 0 ? "" : " (absent)");
  }
  return text;
}

std::string info_json() {
  const GivenSettings settings = checked_settings();
  const auto transport = [](const TransportInfo& info) {
    return format(R"(    {{"name": "{}", "on": {}, "detail": {}}})", info.name, info.is_used,
                  json_string(info.detail));
  };
  const auto setting = [&](const Setting& row) {
    const auto [value, origin] = value_of(row, settings);
    return format(
        R"(    {{"name": "{}", "value": {}, "origin": {}, "default": {}, "meaning": {}}})",
        row.name, json_string(value), json_string(origin), json_string(row.default_text),
        json_string(row.help));
  };
  const auto file = [](const std::string& path) {
    return format(R"({{"path": {}, "exists": {}}})", json_string(path),
                  access(path.c_str(), F_OK) == 0);
  };
  return format(R"({{
  "format": "weft-info",
  "version": 1,
  "release": "{}",
  "prefix": {},
  "abis": [{}],
  "host": {},
  "cpus": [{}],
  "usable_cpus": {},
  "transports": [
{}
  ],
  "gpus": {{"found": {}, "status": {}}},
  "settings": [
{}
  ],
  "settings_files": [{}]
}}
)",
                version(), json_string(weft_prefix()), joined(installed_abis(), ", ", json_string),
                json_string(machine::host_name()),
                joined(machine::allowed_cpus(), ", ", [](int cpu) { return std::to_string(cpu); }),
                machine::usable_cpus(),
                joined(transports_of(settings.settings()), ",\n", transport),
                machine::find_gpus().size(), json_string(kGpuStatus),
                joined(setting_table(), ",\n", setting), joined(files_of_settings(), ", ", file));
}

std::string settings_markdown() {
  std::string text = "| Variable | Values | Default | Meaning |\n|---|---|---|---|\n";
  for (const Setting& setting : setting_table()) {
    text += format("| `{}` | {} | {} | {} |\n", setting.name, values_of(setting),
                   setting.default_text.empty() ? "" : format("`{}`", setting.default_text),
                   setting.help);
  }
  return text;
}

}  // namespace weft::launch
