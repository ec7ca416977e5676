! Each of Fortran's three MPI bindings frees one group and leaves another, and likewise a request.
subroutine with_header()
   implicit none
   include 'mpif.h'
   integer :: group, requests(2), error

   call MPI_Comm_group(MPI_COMM_WORLD, group, error)
   call MPI_Group_free(group, error)
   call MPI_Comm_group(MPI_COMM_WORLD, group, error)
   call MPI_Ibarrier(MPI_COMM_WORLD, requests(1), error)
   call MPI_Ibarrier(MPI_COMM_WORLD, requests(2), error)
   call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, error)
end subroutine

subroutine with_module()
   use mpi
   implicit none
   integer :: group, requests(2), error

   call MPI_Comm_group(MPI_COMM_WORLD, group, error)
   call MPI_Group_free(group, error)
   call MPI_Comm_group(MPI_COMM_WORLD, group, error)
   call MPI_Ibarrier(MPI_COMM_WORLD, requests(1), error)
   call MPI_Ibarrier(MPI_COMM_WORLD, requests(2), error)
   call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
end subroutine

subroutine with_f08()
   use mpi_f08
   implicit none
   type(MPI_Group) :: group
   type(MPI_Request) :: requests(2)

   call MPI_Comm_group(MPI_COMM_WORLD, group)
   call MPI_Group_free(group)
   call MPI_Comm_group(MPI_COMM_WORLD, group)
   call MPI_Ibarrier(MPI_COMM_WORLD, requests(1))
   call MPI_Ibarrier(MPI_COMM_WORLD, requests(2))
   call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE)
end subroutine

program bindings
   use mpi_f08
   implicit none
   interface
      subroutine tick() bind(C)
      end subroutine
   end interface
   integer :: step

   call MPI_Init()
   do step = 1, 300
      call with_header()
      call with_module()
      call with_f08()
      call tick()
   end do
   call MPI_Finalize()
end program
