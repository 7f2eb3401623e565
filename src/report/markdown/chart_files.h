/* The stand-alone SVG files that report.md shows. */
#ifndef REPORT_MARKDOWN_CHART_FILES_H
#define REPORT_MARKDOWN_CHART_FILES_H

#include "base/error.h"
#include "report/format.h"

#define CHARTS_FOLDER "charts"

/* Writes a file for each drawing, and removes the others that an earlier report wrote. */
int chart_files_write(const struct report *report, const char *folder, struct error *err);

#endif
