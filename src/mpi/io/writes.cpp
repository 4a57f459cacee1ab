// The calls that write to a file.
#include "mpi/io/access.h"

namespace weft::mpi {

extern "C" int PMPI_File_write_at(MPI_File fh, MPI_Offset offset, const void* buf, int count,
                                  MPI_Datatype datatype, MPI_Status* status) {
  return access_alone("MPI_File_write_at", fh, at_offset(offset), write_from(buf, count, datatype),
                      status);
}

extern "C" int PMPI_File_write_at_c(MPI_File fh, MPI_Offset offset, const void* buf,
                                    MPI_Count count, MPI_Datatype datatype, MPI_Status* status) {
  return access_alone("MPI_File_write_at_c", fh, at_offset(offset),
                      write_from(buf, count, datatype), status);
}

extern "C" int PMPI_File_iwrite_at(MPI_File fh, MPI_Offset offset, const void* buf, int count,
                                   MPI_Datatype datatype, MPI_Request* request) {
  return start_alone("MPI_File_iwrite_at", fh, at_offset(offset), write_from(buf, count, datatype),
                     request);
}

extern "C" int PMPI_File_iwrite_at_c(MPI_File fh, MPI_Offset offset, const void* buf,
                                     MPI_Count count, MPI_Datatype datatype, MPI_Request* request) {
  return start_alone("MPI_File_iwrite_at_c", fh, at_offset(offset),
                     write_from(buf, count, datatype), request);
}

extern "C" int PMPI_File_write_at_all(MPI_File fh, MPI_Offset offset, const void* buf, int count,
                                      MPI_Datatype datatype, MPI_Status* status) {
  return access_together("MPI_File_write_at_all", fh, at_offset(offset),
                         write_from(buf, count, datatype), status);
}

extern "C" int PMPI_File_write_at_all_c(MPI_File fh, MPI_Offset offset, const void* buf,
                                        MPI_Count count, MPI_Datatype datatype,
                                        MPI_Status* status) {
  return access_together("MPI_File_write_at_all_c", fh, at_offset(offset),
                         write_from(buf, count, datatype), status);
}

extern "C" int PMPI_File_iwrite_at_all(MPI_File fh, MPI_Offset offset, const void* buf, int count,
                                       MPI_Datatype datatype, MPI_Request* request) {
  return start_together("MPI_File_iwrite_at_all", fh, at_offset(offset),
                        write_from(buf, count, datatype), request);
}

extern "C" int PMPI_File_iwrite_at_all_c(MPI_File fh, MPI_Offset offset, const void* buf,
                                         MPI_Count count, MPI_Datatype datatype,
                                         MPI_Request* request) {
  return start_together("MPI_File_iwrite_at_all_c", fh, at_offset(offset),
                        write_from(buf, count, datatype), request);
}

extern "C" int PMPI_File_write_at_all_begin(MPI_File fh, MPI_Offset offset, const void* buf,
                                            int count, MPI_Datatype datatype) {
  return begin_split("MPI_File_write_at_all_begin", fh, at_offset(offset),
                     write_from(buf, count, datatype));
}

extern "C" int PMPI_File_write_at_all_begin_c(MPI_File fh, MPI_Offset offset, const void* buf,
                                              MPI_Count count, MPI_Datatype datatype) {
  return begin_split("MPI_File_write_at_all_begin_c", fh, at_offset(offset),
                     write_from(buf, count, datatype));
}

extern "C" int PMPI_File_write_at_all_end(MPI_File fh, const void* buf, MPI_Status* status) {
  return end_split("MPI_File_write_at_all_end", fh, buf, status);
}

extern "C" int PMPI_File_write(MPI_File fh, const void* buf, int count, MPI_Datatype datatype,
                               MPI_Status* status) {
  return access_alone("MPI_File_write", fh, kAtOwnPointer, write_from(buf, count, datatype),
                      status);
}

extern "C" int PMPI_File_write_c(MPI_File fh, const void* buf, MPI_Count count,
                                 MPI_Datatype datatype, MPI_Status* status) {
  return access_alone("MPI_File_write_c", fh, kAtOwnPointer, write_from(buf, count, datatype),
                      status);
}

extern "C" int PMPI_File_iwrite(MPI_File fh, const void* buf, int count, MPI_Datatype datatype,
                                MPI_Request* request) {
  return start_alone("MPI_File_iwrite", fh, kAtOwnPointer, write_from(buf, count, datatype),
                     request);
}

extern "C" int PMPI_File_iwrite_c(MPI_File fh, const void* buf, MPI_Count count,
                                  MPI_Datatype datatype, MPI_Request* request) {
  return start_alone("MPI_File_iwrite_c", fh, kAtOwnPointer, write_from(buf, count, datatype),
                     request);
}

extern "C" int PMPI_File_write_all(MPI_File fh, const void* buf, int count, MPI_Datatype datatype,
                                   MPI_Status* status) {
  return access_together("MPI_File_write_all", fh, kAtOwnPointer, write_from(buf, count, datatype),
                         status);
}

extern "C" int PMPI_File_write_all_c(MPI_File fh, const void* buf, MPI_Count count,
                                     MPI_Datatype datatype, MPI_Status* status) {
  return access_together("MPI_File_write_all_c", fh, kAtOwnPointer,
                         write_from(buf, count, datatype), status);
}

extern "C" int PMPI_File_iwrite_all(MPI_File fh, const void* buf, int count, MPI_Datatype datatype,
                                    MPI_Request* request) {
  return start_together("MPI_File_iwrite_all", fh, kAtOwnPointer, write_from(buf, count, datatype),
                        request);
}

extern "C" int PMPI_File_iwrite_all_c(MPI_File fh, const void* buf, MPI_Count count,
                                      MPI_Datatype datatype, MPI_Request* request) {
  return start_together("MPI_File_iwrite_all_c", fh, kAtOwnPointer,
                        write_from(buf, count, datatype), request);
}

extern "C" int PMPI_File_write_all_begin(MPI_File fh, const void* buf, int count,
                                         MPI_Datatype datatype) {
  return begin_split("MPI_File_write_all_begin", fh, kAtOwnPointer,
                     write_from(buf, count, datatype));
}

extern "C" int PMPI_File_write_all_begin_c(MPI_File fh, const void* buf, MPI_Count count,
                                           MPI_Datatype datatype) {
  return begin_split("MPI_File_write_all_begin_c", fh, kAtOwnPointer,
                     write_from(buf, count, datatype));
}

extern "C" int PMPI_File_write_all_end(MPI_File fh, const void* buf, MPI_Status* status) {
  return end_split("MPI_File_write_all_end", fh, buf, status);
}

extern "C" int PMPI_File_write_shared(MPI_File fh, const void* buf, int count,
                                      MPI_Datatype datatype, MPI_Status* status) {
  return access_alone("MPI_File_write_shared", fh, kAtSharedPointer,
                      write_from(buf, count, datatype), status);
}

extern "C" int PMPI_File_write_shared_c(MPI_File fh, const void* buf, MPI_Count count,
                                        MPI_Datatype datatype, MPI_Status* status) {
  return access_alone("MPI_File_write_shared_c", fh, kAtSharedPointer,
                      write_from(buf, count, datatype), status);
}

extern "C" int PMPI_File_iwrite_shared(MPI_File fh, const void* buf, int count,
                                       MPI_Datatype datatype, MPI_Request* request) {
  return start_alone("MPI_File_iwrite_shared", fh, kAtSharedPointer,
                     write_from(buf, count, datatype), request);
}

extern "C" int PMPI_File_iwrite_shared_c(MPI_File fh, const void* buf, MPI_Count count,
                                         MPI_Datatype datatype, MPI_Request* request) {
  return start_alone("MPI_File_iwrite_shared_c", fh, kAtSharedPointer,
                     write_from(buf, count, datatype), request);
}

extern "C" int PMPI_File_write_ordered(MPI_File fh, const void* buf, int count,
                                       MPI_Datatype datatype, MPI_Status* status) {
  return access_together("MPI_File_write_ordered", fh, kAtSharedPointer,
                         write_from(buf, count, datatype), status);
}

extern "C" int PMPI_File_write_ordered_c(MPI_File fh, const void* buf, MPI_Count count,
                                         MPI_Datatype datatype, MPI_Status* status) {
  return access_together("MPI_File_write_ordered_c", fh, kAtSharedPointer,
                         write_from(buf, count, datatype), status);
}

extern "C" int PMPI_File_write_ordered_begin(MPI_File fh, const void* buf, int count,
                                             MPI_Datatype datatype) {
  return begin_split("MPI_File_write_ordered_begin", fh, kAtSharedPointer,
                     write_from(buf, count, datatype));
}

extern "C" int PMPI_File_write_ordered_begin_c(MPI_File fh, const void* buf, MPI_Count count,
                                               MPI_Datatype datatype) {
  return begin_split("MPI_File_write_ordered_begin_c", fh, kAtSharedPointer,
                     write_from(buf, count, datatype));
}

extern "C" int PMPI_File_write_ordered_end(MPI_File fh, const void* buf, MPI_Status* status) {
  return end_split("MPI_File_write_ordered_end", fh, buf, status);
}

}  // namespace weft::mpi
