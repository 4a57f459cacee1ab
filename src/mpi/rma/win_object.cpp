#include "mpi/rma/win_object.h"

#include <climits>

#include "runtime/runtime.h"
#include "world/testimony.h"

namespace weft::mpi {
namespace {

// In the order of rma::Flavor.
constexpr int kFlavorCodes[] = {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_ALLOCATE,
                                MPI_WIN_FLAVOR_SHARED, MPI_WIN_FLAVOR_DYNAMIC};

}  // namespace

rma::Resources& rma_resources() {
  if (library.job == nullptr) fail_not_started();
  return runtime::rma_resources();
}

WinObject::WinObject(std::uint32_t id, CommObject& parent, const rma::WindowSpec& spec)
    : Object(id),
      rma::Window(parent, rma_resources(), spec),
      facts{spec.size_bytes,
            spec.disp_unit <= INT_MAX ? static_cast<int>(spec.disp_unit) : MPI_UNDEFINED,
            kFlavorCodes[static_cast<int>(spec.flavor)], MPI_WIN_UNIFIED},
      session(parent.session) {}

void WinObject::describe(control::Circle& circle) {
  world::describe_circle(circle, comm(), control::Circle::Kind::kWindow);
  circle.locked = locked_ranks();
  const std::lock_guard guard(labels_mutex);
  circle.name = name;
}

int raise_current(const char* call, MPI_Win win) {
  const WinObject* window = find_win(win);
  if (window == nullptr) return raise_current(call, MPI_COMM_NULL);
  // A copy, since the program's handler may replace itself or free the window.
  return Errhandler(window->errhandler).raise(call, &win, current_failure());
}

}  // namespace weft::mpi
