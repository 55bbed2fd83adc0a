#include "stacks.h"

#include "wording.h"

#include <glib/gi18n.h>

GArray *sonde_list_frames(const SondeCallTree *tree, guint32 id) {
  GArray *frames = g_array_new(FALSE, TRUE, sizeof(SondeStackFrame));
  guint depth = 0;
  for (guint32 at = tree->nodes[id].frame; at; at = sonde_call_tree_get_caller(tree, at))
    depth++;
  g_array_set_size(frames, depth);
  guint32 line = tree->nodes[id].kind == SONDE_KIND_LINE ? tree->nodes[id].scope : 0;
  for (guint32 at = tree->nodes[id].frame; at; at = sonde_call_tree_get_caller(tree, at)) {
    SondeStackFrame *frame = &g_array_index(frames, SondeStackFrame, --depth);
    frame->function = &tree->scopes[tree->nodes[at].scope];
    frame->line = line ? &tree->scopes[line] : NULL;
    frame->kind = tree->nodes[at].kind;
    frame->node = at;
    line = tree->nodes[at].site;
  }
  return frames;
}

static double measure_stay(SondeCallTree *tree, const SondeTraceLine *line, guint64 last,
                           guint64 until_ns) {
  guint32 node = tree->node_by_context[sonde_trace_line_get_context(line, last)];
  guint64 first = last;
  while (first && tree->node_by_context[sonde_trace_line_get_context(line, first - 1)] == node)
    first--;
  guint64 end_ns = MIN(line->elements[MIN(last + 1, line->length - 1)].time_ns, until_ns);
  return (double)(end_ns - line->elements[first].time_ns) / 1e9;
}

// The number of a line's elements up to its last sample before `until_ns`, or 0 if it has ended by
// then. In a gap a thread is where it was last seen, but a GPU's stream is nowhere.
static guint64 count_until(const SondeTraceLine *line, const SondeProfile *who, guint64 until_ns) {
  guint64 count = sonde_trace_line_find(line, until_ns);
  while (count && count < line->length && who->gpu_stream < 0 &&
         !sonde_trace_line_get_context(line, count - 1))
    count--;
  return count && sonde_trace_line_get_context(line, count - 1) ? count : 0;
}

static void clear_group(gpointer data) {
  SondeStackGroup *group = data;
  g_array_unref(group->threads);
  g_array_unref(group->frames);
}

static int compare_groups(gconstpointer a, gconstpointer b) {
  return (int)((const SondeStackGroup *)a)->threads->len -
         (int)((const SondeStackGroup *)b)->threads->len;
}

GArray *sonde_group_stacks(const SondeCallTree *tree, const SondeSelection *selection,
                           GError **error) {
  const SondeDatabase *database = tree->database;
  guint64 start_ns, until_ns;
  if (!sonde_database_has_trace(database) ||
      !sonde_database_get_time_range(database, &start_ns, &until_ns)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("“%s” has no trace, so it does not say where its threads stood"),
                sonde_database_get_folder(database));
    return NULL;
  }
  until_ns = selection && selection->has_time ? start_ns + selection->to_ns : G_MAXUINT64;
  g_autoptr(GArray) selected =
      sonde_selection_list_profiles(selection ? selection : &(SondeSelection){0}, database);
  const SondeProfile *profiles = sonde_database_get_profiles(database, NULL);
  SondeWaits waiting = sonde_find_waits(database);
  GArray *groups = g_array_new(FALSE, FALSE, sizeof(SondeStackGroup));
  g_array_set_clear_func(groups, clear_group);
  g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
  for (guint place = 0; place < selected->len; place++) {
    guint i = g_array_index(selected, guint32, place);
    SondeTraceLine line = sonde_database_get_trace_line(database, i);
    guint64 count = count_until(&line, &profiles[i], until_ns);
    if (!count)
      continue;
    SondeTraceElement element = sonde_trace_line_get(&line, count - 1);
    guint32 node = tree->node_by_context[element.context];
    gboolean waits = waiting.by_metric[element.metric];
    gpointer key = GSIZE_TO_POINTER((gsize)node * 2 + waits), index;
    if (!g_hash_table_lookup_extended(places, key, NULL, &index)) {
      g_hash_table_insert(places, key, index = GUINT_TO_POINTER(groups->len));
      SondeStackGroup group = {waits ? SONDE_STATE_WAITING : SONDE_STATE_RUNNING,
                               g_array_new(FALSE, FALSE, sizeof(SondeProfile)),
                               sonde_list_frames(tree, node), G_MAXDOUBLE};
      g_array_append_val(groups, group);
    }
    SondeStackGroup *group = &g_array_index(groups, SondeStackGroup, GPOINTER_TO_UINT(index));
    double seconds = measure_stay(tree, &line, count - 1, until_ns);
    g_array_append_vals(group->threads, &profiles[i], 1);
    group->seconds = MIN(group->seconds, seconds);
  }
  g_array_sort(groups, compare_groups);
  return groups;
}

static int compare_numbers(gconstpointer a, gconstpointer b) {
  gint64 x = *(const gint64 *)a, y = *(const gint64 *)b;
  return (x > y) - (x < y);
}

// Appends, as a SET, the values that the threads have in one field.
static void append_set(GString *text, const GArray *threads, gsize field, const char *one,
                       const char *several) {
  g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(gint64));
  for (guint i = 0; i < threads->len; i++) {
    gint64 number = G_STRUCT_MEMBER(gint64, &g_array_index(threads, SondeProfile, i), field);
    if (number >= 0)
      g_array_append_val(list, number);
  }
  if (!list->len)
    return;
  g_array_sort(list, compare_numbers);
  const gint64 *numbers = (const gint64 *)list->data;
  g_autoptr(GString) set = g_string_new(NULL);
  for (guint first = 0, last = 0; first < list->len; first = ++last) {
    while (last + 1 < list->len && numbers[last + 1] - numbers[last] <= 1)
      last++;
    g_string_append_printf(set, "%s%" G_GINT64_FORMAT, first ? "," : "", numbers[first]);
    if (numbers[last] > numbers[first])
      g_string_append_printf(set, "-%" G_GINT64_FORMAT, numbers[last]);
  }
  if (text->len)
    g_string_append(text, ", ");
  g_string_append_printf(text, numbers[0] == numbers[list->len - 1] ? one : several, set->str);
}

char *sonde_stack_group_describe_threads(const SondeStackGroup *group) {
  GString *text = g_string_new(NULL);
  append_set(text, group->threads, offsetof(SondeProfile, rank), _("rank %s"), _("ranks %s"));
  append_set(text, group->threads, offsetof(SondeProfile, thread), _("thread %s"), _("threads %s"));
  append_set(text, group->threads, offsetof(SondeProfile, gpu_stream), _("GPU stream %s"),
             _("GPU streams %s"));
  return g_string_free(text, FALSE);
}

char *sonde_stack_group_describe_state(const SondeStackGroup *group) {
  g_autofree char *stay = sonde_format_value(group->seconds, "s");
  if (group->state == SONDE_STATE_RUNNING)
    return g_strdup(_("running"));
  return *stay ? g_strdup_printf(_("waiting for %s"), stay) : g_strdup(_("waiting"));
}
