/* Misses in groups: what failed, after which change, and what would have caught it. */
#include "analyze/policy/path_kinds.h"
#include "analyze/test_selection/test_selection.h"
#include "base/inert.h"
#include "base/map.h"
#include "base/member.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

enum {
    MOST_FILES_NAMED = 6, /* in a pattern; more are taken by their folder */
    MOST_CHANGES_COMPARED = 200,
    MOST_FINDINGS = 20,
    MOST_LISTED = 500,
    MOST_CITED = 10
};

/* Misses that one addition to the rule would catch. */
struct miss_group {
    const struct suite *suite;
    const char *key;
    const char *changed_file; /* NULL if the change is not known */
    bool is_recorded;
    bool is_open; /* for any of its misses, like the next two */
    bool is_confirmed;
    bool broke_trunk;
    int64_t escapes; /* runs of which nothing else was caught */
    ARRAY(struct miss) misses;
    struct miss latest;
    struct strings tests; /* each once */
    struct map test_set;
    struct strings test_files; /* those that are known */

    /* The entry of `also`; NULL if the change or the tests' files are not known. */
    const char *when;
    const char *run;
    struct rate added; /* tests, of all that the runs so far had */
};

/* A test file that changed runs anyway, so the cause is likelier to lie in other code. */
static const char *likeliest_cause(const struct suite *suite, const struct strings *changed,
                                   const struct test_file *file)
{
    struct arena scratch = { 0 };
    const char *likeliest = NULL;
    double best = -1;

    for (size_t i = 0; i < changed->count && i < MOST_CHANGES_COMPARED; i++) {
        const char *path = changed->items[i];
        const struct path_words words = path_words_of(&scratch, path);
        const bool is_code = !path_is_documentation(path) && !map_get(&suite->files.by_path, path);
        const double likeness = 2 * is_code + word_overlap(&words.name, &file->words.name) +
                                word_overlap(&words.folders, &file->words.folders);

        if (likeness > best) {
            best = likeness;
            likeliest = path;
        }
    }
    arena_free(&scratch);
    return likeliest;
}

void misses_add(struct misses *misses, const struct suite *suite, struct miss miss)
{
    struct arena *arena = suite->arena;
    const struct failure *failure = miss.failure;

    for (size_t i = 0; i < miss.suspects.count; i++) {
        const struct strings *paths = &miss.suspects.items[i].changed;

        for (size_t j = 0; j < paths->count && miss.changed.count < MOST_CHANGES_COMPARED; j++)
            strings_add_once(arena, &miss.changed, paths->items[j]);
    }
    if (miss.changed.count == 0)
        miss.changed = miss.run->changed;
    const char *changed = likeliest_cause(suite, &miss.changed, failure->file);
    const char *key = arena_printf(arena, "%s %s", miss.targeted ? "recorded" : "replayed",
                                   text_or(changed, miss.run->place.id));
    struct miss_group *group =
        map_record(arena, &misses->by_key, project_key(arena, suite->project, key), sizeof *group);

    if (!group->suite) {
        *group = (struct miss_group){ suite, key, changed, .is_recorded = miss.targeted != NULL };
        *ARRAY_PUSH(arena, &misses->groups) = group;
    }
    group->escapes += miss.has_escaped && miss.run != group->latest.run;
    group->broke_trunk |= miss.targeted && miss.has_escaped && miss.run->is_on_trunk;
    group->is_open |= miss.is_open;
    group->is_confirmed |= failure->is_confirmed;
    *ARRAY_PUSH(arena, &group->misses) = group->latest = miss;
    if (map_add(arena, &group->test_set, failure->test->id))
        strings_add(arena, &group->tests, failure->test->id);
    if (failure->file->is_mapped)
        strings_add_once(arena, &group->test_files, failure->file->path);
}

static int worst_first(const void *a, const void *b)
{
    const struct miss_group *left = *(const struct miss_group *const *)a;
    const struct miss_group *right = *(const struct miss_group *const *)b;
    int order = compare_integers(right->is_recorded, left->is_recorded);

    if (order == 0)
        order = compare_integers(right->escapes, left->escapes);
    if (order == 0)
        order = compare_integers((int64_t)right->misses.count, (int64_t)left->misses.count);
    if (order == 0)
        order = strcmp(left->key, right->key);
    return order ? order : strcmp(left->suite->project, right->suite->project);
}

/* With its final slash; "" if there is none. */
static const char *common_folder(struct arena *arena, const struct strings *paths)
{
    const char *first = paths->items[0];
    size_t length = strlen(first);

    for (size_t i = 0; i < paths->count; i++) {
        while (length > 0 &&
               (first[length - 1] != '/' || strncmp(first, paths->items[i], length) != 0))
            length--;
    }
    return arena_strndup(arena, first, length);
}

static const char *pattern_for(struct arena *arena, const struct strings *paths, const char *folder)
{
    struct strings names = { 0 };

    if (paths->count > MOST_FILES_NAMED)
        return arena_printf(arena, "^%s", pattern_quote(arena, folder));
    if (paths->count == 1)
        return arena_printf(arena, "^%s$", pattern_quote(arena, paths->items[0]));
    for (size_t i = 0; i < paths->count; i++)
        strings_add(arena, &names, pattern_quote(arena, paths->items[i] + strlen(folder)));
    return arena_printf(arena, "^%s(%s)$", pattern_quote(arena, folder),
                        strings_join(arena, &names, "|"));
}

static void find_addition(struct arena *arena, struct miss_group *group)
{
    const struct suite *suite = group->suite;
    const struct strings *paths = &group->test_files;
    const char *folder = common_folder(arena, paths);
    struct arena scratch = { 0 };

    group->when = arena_printf(arena, "^%s$", pattern_quote(arena, group->changed_file));
    group->run = pattern_for(arena, paths, folder);
    for (size_t i = 0; i < suite->runs.count; i++) {
        const struct suite_run *run = &suite->runs.items[i];

        if (!run->is_full || !run->is_shown || !run->knows_changes)
            continue;
        group->added.total += (int64_t)run->results.count;
        if (!strings_contain(&run->changed, group->changed_file))
            continue;
        const struct selection selection = selection_of(&scratch, &suite->files, &run->changed);

        for (size_t j = 0; j < run->results.count && !selection.all_because; j++) {
            const struct test_file *file = suite->files.items[run->results.items[j].file];
            const bool is_matched = paths->count > MOST_FILES_NAMED
                                        ? text_starts_with(file->path, folder)
                                        : strings_contain(paths, file->path);

            group->added.hits += is_matched && !selection.takes[file->index];
        }
        arena_free(&scratch);
    }
}

/* A range where the test last ran some commits earlier. */
static const char *where_it_failed(struct arena *arena, const struct miss *miss)
{
    const char *since = miss->failure->last_good_commit;
    const char *commit = miss->run->commit;

    if (!commit)
        return arena_printf(arena, "run %s", miss->run->place.id);
    if (!since || text_equal(since, commit))
        return phrase_hash(arena, commit);
    return arena_printf(arena, "%s..%s", phrase_hash(arena, since), phrase_hash(arena, commit));
}

static void add_miss(json_t *entry, const struct miss *miss)
{
    const struct failure *failure = miss->failure;
    const size_t cited = miss->changed.count < MOST_CITED ? miss->changed.count : MOST_CITED;
    json_t *suspects = member_add_array(entry, "suspects");

    member_set_texts(entry, "changed_files", &(struct strings){ miss->changed.items, cited });
    member_set_text(entry, "test", failure->test->id);
    member_set_text(entry, "file", failure->file->is_mapped ? failure->file->path : NULL);
    member_set_text(entry, "run", miss->run->place.id);
    member_set_text(entry, "commit", miss->run->commit);
    member_set_text(entry, "last_good_commit", failure->last_good_commit);
    member_set_flag(entry, "confirmed", failure->is_confirmed);
    for (size_t i = 0; i < miss->suspects.count; i++) {
        const struct merge *merge = &miss->suspects.items[i];
        json_t *suspect = array_add_object(suspects);

        member_set_text(suspect, "commit", merge->commit);
        member_set_text(suspect, "branch", merge->last->branch);
        member_set_integer(suspect, "pull_request",
                           text_to_integer(text_or(merge->last->pull_request, "")));
        member_set_text(suspect, "run", merge->targeted.items[0]->place.id);
    }
}

static void fill_row(struct row *row, const struct miss_group *group)
{
    row_text(row, "project", NULL, group->suite->project);
    row_text(row, "changed_file", "Changed file", group->changed_file);
    row_reword(row, group->changed_file ? path_base(group->changed_file) : NULL);
    row_text(row, NULL, "Tests", phrase_list(row->arena, &group->tests, 1));
    row_text(row, NULL, "Last at", where_it_failed(row->arena, &group->latest));
    row_text(row, "basis", "Basis", group->is_recorded ? "recorded" : "replay");
    row_reword(row, group->is_recorded ? "recorded" : "replayed");
    row_count(row, "escapes", "Changes let through", group->escapes);
    row_text(row, "when", NULL, group->when);
    row_text(row, "run", NULL, group->run);
    row_share(row, "added_selection_rate", NULL, rate_share(group->added));
    row_count(row, NULL, "Tests to add", group->when ? group->added.hits : UNKNOWN);
    json_t *failures = member_add_array(row->object, "failures");

    for (size_t i = 0; i < group->misses.count; i++)
        add_miss(array_add_object(failures), &group->misses.items[i]);
}

/* Single quotes keep a pattern's backslashes readable, but can escape nothing. */
static const char *yaml_quote(struct arena *arena, const char *text)
{
    if (strchr(text, '\'') || strstr(text, "##") ||
        !text_equal(text_shorten(arena, text, SIZE_MAX), text))
        return inert_quote(arena, text);
    return arena_printf(arena, "'%s'", text);
}

static void prescribe(struct arena *arena, struct finding *finding, const struct miss_group *group)
{
    if (!group->is_open) {
        finding->fix = "The rule in debrief.yml would select these tests. Have your targeted runs "
                       "take theirs from 'debrief check tests'.";
    } else if (!group->when) {
        finding->fix = "Run these tests for such a change. To learn the rule that would, import "
                       "the results with --commit, in their repository.";
    } else {
        finding->fix = "Add this to test_selection.also in debrief.yml:";
        /* Nothing is added where the rule cannot map the change, and so runs every test. */
        if (group->added.hits > 0)
            finding->fix = arena_printf(
                arena, "Selecting them would have added %s to the %s that the full runs had. %s",
                phrase_count(arena, group->added.hits, "test"),
                phrase_number(arena, group->added.total), finding->fix);
        finding->snippet =
            arena_printf(arena, "- when: %s\n  run: %s", yaml_quote(arena, group->when),
                         yaml_quote(arena, group->run));
    }
}

/* Reads "#12 (9fceb02) and cart (1a2b3c4)". */
static const char *name_suspects(struct arena *arena, const struct merges *suspects)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < suspects->count; i++) {
        const struct suite_run *run = suspects->items[i].last;
        const char *name = phrase_hash(arena, suspects->items[i].commit);

        if (run->pull_request)
            name = arena_printf(arena, "#%s (%s)", run->pull_request, name);
        else if (run->branch)
            name = arena_printf(arena, "%s (%s)", run->branch, name);
        strings_add(arena, &names, name);
    }
    return phrase_list(arena, &names, MOST_CITED);
}

static const char *summarise(struct arena *arena, const struct miss_group *group)
{
    const struct miss *latest = &group->latest;
    struct buf text = { 0 };

    buf_printf(&text, "%s failed in a full run, last at %s", phrase_list(arena, &group->tests, 3),
               where_it_failed(arena, latest));
    if (latest->suspects.count > 1)
        buf_printf(&text, ". The suspects are %s, each merged without that test",
                   name_suspects(arena, &latest->suspects));
    else if (latest->suspects.count == 1)
        buf_printf(&text, ". It was not run for %s, which changed %s",
                   name_suspects(arena, &latest->suspects),
                   phrase_list(arena, &latest->suspects.items->changed, 3));
    else if (latest->run->changed.count > 0)
        buf_printf(&text, ", which changed %s", phrase_list(arena, &latest->run->changed, 3));
    if (group->escapes == 0)
        buf_puts(&text, ". Another selected test failed too, so the change was caught.");
    else
        buf_printf(&text, ". That %s %s through.", group->is_recorded ? "let" : "would have let",
                   phrase_count(arena, group->escapes, "broken change"));
    return buf_finish(&text, arena);
}

static void cite(struct analysis *analysis, struct finding *finding, const struct miss_group *group)
{
    struct arena *arena = analysis->arena;

    for (size_t i = group->misses.count; i-- > 0 && finding->evidence.count < MOST_CITED;) {
        const struct miss *miss = &group->misses.items[i];

        analysis_cite(
            analysis, finding, &miss->run->place,
            arena_printf(arena, "the full run in which %s failed", miss->failure->test->id));
        if (miss->targeted)
            analysis_cite(analysis, finding, &miss->targeted->place,
                          "the targeted run, without it");
    }
}

static void report(struct analysis *analysis, const struct miss_group *group)
{
    struct arena *arena = analysis->arena;
    const struct strings tests = group->tests;
    const char *what =
        tests.count == 1 ? tests.items[0] : phrase_count(arena, (int64_t)tests.count, "test");
    const char *after = group->changed_file ? arena_printf(arena, "after a change to %s",
                                                           path_base(group->changed_file))
                                            : "in the full run";
    struct finding *finding =
        analysis_add_finding(analysis, "test-selection-miss", group->suite->project, group->key);

    if (group->escapes > 0)
        finding->severity = group->broke_trunk ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding->is_resolved = !group->is_open;
    finding->is_suspected = !group->is_confirmed;
    finding->p = finding->is_suspected ? 1 : 0; /* or each new flake would alert */
    finding->weight = (double)group->escapes;
    finding->subject = tests.count == 1 ? what : text_or(group->changed_file, what);
    finding->title = analysis_name(
        analysis, group->suite->project,
        arena_printf(arena, "%s %s, which failed %s",
                     group->is_recorded ? "Targeted runs left out" : "The rule would leave out",
                     what, after));
    finding->summary = summarise(arena, group);
    if (finding->is_suspected)
        finding->caveat = "No second full run shows the failure, so it may have been a flake.";
    else if (group->latest.suspects.count > 1)
        finding->caveat = "The changed file is a guess by its name. Run the test on each suspect.";
    prescribe(arena, finding, group);
    fill_row(row_of_object(arena, finding->data), group);
    cite(analysis, finding, group);
}

void misses_report(struct analysis *analysis, struct misses *misses, struct section *section,
                   json_t *metrics)
{
    struct dataset *dataset = dataset_new(analysis->arena, member_add_array(metrics, "misses"));

    dataset_show(dataset, section, "Misses");
    ARRAY_SORT(&misses->groups, worst_first);
    for (size_t i = 0; i < misses->groups.count && i < MOST_LISTED; i++) {
        struct miss_group *group = misses->groups.items[i];

        if (group->changed_file && group->test_files.count > 0)
            find_addition(analysis->arena, group);
        fill_row(dataset_add_row(dataset), group);
        if (i < MOST_FINDINGS)
            report(analysis, group);
    }
}
