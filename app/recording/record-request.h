// Turns the fields of the record page into a command. No shell ever interprets them.
#pragma once

#include <gio/gio.h>

typedef enum {
  SONDE_FIELD_PROGRAM,
  SONDE_FIELD_ARGUMENTS,
  SONDE_FIELD_FOLDER,
  SONDE_FIELD_ENVIRONMENT,
  SONDE_FIELD_LAUNCHER,
  SONDE_FIELD_EVENTS,
  SONDE_FIELD_REPEATS,
  SONDE_FIELD_SIZES,
  SONDE_FIELD_DURATION,
  SONDE_N_TYPED_FIELDS,
  // The number of a running process, or empty. With it, only the events and the duration count.
  SONDE_FIELD_PROCESS = SONDE_N_TYPED_FIELDS,
  SONDE_N_FIELDS
} SondeField;

typedef struct {
  GStrv command;
  GStrv settings; // NAME=VALUE, to add to the environment. May be NULL.
  char *working_folder;
  char *run_folder; // Does not exist yet.
} SondeRecordRequest;

// The code of such an error is the SondeField that is at fault.
#define SONDE_FIELD_ERROR (g_quark_from_static_string("sonde-field-error"))

// A SondeRecordRequest for each repeat of each size. A size takes the place of "{n}" in the fields,
// or else sets OMP_NUM_THREADS.
GPtrArray *sonde_record_requests_new(const char *const fields[SONDE_N_FIELDS], gboolean *has_sizes,
                                     GError **error);

// Where runs go that have no folder of the user's to go to.
char *sonde_dup_own_runs_folder(void);
