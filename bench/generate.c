// Makes a large run through the real builder: generate FOLDER CONTEXTS ROWS SAMPLES
//
// It mimics a hybrid program with two threads in each rank. Each step passes through phases of
// uneven length. A phase has a random call tree, in which a few instructions are hot and most are
// hit once or twice in the whole run. One rank is slow, and the others wait for it in MPI.
#include "database/builder.h"

#include <glib/gstdio.h>
#include <math.h>

enum { N_THREADS = 2, N_STEPS = 12, PERIOD_US = 4000, MOST_DEPTH = 40 };
#define START_NS G_GUINT64_CONSTANT(1700000000000000000)

typedef struct {
  const char *name, *module;
  double share_of_tree, share_of_step;
  GArray *leaves[N_THREADS];
} Phase;

enum { ASSEMBLE, SOLVE, EXCHANGE, REFINE, WRITE, REDUCE, N_PHASES };

typedef struct {
  SondeBuilder *builder;
  GRand *random;
  Phase phases[N_PHASES];
  guint32 n_contexts, n_functions, idle_leaf;
} Generator;

static guint32 add(Generator *self, SondeContext context) {
  guint32 id = sonde_builder_add_context(self->builder, &context);
  self->n_contexts = MAX(self->n_contexts, id + 1);
  return id;
}

static guint32 add_call(Generator *self, guint32 parent, const char *name, const char *module,
                        guint number, SondeRelation relation) {
  g_autofree char *path =
      g_strdup_printf("/src/model/%s-%u.cpp", module + strlen("/opt/"), number / 40);
  SondeFunction function = {name, 0x1000 + number * 0x400,
                            sonde_builder_add_module(self->builder, module),
                            sonde_builder_add_file(self->builder, path), 10 + number % 40 * 50};
  return add(self,
             (SondeContext){.parent = parent,
                            .relation = relation,
                            .function = sonde_builder_add_function(self->builder, &function)});
}

// Small numbers are far likelier than large ones.
static guint pick(Generator *self, guint count, double steepness) {
  return (guint)pow(count, pow(g_rand_double(self->random), steepness)) - 1;
}

typedef struct {
  guint32 context, file, depth, number;
} Frame;

static void grow(Generator *self, const Phase *phase, guint32 root, guint count, GArray *leaves) {
  g_autoptr(GArray) frames =
      g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Frame)), &(Frame){root, 1}, 1);
  guint32 module = sonde_builder_add_module(self->builder, phase->module);
  for (guint32 end = self->n_contexts + count; self->n_contexts < end || !leaves->len;) {
    guint back = g_rand_boolean(self->random)
                     ? pick(self, frames->len, 1)
                     : (guint)g_rand_int_range(self->random, 0, (int)frames->len);
    Frame frame = g_array_index(frames, Frame, frames->len - 1 - back);
    guint32 first_line = 11 + frame.number % 40 * 50, parent = frame.context;
    for (guint loop = 0, n_loops = pick(self, 4, 1); loop < n_loops; loop++)
      parent = add(self, (SondeContext){.parent = parent,
                                        .kind = SONDE_CONTEXT_LOOP,
                                        .file = frame.file,
                                        .line = first_line + loop});
    guint32 line = first_line + 3 + pick(self, 30, 1);
    parent = add(
        self, (SondeContext){
                  .parent = parent, .kind = SONDE_CONTEXT_LINE, .file = frame.file, .line = line});
    if (frame.depth < MOST_DEPTH && g_rand_int_range(self->random, 0, 5) < 2) {
      guint number = pick(self, self->n_functions, 0.5);
      g_autofree char *name =
          g_strdup_printf("model::%s::Kernel<double, %u>::apply_%u(Mesh const&, Field&)",
                          phase->name, number % 7, number);
      g_autofree char *path =
          g_strdup_printf("/src/model/%s-%u.cpp", phase->module + strlen("/opt/"), number / 40);
      frame = (Frame){add_call(self, parent, name, phase->module, number,
                               number % 3 ? SONDE_RELATION_CALL : SONDE_RELATION_INLINED),
                      sonde_builder_add_file(self->builder, path), frame.depth + 1, number};
      g_array_append_val(frames, frame);
      parent = add(self, (SondeContext){.parent = frame.context,
                                        .kind = SONDE_CONTEXT_LINE,
                                        .file = frame.file,
                                        .line = 14 + number % 40 * 50});
    }
    guint32 before = self->n_contexts;
    guint32 leaf =
        add(self, (SondeContext){.parent = parent,
                                 .kind = SONDE_CONTEXT_INSTRUCTION,
                                 .module = module,
                                 .module_offset = 0x1000 + frame.number * 0x400 + line % 50 * 16 +
                                                  pick(self, 4, 1) * 4});
    if (leaf >= before)
      g_array_append_val(leaves, leaf);
  }
}

static void make_tree(Generator *self, guint n_contexts) {
  self->n_functions = MAX(n_contexts / 200, 8);
  guint32 roots[] = {
      add_call(self, sonde_builder_add_entry(self->builder, SONDE_ENTRY_MAIN_THREAD, "main thread"),
               "main", "/opt/model", 0, SONDE_RELATION_CALL),
      add_call(self,
               sonde_builder_add_entry(self->builder, SONDE_ENTRY_APPLICATION_THREAD,
                                       "application thread"),
               "worker", "/opt/model", 1, SONDE_RELATION_CALL)};
  self->idle_leaf =
      add_call(self, roots[1], "gomp_barrier_wait", "/opt/libgomp.so.1", 0, SONDE_RELATION_CALL);
  for (guint p = 0; p < N_PHASES; p++)
    for (guint thread = 0; thread < N_THREADS; thread++) {
      Phase *phase = &self->phases[p];
      phase->leaves[thread] = g_array_new(FALSE, FALSE, sizeof(guint32));
      if (thread && p > SOLVE)
        continue;
      guint32 root =
          add_call(self, roots[thread], phase->name, phase->module, 2 + p, SONDE_RELATION_CALL);
      grow(self, phase, root,
           (guint)(n_contexts * phase->share_of_tree / (p > SOLVE ? 1 : N_THREADS)),
           phase->leaves[thread]);
    }
}

static guint32 pick_leaf(Generator *self, const GArray *leaves) {
  enum { HOT_LEAVES = 600, ONE_COLD_IN = 60 };
  guint index = g_rand_int_range(self->random, 0, ONE_COLD_IN)
                    ? pick(self, MIN(leaves->len, HOT_LEAVES), 1.5)
                    : (guint)g_rand_int_range(self->random, 0, (int)leaves->len);
  return g_array_index(leaves, guint32, index);
}

static guint64 add_thread(Generator *self, guint rank, guint thread, gboolean is_slow,
                          double step_us) {
  SondeProfileBuilder *profile =
      sonde_builder_begin_profile(self->builder, &(SondeProfile){rank / 32, rank, thread, -1});
  g_autoptr(GRand) of_rank = g_rand_new_with_seed(rank);
  double now_us = g_rand_double_range(of_rank, 0, 0.02) * step_us, end_us = now_us;
  guint64 count = 0;
  for (guint stage = 0; stage < N_STEPS * N_PHASES; stage++) {
    guint p = stage % N_PHASES, step = stage / N_PHASES;
    const Phase *phase = &self->phases[p];
    double length = phase->share_of_step * g_rand_double_range(of_rank, 0.9, 1.1) *
                    (is_slow && p == SOLVE ? 1.5 : 1);
    end_us = p == REDUCE ? (step + 1) * step_us
                         : end_us + (p == WRITE && step % 4 != 3 ? 0 : length * step_us);
    for (; now_us < end_us; count++) {
      gboolean is_idle = !phase->leaves[thread]->len,
               waits = is_idle || (p == WRITE && g_rand_int_range(self->random, 0, 4));
      guint64 weight = PERIOD_US + g_rand_int_range(self->random, -200, 200);
      sonde_profile_builder_add_sample(
          profile,
          &(SondeTraceElement){START_NS + (guint64)(now_us * 1000),
                               is_idle ? self->idle_leaf : pick_leaf(self, phase->leaves[thread]),
                               waits, weight});
      now_us += (double)weight;
    }
  }
  SondeFacts *facts = sonde_builder_get_facts(self->builder);
  facts->end_ns = MAX(facts->end_ns, START_NS + (guint64)(now_us * 1000));
  sonde_profile_builder_add_sample(
      profile, &(SondeTraceElement){.time_ns = START_NS + (guint64)(now_us * 1000)});
  sonde_builder_end_profile(self->builder, profile);
  return count;
}

static gboolean generate(const char *folder, const guint64 *sizes, GError **error) {
  g_autoptr(SondeBuilder) builder = sonde_builder_new(folder, error);
  if (!builder)
    return FALSE;
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  Generator self = {builder,
                    random,
                    {{"assemble", "/opt/model", 0.3, 0.15},
                     {"solve", "/opt/model", 0.35, 0.4},
                     {"MPI_Waitall", "/opt/libmpi.so.40", 0.03, 0.04},
                     {"refine", "/opt/model", 0.27, 0.07},
                     {"MPI_File_write", "/opt/libmpi.so.40", 0.02, 0.05},
                     {"MPI_Allreduce", "/opt/libmpi.so.40", 0.03, 0}}};
  sonde_builder_add_metric(builder, "CPU time", "s", 1000000);
  sonde_builder_add_metric(builder, "Wait time", "s", 1000000);
  make_tree(&self, sizes[0]);
  SondeFacts *facts = sonde_builder_get_facts(builder);
  facts->command = g_strdup("a generated run");
  facts->start_ns = START_NS;
  guint slow_rank = sizes[1] / N_THREADS * 5 / 8;
  for (guint row = 0; row < sizes[1]; row++)
    facts->samples +=
        add_thread(&self, row / N_THREADS, row % N_THREADS, row / N_THREADS == slow_rank,
                   (double)sizes[2] / (double)sizes[1] * PERIOD_US / N_STEPS);
  for (guint i = 0; i < N_PHASES * N_THREADS; i++)
    g_array_unref(self.phases[i / N_THREADS].leaves[i % N_THREADS]);
  return sonde_builder_finish(builder, "model", error);
}

int main(int argc, char **argv) {
  guint64 sizes[3];
  gboolean ok = argc == 5;
  for (int i = 0; ok && i < 3; i++)
    ok = g_ascii_string_to_unsigned(argv[i + 2], 10, 1, G_MAXINT32, &sizes[i], NULL);
  if (!ok || g_mkdir(argv[1], 0777) != 0) {
    g_printerr("Usage: generate NEW_FOLDER CONTEXTS ROWS SAMPLES\n");
    return 2;
  }
  g_autoptr(GError) error = NULL;
  if (!generate(argv[1], sizes, &error))
    g_printerr("%s\n", error->message);
  return error != NULL;
}
