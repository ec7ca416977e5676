! 300 reductions through one of MPI's Fortran bindings. Each step leaks 80 bytes.
program reduce
#ifdef F08
    use mpi_f08
#else
    use mpi
#endif
    implicit none
    integer, pointer :: lost(:)
    integer :: step, total, ierror

    call MPI_Init(ierror)
    do step = 1, 300
        allocate (lost(20))
        lost = step
        call MPI_Allreduce(lost(1), total, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, ierror)
        if (total /= step) error stop 1
    end do
    call MPI_Finalize(ierror)
end program
