// Python does not end at once when an exception goes uncaught. It prints it, shuts down in good
// order, and so has mpi4py call MPI_Finalize, which would wait for ranks that wait for this one.
//
// Weft is not linked with Python. It uses the interpreter's functions if the process has them.
#pragma once

namespace weft::runtime {

// Once, from any thread. Does nothing in a process without an interpreter.
void watch_python();

// For where a rank would wait for the others to finish. Ends the job if the interpreter is shutting
// down because of an exception.
void abort_if_python_failed();

}  // namespace weft::runtime
