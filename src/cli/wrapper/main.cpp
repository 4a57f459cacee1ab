// mpicc, mpicxx, mpifort, oshcc and oshc++: run the compiler with Weft's flags, or print them for a
// build system.

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/wrapper/invocation.h"
#include "cli/wrapper/toolchain.h"

namespace weft::wrapper {
namespace {

constexpr const char* kHelp = R"(Runs the C, C++ or Fortran compiler with the flags that Weft needs.
All options but these go to the compiler:
  -show, --showme            print the command instead of running it
  -compile-info, -link-info  print the command that compiles, or that links
  --showme:compile           print the flags for compiling
  --showme:link              print the flags for linking
  --showme:incdirs           print the folders of mpi.h and the modules
  --showme:libdirs           print the folders of the libraries
  --showme:libs              print the names of the libraries
  --showme:command           print the compiler
  --showme:version           print Weft's version
  -cc=COMPILER               use another compiler; so do WEFT_CC, OMPI_CC and MPICH_CC
  -cxx=COMPILER              for C++; so do WEFT_CXX, OMPI_CXX and MPICH_CXX
  -fc=COMPILER               for Fortran; so do WEFT_FC, OMPI_FC and MPICH_FC. A compiler other
                             than gfortran needs its own modules: see mpifort-modules --help)";

// Quotes for a shell, in the one form that CMake's FindMPI reads too: -I"/a b/include".
std::string quote_word(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\n\"'\\$`&|;<>()*?[]{}#~!") == std::string::npos) {
    return std::string(word);
  }
  std::size_t option_length = 0;
  for (const std::string_view option : {"-I", "-L", "-D", "-Wl,"}) {
    if (word.starts_with(option)) option_length = option.size();
  }
  std::string text = std::string(word.substr(0, option_length)) + '"';
  for (const char letter : word.substr(option_length)) {
    if (std::strchr("\"\\$`", letter) != nullptr) text += '\\';
    text += letter;
  }
  return text + '"';
}

std::string shell_line(const Words& words) { return joined(words, " ", quote_word); }

std::string answer(const Invocation& call, const Toolchain& tools) {
  switch (call.action) {
    case Action::kRun:
    case Action::kShowCommand:
      return shell_line(tools.command(call.arguments, !call.stops_before_linking));
    case Action::kShowCompileCommand:
      return shell_line(tools.command(call.arguments, false));
    case Action::kShowLinkCommand:
      return shell_line(tools.command(call.arguments, true));
    case Action::kShowCompiler:
      return shell_line(tools.compiler());
    case Action::kShowCompileFlags:
      return shell_line(tools.compile_flags());
    case Action::kShowLinkFlags:
      return shell_line(tools.link_flags());
    case Action::kShowIncludeFolders:
      return shell_line(tools.include_folders());
    case Action::kShowLibraryFolders:
      return shell_line(tools.library_folders());
    case Action::kShowLibraries:
      return shell_line(tools.libraries());
    case Action::kShowVersion:
      return format("Weft {}", version());
    case Action::kShowHelp:
      break;
  }
  return kHelp;
}

// With OMPI_CC=mpicc, the wrapper would run itself for ever. A little nesting is legitimate.
void refuse_endless_nesting(const std::string& compiler) {
  constexpr const char* kVariable = "WEFT_WRAPPER_DEPTH";
  constexpr long kDeepest = 8;
  const char* text = std::getenv(kVariable);
  const long depth = text == nullptr ? 0 : std::strtol(text, nullptr, 10);
  if (depth >= kDeepest) {
    fail(ErrorClass::kArg,
         "the compiler {} leads back to this wrapper\n"
         "WEFT_CC, OMPI_CC, MPICH_CC and their CXX and FC forms must name a plain compiler, such "
         "as gcc.",
         compiler);
  }
  setenv(kVariable, std::to_string(depth + 1).c_str(), 1);
}

// Returns only if the compiler cannot be started, with the status that a shell would give.
int run_compiler(const Invocation& call, const Toolchain& tools) {
  const bool links = call.has_linker_input && !call.stops_before_linking;
  if (links && call.is_static) {
    fail(ErrorClass::kArg,
         "cannot link statically, since Weft is a shared library\n"
         "Leave out -static; -Wl,-Bstatic -lNAME -Wl,-Bdynamic links one other library that way.");
  }
  Words words = tools.command(call.arguments, links);
  refuse_endless_nesting(words[0]);
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execvp(pointers[0], pointers.data());

  const int cause = errno;
  report(
      format("cannot run the compiler {}: {}\nInstall it, or name another in WEFT_CC, WEFT_CXX or "
             "WEFT_FC.",
             words[0], std::strerror(cause)));
  return cause == ENOENT ? 127 : 126;
}

int wrap(std::span<const char* const> arguments) {
  const Invocation call = Invocation::parse(arguments);
  const Toolchain tools(call.compiler);
  if (call.action == Action::kRun) return run_compiler(call, tools);
  if (std::puts(answer(call, tools).c_str()) < 0 || std::fflush(stdout) != 0) {
    fail_system("write the answer");
  }
  return 0;
}

}  // namespace
}  // namespace weft::wrapper

int main(int argc, char** argv) {
  try {
    return weft::wrapper::wrap({argv + 1, argv + argc});
  } catch (const weft::Error& error) {
    weft::report(error.what());
    return 1;
  }
}
