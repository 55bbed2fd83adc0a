#include "formula-functions.h"

#include <math.h>

#define BINARY(name, result)                                                                       \
  static double name(double x, double y) {                                                         \
    return result;                                                                                 \
  }

BINARY(add, x + y)
BINARY(subtract, x - y)
BINARY(multiply, (x * y))
BINARY(divide, x / y)
BINARY(is_less, x < y)
BINARY(is_at_most, x <= y)
BINARY(is_greater, x > y)
BINARY(is_at_least, x >= y)
BINARY(is_equal, x == y)
BINARY(differs, x != y)
// One side can settle these, so that a test can guard a division.
BINARY(both, x == 0 || y == 0 ? 0 : isnan(x) || isnan(y) ? NAN : 1)
BINARY(either, fabs(x) > 0 || fabs(y) > 0 ? 1 : isnan(x) || isnan(y) ? NAN : 0)

static double negate(double x) {
  return -x;
}

static double deny(double x) {
  return x == 0;
}

static double sign(double x) {
  return (x > 0) - (x < 0);
}

static gboolean is_natural(double x) {
  return x >= 0 && x == floor(x);
}

static double factorial(double x) {
  return is_natural(x) ? round(tgamma(x + 1)) : NAN;
}

// The product overflows within about a thousand steps, or ends sooner.
static double combinations(double n, double k) {
  if (!is_natural(n) || !is_natural(k))
    return NAN;
  double product = k <= n;
  for (guint i = 1; i <= fmin(k, n - k) && isfinite(product); i++)
    product = product * (n - i + 1) / i;
  return round(product);
}

static double sum(const double *x, guint count) {
  double total = 0;
  for (guint i = 0; i < count; i++)
    total += x[i];
  return total;
}

static double mean(const double *x, guint count) {
  return sum(x, count) / count;
}

static double least(const double *x, guint count) {
  double found = x[0];
  for (guint i = 1; i < count; i++)
    found = MIN(found, x[i]);
  return found;
}

static double greatest(const double *x, guint count) {
  double found = x[0];
  for (guint i = 1; i < count; i++)
    found = MAX(found, x[i]);
  return found;
}

// Of the population. Counting from the first value keeps equal ones at exactly 0.
static double deviation(const double *x, guint count) {
  double offset = 0, squares = 0;
  for (guint i = 0; i < count; i++)
    offset += (x[i] - x[0]) / count;
  for (guint i = 0; i < count; i++)
    squares += (x[i] - x[0] - offset) * (x[i] - x[0] - offset);
  return sqrt(squares / count);
}

static double logarithm(const double *x, guint count) {
  return count == 1 ? log10(x[0]) : x[1] > 0 ? log(x[0]) / log(x[1]) : NAN;
}

static double choose(const double *x, guint) {
  return isnan(x[0]) ? NAN : x[0] != 0 ? x[1] : x[2];
}

static double euler(const double *, guint) {
  return G_E;
}

static double pi(const double *, guint) {
  return G_PI;
}

static const SondeOperation operations[] = {
    {"+", NULL, 2, 2, .binary = add},
    {"-", NULL, 2, 2, .binary = subtract},
    {"*", NULL, 2, 2, .binary = multiply},
    {"/", NULL, 2, 2, .binary = divide},
    {"^", NULL, 2, 2, .binary = pow},
    {"<", NULL, 2, 2, .binary = is_less},
    {"<=", NULL, 2, 2, .binary = is_at_most},
    {">", NULL, 2, 2, .binary = is_greater},
    {">=", NULL, 2, 2, .binary = is_at_least},
    {"==", NULL, 2, 2, .binary = is_equal},
    {"!=", NULL, 2, 2, .binary = differs},
    {"&&", NULL, 2, 2, .binary = both, .is_lenient = TRUE},
    {"||", NULL, 2, 2, .binary = either, .is_lenient = TRUE},
    {"-x", NULL, 1, 1, .unary = negate},
    {"!", NULL, 1, 1, .unary = deny},
    {"abs", "x", 1, 1, .unary = fabs},
    {"avg", "x, …", 1, G_MAXUINT, .general = mean},
    {"ceil", "x", 1, 1, .unary = ceil},
    {"combin", "n, k", 2, 2, .binary = combinations},
    {"e", "", 0, 0, .general = euler},
    {"exp", "x", 1, 1, .unary = exp},
    {"fact", "n", 1, 1, .unary = factorial},
    {"floor", "x", 1, 1, .unary = floor},
    {"if", "test, then, else", 3, 3, .general = choose, .is_lenient = TRUE},
    {"lg", "x", 1, 1, .unary = log2},
    {"ln", "x", 1, 1, .unary = log},
    {"log", "x[, base]", 1, 2, .general = logarithm},
    {"max", "x, …", 1, G_MAXUINT, .general = greatest},
    {"min", "x, …", 1, G_MAXUINT, .general = least},
    {"mod", "x, y", 2, 2, .binary = fmod},
    {"pi", "", 0, 0, .general = pi},
    {"pow", "x, y", 2, 2, .binary = pow},
    {"round", "x", 1, 1, .unary = round},
    {"sign", "x", 1, 1, .unary = sign},
    {"sqrt", "x", 1, 1, .unary = sqrt},
    {"stdev", "x, …", 1, G_MAXUINT, .general = deviation},
    {"sum", "x, …", 1, G_MAXUINT, .general = sum},
};

const SondeOperation *sonde_list_operations(guint *count) {
  *count = G_N_ELEMENTS(operations);
  return operations;
}

const SondeOperation *sonde_find_operation(const char *name) {
  for (gsize i = 0; i < G_N_ELEMENTS(operations); i++)
    if (!g_ascii_strcasecmp(name, operations[i].name))
      return &operations[i];
  return NULL;
}

double sonde_operation_apply(const SondeOperation *self, const double *arguments, guint count) {
  for (guint i = 0; !self->is_lenient && i < count; i++)
    if (isnan(arguments[i]))
      return NAN;
  double result = self->unary    ? self->unary(arguments[0])
                  : self->binary ? self->binary(arguments[0], arguments[1])
                                 : self->general(arguments, count);
  // Adding 0 turns -0 into 0.
  return isfinite(result) ? result + 0.0 : NAN;
}
