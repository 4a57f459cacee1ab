// Splitting a communicator by hardware or by process set, and asking what hardware there is.
#include <mutex>
#include <optional>
#include <string>

#include "machine/cpus.h"
#include "machine/resources.h"
#include "mpi/call.h"
#include "mpi/comm/checks.h"
#include "mpi/comm/comm_hints.h"
#include "mpi/objects/info_object.h"
#include "mpi/session/process_sets.h"
#include "world/comms.h"
#include "world/placement.h"

namespace weft::mpi {
namespace {

machine::Place own_place() { return machine::Place(machine::allowed_cpus()); }

int colour_within(const machine::Place& place, machine::Resource resource) {
  const std::optional<int> part = place.within(resource);
  return part ? world::colour_on_host(engine(), *part) : world::kNoColour;
}

int colour_by_hardware(const std::string* type) {
  if (type == nullptr) return world::kNoColour;
  if (*type == "mpi_shared_memory") return world::colour_on_host(engine());
  const std::optional<machine::Resource> resource = machine::find_resource(*type);
  return resource ? colour_within(own_place(), *resource) : world::kNoColour;
}

int colour_by_resource(const CommObject& parent, const Hints& hints) {
  const std::string* type = hints.find(kResourceTypeKey);
  const std::string* set_name = hints.find("mpi_pset_name");
  if (set_name == nullptr) return colour_by_hardware(type);
  if (type != nullptr) {
    fail(ErrorClass::kInfo, "info has both {} and mpi_pset_name, but may have only one",
         kResourceTypeKey);
  }
  // Only sessions have process sets.
  const group::GroupRef set = parent.session ? find_process_set(*set_name) : group::GroupRef();
  return set ? set->peer(0) : world::kNoColour;
}

int checked_colour(const CommObject& parent, int split_type, const Hints& hints) {
#ifdef WEFT_MPI_ABI_OPENMPI
  // Open MPI has a split type for each kind of hardware, from the smallest up.
  if (split_type >= OMPI_COMM_TYPE_HWTHREAD && split_type <= OMPI_COMM_TYPE_CLUSTER) {
    using enum machine::Resource;
    constexpr std::array kParts{kThread, kCore, kL1Cache, kL2Cache, kL3Cache, kPackage, kNumaNode};
    if (split_type >= OMPI_COMM_TYPE_CU) return 0;
    if (split_type >= OMPI_COMM_TYPE_BOARD) return world::colour_on_host(engine());
    return colour_within(own_place(), kParts[split_type - OMPI_COMM_TYPE_HWTHREAD]);
  }
#endif
  if (split_type == MPI_COMM_TYPE_SHARED) return world::colour_on_host(engine());
  if (split_type == MPI_COMM_TYPE_HW_GUIDED)
    return colour_by_hardware(hints.find(kResourceTypeKey));
  if (split_type == MPI_COMM_TYPE_RESOURCE_GUIDED) return colour_by_resource(parent, hints);
  if (split_type != MPI_UNDEFINED && split_type != MPI_COMM_TYPE_HW_UNGUIDED) {
    fail(ErrorClass::kArg, "split_type is {}, which is neither MPI_UNDEFINED nor an MPI_COMM_TYPE_",
         split_type);
  }
  return world::kNoColour;
}

// The standard has an unguided split answer in the info object that it was given.
void report_resource(machine::Resource resource, CommObject& child, MPI_Info info) {
  const std::string name = machine::resource_name(resource);
  child.hints.set(kResourceTypeKey, name);
  if (info == MPI_INFO_NULL || info == MPI_INFO_ENV) return;
  auto& object = checked_object<InfoObject>(info, "info");
  const std::lock_guard guard(object.mutex);
  object.hints.set(kResourceTypeKey, name);
}

}  // namespace

extern "C" int PMPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info,
                                    MPI_Comm* newcomm) {
  return guarded("MPI_Comm_split_type", comm, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(newcomm);
    const Hints hints = checked_hints(info);
    int colour = checked_colour(parent, split_type, hints);

    // Every rank takes part, as one that passes MPI_UNDEFINED cannot know what the others pass.
    const bool unguided = split_type == MPI_COMM_TYPE_HW_UNGUIDED;
    const machine::Place place = unguided ? own_place() : machine::Place();
    const std::optional<machine::Resource> resource = world::dividing_resource(parent, place);
    if (unguided && resource) colour = colour_within(place, *resource);

    std::optional<group::Comm> part = world::split(parent, colour, key);
    if (!part) return;
    CommObject& child = make_child(parent, std::move(*part));
    take_hints(child, hints);
    if (unguided) report_resource(*resource, child, info);
    out = child.handle();
  });
}

#pragma weak MPI_Get_hw_resource_info = PMPI_Get_hw_resource_info
extern "C" int PMPI_Get_hw_resource_info(MPI_Info* hw_info) {
  return guarded("MPI_Get_hw_resource_info", [&] {
    MPI_Info& out = result(hw_info, "hw_info");
    const machine::Place place = own_place();
    Hints confined;
    for (const machine::Resource resource : machine::kResources) {
      confined.set(machine::resource_name(resource), place.within(resource) ? "true" : "false");
    }
    out = make_info(std::move(confined));
  });
}

}  // namespace weft::mpi
