! STATUS: 35
! SAYS: deadlock: ranks 0 and 1 wait for each other
subroutine old_style()
  use mpi
  integer :: value, error
  ! HERE: rank 1 MPI_Recv(source=0, tag=7, MPI_COMM_WORLD) at ... in old_style
  call MPI_Recv(value, 1, MPI_INTEGER, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
end subroutine

program in_fortran
  use mpi_f08
  integer :: rank
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (rank == 1) call old_style()
  ! HERE: rank 0 MPI_Barrier(MPI_COMM_WORLD)
  call MPI_Barrier(MPI_COMM_WORLD)
  call MPI_Finalize()
end program
