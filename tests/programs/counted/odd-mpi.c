// An MPI whose handles are small numbers, or with ENTRY as `main`, a program that uses it.
int MPI_Init(int *argc, char ***argv);
int MPI_Allreduce(const int *out, int *in, int count, int type, int operation, int comm);

#ifdef ENTRY
int ENTRY(int argc, char **argv) {
  int sum = 0;
  return MPI_Init(&argc, &argv) || MPI_Allreduce(&(int){42}, &sum, 1, 2, 3, 4) || sum != 42;
}
#else
int MPI_Init(int *argc, char ***argv) {
  return !argc || !argv;
}

int MPI_Allreduce(const int *out, int *in, int count, int type, int operation, int comm) {
  *in = *out;
  return count != 1 || type != 2 || operation != 3 || comm != 4;
}
#endif
