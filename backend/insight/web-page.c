// An overview as one HTML page, with its charts as inline SVG and no script.
#include "overview.h"

#include "query/description.h"
#include "query/wording.h"
#include "study/scaling.h"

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
    "svg{width:100%;margin-top:.5em;overflow:visible}text{fill:currentColor;font-size:12px}";

// Charts count in whole points, which read the same in every locale.
enum { WIDTH = 900, HEIGHT = 180, AXIS = 40, FOOT = 20 };

// Every string among the arguments stays text.
G_GNUC_PRINTF(2, 3) static void put(FILE *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  fputs(markup, stream);
}

static void put_table(FILE *stream, const SondeListing *listing, guint most) {
  fputs("<table>", stream);
  for (guint row = 0; row <= MIN(listing->rows->len, most); row++) {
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

// The value `top` lies at the chart's upper edge.
static void begin_chart(FILE *stream, double top) {
  put(stream,
      "<svg viewBox=\"0 0 %d %d\" role=\"img\"><path d=\"M%d 0V%dH%d\" fill=\"none\" "
      "stroke=\"#888\"/><text x=\"%d\" y=\"10\" text-anchor=\"end\">%.4g</text>"
      "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">0</text>\n",
      AXIS + WIDTH, HEIGHT + FOOT, AXIS, HEIGHT, AXIS + WIDTH, AXIS - 6, top, AXIS - 6, HEIGHT);
}

static void put_tick(FILE *stream, long x, const char *anchor, const char *text) {
  put(stream, "<text x=\"%ld\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", AXIS + x,
      HEIGHT + FOOT - 4, anchor, text);
}

static SondeColour get_use_colour(guint column) {
  return sonde_activity_get_colour(SONDE_ACTIVITY_COMPUTING + column - SONDE_USE_COMPUTING);
}

static void put_use(FILE *stream, const SondeOverview *overview) {
  const SondeListing *use = overview->parts[SONDE_OVERVIEW_USE];
  for (guint column = SONDE_USE_COMPUTING; column < use->n_columns; column++)
    if (sonde_listing_shows(use, column))
      put_key(stream, _(use->columns[column].label), get_use_colour(column));
  begin_chart(stream, overview->n_threads);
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
         span_ns = 1e9 * overview->elapsed;
  for (int end = 0; end <= 1; end++) {
    g_autofree char *moment = sonde_format_moment(from_ns + end * span_ns, span_ns / 100);
    put_tick(stream, (long)end * WIDTH, end ? "end" : "start", moment);
  }
  fputs("</svg>\n", stream);
}

static void put_scaling(FILE *stream, const SondeListing *sizes, guint first, guint end) {
  double top = sonde_scaling_find_top(sizes, first, end);
  for (guint column = first; column < end; column++)
    if (sonde_listing_shows(sizes, column))
      put_key(stream, _(sizes->columns[column].label), sonde_scaling_get_colour(column));
  begin_chart(stream, first == SONDE_SCALING_SPEED_UP ? top : 100 * top);
  for (guint column = first; column < end; column++) {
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
    g_autofree char *size = sonde_listing_format(sizes, row, SONDE_SCALING_SIZE);
    put_tick(stream, lround(WIDTH * (row + 0.5) / sizes->rows->len), "middle", size);
  }
  fputs("</svg>\n", stream);
}

static void put_part(FILE *stream, const SondeOverview *overview, SondeOverviewPart part) {
  const SondeOverviewHeading *heading = &sonde_overview_headings[part];
  const SondeListing *listing = overview->parts[part];
  put(stream, "<h2>%s</h2><p class=\"dim\">%s</p>\n", _(heading->title),
      _(listing->rows->len ? heading->hint : heading->if_empty));
  if (part == SONDE_OVERVIEW_SCALING) {
    put_scaling(stream, listing, SONDE_SCALING_SPEED_UP, SONDE_SCALING_EFFICIENCY);
    put_scaling(stream, listing, SONDE_SCALING_EFFICIENCY, listing->n_columns);
  }
  if (part == SONDE_OVERVIEW_USE)
    put_use(stream, overview);
  else if (part == SONDE_OVERVIEW_FINDINGS)
    put_findings(stream, overview);
  else
    put_table(stream, listing, 2 * heading->n_first);
}

void sonde_overview_write_html(const SondeOverview *self, const SondeCosts *costs, FILE *stream) {
  const SondeDatabase *database = costs->tree->database;
  const SondeFacts *facts = sonde_database_get_facts(database);
  g_autofree char *title = sonde_dup_picture_title(costs, _("Overview")),
                  *size = sonde_describe_size(database);
  put(stream,
      "<!DOCTYPE html>\n<html><head><meta charset=\"utf-8\"/><meta name=\"viewport\" "
      "content=\"width=device-width\"/><title>%s</title>\n",
      title);
  fprintf(stream, "<style>%s</style></head><body>\n", style);
  put(stream, "<p class=\"dim\">%s · %s</p><h1>%s</h1>\n", title, size, self->verdict);
  for (guint i = 0; facts && i < facts->notes->len; i++)
    put(stream, "<article>⚠ %s</article>\n", (const char *)facts->notes->pdata[i]);
  for (SondeOverviewPart part = 0; part < SONDE_N_OVERVIEW_PARTS; part++)
    if (sonde_overview_has(self, part) || (part == SONDE_OVERVIEW_FINDINGS && self->parts[part]))
      put_part(stream, self, part);
  fputs("</body></html>\n", stream);
}
