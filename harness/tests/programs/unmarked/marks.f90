! Every mark, with both sizes of integer and with padded names. With an argument it skips.
program marks
    use, intrinsic :: iso_fortran_env, only: int64
    use memslope
    implicit none
    character(len=32) :: name
    integer(int64) :: step

    if (command_argument_count() > 0) call memslope_skip('no such device   ')
    do step = 1, memslope_begin(20_int64)
        name = 'padded'
        call memslope_phase(name)
        call memslope_gauge(name, int(step))
        call memslope_gauge('wide', step * 2_int64**33)
        call memslope_tick()
    end do
    print '(i0)', step - 1
end program
