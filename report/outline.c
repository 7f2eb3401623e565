/* What is shown, folded and left out. */
#include "base/map.h"
#include "base/timestamp.h"
#include "report/format.h"

static bool has_points(const struct chart *chart)
{
    if (!chart || (chart->kind != CHART_PLOT && chart->labels.count == 0))
        return false;
    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];

        for (size_t j = 0; j < series->points.count; j++) {
            const struct chart_point *point = &series->points.items[j];

            if (outline_is_drawable(point->x) && outline_is_drawable(point->y))
                return true;
        }
    }
    return false;
}

/* NULL if no column is left. */
static const struct table *recorded_columns(struct arena *arena, const struct table *table)
{
    const size_t width = table->columns.count;
    struct table *kept = arena_alloc(arena, sizeof *kept);
    bool *is_recorded = arena_array(arena, width, sizeof *is_recorded);

    kept->title = table->title;
    for (size_t i = 0; i < table->cells.count; i++)
        is_recorded[i % width] |= !text_equal(table->cells.items[i].text, NOT_RECORDED);
    for (size_t i = 0; i < width; i++) {
        if (is_recorded[i])
            *ARRAY_PUSH(arena, &kept->columns) = table->columns.items[i];
    }
    for (size_t i = 0; i < table->cells.count; i++) {
        if (is_recorded[i % width])
            *ARRAY_PUSH(arena, &kept->cells) = table->cells.items[i];
    }
    return kept->columns.count > 0 ? kept : NULL;
}

static void add_section(struct arena *arena, struct outline *outline, const struct section *section)
{
    struct section kept = { section->name, section->title, section->conclusion };
    bool has_own_chart = false;

    for (size_t i = 0; i < section->blocks.count; i++) {
        const struct chart *chart = section->blocks.items[i].chart;

        has_own_chart = has_own_chart || (chart != outline->lead_chart && has_points(chart));
    }
    for (size_t i = 0; i < section->blocks.count; i++) {
        struct block block = section->blocks.items[i];

        if (block.table)
            block.table = recorded_columns(arena, block.table);
        if (!has_points(block.chart) || (block.chart == outline->lead_chart && has_own_chart))
            block.chart = NULL;
        if (block.table || block.chart || block.text || block.items.count > 0)
            *ARRAY_PUSH(arena, &kept.blocks) = block;
    }
    if (kept.conclusion || kept.blocks.count > 0)
        *ARRAY_PUSH(arena, &outline->sections) = kept;
}

/* In a long list, one rule must not crowd out the others. */
static void choose_findings(struct arena *arena, struct outline *outline,
                            const struct results *results)
{
    const size_t count = results->findings.count;
    struct map seen = { 0 };
    struct map cut = { 0 };
    struct strings rules = { 0 };

    for (size_t i = 0; i < count; i++) {
        const struct finding *finding = results->findings.items[i];
        const bool is_among_first = map_count(arena, &seen, finding->rule->id) <= MOST_OF_RULE;

        if (count <= MOST_FINDINGS || (is_among_first && outline->findings.count < MOST_FINDINGS))
            *ARRAY_PUSH(arena, &outline->findings) = finding;
        else if (map_count(arena, &cut, finding->rule->id) == 1)
            strings_add(arena, &rules, finding->rule->id);
    }
    for (size_t i = 0; i < at_most(outline->findings.count, OPEN_FINDINGS); i++)
        outline->open_findings += !finding_is_minor(outline->findings.items[i]);
    for (size_t i = 0; i < rules.count; i++) {
        const char *number = phrase_number(arena, *map_counter(arena, &cut, rules.items[i]));

        rules.items[i] = arena_printf(arena, "%s of %s", number, rules.items[i]);
    }
    if (rules.count > 0)
        outline->cut_findings =
            arena_printf(arena, "These are %s findings. Only findings.json has the others: %s.",
                         phrase_of(arena, (int64_t)outline->findings.count, (int64_t)count),
                         phrase_list(arena, &rules, rules.count));
}

struct outline outline_make(struct arena *arena, const struct results *results)
{
    struct outline outline = { .title = text_or(results->title, "Workflow report") };
    const char *made = timestamp_minute(arena, results->time_ms);

    outline.byline = results->scope ? arena_printf(arena, "%s · made %s", results->scope, made)
                                    : arena_printf(arena, "Made %s", made);
    outline.figures = results->by_project.count ? results->by_project.items : &results->figures;
    outline.figure_groups = results->by_project.count ? results->by_project.count : 1;
    choose_findings(arena, &outline, results);
    if (!results->is_document && outline.open_findings > 0 &&
        has_points(outline.findings.items[0]->chart))
        outline.lead_chart = outline.findings.items[0]->chart;
    for (size_t i = 0; i < results->sections.count; i++)
        add_section(arena, &outline, results->sections.items[i]);
    if (results->sources)
        add_section(arena, &outline, results->sources);
    return outline;
}

const char *outline_standing(struct arena *arena, const struct finding *finding)
{
    return arena_printf(
        arena, "%s%s%s%s%s", finding_is_minor(finding) ? "minor" : severity_name(finding->severity),
        finding->is_suspected ? ", suspected" : "", finding->is_resolved ? ", resolved" : "",
        finding->is_history ? ", history" : "", finding->accepted_reason ? ", accepted" : "");
}

const char *outline_date(struct arena *arena, const struct finding *finding)
{
    return finding->time_ms > 0 ? timestamp_date(arena, finding->time_ms, ZONE_LOCAL) : NULL;
}

const char *outline_small_print(struct arena *arena, const struct finding *finding)
{
    struct prose prose = { arena };

    if (finding->accepted_reason)
        prose_add(&prose, "Accepted until %s: “%s”.", finding->accepted_until,
                  finding->accepted_reason);
    if (finding->caveat)
        prose_add(&prose, "%s", finding->caveat);
    if (!text_equal(finding->first_seen, finding->last_seen))
        prose_add(&prose, "First reported on %s.", finding->first_seen);
    return prose_sentences(&prose);
}

const char *outline_place(struct arena *arena, const struct evidence *evidence)
{
    if (evidence->line <= 0)
        return evidence->file;
    return arena_printf(arena, "%s:%" PRId64, evidence->file, evidence->line);
}

struct strings outline_snippet_lines(struct arena *arena, const char *snippet)
{
    struct strings lines = { 0 };
    struct buf line = { 0 };

    for (const char *rest = text_or(snippet, ""); *rest;) {
        const size_t length = strcspn(rest, "\t\r\n");
        const char separator = rest[length];

        text_add_printable(&line, arena_strndup(arena, rest, length));
        rest += separator ? length + 1 : length;
        if (separator == '\t')
            buf_putc(&line, '\t'); /* a Makefile depends on them */
        if (separator == '\n' || !*rest)
            strings_add(arena, &lines, buf_finish(&line, arena));
    }
    return lines;
}
