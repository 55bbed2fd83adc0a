#include "command.h"
#include "table.h"

#include "query/description.h"
#include "query/export.h"

static void print_group(const SondeDetail *details, guint count) {
  g_autoptr(SondeTable) table = sonde_table_new("ll");
  for (const SondeDetail *detail = details; detail < details + count; detail++) {
    g_auto(GStrv) lines = g_strsplit(detail->value, "\n", -1);
    for (char **line = lines; *line; line++) {
      sonde_table_add(table, line == lines ? detail->label : "");
      sonde_table_add(table, *line);
    }
  }
  puts(details->group);
  sonde_table_print(table, 2, stdout);
}

static void print_text(const SondeDatabase *database) {
  g_autoptr(GArray) list = sonde_describe_run(database);
  const SondeDetail *details = (const SondeDetail *)list->data;
  for (guint first = 0, end = 0; first < list->len; first = end) {
    while (end < list->len && details[end].group == details[first].group)
      end++;
    fputs(first ? "\n" : "", stdout);
    print_group(&details[first], end - first);
  }
}

int sonde_command_info(int argc, char **argv) {
  enum { TEXT, JSON };
  g_autofree char *format_name = NULL;
  const GOptionEntry options[] = {{"format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name,
                                   N_("text (the default) or json"), N_("FORMAT")},
                                  {0}};
  const SondeSyntax syntax = {
      .arguments = N_("DIR"),
      .summary = N_("Describes a run: its size, its totals, how complete its samples are, and the\n"
                    "conditions under which it was measured."),
      .options = options};
  if (!sonde_parse_options(&syntax, &argc, &argv) ||
      !sonde_check_word_count(argc, argv, 1, 1, _("Name the run to describe")))
    return SONDE_EXIT_USAGE;
  int format = sonde_choose("--format", format_name, (const char *[]){"text", "json", NULL});
  if (format < 0)
    return SONDE_EXIT_USAGE;
  g_autoptr(SondeDatabase) database = sonde_open_with_progress(argv[1], NULL);
  if (!database)
    return SONDE_EXIT_FAILURE;
  if (format == JSON) {
    g_autoptr(JsonNode) node = sonde_describe_run_as_json(database);
    sonde_export_json_node(node, stdout);
  } else {
    print_text(database);
  }
  return sonde_finish_output();
}
