#include "export-timeline.h"

#include "spans.h"

#include <glib/gi18n.h>

// From `ns` after the run's start on, the thread is in `cell`. The last move is to a gap.
typedef void Move(gpointer data, double ns, SondeCell cell);

static void replay(const SondeScene *scene, guint profile, Move *move, gpointer data) {
  const SondeDatabase *database = scene->lens->tree->database;
  guint64 start_ns, end_ns = 0;
  sonde_database_get_time_range(database, &start_ns, &(guint64){0});
  SondeWaits waits = sonde_find_waits(database);
  SondeTraceLine line = sonde_database_get_trace_line(database, profile);
  guint64 from_ns = start_ns + (guint64)scene->viewport.from_ns,
          to_ns = start_ns + (guint64)scene->viewport.to_ns;
  for (guint64 i = MAX(sonde_trace_line_find(&line, from_ns), 1) - 1;
       i < line.length && line.elements[i].time_ns < to_ns; i++) {
    SondeTraceElement sample = sonde_trace_line_get(&line, i);
    guint64 begin_ns = MAX(sample.time_ns, from_ns),
            until_ns = MIN(sonde_trace_line_get_end(&line, i), to_ns);
    if (begin_ns >= until_ns || !sample.context)
      continue;
    if (end_ns && end_ns < begin_ns)
      move(data, (double)(end_ns - start_ns), 0);
    move(data, (double)(begin_ns - start_ns), sample.context * 2 + waits.by_metric[sample.metric]);
    end_ns = until_ns;
  }
  if (end_ns)
    move(data, (double)(end_ns - start_ns), 0);
}

typedef struct {
  const SondeLens *lens;
  SondeRecords *records;
  const SondeProfile *profile;
  SondeCell cell;
  double since_ns;
} Stay;

static void move_stay(gpointer data, double ns, SondeCell cell) {
  Stay *self = data;
  guint32 key = sonde_lens_get_key(self->lens, self->cell);
  if (key == sonde_lens_get_key(self->lens, cell) &&
      sonde_cell_is_waiting(cell) == sonde_cell_is_waiting(self->cell))
    return;
  if (self->cell) {
    sonde_records_add_profile(self->records, self->profile);
    sonde_records_add_number(self->records, self->since_ns / 1e9);
    sonde_records_add_number(self->records, ns / 1e9);
    sonde_records_add_name(self->records,
                           sonde_cell_is_waiting(self->cell) ? "waiting" : "running");
    sonde_records_add_name(self->records, sonde_lens_get_name(self->lens, key));
  }
  self->cell = cell;
  self->since_ns = ns;
}

static gboolean may_go_on(const SondeJob *job, guint done, guint total, FILE *stream) {
  return done < total && !ferror(stream) &&
         sonde_job_advance(job, _("Writing the timeline"), done, total, NULL);
}

void sonde_export_timeline(const SondeScene *scene, SondeRecordFormat format, const SondeJob *job,
                           FILE *stream) {
  g_autoptr(SondeRecords) records = sonde_records_begin(
      stream, format,
      (const char *[]){"rank", "thread", "gpu_stream", "start", "end", "state", "name", NULL});
  g_autoptr(GArray) rows = sonde_scene_list_profiles(scene);
  const SondeProfile *profiles = sonde_database_get_profiles(scene->lens->tree->database, NULL);
  for (guint i = 0; may_go_on(job, i, rows->len, stream); i++) {
    guint32 profile = g_array_index(rows, guint32, i);
    replay(scene, profile, move_stay, &(Stay){scene->lens, records, &profiles[profile]});
  }
}

typedef struct {
  SondeCallTree *tree;
  FILE *stream;
  char **names; // As JSON, by scope.
  long process, thread;
} Events;

static void write_event(const SondeSpan *span, gboolean is_closed, gpointer data) {
  const Events *self = data;
  guint64 ns = (guint64)(is_closed ? span->end : span->start);
  fprintf(self->stream,
          ",\n{\"ph\":\"%c\",\"pid\":%ld,\"tid\":%ld,\"ts\":%" G_GUINT64_FORMAT ".%03u",
          is_closed ? 'E' : 'B', self->process, self->thread, ns / 1000, (guint)(ns % 1000));
  if (!is_closed && !self->names[span->scope])
    self->names[span->scope] =
        sonde_quote_json(span->scope ? self->tree->scopes[span->scope].name : "<waiting>");
  if (!is_closed)
    fprintf(self->stream, ",\"name\":%s", self->names[span->scope]);
  fputs("}", self->stream);
}

static void move_spanner(gpointer spanner, double ns, SondeCell cell) {
  sonde_spanner_move(spanner, ns, cell);
}

// Perfetto takes thread ids to be unique, and id 0 for the kernel's idle task.
void sonde_export_trace_events(const SondeScene *scene, guint deepest, const SondeJob *job,
                               FILE *stream) {
  SondeCallTree *tree = scene->lens->tree;
  g_autoptr(GArray) rows = sonde_scene_list_profiles(scene);
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_set_size(names, (gint)tree->n_scopes);
  const SondeProfile *profiles = sonde_database_get_profiles(tree->database, NULL);
  long last_process = 0;
  for (guint i = 0; i < rows->len; i++)
    last_process = MAX(last_process, MAX(profiles[g_array_index(rows, guint32, i)].rank, 0) + 1);
  fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", stream);
  for (guint i = 0; may_go_on(job, i, rows->len, stream); i++) {
    const SondeProfile *who = &profiles[g_array_index(rows, guint32, i)];
    Events events = {tree, stream, (char **)names->pdata, MAX(who->rank, 0) + 1,
                     last_process + 1 + i};
    fprintf(
        stream,
        "%s\n{\"ph\":\"M\",\"pid\":%ld,\"name\":\"process_name\",\"args\":{\"name\":\"rank %ld\"}},"
        "\n{\"ph\":\"M\",\"pid\":%ld,\"tid\":%ld,\"name\":\"thread_name\",\"args\":{\"name\":\"%s "
        "%ld\"}}",
        i ? "," : "", events.process, events.process - 1, events.process, events.thread,
        who->gpu_stream >= 0 ? "GPU stream" : "thread",
        (long)MAX(who->gpu_stream >= 0 ? who->gpu_stream : who->thread, 0));
    SondeSpanner spanner = {tree, MIN(deepest, G_MAXUINT - 1) + 1, write_event, &events};
    replay(scene, g_array_index(rows, guint32, i), move_spanner, &spanner);
    sonde_spanner_finish(&spanner, scene->viewport.to_ns);
  }
  fputs("\n]}\n", stream);
}
