#include "base/given_settings.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstddef>
#include <cstdlib>

#include "base/collective_rules.h"
#include "base/error.h"
#include "base/peer_settings.h"
#include "base/text.h"
#include "base/text_file.h"

namespace weft {
namespace {

// The folder above the one that holds this code: lib/libweft.so, or a program in bin/.
std::string installation_prefix() {
  Dl_info symbol{};
  link_map* object = nullptr;
  if (dladdr1(reinterpret_cast<void*>(installation_prefix), &symbol,
              reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) {
    return {};
  }
  std::string path = object->l_name;
  if (path.empty()) {
    path.resize(PATH_MAX);
    path.resize(std::max<ssize_t>(readlink("/proc/self/exe", path.data(), path.size()), 0));
  }
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? std::string() : path.substr(0, slash) + "/..";
}

std::string_view secure_variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

std::string_view unquoted(std::string_view text) {
  const bool is_quoted =
      text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0];
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

std::string users_settings_folder() {
  const std::string_view folder = secure_variable("XDG_CONFIG_HOME");
  if (folder.starts_with('/')) return std::string(folder);
  const std::string_view home = secure_variable("HOME");
  return home.empty() ? "" : format("{}/.config", home);
}

std::vector<std::string> settings_files(std::string_view list, SettingsReader reader) {
  if (list == "none") return {};
  if (!list.empty()) {
    const std::vector<std::string_view> paths = words_of(list, ":");
    return {paths.begin(), paths.end()};
  }
  std::vector<std::string> paths{"/etc/weft.conf"};
  if (const std::string prefix = installation_prefix(); !prefix.empty()) {
    paths.push_back(prefix + "/etc/weft.conf");
  }
  if (const std::string folder = users_settings_folder(); !folder.empty()) {
    if (reader == SettingsReader::kLauncher) {
      paths.push_back(format("{}/{}", folder, kTuningFileName));
    }
    paths.push_back(folder + "/weft.conf");
  }
  return paths;
}

GivenSettings GivenSettings::from_environment(SettingsReader reader) {
  GivenSettings given;
  given.add_files(secure_variable(kSettingsFilesVariable), reader);
  std::vector<std::string_view> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    entries.emplace_back(*entry);
  }
  given.add_variables(entries);
  return given;
}

void GivenSettings::add_files(std::string_view list, SettingsReader reader) {
  for (const std::string& path : settings_files(list, reader)) {
    // A file that the user names must be there.
    const std::optional<std::string> text = list.empty() ? try_read_text_file(path, "settings file")
                                                         : read_text_file(path, "settings file");
    if (text) add_file_text(*text, path);
  }
}

void GivenSettings::add_file_text(std::string_view text, const std::string& path) {
  for_each_line(text, path, [&](std::string_view line) {
    const std::size_t equals = line.find('=');
    std::string_view name = trimmed(line.substr(0, equals));
    if (name.starts_with("export ")) name = trimmed(name.substr(name.find(' ')));
    if (equals == std::string_view::npos || name.empty()) {
      fail(ErrorClass::kArg, "\"{}\" is not of the form WEFT_NAME = VALUE", printable(line));
    }
    const std::string_view value = unquoted(trimmed(line.substr(equals + 1)));
    if (lower_case(name) != "format") {
      if (!give(name, value, path)) unknown_names_.push_back({printable(name), path});
    } else if (whole_number(value) != kSettingsFileFormat) {
      fail(ErrorClass::kArg,
           "the file has format {}, but this Weft reads format {}\n"
           "Set {} to the files that it should read, or to none.",
           printable(value), kSettingsFileFormat, kSettingsFilesVariable);
    }
  });
}

void GivenSettings::add_variables(std::span<const std::string_view> entries) {
  for (const PeerSetting& peer : read_peer_settings(entries)) {
    if (!peer.setting.empty()) give(peer.setting, peer.text, peer.variable);
  }
  for (const std::string_view entry : entries) {
    if (!entry.starts_with("WEFT_")) continue;
    const std::size_t equals = entry.find('=');
    if (equals != std::string_view::npos && equals + 1 < entry.size()) {
      give(entry.substr(0, equals), entry.substr(equals + 1), "environment");
    }
  }
}

bool GivenSettings::give(std::string_view name, std::string_view text, std::string_view origin) {
  for (const Setting& setting : setting_table()) {
    if (setting.name != name) continue;
    if (text.empty()) text = setting.default_text;
    setting.assign(settings_, text);
    if (setting.offset == offsetof(Settings, collectives)) parse_collective_rules(text);
    given_[setting.name] = {std::string(text), std::string(origin)};
    return true;
  }
  return false;
}

Settings Settings::from_environment() {
  return GivenSettings::from_environment(SettingsReader::kRank).settings();
}

}  // namespace weft
