#include "mpi-abi.h"

#include <dlfcn.h>
#include <string.h>

static const SondeMpiAbi open_mpi = {.kind = SONDE_ABI_OPEN_MPI,
                                     .handle_bytes = sizeof(void *),
                                     .status_bytes = sizeof(SondeOpenMpiStatus),
                                     .proc_null = -2,
                                     .root = -4,
                                     .thread_funneled = 1,
                                     .cartesian = 1,
                                     .graph = 2,
                                     .in_place = 1,
                                     .status_ignore = 0};

static const SondeMpiAbi mpich = {.kind = SONDE_ABI_MPICH,
                                  .handle_bytes = sizeof(int),
                                  .status_bytes = sizeof(SondeMpichStatus),
                                  .proc_null = -1,
                                  .root = -3,
                                  .thread_funneled = 1,
                                  .cartesian = 2,
                                  .graph = 1,
                                  .in_place = -1,
                                  .status_ignore = 1,
                                  .world = 0x44000000,
                                  .comm_null = 0x04000000,
                                  .no_op = 0x5800000e,
                                  .byte = 0x4c00010d};

static const SondeMpiAbi standard = {.kind = SONDE_ABI_STANDARD,
                                     .handle_bytes = sizeof(void *),
                                     .status_bytes = sizeof(SondeStandardStatus),
                                     .proc_null = -3,
                                     .root = -4,
                                     .thread_funneled = 1024,
                                     .cartesian = 211,
                                     .graph = 212,
                                     .in_place = 1,
                                     .status_ignore = 0,
                                     .world = 0x101,
                                     .comm_null = 0x100,
                                     .no_op = 0x3d,
                                     .byte = 0x247};

// A library of MPI 5 with an interface of its own gives the version -1.
static int get_standard_version(SondeSymbolFinder *find, const void *library) {
  int (*get_version)(int *, int *) = find(library, "PMPI_Abi_get_version");
  int major = -1;
  return get_version && get_version(&major, &(int){0}) == 0 ? major : -1;
}

// MPICH 4.2 and 4.3 have drafts of the standard's interface, under that one's name.
static bool is_of_mpichs_family(SondeSymbolFinder *find, const void *library) {
  static char version[8192];
  int (*get_version)(char *, int *) = find(library, "PMPI_Get_library_version");
  Dl_info file;
  return get_version && dladdr(get_version, &file) && !strstr(file.dli_fname, "libmpi_abi") &&
         get_version(version, &(int){0}) == 0 &&
         (strstr(version, "MPICH") || strstr(version, "MVAPICH") ||
          strstr(version, "Intel(R) MPI"));
}

// A program may have its own copy of one of Open MPI's objects, which is then the only one in use.
static SondeMpiHandle find_object(SondeSymbolFinder *find, const void *library, const char *name) {
  void *object = dlsym(RTLD_DEFAULT, name);
  return (SondeMpiHandle)(object ? object : find(library, name));
}

bool sonde_mpi_abi_identify(SondeMpiAbi *abi, SondeSymbolFinder *find, const void *library) {
  int version = get_standard_version(find, library);
  if (version >= 0) {
    *abi = standard;
    return version == 1;
  }
  if (!find(library, "ompi_mpi_comm_world")) {
    *abi = mpich;
    return is_of_mpichs_family(find, library);
  }
  *abi = open_mpi;
  abi->world = find_object(find, library, "ompi_mpi_comm_world");
  abi->comm_null = find_object(find, library, "ompi_mpi_comm_null");
  abi->no_op = find_object(find, library, "ompi_mpi_op_no_op");
  abi->byte = find_object(find, library, "ompi_mpi_byte");
  return true;
}
