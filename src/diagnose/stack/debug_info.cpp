#include "diagnose/stack/debug_info.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

#include "diagnose/stack/names.h"

namespace weft::diagnose {
namespace {

struct Libdw {
  template <typename Function>
  Function* find(const char* name) {
    void* symbol = library == nullptr ? nullptr : dlsym(library, name);
    is_complete = is_complete && symbol != nullptr;
    return reinterpret_cast<Function*>(symbol);
  }

  void* library = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
  bool is_complete = true;
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define WEFT_LIBDW(name) decltype(dwarf_##name)* name = find<decltype(dwarf_##name)>("dwarf_" #name)
  WEFT_LIBDW(begin);
  WEFT_LIBDW(end);
  WEFT_LIBDW(addrdie);
  WEFT_LIBDW(get_units);  // the newest of these, from elfutils 0.171
  WEFT_LIBDW(haspc);
  WEFT_LIBDW(child);
  WEFT_LIBDW(siblingof);
  WEFT_LIBDW(tag);
  WEFT_LIBDW(attr_integrate);
  WEFT_LIBDW(formstring);
  WEFT_LIBDW(formudata);
  WEFT_LIBDW(getsrc_die);
  WEFT_LIBDW(linesrc);
  WEFT_LIBDW(lineno);
  WEFT_LIBDW(getsrcfiles);
  WEFT_LIBDW(filesrc);
#undef WEFT_LIBDW
};

const Libdw& libdw() {
  static const Libdw calls;
  return calls;
}

bool find_unit(Dwarf* dwarf, std::uint64_t offset, Dwarf_Die& unit) {
  if (libdw().addrdie(dwarf, offset, &unit) != nullptr) return true;
  // Clang writes no index of addresses.
  for (Dwarf_CU* at = nullptr;
       libdw().get_units(dwarf, at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    if (libdw().haspc(&unit, offset) == 1) return true;
  }
  return false;
}

// Adds the functions below `parent` whose code is at the offset, the innermost first.
bool find_functions(Dwarf_Die& parent, std::uint64_t offset, std::vector<Dwarf_Die>& functions,
                    int depth = 0) {
  constexpr int kMaxDepth = 256;
  Dwarf_Die entry;
  if (depth > kMaxDepth || libdw().child(&parent, &entry) != 0) return false;
  do {
    const int tag = libdw().tag(&entry);
    const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    // A lambda, or a procedure after `contains`, is described within a function that it is no part
    // of, so all of these are searched.
    if (!is_function && tag != DW_TAG_lexical_block && tag != DW_TAG_namespace &&
        tag != DW_TAG_module && tag != DW_TAG_class_type && tag != DW_TAG_structure_type) {
      continue;
    }
    const bool is_below = find_functions(entry, offset, functions, depth + 1);
    const bool is_here = is_function && libdw().haspc(&entry, offset) == 1;
    if (is_here) functions.push_back(entry);
    if (is_here || is_below) return true;
  } while (libdw().siblingof(&entry, &entry) == 0);
  return false;
}

std::string_view text_or_empty(const char* text) { return text == nullptr ? "" : text; }

std::string function_name(Dwarf_Die& function) {
  const auto text_of = [&](unsigned name) {
    Dwarf_Attribute room;
    return text_or_empty(libdw().formstring(libdw().attr_integrate(&function, name, &room)));
  };
  const std::string_view symbol = text_of(DW_AT_linkage_name);
  return symbol.starts_with("_Z") ? readable_name(symbol) : std::string(text_of(DW_AT_name));
}

// Where that inlined function was called.
Place call_of(Dwarf_Die& unit, Dwarf_Die& inlined) {
  const auto read = [&](unsigned name, Dwarf_Word& number) {
    Dwarf_Attribute room;
    return libdw().formudata(libdw().attr_integrate(&inlined, name, &room), &number) == 0;
  };
  Dwarf_Files* files = nullptr;
  Dwarf_Word file = 0;
  Dwarf_Word line = 0;
  if (!read(DW_AT_call_file, file) || !read(DW_AT_call_line, line) ||
      libdw().getsrcfiles(&unit, &files, nullptr) != 0) {
    return {};
  }
  return {.file = std::string(text_or_empty(libdw().filesrc(files, file, nullptr, nullptr))),
          .line = static_cast<std::int32_t>(line)};
}

}  // namespace

bool can_read_debug_info() { return libdw().is_complete; }

DebugInfo::DebugInfo(const std::string& path) {
  if (!can_read_debug_info()) return;
  file_.reset(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file_) dwarf_ = libdw().begin(file_.get(), DWARF_C_READ);
}

DebugInfo::~DebugInfo() {
  if (dwarf_ != nullptr) libdw().end(dwarf_);
}

std::vector<Place> DebugInfo::places_at(std::uint64_t offset) const {
  Dwarf_Die unit;
  if (dwarf_ == nullptr || !find_unit(dwarf_, offset, unit)) return {};
  std::vector<Place> places(1);
  if (Dwarf_Line* line = libdw().getsrc_die(&unit, offset)) {
    places[0].file = text_or_empty(libdw().linesrc(line, nullptr, nullptr));
    libdw().lineno(line, &places[0].line);
  }
  std::vector<Dwarf_Die> functions;
  find_functions(unit, offset, functions);
  for (Dwarf_Die& function : functions) {
    places.back().function = function_name(function);
    if (libdw().tag(&function) != DW_TAG_inlined_subroutine) break;
    places.push_back(call_of(unit, function));
  }
  return places;
}

}  // namespace weft::diagnose
