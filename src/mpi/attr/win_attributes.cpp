// The attributes of windows.
#include <optional>

#include "mpi/attr/keys.h"
#include "mpi/rma/win_object.h"

namespace weft::mpi {
namespace {

std::optional<AttributeValue> window_attribute(WinObject& window, int key) {
  if (key == MPI_WIN_BASE) return AttributeValue::from_c(window.memory().own_base());
  if (key == MPI_WIN_SIZE) return AttributeValue::predefined(&window.facts.size);
  if (key == MPI_WIN_DISP_UNIT) return AttributeValue::predefined(&window.facts.disp_unit);
  if (key == MPI_WIN_CREATE_FLAVOR) return AttributeValue::predefined(&window.facts.flavor);
  if (key == MPI_WIN_MODEL) return AttributeValue::predefined(&window.facts.model);
  return window.attributes.get(checked_keyval(key, KeyKind::kWin));
}

}  // namespace

#pragma weak MPI_Win_create_keyval = PMPI_Win_create_keyval
extern "C" int PMPI_Win_create_keyval(MPI_Win_copy_attr_function* win_copy_attr_fn,
                                      MPI_Win_delete_attr_function* win_delete_attr_fn,
                                      int* win_keyval, void* extra_state) {
  return create_keyval_body("MPI_Win_create_keyval", KeyKind::kWin, MPI_WIN_DUP_FN,
                            win_copy_attr_fn, win_delete_attr_fn, win_keyval, extra_state);
}

#pragma weak MPI_Win_free_keyval = PMPI_Win_free_keyval
extern "C" int PMPI_Win_free_keyval(int* win_keyval) {
  return free_keyval_body("MPI_Win_free_keyval", KeyKind::kWin, win_keyval);
}

#pragma weak MPI_Win_get_attr = PMPI_Win_get_attr
extern "C" int PMPI_Win_get_attr(MPI_Win win, int win_keyval, void* attribute_val, int* flag) {
  return guarded("MPI_Win_get_attr", win, [&](WinObject& window) {
    report_attribute(window_attribute(window, win_keyval), attribute_val, flag);
  });
}

#pragma weak MPI_Win_set_attr = PMPI_Win_set_attr
extern "C" int PMPI_Win_set_attr(MPI_Win win, int win_keyval, void* attribute_val) {
  return guarded("MPI_Win_set_attr", win, [&](WinObject& window) {
    const Held<WinObject> held(&window);  // a delete function may free it
    window.attributes.set(win, checked_keyval(win_keyval, KeyKind::kWin), attribute_val);
  });
}

#pragma weak MPI_Win_delete_attr = PMPI_Win_delete_attr
extern "C" int PMPI_Win_delete_attr(MPI_Win win, int win_keyval) {
  return guarded("MPI_Win_delete_attr", win, [&](WinObject& window) {
    const Held<WinObject> held(&window);
    window.attributes.erase(win, checked_keyval(win_keyval, KeyKind::kWin));
  });
}

}  // namespace weft::mpi
