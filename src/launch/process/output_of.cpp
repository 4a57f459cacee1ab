#include "launch/process/output_of.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "base/error.h"
#include "launch/process/pipe.h"

namespace weft::launch {

Printed output_of(std::span<const std::string> arguments, std::span<const std::string> variables,
                  bool with_errors) {
  const auto pointers_to = [](std::span<const std::string> words) {
    std::vector<char*> pointers;
    for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
  };
  const std::string action = "run " + arguments[0];
  Pipe output = Pipe::open(action);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.writer.get(), STDOUT_FILENO);
  if (with_errors) posix_spawn_file_actions_adddup2(&actions, output.writer.get(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0].c_str(), &actions, nullptr,
                                pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  output.writer.reset();
  errno = error;
  if (error != 0) fail_system(action);

  Printed printed{};
  char piece[4096];
  for (ssize_t size = 0;
       (size = TEMP_FAILURE_RETRY(read(output.reader.get(), piece, sizeof piece))) > 0;) {
    printed.text.append(piece, size);
  }
  TEMP_FAILURE_RETRY(waitpid(child, &printed.wait_status, 0));
  return printed;
}

}  // namespace weft::launch
