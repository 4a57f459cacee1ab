#include "mpi/attr/keys.h"

#include <cstring>

#include "mpi/fortran/caller.h"

namespace weft::mpi {
namespace {

struct PredefinedKey {
  int key;
  KeyKind kind;
  char name[24];
};
constexpr PredefinedKey kPredefinedKeys[] = {
    {MPI_TAG_UB, KeyKind::kComm, "MPI_TAG_UB"},
    {MPI_IO, KeyKind::kComm, "MPI_IO"},
    {MPI_HOST, KeyKind::kComm, "MPI_HOST"},
    {MPI_WTIME_IS_GLOBAL, KeyKind::kComm, "MPI_WTIME_IS_GLOBAL"},
    {MPI_APPNUM, KeyKind::kComm, "MPI_APPNUM"},
    {MPI_LASTUSEDCODE, KeyKind::kComm, "MPI_LASTUSEDCODE"},
    {MPI_UNIVERSE_SIZE, KeyKind::kComm, "MPI_UNIVERSE_SIZE"},
    {MPIX_FT, KeyKind::kComm, "MPIX_FT"},
    {MPI_WIN_BASE, KeyKind::kWin, "MPI_WIN_BASE"},
    {MPI_WIN_DISP_UNIT, KeyKind::kWin, "MPI_WIN_DISP_UNIT"},
    {MPI_WIN_SIZE, KeyKind::kWin, "MPI_WIN_SIZE"},
    {MPI_WIN_CREATE_FLAVOR, KeyKind::kWin, "MPI_WIN_CREATE_FLAVOR"},
    {MPI_WIN_MODEL, KeyKind::kWin, "MPI_WIN_MODEL"},
};

void check_key_kind(KeyKind actual, KeyKind wanted) {
  constexpr const char* kKinds[] = {"communicators", "datatypes", "windows"};
  if (actual == wanted) return;
  fail(ErrorClass::kKeyval, "keyval is a key for {}, not for {}", kKinds[static_cast<int>(actual)],
       kKinds[static_cast<int>(wanted)]);
}

[[noreturn]] void fail_on_key(int key, KeyKind kind) {
  if (key == MPI_KEYVAL_INVALID) fail(ErrorClass::kKeyval, "keyval is MPI_KEYVAL_INVALID");
  for (const PredefinedKey& predefined : kPredefinedKeys) {
    if (predefined.key != key) continue;
    check_key_kind(predefined.kind, kind);
    fail(ErrorClass::kKeyval, "keyval is {}, which can only be read", predefined.name);
  }
  fail(ErrorClass::kKeyval, "keyval is {}, which was never created or has been freed", key);
}

}  // namespace

Keyval& checked_keyval(int key, KeyKind kind) {
  Keyval* keyval = objects<Keyval>.find(abi::id_of_key(key));
  if (keyval == nullptr) fail_on_key(key, kind);
  check_key_kind(keyval->kind, kind);
  return *keyval;
}

void report_attribute(const std::optional<AttributeValue>& value, void* attribute_val, int* flag) {
  if (attribute_val == nullptr) fail_on_null("attribute_val");
  result(flag, "flag") = value ? 1 : 0;
  if (!value) return;
  if (FortranArgument* argument = fortran_argument_at(attribute_val)) {
    argument->value = value->in_fortran;
  } else {
    std::memcpy(attribute_val, &value->in_c, sizeof(void*));
  }
}

int free_keyval_body(const char* call, KeyKind kind, int* keyval) {
  return guarded(call, [&] {
    Keyval& key = checked_keyval(result(keyval, "keyval"), kind);
    // Delete functions often free their own key, once for each attribute that has it.
    if (key.handles.exchange(0, std::memory_order_relaxed) != 0) let_go(key);
    *keyval = MPI_KEYVAL_INVALID;
  });
}

}  // namespace weft::mpi
