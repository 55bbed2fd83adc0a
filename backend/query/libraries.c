#include "libraries.h"

#include "pattern.h"
#include "runtime-libraries.h"

typedef struct {
  GRegex *runtime, *system_folder, *io;
  gboolean is_packaged;
} Rules;

static GRegex *compile(const char *source) {
  return g_regex_new(source, G_REGEX_OPTIMIZE, 0, NULL);
}

// The libraries of a program that came with the system lie in the system's folders too.
static gboolean is_packaged(const SondeCallTree *tree) {
  for (guint32 id = 1; id < tree->n_scopes; id++) {
    const SondeScope *scope = &tree->scopes[id];
    if (scope->kind == SONDE_KIND_MODULE && scope->module && !strstr(scope->name, ".so") &&
        *scope->name != '[' &&
        !g_str_has_prefix(sonde_database_get_module(tree->database, scope->module), "/usr/bin/"))
      return FALSE;
  }
  return TRUE;
}

static SondeLibrary classify_module(const Rules *rules, const char *name, const char *path) {
  SondeRuntime runtime = sonde_find_runtime(name);
  if (runtime)
    return runtime == SONDE_RUNTIME_MPI    ? SONDE_LIBRARY_MPI
           : runtime == SONDE_RUNTIME_CUDA ? SONDE_LIBRARY_GPU
                                           : SONDE_LIBRARY_OPENMP;
  return sonde_pattern_matches(rules->runtime, name) ||
                 (!rules->is_packaged && sonde_pattern_matches(rules->system_folder, path))
             ? SONDE_LIBRARY_SYSTEM
             : SONDE_LIBRARY_NONE;
}

static SondeLibrary classify(const SondeCallTree *tree, const Rules *rules, const SondeScope *scope,
                             SondeLibrary outer) {
  if (scope->kind == SONDE_KIND_MODULE && scope->module)
    return classify_module(rules, scope->name,
                           sonde_database_get_module(tree->database, scope->module));
  if (scope->kind == SONDE_KIND_FILE && scope->file && outer == SONDE_LIBRARY_NONE) {
    const char *path = sonde_database_get_file(tree->database, scope->file)->path;
    return g_str_has_prefix(path, "/usr/include/") || strstr(path, "/include/c++/")
               ? SONDE_LIBRARY_SYSTEM
               : outer;
  }
  if (scope->kind != SONDE_KIND_FUNCTION)
    return outer;
  if (g_str_has_prefix(scope->name, SONDE_OPENMP_PREFIX))
    return SONDE_LIBRARY_OPENMP;
  if ((!scope->file && sonde_is_cuda_function(scope->name)) ||
      g_str_has_prefix(scope->name, "<gpu "))
    return SONDE_LIBRARY_GPU;
  // MPI may be linked statically.
  const char *name = scope->name + (g_ascii_toupper(*scope->name) == 'P');
  if (g_str_has_prefix(name, "MPI_"))
    return g_str_has_prefix(name, "MPI_File_") ? SONDE_LIBRARY_IO : SONDE_LIBRARY_MPI;
  return outer == SONDE_LIBRARY_SYSTEM && sonde_pattern_matches(rules->io, scope->name)
             ? SONDE_LIBRARY_IO
             : outer;
}

SondeLibrary *sonde_classify_scopes(const SondeCallTree *tree) {
  g_autoptr(GRegex) runtime = compile(
      "^(\\[|ld-|ld64|lib(c|m|dl|rt|pthread|mvec|gcc_s|stdc\\+\\+|c\\+\\+(abi)?|gfortran|quadmath|"
      "monitor|hpcrun|nvidia-[\\w-]+|amdhip64|hsa-runtime64|uc[mpst]|fabric|"
      "ibverbs|"
      "psm\\w*|hwloc|numa|event\\w*)[.-])");
  g_autoptr(GRegex) system_folder = compile("^(/usr)?/lib(64)?/");
  g_autoptr(GRegex) io =
      compile("^_*(GI_+)?(libc_|IO_(new_)?)?(p?(read|write)v?2?|f(read|write|open|close|flush|gets|"
              "puts|printf|scanf|sync|datasync)|"
              "printf|puts|open(at)?|close|gfortran_st_\\w+)(64)?(_unlocked|_nocancel|_chk)?($| )");
  Rules rules = {runtime, system_folder, io, is_packaged(tree)};
  SondeLibrary *libraries = g_new0(SondeLibrary, tree->n_scopes);
  for (guint32 id = 1; id < tree->n_scopes; id++)
    libraries[id] = classify(tree, &rules, &tree->scopes[id], libraries[tree->scopes[id].parent]);
  return libraries;
}
