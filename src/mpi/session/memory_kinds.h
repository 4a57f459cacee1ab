// The kinds of memory that buffers may be in, as info objects list them: "mpi,system".
#pragma once

#include <string>
#include <string_view>

#include "mpi/objects/session_object.h"

namespace weft::mpi {

inline constexpr const char* kMemoryKindsKey = "mpi_memory_alloc_kinds";
inline constexpr const char* kAssertedMemoryKindsKey = "mpi_assert_memory_alloc_kinds";

// Those of `requested` that are supported, as they were written, and then those that always are,
// and "cuda" once the program has loaded the driver.
std::string provided_memory_kinds(std::string_view requested);

// What a session provides; or if it is null, the world model.
std::string memory_kinds_of(const SessionObject* session);

// Whether the list has some, and all of them are supported.
bool supports_memory_kinds(std::string_view kinds);

}  // namespace weft::mpi
