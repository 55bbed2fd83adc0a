#include "structure.h"

#include "function.h"
#include "installation.h"
#include "interner.h"

#include <glib/gi18n.h>

// The share of a binary's addresses that one thread works through.
typedef struct {
  SondeStructure *structure;
  guint first, end; // In `sorted`.
  GStringChunk *strings;
  GPtrArray *scopes;
  GHashTable *compilers;
  GPtrArray *listings;
} Share;

struct SondeStructure {
  SondeBinaryIdentity identity;
  SondeBinaryState state;
  SondeInterner *addresses, *listed_addresses;
  SondeCodeLocation *locations; // By the address's id.
  GPtrArray *shares;

  // Only while it is analysed.
  GMutex opening;
  SondeBinary *binary;
  GArray *units;
  GArray *sorted;             // Request
  gint n_taken, n_unfinished; // Of the shares.
};

typedef struct {
  SondeRange range;
  guint32 id;
} Request;

static void free_listing(gpointer data) {
  SondeCodeListing *listing = data;
  g_bytes_unref(listing->bytes);
  g_array_unref(listing->lines);
  g_free(listing);
}

static void free_share(gpointer data) {
  Share *share = data;
  g_string_chunk_free(share->strings);
  g_ptr_array_unref(share->scopes);
  g_hash_table_unref(share->compilers);
  g_ptr_array_unref(share->listings);
  g_free(share);
}

SondeStructure *sonde_structure_new(const SondeBinaryIdentity *identity) {
  SondeStructure *self = g_new0(SondeStructure, 1);
  self->identity = *identity;
  self->identity.path = sonde_installation_dup_own_path(identity->path);
  self->identity.build_id = g_strdup(identity->build_id);
  self->addresses = sonde_interner_new(sizeof(guint64));
  self->listed_addresses = sonde_interner_new(sizeof(guint64));
  self->shares = g_ptr_array_new_with_free_func(free_share);
  g_mutex_init(&self->opening);
  return self;
}

static void close_binary(SondeStructure *self) {
  g_clear_pointer(&self->units, g_array_unref);
  g_clear_pointer(&self->sorted, g_array_unref);
  g_clear_pointer(&self->binary, sonde_binary_free);
}

void sonde_structure_free(SondeStructure *self) {
  close_binary(self);
  g_free((gpointer)self->identity.path);
  g_free((gpointer)self->identity.build_id);
  sonde_interner_free(self->addresses);
  sonde_interner_free(self->listed_addresses);
  g_free(self->locations);
  g_ptr_array_unref(self->shares);
  g_mutex_clear(&self->opening);
  g_free(self);
}

void sonde_structure_request(SondeStructure *self, guint64 address) {
  sonde_interner_add(self->addresses, &address);
}

void sonde_structure_request_listing(SondeStructure *self, guint64 address) {
  sonde_interner_add(self->listed_addresses, &address);
}

static guint64 get_sorted_address(const SondeStructure *self, guint index) {
  return g_array_index(self->sorted, Request, index).range.start;
}

// Shares part only between compilation units, since each would read a unit's lines anew.
static gboolean may_part_before(const SondeStructure *self, guint index) {
  gint before = sonde_ranges_find(self->units, get_sorted_address(self, index - 1));
  gint after = sonde_ranges_find(self->units, get_sorted_address(self, index));
  return before < 0 || after < 0 ||
         g_array_index(self->units, SondeDebugRange, before).die !=
             g_array_index(self->units, SondeDebugRange, after).die;
}

static void open_binary(SondeStructure *self) {
  enum { LEAST_SHARE = 64, SHARES_PER_PROCESSOR = 8 };
  guint count = sonde_interner_get_count(self->addresses);
  const guint64 *addresses = sonde_interner_get_keys(self->addresses);
  self->locations = g_new0(SondeCodeLocation, count + 1);
  self->sorted = g_array_sized_new(FALSE, FALSE, sizeof(Request), count);
  for (guint32 id = 0; id < count; id++)
    g_array_append_vals(self->sorted, &(Request){{addresses[id], addresses[id] + 1}, id}, 1);
  sonde_ranges_sort(self->sorted);

  // Only libdwfl's own handle knows the folder in which to look for .dwo files.
  gboolean is_split = FALSE;
  if ((self->binary = sonde_binary_open(&self->identity, &self->state)))
    self->units = sonde_debug_index_units(self->binary, &is_split);
  guint size = MAX(LEAST_SHARE, count / (SHARES_PER_PROCESSOR * g_get_num_processors()));
  for (guint first = 0, end; first < count; first = end) {
    end = self->binary && !is_split ? MIN(first + size, count) : count;
    while (end < count && !may_part_before(self, end))
      end++;
    Share share = {self,
                   first,
                   end,
                   g_string_chunk_new(1 << 12),
                   g_ptr_array_new_with_free_func(g_free),
                   g_hash_table_new(NULL, NULL),
                   g_ptr_array_new_with_free_func(free_listing)};
    g_ptr_array_add(self->shares, g_memdup2(&share, sizeof share));
  }
  self->n_unfinished = (gint)self->shares->len;
}

// Without its file, nothing is known of an address but itself.
static void locate_blindly(const Share *share) {
  for (guint i = share->first; i < share->end; i++) {
    const Request *request = &g_array_index(share->structure->sorted, Request, i);
    SondeCodeScope *scope = g_new0(SondeCodeScope, 1);
    scope->address = request->range.start;
    g_ptr_array_add(share->scopes, scope);
    share->structure->locations[request->id].scope = scope;
  }
}

static void locate_in_binary(const Share *share) {
  SondeStructure *self = share->structure;
  g_autoptr(SondeDebugReader) debug =
      sonde_debug_reader_new(self->binary, self->units, self->shares->len == 1, share->strings);
  g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) never_returns = g_hash_table_new(NULL, NULL);
  SondeWorkbench bench = {self->binary, debug, share->strings, share->scopes, names, never_returns};
  g_autoptr(SondeFunctionStructure) function = NULL;
  gboolean is_listed = FALSE;
  for (guint i = share->first; i < share->end; i++) {
    const Request *request = &g_array_index(self->sorted, Request, i);
    if (!function || !sonde_function_structure_holds(function, request->range.start)) {
      g_clear_pointer(&function, sonde_function_structure_free);
      function = sonde_function_structure_new(&bench, request->range.start);
      is_listed = FALSE;
    }
    if (!is_listed && (is_listed = sonde_interner_find(self->listed_addresses,
                                                       &request->range.start, &(guint32){0})))
      sonde_function_structure_list(function, share->listings);
    self->locations[request->id] = sonde_function_structure_locate(function, request->range.start);
  }
  sonde_debug_reader_list_compilers(debug, share->compilers);
}

static char *make_function_key(const SondeCodeScope *scope) {
  return g_strdup_printf("%s:%u:%s", scope->source.file ? scope->source.file : "",
                         scope->source.line, scope->inlined_name);
}

// Gives a function's inlined copies the better name that its symbol gave the function.
static void unify_names(const SondeStructure *self) {
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) scopes = g_ptr_array_new();
  for (guint i = 0; i < self->shares->len; i++)
    g_ptr_array_extend(scopes, ((const Share *)self->shares->pdata[i])->scopes, NULL, NULL);
  for (guint i = 0; i < scopes->len; i++) {
    const SondeCodeScope *scope = scopes->pdata[i];
    if (scope->inlined_name && scope->name != scope->inlined_name)
      g_hash_table_insert(names, make_function_key(scope), (gpointer)scope->name);
  }
  for (guint i = 0; i < scopes->len && g_hash_table_size(names); i++) {
    SondeCodeScope *scope = scopes->pdata[i];
    g_autofree char *key = scope->kind == SONDE_CODE_INLINED ? make_function_key(scope) : NULL;
    if (key && g_hash_table_contains(names, key))
      scope->name = g_hash_table_lookup(names, key);
  }
}

static void analyze_share(const Share *share) {
  if (share->structure->binary)
    locate_in_binary(share);
  else
    locate_blindly(share);
  if (g_atomic_int_dec_and_test(&share->structure->n_unfinished)) {
    close_binary(share->structure);
    unify_names(share->structure);
  }
}

static void work_on(gpointer structure, gpointer job) {
  SondeStructure *self = structure;
  g_mutex_lock(&self->opening);
  if (!self->locations)
    open_binary(self);
  if (!self->shares->len)
    close_binary(self);
  g_mutex_unlock(&self->opening);
  GCancellable *cancellable = job ? ((const SondeJob *)job)->cancellable : NULL;
  for (guint next; !g_cancellable_is_cancelled(cancellable) &&
                   (next = g_atomic_int_add(&self->n_taken, 1)) < self->shares->len;)
    analyze_share(self->shares->pdata[next]);
}

// Each thread takes one binary at a time, so few are open at once however many there are. At the
// end the threads come round again, to help with those that still have shares left.
gboolean sonde_structures_analyze(GPtrArray *structures, const SondeJob *job, GError **error) {
  elf_version(EV_CURRENT);
  g_autoptr(GPtrArray) turns = g_ptr_array_new();
  for (guint round = 0; round < MAX(g_get_num_processors(), 1); round++)
    g_ptr_array_extend(turns, structures, NULL, NULL);
  return sonde_job_run_parallel(job, _("Finding loops and inlined calls"), turns, work_on,
                                (gpointer)job, error);
}

const SondeCodeLocation *sonde_structure_locate(const SondeStructure *self, guint64 address) {
  guint32 id;
  return sonde_interner_find(self->addresses, &address, &id) ? &self->locations[id] : NULL;
}

SondeBinaryState sonde_structure_get_state(const SondeStructure *self) {
  return self->state;
}

GStrv sonde_structure_dup_compilers(const SondeStructure *self) {
  g_autoptr(GHashTable) all = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < self->shares->len; i++) {
    GHashTableIter compilers;
    g_hash_table_iter_init(&compilers, ((const Share *)self->shares->pdata[i])->compilers);
    for (gpointer compiler; g_hash_table_iter_next(&compilers, &compiler, NULL);)
      g_hash_table_add(all, compiler);
  }
  g_autofree gpointer *names = g_hash_table_get_keys_as_array(all, NULL);
  return g_strdupv((char **)names);
}

GPtrArray *sonde_structure_dup_listings(const SondeStructure *self) {
  GPtrArray *listings = g_ptr_array_new();
  for (guint i = 0; i < self->shares->len; i++)
    g_ptr_array_extend(listings, ((const Share *)self->shares->pdata[i])->listings, NULL, NULL);
  return listings;
}
