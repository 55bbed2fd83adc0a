#include "export.h"

static const char *const state_names[] = {"running", "waiting"};

typedef struct {
  const char *name, *file, *module; // "" where unknown.
  guint32 line;
} Place;

static Place get_place(const SondeCallTree *tree, const SondeStackFrame *frame) {
  const SondeScope *source = frame->line ? frame->line : frame->function;
  const char *file = sonde_database_get_file(tree->database, source->file)->path;
  const char *module = sonde_database_get_module(tree->database, frame->function->module);
  return (Place){frame->function->name, file ? file : "", module ? module : "",
                 frame->line ? frame->line->line : 0};
}

// Like "r0t0 r1t0": a rank and a thread each.
static char *list_threads(const SondeStackGroup *group) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < group->threads->len; i++) {
    const SondeProfile *thread = &g_array_index(group->threads, SondeProfile, i);
    g_string_append_printf(text, "%sr%" G_GINT64_FORMAT "t%" G_GINT64_FORMAT, i ? " " : "",
                           MAX(thread->rank, 0), MAX(thread->thread, 0));
  }
  return g_string_free(text, FALSE);
}

void sonde_export_stacks_csv(const SondeCallTree *tree, const GArray *groups, FILE *stream) {
  g_autoptr(SondeRecords) records =
      sonde_records_begin(stream, SONDE_RECORDS_CSV,
                          (const char *[]){"id", "parent", "depth", "kind", "name", "file", "line",
                                           "module", "state", "seconds", "count", "threads", NULL});
  gint64 id = 1;
  for (guint i = 0; i < groups->len; i++) {
    const SondeStackGroup *group = &g_array_index(groups, SondeStackGroup, i);
    g_autofree char *threads = list_threads(group);
    for (guint depth = 0; depth < group->frames->len; depth++, id++) {
      const SondeStackFrame *frame = &g_array_index(group->frames, SondeStackFrame, depth);
      Place place = get_place(tree, frame);
      sonde_records_add_integer(records, id);
      sonde_records_add_integer(records, depth ? id - 1 : -1);
      sonde_records_add_integer(records, depth);
      sonde_records_add_name(records, sonde_kind_get_name(frame->kind));
      sonde_records_add_name(records, place.name);
      sonde_records_add_name(records, place.file);
      sonde_records_add_integer(records, place.line ? (gint64)place.line : -1);
      sonde_records_add_name(records, place.module);
      sonde_records_add_name(records, state_names[group->state]);
      sonde_records_add_number(records, group->seconds);
      sonde_records_add_integer(records, group->threads->len);
      sonde_records_add_text(records, threads);
    }
  }
}

static JsonObject *describe_group(const SondeCallTree *tree, const SondeStackGroup *group) {
  JsonArray *threads = json_array_new(), *frames = json_array_new();
  for (guint i = 0; i < group->threads->len; i++) {
    const SondeProfile *thread = &g_array_index(group->threads, SondeProfile, i);
    JsonObject *item = json_object_new();
    json_object_set_int_member(item, "rank", MAX(thread->rank, 0));
    json_object_set_int_member(item, "thread", MAX(thread->thread, 0));
    json_array_add_object_element(threads, item);
  }
  for (guint i = 0; i < group->frames->len; i++) {
    const SondeStackFrame *frame = &g_array_index(group->frames, SondeStackFrame, i);
    Place place = get_place(tree, frame);
    JsonObject *item = json_object_new();
    json_object_set_string_member(item, "kind", sonde_kind_get_name(frame->kind));
    json_object_set_string_member(item, "name", place.name);
    json_object_set_string_member(item, "file", place.file);
    json_object_set_int_member(item, "line", place.line);
    json_object_set_string_member(item, "module", place.module);
    json_array_add_object_element(frames, item);
  }
  JsonObject *object = json_object_new();
  json_object_set_string_member(object, "state", state_names[group->state]);
  json_object_set_double_member(object, "seconds", group->seconds);
  json_object_set_array_member(object, "threads", threads);
  json_object_set_array_member(object, "frames", frames);
  return object;
}

void sonde_export_stacks_json(const SondeCallTree *tree, const GArray *groups, FILE *stream) {
  g_autoptr(JsonArray) list = json_array_new();
  for (guint i = 0; i < groups->len; i++)
    json_array_add_object_element(list,
                                  describe_group(tree, &g_array_index(groups, SondeStackGroup, i)));
  g_autoptr(JsonNode) node = json_node_init_array(json_node_alloc(), list);
  sonde_export_json_node(node, stream);
}
