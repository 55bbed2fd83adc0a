// What a rule has to work with. Each is one file in rules/ and one row of the table in findings.c.
#pragma once

#include "hot-code.h"
#include "queueing.h"
#include "suspects.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
  const SondeEvidence *evidence;
  const SondeHotCode *code;
  SondeListing *findings;
} SondeInquiry;

typedef struct {
  const char *kind;
  const char *title, *advice; // Translated.
  double seconds;
  guint32 node; // Of the function or loop at fault, or 0.
  guint32 call; // Or else of a call that the line at fault makes.
} SondeFinding;

// The format gives the evidence, in whole sentences.
G_GNUC_PRINTF(3, 4)
void sonde_inquiry_report(SondeInquiry *inquiry, SondeFinding finding, const char *format, ...);

// Whether saving this much would be noticed.
static inline gboolean sonde_inquiry_matters(const SondeInquiry *inquiry, double seconds) {
  return seconds >= fmax(0.04 * inquiry->evidence->elapsed, 0.02);
}

// These last as long as the findings.
const char *sonde_inquiry_spell(SondeInquiry *inquiry, double value, const char *unit);
const char *sonde_inquiry_name(SondeInquiry *inquiry, guint32 node);
const char *sonde_inquiry_name_caller(SondeInquiry *inquiry, guint32 call);

typedef void SondeFindingRule(SondeInquiry *inquiry);
SondeFindingRule sonde_rule_imbalance, sonde_rule_serial, sonde_rule_late_sender,
    sonde_rule_tiny_messages, sonde_rule_lock_contention, sonde_rule_small_io,
    sonde_rule_repeated_io, sonde_rule_allocation_churn, sonde_rule_leak,
    sonde_rule_oversubscription, sonde_rule_binding, sonde_rule_unoptimised, sonde_rule_vectors,
    sonde_rule_divisions, sonde_rule_library_calls, sonde_rule_stalls, sonde_rule_gpu_idle,
    sonde_rule_gpu_copies, sonde_rule_tiny_kernels;
