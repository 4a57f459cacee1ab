subroutine old_style()
  use mpi
  integer :: error, turn
  do turn = 1, 3
    call MPI_Barrier(MPI_COMM_WORLD, error)  ! site: first
    call MPI_Barrier(MPI_COMM_WORLD, error)  ! site: second
  end do
end subroutine

program profiled
  use mpi_f08
  integer :: numbers(5) = 0, turn
  call MPI_Init()
  call old_style()
  do turn = 1, 2
    call MPI_Bcast(numbers, 5, MPI_INTEGER, 0, MPI_COMM_WORLD)  ! site: broadcast
  end do
  call MPI_Finalize()
end program
