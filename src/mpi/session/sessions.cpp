// Starting and ending sessions. Neither waits for any other process to do the same.
#include <atomic>
#include <string>
#include <string_view>
#include <vector>

#include "mpi/call.h"
#include "mpi/checked/checked.h"
#include "mpi/comm/checks.h"
#include "mpi/objects/info_object.h"
#include "mpi/objects/request_object.h"
#include "mpi/session/memory_kinds.h"

namespace weft::mpi {
namespace {

constexpr const char* kThreadLevelKey = "thread_level";
constexpr std::string_view kSerialized = "MPI_THREAD_SERIALIZED";
constexpr std::string_view kMultiple = "MPI_THREAD_MULTIPLE";

bool world_model_is_active() { return library.initialized && !library.finalized; }

// Returns the level that the session gets. Locking cannot be switched off again, so a session that
// asks for no level does not impose it on a program that called MPI_Init without it.
std::string_view begin_session(const std::string* requested) {
  if (requested == nullptr) {
    begin_use(!world_model_is_active());
    return library.threaded ? kMultiple : kSerialized;
  }
  const std::string_view level = *requested;
  if (level != "MPI_THREAD_SINGLE" && level != "MPI_THREAD_FUNNELED" && level != kSerialized &&
      level != kMultiple) {
    fail(ErrorClass::kInfoValue, "{} is \"{}\", which is none of the MPI_THREAD_ levels",
         kThreadLevelKey, level);
  }
  // Threads that each keep to a session of their own are still concurrent.
  begin_use(level == kMultiple || (level != "MPI_THREAD_SINGLE" && !world_model_is_active()));
  return level == kMultiple && !library.threaded ? kSerialized : level;
}

void flush_buffers(SessionObject& session) {
  std::vector<AttachedBuffer> buffers{session.buffer};
  {
    const LockIf guard(library.threaded, session.comms_lock);
    for (const CommObject* comm = session.comms.first(); comm != nullptr;
         comm = List<CommObject>::after(*comm)) {
      if (comm->buffer.room) buffers.push_back(comm->buffer);
    }
  }
  for (const AttachedBuffer& buffer : buffers) buffer.flush();
}

}  // namespace

#pragma weak MPI_Session_init = PMPI_Session_init
extern "C" int PMPI_Session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session* session) {
  const auto body = [&](const Errhandler& handler) {
    MPI_Session& out = result(session, "session") = MPI_SESSION_NULL;
    const Hints given = checked_hints(info);
    const std::string* kinds = given.find(kMemoryKindsKey);
    Hints used;
    used.set(kThreadLevelKey, begin_session(given.find(kThreadLevelKey)));
    used.set(kMemoryKindsKey, provided_memory_kinds(kinds != nullptr ? *kinds : ""));
    ++library.open_sessions;

    auto& object = create<SessionObject>();
    object.errhandler = handler;
    object.hints = std::move(used);
    out = object.handle();
  };
  return guarded_by("MPI_Session_init", errhandler, HandlerKind::kSession, MPI_SESSION_NULL, body);
}

extern "C" int PMPI_Session_finalize(MPI_Session* session) {
  if (session == nullptr) return guarded("MPI_Session_finalize", [] { fail_on_null("session"); });
  return guarded("MPI_Session_finalize", *session, [&](SessionObject& object) {
    if (checked::is_on()) checked::finalize(object);
    flush_buffers(object);
    finish_freed_requests(
        [&](const RequestObject& request) { return request.comm->session.get() == &object; });
    if (--library.open_sessions == 0 && !world_model_is_active()) {
      process_buffer().flush();
      if (checked::is_on()) checked::flush();
    }
    free_handle(object);
    *session = MPI_SESSION_NULL;
    end_use();
  });
}

#pragma weak MPI_Session_get_info = PMPI_Session_get_info
extern "C" int PMPI_Session_get_info(MPI_Session session, MPI_Info* info_used) {
  return guarded("MPI_Session_get_info", session, [&](SessionObject& object) {
    MPI_Info& out = result(info_used, "info_used");
    out = make_info(object.hints);
  });
}

}  // namespace weft::mpi
