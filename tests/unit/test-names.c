#include "fixture.h"

#include "query/source.h"
#include "query/wording.h"
#include "struct/names.h"

static void assert_all(char *(*convert)(const char *), const char *const cases[][2], gsize count) {
  for (gsize i = 0; i < count; i++) {
    g_autofree char *got = convert(cases[i][0]);
    g_assert_cmpstr(got, ==, cases[i][1]);
  }
}

static void test_symbols(void) {
  static const char *const cases[][2] = {
      {"a", "a"},
      {"solve.cold", "solve"},
      {"solve.part.0.constprop.2", "solve"},
      {"main._omp_fn.1", "main._omp_fn.1"},
      {".omp_outlined.", ".omp_outlined."},
      {"memcpy@@GLIBC_2.14", "memcpy"},
      {"__stencil_MOD_relax", "stencil::relax"},
      {"_ZN7stencil5relaxERKSt6vectorIdSaIdEEi.isra.0",
       "stencil::relax(std::vector<double, std::allocator<double> > const&, int)"},
      {"_Z3maxIiET_S0_S0_", "max<int>(int, int)"},
      {"_Z4nameB5cxx11RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
       "name(std::string const&)"},
      {"_Znonsense", "_Znonsense"}};
  assert_all(sonde_name_from_symbol, cases, G_N_ELEMENTS(cases));
}

static void test_shortening(void) {
  static const char *const cases[][2] = {
      {"std::map<int, std::pair<a, b> >::find(int const&) const", "std::map<…>::find(…) const"},
      {"(anonymous namespace)::f()", "(anonymous namespace)::f()"},
      {"A::operator<<(int)", "A::operator<<(…)"},
      {"A::operator()(int)", "A::operator()(…)"},
      {"<omp barrier wait>", "<omp barrier wait>"}};
  assert_all(sonde_shorten_name, cases, G_N_ELEMENTS(cases));
}

static void test_values(void) {
  static const struct {
    double value;
    const char *unit, *text;
  } cases[] = {{0, "s", ""},
               {1.234, "s", "1.23 s"},
               {0.9999, "s", "1.00 s"},
               {0.0123, "s", "12.3 ms"},
               {4321, "s", "4321 s"},
               {37800, "s", "10.5 h"},
               {12, "", "12"},
               {999999, "B", "1.00 MB"},
               {1.5e10, "", "15.0 G"}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = sonde_format_value(cases[i].value, cases[i].unit);
    g_assert_cmpstr(text, ==, cases[i].text);
  }
}

static void test_located_source(void) {
  g_autoptr(SondeDatabase) database = fixture_build((const char *[]){"0 1 f :1", NULL});
  g_autoptr(SondeSourceFinder) finder = sonde_source_finder_new(database);
  sonde_source_finder_locate(finder, 1, "/home/me/project/src/app.c");
  g_auto(GStrv) candidates = sonde_source_finder_dup_candidates(finder, 1);
  g_assert_cmpstr(candidates[0], ==, "/home/me/project/src/app.c");
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/names/symbols", test_symbols);
  g_test_add_func("/names/shortening", test_shortening);
  g_test_add_func("/names/values", test_values);
  g_test_add_func("/names/located-source", test_located_source);
  return g_test_run();
}
