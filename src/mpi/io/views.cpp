// Views, and the pointers into them.
#include "mpi/comm/checks.h"
#include "mpi/io/datareps.h"
#include "mpi/io/file_object.h"
#include "mpi/io/file_types.h"
#include "mpi/objects/info_object.h"

namespace weft::mpi {
namespace {

// Whether it is MPI_DISPLACEMENT_CURRENT.
bool checked_displacement(const FileObject& file, MPI_Offset disp) {
  const bool current = disp == MPI_DISPLACEMENT_CURRENT;
  if (file.mode().sequential && !current) {
    fail(ErrorClass::kArg, "disp is {}, but MPI_MODE_SEQUENTIAL needs MPI_DISPLACEMENT_CURRENT",
         disp);
  }
  if (!file.mode().sequential && disp < 0) {
    fail(ErrorClass::kArg, "disp is {}, but must not be negative{}", disp,
         current ? "\nMPI_DISPLACEMENT_CURRENT needs MPI_MODE_SEQUENTIAL." : "");
  }
  return current;
}

datatype::TypeRef checked_view_type(MPI_Datatype type, const char* argument,
                                    const io::Representation* representation) {
  checked_committed(type, argument);
  return type_in_file(checked_type(type), representation);
}

io::Whence checked_whence(int whence) {
  if (whence == MPI_SEEK_SET) return io::Whence::kSet;
  if (whence == MPI_SEEK_CUR) return io::Whence::kCurrent;
  if (whence == MPI_SEEK_END) return io::Whence::kEnd;
  fail(ErrorClass::kArg, "whence is {}, but must be MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END",
       whence);
}

template <typename Extent>
int type_extent_body(const char* call, MPI_File fh, MPI_Datatype datatype, Extent* extent) {
  return guarded_file(call, fh, [&](FileObject& file) {
    Extent& out = result(extent, "extent");
    out = type_in_file(checked_type(datatype), file.representation())->extent();
  });
}

}  // namespace

extern "C" int PMPI_File_set_view(MPI_File fh, MPI_Offset disp, MPI_Datatype etype,
                                  MPI_Datatype filetype, const char* datarep, MPI_Info info) {
  return guarded_file("MPI_File_set_view", fh, [&](FileObject& file) {
    io::NewView next;
    io::Failure failure = failure_of([&] {
      next.at_shared_pointer = checked_displacement(file, disp);
      next.representation = checked_datarep(checked_string(datarep, "datarep"));
      const auto element = checked_view_type(etype, "etype", next.representation);
      const auto tile = checked_view_type(filetype, "filetype", next.representation);
      next.view = io::View(disp, *element, *tile, file.mode().writable);
      next.hints = checked_hints(info).entries();
    });
    file.set_view(std::move(next), std::move(failure));
    file.etype = checked_type(etype).as_ingredient();
    file.filetype = checked_type(filetype).as_ingredient();
    file.datarep = datarep;
  });
}

#pragma weak MPI_File_get_view = PMPI_File_get_view
extern "C" int PMPI_File_get_view(MPI_File fh, MPI_Offset* disp, MPI_Datatype* etype,
                                  MPI_Datatype* filetype, char* datarep) {
  return guarded_file("MPI_File_get_view", fh, [&](FileObject& file) {
    MPI_Datatype& etype_out = result(etype, "etype");
    MPI_Datatype& filetype_out = result(filetype, "filetype");
    result(disp, "disp") = file.view().displacement();
    copy_text(file.datarep, &result(datarep, "datarep"), MPI_MAX_DATAREP_STRING);
    etype_out = handle_for(file.etype);
    filetype_out = handle_for(file.filetype);
  });
}

#pragma weak MPI_File_get_type_extent = PMPI_File_get_type_extent
extern "C" int PMPI_File_get_type_extent(MPI_File fh, MPI_Datatype datatype, MPI_Aint* extent) {
  return type_extent_body("MPI_File_get_type_extent", fh, datatype, extent);
}

#pragma weak MPI_File_get_type_extent_c = PMPI_File_get_type_extent_c
extern "C" int PMPI_File_get_type_extent_c(MPI_File fh, MPI_Datatype datatype, MPI_Count* extent) {
  return type_extent_body("MPI_File_get_type_extent_c", fh, datatype, extent);
}

#pragma weak MPI_File_get_byte_offset = PMPI_File_get_byte_offset
extern "C" int PMPI_File_get_byte_offset(MPI_File fh, MPI_Offset offset, MPI_Offset* disp) {
  return guarded_file("MPI_File_get_byte_offset", fh,
                      [&](FileObject& file) { result(disp, "disp") = file.byte_offset(offset); });
}

extern "C" int PMPI_File_seek(MPI_File fh, MPI_Offset offset, int whence) {
  return guarded_file("MPI_File_seek", fh,
                      [&](FileObject& file) { file.seek(offset, checked_whence(whence)); });
}

extern "C" int PMPI_File_seek_shared(MPI_File fh, MPI_Offset offset, int whence) {
  return guarded_file("MPI_File_seek_shared", fh, [&](FileObject& file) {
    io::Whence from{};
    io::Failure failure = failure_of([&] { from = checked_whence(whence); });
    file.seek_shared(offset, from, std::move(failure));
  });
}

#pragma weak MPI_File_get_position = PMPI_File_get_position
extern "C" int PMPI_File_get_position(MPI_File fh, MPI_Offset* offset) {
  return guarded_file("MPI_File_get_position", fh,
                      [&](FileObject& file) { result(offset, "offset") = file.own_offset(); });
}

#pragma weak MPI_File_get_position_shared = PMPI_File_get_position_shared
extern "C" int PMPI_File_get_position_shared(MPI_File fh, MPI_Offset* offset) {
  return guarded_file("MPI_File_get_position_shared", fh,
                      [&](FileObject& file) { result(offset, "offset") = file.shared_offset(); });
}

}  // namespace weft::mpi
