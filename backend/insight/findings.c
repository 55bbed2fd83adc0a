#include "findings.h"

#include "query/wording.h"
#include "rule.h"

enum { NAME_ROOM = 50 };

const char *sonde_inquiry_spell(SondeInquiry *self, double value, const char *unit) {
  return sonde_listing_take_text(
      self->findings, g_str_equal(unit, SONDE_SHARE_UNIT) ? sonde_format_percent(value)
                      : value == 0                        ? g_strdup("0")
                                   : sonde_format_value(*unit == 's' ? value : round(value), unit));
}

const char *sonde_inquiry_name(SondeInquiry *self, guint32 node) {
  SondeCallTree *tree = self->evidence->tree;
  g_autofree char *label = sonde_scope_dup_label(&tree->scopes[tree->nodes[node].scope], NAME_ROOM);
  return sonde_listing_take_text(self->findings, sonde_dup_printable(label));
}

const char *sonde_inquiry_name_caller(SondeInquiry *self, guint32 call) {
  return sonde_inquiry_name(self, sonde_call_tree_get_caller(self->evidence->tree, call));
}

void sonde_inquiry_report(SondeInquiry *self, SondeFinding finding, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *evidence =
      sonde_listing_take_text(self->findings, g_strdup_vprintf(format, arguments));
  va_end(arguments);
  SondeCallTree *tree = self->evidence->tree;
  guint32 node = finding.call ? sonde_call_tree_get_caller(tree, finding.call) : finding.node;
  const SondeScope *scope = &tree->scopes[tree->nodes[node].scope];
  const char *texts[] = {
      [SONDE_FINDING_KIND] = finding.kind,
      [SONDE_FINDING_SCOPE] = sonde_listing_take_text(self->findings, g_strdup(scope->name)),
      [SONDE_FINDING_TEXT] =
          sonde_listing_take_text(self->findings, g_strjoin(" ", evidence, finding.advice, NULL)),
      [SONDE_FINDING_PLACE] = sonde_listing_take_text(
          self->findings,
          sonde_scope_dup_place(
              tree,
              finding.call ? &tree->scopes[sonde_call_tree_get_site(tree, finding.call)] : scope)),
      [SONDE_FINDING_TITLE] = finding.title,
      [SONDE_FINDING_EVIDENCE] = evidence,
      [SONDE_FINDING_ADVICE] = finding.advice,
      [SONDE_FINDING_LEADS_TO] = finding.call ? "call" : "code"};
  SondeListingRow *row = sonde_listing_reach(self->findings, self->findings->rows->len);
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
    row->cells[i].text = texts[i];
  row->cells[SONDE_FINDING_SECONDS].number = fmin(finding.seconds, self->evidence->elapsed);
  row->context = tree->nodes[finding.call ? finding.call : node].context;
}

SondeListing *sonde_list_findings(const SondeEvidence *evidence, const SondeHotCode *code) {
  static SondeFindingRule *const rules[] = {
      sonde_rule_imbalance,        sonde_rule_serial,           sonde_rule_late_sender,
      sonde_rule_tiny_messages,    sonde_rule_lock_contention,  sonde_rule_small_io,
      sonde_rule_repeated_io,      sonde_rule_allocation_churn, sonde_rule_leak,
      sonde_rule_oversubscription, sonde_rule_binding,          sonde_rule_unoptimised,
      sonde_rule_vectors,          sonde_rule_divisions,        sonde_rule_library_calls,
      sonde_rule_stalls,           sonde_rule_gpu_idle,         sonde_rule_gpu_copies,
      sonde_rule_tiny_kernels};
  static const SondeListingColumn columns[] = {{"kind"},
                                               {"scope"},
                                               {"seconds", N_("At most"), "s"},
                                               {"text", N_("Finding")},
                                               {"place", N_("Where")},
                                               {"title"},
                                               {"evidence"},
                                               {"advice"},
                                               {"leads to"},
                                               {0}};
  SondeInquiry inquiry = {evidence, code, sonde_listing_new(columns)};
  for (gsize i = 0; i < G_N_ELEMENTS(rules); i++)
    rules[i](&inquiry);
  sonde_listing_sort(inquiry.findings, SONDE_FINDING_SECONDS, TRUE);
  return inquiry.findings;
}
