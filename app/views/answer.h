// What a page shows of a run. While the page is in sight, it is found anew on another thread for
// each sheet that needs that, and the old one fades until then.
#pragma once

#include "../run.h"

#include <gtk/gtk.h>

typedef struct {
  gpointer (*find)(SondeSheet *sheet, const SondeJob *job); // NULL if the job is cancelled.
  GDestroyNotify free;
  gboolean (*is_same)(const SondeCosts *last, const SondeCosts *next);
  void (*show)(gpointer page); // The answer before lasts until this returns.
} SondeAnswerType;

// It lies inside its page, which holds the run and cancels `finding` when it is disposed.
typedef struct {
  const SondeAnswerType *type;
  SondeRun *run;
  GtkWidget *content;
  SondeWork finding;
  SondeSheet *sheet; // Both are NULL until there is an answer.
  gpointer shown;
} SondeAnswer;

static inline void sonde_answer_clear(SondeAnswer *self) {
  g_clear_pointer(&self->sheet, sonde_sheet_unref);
  if (self->shown)
    self->type->free(g_steal_pointer(&self->shown));
}

#define SONDE_ANSWER_KEY "sonde-answer"

// A piece of work is an answer of its own, which trades places with the page's.
static inline void sonde_answer_find(gpointer data, const SondeJob *job) {
  SondeAnswer *found = data;
  found->shown = found->type->find(found->sheet, job);
}

static inline void sonde_answer_take(gpointer page, gpointer data) {
  SondeAnswer *self = g_object_get_data(page, SONDE_ANSWER_KEY), *found = data, last = *self;
  if (!found->shown)
    return;
  self->sheet = found->sheet;
  self->shown = found->shown;
  *found = last;
  self->type->show(page);
  gtk_widget_set_opacity(self->content, 1);
}

static inline void sonde_answer_free(gpointer found) {
  sonde_answer_clear(found);
  g_free(found);
}

static inline void sonde_answer_refresh(gpointer page) {
  static const SondeWorkType type = {sonde_answer_find, sonde_answer_take, sonde_answer_free};
  SondeAnswer *self = g_object_get_data(page, SONDE_ANSWER_KEY);
  SondeSheet *sheet = self->run->sheet;
  if (!gtk_widget_get_mapped(page) || sheet->costs->accuracy == SONDE_ROUGH)
    return;
  sonde_work_cancel(&self->finding);
  gboolean is_current = self->shown && self->type->is_same(self->sheet->costs, sheet->costs);
  gtk_widget_set_opacity(self->content, is_current ? 1 : 0.5);
  if (is_current)
    return;
  SondeAnswer found = {self->type, .sheet = sonde_sheet_ref(sheet)};
  sonde_work_start(&self->finding, page, &type, g_memdup2(&found, sizeof found));
}

// `content` is the part of the page that fades.
static inline void sonde_answer_follow(SondeAnswer *self, const SondeAnswerType *type,
                                       SondeRun *run, gpointer page, GtkWidget *content) {
  *self = (SondeAnswer){type, run, content};
  g_object_set_data(page, SONDE_ANSWER_KEY, self);
  sonde_follow(run, "sheet-changed", sonde_answer_refresh, page);
  g_signal_connect_after(page, "map", G_CALLBACK(sonde_answer_refresh), NULL);
}
