/* Misses in the report: what failed, after which change, and what would have caught it. */
#include "analyze/test_selection/misses.h"
#include "base/inert.h"
#include "base/member.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_FINDINGS = 20,
    MOST_LISTED = 500,
    MOST_CITED = 10
};

/* A range where the test last ran some commits earlier. NULL if the run names no commit. */
static const char *commits_of(struct arena *arena, const struct miss *miss)
{
    const char *since = miss->failure->last_good_commit;

    if (!miss->run->commit)
        return NULL;
    if (!since || text_equal(since, miss->run->commit))
        return phrase_hash(arena, miss->run->commit);
    return arena_printf(arena, "%s..%s", phrase_hash(arena, since),
                        phrase_hash(arena, miss->run->commit));
}

static const char *where_it_failed(struct arena *arena, const struct miss *miss)
{
    return text_or(commits_of(arena, miss), arena_printf(arena, "run %s", miss->run->place.id));
}

static struct strings tests_of(struct arena *arena, const struct hole *hole)
{
    struct strings ids = { 0 };
    struct map seen = { 0 };

    for (size_t i = 0; i < hole->misses.count; i++) {
        if (map_add(arena, &seen, hole->misses.items[i].failure->test->id))
            strings_add(arena, &ids, hole->misses.items[i].failure->test->id);
    }
    return ids;
}

static void add_miss(json_t *entry, const struct miss *miss)
{
    json_t *changed = member_add_array(entry, "changed_files");

    member_set_text(entry, "test", miss->failure->test->id);
    member_set_text(entry, "file",
                    miss->failure->file->is_mapped ? miss->failure->file->path : NULL);
    member_set_text(entry, "run", miss->run->place.id);
    member_set_text(entry, "commit", miss->run->commit);
    member_set_text(entry, "last_good_commit", miss->failure->last_good_commit);
    member_set_flag(entry, "confirmed", miss->failure->is_confirmed);
    for (size_t i = 0; i < miss->run->changed.count && i < MOST_CITED; i++)
        json_array_append_new(changed, value_from_text(miss->run->changed.items[i]));
}

static void add_data(json_t *entry, const struct hole *hole, const struct patch *patch)
{
    member_set_text(entry, "project", hole->suite->project);
    member_set_text(entry, "basis", hole->is_recorded ? "recorded" : "replay");
    member_set_text(entry, "changed_file", hole->changed_file);
    member_set_integer(entry, "escapes", hole->escapes);
    member_set_text(entry, "when", patch->when);
    member_set_text(entry, "run", patch->run);
    member_set_real(entry, "added_selection_rate", rate_share(patch->added));
    json_t *failures = member_add_array(entry, "failures");

    for (size_t i = 0; i < hole->misses.count; i++)
        add_miss(array_add_object(failures), &hole->misses.items[i]);
}

static const char *yaml_quote(struct arena *arena, const char *text)
{
    struct buf quoted = { 0 };

    /* Single quotes keep a pattern's backslashes readable, but can escape nothing. */
    if (strstr(text, "##") || !text_equal(text_shorten(arena, text, SIZE_MAX), text))
        return inert_quote(arena, text);
    for (const char *c = text; *c; c++)
        buf_add(&quoted, *c == '\'' ? "''" : c, *c == '\'' ? 2 : 1);
    return arena_printf(arena, "'%s'", buf_finish(&quoted, arena));
}

static void prescribe(struct arena *arena, struct finding *finding, const struct hole *hole,
                      const struct patch *patch)
{
    if (!hole->is_open) {
        finding->fix = "The rule in debrief.yml would select these tests. Have your targeted runs "
                       "take theirs from 'debrief check tests'.";
    } else if (!patch->when) {
        finding->fix = "Run these tests for such a change. To learn the rule that would, import "
                       "the results with --commit, in their repository.";
    } else {
        finding->fix =
            arena_printf(arena,
                         "Selecting them would have added %s to the %s that the full runs had. "
                         "Add this to test_selection.also in debrief.yml:",
                         phrase_count(arena, patch->added.hits, "test"),
                         phrase_number(arena, patch->added.total));
        finding->snippet =
            arena_printf(arena, "- when: %s\n  run: %s", yaml_quote(arena, patch->when),
                         yaml_quote(arena, patch->run));
    }
}

static const char *summarise(struct arena *arena, const struct hole *hole,
                             const struct strings *tests)
{
    const struct miss *latest = &hole->misses.items[hole->misses.count - 1];
    struct buf text = { 0 };

    buf_printf(&text, "%s failed in a full run, last at %s", phrase_list(arena, tests, 3),
               where_it_failed(arena, latest));
    if (latest->run->changed.count > 0)
        buf_printf(&text, ", which changed %s", phrase_list(arena, &latest->run->changed, 3));
    if (hole->escapes == 0)
        buf_puts(&text, ". Another selected test failed too, so the change was caught.");
    else
        buf_printf(&text, ". That %s %s through.", hole->is_recorded ? "let" : "would have let",
                   phrase_count(arena, hole->escapes, "broken change"));
    return buf_finish(&text, arena);
}

static void cite(struct analysis *analysis, struct finding *finding, const struct hole *hole)
{
    struct arena *arena = analysis->arena;

    for (size_t i = hole->misses.count; i-- > 0 && finding->evidence.count < MOST_CITED;) {
        const struct miss *miss = &hole->misses.items[i];

        analysis_cite(
            analysis, finding, &miss->run->place,
            arena_printf(arena, "the full run in which %s failed", miss->failure->test->id));
        if (miss->targeted)
            analysis_cite(analysis, finding, &miss->targeted->place,
                          "the targeted run, without it");
    }
}

static bool is_confirmed(const struct hole *hole)
{
    for (size_t i = 0; i < hole->misses.count; i++) {
        if (hole->misses.items[i].failure->is_confirmed)
            return true;
    }
    return false;
}

static void report(struct analysis *analysis, const struct hole *hole, const struct patch *patch)
{
    struct arena *arena = analysis->arena;
    const struct strings tests = tests_of(arena, hole);
    const char *what =
        tests.count == 1 ? tests.items[0] : phrase_count(arena, (int64_t)tests.count, "test");
    const char *after = hole->changed_file ? arena_printf(arena, "after a change to %s",
                                                          path_base(hole->changed_file))
                                           : "in the full run";
    struct finding *finding =
        analysis_add_finding(analysis, "test-selection-miss", hole->suite->project, hole->key);

    finding->severity = hole->escapes > 0 ? SEVERITY_WARNING : SEVERITY_INFO;
    finding->is_resolved = !hole->is_open;
    finding->is_suspected = !is_confirmed(hole);
    finding->p = finding->is_suspected ? 1 : 0; /* or each new flake would alert */
    finding->weight = (double)hole->escapes;
    finding->subject = tests.count == 1 ? what : text_or(hole->changed_file, what);
    finding->title = analysis_name(
        analysis, hole->suite->project,
        arena_printf(arena, "%s %s, which failed %s",
                     hole->is_recorded ? "Targeted runs left out" : "The rule would leave out",
                     what, after));
    finding->summary = summarise(arena, hole, &tests);
    if (finding->is_suspected)
        finding->caveat = "No second full run shows the failure, so it may have been a flake.";
    prescribe(arena, finding, hole, patch);
    add_data(finding->data, hole, patch);
    cite(analysis, finding, hole);
}

static void add_row(struct arena *arena, struct table *table, const struct hole *hole,
                    const struct patch *patch)
{
    const struct strings tests = tests_of(arena, hole);

    table_add(arena, table, hole->changed_file ? path_base(hole->changed_file) : NULL);
    table_add(arena, table, phrase_list(arena, &tests, 1));
    table_add(arena, table, where_it_failed(arena, &hole->misses.items[hole->misses.count - 1]));
    table_add(arena, table, hole->is_recorded ? "recorded" : "replayed");
    table_add(arena, table, phrase_number(arena, hole->escapes));
    table_add(arena, table, patch->when ? phrase_number(arena, patch->added.hits) : NULL);
}

void holes_report(struct analysis *analysis, const struct holes *holes, struct section *section,
                  json_t *metrics)
{
    struct arena *arena = analysis->arena;
    struct table *table =
        section_add_table(arena, section, "Misses",
                          "Changed file|Tests|Last at|Basis|>Changes let through|>Tests to add");
    json_t *list = member_add_array(metrics, "misses");

    for (size_t i = 0; i < holes->all.count && i < MOST_LISTED; i++) {
        const struct hole *hole = holes->all.items[i];
        const struct patch patch = hole_patch(arena, hole);

        add_row(arena, table, hole, &patch);
        add_data(array_add_object(list), hole, &patch);
        if (i < MOST_FINDINGS)
            report(analysis, hole, &patch);
    }
}
