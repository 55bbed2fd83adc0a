// The views of ranks, messages and files, and the job summary that joins them.
#include "report.h"

#include "command.h"
#include "query/balance.h"
#include "query/description.h"
#include "query/messages.h"
#include "query/tracks.h"
#include "query/traffic.h"
#include "query/wording.h"
#include "report-cells.h"

#include <math.h>

static gboolean measure_balance(const SondeReport *report, SondeBalance *balance) {
  g_autoptr(GError) error = NULL;
  if (!sonde_require_trace(report->whole->database, &error))
    return sonde_fail(error, FALSE);
  return sonde_balance_measure(balance, report->sheet->costs, NULL, NULL);
}

static void print_activities(const SondeBalance *balance) {
  const SondeListing *units = balance->units;
  g_autoptr(SondeTable) table = sonde_table_new("lrrrrl");
  const char *const heads[] = {"", _("Share"), _("Mean"), _("Least"), _("Most"), _("Most on")};
  for (gsize i = 0; i < G_N_ELEMENTS(heads); i++)
    sonde_table_add(table, heads[i]);
  double total = 0;
  for (guint column = SONDE_BALANCE_COMPUTING; column < units->n_columns; column++)
    total += sonde_listing_add_up(units, column);
  for (guint column = SONDE_BALANCE_COMPUTING; column < units->n_columns; column++) {
    double sum = sonde_listing_add_up(units, column);
    guint least = 0, most = 0;
    for (guint row = 0; row < units->rows->len; row++) {
      double seconds = sonde_listing_get(units, row)->cells[column].number;
      least = seconds < sonde_listing_get(units, least)->cells[column].number ? row : least;
      most = seconds > sonde_listing_get(units, most)->cells[column].number ? row : most;
    }
    if (sum == 0)
      continue;
    sonde_table_add(table, _(units->columns[column].label));
    sonde_table_take(table, sonde_format_percent(sum / total));
    sonde_table_take(table, sonde_format_value(sum / units->rows->len, "s"));
    sonde_table_take(table, sonde_listing_format(units, least, column));
    sonde_table_take(table, sonde_listing_format(units, most, column));
    sonde_table_take(table, sonde_balance_dup_label(balance, most, FALSE));
  }
  sonde_table_print(table, 2, stdout);
}

// Takes the listing.
static void print_section(const char *title, SondeListing *given, guint most) {
  g_autoptr(SondeListing) listing = given;
  if (!listing->rows->len)
    return;
  printf("\n%s\n", title);
  sonde_print_listing(listing, most, 2);
}

static void print_totals(const SondeSheet *sheet) {
  g_autoptr(GString) line = g_string_new(NULL);
  for (guint metric = 0; metric < sheet->costs->n_metrics; metric++) {
    const SondeMetric *info = &sheet->costs->metrics[metric];
    g_autofree char *name = sonde_dup_printable(info->name),
                    *total =
                        sonde_format_value(round(sonde_costs_get_total(sheet->costs, metric)), "B");
    if (g_str_equal(info->unit, "B") && *total)
      g_string_append_printf(line, "%s%s: %s", line->len ? "; " : "", name, total);
  }
  if (line->len)
    printf("%s\n", line->str);
}

static int print_job_summary(const SondeReport *report) {
  enum { MOST_SITES = 8, MOST_CAUSES = 3, MOST_FILES = 4 };
  const SondeCosts *costs = report->sheet->costs;
  g_auto(SondeBalance) balance = {0};
  if (!measure_balance(report, &balance))
    return SONDE_EXIT_FAILURE;
  sonde_report_print_title(report);
  print_totals(report->sheet);
  putchar('\n');
  sonde_print_listing(balance.efficiency, 1, 2);
  putchar('\n');
  print_activities(&balance);
  print_section(_("Who caused the wait"), sonde_list_wait_causes(costs), MOST_CAUSES);
  print_section(_("MPI calls"), sonde_list_mpi_sites(costs), MOST_SITES);
  print_section(_("Files"), sonde_list_files(costs), MOST_FILES);
  return sonde_finish_output();
}

static SondeListing *list_messages(const SondeCosts *costs) {
  double n_left_out;
  g_autoptr(GArray) messages =
      sonde_find_messages(costs->tree->database, costs->tree->trace, &costs->region, &n_left_out);
  g_autofree char *caveat = sonde_describe_kept_messages(messages->len, n_left_out);
  if (caveat)
    sonde_say("%s", caveat);
  return sonde_list_messages(costs->tree->database, messages);
}

static SondeListing *list_tracks(const SondeCosts *costs) {
  enum { N_STEPS = 50 };
  gboolean has_any = FALSE;
  for (guint column = SONDE_TRACK_READ; column <= SONDE_TRACK_HEAP; column++)
    has_any |= sonde_has_track(costs->tree->database, column);
  return sonde_list_tracks(costs->tree->database, has_any ? &costs->region : &(SondeRegion){0},
                           N_STEPS);
}

int sonde_report_parallel(const SondeReport *report) {
  static const char no_mpi[] = N_("There are no MPI calls here."),
                    no_messages[] = N_("There are no messages between ranks here."),
                    no_io[] = N_("There is no I/O here. Record with “-e io” to count it.");
  static const struct {
    SondeListing *(*list)(const SondeCosts *costs);
    const char *if_empty;
  } views[] = {
      [SONDE_REPORT_BALANCE] = {NULL, N_("There are no samples here.")},
      [SONDE_REPORT_CAUSES] = {sonde_list_wait_causes, N_("Nothing here has kept others waiting.")},
      [SONDE_REPORT_MPI] = {sonde_list_mpi_sites, no_mpi},
      [SONDE_REPORT_SIZES] = {sonde_list_message_sizes, no_messages},
      [SONDE_REPORT_MATRIX] = {sonde_list_pairs, no_messages},
      [SONDE_REPORT_MESSAGES] = {list_messages, no_messages},
      [SONDE_REPORT_FILES] = {sonde_list_files, no_io},
      [SONDE_REPORT_IO_SIZES] = {sonde_list_io_sizes, no_io},
      [SONDE_REPORT_TRACKS] = {list_tracks,
                               N_("Record with “-e io” or “-e memory” to see those over time.")}};
  SondeReportView view = report->request->view;
  gboolean is_text = report->request->output == SONDE_OUTPUT_TEXT;
  if (view == SONDE_REPORT_PARALLEL && is_text)
    return print_job_summary(report);
  g_auto(SondeBalance) balance = {0};
  if (!views[view].list && !measure_balance(report, &balance))
    return SONDE_EXIT_FAILURE;
  SondeListing **part = view == SONDE_REPORT_BALANCE ? &balance.units : &balance.efficiency;
  g_autoptr(SondeListing) listing =
      views[view].list ? views[view].list(report->sheet->costs) : g_steal_pointer(part);
  if (!is_text)
    sonde_listing_export(listing, sonde_report_get_record_format(report), stdout);
  else if (listing->rows->len)
    sonde_print_listing(listing, G_MAXUINT, 0);
  else
    puts(_(views[view].if_empty));
  return sonde_finish_output();
}
