#include "launch/plan/program.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "base/format.h"
#include "base/text.h"
#include "launch/drop_in/auditor.h"

namespace weft::launch {
namespace {

std::string absolute_directory(const std::string& name, const Surroundings& surroundings) {
  const bool is_as_typed = surroundings.directory.empty() || name.starts_with('/');
  const std::string whole = is_as_typed ? name : format("{}/{}", surroundings.directory, name);
  char path[PATH_MAX];
  if (realpath(whole.c_str(), path) == nullptr ||
      access((std::string(path) + "/.").c_str(), X_OK) != 0) {
    throw Failure(kStatusUsage, format("cannot use {} as the working directory{}: {}", name,
                                       surroundings.where, std::strerror(errno)));
  }
  return path;
}

std::vector<std::string> places_to_look(const Program& program, std::string_view search_path,
                                        const std::string& job_directory) {
  const std::string& name = program.arguments[0];
  if (name.empty()) return {};
  if (name.starts_with('/')) return {name};
  const std::string home = program.directory.empty() ? "." : program.directory;
  std::vector<std::string> paths;
  if (name.find('/') == std::string::npos) {
    const std::string folders = format("{}{}{}", search_path, search_path.empty() ? "" : ":",
                                       program.environment.get("PATH").value_or("/usr/bin:/bin"));
    for (const std::string_view folder : split(folders, ':')) {
      paths.push_back(folder.starts_with('/') ? format("{}/{}", folder, name)
                                              : format("{}/{}/{}", home, folder, name));
    }
  }
  const bool holds_as_typed = program.directory.empty() && paths.empty();
  paths.push_back(holds_as_typed ? name : format("{}/{}", home, name));
  char own[PATH_MAX];
  if (!job_directory.empty()) {
    paths.push_back(format("{}/{}", job_directory, name));
  } else if (!program.directory.empty() && getcwd(own, sizeof own) != nullptr) {
    paths.push_back(format("{}/{}", static_cast<const char*>(own), name));
  }
  return paths;
}

std::string from_root(const std::string& path, const std::string& directory) {
  if (path.starts_with('/')) return path;
  char own[PATH_MAX];
  const char* home = directory.empty() ? getcwd(own, sizeof own) : directory.c_str();
  return home != nullptr ? format("{}/{}", home, path) : path;
}

// 0, or the errno that says why not.
int check_runnable(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) return ENOENT;
  if (S_ISDIR(facts.st_mode)) return EISDIR;
  return access(path.c_str(), X_OK) == 0 ? 0 : errno;
}

}  // namespace

Program find_program(const MappedProgram& wanted, Environment job_environment,
                     const Surroundings& surroundings) {
  Program program{.arguments = wanted.arguments,
                  .directory = surroundings.directory,
                  .environment = std::move(job_environment),
                  .where = surroundings.where};
  if (!wanted.directory.empty())
    program.directory = absolute_directory(wanted.directory, surroundings);
  if (!program.directory.empty()) program.environment.set("PWD", program.directory);
  program.environment.apply(wanted.variables);

  int refusal = 0;
  for (const std::string& path :
       places_to_look(program, wanted.search_path, surroundings.directory)) {
    const int error = check_runnable(path);
    if (error == 0) {
      program.path = path;
      program.file = from_root(path, program.directory);
      prepare_drop_in(program);
      return program;
    }
    if (refusal == 0 && error != ENOENT) refusal = error;
  }
  if (refusal != 0) throw cannot_execute(program, refusal);
  const std::string& name = wanted.arguments[0];
  throw Failure(kStatusNotFound, format("cannot run {}{}: {}", name, program.where,
                                        name.find('/') == std::string::npos
                                            ? "it is not in PATH or in the working directory"
                                            : "there is no such file"));
}

Program under_gdb(const Program& program) {
  Program gdb = program;
  gdb.arguments = {"gdb", "--quiet", "--args", program.path};
  gdb.arguments.insert(gdb.arguments.end(), program.arguments.begin() + 1, program.arguments.end());
  for (const std::string& path : places_to_look(gdb, "", "")) {
    if (check_runnable(path) != 0) continue;
    gdb.path = path;
    return gdb;
  }
  throw Failure(kStatusNotFound, format("--gdb needs gdb{}, but it is not in PATH", program.where));
}

Failure cannot_execute(const Program& program, int error) {
  const std::string name = program.arguments[0] + program.where;
  switch (error) {
    case ENOENT:
      return {kStatusNotFound,
              format("cannot run {}: its interpreter is missing\n"
                     "For a script, check the #! line, and that it has Unix line endings.",
                     name)};
    case EACCES:
      return {kStatusCannotRun,
              format("cannot run {}: it is not executable\n"
                     "Check its mode, and that its file system is not mounted noexec.",
                     name)};
    case ENOEXEC:
      return {kStatusCannotRun, format("cannot run {}: it is no program for this machine", name)};
    default:
      return {kStatusCannotRun, format("cannot run {}: {}", name, std::strerror(error))};
  }
}

}  // namespace weft::launch
