#include "teamwork.h"

#include "attribution.h"
#include "file-tree.h"

#include <glib/gi18n.h>

SondeSurvey *sonde_survey_together(SondeTeam *team, const GArray *files, const SondeJob *job,
                                   GError **error) {
  guint size = sonde_team_get_size(team);
  if (team)
    sonde_team_ask(team, sonde_pack_measurement_list(files));
  g_autoptr(SondeSurvey) survey = sonde_survey_new(files, 0, size, job, error);
  if (!survey)
    return NULL;
  for (guint member = 1; member < size; member++) {
    g_autoptr(GVariant) reply = sonde_team_hear_next(team, error);
    if (!reply)
      return NULL;
    sonde_survey_merge(survey, reply);
  }
  sonde_survey_conclude(survey);
  return g_steal_pointer(&survey);
}

static GVariant *survey_share(const SondeTeam *team, GVariant *request, GError **error) {
  g_autoptr(GArray) files = sonde_unpack_measurement_list(request);
  g_autoptr(SondeSurvey) survey =
      sonde_survey_new(files, sonde_team_get_member(team), sonde_team_get_size(team), NULL, error);
  return survey ? sonde_survey_pack(survey) : NULL;
}

static char *dup_part_folder(const char *folder, guint member) {
  return g_strdup_printf("%s.%u", folder, member);
}

gboolean sonde_attribute_together(SondeTeam *team, GVariant *plan, SondeBuilder *builder,
                                  const char *folder, const SondeJob *job, GError **error) {
  guint size = sonde_team_get_size(team);
  if (team)
    sonde_team_ask(team, g_variant_new("(vv^ay)", plan, sonde_builder_describe(builder), folder));
  if (!sonde_attribute(plan, 0, size, builder, job, error))
    return FALSE;
  for (guint member = 1; member < size; member++) {
    g_autofree char *part = dup_part_folder(folder, member);
    g_autoptr(GVariant) reply = sonde_team_hear_next(team, error);
    if (!reply || !sonde_job_advance(job, _("Joining the ranks’ parts"), member, size, error) ||
        !sonde_builder_add_part(builder, part, reply, error))
      return FALSE;
    sonde_remove_tree(part);
  }
  return TRUE;
}

static GVariant *attribute_share(const SondeTeam *team, GVariant *request, GError **error) {
  g_autoptr(GVariant) plan = NULL, description = NULL;
  const char *folder;
  g_variant_get(request, "(vv^&ay)", &plan, &description, &folder);
  guint member = sonde_team_get_member(team);
  g_autofree char *part = dup_part_folder(folder, member);
  g_autoptr(SondeBuilder) builder = sonde_builder_new_part(part, description, error);
  return builder && sonde_attribute(plan, member, sonde_team_get_size(team), builder, NULL, error)
             ? sonde_builder_finish_part(builder, error)
             : NULL;
}

static GVariant *answer(const SondeTeam *team, GVariant *request, GError **error) {
  return (g_variant_is_of_type(request, G_VARIANT_TYPE_ARRAY) ? survey_share : attribute_share)(
      team, request, error);
}

void sonde_assist_analysis(SondeTeam *team) {
  sonde_team_serve(team, answer);
}
