// The messages in a timeline, as arrows from row to row once they are few enough to be told apart.
#pragma once

#include "ink.h"
#include "query/scene.h"

typedef struct SondeArrows SondeArrows;

// For a picture of this size in points. NULL where there is nothing to draw or to say.
SondeArrows *sonde_arrows_new(const SondeScene *scene, int width, int height);
void sonde_arrows_free(SondeArrows *arrows);

void sonde_arrows_draw(const SondeArrows *arrows, const SondeInk *ink, SondeBox box,
                       const SondeViewport *viewport);
