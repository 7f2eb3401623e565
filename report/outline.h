/* What is shown, folded and left out. Decided here, so that all formats say the same. */
#ifndef REPORT_OUTLINE_H
#define REPORT_OUTLINE_H

#include <math.h>

#include "model/results.h"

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

#endif
