#include "flow-graph.h"

// Between instructions, by index. The hub's index is their count.
typedef struct {
  guint from, to;
} Jump;

typedef struct {
  const SondeFlowSource *source;
  GArray *listing;
  SondeInstruction *all;
  guint count;
  GArray *jumps;     // In order of their origin.
  guint8 *is_target; // By instruction.
} Maker;

static void add_jump(Maker *self, guint from, gint to) {
  if (to < 0)
    return;
  g_array_append_vals(self->jumps, &(Jump){from, to}, 1);
  self->is_target[to] = TRUE;
}

static gboolean is_tail_call(const Maker *self, guint jump) {
  enum { EPILOGUE_REACH = 6 };
  for (guint i = jump;
       i-- > 0 && jump - i <= EPILOGUE_REACH && self->all[i].flow < SONDE_FLOW_CALL;)
    if (self->all[i].flow == SONDE_FLOW_EPILOGUE)
      return TRUE;
  return self->all[jump].through_slot;
}

static void add_computed_jump(Maker *self, guint jump) {
  g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(gint));
  self->source->decoder->read_jump_table(self->source->segments, self->listing, jump, targets);
  for (guint i = 0; i < targets->len; i++)
    add_jump(self, jump, g_array_index(targets, gint, i));
  if (!targets->len && !is_tail_call(self, jump))
    add_jump(self, jump, (gint)self->count);
}

static void find_jumps(Maker *self) {
  for (guint i = 0; i < self->count; i++)
    if (self->all[i].flow == SONDE_FLOW_BRANCH || self->all[i].flow == SONDE_FLOW_JUMP)
      add_jump(self, i, sonde_instructions_find(self->listing, self->all[i].target));
    else if (self->all[i].flow == SONDE_FLOW_COMPUTED_JUMP)
      add_computed_jump(self, i);
}

// After a call that never returns, such as abort's, the compiler puts unrelated code. An edge to
// that would make loops which do not exist.
static void cut_after_last_calls(Maker *self) {
  for (guint i = 0; i < self->count; i++) {
    if (self->all[i].flow != SONDE_FLOW_CALL || !self->all[i].target)
      continue;
    guint next = i + 1;
    while (next < self->count && !self->is_target[next] &&
           self->all[next].flow == SONDE_FLOW_PADDING)
      next++;
    if (next < self->count && self->is_target[next] &&
        self->source->never_returns(&self->all[i], self->source->data))
      self->all[i].flow = SONDE_FLOW_TRAP;
  }
}

static gboolean runs_into_next(const Maker *self, guint i) {
  return i + 1 < self->count && self->all[i].flow <= SONDE_FLOW_BRANCH &&
         self->all[i].address + self->all[i].length == self->all[i + 1].address;
}

// Padding after a jump is a block of its own, so that it leads nowhere.
static void make_blocks(const Maker *self, SondeFlowGraph *graph, guint *block_of) {
  gboolean in_dead_padding = FALSE;
  for (guint i = 0; i < self->count; i++) {
    const SondeInstruction *instruction = &self->all[i];
    gboolean follows = i > 0 && runs_into_next(self, i - 1);
    gboolean is_padding = instruction->flow == SONDE_FLOW_PADDING && !self->is_target[i];
    if (!follows || self->is_target[i] || self->all[i - 1].flow == SONDE_FLOW_BRANCH ||
        (in_dead_padding && !is_padding))
      g_array_append_vals(graph->blocks, &(SondeBlock){.range.start = instruction->address}, 1);
    in_dead_padding = is_padding && (in_dead_padding || !follows);
    block_of[i] = graph->blocks->len - 1;
    SondeBlock *block = &g_array_index(graph->blocks, SondeBlock, block_of[i]);
    block->range.end = instruction->address + instruction->length;
    block->last_address = instruction->address;
    if (instruction->flow == SONDE_FLOW_CALL)
      block->call_address = instruction->address;
    block->last_flow = in_dead_padding ? SONDE_FLOW_TRAP : instruction->flow;
  }
  block_of[self->count] = graph->blocks->len;
  g_array_append_vals(graph->blocks, &(SondeBlock){.range = {G_MAXUINT64, G_MAXUINT64}}, 1);
}

static void add_edge(SondeFlowGraph *graph, guint from, guint to) {
  SondeBlock *block = &g_array_index(graph->blocks, SondeBlock, from);
  if (block->n_edges++ == 0)
    block->first_edge = graph->successors->len;
  g_array_append_val(graph->successors, to);
}

static void make_edges(const Maker *self, SondeFlowGraph *graph, const guint *block_of) {
  guint next_jump = 0, hub = block_of[self->count];
  for (guint i = 0; i < self->count; i++) {
    for (; next_jump < self->jumps->len && g_array_index(self->jumps, Jump, next_jump).from == i;
         next_jump++)
      add_edge(graph, block_of[i], block_of[g_array_index(self->jumps, Jump, next_jump).to]);
    if (block_of[i + 1] != block_of[i] && runs_into_next(self, i) &&
        sonde_flow_graph_get_block(graph, block_of[i])->last_flow != SONDE_FLOW_TRAP)
      add_edge(graph, block_of[i], block_of[i + 1]);
  }
  g_autofree guint8 *is_led_to = g_new0(guint8, hub + 1);
  is_led_to[graph->entry] = TRUE;
  for (guint i = 0; i < graph->successors->len; i++)
    is_led_to[g_array_index(graph->successors, guint, i)] = TRUE;
  for (guint block = 0; is_led_to[hub] && block < hub; block++)
    if (!is_led_to[block])
      add_edge(graph, hub, block);
}

SondeFlowGraph *sonde_flow_graph_new(const SondeFlowSource *source, const GArray *ranges,
                                     guint64 entry) {
  g_autoptr(GArray) listing = g_array_new(FALSE, FALSE, sizeof(SondeInstruction));
  guint64 decoded_until = 0;
  for (guint i = 0; i < ranges->len; i++) {
    SondeRange range = g_array_index(ranges, SondeRange, i);
    if (range.start >= decoded_until && range.start < range.end)
      source->decoder->decode(source->segments, range, listing);
    decoded_until = MAX(decoded_until, range.end);
  }
  g_autoptr(GArray) jumps = g_array_new(FALSE, FALSE, sizeof(Jump));
  g_autofree guint8 *is_target = g_new0(guint8, listing->len + 1);
  g_autofree guint *block_of = g_new(guint, listing->len + 1);
  Maker maker = {source,       listing, (SondeInstruction *)listing->data,
                 listing->len, jumps,   is_target};
  gint first = listing->len ? MAX(sonde_instructions_find(listing, entry), 0) : 0;
  is_target[first] = TRUE;
  find_jumps(&maker);
  cut_after_last_calls(&maker);

  SondeFlowGraph *graph = g_new(SondeFlowGraph, 1);
  graph->blocks = g_array_new(FALSE, FALSE, sizeof(SondeBlock));
  graph->successors = g_array_new(FALSE, FALSE, sizeof(guint));
  make_blocks(&maker, graph, block_of);
  graph->entry = block_of[first];
  make_edges(&maker, graph, block_of);
  return graph;
}

void sonde_flow_graph_free(SondeFlowGraph *graph) {
  g_array_unref(graph->blocks);
  g_array_unref(graph->successors);
  g_free(graph);
}
