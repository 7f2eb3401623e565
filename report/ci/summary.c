#include "report/ci/summary.h"

#include <sys/stat.h>

#include "base/text.h"
#include "report/ci/charts.h"

enum {
    /* GitHub drops a summary of over 1 MiB whole. The step may still want to add a link. */
    SUMMARY_BYTES = 1024 * 1024 - 4096
};

#define CUT_NOTE "> [!NOTE]\n> Some parts are left out, to stay within GitHub's size limit.\n\n"
#define FOOTER "<sub>Written by debrief " DEBRIEF_VERSION ". The full report has more.</sub>\n"

/* What gets room first. */
enum priority {
    PRIORITY_VERDICT,
    PRIORITY_FIGURES,
    PRIORITY_TOP_TITLES,
    PRIORITY_TOP_FINDINGS,
    PRIORITY_OTHER_TITLES,
    PRIORITY_CONCLUSIONS,
    PRIORITY_OTHER_FINDINGS,
    PRIORITY_GAPS,
    PRIORITY_CHARTS,
    PRIORITY_COUNT
};

struct part {
    const char *text;
    enum priority priority;
    bool replaces_previous; /* it is the fuller form of the part before it */
    bool is_kept;
};

/* Parts in the order in which they are read. The writer fills the next one. */
struct draft {
    struct writer writer;
    ARRAY(struct part) parts;
};

static struct part *end_part(struct draft *draft, enum priority priority)
{
    struct arena *arena = draft->writer.arena;
    struct part *part = ARRAY_PUSH(arena, &draft->parts);

    *part = (struct part){ buf_finish(draft->writer.out, arena), priority };
    return part;
}

static void add_chart(const struct writer *writer, const struct chart *chart)
{
    writer_add_block(writer, "**", chart->title, "**");
    if (chart->kind == CHART_PLOT) {
        mermaid_add_plot(writer, chart);
        writer_add_block(writer, "", chart->description, "");
    } else {
        text_bars_add(writer, chart);
    }
}

static void add_findings(struct draft *draft, const struct results *results)
{
    const struct writer *writer = &draft->writer;

    if (results->findings.count > 0)
        buf_puts(writer->out, "## Findings\n\n");
    end_part(draft, PRIORITY_TOP_TITLES);
    for (size_t rank = 0; rank < writer->report->outline.findings.count; rank++) {
        const bool is_top = rank < OPEN_FINDINGS;

        writer_add_block(writer, "### ", writer_heading(writer, rank), "");
        end_part(draft, is_top ? PRIORITY_TOP_TITLES : PRIORITY_OTHER_TITLES);
        writer_add_finding(writer, rank, NULL);
        end_part(draft, is_top ? PRIORITY_TOP_FINDINGS : PRIORITY_OTHER_FINDINGS)
            ->replaces_previous = true;
        if (rank == 0 && outline_lead_chart(results)) {
            writer_add_finding(writer, rank, outline_lead_chart(results));
            end_part(draft, PRIORITY_CHARTS)->replaces_previous = true;
        }
    }
    writer_add_block(writer, "", writer->report->outline.cut_findings, "");
    end_part(draft, PRIORITY_OTHER_TITLES);
}

/* The first that has not been shown with the first finding, or NULL. */
static const struct chart *chart_of(const struct section *section, const struct results *results)
{
    for (size_t i = 0; i < section->blocks.count; i++) {
        const struct block *block = &section->blocks.items[i];

        if (block->kind == BLOCK_CHART && block->chart != outline_lead_chart(results))
            return block->chart;
    }
    return NULL;
}

static void add_section(struct draft *draft, const struct section *section)
{
    const struct writer *writer = &draft->writer;
    const struct chart *chart = chart_of(section, writer->report->results);

    if (!section->conclusion && !chart)
        return;
    writer_add_block(writer, "## ", section->title, "");
    writer_add_block(writer, "", section->conclusion, "");
    end_part(draft, PRIORITY_CONCLUSIONS);
    if (chart) {
        add_chart(writer, chart);
        end_part(draft, PRIORITY_CHARTS);
    }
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
    writer_add_opening(&draft->writer);
    add_new_failures(&draft->writer, report->results);
    end_part(draft, PRIORITY_VERDICT);
    writer_add_figures(&draft->writer);
    end_part(draft, PRIORITY_FIGURES);
    add_findings(draft, report->results);
    for (size_t i = 0; i < report->outline.sections.count; i++)
        add_section(draft, &report->outline.sections.items[i]);
    writer_add_gaps(&draft->writer);
    end_part(draft, PRIORITY_GAPS);
}

static bool keep_if_it_fits(struct part *part, size_t *room)
{
    struct part *replaced = part->replaces_previous ? part - 1 : NULL;

    if (replaced && !replaced->is_kept)
        return false;
    const size_t available = *room + (replaced ? strlen(replaced->text) : 0);

    if (strlen(part->text) > available)
        return false;
    *room = available - strlen(part->text);
    part->is_kept = true;
    if (replaced)
        replaced->is_kept = false;
    return true;
}

/* Whether all was kept. One huge part does not cost those after it their place. */
static bool choose_parts(struct draft *draft, size_t room)
{
    bool is_whole = true;

    for (enum priority priority = 0; priority < PRIORITY_COUNT; priority++) {
        for (size_t i = 0; i < draft->parts.count; i++) {
            struct part *part = &draft->parts.items[i];

            if (part->priority == priority && !keep_if_it_fits(part, &room))
                is_whole = false;
        }
    }
    return is_whole;
}

static void add_summary(struct buf *out, const struct report *report, size_t room)
{
    const size_t ending = strlen(CUT_NOTE FOOTER);
    struct buf next = { 0 };
    struct draft draft = { { &next, report->arena, report, add_chart, .is_autolinked = true } };

    if (room < ending)
        return;
    add_parts(&draft, report);
    const bool is_whole = choose_parts(&draft, room - ending);

    for (size_t i = 0; i < draft.parts.count; i++) {
        if (draft.parts.items[i].is_kept)
            buf_puts(out, draft.parts.items[i].text);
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
