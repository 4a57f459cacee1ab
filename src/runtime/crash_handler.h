// Tells the launcher where this rank was when a fatal signal came, and then lets the signal do what
// it would have done: the exit status and a core dump are the same as without Weft.
//
// A signal that the program handles or ignores is left alone, and the program may take any of them
// over later. The one exception is gfortran's handler, which every Fortran program has and which
// only prints and dies: it runs after this one.
#pragma once

#include "bootstrap/bootstrap.h"

namespace weft::runtime {

// Once. The calling thread gets a second stack, so that an overflow of its own is reported too.
void watch_for_crashes(bootstrap::Bootstrap& launcher);

}  // namespace weft::runtime
