! Leaves an attribute key in each iteration, which Open MPI's binding makes without the C call.
program keys
  use mpi
  implicit none
  interface
    subroutine tick() bind(c)
    end subroutine
  end interface
  integer :: error, key, i

  call MPI_Init(error)
  do i = 1, 300
    call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, key, &
                                0_MPI_ADDRESS_KIND, error)
    call tick()
  end do
  call MPI_Finalize(error)
end program
