/* Files that were read again while the same text was still in the context. */
#include "analyze/context/context.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_BYTES = 500, /* below it, a result may be a notice that the file is unchanged */
    LEAST_REPEATS_FOR_FINDING = 3
};

struct reread_file {
    const char *key;
    const struct operation *first_repeat;
    int64_t repeats;
    struct burden burden;
};

struct rereads {
    ARRAY(struct reread_file *) files; /* the most tokens first */
    struct map by_name;
};

/* Ranges are not recorded, so reads of the same size are taken to be of the same range. */
static bool is_same_read(const struct operation *a, const struct operation *b)
{
    return a->kind == b->kind && text_equal(a->target, b->target) && !a->has_failed &&
           a->size.bytes == b->size.bytes && a->lines == b->lines;
}

/* That of the request that made the call; NULL if it is not in the window. */
static const struct carrier *carrier_of(const struct window *window, const struct operation *call)
{
    const size_t arrival = carry_arrival(window, call);

    return arrival == ARRIVAL_UNKNOWN ? NULL : &window->carriers[arrival - 1];
}

/*
 * Looks back for the same read. Two in one request are parts of one file, and agents also clear
 * old results without a compaction, which shows only as a smaller context.
 */
static bool is_repeat(const struct window *window, size_t at)
{
    const struct operation *read = window->thread->operations.items[at];
    const struct carrier *now = carrier_of(window, read);

    while (at-- > 0) {
        const struct operation *call = window->thread->operations.items[at];
        const struct carrier *then = carrier_of(window, call);

        if (!then || then->stretch_end != now->stretch_end ||
            now->dropped - then->dropped >= read->tokens)
            return false;
        if (call->kind == CALL_EDIT && (!call->target || text_equal(call->target, read->target)))
            return false;
        if (then != now && is_same_read(call, read))
            return true;
    }
    return false;
}

static void search_window(struct arena *scratch, const struct window *window,
                          struct rereads *rereads)
{
    for (size_t i = 0; i < window->thread->operations.count; i++) {
        const struct operation *read = window->thread->operations.items[i];

        if (read->kind != CALL_READ || !read->target || !operation_caller(read) ||
            read->has_failed || !read->is_covered || read->size.bytes < LEAST_BYTES ||
            !is_repeat(window, i))
            continue;
        const char *key = project_key(scratch, read->thread->place.project, read->target);
        const struct burden burden = carry_result(window, read);
        struct reread_file *file = map_get(&rereads->by_name, key);

        if (!file) {
            file = arena_alloc(scratch, sizeof *file);
            *file = (struct reread_file){ key, read, 0, NO_BURDEN };
            map_put(scratch, &rereads->by_name, key, file);
            *ARRAY_PUSH(scratch, &rereads->files) = file;
        }
        file->repeats++;
        burden_add(&file->burden, &burden);
    }
}

static int most_tokens_first(const void *a, const void *b)
{
    const struct reread_file *left = *(const struct reread_file *const *)a;
    const struct reread_file *right = *(const struct reread_file *const *)b;
    const int order = compare_integers(right->burden.tokens, left->burden.tokens);

    return order ? order : text_compare(left->key, right->key);
}

static void describe_habit(struct analysis *analysis, struct finding *finding, const char *files,
                           const struct reread_file *total)
{
    struct arena *arena = analysis->arena;
    const char *carried = burden_carried(arena, &total->burden);

    finding->is_suspected = true;
    finding->saving_usd = fmax(total->burden.usd, 0);
    finding->is_slight = total->burden.usd < SLIGHT_USD;
    finding->subject = analysis_name(analysis, finding->project, files);
    finding->title = analysis_name(analysis, finding->project,
                                   arena_printf(arena, "Agents read %s again and again", files));
    finding->summary = arena_printf(
        arena, "%s brought in %s tokens that were already in the context.",
        phrase_count(arena, total->repeats, "read"), burden_tokens(arena, &total->burden));
    finding->cost = arena_printf(arena, "Later requests carried the copies as %s.", carried);
    finding->fix = "Split files that are too long, and add this to CLAUDE.md or AGENTS.md:";
    finding->snippet = "Do not read a file again unless it has changed. To check a detail,\n"
                       "search for it or read only the lines you need.";
    finding->caveat = "Reads count as the same if their sizes are: their text is not stored.";
    member_set_integer(finding->data, "repeats", total->repeats);
    row_burden(row_of_object(arena, finding->data), &total->burden);
}

static void find_habit(struct analysis *analysis, const struct rereads *rereads,
                       const char *project)
{
    struct arena *arena = analysis->arena;
    struct reread_file total = { .burden = NO_BURDEN };
    struct finding *finding = NULL;
    struct strings names = { 0 };

    for (size_t i = 0; i < rereads->files.count; i++) {
        const struct reread_file *file = rereads->files.items[i];
        const struct operation *read = file->first_repeat;

        if (!text_equal(read->thread->place.project, project) ||
            file->repeats < LEAST_REPEATS_FOR_FINDING ||
            file->burden.tokens < analysis->settings->context.flood_tokens)
            continue;
        if (!finding)
            finding = analysis_add_finding(analysis, "context-rereads", project, "files");
        if (names.count < MOST_EVIDENCE)
            finding_add_evidence(arena, finding, read->file, read->line,
                                 arena_printf(arena, "reads %s again", read->target));
        strings_add(arena, &names, read->target);
        total.repeats += file->repeats;
        burden_add(&total.burden, &file->burden);
    }
    if (finding)
        describe_habit(analysis, finding, phrase_list(arena, &names, 2), &total);
}

void context_report_rereads(struct context_report *report)
{
    struct analysis *analysis = report->analysis;
    struct rereads rereads = { 0 };

    for (size_t i = 0; i < report->windows.count; i++)
        search_window(report->scratch, &report->windows.items[i], &rereads);
    if (rereads.files.count == 0)
        return;
    struct dataset *dataset =
        dataset_new(analysis->arena, member_add_array(report->metrics, "rereads"));

    ARRAY_SORT(&rereads.files, most_tokens_first);
    for (size_t i = 0; i < rereads.files.count && i < MOST_ROWS; i++) {
        const struct reread_file *file = rereads.files.items[i];
        const char *project = file->first_repeat->thread->place.project;
        struct row *row = dataset_add_row(dataset);

        row_text(row, "project", NULL, project);
        row_text(row, "file", "File", file->first_repeat->target);
        row_reword(row, analysis_name(analysis, project, file->first_repeat->target));
        row_count(row, "repeats", "Repeats", file->repeats);
        row_burden(row, &file->burden);
    }
    dataset_show(dataset, report->section, "Files read again, unchanged");
    strings_add(analysis->arena, &report->conclusion,
                arena_printf(analysis->arena, "Agents reread %s that they still had.",
                             phrase_count(analysis->arena, (int64_t)rereads.files.count, "file")));
    for (size_t i = 0; i < analysis->projects.count; i++)
        find_habit(analysis, &rereads, analysis->projects.items[i]);
}
