#include "diagnose/stack/names.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace weft::diagnose {
namespace {

// "void a::f<int>(int) const" becomes "a::f<int>".
std::string_view without_signature(std::string_view name) {
  int depth = 0;
  for (std::size_t at = name.rfind(')') + 1; at-- > 0;) {
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (depth != 0) continue;
    name = name.substr(0, at);
    break;
  }
  // Only a template's name has its result before it.
  if (!name.ends_with('>') || name.find("operator") != std::string_view::npos) return name;
  for (std::size_t at = name.size(); at-- > 0;) {
    if (name[at] == '>' || name[at] == ')') ++depth;
    if (name[at] == '<' || name[at] == '(') --depth;
    if (name[at] == ' ' && depth == 0) return name.substr(at + 1);
  }
  return name;
}

}  // namespace

std::string readable_name(std::string_view symbol) {
  std::string name(symbol.substr(0, symbol.find_first_of(".@", 1)));
  if (name.starts_with("_Z")) {
    const std::unique_ptr<char, void (*)(void*)> demangled(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
    if (demangled) return std::string(without_signature(demangled.get()));
  }
  constexpr std::string_view kModuleMark = "_MOD_";
  const std::size_t mark = name.find(kModuleMark);
  if (name.starts_with("__") && mark != std::string::npos) name.erase(0, mark + kModuleMark.size());
  return name;
}

std::string call_name(std::string_view function) {
  // A generated entry point jumps to its body, and leaves no frame of its own.
  function = function.substr(0, function.find("::"));  // a lambda has its function's name first
  for (const std::string_view stem : {"weft_body_", "weft_observed_", "weft_short_"}) {
    if (function.starts_with(stem)) return std::string("MPI_").append(function.substr(stem.size()));
  }
  if (function.starts_with("PMPI") || function.starts_with("pshmem")) function.remove_prefix(1);
  const bool is_mpi = function.starts_with("MPI_") || function.starts_with("MPIX_");
  const bool is_fortran =
      function.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
  return std::string(function.starts_with("shmem_") || (is_mpi && !is_fortran) ? function : "");
}

}  // namespace weft::diagnose
