// Names as the programmer wrote them.
#pragma once

#include <glib.h>

// Demangles C++, Rust and Fortran module procedures, and drops what the compiler appends to a
// function's copies and parts, such as `.cold` or `.constprop.0`.
char *sonde_name_from_symbol(const char *symbol);

gboolean sonde_name_is_mangled(const char *symbol);

// For a symbol like `name.cold`, the length of `name`. Otherwise 0.
gsize sonde_name_measure_hot_part(const char *symbol);

// Whether the C, C++ or Fortran runtime has a function of this name that never returns.
gboolean sonde_name_never_returns(const char *symbol);

typedef enum { SONDE_NOT_OUTLINED, SONDE_OUTLINED_BODY, SONDE_OUTLINED_TASK } SondeOutlined;

// Whether a compiler made this function of an OpenMP construct. GCC's names do not tell of which.
SondeOutlined sonde_name_classify_outlined(const char *name);
