// Attributes of communicators, under their present names and those of MPI-1.
#include <algorithm>

#include "mpi/attr/keys.h"
#include "mpi/call.h"
#include "mpi/objects/error_codes.h"

namespace weft::mpi {
namespace {

// The standard puts them on MPI_COMM_WORLD, but libraries ask whichever communicator they are
// given. Null for any other key.
int* predefined_attribute(int key) {
  const bootstrap::Identity& identity = process().identity();
  static struct {
    int app_number;
    int universe_size;
    int survives_failures;
    int tag_upper_bound = kTagUpperBound;
    int io_rank = MPI_ANY_SOURCE;  // every rank can do input and output
    int host_rank = MPI_PROC_NULL;
    int wtime_is_global = 0;
  } values{identity.app_number, identity.universe_size, identity.survives_failures ? 1 : 0};
  switch (key) {
    case MPI_TAG_UB:
      return &values.tag_upper_bound;
    case MPI_IO:
      return &values.io_rank;
    case MPI_HOST:
      return &values.host_rank;
    case MPI_WTIME_IS_GLOBAL:
      return &values.wtime_is_global;
    case MPI_APPNUM:
      return &values.app_number;
    case MPI_UNIVERSE_SIZE:
      return &values.universe_size;
    case MPIX_FT:
      return &values.survives_failures;
    case MPI_LASTUSEDCODE:
      return last_used_error_code();
    default:
      return nullptr;
  }
}

int get_attr_body(const char* call, MPI_Comm comm, int key, void* attribute_val, int* flag) {
  return guarded(call, comm, [&](CommObject& object) {
    if (int* value = predefined_attribute(key)) {
      return report_attribute(AttributeValue::predefined(value), attribute_val, flag);
    }
    report_attribute(object.attributes.get(checked_keyval(key, KeyKind::kComm)), attribute_val,
                     flag);
  });
}

int set_attr_body(const char* call, MPI_Comm comm, int key, void* attribute_val) {
  return guarded(call, comm, [&](CommObject& object) {
    const Held<CommObject> held(&object);  // a delete function may free it
    object.attributes.set(comm, checked_keyval(key, KeyKind::kComm), attribute_val);
  });
}

int delete_attr_body(const char* call, MPI_Comm comm, int key) {
  return guarded(call, comm, [&](CommObject& object) {
    const Held<CommObject> held(&object);
    object.attributes.erase(comm, checked_keyval(key, KeyKind::kComm));
  });
}

}  // namespace

#pragma weak MPI_Comm_create_keyval = PMPI_Comm_create_keyval
extern "C" int PMPI_Comm_create_keyval(MPI_Comm_copy_attr_function* comm_copy_attr_fn,
                                       MPI_Comm_delete_attr_function* comm_delete_attr_fn,
                                       int* comm_keyval, void* extra_state) {
  return create_keyval_body("MPI_Comm_create_keyval", KeyKind::kComm, MPI_COMM_DUP_FN,
                            comm_copy_attr_fn, comm_delete_attr_fn, comm_keyval, extra_state);
}

#pragma weak MPI_Keyval_create = PMPI_Keyval_create
extern "C" int PMPI_Keyval_create(MPI_Copy_function* copy_fn, MPI_Delete_function* delete_fn,
                                  int* keyval, void* extra_state) {
  return create_keyval_body("MPI_Keyval_create", KeyKind::kComm, MPI_DUP_FN, copy_fn, delete_fn,
                            keyval, extra_state);
}

#pragma weak MPI_Comm_free_keyval = PMPI_Comm_free_keyval
extern "C" int PMPI_Comm_free_keyval(int* comm_keyval) {
  return free_keyval_body("MPI_Comm_free_keyval", KeyKind::kComm, comm_keyval);
}

#pragma weak MPI_Keyval_free = PMPI_Keyval_free
extern "C" int PMPI_Keyval_free(int* keyval) {
  return free_keyval_body("MPI_Keyval_free", KeyKind::kComm, keyval);
}

#pragma weak MPI_Comm_get_attr = PMPI_Comm_get_attr
extern "C" int PMPI_Comm_get_attr(MPI_Comm comm, int comm_keyval, void* attribute_val, int* flag) {
  return get_attr_body("MPI_Comm_get_attr", comm, comm_keyval, attribute_val, flag);
}

#pragma weak MPI_Attr_get = PMPI_Attr_get
extern "C" int PMPI_Attr_get(MPI_Comm comm, int keyval, void* attribute_val, int* flag) {
  return get_attr_body("MPI_Attr_get", comm, keyval, attribute_val, flag);
}

#pragma weak MPI_Comm_set_attr = PMPI_Comm_set_attr
extern "C" int PMPI_Comm_set_attr(MPI_Comm comm, int comm_keyval, void* attribute_val) {
  return set_attr_body("MPI_Comm_set_attr", comm, comm_keyval, attribute_val);
}

#pragma weak MPI_Attr_put = PMPI_Attr_put
extern "C" int PMPI_Attr_put(MPI_Comm comm, int keyval, void* attribute_val) {
  return set_attr_body("MPI_Attr_put", comm, keyval, attribute_val);
}

#pragma weak MPI_Comm_delete_attr = PMPI_Comm_delete_attr
extern "C" int PMPI_Comm_delete_attr(MPI_Comm comm, int comm_keyval) {
  return delete_attr_body("MPI_Comm_delete_attr", comm, comm_keyval);
}

#pragma weak MPI_Attr_delete = PMPI_Attr_delete
extern "C" int PMPI_Attr_delete(MPI_Comm comm, int keyval) {
  return delete_attr_body("MPI_Attr_delete", comm, keyval);
}

}  // namespace weft::mpi
