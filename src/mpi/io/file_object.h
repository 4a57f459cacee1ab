// A file, with what the program has hung on it, and the frame around its calls.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "io/file.h"
#include "mpi/call.h"
#include "mpi/objects/errhandler.h"
#include "mpi/objects/object.h"
#include "mpi/objects/type_object.h"
#include "world/testimony.h"

namespace weft::mpi {

// That of MPI_FILE_NULL. New files start with it, and it gets the errors that belong to no file.
Errhandler& default_file_errhandler();

// Its requests keep it allocated after it has been closed.
class FileObject : public Object<MPI_File>, public io::File {
 public:
  static constexpr ErrorClass kErrorClass = ErrorClass::kFile;
  static constexpr const char* kNullName = "MPI_FILE_NULL";
  static Handle null() { return MPI_FILE_NULL; }

  // Collective.
  FileObject(std::uint32_t id, CommObject& parent, const io::Opening& opening, io::Failure failure);

  [[gnu::cold]] int raise(const char* call, const CodeError& failure) const;

  int amode;
  Errhandler errhandler;
  Held<SessionObject> session;  // empty in the world model
  std::string asserted_memory_kinds;

  // The view as the program gave it.
  Recipe::Ingredient etype{MPI_BYTE, nullptr};
  Recipe::Ingredient filetype{MPI_BYTE, nullptr};
  std::string datarep = "native";

  // What the split collective that has begun has moved.
  std::optional<std::int64_t> split_bytes;

 private:
  progress::Subjects::Entry subject_ = world::subject_for(comm(), control::Circle::Kind::kFile);
};

FileObject& checked_file(MPI_File fh);

// Within a catch block.
[[gnu::cold]] int raise_current_on_file(const char* call, MPI_File fh);

template <typename Body>
int guarded_file(const char* call, MPI_File fh, Body body) {
  try {
    body(checked_file(fh));
    return succeeded();
  } catch (...) {
    return raise_current_on_file(call, fh);
  }
}

// For the calls that have no file yet, or none any more.
template <typename Body>
int guarded_without_file(const char* call, Body body) {
  try {
    body();
    return succeeded();
  } catch (...) {
    return raise_current_on_file(call, MPI_FILE_NULL);
  }
}

// What `checks` throws, for a collective call to share with the other ranks.
template <typename Checks>
io::Failure failure_of(Checks checks) {
  io::Failure failure;
  io::attempt(failure, checks);
  return failure;
}

}  // namespace weft::mpi
