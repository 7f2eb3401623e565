/* Results, written out. The report knows no analyzer and no fact. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "base/error.h"
#include "model/digest.h"
#include "model/results.h"

/* The names that --format takes. */
struct strings report_format_names(struct arena *arena);

struct report_outcome {
    const char *main_path;     /* the file to open first */
    const char *chart_problem; /* why there are no charts; NULL if all is well */
    const char *annotations;   /* lines to print as they are; NULL without the format `github` */
};

/*
 * Writes formats of those names into the folder, which is created if need be. If one cannot be
 * written, or would replace a file of the user's, none is replaced. Trouble with gnuplot costs only
 * the charts. The outcome lives in the results' arena. The format `github` also appends to the file
 * that GITHUB_STEP_SUMMARY names.
 */
int report_write(struct results *results, const char *folder, const struct strings *formats,
                 struct report_outcome *outcome, struct error *err);

/* The content of findings.json. */
void report_print_json(FILE *out, const struct results *results);

/* Any other JSON, laid out in the same way. Frees it. */
void report_print_document(FILE *out, json_t *root);

struct terminal_style {
    bool has_colour;
    size_t width;
    bool is_brief; /* only the top findings, each with its title, first evidence and fix */
};

/* The verdict, the findings and the gaps; unless it is brief, also each section's conclusion. */
void report_print_text(FILE *out, const struct results *results,
                       const struct terminal_style *style);

/* The verdict, and each section's conclusion and tables with all their rows. */
void report_print_tables(FILE *out, const struct results *results,
                         const struct terminal_style *style);

/* Plain text for a mail. Prints nothing if there is nothing to tell. */
void digest_print(FILE *out, const struct digest *digest);

/* Fills an empty object. */
void digest_to_json(json_t *object, const struct digest *digest);

#endif
