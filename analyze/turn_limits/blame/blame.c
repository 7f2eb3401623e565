#include "analyze/turn_limits/blame/blame.h"

#include "analyze/turn_limits/blame/aftermath.h"
#include "analyze/turn_limits/blame/role.h"
#include "base/text.h"

enum {
    MOST_SUSPECTS = 5,
    MOST_FOLLOWED_UP = 20,
    LONGEST_SUBJECT = 80,
    LONGEST_ERROR = 200
};

/* A score is the charge's rank in these steps, and then what the circumstances add. */
enum {
    CHARGE_STEP = 10,
    IN_WINDOW = 25,
    OUTCOME_FITS = 5 /* it was undone if, and only if, the runs recovered */
};

static const int role_scores[] = {
    [ROLE_OTHER] = -40, [ROLE_DOUBTFUL] = -4, [ROLE_UNNAMED] = 0, [ROLE_OWN] = 8
};

struct search {
    const struct blame_question *question;
    struct arena *scratch;
    struct blame_history history;
    struct blame_window window;
    ARRAY(struct accused) accused;
};

/* Keeps the verdict as the main charge if it is the weightiest so far that can be upheld. */
static void weigh(const struct search *search, struct accused *accused,
                  const struct verdict *verdict)
{
    const bool is_enclosed = blame_window_encloses(&search->window, accused->commit);
    const enum role_fit fit = blame_role_fit(search->question, verdict->edit);
    const bool is_new_limit_enough =
        is_enclosed || fit == ROLE_OWN || !is_known(search->question->old_limit);
    const enum charge least_strong = is_new_limit_enough ? CHARGE_NEW_ADDED : CHARGE_OVERRIDDEN;
    const bool is_strong = fit != ROLE_OTHER && verdict->charge >= least_strong;
    const int score =
        (int)verdict->charge * CHARGE_STEP + role_scores[fit] + (is_enclosed ? IN_WINDOW : 0);

    if (!is_strong && !is_enclosed)
        return;
    if (accused->main_charge.edit &&
        (is_strong == accused->is_strong ? score <= accused->score : !is_strong))
        return;
    accused->main_charge = *verdict;
    accused->score = score;
    accused->is_strong = is_strong;
}

static int examine(struct search *search, const struct repo_commit *commit, struct error *err)
{
    struct accused accused = { commit };
    struct edits edits;
    bool restores = false;

    if (blame_history_edits(&search->history, commit, &edits, err) < 0)
        return -1;
    for (size_t i = 0; i < edits.count; i++) {
        const struct edit *edit = &edits.items[i];
        const struct verdict verdict =
            blame_verdict(&search->history, search->question, commit, edit);

        if (verdict.charge != CHARGE_NONE)
            *ARRAY_PUSH(search->scratch, &accused.charges) = verdict;
        if (verdict.restores && blame_role_fit(search->question, edit) != ROLE_OTHER)
            restores = true;
    }
    /* A fix, or a squash that holds one, is suspected only where it plainly lowers a limit too. */
    for (size_t i = 0; i < accused.charges.count; i++) {
        if (!restores || accused.charges.items[i].charge >= CHARGE_CAPPED)
            weigh(search, &accused, &accused.charges.items[i]);
    }
    if (accused.main_charge.edit)
        *ARRAY_PUSH(search->scratch, &search->accused) = accused;
    return 0;
}

static int best_first(const void *a, const void *b)
{
    const struct accused *left = a;
    const struct accused *right = b;

    if (left->is_strong != right->is_strong)
        return left->is_strong ? -1 : 1;
    if (left->score != right->score)
        return compare_integers(right->score, left->score);
    /* Both lie in one log, which has the newest first. */
    return compare_integers(left->commit - right->commit, 0);
}

/* A change that was undone before the last good run belongs to another story. */
static bool was_undone_in_time(const struct search *search, const struct accused *accused)
{
    const struct run *good = search->question->last_good;

    return accused->fix && good && !good->place.is_upper_bound &&
           accused->fix->time_ms < search->window.good_ms;
}

/* Looks at what became of the best, and keeps those that still fit. */
static int follow_up(struct search *search, struct error *err)
{
    size_t kept = 0;

    ARRAY_SORT(&search->accused, best_first);
    for (size_t i = 0; i < search->accused.count && i < MOST_FOLLOWED_UP; i++) {
        struct accused accused = search->accused.items[i];

        if (kept > 0 && search->accused.items[0].is_strong && !accused.is_strong)
            break;
        if (blame_window_sequel(search->history.scanner.repo, search->scratch, &search->window,
                                accused.commit, &accused.sequel, err) < 0 ||
            blame_find_fix(&search->history, search->question, &accused, err) < 0)
            return -1;
        if ((accused.fix != NULL) == (search->question->first_recovered != NULL))
            accused.score += OUTCOME_FITS;
        if (!was_undone_in_time(search, &accused))
            search->accused.items[kept++] = accused;
    }
    search->accused.count = kept;
    ARRAY_SORT(&search->accused, best_first);
    return 0;
}

/* Whether its line is unchanged, and only a name in it has another value. */
static bool is_echo(const struct edit *edit)
{
    return edit->before && edit->after && edit->after->constant &&
           text_equal(edit->before->value, edit->after->value);
}

/* The main charge, or the change of a line that it only echoes. */
static const struct verdict *origin_of(const struct accused *accused)
{
    const struct edit *echo = accused->main_charge.edit;

    for (size_t i = 0; is_echo(echo) && i < accused->charges.count; i++) {
        const struct edit *edit = accused->charges.items[i].edit;

        if (edit->after && edit->after->line == echo->after->constant_line &&
            text_equal(edit->file, echo->file))
            return &accused->charges.items[i];
    }
    return &accused->main_charge;
}

/* Where the change lies in a constant's number, the constant is the place to look at. */
static bool shows_constant(const struct edit *edit)
{
    const struct mention *after = edit->after;

    return after->constant && (edit->before->constant || is_echo(edit)) &&
           is_known(mention_limit(after)) && !strpbrk(after->value, "+*/");
}

static void locate(struct arena *arena, const struct edit *edit, struct suspect *suspect)
{
    const struct mention *before = edit->before;
    const struct mention *after = edit->after;
    const struct mention *shown = edit_subject(edit);

    suspect->file = arena_strdup(arena, edit->file);
    if (after && before && shows_constant(edit)) {
        const char *number = arena_printf(arena, "%" PRId64, mention_limit(after));

        suspect->line = after->constant_line;
        suspect->key = arena_strdup(arena, after->constant);
        if (is_known(mention_limit(before)))
            suspect->old_value = arena_printf(arena, "%" PRId64, mention_limit(before));
        suspect->new_value =
            is_known(after->number) ? number : arena_printf(arena, "min(…, %s)", number);
        return;
    }
    suspect->line = shown->line;
    suspect->key = arena_strdup(arena, shown->key);
    suspect->old_value = before ? arena_strdup(arena, before->value) : NULL;
    suspect->new_value = after ? arena_strdup(arena, after->value) : NULL;
}

static struct suspect describe(struct arena *arena, const struct accused *accused)
{
    const struct verdict *origin = origin_of(accused);
    struct suspect suspect = {
        .commit = repo_hash(arena, &accused->commit->id),
        .subject = text_shorten(arena, text_or(accused->commit->subject, ""), LONGEST_SUBJECT),
        .time_ms = accused->commit->time_ms,
        .reason = blame_verdict_reason(arena, origin),
        .is_strong = accused->is_strong,
    };

    locate(arena, origin->edit, &suspect);
    return suspect;
}

static int investigate(struct analysis *analysis, struct search *search, struct blame *blame,
                       struct error *err)
{
    const struct repo_log *log = &search->window.log;

    if (blame_window_find(search->history.scanner.repo, search->scratch,
                          &analysis->settings->limits, search->question, &search->window,
                          err) < 0 ||
        blame_history_read(&search->history, log, err) < 0)
        return -1;
    for (size_t i = 0; i < log->count; i++) {
        if (examine(search, &log->items[i], err) < 0)
            return -1;
    }
    if (follow_up(search, err) < 0)
        return -1;
    if (search->accused.count == 0)
        return 0;
    const struct accused *first = &search->accused.items[0];

    for (size_t i = 0; i < search->accused.count && i < MOST_SUSPECTS; i++)
        *ARRAY_PUSH(analysis->arena, &blame->suspects) =
            describe(analysis->arena, &search->accused.items[i]);
    if (first->fix)
        blame->fix_commit = repo_hash(analysis->arena, &first->fix->id);
    return blame_find_leftovers(&search->history, first, analysis->arena, blame, err);
}

static const char *not_found_note(const struct analysis *analysis)
{
    const struct limit_settings *limits = &analysis->settings->limits;
    const char *advice = "The change may not have been committed, or the setting may have a name "
                         "that turn_limits.keys lacks.";

    if (!limits->searches_all_refs && !limits->range)
        advice = "Try --all-refs if it may be on another branch, or --range A..B.";
    else if (!limits->searches_all_refs)
        advice = "Try another range, or --all-refs in its place.";
    else if (!limits->range)
        advice = "Try --range A..B if it may lie further back.";
    return arena_printf(analysis->arena, "No commit found that lowers the limit. %s", advice);
}

struct blame blame_find(struct analysis *analysis, const struct blame_question *question)
{
    const struct repo *repo = analysis_repo(analysis, question->project);
    struct blame blame = { .old_limit = question->old_limit };

    if (!repo) {
        blame.note = "There is no repository to search for the commit; name one with --repo.";
        return blame;
    }
    struct arena scratch = { 0 };
    struct search search = {
        question, &scratch, .history.scanner = { repo, &scratch, &analysis->settings->limits.keys }
    };
    struct error err;
    const int status = investigate(analysis, &search, &blame, &err);
    const bool is_found = blame.suspects.count > 0 && blame.suspects.items[0].is_strong;

    if (status < 0)
        blame.note = arena_printf(analysis->arena, "The search for the commit stopped: %s.",
                                  text_shorten(&scratch, err.message, LONGEST_ERROR));
    else if (blame.suspects.count == 0)
        blame.note = not_found_note(analysis);
    if (!is_found && git_repository_is_shallow(repo->git) == 1)
        blame.note = arena_printf(analysis->arena,
                                  "%s this clone is shallow: run git fetch --unshallow, or check "
                                  "out with fetch-depth: 0.",
                                  status < 0 ? arena_printf(&scratch, "%s Also,", blame.note)
                                             : "No commit found for certain, and");
    arena_free(&scratch);
    return blame;
}
