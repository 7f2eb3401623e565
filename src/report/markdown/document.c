/* report.md: what index.html says, for reading on GitHub. */
#include "base/phrase.h"
#include "base/text.h"
#include "report/format.h"
#include "report/markdown/chart_files.h"
#include "report/markdown/escape.h"
#include "report/markup.h"

struct writer {
    struct buf *out;
    struct arena *arena;
    const struct report *report;
};

/* A block of text between markup of our own. Nothing without text. */
static void add_block(const struct writer *writer, const char *before, const char *text,
                      const char *after)
{
    if (text && *text)
        buf_printf(writer->out, "%s%s%s\n\n", before, markdown_text(writer->arena, text), after);
}

static void open_fold(const struct writer *writer, const char *summary)
{
    buf_puts(writer->out, "<details>\n");
    markup_element(writer->out, "summary", NULL, summary);
    buf_putc(writer->out, '\n');
}

static void close_fold(const struct writer *writer)
{
    buf_puts(writer->out, "</details>\n\n");
}

static void add_chart(const struct writer *writer, const struct chart *chart)
{
    const struct drawing *drawing = gallery_find(&writer->report->gallery, chart);

    if (drawing) {
        buf_printf(writer->out, "![%s](" CHARTS_FOLDER "/%s)\n\n",
                   markdown_text(writer->arena, gallery_alternative(chart)), drawing->file_name);
    } else if (chart->description) {
        add_block(writer, "**", chart->title, "**");
        add_block(writer, "", chart->description, "");
    }
}

static void add_cell(const struct writer *writer, const char *text, enum tone tone)
{
    const bool stands_out = text && *text && (tone == TONE_BAD || tone == TONE_WARNING);
    const char *emphasis = stands_out ? "**" : "";

    buf_printf(writer->out, "| %s%s%s ", emphasis, markdown_text(writer->arena, text), emphasis);
}

static void add_rows(const struct writer *writer, const struct table *table, size_t first,
                     size_t end)
{
    const size_t width = table->columns.count;

    for (size_t i = 0; i < width; i++)
        add_cell(writer, table->columns.items[i].title, TONE_PLAIN);
    buf_puts(writer->out, "|\n");
    for (size_t i = 0; i < width; i++)
        buf_puts(writer->out, table->columns.items[i].is_numeric ? "| --: " : "| --- ");
    buf_puts(writer->out, "|\n");
    for (size_t row = first; row < end; row++) {
        const struct table_cell *cells = &table->cells.items[row * width];

        for (size_t i = 0; i < width; i++)
            add_cell(writer, cells[i].text, cells[i].tone);
        buf_puts(writer->out, "|\n");
    }
    buf_putc(writer->out, '\n');
}

static void add_table(const struct writer *writer, const struct table *table)
{
    const size_t shown = at_most(table_row_count(table), MOST_ROWS);
    const size_t open = outline_open_rows(shown);

    add_block(writer, "### ", table->title, "");
    add_rows(writer, table, 0, open);
    if (shown > open) {
        open_fold(writer, phrase_count(writer->arena, (int64_t)(shown - open), "more row"));
        add_rows(writer, table, open, shown);
        close_fold(writer);
    }
    add_block(writer, "", outline_cut_rows(writer->arena, table), "");
}

static void add_list(const struct writer *writer, const struct block *block)
{
    add_block(writer, "### ", block->text, "");
    for (size_t i = 0; i < block->items.count; i++)
        buf_printf(writer->out, "- %s\n", markdown_text(writer->arena, block->items.items[i]));
    buf_putc(writer->out, '\n');
}

static void add_section(const struct writer *writer, const struct section *section)
{
    add_block(writer, "## ", section->title, "");
    add_block(writer, "", section->conclusion, "");
    for (size_t i = 0; i < section->blocks.count; i++) {
        const struct block *block = &section->blocks.items[i];

        switch (block->kind) {
        case BLOCK_PARAGRAPH:
            add_block(writer, "", block->text, "");
            break;
        case BLOCK_LIST:
            add_list(writer, block);
            break;
        case BLOCK_CHART:
            add_chart(writer, block->chart);
            break;
        case BLOCK_TABLE:
            add_table(writer, block->table);
            break;
        }
    }
}

static void add_places(const struct writer *writer, const struct evidence *places, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *place = markdown_code(writer->arena, outline_place(writer->arena, &places[i]));

        buf_printf(writer->out, "- %s%s%s\n", place, places[i].note ? ": " : "",
                   markdown_text(writer->arena, places[i].note));
    }
    buf_putc(writer->out, '\n');
}

static void add_evidence(const struct writer *writer, const struct finding *finding)
{
    const size_t open = at_most(finding->evidence.count, OPEN_EVIDENCE);
    const size_t folded = finding->evidence.count - open;

    if (open == 0)
        return;
    buf_puts(writer->out, "**Evidence:**\n\n");
    add_places(writer, finding->evidence.items, open);
    if (folded > 0) {
        open_fold(writer, phrase_count(writer->arena, (int64_t)folded, "more place"));
        add_places(writer, finding->evidence.items + open, folded);
        close_fold(writer);
    }
}

static void add_diagnosis(const struct writer *writer, const struct finding *finding,
                          const struct chart *chart)
{
    const struct strings snippet = outline_snippet_lines(writer->arena, finding->snippet);

    add_block(writer, "", finding->summary, "");
    if (chart)
        add_chart(writer, chart);
    add_block(writer, "**Cost:** ", finding->cost, "");
    add_block(writer, "**Likely cause:** ", finding->cause, "");
    add_block(writer, "**Fix:** ", finding->fix, "");
    if (snippet.count > 0)
        markdown_add_block(writer->out, writer->arena, &snippet);
    add_evidence(writer, finding);
    add_block(writer, "<sub>", outline_small_print(writer->arena, finding), "</sub>");
}

static void add_findings(const struct writer *writer, const struct results *results)
{
    if (results->findings.count > 0)
        buf_puts(writer->out, "## Findings\n\n");
    for (size_t rank = 0; rank < at_most(results->findings.count, MOST_FINDINGS); rank++) {
        const struct finding *finding = results->findings.items[rank];
        const char *standing = outline_standing(writer->arena, finding);
        const char *heading =
            arena_printf(writer->arena, "%s: %s", phrase_capitalised(writer->arena, standing),
                         text_or(finding->title, finding->rule));

        if (rank < OPEN_FINDINGS)
            add_block(writer, "### ", heading, "");
        else
            open_fold(writer, heading);
        add_diagnosis(writer, finding, rank == 0 ? outline_lead_chart(results) : NULL);
        if (rank >= OPEN_FINDINGS)
            close_fold(writer);
    }
    add_block(writer, "", outline_cut_findings(writer->arena, results), "");
}

static void add_figures(const struct writer *writer, const struct results *results)
{
    struct arena *arena = writer->arena;

    for (size_t i = 0; i < results->figures.count; i++) {
        const struct key_figure *figure = &results->figures.items[i];

        buf_printf(writer->out, "- %s: **%s**", markdown_text(arena, figure->label),
                   markdown_text(arena, figure->value));
        if (figure->detail)
            buf_printf(writer->out, " (%s)", markdown_text(arena, figure->detail));
        if (figure->comparison)
            buf_printf(writer->out, " · %s", markdown_text(arena, figure->comparison));
        buf_puts(writer->out, i + 1 < results->figures.count ? "\n" : "\n\n");
    }
}

static void add_gaps(const struct writer *writer, const struct results *results)
{
    if (results->gaps.count > 0)
        buf_puts(writer->out, "## " GAPS_TITLE "\n\n");
    for (size_t i = 0; i < results->gaps.count; i++) {
        const struct gap *gap = &results->gaps.items[i];

        buf_printf(writer->out, "- **%s:** %s\n", markdown_text(writer->arena, gap->analyzer),
                   markdown_text(writer->arena, gap->need));
    }
    if (results->gaps.count > 0)
        buf_putc(writer->out, '\n');
}

void format_markdown(struct buf *out, const struct report *report)
{
    const struct writer writer = { out, report->arena, report };
    const struct results *results = report->results;

    add_block(&writer, "# ", outline_title(results), "");
    add_block(&writer, "", outline_byline(report->arena, results), "");
    add_block(&writer, "> **", results->verdict, "**");
    add_figures(&writer, results);
    add_block(&writer, "> [!NOTE]\n> ", gallery_note(report->arena, &report->gallery), "");
    add_findings(&writer, results);
    for (size_t i = 0; i < report->outline.sections.count; i++)
        add_section(&writer, &report->outline.sections.items[i]);
    add_gaps(&writer, results);
    buf_puts(out, "<sub>Written by debrief " DEBRIEF_VERSION "</sub>\n");
}
