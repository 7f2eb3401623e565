/* The results as text, for a terminal, a log or a mail. */
#include "base/inert.h"
#include "report/format.h"
#include "report/report.h"

enum {
    INDENT = 2,
    LABEL_COLUMNS = 10,
    MAIL_WIDTH = 78,
    MOST_PLACES = 6,
    MOST_LISTED = 25
};

/* Parameters of the ANSI sequence that selects a style. */
#define PLAIN ""
#define BOLD "1"
#define DIM "2"
#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"
#define BLUE "1;34"
#define CYAN "36"

struct printer {
    FILE *out;
    struct arena *arena;
    const struct terminal_style *style;
    size_t column;
    bool has_printed;
    bool is_line_begun; /* by something that CI would not skip as white space */
};

/* The text must be printable. */
static void put(struct printer *printer, const char *colour, const char *text)
{
    const bool is_coloured = printer->style->has_colour && *colour;

    if (is_coloured)
        fprintf(printer->out, "\033[%sm", colour);
    for (const char *c = text; *c; c++) {
        fputc(*c, printer->out);
        if (inert_is_command(c, !printer->is_line_begun)) {
            fputc(' ', printer->out);
            printer->column++;
        }
        printer->is_line_begun = printer->is_line_begun || (*c > ' ' && *c <= '~');
    }
    if (is_coloured)
        fputs("\033[0m", printer->out);
    printer->column += measure_width(text);
}

static void end_line(struct printer *printer)
{
    fputc('\n', printer->out);
    printer->column = 0;
    printer->has_printed = true;
    printer->is_line_begun = false;
}

static void start_paragraph(struct printer *printer)
{
    if (printer->has_printed)
        end_line(printer);
}

static void move_to(struct printer *printer, size_t column)
{
    for (; printer->column < column; printer->column++)
        fputc(' ', printer->out);
}

/* The bytes of the whole words that fit. A word is never split: a path must stay clickable. */
static size_t fitting_length(const char *text, size_t room)
{
    size_t length = strcspn(text, " ");

    while (text[length]) {
        const size_t longer = length + 1 + strcspn(text + length + 1, " ");

        if (measure_columns(text, longer) > room)
            break;
        length = longer;
    }
    return length;
}

/* Continues the line, and further ones from the indent. Ends the last. */
static void put_wrapped(struct printer *printer, const char *colour, size_t indent,
                        const char *text)
{
    const char *rest = text_skip_space(text_shorten(printer->arena, text_or(text, ""), SIZE_MAX));

    do {
        move_to(printer, indent);
        const size_t room = printer->style->width - at_most(printer->column, printer->style->width);
        const size_t length = fitting_length(rest, room);

        put(printer, colour, arena_strndup(printer->arena, rest, length));
        end_line(printer);
        rest = text_skip_space(rest + length);
    } while (*rest);
}

/* Nothing without text. */
static void print_paragraph(struct printer *printer, const char *colour, const char *text)
{
    if (!text)
        return;
    start_paragraph(printer);
    put_wrapped(printer, colour, 0, text);
}

static void print_item(struct printer *printer, const char *text)
{
    put(printer, PLAIN, "- ");
    put_wrapped(printer, PLAIN, INDENT, text);
}

/* Nothing without text. The label may be NULL. */
static void print_row(struct printer *printer, const char *label, const char *text)
{
    if (!text)
        return;
    move_to(printer, INDENT);
    if (label)
        put(printer, DIM, label);
    put_wrapped(printer, PLAIN, INDENT + LABEL_COLUMNS, text);
}

static void print_evidence(struct printer *printer, const struct finding *finding, size_t most)
{
    for (size_t i = 0; i < at_most(finding->evidence.count, most); i++) {
        const struct evidence *evidence = &finding->evidence.items[i];
        const char *text = outline_place(printer->arena, evidence);

        if (evidence->note && !printer->style->is_brief)
            text = arena_printf(printer->arena, "%s (%s)", text, evidence->note);
        print_row(printer, i == 0 ? "Evidence" : NULL, text);
    }
}

/* Not wrapped, so that it can be pasted. */
static void print_snippet(struct printer *printer, const char *snippet)
{
    const struct strings lines = outline_snippet_lines(printer->arena, snippet);

    for (size_t i = 0; i < lines.count; i++) {
        move_to(printer, INDENT + LABEL_COLUMNS + INDENT);
        put(printer, CYAN, lines.items[i]);
        end_line(printer);
    }
}

static void print_headline(struct printer *printer, const struct finding *finding)
{
    static const char *const colours[] = { BLUE, YELLOW, RED }; /* by severity */

    start_paragraph(printer);
    put(printer, finding->is_resolved ? GREEN : colours[finding->severity],
        outline_standing(printer->arena, finding));
    put(printer, PLAIN, ": ");
    put_wrapped(printer, BOLD, INDENT, finding->title);
}

static void print_full_finding(struct printer *printer, const struct finding *finding)
{
    print_headline(printer, finding);
    if (finding->summary)
        put_wrapped(printer, PLAIN, INDENT, finding->summary);
    print_row(printer, "When", outline_date(printer->arena, finding));
    print_row(printer, "Cost", finding->cost);
    print_row(printer, "Cause", finding->cause);
    print_row(printer, "Fix", finding->fix);
    print_snippet(printer, finding->snippet);
    print_evidence(printer, finding, MOST_PLACES);
    if (finding->evidence.count > MOST_PLACES)
        print_row(printer, NULL,
                  arena_printf(printer->arena, "and %zu more, which --json lists",
                               finding->evidence.count - MOST_PLACES));
    print_row(printer, "Note", outline_small_print(printer->arena, finding));
}

static void print_brief_finding(struct printer *printer, const struct finding *finding)
{
    print_headline(printer, finding);
    print_row(printer, "When", outline_date(printer->arena, finding));
    print_evidence(printer, finding, 1);
    print_row(printer, "Fix", finding->fix);
    /* Such a fix is only the first half of a sentence. */
    if (!finding->fix || text_ends_with(finding->fix, ":"))
        print_snippet(printer, finding->snippet);
}

static void print_conclusions(struct printer *printer, const struct results *results)
{
    for (size_t i = 0; i < results->sections.count; i++) {
        if (!results->sections.items[i]->conclusion)
            continue;
        print_paragraph(printer, BOLD, results->sections.items[i]->title);
        put_wrapped(printer, PLAIN, INDENT, results->sections.items[i]->conclusion);
    }
}

/* Without a finding that matters, what was measured is all there is to show. */
static void print_briefly(struct printer *printer, const struct results *results)
{
    const size_t shown = outline_make(printer->arena, results).open_findings;
    const int64_t left_out = (int64_t)(results->findings.count - shown);

    for (size_t i = 0; i < shown; i++)
        print_brief_finding(printer, results->findings.items[i]);
    if (shown == 0)
        print_conclusions(printer, results);
    if (left_out > 0)
        print_paragraph(printer, PLAIN,
                        arena_printf(printer->arena, "and %s",
                                     phrase_count(printer->arena, left_out,
                                                  shown ? "more finding" : "minor finding")));
    if (shown == 0 || results->by_project.count > 0 || results->figures.count == 0)
        return;
    start_paragraph(printer);
    for (size_t i = 0; i < results->figures.count; i++) {
        const struct key_figure *figure = &results->figures.items[i];
        const char *detail =
            figure->detail ? arena_printf(printer->arena, " (%s)", figure->detail) : "";

        print_item(printer,
                   arena_printf(printer->arena, "%s: %s%s", figure->label, figure->value, detail));
    }
}

/* Few projects record everything, and the same list after every run would drown the rest. */
static void print_gaps(struct printer *printer, const struct results *results)
{
    struct arena *arena = printer->arena;
    const struct gap *gaps = results->gaps.items;
    struct strings names = { 0 };

    if (!printer->style->is_brief || results->sections.count == 0) {
        print_paragraph(printer, BOLD, GAPS_TITLE);
        for (size_t i = 0; i < results->gaps.count; i++)
            print_item(printer, arena_printf(arena, "%s: %s", gaps[i].analyzer, gaps[i].need));
        return;
    }
    for (size_t i = 0; i < results->gaps.count; i++)
        strings_add(arena, &names, text_or(gaps[i].analyzer, ""));
    print_paragraph(printer, DIM,
                    arena_printf(arena, "Not measured: %s. The report says what %s needs.",
                                 phrase_list(arena, &names, names.count),
                                 names.count == 1 ? "it" : "each"));
}

void report_print_text(FILE *out, const struct results *results, const struct terminal_style *style)
{
    struct arena arena = { 0 };
    struct printer printer = { out, &arena, style };

    print_paragraph(&printer, BOLD, results->verdict);
    if (style->is_brief) {
        print_briefly(&printer, results);
    } else {
        for (size_t i = 0; i < results->findings.count; i++)
            print_full_finding(&printer, results->findings.items[i]);
        print_conclusions(&printer, results);
    }
    if (results->gaps.count > 0)
        print_gaps(&printer, results);
    arena_free(&arena);
}

/* Row 0 holds the titles. */
static const char *cell_text(struct arena *arena, const struct table *table, size_t row,
                             size_t column)
{
    const char *text = row == 0
                           ? table->columns.items[column].title
                           : table->cells.items[(row - 1) * table->columns.count + column].text;

    return text_shorten(arena, text, SIZE_MAX);
}

/* A row is never wrapped, so that it can be searched for and its path clicked. */
static void print_table(struct printer *printer, const struct table *table)
{
    const size_t columns = table->columns.count;
    size_t *widths = arena_array(printer->arena, columns, sizeof *widths);

    for (size_t row = 0; row <= table_row_count(table); row++) {
        for (size_t column = 0; column < columns; column++) {
            const size_t width = measure_width(cell_text(printer->arena, table, row, column));

            widths[column] = width > widths[column] ? width : widths[column];
        }
    }
    start_paragraph(printer);
    if (table->title)
        put_wrapped(printer, BOLD, 0, table->title);
    for (size_t row = 0; row <= table_row_count(table); row++) {
        size_t start = table->title ? INDENT : 0;

        for (size_t column = 0; column < columns; column++) {
            const char *text = cell_text(printer->arena, table, row, column);
            const bool is_numeric = table->columns.items[column].is_numeric;

            move_to(printer, start + (is_numeric ? widths[column] - measure_width(text) : 0));
            put(printer, row == 0 ? DIM : PLAIN, text);
            start += widths[column] + INDENT;
        }
        end_line(printer);
    }
}

void report_print_tables(FILE *out, const struct results *results,
                         const struct terminal_style *style)
{
    struct arena arena = { 0 };
    struct printer printer = { out, &arena, style };
    const struct outline outline = outline_make(&arena, results);

    print_paragraph(&printer, BOLD, results->verdict);
    for (size_t i = 0; i < outline.sections.count; i++) {
        const struct section *section = &outline.sections.items[i];

        if (section->conclusion)
            put_wrapped(&printer, PLAIN, 0, section->conclusion);
        for (size_t j = 0; j < section->blocks.count; j++) {
            if (section->blocks.items[j].table)
                print_table(&printer, section->blocks.items[j].table);
        }
    }
    arena_free(&arena);
}

static void print_list(struct printer *printer, const char *heading, const struct strings *items)
{
    if (items->count > 0)
        print_paragraph(printer, PLAIN, heading);
    for (size_t i = 0; i < at_most(items->count, MOST_LISTED); i++)
        print_item(printer, items->items[i]);
    if (items->count > MOST_LISTED)
        fprintf(printer->out, "- and %zu more\n", items->count - MOST_LISTED);
}

/* The top ones in full, and further ones by their titles. */
static void print_news(struct printer *printer, const char *heading,
                       const struct digest_findings *findings)
{
    struct arena *arena = printer->arena;
    struct strings rest = { 0 };

    if (findings->count > 0)
        print_paragraph(printer, PLAIN, heading);
    for (size_t i = 0; i < findings->count; i++) {
        struct finding told = *findings->items[i];

        told.evidence.count = at_most(told.evidence.count, OPEN_EVIDENCE);
        if (told.is_resolved)
            told.cause = told.caveat = NULL;
        if (i < OPEN_FINDINGS)
            print_full_finding(printer, &told);
        else
            strings_add(arena, &rest,
                        arena_printf(arena, "%s: %s", outline_standing(arena, &told), told.title));
    }
    print_list(printer, "Also:", &rest);
}

void digest_print(FILE *out, const struct digest *digest)
{
    struct arena arena = { 0 };
    struct printer printer = { out, &arena, &(struct terminal_style){ .width = MAIL_WIDTH } };
    const char *headline = digest_headline(&arena, digest);

    if (headline) {
        print_paragraph(
            &printer, PLAIN,
            arena_printf(&arena, "debrief, %s, %s: %s.", digest->project, digest->date, headline));
        if (digest->is_first)
            put_wrapped(&printer, PLAIN, 0,
                        "This is the first night, so all that is open counts as new. From now on "
                        "only changes are told.");
        print_news(&printer, "NEW", &digest->added);
        print_news(&printer, "WORSE", &digest->worse);
        print_news(&printer, "RESOLVED", &digest->resolved);
        print_list(&printer, "GONE QUIET", &digest->quiet);
        print_list(&printer, "DELIVERING AGAIN", &digest->back);
        print_list(&printer, "PROBLEMS WITH THE JOB (told once)", &digest->problems);
        /* Never wrapped, as a path may hold spaces. */
        fprintf(out, "\nReport: %s\n", text_shorten(&arena, digest->report_path, SIZE_MAX));
    }
    arena_free(&arena);
}
