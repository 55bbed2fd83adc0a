// A run's description and audit, as `sonde info` prints them.
#pragma once

#include "database/database.h"

#include <adwaita.h>

GtkWidget *sonde_details_view_new(const SondeDatabase *database);
