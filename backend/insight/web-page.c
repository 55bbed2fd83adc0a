// An overview as one HTML page, with its charts as inline SVG and no script.
#include "overview.h"

#include "query/description.h"
#include "query/wording.h"
#include "round-step.h"
#include "study/scaling.h"
#include "study/study.h"

#include <glib/gi18n.h>
#include <math.h>

static const char style[] =
    ":root{color-scheme:light dark}"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:62em;margin:2em auto;padding:0 1em}"
    "h1{font-size:1.5em;line-height:1.25}h2{font-size:1.1em;margin:1.8em 0 0}"
    "h3{font-size:1em;margin:0}p{margin:.3em 0}.dim,th{opacity:.65}"
    "table{border-collapse:collapse;width:100%;margin-top:.5em}"
    "td,th{padding:.3em .6em;text-align:left;border-bottom:1px solid #8884;overflow-wrap:anywhere}"
    ".n{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}"
    "article{border:1px solid #8884;border-radius:12px;padding:.8em 1em;margin-top:.6em}"
    "i{display:inline-block;width:.7em;height:.7em;margin:0 .4em 0 1em}"
    "figure{margin:.6em 0}.bar{display:flex;height:1.2em;border-radius:6px;overflow:hidden}"
    "svg{width:100%;margin:1em 0;overflow:visible}text{fill:currentColor;font-size:12px}";

// Charts count in whole points, which read the same in every locale.
enum { WIDTH = 900, HEIGHT = 180, AXIS = 44, FOOT = 22 };

// Every string among the arguments stays text.
G_GNUC_PRINTF(2, 3) static void put(FILE *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  fputs(markup, stream);
}

static void put_table(FILE *stream, const SondeListing *listing, guint count) {
  fputs("<table>", stream);
  for (guint row = 0; row <= count; row++) {
    fputs("<tr>", stream);
    for (guint column = 0; column < listing->n_columns; column++) {
      if (!sonde_listing_shows(listing, column))
        continue;
      g_autofree char *text = row ? sonde_listing_format(listing, row - 1, column)
                                  : g_strdup(_(listing->columns[column].label));
      const char *tag = row ? "td" : "th";
      put(stream, "<%s class=\"%s\">%s</%s>", tag, listing->columns[column].unit ? "n" : "t", text,
          tag);
    }
    fputs("</tr>\n", stream);
  }
  fputs("</table>\n", stream);
}

static void put_findings(FILE *stream, const SondeOverview *overview) {
  const SondeListing *findings = overview->parts[SONDE_OVERVIEW_FINDINGS];
  for (guint i = 0; i < findings->rows->len; i++) {
    const SondeListingRow *row = sonde_listing_get(findings, i);
    g_autofree char *saving = sonde_overview_dup_saving(overview, i),
                    *place = sonde_listing_format(findings, i, SONDE_FINDING_PLACE);
    put(stream, "<article><h3>%s</h3><p class=\"dim\">%s%s%s</p><p>%s</p><p>%s</p></article>\n",
        row->cells[SONDE_FINDING_TITLE].text, place, *place && *saving ? " · " : "", saving,
        row->cells[SONDE_FINDING_EVIDENCE].text, row->cells[SONDE_FINDING_ADVICE].text);
  }
}

static void put_key(FILE *stream, const char *label, SondeColour colour) {
  put(stream, "<i style=\"background:#%06x\"></i>%s", colour, label);
}

// The value `top` lies at the chart's upper edge. It is a count, or a number of percent.
static void begin_chart(FILE *stream, double top, const char *unit) {
  enum { MOST_STEPS = 5 };
  put(stream, "<svg viewBox=\"0 0 %d %d\" role=\"img\">\n", AXIS + WIDTH, HEIGHT + FOOT);
  double step = sonde_round_step(fmax(top / MOST_STEPS, 1));
  for (int i = 0; i <= MOST_STEPS && i * step <= top; i++) {
    long y = lround(HEIGHT * (1 - i * step / top));
    put(stream,
        "<path d=\"M%d %ldh%d\" stroke=\"#8884\"/><text x=\"%d\" y=\"%ld\" "
        "text-anchor=\"end\">%.0f%s</text>\n",
        AXIS, y, WIDTH, AXIS - 6, y + 4, i * step, unit);
  }
}

static void put_tick(FILE *stream, long x, const char *text) {
  put(stream, "<text x=\"%ld\" y=\"%d\" text-anchor=\"middle\">%s</text>\n", AXIS + x,
      HEIGHT + FOOT - 4, text);
}

static SondeColour get_use_colour(guint column) {
  return sonde_activity_get_colour(SONDE_ACTIVITY_COMPUTING + column - SONDE_USE_COMPUTING);
}

static void put_split(FILE *stream, const SondeListing *split) {
  fputs("<figure class=\"bar\">", stream);
  for (guint row = 0; row < split->rows->len; row++)
    put(stream, "<span title=\"%s\" style=\"flex:%ld;background:#%06x\"></span>",
        sonde_listing_get(split, row)->cells[SONDE_SPLIT_ACTIVITY].text,
        lround(1000 * sonde_listing_get(split, row)->cells[SONDE_SPLIT_SHARE].number),
        sonde_activity_get_colour(sonde_split_get_activity(split, row)));
  fputs("</figure>\n", stream);
}

static void put_use(FILE *stream, const SondeOverview *overview) {
  const SondeListing *use = overview->parts[SONDE_OVERVIEW_USE];
  for (guint column = SONDE_USE_COMPUTING; column < use->n_columns; column++)
    if (sonde_listing_shows(use, column))
      put_key(stream, _(use->columns[column].label), get_use_colour(column));
  begin_chart(stream, overview->n_threads, "");
  guint step = WIDTH / use->rows->len;
  for (guint row = 0; row < use->rows->len; row++) {
    double sum = 0;
    long bottom = HEIGHT;
    for (guint column = SONDE_USE_COMPUTING; column < use->n_columns; column++) {
      sum += sonde_listing_get(use, row)->cells[column].number;
      long top = lround(HEIGHT * (1 - sum / overview->n_threads));
      if (top < bottom)
        put(stream, "<rect x=\"%u\" y=\"%ld\" width=\"%u\" height=\"%ld\" fill=\"#%06x\"/>\n",
            AXIS + row * step, top, step - 1, bottom - top, get_use_colour(column));
      bottom = top;
    }
  }
  double from_ns = 1e9 * sonde_listing_get(use, 0)->cells[SONDE_USE_FROM].number,
         span_ns = 1e9 * overview->elapsed, step_ns = sonde_round_step(fmax(span_ns / 10, 1));
  for (gint64 i = (gint64)ceil(from_ns / step_ns); (double)i * step_ns <= from_ns + span_ns; i++) {
    g_autofree char *moment = i ? sonde_format_moment((double)i * step_ns, step_ns) : g_strdup("0");
    put_tick(stream, lround(WIDTH * ((double)i * step_ns - from_ns) / span_ns), moment);
  }
  fputs("</svg>\n", stream);
}

static void put_scaling(FILE *stream, const SondeListing *sizes, guint first, guint end) {
  double top = sonde_scaling_find_top(sizes, first, end);
  for (guint column = first; column < end; column++)
    if (sonde_listing_shows(sizes, column))
      put_key(stream, _(sizes->columns[column].label), sonde_scaling_get_colour(column));
  gboolean is_share = first != SONDE_SCALING_SPEED_UP;
  begin_chart(stream, is_share ? 100 * top : top, is_share ? "%" : "");
  for (guint column = end; column-- > first;) {
    if (!sonde_listing_shows(sizes, column))
      continue;
    put(stream, "<polyline fill=\"none\" stroke-width=\"2\" stroke=\"#%06x\" points=\"",
        sonde_scaling_get_colour(column));
    for (guint row = 0; row < sizes->rows->len; row++)
      put(stream, "%ld,%ld ", AXIS + lround(WIDTH * (row + 0.5) / sizes->rows->len),
          lround(HEIGHT * (1 - sonde_listing_get(sizes, row)->cells[column].number / top)));
    fputs("\"/>\n", stream);
  }
  for (guint row = 0; row < sizes->rows->len; row++) {
    g_autofree char *size = sonde_scaling_dup_size(sizes, row);
    put_tick(stream, lround(WIDTH * (row + 0.5) / sizes->rows->len), size);
  }
  fputs("</svg>\n", stream);
}

static void put_part(FILE *stream, const SondeOverview *overview, SondeOverviewPart part) {
  const SondeOverviewHeading *heading = &sonde_overview_headings[part];
  const SondeListing *listing = overview->parts[part];
  put(stream, "<h2>%s</h2><p class=\"dim\">%s</p>\n", _(heading->title),
      _(listing->rows->len ? heading->hint : heading->if_empty));
  if (part == SONDE_OVERVIEW_SPLIT)
    put_split(stream, listing);
  if (part == SONDE_OVERVIEW_SCALING) {
    put_scaling(stream, listing, SONDE_SCALING_SPEED_UP, SONDE_SCALING_EFFICIENCY);
    put_scaling(stream, listing, SONDE_SCALING_EFFICIENCY, listing->n_columns);
  }
  if (part == SONDE_OVERVIEW_USE)
    put_use(stream, overview);
  else if (part == SONDE_OVERVIEW_FINDINGS)
    put_findings(stream, overview);
  else
    put_table(stream, listing, sonde_overview_count_first(overview, part, 2));
}

void sonde_overview_write_html(const SondeOverview *self, const SondeCosts *costs, FILE *stream) {
  const SondeDatabase *database = costs->tree->database;
  const SondeFacts *facts = sonde_database_get_facts(database);
  g_autofree char *title = sonde_dup_picture_title(costs, _("Overview")),
                  *subject = sonde_study_get_kind(database) ? sonde_dup_printable(facts->command)
                                                            : sonde_describe_size(database);
  put(stream,
      "<!DOCTYPE html>\n<html><head><meta charset=\"utf-8\"/><meta name=\"viewport\" "
      "content=\"width=device-width\"/><title>%s</title>\n",
      title);
  fprintf(stream, "<style>%s</style></head><body>\n", style);
  put(stream, "<p class=\"dim\">%s · %s</p><h1>%s</h1>\n", title, subject, self->verdict);
  const GPtrArray *notes = sonde_database_get_notes(database);
  for (guint i = 0; i < notes->len; i++)
    put(stream, "<article>⚠ %s</article>\n", (const char *)notes->pdata[i]);
  for (SondeOverviewPart part = 0; part < SONDE_N_OVERVIEW_PARTS; part++)
    if (sonde_overview_has(self, part) || (part == SONDE_OVERVIEW_FINDINGS && self->parts[part]))
      put_part(stream, self, part);
  fputs("</body></html>\n", stream);
}
