! Sections with gaps of an array on a GPU, both where they are copied and where they are described.
program sections
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  interface
    type(c_ptr) function new_on_gpu(bytes) bind(c)
      import
      integer(c_size_t), value :: bytes
    end function
    subroutine copy_bytes(to, from, bytes) bind(c)
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
    end subroutine
  end interface
  integer(c_int), target, asynchronous :: expected(4, 6), found(4, 6)
  integer(c_int), pointer, asynchronous :: on_gpu(:, :)
  type(c_ptr) :: memory
  integer :: rank, i

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  expected = reshape([(70001 * i + rank, i = 1, 24)], [4, 6])
  memory = new_on_gpu(c_sizeof(expected))
  call c_f_pointer(memory, on_gpu, [4, 6])
  call copy_bytes(memory, c_loc(expected), c_sizeof(expected))
  call communicate(expected)
  call communicate(on_gpu)
  call copy_bytes(c_loc(found), memory, c_sizeof(found))
  if (any(found /= expected) .or. found(1, 1) /= 140003) call MPI_Abort(MPI_COMM_WORLD, 1)
  call MPI_Finalize()

contains

  subroutine communicate(array)
    integer(c_int), asynchronous :: array(:, :)
    type(MPI_Request) :: request

    call MPI_Allreduce(MPI_IN_PLACE, array(1:2, :), 12, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call MPI_Irecv(array(4, :), 6, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, request)
    call MPI_Send(array(3, :), 6, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
  end subroutine
end program
