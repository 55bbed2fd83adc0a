<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/sonde/Sonde">
    <file alias="style.css">ui/style.css</file>
    <file>ui/code-pane.ui</file>
    <file>ui/code-view.ui</file>
    <file>ui/colour-editor.ui</file>
    <file>ui/column-picker.ui</file>
    <file>ui/event-picker.ui</file>
    <file>ui/filter-editor.ui</file>
    <file>ui/flame-view.ui</file>
    <file>ui/formula-editor.ui</file>
    <file>ui/formula-entry.ui</file>
    <file>ui/overview-page.ui</file>
    <file>ui/parallel-page.ui</file>
    <file>ui/position-list.ui</file>
    <file>ui/process-picker.ui</file>
    <file>ui/profile-page.ui</file>
    <file>ui/record-page.ui</file>
    <file>ui/run-page.ui</file>
    <file>ui/selection-bar.ui</file>
    <file>ui/selection-picker.ui</file>
    <file>ui/shortcut-list.ui</file>
    <file>ui/start-page.ui</file>
    <file>ui/thread-list.ui</file>
    <file>ui/timeline-page.ui</file>
    <file>ui/tree-table.ui</file>
    <file>ui/window.ui</file>
  </gresource>
  <gresource prefix="/org/sonde/Sonde/icons/scalable">
    <file alias="apps/org.sonde.Sonde.svg">icons/org.sonde.Sonde.svg</file>
    <file alias="actions/sonde-columns-symbolic.svg">icons/sonde-columns-symbolic.svg</file>
    <file alias="actions/sonde-filter-symbolic.svg">icons/sonde-filter-symbolic.svg</file>
    <file alias="actions/sonde-flatten-symbolic.svg">icons/sonde-flatten-symbolic.svg</file>
    <file alias="actions/sonde-formula-symbolic.svg">icons/sonde-formula-symbolic.svg</file>
    <file alias="actions/sonde-hot-path-symbolic.svg">icons/sonde-hot-path-symbolic.svg</file>
    <file alias="actions/sonde-overview-symbolic.svg">icons/sonde-overview-symbolic.svg</file>
    <file alias="actions/sonde-pan-symbolic.svg">icons/sonde-pan-symbolic.svg</file>
    <file alias="actions/sonde-parallel-symbolic.svg">icons/sonde-parallel-symbolic.svg</file>
    <file alias="actions/sonde-select-range-symbolic.svg">icons/sonde-select-range-symbolic.svg</file>
    <file alias="actions/sonde-timeline-symbolic.svg">icons/sonde-timeline-symbolic.svg</file>
    <file alias="actions/sonde-unflatten-symbolic.svg">icons/sonde-unflatten-symbolic.svg</file>
    <file alias="actions/sonde-zoom-box-symbolic.svg">icons/sonde-zoom-box-symbolic.svg</file>
    <file alias="actions/sonde-zoom-in-symbolic.svg">icons/sonde-zoom-in-symbolic.svg</file>
    <file alias="actions/sonde-zoom-out-symbolic.svg">icons/sonde-zoom-out-symbolic.svg</file>
  </gresource>
</gresources>
