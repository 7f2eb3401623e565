/* The job summary of GitHub Actions. It shows no SVG, so its charts are Mermaid or text. */
#include <sys/stat.h>

#include "report/chart/canvas.h"
#include "report/markdown/writer.h"

enum {
    /* GitHub drops a summary of over 1 MiB whole. The step may still want to add a link. */
    SUMMARY_BYTES = 1024 * 1024 - 4096,
    MOST_BARS = 20,
    BAR_CELLS = 30,
    NAME_CHARACTERS = 32,
    VALUE_CHARACTERS = 60
};

#define CUT_NOTE "> [!NOTE]\n> Some parts are left out, to stay within GitHub's size limit.\n\n"
#define FOOTER "<sub>Written by debrief " DEBRIEF_VERSION ". The full report has more.</sub>\n"

/* Fills in the glyph of each cell that is not blank, and gives the entries of the legend. */
static struct strings lay_bars(struct arena *arena, const struct rows *rows,
                               const char *cells[][BAR_CELLS])
{
    static const char *const glyphs[] = { "█", "░", "▓", "▒", "▄", "▀" };
    const struct chart_series *series = NULL;
    const char *glyph = NULL;
    struct strings legend = { 0 };

    for (size_t i = 0; i < rows->stretches.count; i++) {
        const struct stretch *stretch = &rows->stretches.items[i];

        if (stretch->series->mark == MARK_POINTS || stretch->to <= stretch->from)
            continue;
        glyph = stretch->series == series ? glyph : glyphs[0];
        if (stretch->series != series && stretch->series->name) {
            const char *name = text_shorten(arena, stretch->series->name, NAME_CHARACTERS);

            glyph = glyphs[legend.count % COUNT_OF(glyphs)];
            strings_add(arena, &legend, arena_printf(arena, "%s %s", glyph, name));
        }
        series = stretch->series;
        /* What is there at all takes a cell. */
        const double first = fmin(round(stretch->from / rows->longest * BAR_CELLS), BAR_CELLS - 1);
        const double end = fmax(round(stretch->to / rows->longest * BAR_CELLS), first + 1);

        for (size_t cell = (size_t)first; cell < (size_t)end; cell++)
            cells[stretch->row][cell] = glyph;
    }
    return legend;
}

/* In block characters, since Mermaid has no place for a text at a bar's end. */
static void add_bars(const struct writer *writer, const struct chart *chart)
{
    struct arena *arena = writer->arena;
    const struct rows rows = rows_make(arena, chart, MOST_BARS);
    const int64_t left_out = (int64_t)(chart->labels.count - rows.count);
    const char *cells[MOST_BARS][BAR_CELLS] = { 0 };
    const struct strings legend = lay_bars(arena, &rows, cells);
    struct strings lines = { 0 };
    int64_t name_columns = 0;

    for (size_t row = 0; row < rows.count; row++) {
        const char *name = text_or(chart->labels.items[row].text, "");

        strings_add(arena, &lines, text_shorten(arena, name, NAME_CHARACTERS));
        name_columns = larger(name_columns, (int64_t)measure_width(lines.items[row]));
    }
    for (size_t row = 0; row < rows.count; row++) {
        const int padding = (int)name_columns - (int)measure_width(lines.items[row]);
        const char *value = rows_value(arena, chart, &rows, row);
        struct buf line = { 0 };

        buf_printf(&line, "%s%*s │", lines.items[row], padding, "");
        for (size_t i = 0; i < BAR_CELLS; i++)
            buf_puts(&line, text_or(cells[row][i], " "));
        buf_printf(&line, " %s", text_shorten(arena, value, VALUE_CHARACTERS));
        lines.items[row] = buf_finish(&line, arena);
    }
    if (left_out > 0)
        strings_add(arena, &lines,
                    arena_printf(arena, "and %s", phrase_count(arena, left_out, "more row")));
    if (legend.count > 0)
        strings_add(arena, &lines,
                    arena_printf(arena, "\n%s", strings_join(arena, &legend, "   ")));
    markdown_add_block(writer->out, arena, &lines);
}

static void add_chart(const struct writer *writer, const struct chart *chart)
{
    writer_add_block(writer, "**", chart->title, "**");
    if (chart->kind == CHART_PLOT) {
        mermaid_add_plot(writer, chart);
        writer_add_block(writer, "", chart->description, "");
    } else {
        add_bars(writer, chart);
    }
}

/* Every part gets room for its brief form before any gets room for its full one. */
struct part {
    const char *brief;
    const char *full;
    const char *kept;
};

/* Parts in the order in which they are read. The writer fills the next one. */
struct draft {
    struct writer writer;
    ARRAY(struct part) parts;
};

/* Without a brief form, it is all or nothing. */
static void end_part(struct draft *draft, const char *brief)
{
    const char *full = buf_finish(draft->writer.out, draft->writer.arena);

    *ARRAY_PUSH(draft->writer.arena, &draft->parts) =
        (struct part){ text_or(brief, full), full, "" };
}

/* With its first chart that has not been shown with the first finding. */
static void add_section(struct draft *draft, const struct section *section)
{
    const struct writer *writer = &draft->writer;
    const struct chart *chart = NULL;

    for (size_t i = 0; !chart && i < section->blocks.count; i++) {
        if (section->blocks.items[i].chart != writer->report->outline.lead_chart)
            chart = section->blocks.items[i].chart;
    }
    if (!section->conclusion && !chart)
        return;
    writer_add_block(writer, "## ", section->title, "");
    writer_add_block(writer, "", section->conclusion, "");
    const char *brief = arena_strdup(writer->arena, buf_text(writer->out));

    if (chart)
        add_chart(writer, chart);
    end_part(draft, brief);
}

static void add_new_failures(const struct writer *writer, const struct results *results)
{
    size_t shown = 0;

    for (size_t i = 0; i < results->findings.count && shown < OPEN_FINDINGS; i++) {
        const struct finding *finding = results->findings.items[i];

        if (finding->rule->is_failure && finding->is_new && finding_needs_action(finding)) {
            writer_add_block(writer, "**New failure:** ", finding->title, "");
            shown++;
        }
    }
}

static void add_parts(struct draft *draft, const struct report *report)
{
    const struct writer *writer = &draft->writer;

    writer_add_opening(writer);
    add_new_failures(writer, report->results);
    end_part(draft, NULL);
    writer_add_figures(writer);
    buf_puts(writer->out, report->outline.findings.count > 0 ? "## Findings\n\n" : "");
    end_part(draft, NULL);
    for (size_t rank = 0; rank < report->outline.findings.count; rank++) {
        writer_add_block(writer, "### ", writer_heading(writer, rank), "");
        const char *heading = buf_finish(writer->out, writer->arena);

        writer_add_finding(writer, rank);
        end_part(draft, heading);
    }
    writer_add_block(writer, "", report->outline.cut_findings, "");
    end_part(draft, NULL);
    for (size_t i = 0; i < report->outline.sections.count; i++)
        add_section(draft, &report->outline.sections.items[i]);
    writer_add_gaps(writer);
    end_part(draft, "");
}

/* One huge part does not cost those after it their place. */
static void keep_if_it_fits(struct part *part, const char *form, size_t *room)
{
    const size_t available = *room + strlen(part->kept);

    if (strlen(form) <= available) {
        *room = available - strlen(form);
        part->kept = form;
    }
}

static void add_summary(struct buf *out, const struct report *report, size_t room)
{
    struct buf next = { 0 };
    struct draft draft = { { &next, report->arena, report, add_chart, .is_autolinked = true } };
    bool is_whole = true;

    if (room < strlen(CUT_NOTE FOOTER))
        return;
    room -= strlen(CUT_NOTE FOOTER);
    add_parts(&draft, report);
    for (size_t i = 0; i < draft.parts.count; i++)
        keep_if_it_fits(&draft.parts.items[i], draft.parts.items[i].brief, &room);
    for (size_t i = 0; i < draft.parts.count; i++) {
        struct part *part = &draft.parts.items[i];

        keep_if_it_fits(part, part->full, &room);
        is_whole = is_whole && part->kept == part->full;
        buf_puts(out, part->kept);
    }
    buf_puts(out, is_whole ? FOOTER : CUT_NOTE FOOTER);
}

void format_github_summary(struct buf *out, const struct report *report)
{
    add_summary(out, report, SUMMARY_BYTES);
}

int summary_append(const struct report *report, const char *path, struct error *err)
{
    struct stat status;
    struct buf text = { 0 };
    const size_t size = stat(path, &status) == 0 ? (size_t)status.st_size : 0;
    const char *separator = size > 0 ? "\n\n" : "";

    add_summary(&text, report, SUMMARY_BYTES - at_most(size + strlen(separator), SUMMARY_BYTES));
    const char *summary = buf_finish(&text, report->arena);

    if (!*summary)
        return 0;
    FILE *file = fopen(path, "a");
    const bool is_written = file && fprintf(file, "%s%s", separator, summary) >= 0;

    if (!file || fclose(file) != 0 || !is_written)
        return error_system(err, "cannot add the job summary to '%s'", path);
    return 0;
}
