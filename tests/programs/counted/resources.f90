! Writes and reads a file of 80,000 bytes, and leaks 40,000.
module steps
contains
  subroutine store(values)
    real(8) :: values(:)
    open (10, file='values', access='stream', status='replace')
    write (10) values
    close (10)
  end subroutine

  subroutine fetch(values)
    real(8) :: values(:)
    open (10, file='values', access='stream', status='old')
    read (10) values
    close (10)
  end subroutine

  subroutine leak()
    real(8), pointer, volatile :: lost(:)
    allocate (lost(5000))
  end subroutine
end module

program resources
  use steps
  real(8), allocatable :: values(:)
  allocate (values(10000), source=1d0)
  call store(values)
  call fetch(values)
  call leak()
  deallocate (values)
end program
