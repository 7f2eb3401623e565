/* The commits that skipped review, by the markers in their messages. */
#include "analyze/load.h"
#include "analyze/policy/path_kinds.h"
#include "analyze/reviews/reviews.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/scan.h"
#include "base/text.h"

enum {
    LONGEST_LAPSE = 20, /* so many commits in a row without a marker end a stretch of their use */
    FEWEST_MARKED = 2,  /* one marker is no habit */
    CLEAN_RUN = 20,     /* so many commits since the last fault show that it has stopped */
    MOST_LISTED = 100
};

enum marking {
    MARKING_NONE,
    MARKING_EXEMPT, /* it has no marker and needs none */
    MARKING_REVIEWED,
    MARKING_BYPASSED
};

struct marked_commit {
    struct place place;
    const char *subject;
    const char *task;
    bool is_merge;
    const char *files; /* a JSON array, like the next */
    const char *review_markers;
    enum marking marking;
    const char *reason; /* for a bypass; may be NULL */
    bool is_included;   /* in the period and the focus */
    bool is_judged;     /* it needed a review, and was made while its project used markers */
};

static const struct column commit_columns[] = {
    COLUMN(struct marked_commit, place),
    COLUMN_AS(struct marked_commit, subject, "coalesce(subject, '')"),
    COLUMN(struct marked_commit, task),
    COLUMN(struct marked_commit, is_merge),
    COLUMN(struct marked_commit, files),
    COLUMN(struct marked_commit, review_markers),
    { 0 },
};

/* Made by git or a bot, or squashed from a pull request, as in "Add coupons (#12)". */
static bool is_routine(struct arena *arena, const char *subject)
{
    static const char *const patterns[] = { "merge *",         "revert[ :]*",     "fixup! *",
                                            "squash! *",       "bump *",          "release *",
                                            "chore(release)*", "chore: release*", "chore: bump*",
                                            "chore(deps*",     "build(deps*",     NULL };

    return path_matches_any(text_lower(arena, subject), patterns) ||
           (text_starts_with(strrchr(subject, '('), "(#") && text_ends_with(subject, ")"));
}

static bool changes_only_papers(struct arena *arena, const struct marked_commit *commit)
{
    static const char *const records[] = {
        ".claude/*",      ".ai_workflow/*",          ".guardkit/*", ".clavain/*",
        "_bmad-output/*", "docs/sprint-artifacts/*", NULL
    };
    const struct strings files = json_texts(arena, commit->files);

    for (size_t i = 0; i < files.count; i++) {
        const enum path_kind kind = path_kind_of(files.items[i]);

        if (kind == PATH_CODE ||
            (kind != PATH_DOCUMENTATION && !path_matches_any(files.items[i], records)))
            return false;
    }
    return files.count > 0;
}

/* "skipped (reviewers down)" gives its reason; a bare word or a switch gives none. */
static const char *reason_in(struct arena *arena, const char *value)
{
    char *reason = text_trim(arena, value + strspn(value, " (:-"));

    if (text_ends_with(reason, ")") && !strchr(reason, '('))
        reason[strlen(reason) - 1] = '\0';
    return *reason && !is_known(text_to_flag(reason)) && !is_known(text_to_integer(reason)) ? reason
                                                                                            : NULL;
}

/* A bypass outweighs an approval, which a hook may have added from an earlier review. */
static void read_marker(struct arena *arena, const char *marker, struct marked_commit *commit)
{
    static const char *const bypasses[] = { "skip*", "bypass*", "overrid*", NULL };
    const size_t key_length = strcspn(marker, ":");
    const char *key = arena_strndup(arena, marker, key_length);
    const char *value = text_skip_space(marker + key_length + (marker[key_length] == ':'));

    if (text_ends_with(key, "override")) {
        commit->marking = MARKING_BYPASSED;
        commit->reason = text_or(reason_in(arena, value), commit->reason);
    } else if (path_matches_any(text_lower(arena, value), bypasses)) {
        commit->marking = MARKING_BYPASSED;
        commit->reason = text_or(reason_in(arena, value + strcspn(value, " (:")), commit->reason);
    } else if (commit->marking == MARKING_NONE) {
        commit->marking = MARKING_REVIEWED;
    }
}

static void mark(struct arena *arena, struct marked_commit *commit)
{
    const struct strings markers = json_texts(arena, commit->review_markers);

    for (size_t i = 0; i < markers.count; i++)
        read_marker(arena, markers.items[i], commit);
    if (commit->is_merge ||
        (commit->marking != MARKING_REVIEWED &&
         (is_routine(arena, commit->subject) || changes_only_papers(arena, commit))))
        commit->marking = MARKING_EXEMPT;
}

/*
 * A stretch goes from a marker up to a long lapse. Commits are judged from the first stretch in
 * which markers were the rule to the last, lapses and all. Exempt ones are not counted.
 */
static void choose_judged(struct marked_commit *commits, size_t count)
{
    size_t judged_end = 0;

    for (size_t first = 0, end = 1; first < count; first = end++) {
        int64_t marked = 1;
        int64_t unmarked = 0; /* between its markers */
        int64_t lapse = 0;

        if (commits[first].marking != MARKING_REVIEWED)
            continue;
        for (size_t i = end; i < count && lapse < LONGEST_LAPSE; i++) {
            lapse += commits[i].marking == MARKING_NONE;
            if (commits[i].marking >= MARKING_REVIEWED) {
                end = i + 1;
                marked++;
                unmarked += lapse;
                lapse = 0;
            }
        }
        end = lapse < LONGEST_LAPSE ? count : end;
        if (marked < FEWEST_MARKED || unmarked > 2 * marked)
            continue;
        for (size_t i = judged_end ? judged_end : first; i < end; i++)
            commits[i].is_judged = commits[i].marking != MARKING_EXEMPT;
        judged_end = end;
    }
}

int commits_load(struct review_report *report, struct error *err)
{
    if (LOAD(report->analysis, &report->commits, commit_columns,
             "markable_commit WHERE " OF_PROJECT, err) < 0)
        return -1;
    struct marked_commit *commits = report->commits.items;
    const size_t count = report->commits.count;

    places_sort_by_project(commits, count, sizeof *commits);
    for (size_t i = 0; i < count; i++)
        mark(report->analysis->arena, &commits[i]);
    for (size_t first = 0, end = 0; first < count; first = end) {
        end = places_of_project(commits, first, count, sizeof *commits);
        choose_judged(commits + first, end - first);
    }
    for (size_t i = 0; i < count; i++) {
        commits[i].is_included =
            reviews_include(report->analysis, &commits[i].place, commits[i].task);
        report->has_news |= commits[i].is_included && commits[i].is_judged;
    }
    return 0;
}

/* A day, because a gate's log is in the local time of a machine whose zone is not known. */
bool commits_skip_review_near(const struct review_report *report, size_t *next,
                              const struct place *place)
{
    for (; *next < report->commits.count; ++*next) {
        const struct marked_commit *commit = &report->commits.items[*next];
        const int order = text_compare(commit->place.project, place->project);
        const bool tells = commit->marking == MARKING_BYPASSED ||
                           (commit->is_judged && commit->marking == MARKING_NONE);

        if (order > 0 || (order == 0 && !is_known(place->time_ms)))
            return false;
        if (order == 0 && tells && commit->place.time_ms >= place->time_ms - DAY_MS)
            return commit->place.time_ms <= place->time_ms + DAY_MS;
    }
    return false;
}

struct tally {
    int64_t judged;
    int64_t unmarked;
    int64_t bypassed;
    int64_t unjustified; /* of those */
    int64_t since_fault;
    int64_t after_markers; /* commits since markers fell out of use */
    ARRAY(const struct marked_commit *) skipped;
};

static struct tally add_up(struct arena *arena, const struct marked_commit *commits, size_t count)
{
    struct tally tally = { 0 };

    for (size_t i = 0; i < count; i++) {
        const struct marked_commit *commit = &commits[i];

        if (!commit->is_judged || !commit->is_included) {
            tally.after_markers +=
                tally.judged > 0 && commit->marking == MARKING_NONE && commit->is_included;
            continue;
        }
        const bool is_fault = commit->marking != MARKING_REVIEWED && !commit->reason;

        tally.judged++;
        tally.unmarked += commit->marking == MARKING_NONE;
        tally.unjustified += is_fault && commit->marking == MARKING_BYPASSED;
        tally.bypassed += commit->marking == MARKING_BYPASSED;
        tally.since_fault = is_fault ? 0 : tally.since_fault + 1;
        if (commit->marking != MARKING_REVIEWED)
            *ARRAY_PUSH(arena, &tally.skipped) = commit;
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

static const char *summarise(struct arena *arena, const struct tally *tally)
{
    static const char *const ways[] = { "had no review marker",
                                        "bypassed the review without a reason",
                                        "bypassed the review and said why" };
    const int64_t counts[] = { tally->unmarked, tally->unjustified,
                               tally->bypassed - tally->unjustified };
    const struct marked_commit *last = tally->skipped.items[tally->skipped.count - 1];
    struct strings parts = { 0 };

    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        if (counts[i] > 0)
            strings_add(arena, &parts,
                        arena_printf(arena, "%s %s", phrase_number(arena, counts[i]), ways[i]));
    }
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
    const char *project = tally->skipped.items[0]->place.project;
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
    finding->fix = "Send those commits through review.";
    if (tally->unmarked > 0) {
        finding->cause = "They were made where the commit hook is not installed, or with "
                         "--no-verify.";
        finding->fix = "Send those commits through review, and require review markers in CI, where "
                       "no hook can be left out.";
        finding->caveat = "A review that left no marker in the message is not seen.";
    }
    member_set_integer(finding->data, "judged", tally->judged);
    finding->cases = (int64_t)tally->skipped.count;
    member_set_integer(finding->data, "unmarked", tally->unmarked);
    member_set_integer(finding->data, "bypassed", tally->bypassed);
    member_set_integer(finding->data, "bypassed_without_reason", tally->unjustified);
    for (size_t i = tally->skipped.count; i-- > 0 && json_array_size(listed) < MOST_LISTED;) {
        const struct marked_commit *commit = tally->skipped.items[i];

        json_array_append_new(listed, value_from_text(commit->place.id));
        if (finding->evidence.count < MOST_CITED)
            cite_commit(analysis, finding, commit);
    }
}

void commits_report(const struct review_report *report)
{
    struct arena *arena = report->analysis->arena;
    const struct marked_commit *commits = report->commits.items;
    struct tally all = { 0 };

    for (size_t first = 0, end = 0; first < report->commits.count; first = end) {
        end = places_of_project(commits, first, report->commits.count, sizeof *commits);
        const struct tally tally = add_up(arena, commits + first, end - first);

        all.judged += tally.judged;
        all.unmarked += tally.unmarked;
        all.bypassed += tally.bypassed;
        all.after_markers += tally.after_markers;
        if (tally.skipped.count > 0)
            report_skipped(report->analysis, &tally);
    }
    json_object_set_new(report->metrics, "commits", json_null());
    if (all.judged == 0)
        return;
    json_t *counts = member_add_object(report->metrics, "commits");
    const char *text = arena_printf(
        arena,
        "By their markers, %s commits were reviewed. Merges, routine commits, changes to "
        "documents alone and commits from before the markers are left out.",
        phrase_rate(arena, all.judged - all.unmarked - all.bypassed, all.judged));

    if (all.after_markers > 0)
        text =
            arena_printf(arena,
                         "%s So are the last %s, as the markers stopped: if the workflow is still "
                         "in use, check its commit hook.",
                         text, phrase_count(arena, all.after_markers, "commit"));
    section_add_paragraph(arena, report->section, text);
    member_set_integer(counts, "judged", all.judged);
    member_set_integer(counts, "unmarked", all.unmarked);
    member_set_integer(counts, "bypassed", all.bypassed);
    member_set_integer(counts, "after_markers_stopped", all.after_markers);
}
