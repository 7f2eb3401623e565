/* Markdown as GitHub reads it: what report.md and a job summary have in common. */
#ifndef REPORT_MARKDOWN_WRITER_H
#define REPORT_MARKDOWN_WRITER_H

#include "report/format.h"

struct writer {
    struct buf *out;
    struct arena *arena;
    const struct report *report;
    void (*add_chart)(const struct writer *writer, const struct chart *chart);
    bool is_autolinked; /* it is shown where GitHub turns @names and #numbers into links */
};

/* A block of text between markup of our own. Nothing without text. */
void writer_add_block(const struct writer *writer, const char *before, const char *text,
                      const char *after);

void writer_open_fold(const struct writer *writer, const char *summary);
void writer_close_fold(const struct writer *writer);

/* The title, the byline and the verdict. */
void writer_add_opening(const struct writer *writer);
void writer_add_figures(const struct writer *writer);
void writer_add_gaps(const struct writer *writer);

/* The standing and the title of the finding of that rank, as plain text. */
const char *writer_heading(const struct writer *writer, size_t rank);

/* Open or folded, by its rank. */
void writer_add_finding(const struct writer *writer, size_t rank);

/* A plot as a Mermaid block and its legend. Nothing if none of its series can be drawn. */
void mermaid_add_plot(const struct writer *writer, const struct chart *chart);

/* One printable line that stays text anywhere: in a heading, a list or a cell. NULL gives "". */
const char *markdown_text(struct arena *arena, const char *text);

/* Plain text with an invisible character in each @mention, #123, address and :emoji:. */
const char *markdown_without_autolinks(struct arena *arena, const char *text);

/* A code span. Not for the cells of a table. */
const char *markdown_code(struct arena *arena, const char *text);

/* A fenced block that none of the printable lines can end. */
void markdown_add_block(struct buf *out, struct arena *arena, const struct strings *lines);

#endif
