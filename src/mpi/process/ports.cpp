// Ports, connecting jobs through them, and publishing their names.
#include <string_view>

#include "mpi/call.h"
#include "mpi/comm/checks.h"
#include "mpi/comm/join.h"
#include "mpi/objects/info_object.h"
#include "world/connections.h"

namespace weft::mpi {
namespace {

void put_port_name(const std::string& name, char* port_name) {
  if (name.size() >= MPI_MAX_PORT_NAME) {
    fail(ErrorClass::kPort, "the port's name has {} characters, but MPI_MAX_PORT_NAME is {}",
         name.size(), MPI_MAX_PORT_NAME);
  }
  name.copy(port_name, name.size());
  port_name[name.size()] = '\0';
}

world::Bridge as_server(const CommObject& local, std::string_view port, const Hints& /*hints*/) {
  return world::accept_on(process(), local, port);
}

world::Bridge as_client(const CommObject& local, std::string_view port, const Hints& hints) {
  const Setting timeout{"the info key \"timeout\"", Setting::Kind::kSeconds};
  const std::string* given = hints.find("timeout");
  return world::connect_to(
      process(), local, port,
      given != nullptr ? timeout.parse(*given) : settings().connect_timeout_ms);
}

int meet_body(const char* call,
              world::Bridge (*meet)(const CommObject&, std::string_view, const Hints&),
              const char* port_name, MPI_Info info, int root, MPI_Comm comm, MPI_Comm* newcomm) {
  return guarded(call, comm, [&](CommObject& local) {
    MPI_Comm& out = comm_result(newcomm);
    out = handle_of_child(local, join_at_root(local, root, [&] {
                            return meet(local, checked_string(port_name, "port_name"),
                                        checked_hints(info));
                          }));
  });
}

bootstrap::Bootstrap& checked_name_service(const char* service_name, MPI_Info info) {
  checked_string(service_name, "service_name");
  checked_hints(info);
  return process().launcher();
}

}  // namespace

#pragma weak MPI_Open_port = PMPI_Open_port
extern "C" int PMPI_Open_port(MPI_Info info, char* port_name) {
  return guarded("MPI_Open_port", [&] {
    checked_hints(info);
    put_port_name(world::open_port(process()), &result(port_name, "port_name"));
  });
}

#pragma weak MPI_Close_port = PMPI_Close_port
extern "C" int PMPI_Close_port(const char* port_name) {
  return guarded("MPI_Close_port",
                 [&] { world::close_port(process(), checked_string(port_name, "port_name")); });
}

extern "C" int PMPI_Comm_accept(const char* port_name, MPI_Info info, int root, MPI_Comm comm,
                                MPI_Comm* newcomm) {
  return meet_body("MPI_Comm_accept", as_server, port_name, info, root, comm, newcomm);
}

extern "C" int PMPI_Comm_connect(const char* port_name, MPI_Info info, int root, MPI_Comm comm,
                                 MPI_Comm* newcomm) {
  return meet_body("MPI_Comm_connect", as_client, port_name, info, root, comm, newcomm);
}

extern "C" int PMPI_Comm_join(int fd, MPI_Comm* intercomm) {
  return guarded("MPI_Comm_join", MPI_COMM_SELF, [&](CommObject& self) {
    MPI_Comm& out = comm_result(intercomm, "intercomm");
    out = handle_of_child(self,
                          world::join(process(), self, 0, world::bridge_through(process(), fd)));
  });
}

#pragma weak MPI_Publish_name = PMPI_Publish_name
extern "C" int PMPI_Publish_name(const char* service_name, MPI_Info info, const char* port_name) {
  return guarded("MPI_Publish_name", [&] {
    checked_name_service(service_name, info)
        .publish_name(service_name, checked_string(port_name, "port_name"));
  });
}

#pragma weak MPI_Unpublish_name = PMPI_Unpublish_name
extern "C" int PMPI_Unpublish_name(const char* service_name, MPI_Info info, const char* port_name) {
  return guarded("MPI_Unpublish_name", [&] {
    checked_name_service(service_name, info)
        .unpublish_name(service_name, checked_string(port_name, "port_name"));
  });
}

#pragma weak MPI_Lookup_name = PMPI_Lookup_name
extern "C" int PMPI_Lookup_name(const char* service_name, MPI_Info info, char* port_name) {
  return guarded("MPI_Lookup_name", [&] {
    char* out = &result(port_name, "port_name");
    put_port_name(checked_name_service(service_name, info).lookup_name(service_name), out);
  });
}

}  // namespace weft::mpi
