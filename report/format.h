/*
 * What an output format works with. The outline decides what is shown, folded and left out, so
 * that all formats say the same. A new format is one function, and a row in report.c.
 */
#ifndef REPORT_FORMAT_H
#define REPORT_FORMAT_H

#include <math.h>

#include "base/file.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/results.h"
#include "report/chart/gallery.h"

enum {
    OPEN_FINDINGS = 5,
    MOST_FINDINGS = 100,
    MOST_OF_RULE = 10, /* where the findings do not all fit */
    OPEN_EVIDENCE = 3,
    OPEN_ROWS = 10,
    MOST_ROWS = 200
};

#define GAPS_TITLE "What could not be measured"

static inline size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

/* Past this, whole numbers are no longer exact and ticks cannot be labelled. */
static inline bool outline_is_drawable(double value)
{
    return fabs(value) < 1e15;
}

/* How many of the shown rows are not folded. The switch would take as much room as one. */
static inline size_t outline_open_rows(size_t shown)
{
    return shown > OPEN_ROWS + 1 ? OPEN_ROWS : shown;
}

/*
 * Copies of the sections, and last of the sources, without what is left out: charts without
 * points, tables without rows, columns with nothing recorded, and sections that are then empty.
 * The lead chart is repeated only where it is its section's only chart.
 */
struct outline {
    const char *title;
    const char *byline;                /* the scope, and when the report was made */
    const struct key_figures *figures; /* one group, or one for each project */
    size_t figure_groups;
    const struct chart *lead_chart;         /* in the first finding's card; may be NULL */
    ARRAY(const struct finding *) findings; /* those that are shown, most important first */
    size_t open_findings;                   /* how many of them are not folded */
    const char *cut_findings;               /* a sentence on the others; NULL if there are none */
    ARRAY(struct section) sections;
};

struct outline outline_make(struct arena *arena, const struct results *results);

/* The severity and what qualifies it, such as "error, suspected, resolved". */
const char *outline_standing(struct arena *arena, const struct finding *finding);

/* The day on which it last happened, or NULL. */
const char *outline_date(struct arena *arena, const struct finding *finding);

/* Its acceptance, its caveat and its age; NULL if it has none. */
const char *outline_small_print(struct arena *arena, const struct finding *finding);

/* "file:line", or the file alone. */
const char *outline_place(struct arena *arena, const struct evidence *evidence);

/* The lines of a snippet, each printable but with its tabs. None for NULL. */
struct strings outline_snippet_lines(struct arena *arena, const char *snippet);

/* HTML, SVG or XML. Knows only %s: one printable line, safe between tags and in an attribute. */
void markup(struct buf *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same with one %s, but nothing at all for NULL. */
void markup_if(struct buf *out, const char *format, const char *text);

/* Lines that are printable already; their breaks and tabs are kept. */
void markup_lines(struct buf *out, const char *lines);

/* The class that gives an element the tone's colour. */
const char *markup_tone(enum tone tone);

/* The columns that the first `length` bytes take in a terminal. */
size_t measure_columns(const char *text, size_t length);
size_t measure_width(const char *text);

/* The width in a chart's font. NULL has none. */
double measure_pixels(const char *text);

/* One printable line, cut with an ellipsis where it is wider than the room. NULL gives "". */
const char *measure_fit(struct arena *arena, const char *text, double room_pixels);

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
