#include "answer.h"

void sonde_answer_clear(SondeAnswer *self) {
  g_clear_pointer(&self->sheet, sonde_sheet_unref);
  if (self->shown)
    self->type->free(g_steal_pointer(&self->shown));
}

#define KEY "sonde-answer"

// A piece of work is an answer of its own, which trades places with the page's.
static void find(gpointer data, const SondeJob *job) {
  SondeAnswer *found = data;
  found->shown = found->type->find(found->sheet, job);
}

static void take(gpointer page, gpointer data) {
  SondeAnswer *self = g_object_get_data(page, KEY), *found = data, last = *self;
  if (!found->shown)
    return;
  self->sheet = found->sheet;
  self->shown = found->shown;
  *found = last;
  self->type->show(page);
  gtk_widget_set_opacity(self->content, 1);
}

static void free_found(gpointer found) {
  sonde_answer_clear(found);
  g_free(found);
}

static void refresh(gpointer page) {
  static const SondeWorkType type = {find, take, free_found};
  SondeAnswer *self = g_object_get_data(page, KEY);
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

// The work holds the page, which is therefore not disposed when it leaves its window.
static void give_up(gpointer page) {
  sonde_work_cancel(&((SondeAnswer *)g_object_get_data(page, KEY))->finding);
}

void sonde_answer_follow(SondeAnswer *self, const SondeAnswerType *type, SondeRun *run,
                         gpointer page, GtkWidget *content) {
  *self = (SondeAnswer){type, run, content};
  g_object_set_data(page, KEY, self);
  sonde_follow(run, "sheet-changed", refresh, page);
  g_signal_connect_after(page, "map", G_CALLBACK(refresh), NULL);
  g_signal_connect(page, "unrealize", G_CALLBACK(give_up), NULL);
}
