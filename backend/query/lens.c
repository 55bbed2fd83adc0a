#include "lens.h"

#include "libraries.h"
#include "stacks.h"
#include "wording.h"

#include <glib/gi18n.h>
#include <math.h>

static const struct {
  const char *name, *label;
  SondeColour colour;
} activities[SONDE_N_ACTIVITIES] = {{"", "", 0},
                                    {"computing", N_("Computing"), 0x2fc99a},
                                    {"mpi", N_("MPI"), 0x4a86f0},
                                    {"openmp", N_("OpenMP runtime"), 0x8f2a9c},
                                    {"io", N_("I/O"), 0xf06400},
                                    {"waiting", N_("Waiting"), 0x85838a},
                                    {"gpu", N_("GPU"), 0xe8d21a}};

SondeColour sonde_activity_get_colour(SondeActivity activity) {
  return activities[activity].colour;
}

const char *sonde_activity_get_label(SondeActivity activity) {
  return activity ? _(activities[activity].label) : "";
}

SondeListing *sonde_add_activity_columns(SondeListing *listing, const char *unit) {
  for (SondeActivity activity = SONDE_ACTIVITY_COMPUTING; activity < SONDE_N_ACTIVITIES; activity++)
    sonde_listing_add_column(
        listing, (SondeListingColumn){activities[activity].name, activities[activity].label, unit});
  return listing;
}

// Whatever MPI, CUDA or a file function calls is part of it. OpenMP's runtime calls the program
// back.
static SondeActivity find_activity(SondeLibrary library, SondeActivity caller) {
  if (caller == SONDE_ACTIVITY_IO || caller == SONDE_ACTIVITY_MPI || caller == SONDE_ACTIVITY_GPU)
    return caller;
  static const SondeActivity by_library[] = {[SONDE_LIBRARY_NONE] = SONDE_ACTIVITY_COMPUTING,
                                             [SONDE_LIBRARY_MPI] = SONDE_ACTIVITY_MPI,
                                             [SONDE_LIBRARY_OPENMP] = SONDE_ACTIVITY_OPENMP,
                                             [SONDE_LIBRARY_IO] = SONDE_ACTIVITY_IO,
                                             [SONDE_LIBRARY_GPU] = SONDE_ACTIVITY_GPU};
  return library == SONDE_LIBRARY_SYSTEM ? caller : by_library[library];
}

typedef struct {
  guint32 key;
  guint32 depth : 31, is_lit : 1;
} Look;

// Filters change what the trees show, and not what kind of work a thread did.
static Look *look_at_nodes(SondeLens *self, SondeCallTree *tree) {
  g_autofree SondeLibrary *libraries = self->focus.is_by_state ? sonde_classify_scopes(tree) : NULL;
  Look *looks = g_new(Look, tree->n_nodes);
  looks[0] = (Look){libraries ? SONDE_ACTIVITY_COMPUTING : 0, 0, !self->focus.highlight};
  for (guint32 id = 1; id < tree->n_nodes; id++) {
    const SondeNode *node = &tree->nodes[id];
    Look look = looks[node->parent];
    if (node->frame == id) {
      look.depth += node->parent != 0;
      look.is_lit |= node->scope == self->focus.highlight;
      look.key = libraries                         ? find_activity(libraries[node->scope], look.key)
                 : look.depth <= self->focus.depth ? node->scope
                                                   : look.key;
      self->deepest = MAX(self->deepest, look.depth);
    }
    looks[id] = look;
  }
  return looks;
}

SondeLens *sonde_lens_new(SondeCallTree *tree, SondePalette *palette, SondeFocus focus) {
  SondeLens *self = g_atomic_rc_box_new(SondeLens);
  *self = (SondeLens){sonde_call_tree_ref(tree),
                      palette ? sonde_palette_ref(palette) : NULL,
                      focus,
                      0,
                      g_new0(guint32, tree->n_contexts),
                      g_new0(guint8, tree->n_contexts)};
  SondeCallTree *seen = focus.is_by_state ? sonde_call_tree_get_whole(tree) : tree;
  g_autofree Look *looks = look_at_nodes(self, seen);
  for (guint32 context = 1; context < tree->n_contexts; context++) {
    Look look = looks[seen->node_by_context[context]];
    self->key_by_context[context] = look.key;
    self->shade_by_context[context] =
        (focus.is_by_state || !palette ? look.key : palette->slot_by_scope[look.key]) +
        (look.is_lit ? 0 : SONDE_DIMMED);
  }
  return self;
}

SondeLens *sonde_lens_ref(SondeLens *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  SondeLens *self = data;
  sonde_call_tree_unref(self->tree);
  g_clear_pointer(&self->palette, sonde_palette_unref);
  g_free(self->key_by_context);
  g_free(self->shade_by_context);
}

void sonde_lens_unref(SondeLens *self) {
  g_atomic_rc_box_release_full(self, clear);
}

SondeColour sonde_lens_get_shade_colour(const SondeLens *self, guint shade, gboolean is_waiting) {
  shade %= SONDE_DIMMED;
  if (!self->focus.is_by_state)
    return self->palette->colours[shade];
  return activities[(is_waiting ? sonde_activity_when_waiting(shade) : shade) % SONDE_N_ACTIVITIES]
      .colour;
}

SondeColour sonde_lens_get_key_colour(const SondeLens *self, guint32 key) {
  return self->focus.is_by_state ? activities[key].colour : sonde_palette_get(self->palette, key);
}

const char *sonde_lens_get_name(const SondeLens *self, guint32 key) {
  return self->focus.is_by_state ? activities[key].name : self->tree->scopes[key].name;
}

char *sonde_lens_dup_label(const SondeLens *self, guint32 key, guint room) {
  return self->focus.is_by_state ? g_strdup(sonde_activity_get_label(key))
                                 : sonde_scope_dup_label(&self->tree->scopes[key], room);
}

char *sonde_lens_describe(const SondeLens *self) {
  return self->focus.is_by_state ? g_strdup(_("State"))
                                 : g_strdup_printf(_("Function at depth %u"), self->focus.depth);
}

enum { N_PROBES = 256, MOST_ROWS = 24, MOST_DEPTH = 48 };

// Adds, for each depth, how many bits it takes to say which function each running probe is in.
static guint add_variety(SondeCallTree *tree, const SondeCell *cells, double *bits,
                         guint *deepest) {
  const SondeScope *stacks[N_PROBES][MOST_DEPTH];
  guint count = 0;
  for (guint i = 0; i < N_PROBES; i++) {
    g_autoptr(GArray) frames =
        sonde_list_frames(tree, tree->node_by_context[sonde_cell_get_context(cells[i])]);
    if (!frames->len || sonde_cell_is_waiting(cells[i]))
      continue;
    *deepest = CLAMP(frames->len - 1, *deepest, MOST_DEPTH - 1);
    for (guint depth = 0; depth < MOST_DEPTH; depth++)
      stacks[count][depth] =
          g_array_index(frames, SondeStackFrame, MIN(depth, frames->len - 1)).function;
    count++;
  }
  for (guint depth = 0; depth < MOST_DEPTH; depth++) {
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++)
      g_hash_table_insert(
          counts, (gpointer)stacks[i][depth],
          GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, stacks[i][depth])) + 1));
    for (guint i = 0; i < count; i++)
      bits[depth] +=
          log2((double)count / GPOINTER_TO_UINT(g_hash_table_lookup(counts, stacks[i][depth])));
  }
  return count;
}

// Start-up and shutdown split from the rest high up, so only the middle of the run counts.
guint sonde_choose_depth(SondeCallTree *tree, const GArray *profiles) {
  if (!sonde_database_has_trace(tree->database))
    return 0;
  double length_ns = (double)sonde_get_run_length_ns(tree->database), bits[MOST_DEPTH] = {0},
         most = 0;
  g_autoptr(SondeProbes) probes = sonde_probes_new(0.3 * length_ns, 0.9 * length_ns, N_PROBES);
  guint count = 0, deepest = 1, n_rows = MIN(profiles->len, MOST_ROWS);
  for (guint i = 0; i < n_rows; i++) {
    SondeCell cells[N_PROBES];
    guint place = sonde_pick_nth(i, n_rows, 0, profiles->len);
    sonde_trace_index_probe(sonde_trace_get_index(tree->trace),
                            g_array_index(profiles, guint32, place), probes, cells);
    count += add_variety(tree, cells, bits, &deepest);
  }
  for (guint depth = 0; depth < MOST_DEPTH; depth++)
    most = fmax(most, bits[depth]);
  guint depth = 1;
  while (depth < deepest && (most == 0 || bits[depth] < fmin(0.55 * count, 0.4 * most)))
    depth++;
  return depth;
}
