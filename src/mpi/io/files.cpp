// Opening, closing and deleting files, and their properties.
#include <bit>

#include "group/locality.h"
#include "mpi/comm/checks.h"
#include "mpi/io/file_object.h"
#include "mpi/objects/group_object.h"
#include "mpi/objects/info_object.h"
#include "mpi/session/memory_kinds.h"

namespace weft::mpi {
namespace {

io::Mode checked_mode(int amode) {
  constexpr int kDirections = MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR;
  constexpr int kKnown = kDirections | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE |
                         MPI_MODE_UNIQUE_OPEN | MPI_MODE_SEQUENTIAL | MPI_MODE_APPEND;
  const auto has = [&](int bits) { return (amode & bits) != 0; };
  const auto refuse = [&](const char* fault) {
    fail(ErrorClass::kAmode, "amode is {}, {}", amode, fault);
  };
  if (has(~kKnown)) refuse("which has bits that are no file mode");
  if (!std::has_single_bit<unsigned>(amode & kDirections)) {
    refuse("but must have exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR");
  }
  if (has(MPI_MODE_RDONLY) && has(MPI_MODE_CREATE | MPI_MODE_EXCL)) {
    refuse("but MPI_MODE_RDONLY excludes MPI_MODE_CREATE and MPI_MODE_EXCL");
  }
  if (has(MPI_MODE_RDWR) && has(MPI_MODE_SEQUENTIAL)) {
    refuse("but MPI_MODE_RDWR excludes MPI_MODE_SEQUENTIAL");
  }
  return {.readable = !has(MPI_MODE_WRONLY),
          .writable = !has(MPI_MODE_RDONLY),
          .create = has(MPI_MODE_CREATE),
          .exclusive = has(MPI_MODE_EXCL),
          .delete_on_close = has(MPI_MODE_DELETE_ON_CLOSE),
          .unique = has(MPI_MODE_UNIQUE_OPEN),
          .sequential = has(MPI_MODE_SEQUENTIAL),
          .append = has(MPI_MODE_APPEND)};
}

const char* checked_filename(const char* filename) {
  if (io::without_prefix(checked_string(filename, "filename")).empty()) {
    fail(ErrorClass::kBadFile, "filename is \"{}\", which names no file", filename);
  }
  return filename;
}

// Where another job's processes run is not known, so among several jobs each counts as a host.
std::vector<int> hosts_of_ranks(const group::Comm& comm) {
  const transport::Directory& directory = comm.engine().directory();
  const bool is_of_one_job = group::is_of_one_job(comm.peers(), directory);
  std::vector<int> hosts(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    hosts[rank] = is_of_one_job ? directory.host_of(comm.peers().peer(rank)) : rank;
  }
  return hosts;
}

void take_memory_kinds(FileObject& file, const Hints& given) {
  const std::string* kinds = given.find(kAssertedMemoryKindsKey);
  if (kinds != nullptr && supports_memory_kinds(*kinds)) file.asserted_memory_kinds = *kinds;
}

io::Failure failure_in_size(MPI_Offset size) {
  return failure_of([&] { checked_count(size, "size", ErrorClass::kArg); });
}

}  // namespace

extern "C" int PMPI_File_open(MPI_Comm comm, const char* filename, int amode, MPI_Info info,
                              MPI_File* fh) {
  return guarded_without_file("MPI_File_open", [&] {
    if (fh != nullptr) *fh = MPI_FILE_NULL;
    CommObject& parent = checked_comm(comm);
    check_intracomm(parent);
    io::Opening opening{{}, {}, {"amode", amode}, {}, hosts_of_ranks(parent)};
    Hints given;
    io::Failure failure = failure_of([&] {
      result(fh, "fh");
      opening.mode = checked_mode(amode);
      opening.name = checked_filename(filename);
      given = checked_hints(info);
      opening.hints = given.entries();
    });
    auto& file = create<FileObject>(parent, opening, std::move(failure));
    take_memory_kinds(file, given);
    *fh = file.handle();
  });
}

extern "C" int PMPI_File_close(MPI_File* fh) {
  const char* call = "MPI_File_close";
  if (fh == nullptr) return guarded_without_file(call, [] { fail_on_null("fh"); });
  Held<FileObject> closed;
  io::Failure failure;
  const int code = guarded_file(call, *fh, [&](FileObject& file) {
    closed = Held(&file);
    failure = failure_of([&] { file.close(); });
    free_handle(file);
    *fh = MPI_FILE_NULL;
  });
  if (!failure) return code;
  try {
    throw Error(*failure);
  } catch (...) {
    return closed->raise(call, current_failure());
  }
}

extern "C" int PMPI_File_delete(const char* filename, MPI_Info info) {
  return guarded_without_file("MPI_File_delete", [&] {
    checked_hints(info);
    io::remove_file(std::string(io::without_prefix(checked_filename(filename))));
  });
}

extern "C" int PMPI_File_set_size(MPI_File fh, MPI_Offset size) {
  return guarded_file("MPI_File_set_size", fh,
                      [&](FileObject& file) { file.resize(size, failure_in_size(size)); });
}

extern "C" int PMPI_File_preallocate(MPI_File fh, MPI_Offset size) {
  return guarded_file("MPI_File_preallocate", fh,
                      [&](FileObject& file) { file.reserve(size, failure_in_size(size)); });
}

#pragma weak MPI_File_get_size = PMPI_File_get_size
extern "C" int PMPI_File_get_size(MPI_File fh, MPI_Offset* size) {
  return guarded_file("MPI_File_get_size", fh,
                      [&](FileObject& file) { result(size, "size") = file.size_bytes(); });
}

#pragma weak MPI_File_get_group = PMPI_File_get_group
extern "C" int PMPI_File_get_group(MPI_File fh, MPI_Group* group) {
  return guarded_file("MPI_File_get_group", fh, [&](FileObject& file) {
    MPI_Group& out = result(group, "group");
    out = make_group(file.comm().local_group(), file.session);
  });
}

#pragma weak MPI_File_get_amode = PMPI_File_get_amode
extern "C" int PMPI_File_get_amode(MPI_File fh, int* amode) {
  return guarded_file("MPI_File_get_amode", fh,
                      [&](FileObject& file) { result(amode, "amode") = file.amode; });
}

extern "C" int PMPI_File_set_info(MPI_File fh, MPI_Info info) {
  return guarded_file("MPI_File_set_info", fh, [&](FileObject& file) {
    Hints given;
    io::Failure failure = failure_of([&] { given = checked_hints(info); });
    file.set_hints(given.entries(), std::move(failure));
  });
}

#pragma weak MPI_File_get_info = PMPI_File_get_info
extern "C" int PMPI_File_get_info(MPI_File fh, MPI_Info* info_used) {
  return guarded_file("MPI_File_get_info", fh, [&](FileObject& file) {
    MPI_Info& out = result(info_used, "info_used");
    Hints used;
    for (const auto& [key, value] : file.hints()) {
      if (value.size() < MPI_MAX_INFO_VAL) used.set(key, value);
    }
    used.set(kMemoryKindsKey, memory_kinds_of(file.session.get()));
    if (!file.asserted_memory_kinds.empty()) {
      used.set(kAssertedMemoryKindsKey, file.asserted_memory_kinds);
    }
    out = make_info(std::move(used));
  });
}

extern "C" int PMPI_File_set_atomicity(MPI_File fh, int flag) {
  return guarded_file("MPI_File_set_atomicity", fh,
                      [&](FileObject& file) { file.set_atomic(flag != 0); });
}

#pragma weak MPI_File_get_atomicity = PMPI_File_get_atomicity
extern "C" int PMPI_File_get_atomicity(MPI_File fh, int* flag) {
  return guarded_file("MPI_File_get_atomicity", fh,
                      [&](FileObject& file) { result(flag, "flag") = file.atomic() ? 1 : 0; });
}

extern "C" int PMPI_File_sync(MPI_File fh) {
  return guarded_file("MPI_File_sync", fh, [&](FileObject& file) { file.sync(); });
}

}  // namespace weft::mpi
