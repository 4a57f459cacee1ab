! The calls of fault tolerance, while every rank lives.
#include "binding.inc"
program recovery
  use checks
  implicit none
  HANDLE(MPI_Comm) :: shrunk
  HANDLE(MPI_Group) :: failed
  integer :: flag
  call start()
  call MPIX_Comm_shrink(MPI_COMM_WORLD, shrunk, ierror)
  call MPI_Comm_set_errhandler(shrunk, MPI_ERRORS_RETURN, ierror)
  if (me == 0) call MPIX_Comm_revoke(shrunk, ierror)
  call MPI_Barrier(shrunk, ierror)
  CHECK(ierror /= MPI_SUCCESS)
  flag = merge(6, 3, me == 0)
  call MPIX_Comm_agree(shrunk, flag, ierror)
  CHECK(ierror == MPI_SUCCESS .and. flag == 2)
  call MPIX_Comm_failure_ack(shrunk, ierror)
  call MPIX_Comm_failure_get_acked(shrunk, failed, ierror)
  CHECK(ierror == MPI_SUCCESS .and. failed == MPI_GROUP_EMPTY)
  call MPI_Comm_free(shrunk, ierror)
  call finish()
end program
