! Known traffic through the old and the new Fortran interface, on two ranks.
module traffic
contains
  subroutine classic(peer)
    use mpi
    integer :: peer, error, requests(2)
    real(8) :: out(50), in(50)
    out = 1
    call mpi_irecv(in, 50, mpi_double_precision, peer, 0, mpi_comm_world, requests(1), error)
    call mpi_isend(out, 30, mpi_double_precision, peer, 0, mpi_comm_world, requests(2), error)
    call mpi_waitall(2, requests, mpi_statuses_ignore, error)
    call mpi_allreduce(mpi_in_place, out, 2, mpi_double_precision, mpi_sum, mpi_comm_world, error)
    if (out(1) /= 2 .or. in(30) /= 1) error stop
  end subroutine

  subroutine modern(peer)
    use mpi_f08
    integer :: peer, out(10), in(10)
    out = 3
    call mpi_sendrecv(out, 10, mpi_integer, peer, 0, in, 10, mpi_integer, peer, 0, mpi_comm_world, &
                      mpi_status_ignore)
    if (in(10) /= 3) error stop
  end subroutine
end module

program messages
  use mpi
  use traffic
  integer :: rank, error
  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call classic(1 - rank)
  call modern(1 - rank)
  call mpi_finalize(error)
end program
