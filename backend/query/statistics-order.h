// Statistics of rows, to be worked out away from their tree: on another thread.
#pragma once

#include "sheet.h"

typedef struct {
  guint32 row;
  guint column; // Without a statistic.
  guint first_member, n_members;
  double values[SONDE_N_STATISTICS];
} SondeOrderedStatistics;

typedef struct {
  SondeSheet *sheet;
  GArray *items; // SondeOrderedStatistics
  GArray *members;
} SondeStatisticsOrder;

SondeStatisticsOrder *sonde_statistics_order_new(SondeSheet *sheet);
void sonde_statistics_order_free(SondeStatisticsOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeStatisticsOrder, sonde_statistics_order_free)

void sonde_statistics_order_add(SondeStatisticsOrder *order, guint32 row, guint column,
                                const SondeMember *members, guint count);
void sonde_statistics_order_fill(SondeStatisticsOrder *order, const SondeJob *job);
