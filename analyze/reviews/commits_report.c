/* The commits that skipped review: one finding for each project. */
#include "analyze/reviews/commits.h"
#include "analyze/reviews/findings.h"
#include "analyze/reviews/scope.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    CLEAN_RUN = 20, /* so many commits since the last fault show that it has stopped */
    MOST_LISTED = 100
};

struct tally {
    int64_t judged;
    int64_t unmarked;
    int64_t unjustified;
    int64_t justified;
    int64_t since_fault;
    int64_t after_markers; /* commits since markers fell out of use */
    const struct marked_commit *first;
    ARRAY(const struct marked_commit *) skipped;
};

static struct tally add_up(const struct analysis *analysis, const struct marked_commit *commits,
                           size_t count)
{
    struct tally tally = { 0 };

    for (size_t i = 0; i < count; i++) {
        const struct marked_commit *commit = &commits[i];

        if (!marked_commit_counts(analysis, commit)) {
            tally.after_markers += tally.first && commit->marking == MARKING_NONE &&
                                   reviews_include(analysis, &commit->place, commit->task);
            continue;
        }
        const bool is_fault = commit->marking != MARKING_REVIEWED && !commit->reason;

        tally.first = tally.first ? tally.first : commit;
        tally.judged++;
        tally.unmarked += commit->marking == MARKING_NONE;
        tally.unjustified += is_fault && commit->marking == MARKING_BYPASSED;
        tally.justified += commit->reason != NULL;
        tally.since_fault = is_fault ? 0 : tally.since_fault + 1;
        if (commit->marking != MARKING_REVIEWED)
            *ARRAY_PUSH(analysis->arena, &tally.skipped) = commit;
    }
    return tally;
}

static const char *describe_marking(struct arena *arena, const struct marked_commit *commit)
{
    if (commit->marking == MARKING_NONE)
        return "no review marker";
    return commit->reason ? arena_printf(arena, "bypassed: “%s”", commit->reason)
                          : "bypassed without a reason";
}

static const char *name_commit(struct arena *arena, const struct marked_commit *commit)
{
    return text_trim(
        arena, arena_printf(arena, "%s %s", phrase_hash(arena, commit->place.id), commit->subject));
}

static void add_part(struct arena *arena, struct strings *parts, int64_t count, const char *what)
{
    if (count > 0)
        strings_add(arena, parts, arena_printf(arena, "%s %s", phrase_number(arena, count), what));
}

static const char *summarise(struct arena *arena, const struct tally *tally)
{
    const struct marked_commit *last = tally->skipped.items[tally->skipped.count - 1];
    struct strings parts = { 0 };

    add_part(arena, &parts, tally->unmarked, "had no review marker");
    add_part(arena, &parts, tally->unjustified, "bypassed the review without a reason");
    add_part(arena, &parts, tally->justified, "bypassed the review and said why");
    return arena_printf(arena,
                        "Of the commits that needed a review, %s. The latest, %s, is %s (%s).",
                        phrase_list(arena, &parts, parts.count), place_when(arena, &last->place),
                        name_commit(arena, last), describe_marking(arena, last));
}

/* One that was read from git has no file. */
static void cite_commit(const struct analysis *analysis, struct finding *finding,
                        const struct marked_commit *commit)
{
    struct arena *arena = analysis->arena;

    if (commit->place.file)
        analysis_cite(analysis, finding, &commit->place, name_commit(arena, commit));
    else
        finding_add_evidence(arena, finding,
                             arena_printf(arena, "commit %s", phrase_hash(arena, commit->place.id)),
                             UNKNOWN, commit->subject);
}

static void report_skipped(struct analysis *analysis, const struct tally *tally)
{
    struct arena *arena = analysis->arena;
    const char *project = tally->first->place.project;
    const int64_t faults = tally->unmarked + tally->unjustified;
    struct finding *finding = analysis_add_finding(analysis, "review-skipped", project, "commits");
    json_t *listed = member_add_array(finding->data, "commits");

    finding->severity = faults > 0 ? SEVERITY_WARNING : SEVERITY_INFO;
    finding->is_resolved = faults > 0 && tally->since_fault >= CLEAN_RUN;
    finding->weight = (double)faults;
    finding->subject = analysis_name(analysis, project, "commits");
    finding->title = arena_printf(arena, "%s of %s skipped review",
                                  phrase_number(arena, (int64_t)tally->skipped.count),
                                  phrase_count(arena, tally->judged, "commit"));
    finding->summary = summarise(arena, tally);
    finding->fix = "Review those commits now.";
    if (tally->unmarked > 0) {
        finding->cause = "They were made where the commit hook is not installed, or with "
                         "--no-verify.";
        finding->fix = "Review those commits now, and check for review "
                       "markers in CI, where no hook can be left out.";
        finding->caveat = "A review that left no marker in the message is not seen.";
    }
    member_set_integer(finding->data, "judged", tally->judged);
    finding->cases = tally->unmarked + tally->unjustified + tally->justified;
    member_set_integer(finding->data, "unmarked", tally->unmarked);
    member_set_integer(finding->data, "bypassed", tally->unjustified + tally->justified);
    member_set_integer(finding->data, "bypassed_without_reason", tally->unjustified);
    for (size_t i = tally->skipped.count; i-- > 0 && json_array_size(listed) < MOST_LISTED;) {
        const struct marked_commit *commit = tally->skipped.items[i];

        json_array_append_new(listed, value_from_text(commit->place.id));
        if (finding->evidence.count < MOST_CITED)
            cite_commit(analysis, finding, commit);
    }
}

static void add_rows(const struct analysis *analysis, struct table *table,
                     const struct tally *tally)
{
    struct arena *arena = analysis->arena;

    for (size_t i = tally->skipped.count; i-- > 0 && table_row_count(table) < MOST_LISTED;) {
        const struct marked_commit *commit = tally->skipped.items[i];

        table_add(arena, table,
                  analysis_name(analysis, commit->place.project, name_commit(arena, commit)));
        table_add(arena, table, place_date(arena, &commit->place));
        table_add_toned(arena, table, describe_marking(arena, commit),
                        commit->reason ? TONE_MUTED : TONE_WARNING);
    }
}

static const char *conclude(struct arena *arena, const struct tally *all)
{
    const char *text = arena_printf(
        arena,
        "By their markers, %s commits were reviewed. Merges, routine commits, changes to "
        "documents alone and commits from before the markers are left out.",
        phrase_rate(arena, all->judged - all->unmarked - all->unjustified - all->justified,
                    all->judged));

    if (all->after_markers == 0)
        return text;
    return arena_printf(arena,
                        "%s So are the last %s, as the markers stopped: if the workflow is still "
                        "in use, check its commit hook.",
                        text, phrase_count(arena, all->after_markers, "commit"));
}

void marked_commits_report(struct analysis *analysis, const struct marked_commits *commits,
                           struct section *section, json_t *metrics)
{
    struct arena *arena = analysis->arena;
    struct tally all = add_up(analysis, commits->items, commits->count);

    if (all.judged == 0) {
        json_object_set_new(metrics, "commits", json_null());
        return;
    }
    all.after_markers = 0; /* only each project can tell */
    for (size_t first = 0, end = 0; first < commits->count; first = end) {
        end = places_of_project(commits->items, first, commits->count, sizeof *commits->items);
        const struct tally tally = add_up(analysis, commits->items + first, end - first);

        all.after_markers += tally.after_markers;
        if (tally.skipped.count > 0)
            report_skipped(analysis, &tally);
    }
    section_add_paragraph(arena, section, conclude(arena, &all));
    add_rows(analysis,
             section_add_table(arena, section, "Commits that skipped review", "Commit|Date|How"),
             &all);
    json_t *counts = member_add_object(metrics, "commits");

    member_set_integer(counts, "judged", all.judged);
    member_set_integer(counts, "unmarked", all.unmarked);
    member_set_integer(counts, "bypassed", all.unjustified + all.justified);
    member_set_integer(counts, "after_markers_stopped", all.after_markers);
}
