! Marks that tell memslope where a Fortran program's loop is.
!
!     use memslope
!     do i = 1, memslope_begin(1000)
!         call read_one_file()
!         call memslope_tick()
!     end do
!
! Fortran 2008. Compile this file with the program; there is nothing to link. Without memslope the
! marks do nothing, except that memslope_skip stops. Trailing blanks are no part of a name.
module memslope
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: memslope_begin, memslope_tick, memslope_phase, memslope_gauge, memslope_skip

    ! The loop starts. Returns how many iterations to run: memslope's count, else the argument.
    interface memslope_begin
        module procedure begin_32, begin_64
    end interface

    ! Sets a counter of the program's own. It is read at every tick, and judged like any metric.
    interface memslope_gauge
        module procedure gauge_32, gauge_64
    end interface

    ! As in memslope.h, which says why the table comes from getenv.
    character(kind=c_char, len=*), parameter :: hooks_name = 'MEMSLOPE_HOOKS_V1' // c_null_char
    character(kind=c_char, len=*), parameter :: hooks_signature = &
        achar(127) // 'memslope hooks' // c_null_char

    type, bind(c) :: hook_table
        character(kind=c_char) :: signature(16)
        type(c_funptr) :: begin, tick, phase, gauge, skip
    end type

    abstract interface
        function begin_hook(iterations) bind(c)
            import :: c_long
            integer(c_long), value :: iterations
            integer(c_long) :: begin_hook
        end function

        subroutine tick_hook() bind(c)
        end subroutine

        subroutine text_hook(text) bind(c)
            import :: c_char
            character(kind=c_char), intent(in) :: text(*)
        end subroutine

        subroutine gauge_hook(name, level) bind(c)
            import :: c_char, c_long_long
            character(kind=c_char), intent(in) :: name(*)
            integer(c_long_long), value :: level
        end subroutine
    end interface

    interface
        function c_getenv(name) bind(c, name='getenv')
            import :: c_char, c_ptr
            character(kind=c_char), intent(in) :: name(*)
            type(c_ptr) :: c_getenv
        end function
    end interface

    ! The tracker keeps less than this of any text.
    integer, parameter :: text_size = 1024

    type(hook_table), pointer, save :: hooks => null()
    logical, save :: looked = .false.

contains

    ! Threads may race here: they all store the same answer.
    logical function measured()
        if (.not. looked) call find_hooks()
        measured = associated(hooks)
    end function

    subroutine find_hooks()
        type(hook_table), pointer :: table
        type(c_ptr) :: answer
        integer :: i

        answer = c_getenv(hooks_name)
        if (c_associated(answer)) then
            call c_f_pointer(answer, table)
            do i = 1, len(hooks_signature)
                if (table%signature(i) /= hooks_signature(i:i)) exit
            end do
            if (i > len(hooks_signature)) hooks => table
        end if
        looked = .true.
    end subroutine

    ! Into a fixed buffer: trim() and // would allocate, and a phase would be charged for it.
    subroutine to_c(text, buffer)
        character(len=*), intent(in) :: text
        character(kind=c_char, len=text_size), intent(out) :: buffer
        integer :: length

        length = min(len_trim(text), text_size - 1)
        buffer(:length) = text(:length)
        buffer(length + 1:length + 1) = c_null_char
    end subroutine

    function begin_64(iterations) result(granted)
        integer(c_int64_t), intent(in) :: iterations
        integer(c_int64_t) :: granted
        procedure(begin_hook), pointer :: hook

        granted = iterations
        if (.not. measured()) return
        call c_f_procpointer(hooks%begin, hook)
        granted = hook(int(iterations, c_long))
    end function

    function begin_32(iterations) result(granted)
        integer(c_int32_t), intent(in) :: iterations
        integer(c_int32_t) :: granted

        granted = int(min(begin_64(int(iterations, c_int64_t)), int(huge(granted), c_int64_t)), &
                      c_int32_t)
    end function

    ! One iteration is complete. Any one thread may call it.
    subroutine memslope_tick()
        procedure(tick_hook), pointer :: hook

        if (.not. measured()) return
        call c_f_procpointer(hooks%tick, hook)
        call hook()
    end subroutine

    subroutine pass_text(address, text)
        type(c_funptr), intent(in) :: address
        character(len=*), intent(in) :: text
        procedure(text_hook), pointer :: hook
        character(kind=c_char, len=text_size) :: buffer

        call to_c(text, buffer)
        call c_f_procpointer(address, hook)
        call hook(buffer)
    end subroutine

    ! What follows is reported under this name. Phases of one name are summed.
    subroutine memslope_phase(name)
        character(len=*), intent(in) :: name

        if (measured()) call pass_text(hooks%phase, name)
    end subroutine

    subroutine gauge_64(name, level)
        character(len=*), intent(in) :: name
        integer(c_int64_t), intent(in) :: level
        procedure(gauge_hook), pointer :: hook
        character(kind=c_char, len=text_size) :: buffer

        if (.not. measured()) return
        call to_c(name, buffer)
        call c_f_procpointer(hooks%gauge, hook)
        call hook(buffer, int(level, c_long_long))
    end subroutine

    subroutine gauge_32(name, level)
        character(len=*), intent(in) :: name
        integer(c_int32_t), intent(in) :: level

        call gauge_64(name, int(level, c_int64_t))
    end subroutine

    ! The test cannot run here: prints the reason and stops with status 77.
    subroutine memslope_skip(reason)
        use, intrinsic :: iso_fortran_env, only: error_unit
        character(len=*), intent(in) :: reason

        if (measured()) call pass_text(hooks%skip, reason)
        write (error_unit, '(2a)') 'skipped: ', trim(reason)
        flush (error_unit)
        stop 77
    end subroutine

end module
