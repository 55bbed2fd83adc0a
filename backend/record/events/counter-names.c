#include "counter-names.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <papi.h>
#include <perfmon/pfmlib_perf_event.h>

static gboolean start_papi(void) {
  return PAPI_is_initialized() || PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT;
}

static guint find_native(const char *name, SondeCounter *counter, GError **error) {
  struct perf_event_attr attributes = {0};
  pfm_perf_encode_arg_t request = {.attr = &attributes, .size = sizeof request};
  int result = pfm_initialize();
  if (result == PFM_SUCCESS)
    result = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request);
  *counter = (SondeCounter){.type = attributes.type,
                            .config = attributes.config,
                            .config1 = attributes.config1,
                            .config2 = attributes.config2};
  if (result == PFM_ERR_NOTFOUND)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                _("There is no event named “%s”. “sonde events” lists those that work here"), name);
  else if (result != PFM_SUCCESS)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("“%s” cannot be used: %s. “sonde events” lists the events that work here"), name,
                pfm_strerror(result));
  else if (!attributes.exclude_kernel || attributes.exclude_user)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("“%s” would count in the kernel, where a sample disturbs system calls. Leave its "
                  "privilege modifier out"),
                name);
  else
    return 1;
  return 0;
}

static guint find_preset(const char *name, SondeCounter *parts, GError **error) {
  g_autofree char *symbol = g_ascii_strup(name, -1);
  PAPI_event_info_t info;
  int code;
  gboolean is_known = start_papi() && PAPI_event_name_to_code(symbol, &code) == PAPI_OK;
  if (!is_known || PAPI_get_event_info(code, &info) != PAPI_OK || !info.count) {
    g_set_error(
        error, G_IO_ERROR, is_known ? G_IO_ERROR_NOT_SUPPORTED : G_IO_ERROR_NOT_FOUND,
        _("PAPI has no “%s” on this machine. “sonde events” lists the events that work here"),
        name);
    return 0;
  }
  if (info.count > SONDE_MAX_COUNTERS ||
      (!g_str_equal(info.derived, "NOT_DERIVED") && !g_str_equal(info.derived, "DERIVED_ADD"))) {
    g_autoptr(GString) inputs = g_string_new(NULL);
    for (guint i = 0; i < info.count; i++)
      g_string_append_printf(inputs, " -e %s", info.name[i]);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("PAPI computes “%s” from other events, so it cannot be sampled. Sample those:%s"),
                name, inputs->str);
    return 0;
  }
  for (guint i = 0; i < info.count; i++)
    if (!find_native(info.name[i], &parts[i], error))
      return 0;
  return info.count;
}

static guint find(const char *name, SondeCounter parts[SONDE_MAX_COUNTERS], GError **error) {
  return g_ascii_strncasecmp(name, "PAPI_", strlen("PAPI_")) ? find_native(name, parts, error)
                                                             : find_preset(name, parts, error);
}

static void list_presets(SondeCounterVisit *visit, gpointer data) {
  int code = PAPI_PRESET_MASK;
  PAPI_event_info_t info;
  for (int result = start_papi() ? PAPI_enum_event(&code, PAPI_ENUM_FIRST) : PAPI_ENOINIT;
       result == PAPI_OK; result = PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL))
    if (PAPI_get_event_info(code, &info) == PAPI_OK)
      visit(info.symbol, info.long_descr, _("PAPI presets"), data);
}

static void list_native_event(const char *unit, int index, SondeCounterVisit *visit,
                              gpointer data) {
  pfm_event_info_t event = {.size = sizeof event};
  if (pfm_get_event_info(index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
    return;
  g_autofree char *name = g_strconcat(unit, "::", event.name, NULL);
  visit(name, event.desc, _("Native events"), data);
  for (int i = 0; i < event.nattrs; i++) {
    pfm_event_attr_info_t mask = {.size = sizeof mask};
    if (pfm_get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask) != PFM_SUCCESS ||
        mask.type != PFM_ATTR_UMASK)
      continue;
    g_autofree char *masked = g_strconcat(name, ":", mask.name, NULL);
    visit(masked, mask.desc, _("Native events"), data);
  }
}

static void list(SondeCounterVisit *visit, gpointer data) {
  list_presets(visit, data);
  for (pfm_pmu_t id = PFM_PMU_NONE; pfm_initialize() == PFM_SUCCESS && id < PFM_PMU_MAX; id++) {
    pfm_pmu_info_t unit = {.size = sizeof unit};
    if (pfm_get_pmu_info(id, &unit) == PFM_SUCCESS && unit.is_present &&
        unit.type == PFM_PMU_TYPE_CORE)
      for (int index = unit.first_event; index != -1; index = pfm_get_event_next(index))
        list_native_event(unit.name, index, visit, data);
  }
}

const SondeCounterNames sonde_counter_names = {find, list};
