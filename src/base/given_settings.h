// Where settings come from: files, other MPIs' variables, and Weft's own.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"

namespace weft {

// Holds the files to read in place of the usual ones, between colons; or "none".
inline constexpr const char* kSettingsFilesVariable = "WEFT_SETTINGS_FILES";

inline constexpr int kSettingsFileFormat = 1;
inline constexpr std::string_view kTuningFileName = "weft-tuning.conf";

// The tuning file is a launcher's alone: ranks that each read their own host's could disagree on a
// collective's algorithm.
enum class SettingsReader : std::uint8_t { kLauncher, kRank };

// Empty if the environment names none.
std::string users_settings_folder();
// The site's files and then the user's, or those that `list` names. They need not exist.
std::vector<std::string> settings_files(std::string_view list, SettingsReader reader);

// What is added later overrides what was added before. Each `add` throws an Error that names the
// origin of a value that is not valid.
class GivenSettings {
 public:
  struct Given {
    std::string text;
    std::string origin;  // "environment", another MPI's variable, or a file
  };
  struct UnknownName {
    std::string name;
    std::string path;
  };

  // Reads the files, and then this process's variables.
  static GivenSettings from_environment(SettingsReader reader);

  void add_files(std::string_view list, SettingsReader reader);
  void add_file_text(std::string_view text, const std::string& path);
  // From "NAME=VALUE". Weft's own override other MPIs'.
  void add_variables(std::span<const std::string_view> entries);
  void add_variables(const std::vector<std::string>& entries) {
    add_variables(std::vector<std::string_view>(entries.begin(), entries.end()));
  }

  [[nodiscard]] const Settings& settings() const { return settings_; }
  // By name. Those that have their default are not here.
  [[nodiscard]] const std::map<std::string_view, Given>& given() const { return given_; }
  // What files set that is no setting. It may be one in another version.
  [[nodiscard]] const std::vector<UnknownName>& unknown_names() const { return unknown_names_; }

 private:
  // False if there is no such setting.
  bool give(std::string_view name, std::string_view text, std::string_view origin);

  Settings settings_;
  std::map<std::string_view, Given> given_;
  std::vector<UnknownName> unknown_names_;
};

}  // namespace weft
