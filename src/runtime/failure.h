// Ending the job for something that the calling thread did, saying where in the program that was.
#pragma once

#include <string_view>

namespace weft::runtime {

struct FailedCall {
  std::string_view call;
  std::string_view object;      // "MPI_COMM_WORLD", or empty
  std::string_view error_name;  // "MPI_ERR_TAG", or empty
  std::string_view cause;
};

// "MPI_Send on MPI_COMM_WORLD failed at halo.c:88 (MPI_ERR_TAG)", the cause and a backtrace.
[[noreturn]] void abort_for_error(int status, const FailedCall& failure);

// "called MPI_Abort with code 3", and the line if it is known. The program knows why.
[[noreturn]] void abort_on_request(int status, std::string_view deed);

}  // namespace weft::runtime
