#include "palette.h"

#include "pattern.h"
#include "saved.h"

#define KIND "Colour"

// Middle tones, which stand out from both a light and a dark background, and from each other for
// the colour-blind too. Neighbours differ most, as a function whose colour is taken gets the next.
static const SondeColour tones[] = {0x6489fa, 0xea6a0c, 0x3cc4b0, 0x9a17ab, 0xe8d10c, 0x2c7976,
                                    0xca171b, 0xadbb6b, 0x883ff3, 0x789c60, 0x66e0ff, 0xbb63bb};
enum { N_TONES = G_N_ELEMENTS(tones), ENTRY_SLOT = N_TONES + 1, ENTRY_COLOUR = 0x7f8c9b };

static void clear_rule(gpointer rule) {
  g_free(((SondeColourRule *)rule)->pattern);
}

GArray *sonde_colour_rules_new(void) {
  GArray *rules = g_array_new(FALSE, FALSE, sizeof(SondeColourRule));
  g_array_set_clear_func(rules, clear_rule);
  return rules;
}

GArray *sonde_colour_rules_load(GError **error) {
  g_autoptr(GKeyFile) file = sonde_saved_load(NULL, error);
  if (!file)
    return NULL;
  GArray *rules = sonde_colour_rules_new();
  g_auto(GStrv) groups = sonde_saved_list(file, KIND);
  for (char **group = groups; *group; group++) {
    g_autofree char *text = sonde_saved_dup_text(file, *group, "colour");
    SondeColourRule rule = {sonde_saved_dup_text(file, *group, "pattern"),
                            g_ascii_strtoull(text + (*text == '#'), NULL, 16) & 0xffffff};
    g_array_append_val(rules, rule);
  }
  return rules;
}

gboolean sonde_colour_rules_save(const GArray *rules, GError **error) {
  g_autoptr(GKeyFile) file = sonde_saved_load(NULL, error);
  if (!file)
    return FALSE;
  sonde_saved_clear(file, KIND);
  for (guint i = 0; i < rules->len; i++) {
    const SondeColourRule *rule = &g_array_index(rules, SondeColourRule, i);
    g_autofree char *group = g_strdup_printf(KIND " %u", i + 1),
                    *colour = g_strdup_printf("#%06x", rule->colour);
    g_key_file_set_string(file, group, "pattern", rule->pattern);
    g_key_file_set_string(file, group, "colour", colour);
  }
  return sonde_saved_store(NULL, file, error);
}

static guint hash_name(const char *name) {
  return (g_str_hash(name) * 0x9e3779b1u >> 16) % N_TONES;
}

static gboolean is_prominent(const SondeCosts *costs, guint32 node) {
  for (guint metric = 0; metric < costs->n_metrics; metric++)
    if (sonde_costs_get(costs, node)[sonde_column(metric, SONDE_INCLUSIVE)] >
        0.005 * sonde_costs_get_total(costs, metric))
      return TRUE;
  return FALSE;
}

typedef struct {
  guint32 node, depth;
  double cost;
} Prominent;

static int compare_prominent(gconstpointer a, gconstpointer b) {
  const Prominent *x = a, *y = b;
  return (x->cost < y->cost) - (x->cost > y->cost);
}

static GArray *list_prominent(const SondeCosts *costs) {
  const SondeNode *nodes = costs->tree->nodes;
  GArray *list = g_array_new(FALSE, FALSE, sizeof(Prominent));
  g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint32 id = 1; id < costs->tree->n_nodes;
       id = is_prominent(costs, id) ? id + 1 : nodes[id].end) {
    while (ends->len && g_array_index(ends, guint32, ends->len - 1) <= id)
      g_array_set_size(ends, ends->len - 1);
    if (!sonde_kind_is_function(nodes[id].kind) || !is_prominent(costs, id))
      continue;
    Prominent found = {
        id, ends->len,
        sonde_costs_get(costs, id)[sonde_column(costs->main_metric, SONDE_INCLUSIVE)]};
    g_array_append_val(list, found);
    g_array_append_val(ends, nodes[id].end);
  }
  g_array_sort(list, compare_prominent);
  return list;
}

// A name decides the colour, unless a dearer function at the same depth, or the caller, has that
// one.
static void tell_apart(SondePalette *self, const SondeCosts *costs) {
  SondeCallTree *tree = costs->tree;
  g_autoptr(GArray) list = list_prominent(costs);
  g_autofree guint32 *taken = g_new0(guint32, list->len + 1);
  for (guint i = 0; i < list->len; i++) {
    const Prominent *next = &g_array_index(list, Prominent, i);
    guint32 scope = tree->nodes[next->node].scope,
            caller = tree->nodes[sonde_call_tree_get_caller(tree, next->node)].scope;
    guint32 avoided = taken[next->depth] | 1u << self->slot_by_scope[caller];
    for (guint step = 0; !self->slot_by_scope[scope] && step < N_TONES; step++) {
      guint slot = 1 + (hash_name(tree->scopes[scope].name) + step) % N_TONES;
      self->slot_by_scope[scope] = avoided & 1u << slot ? 0 : slot;
    }
    taken[next->depth] |= 1u << self->slot_by_scope[scope];
  }
}

static void apply_rule(SondePalette *self, SondeCallTree *tree, const SondeColourRule *rule,
                       guint slot) {
  g_autoptr(GRegex) pattern = sonde_pattern_compile(rule->pattern, SONDE_MATCH_NAME, NULL);
  self->colours[slot] = rule->colour;
  for (guint32 id = 1; pattern && id < tree->n_scopes; id++)
    if ((tree->scopes[id].kind == SONDE_KIND_FUNCTION ||
         tree->scopes[id].kind == SONDE_KIND_ENTRY) &&
        sonde_pattern_matches(pattern, tree->scopes[id].name))
      self->slot_by_scope[id] = slot;
}

SondePalette *sonde_palette_new(const SondeCosts *whole, const GArray *rules) {
  SondeCallTree *tree = whole->tree;
  SondePalette *self = g_atomic_rc_box_new0(SondePalette);
  memcpy(self->colours + 1, tones, sizeof tones);
  self->colours[ENTRY_SLOT] = ENTRY_COLOUR;
  self->slot_by_scope = g_new0(guint8, tree->n_scopes);
  tell_apart(self, whole);
  for (guint32 id = 0; id < tree->n_scopes; id++)
    if (!self->slot_by_scope[id])
      self->slot_by_scope[id] = tree->scopes[id].kind == SONDE_KIND_FUNCTION
                                    ? 1 + hash_name(tree->scopes[id].name)
                                    : ENTRY_SLOT;
  for (guint i = rules ? MIN(rules->len, SONDE_MOST_COLOUR_RULES) : 0; i-- > 0;)
    apply_rule(self, tree, &g_array_index(rules, SondeColourRule, i), ENTRY_SLOT + 1 + i);
  return self;
}

SondePalette *sonde_palette_ref(SondePalette *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer self) {
  g_free(((SondePalette *)self)->slot_by_scope);
}

void sonde_palette_unref(SondePalette *self) {
  g_atomic_rc_box_release_full(self, clear);
}

SondeColour sonde_mix_colours(SondeColour first, SondeColour second, double share) {
  SondeColour mixed = 0;
  for (int shift = 0; shift < 24; shift += 8)
    mixed |=
        (SondeColour)(share * (first >> shift & 255) + (1 - share) * (second >> shift & 255) + 0.25)
        << shift;
  return mixed;
}
