// Starting new processes.
#include <algorithm>
#include <climits>
#include <cstdint>
#include <string>

#include "base/text.h"
#include "mpi/call.h"
#include "mpi/comm/checks.h"
#include "mpi/comm/join.h"
#include "mpi/objects/info_object.h"
#include "world/connections.h"

namespace weft::mpi {
namespace {

control::SpawnProgram checked_program(const char* command, char* const* arguments, int ranks,
                                      MPI_Info info) {
  if (ranks < 0) fail(ErrorClass::kArg, "maxprocs is {}, but cannot be negative", ranks);
  control::SpawnProgram program{{std::string(checked_string(command, "command"))}, ranks};
  for (; arguments != nullptr && *arguments != nullptr; ++arguments) {
    program.arguments.emplace_back(*arguments);
  }
  const Hints hints = checked_hints(info);
  const auto hint = [&](const char* key, const char* other_key = nullptr) {
    const std::string* value = hints.find(key);
    if (value == nullptr && other_key != nullptr) value = hints.find(other_key);
    return value != nullptr ? *value : std::string();
  };
  program.directory = hint("wdir");
  program.search_path = hint("path");
  program.hosts = hint("host", "add-host");
  program.hostfile = hint("hostfile", "add-hostfile");
  const std::string variables = hint("env");
  for (const std::string_view line : words_of(variables, "\n"))
    program.variables.emplace_back(line);
  return program;
}

// `describe` fills in the request, at the root.
template <typename Describe>
int spawn_body(const char* call, int root, MPI_Comm comm, MPI_Comm* intercomm, int* errcodes,
               Describe describe) {
  return guarded(call, comm, [&](CommObject& parents) {
    MPI_Comm& out = comm_result(intercomm, "intercomm");
    const auto set_errcodes = [&](int count, int code) {
      if (errcodes != MPI_ERRCODES_IGNORE) std::fill_n(errcodes, count, code);
    };
    const auto start = [&] {
      control::SpawnRequest request;
      describe(request.programs);
      std::erase_if(request.programs, [](const auto& program) { return program.ranks == 0; });
      std::int64_t ranks = 0;
      for (const control::SpawnProgram& program : request.programs) ranks += program.ranks;
      if (ranks == 0 || ranks > INT_MAX)
        fail(ErrorClass::kArg, "maxprocs asks for {} processes", ranks);
      set_errcodes(static_cast<int>(ranks), MPI_ERR_SPAWN);
      return world::spawn(process(), parents, std::move(request));
    };
    group::Comm joined = join_at_root(parents, root, start);
    set_errcodes(joined.peer_count(), MPI_SUCCESS);
    out = handle_of_child(parents, std::move(joined));
  });
}

}  // namespace

extern "C" int PMPI_Comm_spawn(const char* command, char** argv, int maxprocs, MPI_Info info,
                               int root, MPI_Comm comm, MPI_Comm* intercomm,
                               int array_of_errcodes[]) {
  return spawn_body(
      "MPI_Comm_spawn", root, comm, intercomm, array_of_errcodes,
      [&](auto& programs) { programs.push_back(checked_program(command, argv, maxprocs, info)); });
}

extern "C" int PMPI_Comm_spawn_multiple(int count, char** array_of_commands, char*** array_of_argv,
                                        const int array_of_maxprocs[],
                                        const MPI_Info array_of_info[], int root, MPI_Comm comm,
                                        MPI_Comm* intercomm, int array_of_errcodes[]) {
  const auto describe = [&](auto& programs) {
    checked_array(array_of_commands, checked_count(count, "count", ErrorClass::kArg),
                  "array_of_commands");
    checked_array(array_of_maxprocs, count, "array_of_maxprocs");
    checked_array(array_of_info, count, "array_of_info");
    for (int index = 0; index < count; ++index) {
      char* const* arguments = array_of_argv != MPI_ARGVS_NULL ? array_of_argv[index] : nullptr;
      programs.push_back(checked_program(array_of_commands[index], arguments,
                                         array_of_maxprocs[index], array_of_info[index]));
    }
  };
  return spawn_body("MPI_Comm_spawn_multiple", root, comm, intercomm, array_of_errcodes, describe);
}

#pragma weak MPI_Comm_get_parent = PMPI_Comm_get_parent
extern "C" int PMPI_Comm_get_parent(MPI_Comm* parent) {
  return guarded("MPI_Comm_get_parent", [&] {
    result(parent, "parent") = library.parent != nullptr ? library.parent->handle() : MPI_COMM_NULL;
  });
}

}  // namespace weft::mpi
