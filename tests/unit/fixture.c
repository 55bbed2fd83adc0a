#include "fixture.h"

enum { N_RANKS = 4, START_NS = 1000000000 };

char *fixture_make_folder(void) {
  g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
  return g_mkdtemp(g_build_filename(g_get_user_cache_dir(), "run-XXXXXX", NULL));
}

SondeDatabase *fixture_finish(SondeBuilder *builder, const char *folder) {
  g_autoptr(GError) error = NULL;
  sonde_builder_finish(builder, "app", &error);
  g_assert_no_error(error);
  SondeDatabase *database = sonde_database_open(folder, &error);
  g_assert_no_error(error);
  return database;
}

static guint32 add_frame(SondeBuilder *builder, guint32 parent, const char *frame) {
  guint32 file = sonde_builder_add_file(builder, "/src/app.c");
  SondeContext context = {.parent = parent};
  if (*frame == '@' || *frame == ':') {
    context.kind = *frame == '@' ? SONDE_CONTEXT_LOOP : SONDE_CONTEXT_LINE;
    context.file = file;
    context.line = g_ascii_strtoull(frame + 1, NULL, 10);
  } else {
    context.relation = *frame == '~' ? SONDE_RELATION_INLINED : SONDE_RELATION_CALL;
    SondeFunction function = {frame + (*frame == '~'), 0,
                              sonde_builder_add_module(builder, "/bin/app"), file, 1};
    context.function = sonde_builder_add_function(builder, &function);
  }
  return sonde_builder_add_context(builder, &context);
}

static SondeDatabase *build(const char *const *stacks, gboolean is_foreign, guint resolution) {
  g_autofree char *folder = fixture_make_folder();
  g_autoptr(SondeBuilder) builder = sonde_builder_new(folder, NULL);
  sonde_builder_add_metric(builder, is_foreign ? "CPUTIME (sec)" : "CPU time", "s", resolution);
  if (is_foreign)
    sonde_builder_leave_out_side_files(builder);
  SondeFacts *facts = sonde_builder_get_facts(builder);
  facts->start_ns = facts->end_ns = START_NS;
  SondeProfileBuilder *profiles[N_RANKS];
  guint64 times_ns[N_RANKS];
  for (int rank = 0; rank < N_RANKS; rank++) {
    profiles[rank] = sonde_builder_begin_profile(builder, &(SondeProfile){0, rank, 0, -1});
    times_ns[rank] = START_NS;
  }
  for (; *stacks; stacks++) {
    g_auto(GStrv) words = g_strsplit(*stacks, " ", -1);
    guint64 rank = g_ascii_strtoull(words[0], NULL, 10) % N_RANKS,
            weight = g_ascii_strtoull(words[1], NULL, 10);
    guint32 metric =
        strchr(words[1], 'w') ? sonde_builder_add_metric(builder, "Wait time", "s", resolution) : 0;
    guint32 context = sonde_builder_add_entry(builder, SONDE_ENTRY_MAIN_THREAD, "main thread");
    for (char **frame = words + 2; *frame; frame++)
      context = add_frame(builder, context, *frame);
    sonde_profile_builder_add_sample(
        profiles[rank], strchr(words[1], 'g')
                            ? &(SondeTraceElement){times_ns[rank]}
                            : &(SondeTraceElement){times_ns[rank], context, metric, weight});
    times_ns[rank] += weight * 1000000;
  }
  for (int rank = 0; rank < N_RANKS; rank++) {
    sonde_profile_builder_add_sample(profiles[rank],
                                     &(SondeTraceElement){.time_ns = times_ns[rank]});
    sonde_builder_end_profile(builder, profiles[rank]);
    facts->end_ns = MAX(facts->end_ns, times_ns[rank]);
  }
  return fixture_finish(builder, folder);
}

SondeDatabase *fixture_build(const char *const *stacks) {
  return build(stacks, FALSE, 1);
}

SondeDatabase *fixture_build_timed(const char *const *stacks) {
  return build(stacks, FALSE, 1000);
}

SondeDatabase *fixture_build_foreign(const char *const *stacks) {
  return build(stacks, TRUE, 1);
}

gboolean fixture_notes_name(const SondeDatabase *database, const char *file) {
  const GPtrArray *notes = sonde_database_get_notes(database);
  for (guint i = 0; i < notes->len; i++)
    if (strstr(notes->pdata[i], file))
      return TRUE;
  return FALSE;
}

SondeTree *fixture_new_tree(SondeCosts *costs, SondeView view) {
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(costs, NULL, SONDE_ACROSS_RANKS);
  return sonde_tree_new(sheet, view);
}

SondeCosts *fixture_new_costs(const char *const *stacks) {
  g_autoptr(SondeDatabase) database = fixture_build(stacks);
  return sonde_costs_new_for_database(database, NULL, NULL);
}

void fixture_add_waits_and_gaps(GRand *random, GStrv stacks) {
  for (; *stacks; stacks++) {
    int kind = g_rand_int_range(random, 0, 8);
    GString *stack = g_string_new(*stacks);
    g_free(*stacks);
    *stacks = g_string_free(g_string_insert(stack, strlen("0 1"),
                                            kind == 0   ? "w"
                                            : kind == 1 ? "g"
                                                        : ""),
                            FALSE);
  }
}

GStrv fixture_make_stacks(GRand *random, guint count) {
  g_autoptr(GStrvBuilder) stacks = g_strv_builder_new();
  for (guint i = 0; i < count; i++) {
    g_autoptr(GString) stack = g_string_new(NULL);
    g_string_printf(stack, "%d %d", g_rand_int_range(random, 0, N_RANKS),
                    g_rand_int_range(random, 1, 10));
    for (int depth = 0, most = g_rand_int_range(random, 0, 7); depth < most; depth++) {
      g_string_append_printf(stack, " %s%c",
                             depth && g_rand_int_range(random, 0, 4) == 0 ? "~" : "",
                             g_rand_int_range(random, 'a', 'f'));
      for (int level = g_rand_int_range(random, -2, 3); level > 0; level--)
        g_string_append_printf(stack, " @%d", 10 * level);
      if (g_rand_int_range(random, 0, 5))
        g_string_append_printf(stack, " :%d", g_rand_int_range(random, 1, 4));
    }
    g_strv_builder_add(stacks, stack->str);
  }
  return g_strv_builder_end(stacks);
}

typedef struct {
  SondeTree *tree;
  GString *text;
} Printer;

static gboolean print_row(guint32 id, gpointer data) {
  const Printer *printer = data;
  SondeRow row = sonde_tree_get_row(printer->tree, id);
  g_string_append_printf(printer->text, "%*s%s%s %g %g\n", (int)row.depth - 1, "",
                         row.kind == SONDE_KIND_INLINE ? "~" : "", row.scope->name,
                         sonde_tree_get_value(printer->tree, id, SONDE_INCLUSIVE),
                         sonde_tree_get_value(printer->tree, id, SONDE_EXCLUSIVE));
  return TRUE;
}

char *fixture_print(SondeTree *tree) {
  Printer printer = {tree, g_string_new(NULL)};
  sonde_tree_walk(tree, 0, print_row, &printer);
  return g_string_free(printer.text, FALSE);
}

void fixture_init(int *argc, char ***argv) {
  g_test_init(argc, argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
}
