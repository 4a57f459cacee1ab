#include "profile/call_sites.h"

#include <dlfcn.h>
#include <unwind.h>

#include <string>

#include "base/text.h"

namespace weft::profile {
namespace {

// A tool's Fortran wrapper, the binding, a tool's C wrapper and the entry point, with room to
// spare.
constexpr int kMostWrappers = 8;
// A frame's size may vary unseen. This much is still on any stack, below its thread's own data.
constexpr std::uintptr_t kLargestSteadyFrameBytes = 2048;

__attribute__((no_sanitize("address", "thread"))) std::uintptr_t word_at(std::uintptr_t address) {
  return *reinterpret_cast<const std::uintptr_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

bool is_in_wrapper(std::uintptr_t return_address, std::string_view call) {
  Dl_info place{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return dladdr(reinterpret_cast<void*>(return_address - 1), &place) != 0 &&
         place.dli_sname != nullptr && is_wrapper_of(place.dli_sname, call);
}

struct Search {
  std::uintptr_t inner;
  bool has_met_inner = false;
  Return outer{};
};

_Unwind_Reason_Code visit_frame(_Unwind_Context* frame, void* state) {
  Search& search = *static_cast<Search*>(state);
  if (search.has_met_inner) {
    search.outer = {_Unwind_GetIP(frame), _Unwind_GetCFA(frame)};
    return _URC_END_OF_STACK;
  }
  search.has_met_inner = _Unwind_GetIP(frame) == search.inner;
  return _URC_NO_REASON;
}

}  // namespace

bool is_wrapper_of(std::string_view symbol, std::string_view call) {
  if (symbol.starts_with("_ZN3MPI") || symbol.starts_with("_ZNK3MPI")) return true;
  if (call.ends_with("_c")) call.remove_suffix(2);
  const std::string name = lower_case(symbol);
  const std::size_t start = name.find(lower_case(call));
  if (start != 0 && (start != 1 || (name[0] != 'p' && name[0] != 'o'))) return false;
  const std::string_view rest = std::string_view(name).substr(start + call.size());
  for (const std::string_view part : words_of(rest, "_")) {
    if (!is_one_of(part, "c f f08 fts f08ts large")) return false;
  }
  return true;
}

std::uintptr_t CallSites::find(std::string_view call, Return from) {
  for (int wrappers = 0; wrappers < kMostWrappers; ++wrappers) {
    const auto [entry, is_new] = callers_.try_emplace(from.address);
    Caller& caller = entry->second;
    if (is_new) caller.is_wrapper = is_in_wrapper(from.address, call);
    if (!caller.is_wrapper) break;

    Return outer{};
    if (caller.has_steady_frame && caller.frame_bytes != 0)
      outer = {word_at(from.stack + caller.slot_offset), from.stack + caller.frame_bytes};
    if (!callers_.contains(outer.address)) outer = unwind_past(caller, from);
    if (outer.address == 0) break;
    from = outer;
  }
  return from.address;
}

Return CallSites::unwind_past(Caller& wrapper, Return from) {
  Search search{from.address};
  _Unwind_Backtrace(visit_frame, &search);
  const Return outer = search.outer;
  if (outer.address == 0) {
    wrapper.is_wrapper = false;  // it has no unwinding tables, so it is as far as anyone can see
    return outer;
  }
  const std::uintptr_t frame_bytes = outer.stack - from.stack;
  if (frame_bytes == wrapper.frame_bytes || !wrapper.has_steady_frame) return outer;
  wrapper.has_steady_frame = false;
  if (wrapper.frame_bytes != 0 || frame_bytes > kLargestSteadyFrameBytes) return outer;
  for (std::uintptr_t end = frame_bytes; end >= sizeof end; end -= sizeof end) {
    if (word_at(from.stack + end - sizeof end) != outer.address) continue;
    wrapper = {true, true, frame_bytes, end - sizeof end};
    break;
  }
  return outer;
}

}  // namespace weft::profile
