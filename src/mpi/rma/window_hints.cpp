#include "mpi/rma/window_hints.h"

#include <bit>
#include <string_view>

#include "base/text.h"
#include "mpi/objects/info_object.h"
#include "mpi/session/memory_kinds.h"

namespace weft::mpi {
namespace {

constexpr const char* kAlignmentKey = "mpi_minimum_memory_alignment";

// Negative unless all of the text is a number.
std::int64_t number_in(std::string_view text) { return large_whole_number(text).value_or(-1); }

bool is_truth_value(std::string_view text) { return text == "true" || text == "false"; }
bool is_byte_count(std::string_view text) { return number_in(text) >= 0; }
bool is_op_promise(std::string_view text) { return text == "same_op" || text == "same_op_no_op"; }

bool is_ordering(std::string_view text) {
  if (text == "none") return true;
  for (;; text.remove_prefix(4)) {
    const std::string_view word = text.substr(0, text.find(','));
    if (word != "rar" && word != "raw" && word != "war" && word != "waw") return false;
    if (word == text) return true;
  }
}

// Promises of the program's. Windows are as fast without them, so they are only recorded.
struct WindowPromise {
  const char* key;
  const char* default_value;  // null if there is none
  bool (*is_valid)(std::string_view);
};
constexpr WindowPromise kWindowPromises[] = {
    {"no_locks", "false", is_truth_value},
    {"accumulate_ordering", "rar,raw,war,waw", is_ordering},
    {"accumulate_ops", "same_op_no_op", is_op_promise},
    {"mpi_accumulate_granularity", "0", is_byte_count},
    {"same_size", "false", is_truth_value},
    {"same_disp_unit", "false", is_truth_value},
    {kAssertedMemoryKindsKey, nullptr, supports_memory_kinds},
};

void take_promises(Hints& kept, const Hints& given) {
  for (const WindowPromise& promise : kWindowPromises) {
    const std::string* value = given.find(promise.key);
    if (value != nullptr && promise.is_valid(*value)) kept.set(promise.key, *value);
  }
}

}  // namespace

std::int64_t checked_alignment(const Hints& given) {
  const std::string* text = given.find(kAlignmentKey);
  if (text == nullptr) return 1;
  const std::int64_t alignment = number_in(*text);
  if (alignment <= 0 || !std::has_single_bit<std::uint64_t>(alignment)) {
    fail(ErrorClass::kInfoValue, "{} is \"{}\", but must be a power of two", kAlignmentKey, *text);
  }
  return alignment;
}

void take_first_hints(WinObject& window, const Hints& given) {
  Hints& kept = window.hints;
  for (const WindowPromise& promise : kWindowPromises) {
    if (promise.default_value != nullptr) kept.set(promise.key, promise.default_value);
  }
  take_promises(kept, given);
  kept.set(kMemoryKindsKey, memory_kinds_of(window.session.get()));

  const std::string* single = given.find(kSingleAtomicsKey);
  if (single != nullptr && is_truth_value(*single)) kept.set(kSingleAtomicsKey, *single);

  const rma::Flavor flavor = window.memory().flavor();
  if (flavor == rma::Flavor::kShared) {
    kept.set(kNoncontigKey, window.memory().is_contiguous() ? "false" : "true");
  }
  const std::string* alignment = given.find(kAlignmentKey);
  if (alignment != nullptr && rma::allocates(flavor)) kept.set(kAlignmentKey, *alignment);
}

#pragma weak MPI_Win_set_info = PMPI_Win_set_info
extern "C" int PMPI_Win_set_info(MPI_Win win, MPI_Info info) {
  return guarded("MPI_Win_set_info", win, [&](WinObject& window) {
    const Hints given = checked_hints(info);
    const std::lock_guard guard(window.labels_mutex);
    take_promises(window.hints, given);
  });
}

#pragma weak MPI_Win_get_info = PMPI_Win_get_info
extern "C" int PMPI_Win_get_info(MPI_Win win, MPI_Info* info_used) {
  return guarded("MPI_Win_get_info", win, [&](WinObject& window) {
    MPI_Info& out = result(info_used, "info_used");
    const std::lock_guard guard(window.labels_mutex);
    out = make_info(window.hints);
  });
}

}  // namespace weft::mpi
