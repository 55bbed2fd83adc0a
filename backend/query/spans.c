#include "spans.h"

void sonde_spanner_move(SondeSpanner *self, double position, SondeCell cell) {
  SondeCallTree *tree = self->tree;
  guint32 frame = sonde_call_tree_get_frame(tree, sonde_cell_get_context(cell));
  guint64 state = (guint64)frame * 2 + sonde_cell_is_waiting(cell);
  if (state == self->last)
    return;
  self->last = state;
  if (!self->open) {
    self->open = g_array_new(FALSE, FALSE, sizeof(SondeSpan));
    self->stack = g_array_new(FALSE, TRUE, sizeof(guint32));
  }
  g_array_set_size(self->stack, 0);
  g_array_set_size(self->stack, sonde_cell_is_waiting(cell));
  for (; frame; frame = sonde_call_tree_get_caller(tree, frame))
    g_array_append_val(self->stack, tree->nodes[frame].scope);

  const guint32 *innermost = (const guint32 *)self->stack->data;
  guint count = MIN(self->stack->len, self->n_depths), shared = 0;
  while (shared < MIN(count, self->open->len) &&
         g_array_index(self->open, SondeSpan, shared).scope ==
             innermost[self->stack->len - 1 - shared])
    shared++;
  for (guint depth = self->open->len; depth-- > shared;) {
    g_array_index(self->open, SondeSpan, depth).end = position;
    self->notify(&g_array_index(self->open, SondeSpan, depth), TRUE, self->data);
  }
  g_array_set_size(self->open, shared);
  for (guint depth = shared; depth < count; depth++) {
    SondeSpan span = {innermost[self->stack->len - 1 - depth], depth, position, position};
    g_array_append_val(self->open, span);
    self->notify(&span, FALSE, self->data);
  }
}

void sonde_spanner_finish(SondeSpanner *self, double position) {
  sonde_spanner_move(self, position, 0);
  g_clear_pointer(&self->open, g_array_unref);
  g_clear_pointer(&self->stack, g_array_unref);
}
