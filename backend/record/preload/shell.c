// system and popen start their shell inside the C library, past the exec wrappers. So that shell
// is told to replace itself with one that has Sonde's variables, and runs the same command.
#include "environment.h"
#include "exec.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// The kernel refuses a longer argument.
enum { MAX_ARGUMENT_BYTES = 128 << 10 };

static char *append_quoted(char *end, const char *text) {
  *end++ = '\'';
  for (; *text; text++)
    end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
  return stpcpy(end, "'");
}

// NULL where the command should run as it is.
static char *dup_measured_command(const char *command) {
  sonde_process_start();
  const char *preload = sonde_environment_get_preload();
  const char *settings = sonde_environment_get_settings_entry();
  int program_errno = errno;
  char *measured = NULL;
  if (command &&
      sonde_exec_should_enter((SondeExecution){"/bin/sh", (char *[]){"sh", NULL}, environ}, false))
    measured = malloc(4 * (strlen(preload) + strlen(command)) + strlen(settings) + 128);
  if (measured) {
    char *end = append_quoted(stpcpy(measured, "export LD_PRELOAD="), preload);
    end = stpcpy(stpcpy(end, "\"${LD_PRELOAD+:$LD_PRELOAD}\" "), settings);
    end = stpcpy(append_quoted(stpcpy(end, "; exec /bin/sh -c "), command), " sh");
    if (end - measured >= MAX_ARGUMENT_BYTES) {
      free(measured);
      measured = NULL;
    }
  }
  errno = program_errno;
  return measured;
}

SONDE_EXPORT int system(const char *command) {
  char *measured = dup_measured_command(command);
  int status = SONDE_NEXT(system)(measured ? measured : command);
  free(measured);
  return status;
}

SONDE_EXPORT FILE *popen(const char *command, const char *mode) {
  char *measured = dup_measured_command(command);
  FILE *stream = SONDE_NEXT(popen)(measured ? measured : command, mode);
  free(measured);
  return stream;
}
