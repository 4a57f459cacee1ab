// A communicator, with all that the standard lets a program hang on it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/list.h"
#include "base/lock.h"
#include "group/comm.h"
#include "mpi/objects/attached_buffer.h"
#include "mpi/objects/attributes.h"
#include "mpi/objects/errhandler.h"
#include "mpi/objects/hints.h"
#include "mpi/objects/object.h"
#include "mpi/objects/session_object.h"

namespace weft::world {
class Topology;
}

namespace weft::mpi {

class CommObject : public Object<MPI_Comm>, public group::Comm, public ListNode {
 public:
  static constexpr ErrorClass kErrorClass = ErrorClass::kComm;
  static constexpr const char* kNullName = "MPI_COMM_NULL";
  static Handle null() { return MPI_COMM_NULL; }

  CommObject(std::uint32_t id, group::Comm comm);
  CommObject(Handle predefined, const char* name, group::Comm comm)
      : Object(predefined), group::Comm(std::move(comm)), name(name) {}
  ~CommObject();

  // For messages: its name, if it has one.
  [[nodiscard]] std::string title() const;

  // Makes a new communicator one of a session's. `owner` is empty in the world model.
  void enter_session(const Held<SessionObject>& owner);

  mutable SpinLock labels_lock;  // for `name` and `hints`
  std::string name;
  Errhandler errhandler;
  Attributes<MPI_Comm> attributes;
  Hints hints;  // those that have been set
  std::shared_ptr<const world::Topology> topology;
  AttachedBuffer buffer;
  Held<SessionObject> session;  // empty in the world model
  bool has_shortcuts = false;   // see short/shortcuts.h

 private:
  void describe(control::Circle& circle) const;

  progress::Subjects::Entry subject_{engine().subjects(), context(),
                                     [this](control::Circle& circle) { describe(circle); }};
};

// Null unless the handle names a live communicator.
inline CommObject* find_comm(MPI_Comm comm) {
  if (comm == MPI_COMM_WORLD) return library.world;
  if (comm == MPI_COMM_SELF) [[unlikely]]
    return library.self;
  return objects<CommObject>.find(abi::id_of(comm));
}

[[noreturn, gnu::cold]] void fail_on_comm(MPI_Comm comm, const char* argument);

inline CommObject& checked_comm(MPI_Comm comm, const char* argument = "comm") {
  CommObject* object = find_comm(comm);
  if (object == nullptr) [[unlikely]]
    fail_on_comm(comm, argument);
  return *object;
}

// A child inherits its parent's error handler and session. MPI_COMM_NULL if there is none.
CommObject& make_child(const CommObject& parent, group::Comm child);
MPI_Comm handle_of_child(const CommObject& parent, std::optional<group::Comm> child);

}  // namespace weft::mpi
