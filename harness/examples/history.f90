! A time-step loop that keeps every step's residuals. With the argument "clean" it frees them.
!
!     gfortran -g memslope.f90 history.f90 -o history
!     memslope run -- ./history
program history
    use, intrinsic :: iso_fortran_env, only: real64
    use memslope
    implicit none

    type :: step_record
        real(real64) :: residuals(31)
        type(step_record), pointer :: previous
    end type

    type(step_record), pointer :: latest => null()
    character(len=16) :: mode
    integer :: step

    call get_command_argument(1, mode)
    do step = 1, memslope_begin(1000)
        call memslope_phase('solve')
        call record_step(step)
        call memslope_phase('output')
        if (mode == 'clean') deallocate (latest)
        call memslope_tick()
    end do

contains

    subroutine record_step(number)
        integer, intent(in) :: number
        type(step_record), pointer :: added

        allocate (added)
        added%residuals = 1.0_real64 / number
        added%previous => latest
        latest => added
    end subroutine

end program
