#include "finding-list.h"

#include "listing-view.h"
#include "views/list-rows.h"

#include <glib/gi18n.h>

static GtkWidget *new_text(const char *text, const char *style) {
  return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                      PANGO_WRAP_WORD_CHAR, "css-classes", (const char *[]){style, NULL}, NULL);
}

static void add_row(GtkListBox *list, const SondeOverview *overview, guint index) {
  const SondeListing *findings = overview->parts[SONDE_OVERVIEW_FINDINGS];
  const SondeListingRow *finding = sonde_listing_get(findings, index);
  g_autofree char *saving = sonde_overview_dup_saving(overview, index),
                  *place = sonde_listing_format(findings, index, SONDE_FINDING_PLACE);
  GtkBox *head = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12)),
         *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 3));
  gtk_box_append(head, new_text(finding->cells[SONDE_FINDING_TITLE].text, "heading"));
  gtk_widget_add_css_class(sonde_row_add_label(head, place), "dim-label");
  gtk_box_append(head, new_text(saving, "accent"));
  if (finding->context)
    gtk_box_append(head, gtk_image_new_from_icon_name("go-next-symbolic"));
  gtk_box_append(box, GTK_WIDGET(head));
  gtk_box_append(box, new_text(finding->cells[SONDE_FINDING_EVIDENCE].text, NULL));
  gtk_box_append(box, new_text(finding->cells[SONDE_FINDING_ADVICE].text, "dim-label"));
  gtk_list_box_append(list, g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable",
                                         finding->context != 0, NULL));
}

static void on_row_activated(GtkListBox *list, GtkListBoxRow *row, const SondeListing *findings) {
  const SondeListingRow *finding = sonde_listing_get(findings, gtk_list_box_row_get_index(row));
  sonde_show_context(list, finding->context,
                     g_str_equal(finding->cells[SONDE_FINDING_LEADS_TO].text, "call"));
}

GtkWidget *sonde_finding_list_new(const SondeOverview *overview) {
  SondeListing *findings = overview->parts[SONDE_OVERVIEW_FINDINGS];
  GtkListBox *list =
      g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                   (const char *[]){"boxed-list", "findings", NULL}, NULL);
  gtk_list_box_set_placeholder(
      list, new_text(_(sonde_overview_headings[SONDE_OVERVIEW_FINDINGS].if_empty), "dim-label"));
  for (guint i = 0; i < findings->rows->len; i++)
    add_row(list, overview, i);
  g_signal_connect(list, "row-activated", G_CALLBACK(on_row_activated), findings);
  return GTK_WIDGET(list);
}
