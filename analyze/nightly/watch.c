/* The course of a night, and the index page that is made from the record of all nights. */
#include "analyze/nightly/watch.h"

#include "analyze/analyze.h"
#include "base/member.h"
#include "base/path.h"
#include "base/phrase.h"
#include "model/dataset.h"

/* A problem that has been away for this long is news again. */
#define PROBLEM_MEMORY_MS (7 * DAY_MS)

enum {
    MOST_PROJECTS_NAMED = 3,
    MOST_NIGHTS_DRAWN = 366
};

static int describe_job(struct watch *watch, struct error *err)
{
    struct arena *arena = watch->arena;
    struct digest *digest = &watch->digest;
    struct strings projects = { 0 };
    struct nights nights = { 0 };

    if (nights_load(watch->db, arena, watch->scope, &nights, err) < 0 ||
        analyze_projects(watch->db, arena, &projects, err) < 0)
        return -1;
    digest->date = timestamp_date(arena, watch->settings->now_ms, ZONE_LOCAL);
    digest->is_first = nights.count == 0;
    if (*watch->scope)
        digest->project = watch->scope;
    else if (projects.count > 0)
        digest->project = phrase_list(arena, &projects, MOST_PROJECTS_NAMED);
    else
        digest->project = path_base(watch->settings->top);
    return 0;
}

int watch_begin(struct watch *watch, sqlite3 *db, const struct settings *settings,
                struct results *results, struct error *err)
{
    struct arena *arena = &results->arena;
    const char *scope = settings->narrows_to_project ? settings->project : "";

    *watch = (struct watch){
        db, settings, results, arena, scope, { "finding" }, { "source" }, { "problem" },
    };
    watch->analysis = (struct analysis){ .db = db, .settings = settings, .arena = arena };
    if (notices_load(db, arena, scope, &watch->findings, err) < 0 ||
        notices_load(db, arena, scope, &watch->sources, err) < 0 ||
        notices_load(db, arena, scope, &watch->problems, err) < 0 || describe_job(watch, err) < 0)
        return error_wrap(err, "cannot read what earlier nights told");
    watch_findings(watch);
    watch_sources(watch);
    if (*watch->failure.message)
        return error_set(err, "cannot tell what is new: %s", watch->failure.message);
    return 0;
}

void watch_add_problem(struct watch *watch, const char *key, const char *text)
{
    struct notice *notice = notices_get(watch->arena, &watch->problems, key);

    if (notice->state != NOTICE_OPEN)
        strings_add(watch->arena, &watch->digest.problems, text);
    notice->state = NOTICE_OPEN;
    notice->seen_ms = watch->settings->now_ms;
}

int watch_record_night(struct watch *watch, struct error *err)
{
    const struct results *results = watch->results;
    const int64_t errors = (int64_t)results_count_open(results, SEVERITY_ERROR);
    json_t *figures = json_object();

    for (size_t i = 0; i < results->figures.count; i++)
        member_set_text(figures, results->figures.items[i].label, results->figures.items[i].value);
    const struct night night = {
        .date = watch->digest.date,
        .errors = errors,
        .warnings = (int64_t)results_count_open(results, SEVERITY_WARNING) - errors,
        .news = digest_headline(watch->arena, &watch->digest),
        .figures = value_canonical(watch->arena, figures),
    };

    json_decref(figures);
    return nights_save(watch->db, watch->scope, &night, err) < 0
               ? error_wrap(err, "cannot remember the night")
               : 0;
}

int watch_commit(struct watch *watch, struct error *err)
{
    sqlite3 *db = watch->db;
    struct error ignored;

    for (size_t i = 0; i < watch->problems.all.count; i++) {
        if (watch->problems.all.items[i]->seen_ms < watch->settings->now_ms - PROBLEM_MEMORY_MS)
            watch->problems.all.items[i]->state = NOTICE_FORGOTTEN;
    }
    if (sql_execute(db, "BEGIN IMMEDIATE", err) == 0 &&
        notices_save(db, watch->scope, &watch->findings, err) == 0 &&
        notices_save(db, watch->scope, &watch->sources, err) == 0 &&
        notices_save(db, watch->scope, &watch->problems, err) == 0 &&
        sql_execute(db, "COMMIT", err) == 0)
        return 0;
    sql_execute(db, "ROLLBACK", &ignored);
    return error_wrap(err, "cannot remember what was told");
}

static void add_trend(struct arena *arena, struct section *section, const struct nights *nights)
{
    const size_t first = nights->count > MOST_NIGHTS_DRAWN ? nights->count - MOST_NIGHTS_DRAWN : 0;
    struct chart *chart = section_add_chart(arena, section, CHART_PLOT, "Open findings by night");
    struct chart_series *errors = chart_add_series(arena, chart, "errors", MARK_COLUMNS, TONE_BAD);
    struct chart_series *warnings =
        chart_add_series(arena, chart, "warnings", MARK_COLUMNS, TONE_WARNING);
    int64_t troubled = 0;

    for (size_t i = first; i < nights->count; i++) {
        const struct night *night = &nights->items[i];
        const int64_t midnight = timestamp_parse(night->date, ZONE_UTC);
        const int64_t day =
            (midnight - timestamp_parse(nights->items[first].date, ZONE_UTC)) / DAY_MS;
        const char *tooltip = arena_printf(arena, "%s: %s, %s", night->date,
                                           phrase_count(arena, night->errors, "error"),
                                           phrase_count(arena, night->warnings, "warning"));

        chart_add_point(arena, errors, (double)day, (double)night->errors)->tooltip = tooltip;
        chart_add_point(arena, warnings, (double)day, (double)night->warnings)->tooltip = tooltip;
        *ARRAY_PUSH(arena, &chart->labels) =
            (struct chart_label){ (double)day, timestamp_month_day(arena, midnight, ZONE_UTC) };
        troubled += night->errors + night->warnings > 0;
    }
    section->conclusion = arena_printf(
        arena, "An error or a warning was open on %s of %s.", phrase_number(arena, troubled),
        phrase_count(arena, (int64_t)(nights->count - first), "night"));
    chart->description = section->conclusion;
}

static void add_nights(struct results *index, const struct nights *nights,
                       const struct map *reports)
{
    struct arena *arena = &index->arena;
    struct section *section = results_add_section(index, "nights", "Nights");
    struct dataset *table = dataset_new(arena, NULL);

    section->conclusion = "Each date leads to its report, for as long as that is kept.";
    dataset_show(table, section, NULL);
    for (size_t i = nights->count; i-- > 0;) {
        const struct night *night = &nights->items[i];
        struct row *row = dataset_add_row(table);
        json_t *figures = json_loads(night->figures, 0, NULL);

        row_text(row, NULL, "Night", night->date);
        row_link(row, map_get(reports, night->date));
        row_count(row, NULL, "Errors", night->errors);
        row_tone(row, night->errors > 0 ? TONE_BAD : TONE_PLAIN);
        row_count(row, NULL, "Warnings", night->warnings);
        row_tone(row, night->warnings > 0 ? TONE_WARNING : TONE_PLAIN);
        for (size_t j = 0; j < index->figures.count; j++) {
            const char *label = index->figures.items[j].label;
            const char *value = json_string_value(json_object_get(figures, label));

            row_figure(row, label, arena_strdup(arena, value));
        }
        row_text(row, NULL, "Digest", night->news);
        json_decref(figures);
    }
}

int watch_make_index(const struct watch *watch, const struct map *reports, struct results *index,
                     struct error *err)
{
    const struct results *tonight = watch->results;
    struct arena *arena = &index->arena;
    struct nights nights = { 0 };

    if (nights_load(watch->db, arena, watch->scope, &nights, err) < 0)
        return error_wrap(err, "cannot read the earlier nights");
    index->title = "Nightly debriefs";
    index->scope = tonight->scope;
    index->verdict = tonight->verdict;
    index->verdict_tone = tonight->verdict_tone;
    for (size_t i = 0; i < tonight->figures.count; i++)
        *ARRAY_PUSH(arena, &index->figures) = tonight->figures.items[i];
    add_trend(arena, results_add_section(index, "trend", "Trend"), &nights);
    add_nights(index, &nights, reports);
    return 0;
}
