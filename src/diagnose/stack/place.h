// A place in a program, for people. It is plain data, so an agent can send it to mpirun.
#pragma once

#include <cstdint>
#include <string>

namespace weft::diagnose {

// What is not known is empty, or 0.
struct Place {
  std::string function;  // demangled, without its parameters
  std::string file;      // as the compiler recorded it
  std::int32_t line = 0;
  std::string module;
  std::uint64_t offset = 0;

  bool operator==(const Place&) const = default;
};

// The program's innermost call of MPI or OpenSHMEM.
struct CallSite {
  std::string call;  // "MPI_Recv", also for PMPI_Recv and for Fortran's
  Place place;       // the first outside Weft's libraries

  bool operator==(const CallSite&) const = default;
};

// "solver.c:41", or without debug information "solver+0x11a9". Empty if nothing is known.
std::string position_of(const Place& place);
// The position, and " in exchange" if the function is known.
std::string to_text(const Place& place);

}  // namespace weft::diagnose
