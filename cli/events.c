#include "command.h"
#include "table.h"

#include "record/events/events.h"

#include <stdio.h>

int sonde_command_events(int argc, char **argv) {
  const SondeSyntax syntax = {
      .summary =
          N_("Lists the events that “sonde record -e” can sample. Each has just been tried on\n"
             "this machine.")};
  if (!sonde_parse_options(&syntax, &argc, &argv) || !sonde_check_word_count(argc, argv, 0, 0, ""))
    return SONDE_EXIT_USAGE;
  g_autofree char *obstacle = NULL;
  g_autoptr(GArray) list = sonde_events_list(&obstacle);
  const SondeEventInfo *events = (const SondeEventInfo *)list->data;
  for (guint first = 0, end = 0; first < list->len; first = end) {
    g_autoptr(SondeTable) table = sonde_table_new("ll");
    for (; end < list->len && g_str_equal(events[end].family, events[first].family); end++) {
      sonde_table_add(table, events[end].name);
      sonde_table_add(table, events[end].description);
    }
    printf("%s%s\n", first ? "\n" : "", events[first].family);
    sonde_table_print(table, 2, stdout);
  }
  if (obstacle)
    printf("\n%s.\n", obstacle);
  return sonde_finish_output();
}
