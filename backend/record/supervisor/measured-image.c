#include "measured-image.h"

#include "channel-drain.h"

static GArray *new_ids(void) {
  return g_array_new(FALSE, TRUE, sizeof(guint32));
}

static guint32 get_id(const GArray *ids, guint64 index) {
  return index < ids->len ? g_array_index(ids, guint32, index) : 0;
}

static guint32 set_id(GArray *ids, guint index, guint32 id) {
  if (index >= ids->len)
    g_array_set_size(ids, index + 1);
  return g_array_index(ids, guint32, index) = id;
}

void sonde_measured_image_init(SondeMeasuredImage *self, SondeRecording *recording,
                               SondeMeasurementWriter *writer, pid_t pid) {
  *self = (SondeMeasuredImage){recording,
                               writer,
                               pid,
                               .module_ids = new_ids(),
                               .node_ids = new_ids(),
                               .thread_ids = new_ids(),
                               .remote_module_ids = new_ids()};
}

void sonde_measured_image_leave(SondeMeasuredImage *self) {
  if (self->channel)
    sonde_channel_close(g_steal_pointer(&self->channel), self->capacity);
  g_clear_pointer(&self->remote, sonde_remote_target_free);
  g_array_set_size(self->module_ids, 0);
  g_array_set_size(self->node_ids, 0);
  g_array_set_size(self->thread_ids, 0);
  g_array_set_size(self->remote_module_ids, 0);
}

void sonde_measured_image_clear(SondeMeasuredImage *self) {
  g_array_unref(self->module_ids);
  g_array_unref(self->node_ids);
  g_array_unref(self->thread_ids);
  g_array_unref(self->remote_module_ids);
  sonde_measurement_writer_free(self->writer);
}

void sonde_measured_image_add_module(SondeMeasuredImage *self, const SondeModuleMessage *message) {
  if (message->id && message->kind < SONDE_N_MODULE_KINDS &&
      message->build_id_bytes <= sizeof message->build_id)
    set_id(self->module_ids, message->id,
           sonde_recording_add_module(
               self->recording, self->writer,
               &(SondeMappedModule){.kind = message->kind,
                                    .path = (const char *)(message + 1),
                                    .pid = self->pid,
                                    .address = message->address,
                                    .build_id = message->build_id,
                                    .build_id_bytes = message->build_id_bytes}));
}

void sonde_measured_image_add_thread(SondeMeasuredImage *self, guint64 serial, guint32 index) {
  // Threads may announce themselves out of order, but not by more than can exist at once.
  if (serial < self->thread_ids->len + (1u << 22))
    set_id(self->thread_ids, serial, index + 1);
}

SondeRemoteTarget *sonde_measured_image_get_remote(SondeMeasuredImage *self) {
  if (!self->remote)
    self->remote = sonde_remote_target_new(self->pid, self->channel->first_sp);
  return self->remote;
}

static guint32 add_frame(const SondeMeasuredImage *self, guint32 parent, SondeFrame frame,
                         const GArray *module_ids) {
  guint32 module = parent ? get_id(module_ids, sonde_frame_get_module(frame)) : 0;
  gboolean is_root = frame >= SONDE_MARK_MAIN_THREAD && frame <= SONDE_MARK_PARTIAL;
  gboolean is_inner = frame > SONDE_MARK_PARTIAL && frame < SONDE_N_MARKS;
  guint64 mark = parent    ? (is_inner ? frame : SONDE_MARK_NO_FILE)
                 : is_root ? frame
                           : SONDE_MARK_PARTIAL;
  return sonde_measurement_writer_add_node(self->writer, parent, module,
                                           module ? sonde_frame_get_offset(frame) : mark);
}

// A node whose module has not been announced yet is looked at again next time.
static guint32 add_ledger_path(SondeMeasuredImage *self, guint64 node) {
  const SondeLedgerNode *nodes = sonde_ledger_get_nodes(&self->channel->ledger, self->capacity);
  guint32 known = get_id(self->node_ids, node);
  if (known)
    return known;
  g_autoptr(GArray) unknown = new_ids();
  for (guint64 limit = (guint64)self->capacity * SONDE_NODES_PER_ACCOUNT;
       node && node < limit && !(known = get_id(self->node_ids, node));) {
    g_array_append_vals(unknown, &(guint32){node}, 1);
    limit = node;
    node = nodes[node].parent;
  }
  gboolean is_final = TRUE;
  for (guint i = unknown->len; i-- > 0;) {
    SondeFrame frame = nodes[g_array_index(unknown, guint32, i)].frame;
    known = add_frame(self, known, frame, self->module_ids);
    is_final &=
        !sonde_frame_get_module(frame) || get_id(self->module_ids, sonde_frame_get_module(frame));
    set_id(self->node_ids, g_array_index(unknown, guint32, i), is_final ? known : 0);
  }
  return known ? known
               : add_frame(self, add_frame(self, 0, SONDE_MARK_MAIN_THREAD, self->module_ids),
                           SONDE_MARK_NO_CALL_PATH, self->module_ids);
}

guint32 sonde_measured_image_add_frame(SondeMeasuredImage *self, guint32 parent, SondeFrame frame) {
  return !parent && sonde_frame_get_module(frame) == SONDE_LEDGER_MODULE
             ? add_ledger_path(self, sonde_frame_get_offset(frame))
             : add_frame(self, parent, frame, self->module_ids);
}

guint32 sonde_measured_image_add_remote_frame(SondeMeasuredImage *self, guint32 parent,
                                              SondeFrame frame) {
  guint16 id = sonde_frame_get_module(frame);
  if (id && !get_id(self->remote_module_ids, id)) {
    const char *path;
    const SondeImage *module = sonde_remote_target_get_module(self->remote, id, &path);
    SondeModuleKind kind = g_str_equal(path, "[vdso]")                   ? SONDE_MODULE_VDSO
                           : g_str_equal(path, self->recording->preload) ? SONDE_MODULE_PRELOAD
                                                                         : SONDE_MODULE_FILE;
    set_id(
        self->remote_module_ids, id,
        sonde_recording_add_module(self->recording, self->writer,
                                   &(SondeMappedModule){.kind = kind,
                                                        .path = path,
                                                        .pid = self->pid,
                                                        .address = module->start,
                                                        .build_id = module->build_id,
                                                        .build_id_bytes = module->build_id_bytes}));
  }
  return add_frame(self, parent, frame, self->remote_module_ids);
}

gboolean sonde_measured_image_find_thread(const SondeMeasuredImage *self, guint64 serial,
                                          guint32 *index) {
  guint32 number = get_id(self->thread_ids, serial);
  for (serial = 1; !number && serial < self->thread_ids->len; serial++)
    number = get_id(self->thread_ids, serial);
  *index = number - 1;
  return number != 0;
}

void sonde_measured_image_add_tally(SondeMeasuredImage *self, guint64 thread_serial,
                                    SondeTally tally) {
  guint32 thread;
  if (!sonde_measured_image_find_thread(self, thread_serial, &thread) ||
      tally.kind >= SONDE_N_TALLY_KINDS)
    return;
  tally.place = sonde_tally_has_path(tally.kind) ? add_ledger_path(self, tally.place) : 0;
  if (sonde_tally_is_io(tally.kind))
    tally.subject = get_id(self->module_ids, tally.subject);
  sonde_measurement_writer_add_tally(self->writer, thread, &tally);
}
