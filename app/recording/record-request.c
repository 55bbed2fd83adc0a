#include "record-request.h"

#include "insight/study/study.h"
#include "installation.h"
#include "record/outside/process-list.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

static void free_request(SondeRecordRequest *self) {
  g_strfreev(self->command);
  g_strfreev(self->settings);
  g_free(self->working_folder);
  g_free(self->run_folder);
  g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeRecordRequest, free_request)

char *sonde_dup_own_runs_folder(void) {
  char *folder = g_build_filename(g_get_user_data_dir(), "sonde", "runs", NULL);
  g_mkdir_with_parents(folder, 0700);
  return folder;
}

static char *expand_home(const char *word) {
  return g_str_equal(word, "~") || g_str_has_prefix(word, "~/")
             ? g_strconcat(g_get_home_dir(), word + 1, NULL)
             : g_strdup(word);
}

static char *dup_path(const char *field) {
  g_autofree char *trimmed = g_strstrip(g_strdup(field));
  return expand_home(trimmed);
}

// With `input`, "< FILE" is taken out of the words, and that gets the file.
static GStrv split(const char *const *fields, SondeField field, char **input, GError **error) {
  static const char *const operators[] = {"<", ">", ">>", "2>", "2>&1", "|", "&&", "&", NULL};
  g_auto(GStrv) words = NULL;
  g_autoptr(GError) failure = NULL;
  if (!g_shell_parse_argv(fields[field], NULL, &words, &failure)) {
    if (failure->code == G_SHELL_ERROR_EMPTY_STRING)
      return g_new0(char *, 1);
    g_set_error_literal(error, SONDE_FIELD_ERROR, field, _("A quote is not closed"));
    return NULL;
  }
  g_auto(GStrv) unquoted = g_strsplit(fields[field], " ", -1);
  g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
  for (char **word = words; *word; word++) {
    if (!g_strv_contains(operators, *word) || !g_strv_contains((const char **)unquoted, *word)) {
      g_autofree char *expanded = expand_home(*word);
      g_strv_builder_add(kept, expanded);
    } else if (**word == '<' && word[1] && input && !*input) {
      *input = expand_home(*++word);
    } else {
      g_set_error(error, SONDE_FIELD_ERROR, field,
                  _("“%s” needs a shell. Record the program sh with the arguments -c 'COMMAND'"),
                  *word);
      return NULL;
    }
  }
  return g_strv_builder_end(kept);
}

static gboolean read_environment(SondeRecordRequest *self, const char *const *fields,
                                 GError **error) {
  g_auto(GStrv) entries = split(fields, SONDE_FIELD_ENVIRONMENT, NULL, error);
  self->settings = g_environ_setenv(NULL, "PWD", self->working_folder, TRUE);
  for (char **entry = entries; entry && *entry; entry++) {
    g_auto(GStrv) sides = g_strsplit(*entry, "=", 2);
    if (g_strv_length(sides) != 2 || !*sides[0]) {
      g_set_error(error, SONDE_FIELD_ERROR, SONDE_FIELD_ENVIRONMENT,
                  _("“%s” does not read like NAME=VALUE"), *entry);
      return FALSE;
    }
    self->settings = g_environ_setenv(self->settings, sides[0], sides[1], TRUE);
  }
  return entries != NULL;
}

// The working folder is one that the ranks on other hosts can reach too.
static char *name_run(const char *working_folder, const char *program, const char *ending) {
  g_autofree char *parent =
      access(working_folder, W_OK) == 0 ? g_strdup(working_folder) : sonde_dup_own_runs_folder();
  g_autofree char *name = g_path_get_basename(program);
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *moment = g_date_time_format(now, "%Y%m%d-%H%M%S"),
                  *stamp = g_strconcat(moment, ending, NULL);
  char *path = g_strdup_printf("%s/%s-%s.sonde", parent, name, stamp);
  for (guint attempt = 2; g_file_test(path, G_FILE_TEST_EXISTS); attempt++) {
    g_free(path);
    path = g_strdup_printf("%s/%s-%s-%u.sonde", parent, name, stamp, attempt);
  }
  return path;
}

static void add_recorder(GStrvBuilder *command, const char *run_folder, const char *events) {
  g_autofree char *sonde = sonde_installation_dup_path(SONDE_PART_COMMAND);
  g_strv_builder_add_many(command, sonde, "record", "--no-analyze", "-o", run_folder, NULL);
  g_auto(GStrv) names = g_strsplit_set(events, " ,\t", -1);
  for (char **name = names; *name; name++)
    if (**name)
      g_strv_builder_add_many(command, "-e", *name, NULL);
}

// A shell opens the file and becomes the command, which also works on a Flatpak's host.
static gboolean add_input(GStrvBuilder *command, const char *working_folder, const char *input,
                          GError **error) {
  g_autofree char *path = g_canonicalize_filename(input, working_folder);
  if (access(path, R_OK) != 0) {
    g_set_error(error, SONDE_FIELD_ERROR, SONDE_FIELD_ARGUMENTS, _("Cannot read “%s”: %s"), path,
                g_strerror(errno));
    return FALSE;
  }
  g_strv_builder_add_many(command, "/bin/sh", "-c", "exec <\"$1\" && shift && exec \"$@\"", "sh",
                          path, NULL);
  return TRUE;
}

static gboolean read_command(SondeRecordRequest *self, const char *const *fields,
                             const char *ending, GError **error) {
  g_autofree char *program = dup_path(fields[SONDE_FIELD_PROGRAM]);
  if (!*program) {
    g_set_error_literal(error, SONDE_FIELD_ERROR, SONDE_FIELD_PROGRAM, _("Choose a program first"));
    return FALSE;
  }
  g_autofree char *input = NULL;
  g_auto(GStrv) launcher = split(fields, SONDE_FIELD_LAUNCHER, NULL, error);
  g_auto(GStrv) arguments = launcher ? split(fields, SONDE_FIELD_ARGUMENTS, &input, error) : NULL;
  g_autoptr(GStrvBuilder) command = g_strv_builder_new();
  if (!arguments || (input && !add_input(command, self->working_folder, input, error)))
    return FALSE;
  g_autofree char *local = g_build_filename(self->working_folder, program, NULL);
  gboolean is_local = !strchr(program, '/') && g_file_test(local, G_FILE_TEST_IS_REGULAR) &&
                      g_file_test(local, G_FILE_TEST_IS_EXECUTABLE);
  self->run_folder = name_run(self->working_folder, program, ending);
  g_strv_builder_addv(command, (const char **)launcher);
  add_recorder(command, self->run_folder, fields[SONDE_FIELD_EVENTS]);
  g_strv_builder_add_many(command, "--", is_local ? local : program, NULL);
  g_strv_builder_addv(command, (const char **)arguments);
  self->command = g_strv_builder_end(command);
  return TRUE;
}

static SondeRecordRequest *new_request(const char *const *fields, const char *ending,
                                       GError **error) {
  g_autoptr(SondeRecordRequest) self = g_new0(SondeRecordRequest, 1);
  g_autofree char *folder = dup_path(fields[SONDE_FIELD_FOLDER]);
  self->working_folder = g_canonicalize_filename(folder, g_get_home_dir());
  if (!g_file_test(self->working_folder, G_FILE_TEST_IS_DIR)) {
    g_set_error(error, SONDE_FIELD_ERROR, SONDE_FIELD_FOLDER, _("There is no folder “%s”"),
                self->working_folder);
    return NULL;
  }
  return read_command(self, fields, ending, error) && read_environment(self, fields, error)
             ? g_steal_pointer(&self)
             : NULL;
}

static GPtrArray *new_requests(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)free_request);
}

static GPtrArray *new_process_requests(const char *const *fields) {
  SondeProcessInfo process =
      sonde_process_info_read((pid_t)g_ascii_strtoll(fields[SONDE_FIELD_PROCESS], NULL, 10));
  SondeRecordRequest *self = g_new0(SondeRecordRequest, 1);
  self->working_folder = sonde_dup_own_runs_folder();
  self->run_folder = name_run(self->working_folder, process.name, "");
  sonde_process_info_clear(&process);
  g_autoptr(GStrvBuilder) command = g_strv_builder_new();
  add_recorder(command, self->run_folder, fields[SONDE_FIELD_EVENTS]);
  g_strv_builder_add_many(command, "--pid", fields[SONDE_FIELD_PROCESS], NULL);
  g_autofree char *duration = g_strstrip(g_strdup(fields[SONDE_FIELD_DURATION]));
  if (*duration)
    g_strv_builder_add_many(command, "--duration", duration, NULL);
  self->command = g_strv_builder_end(command);
  GPtrArray *requests = new_requests();
  g_ptr_array_add(requests, self);
  return requests;
}

// An empty field has none.
static GArray *read_counts(const char *const *fields, SondeField field, GError **error) {
  g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(guint64));
  g_auto(GStrv) words = g_strsplit_set(fields[field], " ,;\t", -1);
  for (char **word = words; *word; word++) {
    guint64 count;
    if (!**word)
      continue;
    if (!g_ascii_string_to_unsigned(*word, 10, 1, G_MAXINT, &count, NULL)) {
      g_set_error(error, SONDE_FIELD_ERROR, field, _("“%s” is no whole number from 1 up"), *word);
      return NULL;
    }
    g_array_append_val(counts, count);
  }
  return g_steal_pointer(&counts);
}

static GStrv fill_in_size(const char *const *fields, guint64 size) {
  g_autofree char *number = g_strdup_printf("%" G_GUINT64_FORMAT, size),
                  *setting = g_strconcat(" OMP_NUM_THREADS=", number, NULL);
  GString *texts[SONDE_N_FIELDS];
  guint n_replaced = 0;
  for (SondeField field = 0; field < SONDE_N_FIELDS; field++) {
    texts[field] = g_string_new(fields[field]);
    n_replaced += size ? g_string_replace(texts[field], "{n}", number, 0) : 1;
  }
  if (!n_replaced)
    g_string_append(texts[SONDE_FIELD_ENVIRONMENT], setting);
  GStrv filled = g_new0(char *, SONDE_N_FIELDS + 1);
  for (SondeField field = 0; field < SONDE_N_FIELDS; field++)
    filled[field] = g_string_free(texts[field], FALSE);
  return filled;
}

GPtrArray *sonde_record_requests_new(const char *const fields[SONDE_N_FIELDS], gboolean *has_sizes,
                                     GError **error) {
  enum { MOST = SONDE_MOST_STUDY_RUNS / 2 };
  if (*fields[SONDE_FIELD_PROCESS])
    return new_process_requests(fields);
  g_autoptr(GArray) repeats = read_counts(fields, SONDE_FIELD_REPEATS, error);
  g_autoptr(GArray) sizes = repeats ? read_counts(fields, SONDE_FIELD_SIZES, error) : NULL;
  if (!sizes)
    return NULL;
  guint64 n_repeats = repeats->len ? g_array_index(repeats, guint64, 0) : 1,
          count = n_repeats * MAX(sizes->len, 1);
  if (repeats->len > 1 || count > MOST) {
    g_set_error(error, SONDE_FIELD_ERROR, SONDE_FIELD_REPEATS,
                _("Give one number of repeats, for at most %d runs in all"), MOST);
    return NULL;
  }
  g_autoptr(GPtrArray) requests = new_requests();
  for (guint i = 0; i < count; i++) {
    g_auto(GStrv) filled =
        fill_in_size(fields, sizes->len ? g_array_index(sizes, guint64, i % sizes->len) : 0);
    g_autofree char *ending = count > 1 ? g_strdup_printf("-%u", i + 1) : g_strdup("");
    SondeRecordRequest *request = new_request((const char *const *)filled, ending, error);
    if (!request)
      return NULL;
    g_ptr_array_add(requests, request);
  }
  *has_sizes = sizes->len > 1;
  return g_steal_pointer(&requests);
}
