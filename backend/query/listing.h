// A small table of results that the window shows, the terminal prints and exports write alike.
#pragma once

#include "records.h"

// Units of columns that are no amounts.
#define SONDE_TEXT_UNIT NULL
#define SONDE_SHARE_UNIT "%"
#define SONDE_RATIO_UNIT "x"
#define SONDE_INDEX_UNIT "#"
#define SONDE_BOUND_UNIT "2"  // Bytes that are a power of two.
#define SONDE_MOMENT_UNIT "@" // Seconds from the start of the run.

typedef struct {
  const char *name;  // For exports, which leave out one named "". NULL ends a list of columns.
  const char *label; // Untranslated. Without one, only exports have the column.
  const char *unit;
  gboolean is_signed; // A change, which shows its plus too.
} SondeListingColumn;

enum { SONDE_MOST_LISTING_COLUMNS = 12 };

typedef struct {
  union {
    double number;
    const char *text;
  } cells[SONDE_MOST_LISTING_COLUMNS];
  guint32 context;  // Where most of it happened, or 0.
  double weight;    // How much happened there.
  const char *unit; // If not NULL, that of the columns which are plain counts.
} SondeListingRow;

typedef struct {
  SondeListingColumn columns[SONDE_MOST_LISTING_COLUMNS];
  guint n_columns;
  GArray *rows;
  GStringChunk *texts;
  gboolean is_estimated;    // Its amounts are.
  gboolean has_scope_names; // In its first column, which people read translated and shortened.
} SondeListing;

// It copies the columns.
SondeListing *sonde_listing_new(const SondeListingColumn *columns);
void sonde_listing_free(SondeListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeListing, sonde_listing_free)

void sonde_listing_add_column(SondeListing *listing, SondeListingColumn column);

static inline SondeListingRow *sonde_listing_get(const SondeListing *listing, guint row) {
  return &g_array_index(listing->rows, SondeListingRow, row);
}

// The row of this index, which is added, all zero, if it is the next.
SondeListingRow *sonde_listing_reach(SondeListing *listing, guint row);

// Frees `text`, and gives a copy that lasts as long as the listing.
const char *sonde_listing_take_text(SondeListing *listing, char *text);

// Equal rows keep their order.
void sonde_listing_sort(SondeListing *listing, guint column, gboolean is_falling);
void sonde_listing_sort_by_weight(SondeListing *listing); // Falling.
double sonde_listing_add_up(const SondeListing *listing, guint column);

// Whether people should see the column: it has a label, and something in it.
gboolean sonde_listing_shows(const SondeListing *listing, guint column);

// A cell as people read it.
char *sonde_listing_format(const SondeListing *listing, guint row, guint column);

void sonde_listing_export(const SondeListing *listing, SondeRecordFormat format, FILE *stream);
