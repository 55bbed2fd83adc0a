// Parses a formula by precedence climbing.
#include "formula-private.h"

#include <glib/gi18n.h>
#include <math.h>

enum { MOST_NESTING = 200 };
enum { OR = 1, AND, COMPARISON, SUM, PRODUCT, SIGN, POWER };

typedef struct {
  const char *text, *at;
  const GPtrArray *names;
  guint n_numbered, nesting;
  SondeFormula *formula;
  SondeFault *fault;
} Parser;

// Marks from `start` to where the parser is, or else the one character there.
G_GNUC_PRINTF(3, 4)
static gboolean fail(Parser *self, const char *start, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *end = self->at > start || !*start ? self->at : g_utf8_next_char(start);
  *self->fault =
      (SondeFault){g_strdup_vprintf(format, arguments), start - self->text, end - self->text};
  va_end(arguments);
  return FALSE;
}

static const char *skip_spaces(Parser *self) {
  while (g_unichar_isspace(g_utf8_get_char(self->at)))
    self->at = g_utf8_next_char(self->at);
  return self->at;
}

static gboolean take(Parser *self, const char *word) {
  gboolean found = g_str_has_prefix(skip_spaces(self), word);
  self->at += found ? strlen(word) : 0;
  return found;
}

static gboolean add_step(Parser *self, SondeStep step) {
  g_array_append_val(self->formula->steps, step);
  return TRUE;
}

static gboolean add_operation(Parser *self, const SondeOperation *operation, guint n_arguments) {
  return add_step(self, (SondeStep){operation, n_arguments, -1});
}

static gboolean add_reference(Parser *self, SondeReference reference, const char *start) {
  reference.start = start - self->text;
  reference.end = self->at - self->text;
  g_array_append_val(self->formula->references, reference);
  return add_step(self, (SondeStep){.reference = (int)self->formula->references->len - 1});
}

// Letter case counts only where two metrics differ in nothing else.
static gboolean find_metric(const Parser *self, const char *name, guint *metric) {
  g_autofree char *folded = g_utf8_casefold(name, -1);
  guint n_similar = 0;
  for (guint i = 0; i < self->names->len; i++) {
    g_autofree char *other = g_utf8_casefold(self->names->pdata[i], -1);
    if (!g_str_equal(folded, other))
      continue;
    *metric = i;
    if (g_str_equal(name, self->names->pdata[i]))
      return TRUE;
    n_similar++;
  }
  return n_similar == 1;
}

static gboolean add_named(Parser *self, char *name, gboolean is_total, const char *start) {
  SondeReference reference = {.side = SONDE_EITHER_SIDE, .is_total = is_total};
  if (find_metric(self, g_strstrip(name), &reference.metric))
    return add_reference(self, reference, start);
  gsize length = strlen(name);
  g_autofree char *bare = g_strchomp(g_strndup(name, length - MIN(length, strlen("(I)"))));
  reference.side = length > 3 && !g_ascii_strcasecmp(name + length - 3, "(E)");
  if (length > 3 && (reference.side || !g_ascii_strcasecmp(name + length - 3, "(I)")) &&
      find_metric(self, bare, &reference.metric))
    return add_reference(self, reference, start);
  return fail(self, start, _("There is no metric named “%s”"), name);
}

// Word processors and chat programs curl quotes.
static gboolean take_quote(Parser *self) {
  return take(self, "\"") || take(self, "“") || take(self, "”") || take(self, "„");
}

static gboolean parse_quoted(Parser *self, gboolean is_total, const char *start) {
  g_autoptr(GString) name = g_string_new(NULL);
  for (;; g_string_append_c(name, *self->at++)) {
    if (!*self->at)
      return fail(self, start, _("This name has no closing quote"));
    if (g_str_has_prefix(self->at, "\"\""))
      self->at++;
    else if (strchr("\"\xe2", *self->at) && !g_unichar_isspace(g_utf8_get_char(self->at)) &&
             take_quote(self))
      return add_named(self, name->str, is_total, start);
  }
}

static gboolean parse_numbered(Parser *self, gboolean is_total, const char *start) {
  if (take_quote(self))
    return parse_quoted(self, is_total, start);
  if (!g_ascii_isdigit(*self->at))
    return fail(self, start, _("A column’s number or a quoted name must follow “%c”"), *start);
  guint64 column = g_ascii_strtoull(self->at, (char **)&self->at, 10);
  if (column >= (guint64)self->n_numbered * 2)
    return fail(self, start, _("The columns of this run have numbers below %u"),
                self->n_numbered * 2);
  return add_reference(self, (SondeReference){column / 2, (int)(column % 2), is_total, TRUE},
                       start);
}

static gboolean parse_expression(Parser *self, int least_precedence);

static gboolean fail_at_rest(Parser *self) {
  const char *at = skip_spaces(self);
  if (*at == ',' && at > self->text && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[1]))
    return fail(self, at, _("Write decimals with a point"));
  return fail(self, at,
              *at == ')' ? _("This bracket closes nothing") : _("An operator is missing here"));
}

static gboolean close_bracket(Parser *self, const char *opening) {
  if (take(self, ")"))
    return TRUE;
  if (*self->at)
    return fail_at_rest(self);
  self->at = opening;
  return fail(self, opening, _("This bracket is never closed"));
}

static gboolean parse_call(Parser *self, const SondeOperation *function, const char *start) {
  const char *opening = self->at - 1;
  guint count = 0;
  for (gboolean goes_on = *skip_spaces(self) != ')'; goes_on;
       goes_on = take(self, ",") || take(self, ";"), count++)
    if (!parse_expression(self, OR))
      return FALSE;
  if (!close_bracket(self, opening))
    return FALSE;
  if (count < function->least || count > function->most)
    return fail(self, start, _("This function is written %s(%s)"), function->name,
                function->parameters);
  return add_operation(self, function, count);
}

static gboolean is_word_character(const char *at) {
  return *at == '_' || g_unichar_isalnum(g_utf8_get_char(at));
}

static gboolean parse_word(Parser *self, const char *start) {
  while (is_word_character(self->at))
    self->at = g_utf8_next_char(self->at);
  const char *end = self->at;
  g_autofree char *word = g_strndup(start, end - start);
  const SondeOperation *function = sonde_find_operation(word);
  gboolean is_call = take(self, "(");
  if (function && is_call)
    return parse_call(self, function, start);
  self->at = end;
  if (is_call)
    return fail(self, start, _("There is no function named “%s”"), word);
  if (find_metric(self, word, &(guint){0}))
    return add_named(self, word, FALSE, start);
  if (function && function->most == 0)
    return add_operation(self, function, 0);
  return function ? fail(self, start, _("This function is written %s(%s)"), function->name,
                         function->parameters)
                  : fail(self, start,
                         _("There is no metric named “%s”. A name of several words goes in double "
                           "quotes"),
                         word);
}

static gboolean parse_operand(Parser *self) {
  const char *start = skip_spaces(self);
  if (take(self, "-") || take(self, "−") || take(self, "!"))
    return parse_expression(self, SIGN) &&
           add_operation(self, sonde_find_operation(*start == '!' ? "!" : "-x"), 1);
  if (take(self, "+"))
    return parse_expression(self, SIGN);
  if (take(self, "("))
    return parse_expression(self, OR) && close_bracket(self, start);
  if (take(self, "$") || take(self, "@"))
    return parse_numbered(self, *start == '@', start);
  if (take_quote(self))
    return parse_quoted(self, FALSE, start);
  if (g_ascii_isdigit(start[*start == '.'])) {
    double number = g_ascii_strtod(start, (char **)&self->at);
    return isfinite(number) ? add_step(self, (SondeStep){.reference = -1, .number = number})
                            : fail(self, start, _("This number is too large"));
  }
  if (is_word_character(start))
    return parse_word(self, start);
  return fail(self, start,
              *start ? _("A number, a metric or a function must stand here")
                     : _("The formula ends too soon"));
}

static const struct {
  const char *spelling, *name;
  int precedence;
} operators[] = {{"||", "||", OR},         {"&&", "&&", AND},        {"<=", "<=", COMPARISON},
                 {">=", ">=", COMPARISON}, {"==", "==", COMPARISON}, {"!=", "!=", COMPARISON},
                 {"<>", "!=", COMPARISON}, {"=", "==", COMPARISON},  {"<", "<", COMPARISON},
                 {">", ">", COMPARISON},   {"+", "+", SUM},          {"-", "-", SUM},
                 {"−", "-", SUM},          {"**", "^", POWER},       {"*", "*", PRODUCT},
                 {"×", "*", PRODUCT},      {"/", "/", PRODUCT},      {"^", "^", POWER}};

static gboolean parse_expression(Parser *self, int least_precedence) {
  if (++self->nesting > MOST_NESTING)
    return fail(self, self->at, _("The formula is nested too deeply"));
  if (!parse_operand(self))
    return FALSE;
  for (int last = 0;;) {
    const char *start = skip_spaces(self);
    gsize i = 0;
    while (i < G_N_ELEMENTS(operators) && !g_str_has_prefix(start, operators[i].spelling))
      i++;
    if (i == G_N_ELEMENTS(operators) || operators[i].precedence < least_precedence)
      break;
    self->at += strlen(operators[i].spelling);
    if (last == COMPARISON && operators[i].precedence == COMPARISON)
      return fail(self, start, _("Join two comparisons with &&"));
    last = operators[i].precedence;
    if (!parse_expression(self, last == POWER ? POWER : last + 1))
      return FALSE;
    add_operation(self, sonde_find_operation(operators[i].name), 2);
  }
  self->nesting--;
  return TRUE;
}

SondeFormula *sonde_formula_parse(const char *text, const GPtrArray *names, guint n_numbered,
                                  SondeFault *fault) {
  g_autoptr(SondeFormula) formula = g_new(SondeFormula, 1);
  *formula = (SondeFormula){g_array_new(FALSE, FALSE, sizeof(SondeStep)),
                            g_array_new(FALSE, FALSE, sizeof(SondeReference))};
  Parser parser = {text, text, names, n_numbered, 0, formula, fault};
  if (strlen(text) > SONDE_FORMULA_MOST_BYTES || !g_utf8_validate(text, -1, NULL)) {
    *fault = (SondeFault){g_strdup_printf(_("A formula is UTF-8 text of at most %d bytes"),
                                          SONDE_FORMULA_MOST_BYTES)};
    return NULL;
  }
  take(&parser, "="); // As in a spreadsheet.
  gboolean ok = parse_expression(&parser, OR) && (!*skip_spaces(&parser) || fail_at_rest(&parser));
  return ok ? g_steal_pointer(&formula) : NULL;
}
