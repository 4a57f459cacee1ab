#include "launch/doctor/search_paths.h"

#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <map>

#include "base/format.h"
#include "base/text.h"
#include "diagnose/stack/capture.h"
#include "launch/drop_in/auditor.h"
#include "loader/paths.h"

namespace weft::launch {
namespace {

bool is_same_file(const std::string& one, const std::string& other) {
  struct stat first {};
  struct stat second {};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// The first folder in that variable's list to hold the file, or nothing.
std::string folder_with(std::string_view name, const char* variable, int access_mode) {
  const std::string_view list = variable_or_empty(variable);
  for (std::string_view folder : split(list, ':')) {
    if (folder.empty() && !list.empty()) folder = ".";
    if (access(format("{}/{}", folder, name).c_str(), access_mode) == 0) return std::string(folder);
  }
  return "";
}

bool is_own_library(const std::string& path) {
  const std::string name(base_name(path));
  for (const loader::AbiFolder& folder : loader::kAbiFolders) {
    if (is_same_file(path, format("{}/lib{}{}", weft_prefix(), folder.path, name))) return true;
  }
  return false;
}

void check_programs(std::vector<Check>& checks) {
  const std::string bin = weft_prefix() + "/bin";
  std::map<std::string, std::string> strangers;  // by their folder
  for (const std::string_view name :
       words_of("mpirun mpiexec mpicc mpicxx mpifort mpif90 oshrun")) {
    const std::string own = format("{}/{}", bin, name);
    const std::string folder = folder_with(name, "PATH", X_OK);
    if (access(own.c_str(), F_OK) != 0 || is_same_file(own, format("{}/{}", folder, name)))
      continue;
    std::string& names = strangers[folder];
    names += format("{}{}", names.empty() ? "" : ", ", name);
  }
  if (strangers.empty()) checks.push_back({"programs", "PATH finds those in " + bin});
  for (const auto& [folder, names] : strangers) {
    checks.push_back({"programs",
                      folder.empty() ? format("PATH has no {}", names)
                                     : format("PATH finds another MPI's {} in {}", names, folder),
                      format("Put Weft first: eval \"$({}/weft env)\"", bin)});
  }
}

void check_libraries(std::vector<Check>& checks) {
  const std::size_t before = checks.size();
  for (const std::string_view name :
       words_of("libmpi_abi.so.1 libweft.so libmpi.so.12 libmpich.so.12 libmpi.so.40")) {
    const std::string folder = folder_with(name, "LD_LIBRARY_PATH", R_OK);
    if (folder.empty() || is_own_library(format("{}/{}", folder, name))) continue;
    checks.push_back({"libraries",
                      format("LD_LIBRARY_PATH finds another MPI's {} in {}", name, folder),
                      "A program that Weft's mpirun does not start may load it.\n"
                      "Take that folder out of LD_LIBRARY_PATH, or unload its module."});
  }
  for (const std::string_view entry : words_of(variable_or_empty("LD_PRELOAD"), " :")) {
    // The names that Weft's libraries have are those of the MPIs that it stands in for.
    if (!diagnose::is_weft_library(entry) || is_own_library(std::string(entry))) continue;
    checks.push_back({"libraries", format("LD_PRELOAD has another MPI's {}", entry),
                      "Take it out of LD_PRELOAD."});
  }
  if (checks.size() == before) {
    checks.push_back({"libraries", "no other MPI in LD_LIBRARY_PATH or LD_PRELOAD"});
  }
}

}  // namespace

std::vector<Check> check_search_paths() {
  std::vector<Check> checks;
  check_programs(checks);
  check_libraries(checks);
  return checks;
}

}  // namespace weft::launch
