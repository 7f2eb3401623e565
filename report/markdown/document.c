/* report.md: what index.html says, for reading on GitHub. */
#include "base/phrase.h"
#include "report/format.h"
#include "report/markdown/chart_files.h"
#include "report/markdown/escape.h"
#include "report/markdown/writer.h"
#include "report/ownership.h"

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

    writer_add_block(writer, "### ", table->title, "");
    add_rows(writer, table, 0, open);
    if (shown > open) {
        writer_open_fold(writer, phrase_count(writer->arena, (int64_t)(shown - open), "more row"));
        add_rows(writer, table, open, shown);
        writer_close_fold(writer);
    }
    writer_add_block(writer, "", outline_cut_rows(writer->arena, table), "");
}

static void add_list(const struct writer *writer, const struct block *block)
{
    writer_add_block(writer, "### ", block->text, "");
    for (size_t i = 0; i < block->items.count; i++)
        buf_printf(writer->out, "- %s\n", markdown_text(writer->arena, block->items.items[i]));
    buf_putc(writer->out, '\n');
}

static void add_section(const struct writer *writer, const struct section *section)
{
    writer_add_block(writer, "## ", section->title, "");
    writer_add_block(writer, "", section->conclusion, "");
    for (size_t i = 0; i < section->blocks.count; i++) {
        const struct block *block = &section->blocks.items[i];

        switch (block->kind) {
        case BLOCK_PARAGRAPH:
            writer_add_block(writer, "", block->text, "");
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

static void add_findings(const struct writer *writer, const struct results *results)
{
    if (results->findings.count > 0)
        buf_puts(writer->out, "## Findings\n\n");
    for (size_t rank = 0; rank < writer->report->outline.findings.count; rank++)
        writer_add_finding(writer, rank, rank == 0 ? outline_lead_chart(results) : NULL);
    writer_add_block(writer, "", writer->report->outline.cut_findings, "");
}

void format_markdown(struct buf *out, const struct report *report)
{
    const struct writer writer = { out, report->arena, report, add_chart };
    const struct results *results = report->results;

    writer_add_opening(&writer);
    writer_add_figures(&writer);
    writer_add_block(&writer, "> [!NOTE]\n> ", gallery_note(report->arena, &report->gallery), "");
    if (!results->is_document)
        add_findings(&writer, results);
    for (size_t i = 0; i < report->outline.sections.count; i++)
        add_section(&writer, &report->outline.sections.items[i]);
    if (!results->is_document)
        writer_add_gaps(&writer);
    ownership_sign_markdown(out, report->arena);
}
