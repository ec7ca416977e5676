! Saved and common variables, a file, and STOP. With an argument, it loses 80 bytes.
! With two, it does so for each line of its input and of a file that it leaves open.
program saved
#ifdef WITH_MPI
  use mpi
#endif
  implicit none
  integer :: runs = 0, total, error, unit
  real(8), pointer :: lost(:)
  common /sums/ total

#ifdef WITH_MPI
  call MPI_Init(error)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
#endif
  if (runs /= 0 .or. total /= 0) error stop 9
  runs = 1
  total = 1
  open (newunit=unit, file='/dev/null', iostat=error)
  close (unit)
  open (5, blank='null')
  open (6, encoding='UTF-8')
  write (0, *) 'started'
  if (command_argument_count() == 1) allocate (lost(10))
  if (command_argument_count() == 2) then
    open (10, file='input')
    do unit = 5, 10, 5
      do
        read (unit, *, iostat=error) total
        if (error /= 0) exit
        allocate (lost(10))
      end do
    end do
  end if
  print *, 'done'
#ifdef WITH_MPI
  call MPI_Finalize(error)
#endif
  stop
end program
