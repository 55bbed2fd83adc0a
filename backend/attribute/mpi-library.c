#include "mpi-library.h"

#include "config.h"

#include <dlfcn.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const open_mpi_names[] = {"libmpi.so.40", "libmpi.so.20", "libmpi_ibm.so.3",
                                             NULL};
static const char *const mpich_names[] = {
    "libmpi.so.12",      "libmpich.so.12",     "libmpi.so.0", "libmpi_gnu.so.12",
    "libmpi_cray.so.12", "libmpi_intel.so.12", NULL};

// Adds the folders of libraries, each with its slash, of the installation that has `program`.
static void add_folders_beside(GPtrArray *folders, const char *program) {
  static const char *const names[] = {"lib", "lib64", "lib/release"};
  g_autofree char *real = program ? realpath(program, NULL) : NULL;
  g_autofree char *bin = real ? g_path_get_dirname(real) : NULL;
  for (gsize i = 0; bin && i < G_N_ELEMENTS(names); i++)
    g_ptr_array_add(folders, g_strdup_printf("%s/../%s/", bin, names[i]));
}

// Cray's MPI is in no folder that the loader searches, and its module names that in a variable.
static GPtrArray *list_folders(void) {
  GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *daemon = g_strdup_printf("/proc/%d/exe", getppid());
  g_autofree char *launcher = g_find_program_in_path("mpiexec");
  add_folders_beside(folders, daemon);
  add_folders_beside(folders, launcher);
  if (g_getenv("CRAY_MPICH_DIR"))
    g_ptr_array_add(folders, g_strconcat(g_getenv("CRAY_MPICH_DIR"), "/lib/", NULL));
  g_ptr_array_add(folders, g_strdup(""));
  return folders;
}

// Open MPI's own plug-ins need its symbols to be global.
static gboolean open_any(SondeMpiLibrary *self, const char *folder, const char *const *names) {
  for (; *names; names++) {
    g_autofree char *path = g_strconcat(folder, *names, NULL);
    if (!(self->handle = dlopen(path, RTLD_NOW | RTLD_GLOBAL)))
      continue;
    if (sonde_mpi_abi_identify(&self->abi, (SondeSymbolFinder *)dlsym, self->handle))
      return TRUE;
    dlclose(self->handle);
  }
  return FALSE;
}

// Open MPI starts only under its own launcher or PMIx. MPICH's family may be built for PMIx too.
gboolean sonde_mpi_library_open(SondeMpiLibrary *self, GError **error) {
  gboolean is_open_mpis = g_getenv("OMPI_COMM_WORLD_RANK") != NULL;
  gboolean allows_open_mpi =
      is_open_mpis || (g_getenv("PMIX_RANK") && !g_getenv("PMI_RANK")) || g_getenv("FLUX_JOB_ID");
  g_autoptr(GPtrArray) folders = list_folders();
  for (guint i = 0; SHARES_ANALYSIS && i < folders->len; i++)
    if ((allows_open_mpi && open_any(self, folders->pdata[i], open_mpi_names)) ||
        (!is_open_mpis && open_any(self, folders->pdata[i], mpich_names)))
      return TRUE;
  g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                      SHARES_ANALYSIS
                          ? _("The launcher’s MPI library is not beside it, nor in LD_LIBRARY_PATH")
                          : _("This Sonde was built without MPI"));
  return FALSE;
}
