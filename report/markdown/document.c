/* report.md: what index.html says, for reading on GitHub, and short enough to be read. */
#include "report/markdown/writer.h"
#include "report/ownership.h"

enum {
    MOST_WORDS = 2950 /* which leaves room for the signature */
};

/* How much is written. The first of these that fits is taken. */
static const struct length {
    size_t findings;
    size_t rows; /* of a table or a list */
    bool has_blocks;
} lengths[] = {
    { MOST_FINDINGS, MOST_ROWS, true },
    { 20, OPEN_ROWS, true },
    { 10, 5, true },
    { 10, 0, true },
    { 10, 0, false },
    { OPEN_FINDINGS, 0, false },
    { 1, 0, false },
    { 0, 0, false },
};

static void add_chart(const struct writer *writer, const struct chart *chart)
{
    const struct drawing *drawing = gallery_find(&writer->report->gallery, chart);

    if (drawing) {
        buf_printf(writer->out, "![%s](" CHARTS_FOLDER "/%s)\n\n",
                   markdown_text(writer->arena, gallery_alternative(chart)), drawing->file_name);
    } else if (chart->description) {
        writer_add_block(writer, "**", chart->title, "**");
        writer_add_block(writer, "", chart->description, "");
    }
}

static void add_rows(const struct writer *writer, const struct table *table, size_t first,
                     size_t end)
{
    const size_t width = table->columns.count;

    for (size_t i = 0; i < width; i++)
        buf_printf(writer->out, "| %s ",
                   markdown_text(writer->arena, table->columns.items[i].title));
    buf_puts(writer->out, "|\n");
    for (size_t i = 0; i < width; i++)
        buf_puts(writer->out, table->columns.items[i].is_numeric ? "| --: " : "| --- ");
    buf_puts(writer->out, "|\n");
    for (size_t i = first * width; i < end * width; i++) {
        const struct table_cell *cell = &table->cells.items[i];
        const bool stands_out =
            *cell->text && (cell->tone == TONE_BAD || cell->tone == TONE_WARNING);

        buf_printf(writer->out, stands_out ? "| **%s** %s" : "| %s %s",
                   markdown_text(writer->arena, cell->text), (i + 1) % width ? "" : "|\n");
    }
    buf_putc(writer->out, '\n');
}

static void tell_cut(const struct writer *writer, size_t shown, size_t count, const char *things)
{
    if (shown < count)
        buf_printf(writer->out, "The first %s %s are shown.\n\n",
                   phrase_of(writer->arena, (int64_t)shown, (int64_t)count), things);
}

static void add_table(const struct writer *writer, const struct table *table, size_t most_rows)
{
    const size_t shown = at_most(table_row_count(table), most_rows);
    const size_t open = outline_open_rows(shown);

    writer_add_block(writer, "### ", table->title, "");
    add_rows(writer, table, 0, open);
    if (shown > open) {
        writer_open_fold(writer, phrase_count(writer->arena, (int64_t)(shown - open), "more row"));
        add_rows(writer, table, open, shown);
        writer_close_fold(writer);
    }
    tell_cut(writer, shown, table_row_count(table), "rows");
}

static void add_list(const struct writer *writer, const struct block *block, size_t most_rows)
{
    const size_t shown = at_most(block->items.count, most_rows);

    writer_add_block(writer, "### ", block->text, "");
    for (size_t i = 0; i < shown; i++)
        buf_printf(writer->out, "- %s\n", markdown_text(writer->arena, block->items.items[i]));
    buf_putc(writer->out, '\n');
    tell_cut(writer, shown, block->items.count, "items");
}

static void add_section(const struct writer *writer, const struct section *section,
                        const struct length *length)
{
    writer_add_block(writer, "## ", section->title, "");
    writer_add_block(writer, "", section->conclusion, "");
    for (size_t i = 0; length->has_blocks && i < section->blocks.count; i++) {
        const struct block *block = &section->blocks.items[i];

        if (block->kind == BLOCK_PARAGRAPH)
            writer_add_block(writer, "", block->text, "");
        else if (block->kind == BLOCK_CHART)
            add_chart(writer, block->chart);
        else if (block->kind == BLOCK_LIST && length->rows > 0)
            add_list(writer, block, length->rows);
        else if (length->rows > 0)
            add_table(writer, block->table, length->rows);
    }
}

static void add_findings(const struct writer *writer, size_t most)
{
    const struct results *results = writer->report->results;
    const size_t shown = at_most(writer->report->outline.findings.count, most);

    if (results->findings.count > 0)
        buf_puts(writer->out, "## Findings\n\n");
    for (size_t rank = 0; rank < shown; rank++)
        writer_add_finding(writer, rank);
    if (shown < writer->report->outline.findings.count)
        tell_cut(writer, shown, results->findings.count, "findings");
    else
        writer_add_block(writer, "", writer->report->outline.cut_findings, "");
}

static const char *write_document(const struct report *report, const struct length *length)
{
    struct buf out = { 0 };
    const struct writer writer = { &out, report->arena, report, add_chart };
    const bool has_findings = !report->results->is_document;
    struct length leading = *length;

    /* The first section is the overview, so it keeps its tables longest. */
    if (length->findings >= OPEN_FINDINGS && length->rows < OPEN_ROWS)
        leading = (struct length){ .rows = OPEN_ROWS, .has_blocks = true };
    writer_add_opening(&writer);
    writer_add_figures(&writer);
    writer_add_block(&writer, "> [!NOTE]\n> ", gallery_note(report->arena, &report->gallery), "");
    if (length != lengths)
        buf_puts(&out, "This page is shortened. The HTML report and `findings.json` say more.\n\n");
    if (has_findings)
        add_findings(&writer, length->findings);
    for (size_t i = 0; i < report->outline.sections.count; i++)
        add_section(&writer, &report->outline.sections.items[i], i == 0 ? &leading : length);
    if (has_findings)
        writer_add_gaps(&writer);
    return buf_finish(&out, report->arena);
}

static size_t count_words(const char *text)
{
    size_t count = 0;

    for (text = text_skip_space(text); *text; count++)
        text = text_skip_space(text + strcspn(text, " \t\n"));
    return count;
}

void format_markdown(struct buf *out, const struct report *report)
{
    const char *text = write_document(report, &lengths[0]);

    for (size_t i = 1; i < COUNT_OF(lengths) && count_words(text) > MOST_WORDS; i++)
        text = write_document(report, &lengths[i]);
    buf_puts(out, text);
    ownership_sign_markdown(out, report->arena);
}
