// A window, with all that the standard lets a program hang on it, and the frame around its calls.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>

#include "mpi/call.h"
#include "mpi/objects/attributes.h"
#include "mpi/objects/errhandler.h"
#include "mpi/objects/hints.h"
#include "mpi/objects/object.h"
#include "rma/window.h"

namespace weft::mpi {

// Made on first use, and never destroyed. Throws unless MPI has been started.
rma::Resources& rma_resources();

class WinObject : public Object<MPI_Win>, public rma::Window {
 public:
  static constexpr ErrorClass kErrorClass = ErrorClass::kWin;
  static constexpr const char* kNullName = "MPI_WIN_NULL";
  static Handle null() { return MPI_WIN_NULL; }

  // Collective.
  WinObject(std::uint32_t id, CommObject& parent, const rma::WindowSpec& spec);

  // What the predefined attributes point to.
  struct Facts {
    MPI_Aint size;
    int disp_unit;
    int flavor;
    int model;
  };
  Facts facts;
  Errhandler errhandler;
  Attributes<MPI_Win> attributes;
  Held<SessionObject> session;  // empty in the world model

  std::mutex labels_mutex;  // for these two
  std::string name;
  Hints hints;

 private:
  void describe(control::Circle& circle);

  progress::Subjects::Entry subject_{comm().engine().subjects(), comm().context(),
                                     [this](control::Circle& circle) { describe(circle); }};
};

// Null unless the handle names a window.
inline WinObject* find_win(MPI_Win win) { return objects<WinObject>.find(abi::id_of(win)); }

// Within a catch block.
[[gnu::cold]] int raise_current(const char* call, MPI_Win win);

template <typename Body>
[[gnu::always_inline]] inline int guarded(const char* call, MPI_Win win, Body body) {
  try {
    body(checked_object<WinObject>(win, "win"));
    return succeeded();
  } catch (...) {
    return raise_current(call, win);
  }
}

inline int checked_target(const WinObject& window, int rank, const char* argument = "rank") {
  if (!window.has_rank(rank)) [[unlikely]] {
    fail(ErrorClass::kRank, "{} is {}, but the window has ranks 0 to {}", argument, rank,
         window.size() - 1);
  }
  return rank;
}

}  // namespace weft::mpi
