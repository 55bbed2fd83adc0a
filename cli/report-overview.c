// The overview in a terminal, each of its parts as a view, and the whole as a web page.
#include "report.h"

#include "command.h"
#include "report-cells.h"

static void print_wrapped(const char *text, int indent) {
  enum { WIDTH = 96 };
  g_auto(GStrv) words = g_strsplit(text, " ", -1);
  glong used = 0;
  for (char **word = words; *word; word++) {
    glong length = g_utf8_strlen(*word, -1);
    if (used && used + 1 + length > WIDTH - indent) {
      putchar('\n');
      used = 0;
    }
    printf("%*s%s", used ? 1 : indent, "", *word);
    used += length + (used > 0);
  }
  putchar('\n');
}

static void print_findings(const SondeOverview *overview, guint most) {
  const SondeListing *findings = overview->parts[SONDE_OVERVIEW_FINDINGS];
  for (guint i = 0; i < MIN(findings->rows->len, most); i++) {
    g_autofree char *saving = sonde_overview_dup_saving(overview, i),
                    *place = sonde_listing_format(findings, i, SONDE_FINDING_PLACE),
                    *text = sonde_listing_format(findings, i, SONDE_FINDING_TEXT);
    printf("%3u. %s%s%s%s%s\n", i + 1,
           sonde_listing_get(findings, i)->cells[SONDE_FINDING_TITLE].text, *place ? ", " : "",
           place, *saving ? ": " : "", saving);
    print_wrapped(text, 5);
  }
}

static void print_part(const SondeOverview *overview, SondeOverviewPart part, guint most,
                       int indent) {
  if (!sonde_overview_has(overview, part))
    printf("%*s%s\n", indent, "", _(sonde_overview_headings[part].if_empty));
  else if (part == SONDE_OVERVIEW_FINDINGS)
    print_findings(overview, most);
  else
    sonde_print_listing(overview->parts[part], most, indent);
}

// Processor use is a picture, and the summary has a longer list of the functions.
void sonde_print_overview(const SondeOverview *overview) {
  putchar('\n');
  print_wrapped(overview->verdict, 0);
  for (SondeOverviewPart part = 0; part < SONDE_N_OVERVIEW_PARTS; part++)
    if (sonde_overview_has(overview, part) && part != SONDE_OVERVIEW_USE &&
        part != SONDE_OVERVIEW_FUNCTIONS) {
      printf("\n%s\n", _(sonde_overview_headings[part].title));
      print_part(overview, part, sonde_overview_count_first(overview, part, 1), 2);
    }
}

int sonde_report_overview(const SondeReport *report) {
  g_autoptr(SondeOverview) overview = sonde_overview_new(report->sheet, NULL);
  SondeOverviewPart part = (SondeOverviewPart)(report->request->view - SONDE_REPORT_OVERVIEW_PART);
  if (report->request->output == SONDE_OUTPUT_HTML) {
    sonde_overview_write_html(overview, report->sheet->costs, stdout);
  } else if (!overview->parts[part]) {
    sonde_say("%s", part < SONDE_OVERVIEW_TOTALS
                        ? _("This view is of one run, and this is a study.")
                        : _(sonde_overview_headings[part].if_empty));
    return SONDE_EXIT_FAILURE;
  } else if (report->request->output == SONDE_OUTPUT_TEXT) {
    print_part(overview, part, G_MAXUINT, 0);
  } else {
    sonde_listing_export(overview->parts[part], sonde_report_get_record_format(report), stdout);
  }
  return sonde_finish_output();
}
