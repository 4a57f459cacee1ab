// From the linker's names for functions to the programmer's.
#pragma once

#include <string>
#include <string_view>

namespace weft::diagnose {

// Without a compiler's suffix (".cold"), a C++ function's result and parameters, or the mark of a
// Fortran module.
std::string readable_name(std::string_view symbol);

// "MPI_Send" for "PMPI_Send", "shmem_fence" for "pshmem_fence". Empty for a function that is not
// one of the C calls.
std::string call_name(std::string_view function);

}  // namespace weft::diagnose
