! The place of an error is the program's, and not that of the bindings.
! STATUS: 4
program solver
  use mpi_f08
  implicit none
  integer :: cell = 0
  call MPI_Init()
  ! HERE: MPI_Send on MPI_COMM_WORLD failed at
  ! HERE: in solver
  call MPI_Send(cell, 1, MPI_INTEGER, 0, -7, MPI_COMM_WORLD)
  call MPI_Finalize()
end program
