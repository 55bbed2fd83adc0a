#include "verdict.h"

#include "query/wording.h"
#include "suspects.h"

#include <glib/gi18n.h>

enum { NAME_ROOM = 40 };

// Waiting is a symptom. These findings are its causes.
static char *blame_finding(const SondeOverview *overview) {
  static const char *const sentences[][2] = {
      {"imbalance", N_("Load imbalance in %s bounds this run, and costs up to %s of its time.")},
      {"serial", N_("The serial code in %s bounds this run, and costs up to %s of its time.")},
      {"late-sender",
       N_("Messages that %s holds up bound this run, and cost up to %s of its time.")},
      {"tiny-messages",
       N_("The many tiny messages of %s bound this run, and cost up to %s of its time.")},
      {"lock-contention",
       N_("A lock that is held in %s bounds this run, and costs up to %s of its time.")},
      {"gpu-idle", N_("The GPU idles while %s runs, which costs up to %s of this run’s time.")},
      {"gpu-copies",
       N_("The copies of %s to and from the GPU bound this run, and cost up to %s of its time.")},
      {"tiny-kernels",
       N_("The many tiny kernels of %s bound this run, and cost up to %s of its time.")}};
  for (guint i = 0; i < overview->parts[SONDE_OVERVIEW_FINDINGS]->rows->len; i++) {
    const SondeListingRow *finding = sonde_listing_get(overview->parts[SONDE_OVERVIEW_FINDINGS], i);
    double share = finding->cells[SONDE_FINDING_SECONDS].number / overview->elapsed;
    g_autofree char *name = sonde_scope_dup_label(
                        &(SondeScope){finding->cells[SONDE_FINDING_SCOPE].text,
                                      .kind = SONDE_KIND_FUNCTION},
                        NAME_ROOM),
                    *percent = sonde_format_percent(share);
    for (gsize k = 0; share >= 0.15 && k < G_N_ELEMENTS(sentences); k++)
      if (g_str_equal(finding->cells[SONDE_FINDING_KIND].text, sentences[k][0]))
        return g_strdup_printf(_(sentences[k][1]), name, percent);
  }
  return NULL;
}

// Computing counts where it happens, and all else at the program's own call of it.
static char *name_dearest(const SondeEvidence *evidence, SondeActivity activity, double *seconds) {
  SondeCallTree *tree = evidence->tree;
  const SondeLens *states = evidence->states;
  g_autofree double *by_scope = g_new0(double, tree->n_scopes);
  const double *times = sonde_activity_is_useful(activity) ? evidence->useful : evidence->idle;
  guint32 best = 0;
  for (guint32 context = 1; context < tree->n_contexts; context++) {
    if (times[context] == 0 ||
        sonde_lens_get_key(states, 2 * context + (activity == SONDE_ACTIVITY_WAITING)) != activity)
      continue;
    guint32 node = sonde_call_tree_find_host(tree, tree->node_by_context[context]), call;
    if (!sonde_is_own_function(evidence, tree->nodes[node].scope) &&
        (call = sonde_find_own_call(evidence, context)))
      node = sonde_call_tree_get_caller(tree, call);
    guint32 scope = tree->nodes[node].scope;
    by_scope[scope] += times[context];
    best = scope && (!best || by_scope[scope] > by_scope[best]) ? scope : best;
  }
  *seconds = by_scope[best];
  return sonde_scope_dup_label(&tree->scopes[best], NAME_ROOM);
}

static char *blame_activity(const SondeEvidence *evidence) {
  static const char *const sentences[SONDE_N_ACTIVITIES] = {
      [SONDE_ACTIVITY_COMPUTING] =
          N_("Computing bounds this run, with %s of the time; %s does the most."),
      [SONDE_ACTIVITY_MPI] =
          N_("MPI bounds this run, with %s of the time; %s spends the most there."),
      [SONDE_ACTIVITY_OPENMP] =
          N_("OpenMP’s runtime bounds this run, with %s of the time; %s spends the most there."),
      [SONDE_ACTIVITY_IO] =
          N_("I/O bounds this run, with %s of the time; %s spends the most on it."),
      [SONDE_ACTIVITY_WAITING] =
          N_("Waiting bounds this run, with %s of the time; %s waits the longest."),
      [SONDE_ACTIVITY_GPU] =
          N_("Calls to the GPU bound this run, with %s of the time; %s spends the most in them.")};
  // Threads that wait for a busy one bound nothing.
  const double *seconds = evidence->busiest ? evidence->busiest->seconds : evidence->by_activity;
  SondeActivity most = SONDE_ACTIVITY_COMPUTING;
  double total = 0, dearest;
  for (SondeActivity activity = most; activity < SONDE_N_ACTIVITIES; activity++) {
    most = seconds[activity] > seconds[most] ? activity : most;
    total += evidence->by_activity[activity];
  }
  g_autofree char *name = name_dearest(evidence, most, &dearest),
                  *percent = sonde_format_percent(evidence->by_activity[most] / total);
  g_autofree char *sentence =
      most == SONDE_ACTIVITY_COMPUTING && dearest < 0.1 * evidence->by_activity[most]
          ? g_strdup_printf(_("Computing bounds this run, with %s of the time; no function does a "
                              "tenth of it."),
                            percent)
          : g_strdup_printf(_(sentences[most]), percent, name);
  gboolean do_others_wait =
      evidence->by_activity[SONDE_ACTIVITY_WAITING] > evidence->by_activity[most];
  return g_strjoin(" ", sentence, do_others_wait ? _("Other threads wait meanwhile.") : NULL, NULL);
}

char *sonde_dup_verdict(const SondeEvidence *evidence, const SondeOverview *overview) {
  if (sonde_overview_has(overview, SONDE_OVERVIEW_SPLIT)) {
    char *sentence = blame_finding(overview);
    return sentence ? sentence : blame_activity(evidence);
  }
  if (!overview->parts[SONDE_OVERVIEW_FUNCTIONS]->rows->len)
    return g_strdup(_("There are no samples here."));
  enum { NAME, SHARE = 3 };
  const SondeListing *functions = overview->parts[SONDE_OVERVIEW_FUNCTIONS];
  g_autofree char *name = sonde_listing_format(functions, 0, NAME),
                  *percent = sonde_listing_format(functions, 0, SHARE);
  return g_strdup_printf(_("%s has the most of %s: %s."), name,
                         evidence->costs->metrics[evidence->costs->main_metric].name, percent);
}
