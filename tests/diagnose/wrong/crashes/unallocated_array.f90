! An array is used before it is allocated. gfortran's own handler runs too.
! UNLESS: address thread
! STATUS: 139
! SAYS: Program received signal SIGSEGV
program solver
  use mpi_f08
  implicit none
  real, allocatable, save :: cells(:)
  integer :: rank
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (rank == 1) call relax()
  call MPI_Finalize()
contains
  subroutine relax()
    ! HERE: weft: rank 1 on ... was killed by SIGSEGV
    ! HERE: in relax
    cells(rank) = 0.5
  end subroutine
end program
