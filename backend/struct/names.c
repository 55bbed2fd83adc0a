#include "names.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

gboolean sonde_name_is_mangled(const char *symbol) {
  return g_str_has_prefix(symbol, "_Z") || g_str_has_prefix(symbol, "_R");
}

static char *demangle(const char *symbol) {
  static const char *const spellings[][2] = {
      {"[abi:cxx11]", ""},
      {"std::__cxx11::", "std::"},
      {"std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "std::string"}};
  char *plain = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
  GString *name = g_string_new(plain ? plain : symbol);
  free(plain);
  for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++)
    g_string_replace(name, spellings[i][0], spellings[i][1], 0);
  return g_string_free(name, FALSE);
}

static char *translate(const char *symbol) {
  if (sonde_name_is_mangled(symbol))
    return demangle(symbol);
  // gfortran's `__module_MOD_procedure`.
  const char *middle = g_str_has_prefix(symbol, "__") ? strstr(symbol + 2, "_MOD_") : NULL;
  if (middle)
    return g_strdup_printf("%.*s::%s", (int)(middle - symbol - 2), symbol + 2,
                           middle + strlen("_MOD_"));
  return g_strdup(symbol);
}

char *sonde_name_from_symbol(const char *symbol) {
  static const char *const copies[] = {"cold", "constprop", "isra",       "part",        "lto_priv",
                                       "llvm", "__uniq",    "localalias", "specialized", NULL};
  g_autofree char *unversioned = g_strndup(symbol, strcspn(symbol, "@"));
  g_auto(GStrv) parts = g_strsplit(unversioned, ".", -1);
  // Rust's older mangling has dots of its own.
  if (!parts[0] || !*parts[0] || strstr(unversioned, ".."))
    return translate(unversioned);
  g_autofree char *base = translate(parts[0]);
  GString *name = g_string_new(base);
  gboolean keeps_number = FALSE;
  for (char **part = parts + 1; *part; part++) {
    if (!g_ascii_isdigit(**part))
      keeps_number = !g_strv_contains(copies, *part);
    if (keeps_number)
      g_string_append_printf(name, ".%s", *part);
  }
  return g_string_free(name, FALSE);
}

gsize sonde_name_measure_hot_part(const char *symbol) {
  const char *cold = strstr(symbol, ".cold");
  const char *rest = cold ? cold + strlen(".cold") : NULL;
  return rest && !rest[strspn(rest, "." G_CSET_DIGITS)] ? (gsize)(cold - symbol) : 0;
}

gboolean sonde_name_never_returns(const char *symbol) {
  static const char *const names[] = {"abort",
                                      "exit",
                                      "_exit",
                                      "_Exit",
                                      "quick_exit",
                                      "pthread_exit",
                                      "err",
                                      "errx",
                                      "longjmp",
                                      "_longjmp",
                                      "siglongjmp",
                                      "__longjmp_chk",
                                      "__assert_fail",
                                      "__stack_chk_fail",
                                      "__chk_fail",
                                      "_Unwind_Resume",
                                      "__cxa_throw",
                                      "__cxa_rethrow",
                                      "__cxa_bad_cast",
                                      "__cxa_bad_typeid",
                                      "_ZSt9terminatev",
                                      NULL};
  static const char *const prefixes[] = {"__cxa_throw_", "_gfortran_runtime_error",
                                         "_gfortran_os_error", "_gfortran_stop_",
                                         "_gfortran_error_stop_"};
  for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(symbol, prefixes[i]))
      return TRUE;
  return g_strv_contains(names, symbol) ||
         (g_str_has_prefix(symbol, "_ZSt") && strstr(symbol, "__throw_"));
}

SondeOutlined sonde_name_classify_outlined(const char *name) {
  if (strstr(name, ".omp_task_entry"))
    return SONDE_OUTLINED_TASK;
  return strstr(name, "._omp_fn.") || strstr(name, ".omp_outlined") ? SONDE_OUTLINED_BODY
                                                                    : SONDE_NOT_OUTLINED;
}
