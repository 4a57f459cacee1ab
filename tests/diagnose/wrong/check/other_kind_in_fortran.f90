! RUN: -n 2 --check
! SAYS: the types of a send and its receive differ
program other_kind
  use mpi_f08
  implicit none
  integer :: rank
  real :: single(2) = 0
  double precision :: double
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  ! HERE: rank 0 MPI_Send ... sends 2 MPI_REAL
  if (rank == 0) call MPI_Send(single, 2, MPI_REAL, 1, 0, MPI_COMM_WORLD)
  ! HERE: rank 1 MPI_Recv ... has room for 1 MPI_DOUBLE_PRECISION
  if (rank == 1) call MPI_Recv(double, 1, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  call MPI_Finalize()
end program
