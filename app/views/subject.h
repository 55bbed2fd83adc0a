// The selected row as the side panes need it: on any thread, and after its tree has gone.
#pragma once

#include "query/tree.h"

// All zero is none.
typedef struct {
  SondeSheet *sheet;
  GArray *members;
  const SondeScope *scope; // Scope 0 stands for the whole program.
  guint column;            // Without a statistic.
} SondeSubject;

static inline SondeSubject sonde_subject_new(const SondeTree *tree, guint32 row, guint column) {
  guint count;
  const SondeMember *members = sonde_tree_get_members(tree, row, &count);
  return (SondeSubject){
      sonde_sheet_ref(sonde_tree_get_sheet(tree)),
      g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *members), members, count),
      sonde_tree_get_row(tree, row).scope, column};
}

static inline void sonde_subject_clear(SondeSubject *subject) {
  g_clear_pointer(&subject->sheet, sonde_sheet_unref);
  g_clear_pointer(&subject->members, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeSubject, sonde_subject_clear)

// For one on the heap, alone or at the start of a struct that owns nothing else.
static inline void sonde_subject_free(gpointer subject) {
  sonde_subject_clear(subject);
  g_free(subject);
}

static inline void sonde_subject_set(SondeSubject *subject, const SondeSubject *other) {
  SondeSubject copy = {sonde_sheet_ref(other->sheet), g_array_ref(other->members), other->scope,
                       other->column};
  sonde_subject_clear(subject);
  *subject = copy;
}

static inline const SondeMember *sonde_subject_get_members(const SondeSubject *subject) {
  return (const SondeMember *)subject->members->data;
}

// The function that it is or lies in, or NULL.
static inline const SondeScope *sonde_subject_get_function(const SondeSubject *subject) {
  SondeCallTree *tree = subject->sheet->costs->tree;
  guint32 scope = sonde_call_tree_find_function(tree, subject->scope - tree->scopes);
  SondeKind kind = tree->scopes[scope].kind;
  return scope && (kind == SONDE_KIND_FUNCTION || kind == SONDE_KIND_ENTRY) ? &tree->scopes[scope]
                                                                            : NULL;
}
