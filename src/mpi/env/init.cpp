// Starting and ending the world model.
#include <pthread.h>

#include "mpi/call.h"
#include "mpi/checked/checked.h"
#include "mpi/objects/request_object.h"
#include "mpi/short/shortcuts.h"
#include "runtime/failure.h"
#include "runtime/python.h"
#include "runtime/runtime.h"
#include "world/connections.h"
#include "world/recovery/agreement.h"

namespace weft::mpi {
namespace {

constinit int thread_level = MPI_THREAD_SINGLE;
constinit pthread_t main_thread{};

// The parent waits for MPI_Init, which a program that uses only sessions never calls.
[[gnu::destructor]] void check_parent_was_met() {
  if (library.job == nullptr || library.initialized || process().identity().parent_port.empty())
    return;
  abort_job(1,
            " was spawned, but ends without MPI_Init, for which its parent waits\nSessions alone "
            "do not connect to a parent.");
}

// If the job survives failures, so does the parent's call of MPI_Comm_spawn.
group::Comm meet_parent(world::Process& process, const std::string& port) {
  try {
    return world::meet_parent(process, *library.world, port);
  } catch (const Error& error) {
    if (process.watch() == nullptr) throw;
    runtime::abort_rank(1, format(" was spawned, but cannot meet its parents: {}", error.what()));
  }
}

int init_body(const char* call, int required, int* provided) {
  return guarded(call, [&] {
    if (library.finalized) {
      fail(ErrorClass::kOther,
           "MPI_Finalize has been called already\nTo start MPI again, use MPI_Session_init.");
    }
    if (library.initialized) {
      fail(ErrorClass::kOther,
           "MPI is initialised already\nAsk MPI_Initialized before calling it.");
    }
    if (required != MPI_THREAD_SINGLE && required != MPI_THREAD_FUNNELED &&
        required != MPI_THREAD_SERIALIZED && required != MPI_THREAD_MULTIPLE) {
      fail(ErrorClass::kArg, "required is {}, which is none of the MPI_THREAD_ levels", required);
    }
    world::Process& process = begin_use(required == MPI_THREAD_MULTIPLE);
    library.world = new CommObject(MPI_COMM_WORLD, "MPI_COMM_WORLD", process.make_world());
    library.self = new CommObject(MPI_COMM_SELF, "MPI_COMM_SELF", process.make_self());
    if (const std::string& port = process.identity().parent_port; !port.empty()) {
      library.parent = &make_child(*library.world, meet_parent(process, port));
      library.parent->name = "MPI_COMM_PARENT";
    }
    const bool refused = required == MPI_THREAD_MULTIPLE && !library.threaded;
    thread_level = refused ? MPI_THREAD_SERIALIZED : required;
    main_thread = pthread_self();
    if (provided != nullptr) *provided = thread_level;
    library.initialized = true;
  });
}

}  // namespace

#pragma weak MPI_Init = PMPI_Init
extern "C" int PMPI_Init(int* /*argc*/, char*** /*argv*/) {
  return init_body("MPI_Init", MPI_THREAD_SINGLE, nullptr);
}

#pragma weak MPI_Init_thread = PMPI_Init_thread
extern "C" int PMPI_Init_thread(int* /*argc*/, char*** /*argv*/, int required, int* provided) {
  return init_body("MPI_Init_thread", required, provided);
}

extern "C" int PMPI_Finalize() {
  return guarded("MPI_Finalize", MPI_COMM_WORLD, [&](CommObject& world) {
    runtime::abort_if_python_failed();
    library.self->attributes.clear(MPI_COMM_SELF);
    world.attributes.clear(MPI_COMM_WORLD);
    if (checked::is_on()) checked::finalize(world);
    // A rank gets here only after its receives, and polls meanwhile. So once all have, every send
    // that was freed or buffered and has a receive is complete.
    world::await_survivors(process(), world);
    // The ranks of other jobs were not in that barrier.
    if (world::has_met_foreigners(process())) process_buffer().flush();
    finish_freed_requests([](const RequestObject& request) {
      return !request.operation && request.transfer.sends &&
             request.transfer.peer >= library.world->size();
    });
    sweep_freed_requests();
    // Requests that were never completed may still point to the two, so they stay allocated.
    [[maybe_unused]] static CommObject* volatile retired[] = {library.world, library.self};
    forget_shortcuts(world);
    library.world = nullptr;
    library.self = nullptr;
    library.parent = nullptr;
    library.finalized = true;
    end_use();
  });
}

#pragma weak MPI_Initialized = PMPI_Initialized
extern "C" int PMPI_Initialized(int* flag) {
  return guarded("MPI_Initialized", [&] { result(flag, "flag") = library.initialized ? 1 : 0; });
}

#pragma weak MPI_Finalized = PMPI_Finalized
extern "C" int PMPI_Finalized(int* flag) {
  return guarded("MPI_Finalized", [&] { result(flag, "flag") = library.finalized ? 1 : 0; });
}

#pragma weak MPI_Query_thread = PMPI_Query_thread
extern "C" int PMPI_Query_thread(int* provided) {
  return guarded("MPI_Query_thread", MPI_COMM_WORLD,
                 [&](CommObject&) { result(provided, "provided") = thread_level; });
}

#pragma weak MPI_Is_thread_main = PMPI_Is_thread_main
extern "C" int PMPI_Is_thread_main(int* flag) {
  return guarded("MPI_Is_thread_main", MPI_COMM_WORLD, [&](CommObject&) {
    result(flag, "flag") = pthread_equal(pthread_self(), main_thread) != 0 ? 1 : 0;
  });
}

#pragma weak MPI_Abort = PMPI_Abort
extern "C" int PMPI_Abort(MPI_Comm comm, int errorcode) {
  const std::string deed = format("called MPI_Abort with code {}", errorcode);
  if (comm == MPI_COMM_SELF && library.job != nullptr && process().watch() != nullptr)
    runtime::abort_rank(errorcode, " " + deed);
  runtime::abort_on_request(errorcode, deed);
}

}  // namespace weft::mpi
