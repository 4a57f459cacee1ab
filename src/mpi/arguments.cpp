#include "mpi/arguments.h"

#include "mpi/objects/type_object.h"

namespace weft::mpi {

void fail_on_null(const char* argument, ErrorClass error_class) {
  fail(error_class, "{} is a null pointer", argument);
}

datatype::Buffer checked_view(void* buffer, std::int64_t count, MPI_Datatype type,
                              const BufferNames& names) {
  checked_count(count, names.count);
  // Other libraries let an empty message go without a type, and programs rely on it.
  if (count == 0 && type == MPI_DATATYPE_NULL) return {};
  const datatype::Datatype& layout = checked_committed(type, names.type);
  std::int64_t size_bytes = 0;
  if (__builtin_mul_overflow(count, layout.size_bytes(), &size_bytes)) {
    fail(ErrorClass::kCount, "{} is {}, and that many items of {} bytes exceed any memory",
         names.count, count, layout.size_bytes());
  }
  if (size_bytes == 0) return datatype::Buffer::bytes(buffer, 0);
  if (buffer == MPI_IN_PLACE) {
    fail(ErrorClass::kBuffer, "{} is MPI_IN_PLACE, which is not allowed here", names.buffer);
  }
  // Null is MPI_BOTTOM too, but then the type holds addresses.
  if (buffer == nullptr && layout.true_lower_bound() == 0) {
    fail(ErrorClass::kBuffer, "{} is a null pointer, but {} is {}", names.buffer, names.count,
         count);
  }
  return layout.buffer(buffer, count);
}

datatype::Buffer checked_buffer_generally(void* buffer, std::int64_t count, MPI_Datatype type,
                                          const BufferNames& names) {
  const datatype::Buffer view = checked_view(buffer, count, type, names);
  return has_only_host_memory() ? view : located(view, names.buffer);
}

void fail_on_rank(const CommObject& comm, int rank, const char* argument, ErrorClass error_class) {
  const std::string group = (comm.is_inter() ? "the remote group of " : "") + comm.title();
  if (comm.peer_count() == 1) {
    fail(error_class, "{} is {}, but {} has only rank 0{}", argument, rank, group,
         comm.handle() == MPI_COMM_WORLD ? "\nStart more ranks with `mpirun -n`." : "");
  }
  fail(error_class, "{} is {}, but {} has ranks 0 to {}", argument, rank, group,
       comm.peer_count() - 1);
}

void check_intracomm(const CommObject& comm) {
  if (comm.is_inter()) {
    fail(ErrorClass::kComm, "{} is an intercommunicator, which this call does not take",
         comm.title());
  }
}

int copy_text(std::string_view text, char* out, std::size_t room) {
  if (room == 0) return 0;
  const std::size_t length = text.copy(out, room - 1);
  out[length] = '\0';
  return static_cast<int>(length);
}

}  // namespace weft::mpi
