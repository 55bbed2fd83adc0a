#include "host.h"

#include "installation.h"

#include <dlfcn.h>
#include <glib/gi18n.h>
#include <stdlib.h>
#include <sys/auxv.h>

// The host's shell runs this with the preload's folder, two messages and the command. It tries the
// libraries first: the loader skips one that it cannot read, and stops the program for one that
// needs a newer glibc. flatpak-spawn cannot pass SIGKILL on, so signals come as lines on stdin.
static const char script[] =
    "exec 3<&0 </dev/null\n"
    "refuse() { printf 'sonde: %s\\n' \"$1\"; exit 125; }\n"
    "[ -r \"$1/libsonde-preload.so\" ] || refuse \"$2\"\n"
    "why=$(cd \"$1\" && /usr/bin/env -i LD_PRELOAD=./libsonde-preload.so:./libsonde-rules.so \\\n"
    "      /bin/sh -c : 2>&1) && [ -z \"$why\" ] || { printf '%s\\n' \"$why\"; refuse \"$3\"; }\n"
    "(trap '' TERM; while read -r number; do kill \"-$number\" 0; done <&3 >/dev/null 2>&1 &)\n"
    "shift 3\n"
    "exec \"$@\" 3<&-\n";

// `sonde` needs the runtime's libraries. Its loader finds them without a variable that the program
// would inherit.
static void add_loader(GStrvBuilder *command, const char *parts) {
  Dl_info own = {""};
  dladdr(GSIZE_TO_POINTER(getauxval(AT_BASE)), &own);
  g_autofree char *real = realpath(own.dli_fname, NULL);
  g_autofree char *loader = sonde_installation_dup_host_path(real ? real : own.dli_fname);
  g_autofree char *bundled = g_path_get_dirname(parts), *runtime = g_path_get_dirname(loader);
  g_autofree char *folders = g_strjoin(":", bundled, runtime, NULL);
  g_strv_builder_add_many(command, loader, "--library-path", folders, NULL);
}

static void add_option(GStrvBuilder *command, const char *option, const char *value) {
  g_autofree char *word = g_strconcat(option, value, NULL);
  g_strv_builder_add(command, word);
}

GSubprocess *sonde_host_spawn(GSubprocessLauncher *launcher, const SondeRecordRequest *request,
                              GError **error) {
  g_autofree char *sonde = sonde_installation_dup_path(SONDE_PART_COMMAND);
  g_autofree char *example = sonde_installation_dup_path(SONDE_PART_EXAMPLE);
  g_autofree char *preload = sonde_installation_dup_path(SONDE_PART_PRELOAD);
  g_autofree char *folder = g_path_get_dirname(preload);
  g_autofree char *parts = sonde_installation_dup_host_path(folder);
  g_autofree char *missing = g_strdup_printf(
      _("The host cannot read Sonde’s library in “%s”. After an update, start Sonde again"), parts);
  g_autoptr(GStrvBuilder) command = g_strv_builder_new();
  g_strv_builder_add_many(command, "flatpak-spawn", "--host", NULL);
  add_option(command, "--directory=", request->working_folder);
  for (char **setting = request->settings; setting && *setting; setting++)
    add_option(command, "--env=", *setting);
  g_strv_builder_add_many(command, "/bin/sh", "-c", script, "sh", parts, missing,
                          _("The host cannot load Sonde’s library, which needs glibc 2.35 or "
                            "later. The output says why"),
                          NULL);
  for (char **word = request->command; *word; word++) {
    gboolean is_sonde = g_str_equal(*word, sonde);
    g_autofree char *moved =
        is_sonde || g_str_equal(*word, example) ? sonde_installation_dup_host_path(*word) : NULL;
    if (is_sonde)
      add_loader(command, parts);
    g_strv_builder_add(command, moved ? moved : *word);
  }
  g_auto(GStrv) words = g_strv_builder_end(command);
  return g_subprocess_launcher_spawnv(launcher, (const char *const *)words, error);
}

void sonde_host_send_signal(GSubprocess *process, int number) {
  g_output_stream_printf(g_subprocess_get_stdin_pipe(process), NULL, NULL, NULL, "%d\n", number);
}
