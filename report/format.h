/* What an output format is given. A new format is a file with one such function, and a row. */
#ifndef REPORT_FORMAT_H
#define REPORT_FORMAT_H

#include "base/buf.h"
#include "report/chart/gallery.h"
#include "report/outline.h"

struct report {
    struct arena *arena; /* freed once the report is written */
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

#endif
