// One file is opened again and again.
#include "../rule.h"

#include "query/wording.h"

typedef struct {
  double n_openings, seconds;
  guint32 context; // Of an opening.
} Use;

static void report(SondeInquiry *self, const char *name, const Use *use) {
  enum { LEAST_OPENINGS = 20 };
  const SondeEvidence *evidence = self->evidence;
  guint32 call = sonde_find_own_call(evidence, use->context);
  if (!name || !call || use->n_openings < LEAST_OPENINGS * evidence->n_ranks ||
      !sonde_inquiry_matters(self, use->seconds / evidence->n_ranks))
    return;
  g_autofree char *printable = sonde_dup_printable(name);
  sonde_inquiry_report(self,
                       (SondeFinding){"repeated-io", _("Repeated I/O"),
                                      _("Keep the file open, and what you read from it in memory."),
                                      use->seconds / evidence->n_ranks, .call = call},
                       _("%s opens “%s” %s times. All use of that file takes %s."),
                       sonde_inquiry_name_caller(self, call), printable,
                       sonde_inquiry_spell(self, use->n_openings, ""),
                       sonde_inquiry_spell(self, use->seconds, "s"));
}

void sonde_rule_repeated_io(SondeInquiry *self) {
  SondeCallTree *tree = self->evidence->tree;
  g_autoptr(GArray) uses = g_array_new(FALSE, TRUE, sizeof(Use));
  for (SondeTallyScan scan = sonde_evidence_scan(self->evidence, SONDE_KINDS(FILE, WRITE));
       sonde_tally_scan_next(&scan);) {
    if (!sonde_database_get_subject(tree->database, scan.tally.subject))
      continue;
    g_array_set_size(uses, MAX(uses->len, scan.tally.subject + 1));
    Use *use = &g_array_index(uses, Use, scan.tally.subject);
    use->seconds += sonde_tally_scan_take(&scan, scan.tally.amounts.ns) / 1e9;
    guint32 function = sonde_call_tree_find_host(tree, tree->node_by_context[scan.tally.place]);
    if (scan.tally.kind == SONDE_TALLY_FILE &&
        strstr(tree->scopes[tree->nodes[function].scope].name, "open")) {
      use->n_openings += sonde_tally_scan_take(&scan, scan.tally.amounts.calls);
      use->context = scan.tally.place;
    }
  }
  for (guint id = 1; id < uses->len; id++)
    report(self, sonde_database_get_subject(tree->database, id), &g_array_index(uses, Use, id));
}
