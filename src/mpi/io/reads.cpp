// The calls that read from a file.
#include "mpi/io/access.h"

namespace weft::mpi {

extern "C" int PMPI_File_read_at(MPI_File fh, MPI_Offset offset, void* buf, int count,
                                 MPI_Datatype datatype, MPI_Status* status) {
  return access_alone("MPI_File_read_at", fh, at_offset(offset), read_into(buf, count, datatype),
                      status);
}

extern "C" int PMPI_File_read_at_c(MPI_File fh, MPI_Offset offset, void* buf, MPI_Count count,
                                   MPI_Datatype datatype, MPI_Status* status) {
  return access_alone("MPI_File_read_at_c", fh, at_offset(offset), read_into(buf, count, datatype),
                      status);
}

extern "C" int PMPI_File_iread_at(MPI_File fh, MPI_Offset offset, void* buf, int count,
                                  MPI_Datatype datatype, MPI_Request* request) {
  return start_alone("MPI_File_iread_at", fh, at_offset(offset), read_into(buf, count, datatype),
                     request);
}

extern "C" int PMPI_File_iread_at_c(MPI_File fh, MPI_Offset offset, void* buf, MPI_Count count,
                                    MPI_Datatype datatype, MPI_Request* request) {
  return start_alone("MPI_File_iread_at_c", fh, at_offset(offset), read_into(buf, count, datatype),
                     request);
}

extern "C" int PMPI_File_read_at_all(MPI_File fh, MPI_Offset offset, void* buf, int count,
                                     MPI_Datatype datatype, MPI_Status* status) {
  return access_together("MPI_File_read_at_all", fh, at_offset(offset),
                         read_into(buf, count, datatype), status);
}

extern "C" int PMPI_File_read_at_all_c(MPI_File fh, MPI_Offset offset, void* buf, MPI_Count count,
                                       MPI_Datatype datatype, MPI_Status* status) {
  return access_together("MPI_File_read_at_all_c", fh, at_offset(offset),
                         read_into(buf, count, datatype), status);
}

extern "C" int PMPI_File_iread_at_all(MPI_File fh, MPI_Offset offset, void* buf, int count,
                                      MPI_Datatype datatype, MPI_Request* request) {
  return start_together("MPI_File_iread_at_all", fh, at_offset(offset),
                        read_into(buf, count, datatype), request);
}

extern "C" int PMPI_File_iread_at_all_c(MPI_File fh, MPI_Offset offset, void* buf, MPI_Count count,
                                        MPI_Datatype datatype, MPI_Request* request) {
  return start_together("MPI_File_iread_at_all_c", fh, at_offset(offset),
                        read_into(buf, count, datatype), request);
}

extern "C" int PMPI_File_read_at_all_begin(MPI_File fh, MPI_Offset offset, void* buf, int count,
                                           MPI_Datatype datatype) {
  return begin_split("MPI_File_read_at_all_begin", fh, at_offset(offset),
                     read_into(buf, count, datatype));
}

extern "C" int PMPI_File_read_at_all_begin_c(MPI_File fh, MPI_Offset offset, void* buf,
                                             MPI_Count count, MPI_Datatype datatype) {
  return begin_split("MPI_File_read_at_all_begin_c", fh, at_offset(offset),
                     read_into(buf, count, datatype));
}

extern "C" int PMPI_File_read_at_all_end(MPI_File fh, void* buf, MPI_Status* status) {
  return end_split("MPI_File_read_at_all_end", fh, buf, status);
}

extern "C" int PMPI_File_read(MPI_File fh, void* buf, int count, MPI_Datatype datatype,
                              MPI_Status* status) {
  return access_alone("MPI_File_read", fh, kAtOwnPointer, read_into(buf, count, datatype), status);
}

extern "C" int PMPI_File_read_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype,
                                MPI_Status* status) {
  return access_alone("MPI_File_read_c", fh, kAtOwnPointer, read_into(buf, count, datatype),
                      status);
}

extern "C" int PMPI_File_iread(MPI_File fh, void* buf, int count, MPI_Datatype datatype,
                               MPI_Request* request) {
  return start_alone("MPI_File_iread", fh, kAtOwnPointer, read_into(buf, count, datatype), request);
}

extern "C" int PMPI_File_iread_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype,
                                 MPI_Request* request) {
  return start_alone("MPI_File_iread_c", fh, kAtOwnPointer, read_into(buf, count, datatype),
                     request);
}

extern "C" int PMPI_File_read_all(MPI_File fh, void* buf, int count, MPI_Datatype datatype,
                                  MPI_Status* status) {
  return access_together("MPI_File_read_all", fh, kAtOwnPointer, read_into(buf, count, datatype),
                         status);
}

extern "C" int PMPI_File_read_all_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype,
                                    MPI_Status* status) {
  return access_together("MPI_File_read_all_c", fh, kAtOwnPointer, read_into(buf, count, datatype),
                         status);
}

extern "C" int PMPI_File_iread_all(MPI_File fh, void* buf, int count, MPI_Datatype datatype,
                                   MPI_Request* request) {
  return start_together("MPI_File_iread_all", fh, kAtOwnPointer, read_into(buf, count, datatype),
                        request);
}

extern "C" int PMPI_File_iread_all_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype,
                                     MPI_Request* request) {
  return start_together("MPI_File_iread_all_c", fh, kAtOwnPointer, read_into(buf, count, datatype),
                        request);
}

extern "C" int PMPI_File_read_all_begin(MPI_File fh, void* buf, int count, MPI_Datatype datatype) {
  return begin_split("MPI_File_read_all_begin", fh, kAtOwnPointer, read_into(buf, count, datatype));
}

extern "C" int PMPI_File_read_all_begin_c(MPI_File fh, void* buf, MPI_Count count,
                                          MPI_Datatype datatype) {
  return begin_split("MPI_File_read_all_begin_c", fh, kAtOwnPointer,
                     read_into(buf, count, datatype));
}

extern "C" int PMPI_File_read_all_end(MPI_File fh, void* buf, MPI_Status* status) {
  return end_split("MPI_File_read_all_end", fh, buf, status);
}

extern "C" int PMPI_File_read_shared(MPI_File fh, void* buf, int count, MPI_Datatype datatype,
                                     MPI_Status* status) {
  return access_alone("MPI_File_read_shared", fh, kAtSharedPointer, read_into(buf, count, datatype),
                      status);
}

extern "C" int PMPI_File_read_shared_c(MPI_File fh, void* buf, MPI_Count count,
                                       MPI_Datatype datatype, MPI_Status* status) {
  return access_alone("MPI_File_read_shared_c", fh, kAtSharedPointer,
                      read_into(buf, count, datatype), status);
}

extern "C" int PMPI_File_iread_shared(MPI_File fh, void* buf, int count, MPI_Datatype datatype,
                                      MPI_Request* request) {
  return start_alone("MPI_File_iread_shared", fh, kAtSharedPointer, read_into(buf, count, datatype),
                     request);
}

extern "C" int PMPI_File_iread_shared_c(MPI_File fh, void* buf, MPI_Count count,
                                        MPI_Datatype datatype, MPI_Request* request) {
  return start_alone("MPI_File_iread_shared_c", fh, kAtSharedPointer,
                     read_into(buf, count, datatype), request);
}

extern "C" int PMPI_File_read_ordered(MPI_File fh, void* buf, int count, MPI_Datatype datatype,
                                      MPI_Status* status) {
  return access_together("MPI_File_read_ordered", fh, kAtSharedPointer,
                         read_into(buf, count, datatype), status);
}

extern "C" int PMPI_File_read_ordered_c(MPI_File fh, void* buf, MPI_Count count,
                                        MPI_Datatype datatype, MPI_Status* status) {
  return access_together("MPI_File_read_ordered_c", fh, kAtSharedPointer,
                         read_into(buf, count, datatype), status);
}

extern "C" int PMPI_File_read_ordered_begin(MPI_File fh, void* buf, int count,
                                            MPI_Datatype datatype) {
  return begin_split("MPI_File_read_ordered_begin", fh, kAtSharedPointer,
                     read_into(buf, count, datatype));
}

extern "C" int PMPI_File_read_ordered_begin_c(MPI_File fh, void* buf, MPI_Count count,
                                              MPI_Datatype datatype) {
  return begin_split("MPI_File_read_ordered_begin_c", fh, kAtSharedPointer,
                     read_into(buf, count, datatype));
}

extern "C" int PMPI_File_read_ordered_end(MPI_File fh, void* buf, MPI_Status* status) {
  return end_split("MPI_File_read_ordered_end", fh, buf, status);
}

}  // namespace weft::mpi
