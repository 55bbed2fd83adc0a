#include "command.h"
#include "table.h"

#include "query/wording.h"
#include "record/launch/totals.h"

#include <signal.h>
#include <stdio.h>

static char *format(double value, const char *unit) {
  if (!*unit)
    return g_strdup_printf("%'.0f", value);
  return *unit == 's' ? g_strdup_printf("%.3f s", value) : sonde_format_value(value, unit);
}

static void print_totals(const SondeTotals *totals) {
  gboolean is_job = totals->n_ranks > 1;
  g_autoptr(SondeTable) table = sonde_table_new(is_job ? "lrrrr" : "lr");
  const char *headings[] = {"", _("Min"), _("Mean"), _("Max"), _("Sum")};
  for (gsize i = 0; is_job && i < G_N_ELEMENTS(headings); i++)
    sonde_table_add(table, headings[i]);
  for (guint i = 0; i < totals->rows->len; i++) {
    const SondeTotal *total = &g_array_index(totals->rows, SondeTotal, i);
    sonde_table_add(table, total->name);
    if (is_job) {
      sonde_table_take(table, format(total->least, total->unit));
      sonde_table_take(table, format(total->sum / totals->n_ranks, total->unit));
      sonde_table_take(table, format(total->most, total->unit));
    }
    sonde_table_take(table, format(total->sum, total->unit));
  }
  if (is_job)
    sonde_say(_("Totals of %u ranks"), totals->n_ranks);
  else
    sonde_say(_("Totals"));
  sonde_table_print(table, 2, stderr);
  if (totals->is_scaled)
    sonde_say(_("Some counters took turns on the hardware, and their totals are scaled up"));
}

int sonde_command_stat(int argc, char **argv) {
  g_auto(GStrv) names = NULL;
  const GOptionEntry options[] = {{"event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &names,
                                   N_("Count this event too; may be repeated"), N_("EVENT")},
                                  {0}};
  const SondeSyntax syntax = {
      N_("[--] PROGRAM [ARGUMENT…]"),
      N_("Runs a program without sampling it, and prints its times, its peak memory and the "
         "totals\n"
         "of counters to stderr. Under a launcher, prints their spread over the ranks."),
      N_("Examples:\n"
         "  sonde stat -e instructions -e cycles ./app\n"
         "  mpirun -np 64 sonde stat ./app"),
      options, TRUE};
  if (!sonde_parse_options(&syntax, &argc, &argv) ||
      !sonde_check_word_count(argc, argv, 1, G_MAXINT, _("Name the program to run")))
    return SONDE_EXIT_USAGE;
  g_autoptr(GError) error = NULL;
  g_auto(SondeTotals) totals = {0};
  if (!sonde_count_totals(argv + 1, (const char *const *)names, &totals, &error))
    return sonde_fail(error,
                      error->domain == SONDE_PROGRAM_ERROR ? error->code : SONDE_EXIT_NOT_STARTED);
  signal(SIGPIPE, SIG_IGN);
  if (totals.trouble)
    sonde_say(_("%s. Each rank prints its own totals"), totals.trouble->message);
  if (totals.n_ranks)
    print_totals(&totals);
  sonde_program_exit_alike(totals.status);
}
