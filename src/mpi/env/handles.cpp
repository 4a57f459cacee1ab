// Handles as integers, for Fortran and other languages. A handle that is not valid converts to an
// integer that is not, and is caught where it is used.
#include "mpi/abi.h"

namespace weft::mpi {

#pragma weak MPI_Comm_toint = PMPI_Comm_toint
extern "C" int PMPI_Comm_toint(MPI_Comm comm) { return abi::to_int(comm); }

#pragma weak MPI_Comm_fromint = PMPI_Comm_fromint
extern "C" MPI_Comm PMPI_Comm_fromint(int comm) { return abi::from_int<MPI_Comm>(comm); }

#pragma weak MPI_Errhandler_toint = PMPI_Errhandler_toint
extern "C" int PMPI_Errhandler_toint(MPI_Errhandler errhandler) { return abi::to_int(errhandler); }

#pragma weak MPI_Errhandler_fromint = PMPI_Errhandler_fromint
extern "C" MPI_Errhandler PMPI_Errhandler_fromint(int errhandler) {
  return abi::from_int<MPI_Errhandler>(errhandler);
}

#pragma weak MPI_File_toint = PMPI_File_toint
extern "C" int PMPI_File_toint(MPI_File file) { return abi::to_int(file); }

#pragma weak MPI_File_fromint = PMPI_File_fromint
extern "C" MPI_File PMPI_File_fromint(int file) { return abi::from_int<MPI_File>(file); }

#pragma weak MPI_Group_toint = PMPI_Group_toint
extern "C" int PMPI_Group_toint(MPI_Group group) { return abi::to_int(group); }

#pragma weak MPI_Group_fromint = PMPI_Group_fromint
extern "C" MPI_Group PMPI_Group_fromint(int group) { return abi::from_int<MPI_Group>(group); }

#pragma weak MPI_Info_toint = PMPI_Info_toint
extern "C" int PMPI_Info_toint(MPI_Info info) { return abi::to_int(info); }

#pragma weak MPI_Info_fromint = PMPI_Info_fromint
extern "C" MPI_Info PMPI_Info_fromint(int info) { return abi::from_int<MPI_Info>(info); }

#pragma weak MPI_Message_toint = PMPI_Message_toint
extern "C" int PMPI_Message_toint(MPI_Message message) { return abi::to_int(message); }

#pragma weak MPI_Message_fromint = PMPI_Message_fromint
extern "C" MPI_Message PMPI_Message_fromint(int message) {
  return abi::from_int<MPI_Message>(message);
}

#pragma weak MPI_Op_toint = PMPI_Op_toint
extern "C" int PMPI_Op_toint(MPI_Op op) { return abi::to_int(op); }

#pragma weak MPI_Op_fromint = PMPI_Op_fromint
extern "C" MPI_Op PMPI_Op_fromint(int op) { return abi::from_int<MPI_Op>(op); }

#pragma weak MPI_Request_toint = PMPI_Request_toint
extern "C" int PMPI_Request_toint(MPI_Request request) { return abi::to_int(request); }

#pragma weak MPI_Request_fromint = PMPI_Request_fromint
extern "C" MPI_Request PMPI_Request_fromint(int request) {
  return abi::from_int<MPI_Request>(request);
}

#pragma weak MPI_Session_toint = PMPI_Session_toint
extern "C" int PMPI_Session_toint(MPI_Session session) { return abi::to_int(session); }

#pragma weak MPI_Session_fromint = PMPI_Session_fromint
extern "C" MPI_Session PMPI_Session_fromint(int session) {
  return abi::from_int<MPI_Session>(session);
}

#pragma weak MPI_Type_toint = PMPI_Type_toint
extern "C" int PMPI_Type_toint(MPI_Datatype datatype) { return abi::to_int(datatype); }

#pragma weak MPI_Type_fromint = PMPI_Type_fromint
extern "C" MPI_Datatype PMPI_Type_fromint(int datatype) {
  return abi::from_int<MPI_Datatype>(datatype);
}

#pragma weak MPI_Win_toint = PMPI_Win_toint
extern "C" int PMPI_Win_toint(MPI_Win win) { return abi::to_int(win); }

#pragma weak MPI_Win_fromint = PMPI_Win_fromint
extern "C" MPI_Win PMPI_Win_fromint(int win) { return abi::from_int<MPI_Win>(win); }

}  // namespace weft::mpi
