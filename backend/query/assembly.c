#include "assembly.h"

#include "database/code-file.h"
#include "disassembler.h"
#include "interner.h"

static guint32 find_host(const SondeSheet *sheet, const SondeMember *members, guint count) {
  const SondeCosts *costs = sheet->costs;
  guint column = sonde_column(costs->main_metric, SONDE_INCLUSIVE);
  const SondeMember *dearest = members;
  for (const SondeMember *member = members; costs->n_metrics && member < members + count; member++)
    if (sonde_costs_get(costs, member->node)[column] >
        sonde_costs_get(costs, dearest->node)[column])
      dearest = member;
  const SondeContext *contexts = costs->tree->contexts;
  guint32 context = costs->tree->nodes[dearest->shown].context;
  // In the flat view, a call is a member of its line.
  if (!sonde_member_adds_exclusive(costs->tree, dearest))
    context = contexts[context].parent;
  while (context && contexts[context].relation != SONDE_RELATION_CALL)
    context = contexts[context].parent;
  return context ? contexts[context].function : 0;
}

static int compare_addresses(gconstpointer a, gconstpointer b) {
  guint64 x = ((const SondeAssemblyLine *)a)->address, y = ((const SondeAssemblyLine *)b)->address;
  return (x > y) - (x < y);
}

static double compute_cost(const SondeSheet *sheet, guint32 context, guint metric,
                           double *measured) {
  for (guint column = 0; column < sheet->costs->n_metrics * 2; column++)
    measured[column] = sonde_costs_knows(sheet->costs, column / 2)
                           ? ((const double *)sheet->costs->own->pdata[column / 2])[context]
                           : 0;
  return sheet->costs->n_metrics
             ? sonde_sheet_compute(sheet, measured, sonde_column(metric, SONDE_EXCLUSIVE))
             : 0;
}

static GArray *list_sampled(const SondeSheet *sheet, guint32 function, guint metric) {
  SondeCallTree *tree = sheet->costs->tree;
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(SondeAssemblyLine));
  g_autoptr(SondeInterner) addresses = sonde_interner_new(sizeof(guint64));
  g_autofree guint8 *is_inside = g_new0(guint8, tree->n_contexts);
  g_autofree double *measured = g_new(double, sheet->costs->n_metrics * 2 + 1);
  for (guint32 id = 1; id < tree->n_contexts; id++) {
    const SondeContext *context = &tree->contexts[id], *above = &tree->contexts[context->parent];
    is_inside[id] = context->relation == SONDE_RELATION_CALL ? context->function == function
                                                             : is_inside[context->parent];
    if (!is_inside[id] || context->kind != SONDE_CONTEXT_INSTRUCTION)
      continue;
    guint32 index = sonde_interner_add(addresses, &context->module_offset);
    if (index == lines->len) {
      guint32 file = above->kind == SONDE_CONTEXT_LINE ? above->file : 0;
      SondeAssemblyLine line = {
          context->module_offset, NULL, sonde_database_get_file(tree->database, file)->path, file,
          file ? above->line : 0, 0};
      g_array_append_val(lines, line);
    }
    g_array_index(lines, SondeAssemblyLine, index).cost +=
        compute_cost(sheet, id, metric, measured);
  }
  return lines;
}

static GHashTable *index_files(SondeCallTree *tree) {
  GHashTable *files = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint32 id = 1, last = 0; id < tree->n_scopes; last = tree->scopes[id++].file)
    if (tree->scopes[id].file && tree->scopes[id].file != last)
      g_hash_table_insert(
          files, (gpointer)sonde_database_get_file(tree->database, tree->scopes[id].file)->path,
          GUINT_TO_POINTER(tree->scopes[id].file));
  return files;
}

static void add_part(SondeAssembly *self, const SondeCodeFile *code, const SondeCodePart *part,
                     GHashTable *files) {
  g_autoptr(GString) text = g_string_new(NULL);
  SondeAssemblyLine line = {0};
  for (gsize at = 0, row = 0; at < part->n_bytes;) {
    line.address = part->address + at;
    for (; row < part->n_lines && part->lines[row].address <= line.address; row++) {
      const SondeCodeLine *source = &part->lines[row];
      gboolean is_known = source->line && source->file < code->paths->len;
      line.path = is_known
                      ? g_string_chunk_insert_const(self->strings, code->paths->pdata[source->file])
                      : NULL;
      line.file = is_known ? GPOINTER_TO_UINT(g_hash_table_lookup(files, line.path)) : 0;
      line.line = is_known ? source->line : 0;
    }
    at += sonde_disassembler.spell(part->bytes + at, part->n_bytes - at, line.address, text);
    line.text = g_string_chunk_insert(self->strings, text->str);
    g_array_append_val(self->lines, line);
    self->has_text = TRUE;
  }
}

static void add_code(SondeAssembly *self, SondeCallTree *tree, const SondeFunction *function) {
  g_autoptr(SondeCodeFile) code =
      sonde_code_file_load(sonde_database_get_files_folder(tree->database));
  g_autoptr(GHashTable) files = code->parts->len ? index_files(tree) : NULL;
  const char *module = sonde_database_get_module(tree->database, function->module);
  for (guint i = 0; i < code->parts->len; i++) {
    const SondeCodePart *part = &g_array_index(code->parts, SondeCodePart, i);
    if (part->entry == function->module_offset && !g_strcmp0(part->module, module) &&
        part->elf_machine == sonde_disassembler.elf_machine)
      add_part(self, code, part, files);
  }
}

// The sort is stable, so an address's text comes before its cost, and a part listed twice goes.
static void join_equal_addresses(GArray *array) {
  g_array_sort(array, compare_addresses);
  SondeAssemblyLine *lines = (SondeAssemblyLine *)array->data;
  guint kept = 0;
  for (guint i = 0; i < array->len; i++)
    if (kept && lines[kept - 1].address == lines[i].address)
      lines[kept - 1].cost += lines[i].cost;
    else
      lines[kept++] = lines[i];
  g_array_set_size(array, kept);
}

SondeAssembly *sonde_assembly_new(const SondeSheet *sheet, const SondeMember *members,
                                  guint n_members, guint metric) {
  SondeAssembly *self = g_new(SondeAssembly, 1);
  *self = (SondeAssembly){NULL, FALSE, g_array_new(FALSE, FALSE, sizeof(SondeAssemblyLine)),
                          g_string_chunk_new(1 << 14)};
  guint32 id = n_members ? find_host(sheet, members, n_members) : 0;
  if (!id)
    return self;
  const SondeFunction *function = sonde_database_get_function(sheet->costs->tree->database, id);
  self->function = g_string_chunk_insert(self->strings, function->name ? function->name : "");
  add_code(self, sheet->costs->tree, function);
  g_autoptr(GArray) sampled = list_sampled(sheet, id, metric);
  for (guint i = 0; i < sampled->len; i++) {
    SondeAssemblyLine line = g_array_index(sampled, SondeAssemblyLine, i);
    line.path = line.path ? g_string_chunk_insert_const(self->strings, line.path) : NULL;
    g_array_append_val(self->lines, line);
  }
  join_equal_addresses(self->lines);
  return self;
}

void sonde_assembly_free(SondeAssembly *self) {
  g_array_unref(self->lines);
  g_string_chunk_free(self->strings);
  g_free(self);
}

char *sonde_assembly_dup_place(const SondeAssembly *self, guint index) {
  const SondeAssemblyLine *line = &g_array_index(self->lines, SondeAssemblyLine, index);
  if (!line->path || (index && line->path == line[-1].path && line->line == line[-1].line))
    return g_strdup("");
  g_autofree char *name = g_path_get_basename(line->path);
  return g_strdup_printf("%s:%u", name, line->line);
}

void sonde_export_assembly(const SondeAssembly *self, const char *column, SondeRecordFormat format,
                           FILE *stream) {
  g_autoptr(SondeRecords) records = sonde_records_begin(
      stream, format, (const char *[]){"address", "instruction", "file", "line", column, NULL});
  for (guint i = 0; i < self->lines->len; i++) {
    const SondeAssemblyLine *line = &g_array_index(self->lines, SondeAssemblyLine, i);
    g_autofree char *address = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", line->address);
    sonde_records_add_text(records, address);
    sonde_records_add_text(records, line->text);
    sonde_records_add_name(records, line->path);
    sonde_records_add_integer(records, line->line ? (gint64)line->line : -1);
    sonde_records_add_number(records, line->cost);
  }
}
