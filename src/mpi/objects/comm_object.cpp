#include "mpi/objects/comm_object.h"

#include "world/connections.h"
#include "world/testimony.h"

namespace weft::mpi {

CommObject::CommObject(std::uint32_t id, group::Comm comm)
    : Object(id), group::Comm(std::move(comm)) {
  world::add_bonds(process(), *this, 1);
}

CommObject::~CommObject() {
  world::add_bonds(process(), *this, -1);
  if (!session) return;
  const LockIf guard(library.threaded, session->comms_lock);
  session->comms.remove(*this);
}

std::string CommObject::title() const {
  const LockIf guard(library.threaded, labels_lock);
  return name.empty() ? "the communicator" : name;
}

void CommObject::describe(control::Circle& circle) const {
  world::describe_circle(circle, *this, control::Circle::Kind::kCommunicator);
  const LockIf guard(library.threaded, labels_lock);
  circle.name = name;
}

void CommObject::enter_session(const Held<SessionObject>& owner) {
  if (!owner) return;
  session = owner;
  const LockIf guard(library.threaded, session->comms_lock);
  session->comms.push(*this);
}

void fail_on_comm(MPI_Comm comm, const char* argument) {
  if (comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF) fail_not_started();
  fail_on_handle<CommObject>(comm, argument);
}

CommObject& make_child(const CommObject& parent, group::Comm child) {
  auto& object = create<CommObject>(std::move(child));
  object.errhandler = parent.errhandler;
  object.enter_session(parent.session);
  return object;
}

MPI_Comm handle_of_child(const CommObject& parent, std::optional<group::Comm> child) {
  return child ? make_child(parent, std::move(*child)).handle() : MPI_COMM_NULL;
}

}  // namespace weft::mpi
