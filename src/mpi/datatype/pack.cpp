// Packing into a program's own buffer, as the bytes are in memory or in external32.
#include <string_view>
#include <vector>

#include "datatype/external32.h"
#include "mpi/call.h"
#include "mpi/datatype/narrow.h"
#include "mpi/objects/type_object.h"

namespace weft::mpi {
namespace {

constexpr BufferNames kPackNames{"inbuf", "incount", "datatype"};
constexpr BufferNames kUnpackNames{"outbuf", "outcount", "datatype"};
// The packed side.
constexpr BufferNames kPackedOutNames{"outbuf", "outsize", nullptr};
constexpr BufferNames kPackedInNames{"inbuf", "insize", nullptr};

// The next `bytes` of a packed buffer of `size` bytes.
datatype::Buffer checked_place(const void* buffer, std::int64_t size, std::int64_t position,
                               std::int64_t bytes, const BufferNames& names) {
  checked_count(size, names.count, ErrorClass::kArg);
  checked_count(position, "position", ErrorClass::kArg);
  if (bytes > size - position) {
    fail(ErrorClass::kTruncate, "the data takes {} bytes from position {}, but {} is {}", bytes,
         position, names.count, size);
  }
  if (buffer == nullptr && bytes > 0) fail_on_null(names.buffer, ErrorClass::kBuffer);
  std::byte* start = datatype::pointer_to(datatype::address_of(buffer) + position);
  const auto place = datatype::Buffer::bytes(start, bytes);
  return has_only_host_memory() ? place : located(place, names.buffer);
}

void check_external32(const char* datarep) {
  const std::string_view name = &result(datarep, "datarep");
  if (name != "external32") {
    fail(ErrorClass::kUnsupportedDatarep, "datarep is \"{}\", but must be \"external32\"", name);
  }
}

template <typename Count>
int pack_body(const char* call, const void* inbuf, Count incount, MPI_Datatype type, void* outbuf,
              Count outsize, Count* position, MPI_Comm comm) {
  return guarded(call, comm, [&](CommObject& /*comm*/) {
    const datatype::ConstBuffer data = checked_buffer(inbuf, incount, type, kPackNames);
    const datatype::Buffer to = checked_place(outbuf, outsize, result(position, "position"),
                                              data.size_bytes, kPackedOutNames);
    datatype::copy(data, to, data.size_bytes);
    *position += data.size_bytes;
  });
}

template <typename Count>
int unpack_body(const char* call, const void* inbuf, Count insize, Count* position, void* outbuf,
                Count outcount, MPI_Datatype type, MPI_Comm comm) {
  return guarded(call, comm, [&](CommObject& /*comm*/) {
    const datatype::Buffer data = checked_buffer(outbuf, outcount, type, kUnpackNames);
    const datatype::Buffer from =
        checked_place(inbuf, insize, result(position, "position"), data.size_bytes, kPackedInNames);
    datatype::copy(from, data, data.size_bytes);
    *position += data.size_bytes;
  });
}

template <typename Count>
Count packed_size(std::int64_t incount, std::int64_t item_bytes) {
  std::int64_t bytes = 0;
  if (__builtin_mul_overflow(checked_count(incount, "incount"), item_bytes, &bytes))
    return MPI_UNDEFINED;
  return or_undefined<Count>(bytes);
}

template <typename Count>
int pack_size_body(const char* call, Count incount, MPI_Datatype type, MPI_Comm comm, Count* size) {
  return guarded(call, comm, [&](CommObject& /*comm*/) {
    result(size, "size") = packed_size<Count>(incount, checked_layout(type).size_bytes());
  });
}

template <typename Size>
int pack_external_body(const char* call, const char* datarep, const void* inbuf, MPI_Count incount,
                       MPI_Datatype type, void* outbuf, Size outsize, Size* position) {
  return guarded(call, [&] {
    check_external32(datarep);
    const datatype::ConstBuffer data = checked_buffer(inbuf, incount, type, kPackNames);
    const datatype::Datatype& layout = checked_layout(type);
    const std::int64_t bytes = incount * datatype::external32_size_bytes(layout);
    const datatype::Buffer to =
        checked_place(outbuf, outsize, result(position, "position"), bytes, kPackedOutNames);
    std::vector<std::byte> staged(to.contiguous() ? 0 : bytes);
    datatype::pack_external32(layout, data, to.contiguous() ? to.data : staged.data());
    datatype::unpack(staged.data(), to, 0, std::ssize(staged));
    *position += bytes;
  });
}

template <typename Size>
int unpack_external_body(const char* call, const char* datarep, const void* inbuf, Size insize,
                         Size* position, void* outbuf, MPI_Count outcount, MPI_Datatype type) {
  return guarded(call, [&] {
    check_external32(datarep);
    const datatype::Buffer data = checked_buffer(outbuf, outcount, type, kUnpackNames);
    const datatype::Datatype& layout = checked_layout(type);
    const std::int64_t bytes = outcount * datatype::external32_size_bytes(layout);
    const datatype::Buffer from =
        checked_place(inbuf, insize, result(position, "position"), bytes, kPackedInNames);
    std::vector<std::byte> staged(from.contiguous() ? 0 : bytes);
    datatype::pack(from, 0, staged.data(), std::ssize(staged));
    datatype::unpack_external32(layout, from.contiguous() ? from.data : staged.data(), data);
    *position += bytes;
  });
}

template <typename Size>
int external_size_body(const char* call, const char* datarep, MPI_Count incount, MPI_Datatype type,
                       Size* size) {
  return guarded(call, [&] {
    check_external32(datarep);
    result(size, "size") =
        packed_size<Size>(incount, datatype::external32_size_bytes(checked_layout(type)));
  });
}

}  // namespace

#pragma weak MPI_Pack = PMPI_Pack
extern "C" int PMPI_Pack(const void* inbuf, int incount, MPI_Datatype datatype, void* outbuf,
                         int outsize, int* position, MPI_Comm comm) {
  return pack_body("MPI_Pack", inbuf, incount, datatype, outbuf, outsize, position, comm);
}

#pragma weak MPI_Pack_c = PMPI_Pack_c
extern "C" int PMPI_Pack_c(const void* inbuf, MPI_Count incount, MPI_Datatype datatype,
                           void* outbuf, MPI_Count outsize, MPI_Count* position, MPI_Comm comm) {
  return pack_body("MPI_Pack_c", inbuf, incount, datatype, outbuf, outsize, position, comm);
}

#pragma weak MPI_Unpack = PMPI_Unpack
extern "C" int PMPI_Unpack(const void* inbuf, int insize, int* position, void* outbuf, int outcount,
                           MPI_Datatype datatype, MPI_Comm comm) {
  return unpack_body("MPI_Unpack", inbuf, insize, position, outbuf, outcount, datatype, comm);
}

#pragma weak MPI_Unpack_c = PMPI_Unpack_c
extern "C" int PMPI_Unpack_c(const void* inbuf, MPI_Count insize, MPI_Count* position, void* outbuf,
                             MPI_Count outcount, MPI_Datatype datatype, MPI_Comm comm) {
  return unpack_body("MPI_Unpack_c", inbuf, insize, position, outbuf, outcount, datatype, comm);
}

#pragma weak MPI_Pack_size = PMPI_Pack_size
extern "C" int PMPI_Pack_size(int incount, MPI_Datatype datatype, MPI_Comm comm, int* size) {
  return pack_size_body("MPI_Pack_size", incount, datatype, comm, size);
}

#pragma weak MPI_Pack_size_c = PMPI_Pack_size_c
extern "C" int PMPI_Pack_size_c(MPI_Count incount, MPI_Datatype datatype, MPI_Comm comm,
                                MPI_Count* size) {
  return pack_size_body("MPI_Pack_size_c", incount, datatype, comm, size);
}

#pragma weak MPI_Pack_external = PMPI_Pack_external
extern "C" int PMPI_Pack_external(const char* datarep, const void* inbuf, int incount,
                                  MPI_Datatype datatype, void* outbuf, MPI_Aint outsize,
                                  MPI_Aint* position) {
  return pack_external_body("MPI_Pack_external", datarep, inbuf, incount, datatype, outbuf, outsize,
                            position);
}

#pragma weak MPI_Pack_external_c = PMPI_Pack_external_c
extern "C" int PMPI_Pack_external_c(const char* datarep, const void* inbuf, MPI_Count incount,
                                    MPI_Datatype datatype, void* outbuf, MPI_Count outsize,
                                    MPI_Count* position) {
  return pack_external_body("MPI_Pack_external_c", datarep, inbuf, incount, datatype, outbuf,
                            outsize, position);
}

#pragma weak MPI_Unpack_external = PMPI_Unpack_external
extern "C" int PMPI_Unpack_external(const char* datarep, const void* inbuf, MPI_Aint insize,
                                    MPI_Aint* position, void* outbuf, int outcount,
                                    MPI_Datatype datatype) {
  return unpack_external_body("MPI_Unpack_external", datarep, inbuf, insize, position, outbuf,
                              outcount, datatype);
}

#pragma weak MPI_Unpack_external_c = PMPI_Unpack_external_c
extern "C" int PMPI_Unpack_external_c(const char* datarep, const void* inbuf, MPI_Count insize,
                                      MPI_Count* position, void* outbuf, MPI_Count outcount,
                                      MPI_Datatype datatype) {
  return unpack_external_body("MPI_Unpack_external_c", datarep, inbuf, insize, position, outbuf,
                              outcount, datatype);
}

#pragma weak MPI_Pack_external_size = PMPI_Pack_external_size
extern "C" int PMPI_Pack_external_size(const char* datarep, int incount, MPI_Datatype datatype,
                                       MPI_Aint* size) {
  return external_size_body("MPI_Pack_external_size", datarep, incount, datatype, size);
}

#pragma weak MPI_Pack_external_size_c = PMPI_Pack_external_size_c
extern "C" int PMPI_Pack_external_size_c(const char* datarep, MPI_Count incount,
                                         MPI_Datatype datatype, MPI_Count* size) {
  return external_size_body("MPI_Pack_external_size_c", datarep, incount, datatype, size);
}

}  // namespace weft::mpi
