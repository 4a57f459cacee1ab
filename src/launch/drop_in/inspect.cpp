#include "launch/drop_in/inspect.h"

#include <fcntl.h>
#include <unistd.h>
#include <algorithm>

#include <cerrno>
#include <set>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"
#include "launch/drop_in/auditor.h"
#include "launch/process/output_of.h"
#include "loader/built_in_mpi.h"
#include "loader/paths.h"

namespace weft::launch {
namespace {

// What the loader prints when it links the file, with the auditor, as it does for `ldd -r`.
std::string loader_trace(const std::string& path) {
  Environment environment = Environment::inherited();
  add_auditor(environment);
  for (const char* name : {"LD_TRACE_LOADED_OBJECTS", "LD_WARN", "LD_BIND_NOW", "WEFT_DROP_IN"}) {
    environment.set(name, "1");
  }
  environment.set("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=16777216");
  // Weft's own loader, since the file's might be anything.
  const std::string arguments[] = {std::string(loader::ElfFile("/proc/self/exe").interpreter()),
                                   path};
  const auto [status, trace] = output_of(arguments, environment.entries(), true);
  if (status != 0 && trace.find("weft: ") == std::string::npos) {
    throw Failure(kStatusUsage, format("the loader cannot link {}\n{}", path, trimmed(trace)));
  }
  return trace;
}

struct Findings {
  std::set<std::string_view> abis;
  std::set<std::string_view> substitutes;
  std::set<std::string_view> missing_names;
  std::set<std::string_view> missing_libraries;
  std::set<std::string_view> refusals;  // the auditor's
  std::set<std::string> built_in;       // "MPICH in FILE"

  void note_built_in(const std::string& path, const loader::ElfFile& file) {
    const std::string_view mpi = loader::built_in_mpi(file);
    if (!mpi.empty()) built_in.insert(format("{} in {}", mpi, path));
  }
};

std::string_view between(std::string_view line, std::string_view start, std::string_view end) {
  const std::size_t at = line.find(start);
  if (at == std::string_view::npos) return {};
  line.remove_prefix(at + start.size());
  return line.substr(0, line.rfind(end));
}

void note_library(Findings& findings, std::string_view path, const std::string& lib_folder) {
  const std::string_view folder = path.substr(0, path.rfind('/') + 1);
  const bool is_mpi = path.substr(folder.size()).starts_with("libmpi");
  for (const loader::AbiFolder& known : loader::kAbiFolders) {
    if (!is_mpi || folder != format("{}{}", lib_folder, known.path)) continue;
    findings.abis.insert(known.abi);
    findings.substitutes.insert(path);
    return;
  }
  const std::string name(path);
  const loader::ElfFile file(name.c_str());
  if (file.exports("PMPI_Init")) findings.note_built_in(name, file);
}

// Mangled C++ names have their lengths in between. The same letters occur within "compile".
bool is_of_mpi(std::string_view symbol) {
  const std::string name = lower_case(symbol);
  const std::vector<std::string_view> words = words_of(name, "_0123456789");
  return std::any_of(words.begin(), words.end(), [](std::string_view word) {
    return word.starts_with("mpi") || word.starts_with("pmpi") || word == "ompi";
  });
}

Findings read_trace(std::string_view trace) {
  const std::string lib_folder = weft_prefix() + "/lib";
  Findings findings;
  for (const std::string_view line : lines_of(trace)) {
    if (const auto name = between(line, "undefined symbol: ", "\t"); !name.empty()) {
      if (is_of_mpi(name)) findings.missing_names.insert(name);
    } else if (line.starts_with("weft: ")) {
      findings.refusals.insert(between(line, "the program needs ", ", which"));
    } else if (line.ends_with(" => not found")) {
      findings.missing_libraries.insert(between(line, "\t", " => "));
    } else if (line.starts_with('\t')) {
      const bool has_arrow = line.find(" => ") != std::string_view::npos;
      note_library(findings, between(line, has_arrow ? " => " : "\t", " (0x"), lib_folder);
    }
  }
  return findings;
}

template <typename Items>
std::string section(std::string_view title, const Items& items) {
  std::string text = items.empty() ? "" : format("{}:\n", title);
  for (const auto& item : items) text += format("  {}\n", item);
  return text;
}

Inspection describe(const std::string& path, const Findings& findings) {
  std::string text;
  for (const std::string_view abi : findings.abis) {
    text += format("{} was built for the {} ABI.\n", path, abi);
  }
  text += section("It gets these libraries of Weft's", findings.substitutes);

  std::string faults = section("Weft cannot replace an MPI that is linked in", findings.built_in) +
                       section("Weft has no substitute for", findings.refusals);
  if (findings.abis.size() > 1) faults += "One process cannot use two ABIs.\n";
  if (faults.empty()) {
    faults = section("These libraries were not found", findings.missing_libraries) +
             section("Weft does not export", findings.missing_names);
  }
  if (!faults.empty()) return {format("{}{}{} cannot run on Weft.\n", text, faults, path), false};
  if (!findings.abis.empty()) return {text + "Weft exports all that it needs.\n", true};
  return {format("{} links with no MPI. If it opens one later, mpirun gives it Weft.\n", path),
          true};
}

}  // namespace

Inspection inspect_program(const std::string& name) {
  Environment plain = Environment::inherited();
  plain.set("WEFT_DROP_IN", "0");
  const bool is_path = name.find('/') != std::string::npos && access(name.c_str(), F_OK) == 0;
  const std::string path = is_path ? name : find_program({.arguments = {name}}, plain, {}).path;
  const loader::ElfFile file(path.c_str());
  if (!file.is_valid()) {
    throw Failure(kStatusUsage, format("{} is no 64-bit program or shared library\n"
                                       "For a script, name the program that it starts.",
                                       path));
  }
  const std::string trace = file.is_dynamic() ? loader_trace(path) : "";
  Findings findings = read_trace(trace);
  findings.note_built_in(path, file);
  return describe(path, findings);
}

}  // namespace weft::launch
