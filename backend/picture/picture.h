// Writes any of Sonde's pictures as a file, dark on white. Needs no header of Cairo's.
#pragma once

#include "query/plot.h"
#include "query/scene.h"
#include "query/tree.h"

typedef enum {
  SONDE_PICTURE_FLAME,
  SONDE_PICTURE_PLOT,
  SONDE_PICTURE_TIMELINE,
  SONDE_PICTURE_SUMMARY,
  SONDE_PICTURE_DEPTHS,
} SondePictureKind;

enum { SONDE_USUAL_PICTURE_WIDTH = 1400, SONDE_USUAL_PICTURE_HEIGHT = 800 };
enum { SONDE_LEAST_PICTURE_SIDE = 200, SONDE_MOST_PICTURE_SIDE = 8000 };

typedef struct {
  SondePictureKind kind;
  gboolean is_svg;
  int width, height; // A flame graph, and a timeline of few rows, take the height that they need.
  const char *title;

  SondePalette *palette; // Of a flame graph or a plot.

  SondeTree *callees;
  guint32 zoom;
  guint metric;
  const guint8 *matches;

  SondePlot *plot;

  const SondeScene *scene;
  guint row; // Whose depths.
} SondePicture;

// The caller checks the stream for errors.
typedef gboolean SondePictureWriter(const SondePicture *picture, FILE *stream, GError **error);
SondePictureWriter sonde_write_picture;
