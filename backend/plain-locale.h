// Exports are the same in every locale. While one of these lives, its thread formats numbers as the
// C locale does, and translates nothing.
#pragma once

#include <glib.h>
#include <locale.h>

typedef locale_t SondePlainLocale; // The thread's earlier one, or 0 if nothing has changed.

static inline SondePlainLocale sonde_plain_locale_enter(void) {
  return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void sonde_plain_locale_leave(SondePlainLocale earlier) {
  freelocale(uselocale(earlier));
}
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(SondePlainLocale, sonde_plain_locale_leave, (locale_t)0)
