#include "command.h"

#include "config.h"
#include "installation.h"

#include <stdio.h>

static const struct {
  const char *name, *summary;
  int (*run)(int argc, char **argv);
} commands[] = {
    {"record", N_("Measure a program, or a running process"), sonde_command_record},
    {"report", N_("Print where a run’s time went"), sonde_command_report},
    {"compare", N_("Tell what has changed between runs"), sonde_command_compare},
    {"scaling", N_("Tell how runs of several sizes scale"), sonde_command_scaling},
    {"view", N_("Open the window (the default)"), sonde_command_view},
    {"info", N_("Describe a run, and how far to trust it"), sonde_command_info},
    {"analyze", N_("Make a run’s database again, or join runs"), sonde_command_analyze},
    {"stat", N_("Run a program and print its totals"), sonde_command_stat},
    {"events", N_("List what can be measured on this machine"), sonde_command_events},
};

static int print_help(void) {
  printf("%s\n\n", _("Usage:\n  sonde [COMMAND] [OPTION…] [ARGUMENT…]\n\n"
                     "Shows where an optimised, parallel program spends its time."));
  puts(_("Commands:"));
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
    printf("  %-10s%s\n", commands[i].name, _(commands[i].summary));
  printf("\n%s\n", _("Examples:\n"
                     "  sonde record ./app input.dat\n"
                     "  mpirun -np 64 sonde record -o big.sonde ./app\n"
                     "  sonde report big.sonde\n\n"
                     "“sonde COMMAND --help” tells more."));
  return sonde_finish_output();
}

int main(int argc, char **argv) {
  sonde_installation_set_up_locale();
  const char *first = argc > 1 ? argv[1] : "view";
  if (g_str_equal(first, "--version")) {
    puts("sonde " PACKAGE_VERSION);
    return sonde_finish_output();
  }
  if (g_str_equal(first, "help") && argc > 2) {
    first = argv[1] = argv[2];
    argv[2] = "--help";
  } else if (g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, first)) {
    return print_help();
  }
  for (gsize i = 0; argc > 1 && i < G_N_ELEMENTS(commands); i++)
    if (g_str_equal(first, commands[i].name))
      return commands[i].run(argc - 1, argv + 1);
  if (argc > 1 && !g_file_test(first, G_FILE_TEST_EXISTS)) {
    sonde_say(_("“%s” is neither a command nor a run. See “sonde --help”"), first);
    return SONDE_EXIT_USAGE;
  }
  argv[0] = "view";
  return sonde_command_view(argc, argv);
}
