#include "filter.h"

#include "libraries.h"
#include "pattern.h"
#include "saved.h"

#define KIND "Filter"

static const char *const hiding_names[] = {"self", "descendants", "both"};
static const char *const subject_names[] = {"name", "module"};

static void clear_filter(gpointer filter) {
  g_free(((SondeFilter *)filter)->pattern);
}

GArray *sonde_filters_new(void) {
  GArray *filters = g_array_new(FALSE, FALSE, sizeof(SondeFilter));
  g_array_set_clear_func(filters, clear_filter);
  return filters;
}

GArray *sonde_filters_copy(const GArray *filters) {
  GArray *copy = g_array_append_vals(sonde_filters_new(), filters->data, filters->len);
  for (guint i = 0; i < copy->len; i++)
    g_array_index(copy, SondeFilter, i).pattern =
        g_strdup(g_array_index(filters, SondeFilter, i).pattern);
  return copy;
}

GArray *sonde_filters_load(GError **error) {
  g_autoptr(GKeyFile) file = sonde_saved_load(NULL, error);
  if (!file)
    return NULL;
  GArray *filters = sonde_filters_new();
  g_auto(GStrv) groups = sonde_saved_list(file, KIND);
  for (char **group = groups; *group; group++) {
    SondeFilter filter = {sonde_saved_dup_text(file, *group, "pattern"),
                          (gboolean)sonde_saved_get_choice(file, *group, "by", subject_names,
                                                           G_N_ELEMENTS(subject_names)),
                          SONDE_HIDE_SELF + sonde_saved_get_choice(file, *group, "hide",
                                                                   hiding_names,
                                                                   G_N_ELEMENTS(hiding_names)),
                          TRUE};
    g_array_append_val(filters, filter);
  }
  return filters;
}

gboolean sonde_filters_save(const GArray *filters, GError **error) {
  g_autoptr(GKeyFile) file = sonde_saved_load(NULL, error);
  if (!file)
    return FALSE;
  sonde_saved_clear(file, KIND);
  for (guint i = 0; i < filters->len; i++) {
    const SondeFilter *filter = &g_array_index(filters, SondeFilter, i);
    g_autofree char *group = g_strdup_printf(KIND " %u", i + 1);
    g_key_file_set_string(file, group, "pattern", filter->pattern);
    g_key_file_set_string(file, group, "by", subject_names[filter->is_by_module]);
    g_key_file_set_string(file, group, "hide", hiding_names[filter->hiding - SONDE_HIDE_SELF]);
  }
  return sonde_saved_store(NULL, file, error);
}

gboolean sonde_filters_add(GArray *filters, const char *text, SondeHiding hiding, GError **error) {
  static const char prefix[] = "module:";
  text += strspn(text, " ");
  gboolean is_by_module =
      !g_ascii_strncasecmp(text, prefix, strlen(prefix)) && text[strlen(prefix)] != ':';
  text += is_by_module ? strlen(prefix) : 0;
  g_autoptr(GRegex) pattern = sonde_pattern_compile(text, SONDE_MATCH_NAME, error);
  if (pattern)
    g_array_append_vals(
        filters, &(SondeFilter){g_strstrip(g_utf8_make_valid(text, -1)), is_by_module, hiding}, 1);
  return pattern != NULL;
}

// A function's scope lies in a file's, and that in a module's, which is marked first.
static void mark_scopes(const SondeCallTree *tree, const SondeFilter *filter, const GRegex *pattern,
                        guint8 *hidings) {
  g_autofree gboolean *matches = g_new0(gboolean, tree->n_scopes);
  for (guint32 id = 1; id < tree->n_scopes; id++) {
    const SondeScope *scope = &tree->scopes[id];
    if (!filter->is_by_module)
      matches[id] = sonde_pattern_matches(pattern, scope->name);
    else if (scope->kind == SONDE_KIND_MODULE)
      matches[id] =
          scope->module && (sonde_pattern_matches(pattern, scope->name) ||
                            sonde_pattern_matches(
                                pattern, sonde_database_get_module(tree->database, scope->module)));
    else if (scope->kind == SONDE_KIND_FILE || scope->kind == SONDE_KIND_FUNCTION)
      matches[id] = matches[scope->parent];
    hidings[id] |= matches[id] ? filter->hiding : 0;
  }
}

static void mark_system(const SondeCallTree *tree, guint8 *hidings) {
  g_autofree SondeLibrary *libraries = sonde_classify_scopes(tree);
  for (guint32 id = 1; id < tree->n_scopes; id++)
    if (tree->scopes[id].kind == SONDE_KIND_FUNCTION && libraries[id] != SONDE_LIBRARY_NONE)
      hidings[id] |= SONDE_HIDE_SELF;
}

// What has become of a node of the whole tree. Both ids are of the new one.
typedef struct {
  guint32 bearer; // Of its cost.
  guint32 host;   // Of its children.
  guint8 hiding;
} Fate;

static guint8 find_hiding(const SondeNode *node, const Fate *fates, const guint8 *hidings) {
  if (fates[node->parent].hiding & SONDE_HIDE_DESCENDANTS)
    return SONDE_HIDE_BOTH;
  // Above an entry there is no row to bear its cost.
  if (node->kind == SONDE_KIND_ENTRY)
    return hidings[node->scope] & SONDE_HIDE_DESCENDANTS;
  gboolean is_part = !sonde_kind_is_function(node->kind);
  return hidings[node->scope] | (is_part ? fates[node->frame].hiding & SONDE_HIDE_SELF : 0);
}

static const SondeCallTree *remove_nodes(const SondeCallTree *whole, const guint8 *hidings) {
  g_autofree Fate *fates = g_new0(Fate, whole->n_nodes);
  SondeNode *nodes = g_new(SondeNode, whole->n_nodes);
  guint32 count = 1;
  nodes[0] = (SondeNode){.end = 1};
  for (guint32 id = 1; id < whole->n_nodes; id++) {
    SondeNode node = whole->nodes[id];
    guint32 origin = fates[sonde_call_tree_get_origin(whole, id)].bearer;
    fates[id] = (Fate){origin, fates[node.parent].host, find_hiding(&node, fates, hidings)};
    if (fates[id].hiding & SONDE_HIDE_SELF)
      continue;
    node.parent = fates[id].host;
    node.frame = node.frame == id ? count : nodes[node.parent].frame;
    node.site = sonde_kind_is_function(node.kind) && nodes[origin].kind == SONDE_KIND_LINE
                    ? nodes[origin].scope
                    : 0;
    node.end = count + 1;
    fates[id].bearer = fates[id].host = count;
    nodes[count++] = node;
  }
  guint32 *node_by_context = g_new(guint32, whole->n_contexts);
  for (guint i = 0; i < whole->n_contexts; i++)
    node_by_context[i] = fates[whole->node_by_context[i]].bearer;
  return sonde_call_tree_new_part(whole, g_renew(SondeNode, nodes, count), count, node_by_context);
}

const SondeCallTree *sonde_filter_call_tree(const SondeCallTree *whole, const GArray *filters,
                                            gboolean folds_system, GError **error) {
  g_autofree guint8 *hidings = g_new0(guint8, whole->n_scopes);
  gboolean hides = folds_system;
  if (folds_system)
    mark_system(whole, hidings);
  for (guint i = 0; filters && i < filters->len; i++) {
    const SondeFilter *filter = &g_array_index(filters, SondeFilter, i);
    if (filter->is_off)
      continue;
    g_autoptr(GRegex) pattern = sonde_pattern_compile(filter->pattern, SONDE_MATCH_NAME, error);
    if (!pattern)
      return NULL;
    mark_scopes(whole, filter, pattern, hidings);
    hides = TRUE;
  }
  return hides ? remove_nodes(whole, hidings) : sonde_call_tree_ref(whole);
}
