// What a page shows of a run. While the page is in sight, it is found anew on another thread for
// each sheet that needs that, and the old one fades until then.
#pragma once

#include "run.h"

#include <gtk/gtk.h>

typedef struct {
  gpointer (*find)(SondeSheet *sheet, const SondeJob *job); // NULL if the job is cancelled.
  GDestroyNotify free;
  gboolean (*is_same)(const SondeCosts *last, const SondeCosts *next);
  void (*show)(gpointer page); // The answer before lasts until this returns.
} SondeAnswerType;

// It lies inside its page, which holds the run.
typedef struct {
  const SondeAnswerType *type;
  SondeRun *run;
  GtkWidget *content;
  SondeWork finding;
  SondeSheet *sheet; // Both are NULL until there is an answer.
  gpointer shown;
} SondeAnswer;

// `content` is the part of the page that fades.
void sonde_answer_follow(SondeAnswer *answer, const SondeAnswerType *type, SondeRun *run,
                         gpointer page, GtkWidget *content);
void sonde_answer_clear(SondeAnswer *answer);
