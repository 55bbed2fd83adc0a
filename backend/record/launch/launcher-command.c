#include "launcher-command.h"

#include <stdlib.h>

// Options are without their dashes, and each has a space on both sides. Where one is in no list,
// the word after it tells. So the lists have those that a program's name, or the like, may follow.
typedef struct {
  const char *names;
  const char *subcommand;
  gboolean has_letters; // "-n4" is "-n 4".
  const char *flags, *with_value, *with_pair;
  const char *opaque; // The programs are named elsewhere, or run apart from the host's files.
} Launcher;

static const Launcher launchers[] = {
    {.names = " srun ",
     .has_letters = TRUE,
     .flags = " E H I K O Q X Z k l s u v compress contiguous disable-status exact exclusive hold "
              "immediate kill-on-bad-exit label nice no-allocate no-kill overcommit overlap "
              "oversubscribe preserve-env propagate pty quiet quit-on-interrupt reboot resv-ports "
              "spread-job unbuffered use-min-nodes verbose ",
     .with_value = " A B C D G J L M N S T W b c d e i m n o p q r t w x account chdir comment "
                   "constraint cpus-per-task epilog error export input job-name mpi nodelist nodes "
                   "ntasks ntasks-per-node output partition profile prolog qos reservation "
                   "task-epilog task-prolog time ",
     .opaque = " bcast container container-image container-name environment multi-prog uenv "},
    // Open MPI's, Hydra's and PALS's.
    {.names = " mpirun mpiexec mpiexec.hydra mpirun.mpich mpiexec.mpich mpirun.openmpi "
              "mpiexec.openmpi orterun prterun oshrun ",
     .flags =
         " l q v allow-run-as-root bycore bynode byslot disable-auto-cleanup disable-x "
         "display-allocation display-map enable-recovery enable-x envall envnone genvall genvnone "
         "label line-buffer merge-stderr-to-stdout no-transfer nolocal nooversubscribe "
         "oversubscribe pernode prepend-rank print-all-exitcodes print-rank-map quiet "
         "report-bindings tag-output timestamp-output use-hwthread-cpus verbose ",
     .with_value = " H N c f n np x bind-to bootstrap bootstrap-exec cpu-bind depth demux envlist "
                   "genvlist host hostfile hosts iface launcher launcher-exec machinefile map-by "
                   "npernode output output-filename path perhost ppn prefix rank-by rmk wd wdir ",
     .with_pair = " env genv gmca gpmixmca mca omca pmixmca prtemca ",
     .opaque = " app configfile gdb preload-binary s transfer "},
    {.names = " flux ",
     .subcommand = "run",
     .has_letters = TRUE,
     .flags = " l u v x exclusive label-io unbuffered verbose ",
     .with_value = " N S c g n o q t cwd error input job-name output queue "},
    {.names = " aprun jsrun lrun ibrun ",
     .has_letters = TRUE,
     .with_value = " N a c d g n r ",
     .opaque = " U erf_input f "},
    // Their programs come in scripts, or after names of hosts.
    {.names = " mpirun_rsh sbatch salloc qsub bsub pjsub ", .subcommand = ""},
};

static gboolean lists(const char *list, const char *name, gsize length) {
  g_autofree char *spaced = g_strdup_printf(" %.*s ", (int)length, name);
  return list && strstr(list, spaced);
}

static const Launcher *find_launcher(const char *program) {
  g_autofree char *name = g_path_get_basename(program);
  for (gsize i = 0; i < G_N_ELEMENTS(launchers); i++)
    if (lists(launchers[i].names, name, strlen(name)))
      return &launchers[i];
  return NULL;
}

gboolean sonde_is_launcher(const char *program) {
  return find_launcher(program) != NULL;
}

static gboolean is_in_working_folder(const char *word) {
  return g_file_test(word, G_FILE_TEST_IS_EXECUTABLE) && g_file_test(word, G_FILE_TEST_IS_REGULAR);
}

static gboolean is_on_path(const char *word) {
  g_autofree char *found = g_find_program_in_path(word);
  return found != NULL;
}

static gboolean is_program(const char *word) {
  return is_in_working_folder(word) || is_on_path(word);
}

static gboolean is_separator(const char *word) {
  return g_str_equal(word, ":");
}

static gboolean has_program(char **words) {
  for (; *words && !is_separator(*words); words++)
    if (is_program(*words))
      return TRUE;
  return FALSE;
}

enum { UNCERTAIN = -1 };

// How many words after the option at `words` are its own.
static int count_values(const Launcher *launcher, char **words, gboolean *has_guessed) {
  const char *name = words[0] + strspn(words[0], "-"), *next = words[1];
  gsize length = strcspn(name, "=");
  gboolean is_letter = launcher->has_letters && name == words[0] + 1;
  if (!next || lists(launcher->opaque, name, length))
    return UNCERTAIN;
  if (name[length] || lists(launcher->flags, name, length) ||
      (is_letter && length > 1 && lists(launcher->with_value, name, 1)))
    return 0;
  if (lists(launcher->with_pair, name, length))
    return g_str_has_suffix(name, "env") && strchr(next, '=') ? 1 : 2;
  if (lists(launcher->with_value, name, length))
    return 1;
  if (*next == '-')
    return 0;
  *has_guessed = TRUE;
  if (!is_program(next))
    return 1;
  return has_program(words + 2) ? UNCERTAIN : 0;
}

// Returns the index of the program after the options that begin at `at`, or UNCERTAIN.
static int skip_options(const Launcher *launcher, char **words, int at) {
  int n_words = (int)g_strv_length(words);
  gboolean has_guessed = FALSE;
  while (at < n_words && *words[at] == '-') {
    if (g_str_equal(words[at], "--"))
      return at + 1 < n_words ? at + 1 : UNCERTAIN;
    int n_values = count_values(launcher, words + at, &has_guessed);
    if (n_values == UNCERTAIN)
      return UNCERTAIN;
    at += 1 + n_values;
  }
  // A program may exist only on other hosts, or in another folder.
  return at < n_words && (!has_guessed || is_separator(words[at]) || is_program(words[at]))
             ? at
             : UNCERTAIN;
}

GArray *sonde_launcher_find_programs(char **words) {
  const Launcher *launcher = find_launcher(words[0]);
  if (!launcher || (launcher->subcommand && g_strcmp0(words[1], launcher->subcommand) != 0))
    return NULL;
  g_autoptr(GArray) programs = g_array_new(FALSE, FALSE, sizeof(guint));
  for (int at = launcher->subcommand ? 2 : 1;; at++) {
    if ((at = skip_options(launcher, words, at)) == UNCERTAIN)
      return NULL;
    // Slurm lets a part of a heterogeneous job go without a program, and takes the next one's.
    if (!is_separator(words[at]))
      g_array_append_val(programs, at);
    while (words[at] && (launcher->subcommand || !is_separator(words[at])))
      at++;
    if (!words[at])
      return g_steal_pointer(&programs);
  }
}

GStrv sonde_launcher_insert(char **words, const GArray *programs, char **prefix) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (guint at = 0, next = 0; words[at]; at++) {
    gboolean is_program_word = next < programs->len && g_array_index(programs, guint, next) == at;
    next += is_program_word;
    for (char **word = prefix; is_program_word && *word; word++)
      g_strv_builder_add(builder, *word);
    // Unlike a shell, launchers also look in the working folder.
    gboolean needs_dot = is_program_word && !is_on_path(words[at]) && !strchr(words[at], '/');
    g_autofree char *word =
        g_strconcat(needs_dot && is_in_working_folder(words[at]) ? "./" : "", words[at], NULL);
    g_strv_builder_add(builder, word);
  }
  return g_strv_builder_end(builder);
}
