// Joins each operation of a GPU to the call path that launched it.
#include "../supervisor/channel-reader.h"
#include "interner.h"
#include "messages.h"

// A graph's launch has many operations, and some launches have none. So they are forgotten by age.
enum { LAUNCHES_PER_GENERATION = 1 << 18 };

typedef struct {
  SondeInterner *correlations;
  GArray *launches;
} Generation;

typedef struct {
  SondeMeasuredImage *image;
  Generation newer, older;
  GHashTable *modules; // By the key of a kernel's name, or by another operation's kind.
} SondeGpuReader;

static Generation new_generation(void) {
  return (Generation){sonde_interner_new(sizeof(guint64)),
                      g_array_new(FALSE, FALSE, sizeof(SondeGpuLaunch))};
}

static void clear_generation(const Generation *generation) {
  sonde_interner_free(generation->correlations);
  g_array_unref(generation->launches);
}

static gpointer open_reader(SondeMeasuredImage *image) {
  SondeGpuReader *self = g_new(SondeGpuReader, 1);
  *self = (SondeGpuReader){image, new_generation(), new_generation(), g_hash_table_new(NULL, NULL)};
  return self;
}

static void close_reader(gpointer state) {
  SondeGpuReader *self = state;
  clear_generation(&self->newer);
  clear_generation(&self->older);
  g_hash_table_unref(self->modules);
  g_free(self);
}

static void add_launch(SondeGpuReader *self, const SondeGpuLaunch *launch) {
  if (self->newer.launches->len == LAUNCHES_PER_GENERATION) {
    clear_generation(&self->older);
    self->older = self->newer;
    self->newer = new_generation();
  }
  if (sonde_interner_add(self->newer.correlations, &(guint64){launch->correlation}) ==
      self->newer.launches->len)
    g_array_append_vals(self->newer.launches, launch, 1);
}

static SondeGpuLaunch find_launch(const SondeGpuReader *self, guint64 correlation) {
  guint32 id;
  if (sonde_interner_find(self->newer.correlations, &correlation, &id))
    return g_array_index(self->newer.launches, SondeGpuLaunch, id);
  if (sonde_interner_find(self->older.correlations, &correlation, &id))
    return g_array_index(self->older.launches, SondeGpuLaunch, id);
  return (SondeGpuLaunch){0};
}

static guint32 get_module(SondeGpuReader *self, const SondeGpuOperation *operation) {
  static const char *const names[SONDE_N_TALLY_KINDS] = {
      [SONDE_TALLY_GPU_UPLOAD] = "<copy to GPU>",
      [SONDE_TALLY_GPU_DOWNLOAD] = "<copy from GPU>",
      [SONDE_TALLY_GPU_COPY] = "<copy within GPUs>",
      [SONDE_TALLY_GPU_FILL] = "<memset on GPU>"};
  const char *name = names[operation->tally.kind];
  gpointer key = GSIZE_TO_POINTER(name ? operation->tally.kind : operation->name_key);
  guint32 module = GPOINTER_TO_UINT(g_hash_table_lookup(self->modules, key));
  if (!module) {
    module = sonde_measurement_writer_add_module(
        self->image->writer,
        &(SondeMeasuredModule){SONDE_MODULE_GPU_WORK, name ? name : (const char *)(operation + 1),
                               ""});
    g_hash_table_insert(self->modules, key, GUINT_TO_POINTER(module));
  }
  return module;
}

static void add_operation(SondeGpuReader *self, const SondeGpuOperation *operation) {
  if (!sonde_tally_is_gpu_work(operation->tally.kind))
    return;
  guint32 module = get_module(self, operation);
  SondeGpuLaunch launch = find_launch(self, operation->correlation);
  guint32 thread;
  if (launch.is_paused || !sonde_measured_image_find_thread(self->image, launch.thread, &thread))
    return;
  SondeTally tally = operation->tally;
  guint32 caller = sonde_measured_image_add_frame(
      self->image, 0, sonde_frame_new(SONDE_LEDGER_MODULE, launch.node));
  tally.place = sonde_measurement_writer_add_node(self->image->writer, caller, module, 0);
  tally.amounts.calls = 1;
  sonde_measurement_writer_add_gpu_operation(self->image->writer, operation->stream, thread,
                                             &tally);
}

static void take_message(gpointer state, SondeMessageType type, const void *body, gsize bytes) {
  if (type == SONDE_MESSAGE_GPU_LAUNCH && bytes == sizeof(SondeGpuLaunch))
    add_launch(state, body);
  else if (type == SONDE_MESSAGE_GPU_OPERATION && bytes >= sizeof(SondeGpuOperation))
    add_operation(state, body);
}

const SondeChannelReader sonde_gpu_reader = {
    .open = open_reader, .close = close_reader, .take_message = take_message};
