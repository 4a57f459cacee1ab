// How exceptions become error codes at the library's edge.
#pragma once

#include <string>

#include "base/error.h"
#include "mpi/abi.h"

namespace weft::mpi {

// Thrown to report a code as it is: a callback's, or one that the program raises itself.
struct CodeError {
  int code;
  std::string text;
};

// Within a catch block: the exception being handled.
[[gnu::cold]] CodeError current_failure();

// Throws unless one of the program's callbacks returned MPI_SUCCESS. `what` names the callback.
void check_callback(int code, const char* what);

struct ErrorClassInfo {
  int code;
  char name[32];
  char meaning[60];
};
// Null unless it is one of the standard's classes.
const ErrorClassInfo* find_error_class(int code);

// Weft returns plain classes as codes, since programs compare codes with them. So the details of a
// thread's latest error are kept here, for MPI_Error_string.
void remember_error(int code, std::string_view details);
std::string_view remembered_details(int code);

}  // namespace weft::mpi
