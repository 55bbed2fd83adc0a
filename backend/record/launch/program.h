// Runs the user's program as a child that cannot tell it from being run directly: it gets the
// same descriptors, signal state and limits, and each signal meant for it exactly once.
//
// This takes over the whole process, which must not have started any thread.
#pragma once

#include <glib.h>
#include <sys/resource.h>

typedef struct SondeProgram SondeProgram;

// Its codes are the exit statuses with which a shell reports the same.
#define SONDE_PROGRAM_ERROR (g_quark_from_static_string("sonde-program-error"))
enum { SONDE_PROGRAM_NOT_RUNNABLE = 126, SONDE_PROGRAM_NOT_FOUND };

// Call before opening any descriptor. `arguments` must outlive the result.
SondeProgram *sonde_program_new(char **arguments, GError **error);
void sonde_program_free(SondeProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeProgram, sonde_program_free)

const char *sonde_program_get_path(const SondeProgram *program);

// A word, and a whole command, as a shell would take them.
char *sonde_quote_word(const char *word);
char *sonde_quote_command(char **words);

// `arguments` must outlive the program. Its file stays the same.
void sonde_program_set_arguments(SondeProgram *program, char **arguments);

// From now on a crash of this process only ends the measuring: it still waits for the program, and
// ends as that does.
gboolean sonde_program_start(SondeProgram *program, char **environment, GError **error);

typedef struct {
  int status; // As waitpid gives it.
  guint64 elapsed_ns;
  struct rusage usage;
} SondeProgramEnd;

// Waits until the program ends, `other` is ready or the time is up, and passes signals on.
// Returns TRUE, and fills in `end`, once the program has ended. The descriptor may be -1.
gboolean sonde_program_wait(SondeProgram *program, GPollFD *other, guint64 timeout_ns,
                            SondeProgramEnd *end);
void sonde_program_await_end(SondeProgram *program, SondeProgramEnd *end);
pid_t sonde_program_get_pid(const SondeProgram *program);

// Ends this process the way that `status` says the program ended.
G_GNUC_NORETURN void sonde_program_exit_alike(int status);
