// What a program asks of a window or hangs on it: group, name and error handler.
#include <string_view>

#include "mpi/comm/checks.h"
#include "mpi/env/errhandler_bodies.h"
#include "mpi/objects/group_object.h"
#include "mpi/rma/win_object.h"

namespace weft::mpi {

#pragma weak MPI_Win_get_group = PMPI_Win_get_group
extern "C" int PMPI_Win_get_group(MPI_Win win, MPI_Group* group) {
  return guarded("MPI_Win_get_group", win, [&](WinObject& window) {
    MPI_Group& out = result(group, "group");
    out = make_group(window.comm().local_group(), window.session);
  });
}

#pragma weak MPI_Win_set_name = PMPI_Win_set_name
extern "C" int PMPI_Win_set_name(MPI_Win win, const char* win_name) {
  return guarded("MPI_Win_set_name", win, [&](WinObject& window) {
    std::string_view name = checked_string(win_name, "win_name").substr(0, MPI_MAX_OBJECT_NAME - 1);
    while (name.ends_with(' ')) name.remove_suffix(1);
    const std::lock_guard guard(window.labels_mutex);
    window.name = name;
  });
}

#pragma weak MPI_Win_get_name = PMPI_Win_get_name
extern "C" int PMPI_Win_get_name(MPI_Win win, char* win_name, int* resultlen) {
  const auto give = [&](std::string_view name) {
    int& length = result(resultlen, "resultlen");
    length = copy_text(name, &result(win_name, "win_name"), MPI_MAX_OBJECT_NAME);
  };
  if (win == MPI_WIN_NULL) return guarded("MPI_Win_get_name", [&] { give(WinObject::kNullName); });
  return guarded("MPI_Win_get_name", win, [&](WinObject& window) {
    const std::lock_guard guard(window.labels_mutex);
    give(window.name);
  });
}

#pragma weak MPI_Win_create_errhandler = PMPI_Win_create_errhandler
extern "C" int PMPI_Win_create_errhandler(MPI_Win_errhandler_function* win_errhandler_fn,
                                          MPI_Errhandler* errhandler) {
  return create_errhandler_body("MPI_Win_create_errhandler", HandlerKind::kWin, win_errhandler_fn,
                                errhandler);
}

#pragma weak MPI_Win_set_errhandler = PMPI_Win_set_errhandler
extern "C" int PMPI_Win_set_errhandler(MPI_Win win, MPI_Errhandler errhandler) {
  return guarded("MPI_Win_set_errhandler", win, [&](WinObject& window) {
    window.errhandler = Errhandler(errhandler, HandlerKind::kWin);
  });
}

#pragma weak MPI_Win_get_errhandler = PMPI_Win_get_errhandler
extern "C" int PMPI_Win_get_errhandler(MPI_Win win, MPI_Errhandler* errhandler) {
  return guarded("MPI_Win_get_errhandler", win,
                 [&](WinObject& window) { get_errhandler(window.errhandler, errhandler); });
}

#pragma weak MPI_Win_call_errhandler = PMPI_Win_call_errhandler
extern "C" int PMPI_Win_call_errhandler(MPI_Win win, int errorcode) {
  const char* call = "MPI_Win_call_errhandler";
  return call_errhandler_body(call, win, errorcode,
                              [&](auto body) { return guarded(call, win, body); });
}

}  // namespace weft::mpi
