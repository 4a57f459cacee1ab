#include "cli/wrapper/toolchain.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"

namespace weft::wrapper {
namespace {

struct Language {
  const char* default_compiler;
  std::array<const char*, 5> variables;  // the first that is set wins; the rest may be null
};

constexpr Language kC = {WEFT_C_COMPILER, {"WEFT_CC", "OMPI_CC", "MPICH_CC"}};
constexpr Language kCxx = {WEFT_CXX_COMPILER, {"WEFT_CXX", "OMPI_CXX", "MPICH_CXX"}};
constexpr Language kFortran = {WEFT_FORTRAN_COMPILER,
                               {"WEFT_FC", "OMPI_FC", "MPICH_FC", "MPICH_F90", "MPICH_F77"}};

constexpr const char* kOtherFortranLibrary = "weft_fortran_other";

// A program must bring the runtime of the sanitizers that the library was built with, if any.
constexpr const char* kSanitizeFlag = WEFT_SANITIZE_FLAG;

std::string own_file() {
  std::array<char, PATH_MAX> path{};
  if (realpath("/proc/self/exe", path.data()) == nullptr) {
    fail_system("find the wrapper's own file through /proc/self/exe");
  }
  return path.data();
}

std::string parent_folder(const std::string& path) { return path.substr(0, path.rfind('/')); }
bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

// A compiler may come with words before or after it, as in "ccache gcc -m64".
Words split_compiler(const std::string& text) {
  if (text.find('/') != std::string::npos && access(text.c_str(), X_OK) == 0) return {text};
  Words words;
  constexpr const char* kBlanks = " \t\n";
  for (std::size_t start = text.find_first_not_of(kBlanks); start != std::string::npos;) {
    const std::size_t end = text.find_first_of(kBlanks, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(kBlanks, end);
  }
  return words;
}

Words choose_compiler(const std::string& chosen, const Language& language) {
  Words words = split_compiler(chosen);
  for (const char* variable : language.variables) {
    const char* value = variable != nullptr ? std::getenv(variable) : nullptr;
    if (words.empty() && value != nullptr) words = split_compiler(value);
  }
  return words.empty() ? Words{language.default_compiler} : words;
}

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace

Toolchain::Toolchain(const std::string& chosen_compiler) {
  const std::string file = own_file();
  const std::string name(base_name(file));
  const std::string prefix = parent_folder(parent_folder(file));
  const bool is_cxx = name.find("cxx") == 3 || name.find("c++") == 3;
  const bool is_fortran = name.starts_with("mpif");
  compiler_ = choose_compiler(chosen_compiler, is_fortran ? kFortran : is_cxx ? kCxx : kC);
  include_folders_ = {prefix + "/include"};
  library_folders_ = {prefix + "/lib"};
  libraries_ = {"mpi_abi"};
  // As with Open MPI's oshcc, such a program may use MPI too.
  if (name.starts_with("osh")) libraries_.insert(libraries_.begin(), "weft_shmem");

  // Without this, a stray wrapper would quietly compile against any other MPI on the system.
  const char* header = is_fortran ? "mpif.h" : "mpi.h";
  if (!exists(format("{}/{}", include_folders_[0], header))) {
    fail(ErrorClass::kOther,
         "{} finds no {} in {}\n"
         "The wrapper must stay in Weft's bin folder. Link to it, or move the whole tree.",
         file, header, include_folders_[0]);
  }
  if (is_fortran) add_fortran(prefix);
}

// Takes the modules that mpifort-modules has built for this compiler, or else gfortran's.
void Toolchain::add_fortran(const std::string& prefix) {
  const auto has_modules = [](const std::string& folder) {
    return exists(format("{}/lib{}.so", folder, kOtherFortranLibrary));
  };
  const char* chosen = std::getenv("WEFT_FC_MODULES");
  std::string modules = chosen != nullptr ? chosen : "";
  if (!modules.empty() && !has_modules(modules)) {
    fail(ErrorClass::kArg,
         "WEFT_FC_MODULES is {}, which has none of Weft's modules\n"
         "Build them with: mpifort-modules COMPILER {}",
         modules, modules);
  }
  for (const std::string& word : compiler_) {
    const std::string folder = format("{}/lib/weft/fortran/{}", prefix, base_name(word));
    if (modules.empty() && has_modules(folder)) modules = folder;
    // A program that includes mpif.h passes buffers of many types to one procedure.
    if (base_name(word).find("gfortran") != std::string::npos) {
      options_ = {"-fallow-argument-mismatch"};
    }
  }
  libraries_.insert(libraries_.begin(), modules.empty() ? "weft_fortran" : kOtherFortranLibrary);
  if (modules.empty()) return;
  include_folders_.insert(include_folders_.begin(), modules);
  library_folders_.insert(library_folders_.begin(), modules);
}

Words Toolchain::compile_flags() const {
  Words flags;
  for (const std::string& folder : include_folders_) flags.push_back("-I" + folder);
  append(flags, options_);
  if (*kSanitizeFlag != '\0') flags.emplace_back(kSanitizeFlag);
  return flags;
}

Words Toolchain::link_flags() const {
  Words flags;
  for (const std::string& folder : library_folders_) {
    flags.push_back("-L" + folder);
    if (folder.find(',') == std::string::npos) {
      flags.push_back("-Wl,-rpath," + folder);
    } else {
      append(flags, {"-Xlinker", "-rpath", "-Xlinker", folder});  // -Wl would split the name
    }
  }
  for (const std::string& library : libraries_) flags.push_back("-l" + library);
  if (*kSanitizeFlag != '\0') flags.emplace_back(kSanitizeFlag);
  return flags;
}

Words Toolchain::command(const Words& arguments, bool links) const {
  // Ours come last: the user's folders are searched first, and a library follows its callers.
  Words words = compiler_;
  append(words, arguments);
  append(words, compile_flags());
  if (links) append(words, link_flags());
  return words;
}

}  // namespace weft::wrapper
