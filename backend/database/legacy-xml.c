// Reads experiment.xml in one pass: its tables, its tree and its values.
#include "legacy-private.h"

#include "mapped-file.h"

#include <expat.h>
#include <glib/gi18n.h>
#include <math.h>

#if XML_MAJOR_VERSION == 2 && XML_MINOR_VERSION < 9
#define XML_GetCurrentLineNumber64 XML_GetCurrentLineNumber
#endif

typedef const char *const *Attributes;

typedef struct {
  SondeLegacy *legacy;
  XML_Parser parser;
  char *fault; // Why the parser was stopped.
  gboolean is_too_new, counts_inlined_in_frame, has_tree, in_tree;
  GHashTable *modules, *files; // From the XML's id to the builder's.
  GHashTable *procedures;      // To the name.
  GHashTable *functions;       // From "name module file" to the builder's id.
  GHashTable *values;          // From a metric's id to its array.
  GHashTable *metrics;         // By name.
  guint32 current;
} Reader;

static const char *get_text(Attributes attributes, const char *name, const char *otherwise) {
  for (; *attributes; attributes += 2)
    if (g_str_equal(attributes[0], name))
      return attributes[1];
  return otherwise;
}

static guint32 get_number(Attributes attributes, const char *name) {
  return (guint32)g_ascii_strtoull(get_text(attributes, name, ""), NULL, 10);
}

static gpointer get_key(Attributes attributes, const char *name) {
  return GUINT_TO_POINTER(get_number(attributes, name));
}

static guint32 look_up(GHashTable *table, Attributes attributes, const char *name) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(table, get_key(attributes, name)));
}

static void stop(Reader *self, const char *fault) {
  if (!self->fault)
    self->fault = g_strdup(fault);
  XML_StopParser(self->parser, XML_FALSE);
}

static void read_version(Reader *self, Attributes attributes) {
  double version = g_ascii_strtod(get_text(attributes, "version", ""), NULL);
  self->counts_inlined_in_frame = version > 2.15;
  self->is_too_new = version >= 3;
  if (version < 2 || self->is_too_new)
    stop(self, _("its version is not 2.0, 2.1 or 2.2"));
}

static void read_title(Reader *self, Attributes attributes) {
  if (!self->legacy->title)
    self->legacy->title = g_strdup(get_text(attributes, "n", ""));
}

static gboolean adds_up(const char *name) {
  static const char *const statistics[] = {":Mean", ":StdDev", ":CfVar",  ":Min",
                                           ":Max",  ":accum2", ":num-src"};
  for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++)
    if (g_str_has_suffix(name, statistics[i]))
      return FALSE;
  return TRUE;
}

static char *dup_metric_name(Attributes attributes, guint *side) {
  const char *name = get_text(attributes, "n", "");
  gboolean has_side = g_str_has_suffix(name, " (I)") || g_str_has_suffix(name, " (E)");
  *side = g_str_equal(get_text(attributes, "t", ""), "exclusive");
  return g_strndup(name, strlen(name) - (has_side ? strlen(" (I)") : 0));
}

static SondeLegacyMetric *add_metric(Reader *self, const char *name) {
  SondeLegacyMetric *metric = g_hash_table_lookup(self->metrics, name);
  if (metric)
    return metric;
  metric = g_new(SondeLegacyMetric, 1);
  *metric = (SondeLegacyMetric){g_strdup(name),
                                {g_array_new(FALSE, FALSE, sizeof(SondeLegacyValue)),
                                 g_array_new(FALSE, FALSE, sizeof(SondeLegacyValue))},
                                {-1, -1}};
  g_ptr_array_add(self->legacy->metrics, metric);
  g_hash_table_insert(self->metrics, metric->name, metric);
  return metric;
}

static void read_metric(Reader *self, Attributes attributes) {
  guint side;
  g_autofree char *name = dup_metric_name(attributes, &side);
  if (adds_up(name))
    g_hash_table_insert(self->values, get_key(attributes, "i"),
                        add_metric(self, name)->values[side]);
}

static void read_thread_metric(Reader *self, Attributes attributes) {
  guint side;
  g_autofree char *name = dup_metric_name(attributes, &side);
  g_autofree char *sum = g_strconcat(name, ":Sum", NULL);
  add_metric(self, g_hash_table_contains(self->metrics, sum) ? sum : name)->columns[side] =
      (gint)MIN(get_number(attributes, "db-id"), G_MAXINT);
}

static void read_trace_unit(Reader *self, Attributes attributes) {
  double unit = g_ascii_strtod(get_text(attributes, "u", ""), NULL);
  if (unit >= 1)
    self->legacy->trace_ticks_per_second = unit;
}

static void read_module(Reader *self, Attributes attributes) {
  guint32 id = sonde_builder_add_module(self->legacy->builder, get_text(attributes, "n", NULL));
  g_hash_table_insert(self->modules, get_key(attributes, "i"), GUINT_TO_POINTER(id));
}

// A copy lies under ./src at its original path. A name in brackets or tildes stands for no file.
static void read_file(Reader *self, Attributes attributes) {
  const char *name = get_text(attributes, "n", "");
  if (!*name || strchr("<[~", *name))
    return;
  gboolean is_copy = g_str_has_prefix(name, "./src/");
  guint32 id =
      sonde_builder_add_file(self->legacy->builder, name + (is_copy ? strlen("./src") : 0));
  g_hash_table_insert(self->files, get_key(attributes, "i"), GUINT_TO_POINTER(id));
  if (id >= self->legacy->copies->len) {
    g_ptr_array_set_size(self->legacy->copies, (gint)id + 1);
    self->legacy->copies->pdata[id] = is_copy ? g_strdup(name) : NULL;
  }
}

static void read_procedure(Reader *self, Attributes attributes) {
  g_hash_table_insert(self->procedures, get_key(attributes, "i"),
                      g_strdup(get_text(attributes, "n", "")));
}

static void read_value(Reader *self, Attributes attributes) {
  GArray *values = g_hash_table_lookup(self->values, get_key(attributes, "n"));
  if (!values)
    return;
  SondeLegacyValue value = {self->current, g_ascii_strtod(get_text(attributes, "v", ""), NULL)};
  if (isfinite(value.value) && value.value >= 0)
    g_array_append_val(values, value);
  else
    stop(self, _("a cost is negative or not a number"));
}

static guint32 add_lexical(const Reader *self, guint32 parent, SondeContextKind kind, guint32 file,
                           guint32 line) {
  if (kind == SONDE_CONTEXT_LINE && !(file && line))
    return parent;
  return sonde_builder_add_context(
      self->legacy->builder,
      &(SondeContext){.parent = parent, .kind = kind, .file = file, .line = file ? line : 0});
}

// The line of an inlined copy is that of its first instruction, so the first one seen stands for
// all.
static guint32 add_function(Reader *self, const SondeFunction *function) {
  char *key = g_strdup_printf("%u %u %s", function->module, function->file, function->name);
  guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(self->functions, key));
  if (!id)
    id = sonde_builder_add_function(self->legacy->builder, function);
  g_hash_table_insert(self->functions, key, GUINT_TO_POINTER(id));
  return id;
}

static guint32 add_entry(const Reader *self, const char *name) {
  SondeEntryType type = g_str_equal(name, "<program root>")  ? SONDE_ENTRY_MAIN_THREAD
                        : g_str_equal(name, "<thread root>") ? SONDE_ENTRY_APPLICATION_THREAD
                                                             : SONDE_ENTRY_UNKNOWN;
  return sonde_builder_add_entry(self->legacy->builder, type, name);
}

static guint32 add_context(Reader *self, const SondeLegacyElement *element, guint32 parent,
                           Attributes attributes) {
  guint32 line = get_number(attributes, "l");
  const char *name = g_hash_table_lookup(self->procedures, get_key(attributes, "n"));
  name = name ? name : get_text(attributes, "n", "");
  gboolean is_frame = element->kind == SONDE_LEGACY_FRAME;
  if (!parent && is_frame && *name == '<' && g_str_has_suffix(name, ">"))
    return add_entry(self, name);
  parent = parent ? parent : add_entry(self, "<program root>");
  // An inlined procedure without a name is the line of an inlined call.
  if (!is_frame && !(element->kind == SONDE_LEGACY_INLINED && *name))
    return add_lexical(self, parent,
                       element->kind == SONDE_LEGACY_LOOP ? SONDE_CONTEXT_LOOP : SONDE_CONTEXT_LINE,
                       element->file, line);
  SondeFunction function = {.name = *name ? name : "<unknown function>",
                            .module = look_up(self->modules, attributes, "lm"),
                            .file = element->file,
                            .line = element->file ? line : 0};
  return sonde_builder_add_context(
      self->legacy->builder,
      &(SondeContext){.parent = parent,
                      .relation = is_frame ? SONDE_RELATION_CALL : SONDE_RELATION_INLINED,
                      .function = add_function(self, &function)});
}

static void enter_element(Reader *self, SondeLegacyKind kind, Attributes attributes) {
  GArray *elements = self->legacy->elements;
  SondeLegacyElement parent = g_array_index(elements, SondeLegacyElement, self->current);
  gboolean has_exclusive = kind == SONDE_LEGACY_FRAME ||
                           (kind == SONDE_LEGACY_INLINED && !self->counts_inlined_in_frame);
  SondeLegacyElement element = {
      .parent = self->current,
      .frame = has_exclusive ? elements->len : parent.frame,
      .id = get_number(attributes, "i"),
      .file = get_text(attributes, "f", NULL) ? look_up(self->files, attributes, "f") : parent.file,
      .kind = kind};
  element.context = add_context(self, &element, parent.context, attributes);
  if (get_text(attributes, "it", NULL))
    g_hash_table_insert(self->legacy->context_by_trace_id, get_key(attributes, "it"),
                        GUINT_TO_POINTER(element.context));
  self->current = elements->len;
  g_array_append_val(elements, element);
}

static SondeLegacyKind find_kind(const char *tag) {
  static const char *const tags[] = {"", "PF", "Pr", "L", "C", "S"};
  SondeLegacyKind kind = SONDE_LEGACY_STATEMENT;
  while (kind != SONDE_LEGACY_ROOT && !g_str_equal(tag, tags[kind]))
    kind--;
  return kind;
}

static void on_start(void *data, const char *tag, const char **attributes) {
  static const struct {
    const char *tag;
    void (*read)(Reader *, Attributes);
  } headers[] = {{"HPCToolkitExperiment", read_version},
                 {"Header", read_title},
                 {"Metric", read_metric},
                 {"MetricDB", read_thread_metric},
                 {"TraceDB", read_trace_unit},
                 {"LoadModule", read_module},
                 {"File", read_file},
                 {"Procedure", read_procedure}};
  Reader *self = data;
  if (self->in_tree && g_str_equal(tag, "M"))
    read_value(self, attributes);
  else if (self->in_tree && find_kind(tag))
    enter_element(self, find_kind(tag), attributes);
  else if (!self->has_tree && g_str_equal(tag, "SecCallPathProfileData"))
    self->has_tree = self->in_tree = TRUE;
  for (gsize i = 0; !self->has_tree && i < G_N_ELEMENTS(headers); i++)
    if (g_str_equal(tag, headers[i].tag))
      headers[i].read(self, attributes);
}

static void on_end(void *data, const char *tag) {
  Reader *self = data;
  if (self->in_tree && find_kind(tag))
    self->current = g_array_index(self->legacy->elements, SondeLegacyElement, self->current).parent;
  else if (*tag == 'S' && g_str_equal(tag, "SecCallPathProfileData"))
    self->in_tree = FALSE;
}

static gboolean refuse(const Reader *self, const char *path, GError **error) {
  if (self->is_too_new)
    return sonde_set_prerelease(path, error);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _("“%s” is damaged in line %lu: %s"),
              path, (gulong)XML_GetCurrentLineNumber64(self->parser),
              self->fault ? self->fault : XML_ErrorString(XML_GetErrorCode(self->parser)));
  return FALSE;
}

static gboolean parse(Reader *self, const char *path, GError **error) {
  enum { STEP_BYTES = 1 << 18 };
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
  if (!file)
    return FALSE;
  const char *text = g_mapped_file_get_contents(file);
  gsize size = g_mapped_file_get_length(file);
  for (gsize at = 0; at < size; at += STEP_BYTES) {
    if (!sonde_job_advance(self->legacy->job, _("Reading experiment.xml"), at, size, error))
      return FALSE;
    if (!XML_Parse(self->parser, text + at, (int)MIN(size - at, STEP_BYTES), XML_FALSE))
      return refuse(self, path, error);
  }
  if (!XML_Parse(self->parser, "", 0, XML_TRUE))
    return refuse(self, path, error);
  if (!self->has_tree)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, _("“%s” holds no call path profile"),
                path);
  return self->has_tree;
}

gboolean sonde_legacy_read_xml(SondeLegacy *legacy, GError **error) {
  g_autofree char *path = g_build_filename(legacy->folder, SONDE_LEGACY_FILE, NULL);
  g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) procedures = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) metrics = g_hash_table_new(g_str_hash, g_str_equal);
  Reader reader = {.legacy = legacy,
                   .parser = XML_ParserCreate(NULL),
                   .modules = modules,
                   .files = files,
                   .procedures = procedures,
                   .functions = functions,
                   .values = values,
                   .metrics = metrics};
  XML_SetUserData(reader.parser, &reader);
  XML_SetElementHandler(reader.parser, on_start, on_end);
  gboolean ok = parse(&reader, path, error);
  XML_ParserFree(reader.parser);
  g_free(reader.fault);
  return ok;
}
