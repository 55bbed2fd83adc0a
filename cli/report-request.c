#include "report-request.h"

#include "command.h"
#include "picture/picture.h"
#include "query/pattern.h"

#include <unistd.h>

static const char *const view_names[] = {
    "summary",  "functions", "top-down", "bottom-up", "flat",       "callers",   "callees",
    "flame",    "source",    "assembly", "by-rank",   "sorted",     "histogram", "timeline",
    "stacks",   "parallel",  "balance",  "causes",    "mpi",        "sizes",     "matrix",
    "messages", "files",     "io-sizes", "tracks",    "split",      "use",       "findings",
    "kernels",  "copies",    "hottest",  "loops",     "assessment", "totals",    "changes",
    "scaling",  "losses",    NULL};
static const char *const output_names[] = {"text", "csv",        "json", "folded", "png",
                                           "svg",  "trace-json", "html", NULL};

void sonde_report_request_clear(SondeReportRequest *self) {
  SondeReportWords *words = &self->words;
  char *strings[] = {words->view,   words->format,  words->ranks,      words->threads,
                     words->time,   words->depth,   words->threshold,  words->scope,
                     words->find,   words->flatten, words->statistics, words->across,
                     words->colour, words->size};
  for (gsize i = 0; i < G_N_ELEMENTS(strings); i++)
    g_free(strings[i]);
  g_strfreev(words->metrics);
  g_strfreev(words->formulas);
  for (gsize i = 0; i < G_N_ELEMENTS(words->hidden); i++)
    g_strfreev(words->hidden[i]);
  sonde_selection_clear(&self->selection);
  g_clear_pointer(&self->filters, g_array_unref);
  g_clear_pointer(&self->scope, g_regex_unref);
  g_clear_pointer(&self->find, g_regex_unref);
}

static gboolean parse_levels(const char *option, char *text, guint least, guint64 *count) {
  if (!text || g_ascii_string_to_unsigned(g_strstrip(text), 10, least, G_MAXUINT, count, NULL))
    return TRUE;
  sonde_say(_("%s needs a whole number of levels from %u up, and got “%s”"), option, least, text);
  return FALSE;
}

static gboolean parse_side(char *text, guint64 *side) {
  return g_ascii_string_to_unsigned(g_strstrip(text), 10, SONDE_LEAST_PICTURE_SIDE,
                                    SONDE_MOST_PICTURE_SIDE, side, NULL);
}

static gboolean parse_size(SondeReportRequest *self) {
  if (!self->words.size)
    return TRUE;
  g_auto(GStrv) sides = g_strsplit_set(self->words.size, "xX", 2);
  if (g_strv_length(sides) == 2 && parse_side(sides[0], &self->width) &&
      parse_side(sides[1], &self->height))
    return TRUE;
  sonde_say(_("--size needs WIDTHxHEIGHT, each from %u to %u, and got “%s”"),
            SONDE_LEAST_PICTURE_SIDE, SONDE_MOST_PICTURE_SIDE, self->words.size);
  return FALSE;
}

static gboolean parse_threshold(SondeReportRequest *self) {
  self->threshold = self->words.find ? 0 : 0.005;
  return sonde_parse_percentage("--threshold", self->words.threshold, 1, &self->threshold);
}

static gboolean parse_statistics(SondeReportRequest *self) {
  const char *names[SONDE_N_STATISTICS + 1];
  memcpy(names, sonde_statistic_names, sizeof names);
  names[0] = "all";
  g_auto(GStrv) items = g_strsplit(self->words.statistics ? self->words.statistics : "", ",", -1);
  for (char **item = items; *item; item++) {
    int statistic = sonde_choose("--statistics", *item, names);
    if (statistic < 0)
      return FALSE;
    self->statistics |= statistic ? 1u << statistic : ~0u;
  }
  return TRUE;
}

static gboolean can_write(SondeReportView view, SondeOutput output) {
  gboolean is_plot = view >= SONDE_REPORT_BY_RANK && view <= SONDE_REPORT_HISTOGRAM;
  if (output == SONDE_OUTPUT_PNG || output == SONDE_OUTPUT_SVG)
    return is_plot || view == SONDE_REPORT_FLAME || view == SONDE_REPORT_TIMELINE;
  if (output == SONDE_OUTPUT_HTML)
    return view == SONDE_REPORT_SUMMARY;
  if (output == SONDE_OUTPUT_FOLDED)
    return view == SONDE_REPORT_SUMMARY || view == SONDE_REPORT_TOP_DOWN ||
           view == SONDE_REPORT_FLAME;
  return output != SONDE_OUTPUT_TRACE_JSON || view == SONDE_REPORT_TIMELINE;
}

static gboolean parse_choices(SondeReportRequest *self) {
  const SondeReportWords *words = &self->words;
  int view, output, across, colour;
  if ((view = sonde_choose("--view", words->view, view_names)) < 0 ||
      (output = sonde_choose("--format", words->format, output_names)) < 0 ||
      (across = sonde_choose("--across", words->across,
                             (const char *[]){"ranks", "threads", NULL})) < 0 ||
      (colour = sonde_choose("--colour", words->colour,
                             (const char *[]){"function", "state", NULL})) < 0)
    return FALSE;
  self->view = !words->view && output == SONDE_OUTPUT_TRACE_JSON ? SONDE_REPORT_TIMELINE
                                                                 : (SondeReportView)view;
  self->output = output;
  self->across = across;
  self->is_by_state = colour;
  if (!can_write(self->view, self->output)) {
    sonde_say(_("The %s view cannot be written as %s. See “sonde report --help”"), view_names[view],
              output_names[output]);
    return FALSE;
  }
  if (output == SONDE_OUTPUT_PNG && isatty(STDOUT_FILENO)) {
    sonde_say(_("A terminal cannot show a PNG. Add “> picture.png”"));
    return FALSE;
  }
  return TRUE;
}

static gboolean parse_selection(SondeReportRequest *self, GError **error) {
  const SondeReportWords *words = &self->words;
  SondeSelection *selection = &self->selection;
  self->filters = sonde_filters_new();
  for (SondeHiding hiding = SONDE_HIDE_SELF; hiding <= SONDE_HIDE_BOTH; hiding++)
    for (char **text = words->hidden[hiding]; text && *text; text++)
      if (!sonde_filters_add(self->filters, *text, hiding, error))
        return FALSE;
  return (!words->ranks || (selection->ranks = sonde_set_parse(words->ranks, error))) &&
         (!words->threads || (selection->threads = sonde_set_parse(words->threads, error))) &&
         (!words->time || sonde_selection_parse_time(selection, words->time, error)) &&
         (!words->scope ||
          (self->scope = sonde_pattern_compile(words->scope, SONDE_MATCH_NAME, error))) &&
         (!words->find ||
          (self->find = sonde_pattern_compile(words->find, SONDE_MATCH_PART, error)));
}

static gboolean parse_words(SondeReportRequest *self) {
  g_autoptr(GError) error = NULL;
  if (!parse_selection(self, &error))
    return sonde_fail(error, FALSE);
  self->depth = G_MAXUINT;
  self->width = SONDE_USUAL_PICTURE_WIDTH;
  self->height = SONDE_USUAL_PICTURE_HEIGHT;
  return parse_choices(self) && parse_threshold(self) && parse_statistics(self) &&
         parse_size(self) &&
         parse_levels("--depth", self->words.depth, self->view != SONDE_REPORT_TIMELINE,
                      &self->depth) &&
         parse_levels("--flatten", self->words.flatten, 0, &self->flattening);
}

gboolean sonde_report_request_parse(SondeReportRequest *self, int *argc, char ***argv) {
  SondeReportWords *words = &self->words;
  const GOptionArg one = G_OPTION_ARG_FILENAME, many = G_OPTION_ARG_FILENAME_ARRAY;
  const GOptionEntry options[] = {
      {"view", 'v', 0, one, &words->view, N_("What to show; see below"), N_("VIEW")},
      {"format", 'f', 0, one, &words->format, N_("text (the default), csv, json, or see below"),
       N_("FORMAT")},
      {"ranks", 0, 0, one, &words->ranks, N_("Only these ranks"), N_("SET")},
      {"threads", 0, 0, one, &words->threads, N_("Only these threads of each rank"), N_("SET")},
      {"time", 0, 0, one, &words->time, N_("Only this part of the run"), N_("FROM:TO")},
      {"depth", 0, 0, one, &words->depth,
       N_("Only the top N levels of a tree; a timeline’s call depth"), N_("N")},
      {"metric", 'm', 0, many, &words->metrics,
       N_("Sort by this metric, and show it; may be repeated"), N_("NAME")},
      {"derive", 0, 0, many, &words->formulas,
       N_("Add a derived metric, or a preset by its name; may be repeated"), N_("NAME=FORMULA")},
      {"statistics", 0, 0, one, &words->statistics,
       N_("Add columns: all, or some of min,mean,max,deviation,imbalance"), N_("LIST")},
      {"across", 0, 0, one, &words->across,
       N_("Statistics and plots compare ranks (the default) or threads"), N_("UNITS")},
      {"scope", 's', 0, one, &words->scope, N_("Zoom in on this function or row"), N_("PATTERN")},
      {"flatten", 0, 0, one, &words->flatten, N_("Leave out the top N levels of a tree"), N_("N")},
      {"find", 0, 0, one, &words->find, N_("Only the rows that match, and those above them"),
       N_("PATTERN")},
      {"hot-path", 0, 0, G_OPTION_ARG_NONE, &self->follows_hot_path,
       N_("Only the rows of the hot path"), NULL},
      {"hide", 0, 0, many, &words->hidden[SONDE_HIDE_SELF],
       N_("Hide a scope, and keep its callees"), N_("PATTERN")},
      {"hide-descendants", 0, 0, many, &words->hidden[SONDE_HIDE_DESCENDANTS],
       N_("Hide all below a scope"), N_("PATTERN")},
      {"hide-both", 0, 0, many, &words->hidden[SONDE_HIDE_BOTH],
       N_("Hide a scope and all below it"), N_("PATTERN")},
      {"fold-system", 0, 0, G_OPTION_ARG_NONE, &self->folds_system,
       N_("Fold system libraries into their callers"), NULL},
      {"threshold", 0, 0, one, &words->threshold,
       N_("In text, leave out smaller rows (default: 0.5)"), N_("PERCENT")},
      {"colour", 0, 0, one, &words->colour,
       N_("Part a timeline by function (the default) or state"), N_("BY")},
      {"size", 0, 0, one, &words->size, N_("Of a picture (default: 1400x800)"), N_("WxH")},
      {0}};
  const SondeSyntax syntax = {
      N_("DIR"), N_("Prints where the time went in a run of Sonde’s or an HPCToolkit database."),
      N_("Views:\n"
         "  summary (the default)                the overview; also html\n"
         "  findings                             what to fix first\n"
         "  split, use, hottest, loops, assessment   the overview’s other parts\n"
         "  kernels, copies                      what a GPU did\n"
         "  totals, changes; scaling, losses     of a comparison; of a scaling study\n"
         "  functions, top-down, bottom-up, flat, stacks\n"
         "  callers, callees, source, assembly   of the dearest function, or of --scope\n"
         "  by-rank, sorted, histogram           of the total, or of --scope; also png, svg\n"
         "  flame                                also png, svg, folded\n"
         "  timeline                             also png, svg, trace-json\n"
         "  parallel                             a job’s efficiencies, on one screen\n"
         "  balance, causes                      each rank’s time; who caused the wait\n"
         "  mpi, sizes, matrix, messages         MPI by call site, size, pair and message\n"
         "  files, io-sizes, tracks              I/O by file and size; I/O and heap over time\n\n"
         "(I) is inclusive: a scope with all that it calls. (E) is exclusive: the scope alone.\n"
         "A SET reads like 0-3,8,16-63:4. Times are seconds from the start, or have a unit.\n"
         "A PATTERN is a name, may hold * and ?, or is a /regular expression/.\n"
         "To hide by module, write module:PATTERN.\n\n"
         "Examples:\n"
         "  sonde report app.sonde --view top-down --ranks 0 --time 250ms:2\n"
         "  sonde report app.sonde --view functions --format csv --derive "
         "'CPI=cycles/instructions'\n"
         "  sonde report app.sonde --view timeline --format png > timeline.png\n"
         "  sonde report hanging.sonde --view stacks"),
      options, FALSE};
  return sonde_parse_options(&syntax, argc, argv) &&
         sonde_check_word_count(*argc, *argv, 1, 1, _("Name the run to report on")) &&
         parse_words(self);
}
