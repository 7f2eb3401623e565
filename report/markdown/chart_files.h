/* The stand-alone SVG files that report.md shows. */
#ifndef REPORT_MARKDOWN_CHART_FILES_H
#define REPORT_MARKDOWN_CHART_FILES_H

#include "base/file.h"
#include "report/format.h"

#define CHARTS_FOLDER "charts"

/* Adds a file for each drawing, and the removal of the others that an earlier report wrote. */
int chart_files_plan(const struct report *report, struct file_set *set, struct error *err);

#endif
