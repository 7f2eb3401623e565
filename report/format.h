/* What an output format is given. A new format is a file with one such function, and a row. */
#ifndef REPORT_FORMAT_H
#define REPORT_FORMAT_H

#include "base/buf.h"
#include "base/file.h"
#include "report/chart/gallery.h"
#include "report/outline.h"

struct report {
    struct arena *arena;
    const struct results *results;
    struct outline outline;
    struct gallery gallery;
};

/* Each appends the text of its file. */
void format_html(struct buf *out, const struct report *report);
void format_markdown(struct buf *out, const struct report *report);
void format_json(struct buf *out, const struct report *report);
void format_github_summary(struct buf *out, const struct report *report);
void format_github_annotations(struct buf *out, const struct report *report);
void format_sarif(struct buf *out, const struct report *report);
void format_junit(struct buf *out, const struct report *report);
void format_gitlab(struct buf *out, const struct report *report);

/* Appends a document as every JSON file of the report is written, and frees it. */
void format_add_json(struct buf *out, json_t *root);

/* Adds the charts of report.md, and the removal of the others that an earlier report wrote. */
int chart_files_plan(const struct report *report, struct file_set *set, struct error *err);

/* Appends to a step's summary as much as GitHub will still take, which may be nothing. */
int summary_append(const struct report *report, const char *path, struct error *err);

#endif
