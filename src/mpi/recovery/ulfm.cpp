// The calls of User Level Failure Mitigation.
#include <algorithm>
#include <climits>
#include <memory>

#include "mpi/call.h"
#include "mpi/comm/checks.h"
#include "mpi/objects/group_object.h"
#include "mpi/objects/request_object.h"
#include "world/comms.h"
#include "world/connections.h"
#include "world/recovery/agreement.h"
#include "world/recovery/failures.h"

namespace weft::mpi {
namespace {

class AgreementOperation : public Operation {
 public:
  bool done() final { return agreement_.done(); }
  [[nodiscard]] const char* what() const final { return "the other ranks of an agreement"; }
  void check_free_while_active() final {
    fail(ErrorClass::kRequest, "request is of an agreement\nComplete it with MPI_Wait instead.");
  }

 protected:
  AgreementOperation(CommObject& comm, int flag) : agreement_(process(), comm, flag) {}

  world::Agreement agreement_;
};

class NonblockingAgree final : public AgreementOperation {
 public:
  NonblockingAgree(CommObject& comm, int& flag) : AgreementOperation(comm, flag), flag_(flag) {}

  void report(MPI_Status& /*status*/) override {
    flag_ = static_cast<int>(agreement_.flag());
    agreement_.check_acknowledged();
  }

 private:
  int& flag_;
};

// Fortran needs the new handle at once, so the object starts with all of the parent's members.
class NonblockingShrink final : public AgreementOperation {
 public:
  NonblockingShrink(CommObject& parent, CommObject& child)
      : AgreementOperation(parent, 0), child_(&child) {}

  void report(MPI_Status& /*status*/) override {
    if (!child_) return;
    group::Comm survivors = agreement_.survivors();
    world::add_bonds(process(), survivors, 1);
    world::add_bonds(process(), *child_, -1);
    static_cast<group::Comm&>(*child_) = std::move(survivors);
    child_ = {};
  }

 private:
  Held<CommObject> child_;
};

MPI_Group group_of_failed(const CommObject& comm, int most) {
  std::vector<PeerId> failed = world::failed_members(comm);
  failed.resize(std::min<std::size_t>(failed.size(), most));
  return make_group(make_ref<group::Group>(std::move(failed)), comm.session);
}

}  // namespace

#pragma weak MPIX_Comm_revoke = PMPIX_Comm_revoke
extern "C" int PMPIX_Comm_revoke(MPI_Comm comm) {
  return guarded("MPIX_Comm_revoke", comm,
                 [&](CommObject& object) { world::revoke(process(), object); });
}

#pragma weak MPIX_Comm_is_revoked = PMPIX_Comm_is_revoked
extern "C" int PMPIX_Comm_is_revoked(MPI_Comm comm, int* flag) {
  return guarded("MPIX_Comm_is_revoked", comm, [&](CommObject& object) {
    result(flag, "flag") = world::is_revoked(object) ? 1 : 0;
  });
}

#pragma weak MPIX_Comm_get_failed = PMPIX_Comm_get_failed
extern "C" int PMPIX_Comm_get_failed(MPI_Comm comm, MPI_Group* failedgrp) {
  return guarded("MPIX_Comm_get_failed", comm, [&](CommObject& object) {
    MPI_Group& out = result(failedgrp, "failedgrp");
    engine().poll_politely();
    out = group_of_failed(object, INT_MAX);
  });
}

#pragma weak MPIX_Comm_ack_failed = PMPIX_Comm_ack_failed
extern "C" int PMPIX_Comm_ack_failed(MPI_Comm comm, int num_to_ack, int* num_acked) {
  return guarded("MPIX_Comm_ack_failed", comm, [&](CommObject& object) {
    int& out = result(num_acked, "num_acked");
    checked_count(num_to_ack, "num_to_ack", ErrorClass::kArg);
    engine().poll_politely();
    out = world::acknowledge(object, num_to_ack);
  });
}

#pragma weak MPIX_Comm_failure_ack = PMPIX_Comm_failure_ack
extern "C" int PMPIX_Comm_failure_ack(MPI_Comm comm) {
  return guarded("MPIX_Comm_failure_ack", comm, [&](CommObject& object) {
    engine().poll_politely();
    world::acknowledge(object, INT_MAX);
  });
}

#pragma weak MPIX_Comm_failure_get_acked = PMPIX_Comm_failure_get_acked
extern "C" int PMPIX_Comm_failure_get_acked(MPI_Comm comm, MPI_Group* failedgrp) {
  return guarded("MPIX_Comm_failure_get_acked", comm, [&](CommObject& object) {
    MPI_Group& out = result(failedgrp, "failedgrp");
    out = group_of_failed(object, world::acknowledge(object, 0));
  });
}

#pragma weak MPIX_Comm_agree = PMPIX_Comm_agree
extern "C" int PMPIX_Comm_agree(MPI_Comm comm, int* flag) {
  return guarded("MPIX_Comm_agree", comm, [&](CommObject& object) {
    world::Agreement agreement(process(), object, result(flag, "flag"));
    agreement.wait();
    *flag = static_cast<int>(agreement.flag());
    agreement.check_acknowledged();
  });
}

#pragma weak MPIX_Comm_iagree = PMPIX_Comm_iagree
extern "C" int PMPIX_Comm_iagree(MPI_Comm comm, int* flag, MPI_Request* request) {
  return guarded("MPIX_Comm_iagree", comm, [&](CommObject& object) {
    MPI_Request& out = result(request, "request");
    out = make_request(&object, std::make_unique<NonblockingAgree>(object, result(flag, "flag")));
  });
}

#pragma weak MPIX_Comm_shrink = PMPIX_Comm_shrink
extern "C" int PMPIX_Comm_shrink(MPI_Comm comm, MPI_Comm* newcomm) {
  return guarded("MPIX_Comm_shrink", comm, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(newcomm);
    world::Agreement agreement(process(), parent);
    agreement.wait();
    out = handle_of_child(parent, agreement.survivors());
  });
}

#pragma weak MPIX_Comm_ishrink = PMPIX_Comm_ishrink
extern "C" int PMPIX_Comm_ishrink(MPI_Comm comm, MPI_Comm* newcomm, MPI_Request* request) {
  return guarded("MPIX_Comm_ishrink", comm, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(newcomm);
    result(request, "request") = MPI_REQUEST_NULL;
    CommObject& child =
        make_child(parent, world::make_comm(engine(), process().pick_context(),
                                            parent.local_group(), parent.remote_group()));
    out = child.handle();
    *request = make_request(&parent, std::make_unique<NonblockingShrink>(parent, child));
  });
}

}  // namespace weft::mpi
