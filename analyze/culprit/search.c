/* Ranking the commits by their edits and by what became of those, and naming the suspects. */
#include "analyze/culprit/history.h"
#include "base/timestamp.h"

enum {
    MOST_SUSPECTS = 5,
    MOST_FOLLOWED_UP = 20,
    LONGEST_SUBJECT = 80,
    LONGEST_ERROR = 200
};

/* A score is the match's rank in these steps, and then what the circumstances add. */
enum {
    MATCH_STEP = 10,
    IN_WINDOW = 25,
    STANDING_STEP = 6,
    OUTCOME_FITS = 5 /* it was undone if, and only if, the runs recovered */
};

static const int role_scores[] = {
    [ROLE_OTHER] = -40, [ROLE_DOUBTFUL] = -4, [ROLE_UNNAMED] = 0, [ROLE_OWN] = 8
};

/* A commit under suspicion. */
struct candidate {
    ARRAY(struct effect) effects; /* its edits that may have lowered a limit */
    struct effect best;
    int score;
    bool is_strong;
    struct sequel sequel;
    const struct repo_commit *fix; /* may be NULL */
};

struct candidates {
    ARRAY(struct candidate);
};

/* Keeps the effect if it is the best so far. A weak one counts only between the two ends. */
static void weigh(const struct history *history, struct candidate *candidate,
                  const struct effect *effect)
{
    const struct culprit_question *question = history->question;
    const struct mention *mention = effect->edit->subject;
    const bool is_enclosed = history_encloses(history, effect->commit);
    const enum role_fit fit = mention_role_fit(mention, question->role, question->path);
    const bool is_new_limit_enough =
        is_enclosed || fit == ROLE_OWN || !is_known(question->old_limit);
    const enum match least_strong = is_new_limit_enough ? MATCH_NEW_ADDED : MATCH_OVERRIDDEN;
    const bool is_strong = fit != ROLE_OTHER && effect->match >= least_strong;
    const int score = (int)effect->match * MATCH_STEP + role_scores[fit] +
                      (is_enclosed ? IN_WINDOW : 0) + (int)mention->standing * STANDING_STEP;

    if (!is_strong && !is_enclosed)
        return;
    if (candidate->best.edit &&
        (is_strong == candidate->is_strong ? score <= candidate->score : !is_strong))
        return;
    candidate->best = *effect;
    candidate->score = score;
    candidate->is_strong = is_strong;
}

/* The less a name says, the more its numbers must. That of a timeout says least. */
static bool accounts_for_drop(const struct culprit_question *question, const struct effect *effect)
{
    const struct mention *mention = effect->edit->subject;
    const bool knows_both = is_known(question->old_limit) && is_known(effect->before);

    if (effect->match == MATCH_NONE ||
        (question->unit_ms && !mention_fits_timeout(mention, question->unit_ms)))
        return false;
    if (effect->match == MATCH_OLD_TO_NEW)
        return true;
    if (question->unit_ms && !effect->sets_new_limit)
        return effect->match == MATCH_UNCOVERED;
    if (question->unit_ms)
        return effect->match == MATCH_OVERRIDDEN || (effect->match >= MATCH_NEW_SET && !knows_both);
    if (mention->standing == STANDING_SURE)
        return true;
    return effect->sets_new_limit &&
           (mention->standing == STANDING_POSSIBLE || (is_known(effect->before) && !knows_both));
}

/* It has no best effect if the commit is not to be suspected. */
static struct candidate examine(struct history *history, const struct repo_commit *commit)
{
    const struct culprit_question *question = history->question;
    const struct edits *edits = history_edits(history, commit);
    struct candidate candidate = { 0 };
    bool restores = false;

    for (size_t i = 0; i < edits->count; i++) {
        const struct mention *after = edits->items[i].after;
        const struct effect effect = effect_of(history, commit, &edits->items[i]);

        if (accounts_for_drop(question, &effect))
            *ARRAY_PUSH(history->scanner.arena, &candidate.effects) = effect;
        if (effect.restores && after->standing == STANDING_SURE &&
            mention_role_fit(after, question->role, question->path) != ROLE_OTHER)
            restores = true;
    }
    /* A fix, or a squash that holds one, is suspected only where it plainly lowers a limit too. */
    for (size_t i = 0; i < candidate.effects.count; i++) {
        const struct effect *effect = &candidate.effects.items[i];

        if (!restores || effect->match >= MATCH_CAPPED ||
            (effect->sets_new_limit &&
             (is_known(effect->before) || !is_known(question->old_limit))))
            weigh(history, &candidate, effect);
    }
    return candidate;
}

/* Whether a mention is the one that the edit left, whatever its value is now. */
static bool is_same_place(const struct edit *edit, const struct mention *mention)
{
    const struct mention *left = edit->subject;

    return text_equal(left->key, mention->key) && text_equal(left->scope, mention->scope) &&
           (text_equal(left->file, mention->file) || *left->scope);
}

static bool undoes(const struct effect *later, const struct edit *fault)
{
    const struct edit *edit = later->edit;

    if (!fault->after)
        return later->restores && is_same_place(fault, edit->after);
    if (!edit->before)
        return false;
    const bool has_faulty_value = text_equal(edit->before->value, fault->after->value) &&
                                  text_equal(edit->before->key, fault->after->key);

    if (!has_faulty_value && !is_same_place(fault, edit->before))
        return false;
    if (!edit->after)
        return !fault->before && text_equal(edit->before->file, fault->after->file);
    return later->restores || (fault->before && !is_known(later->after) &&
                               text_equal(edit->after->value, fault->before->value));
}

/* The first commit of the sequel that undoes its best effect, or NULL. */
static const struct repo_commit *candidate_fix(struct history *history,
                                               const struct candidate *candidate)
{
    for (size_t i = candidate->sequel.log.count; i-- > 0;) {
        const struct repo_commit *commit = &candidate->sequel.log.items[i];
        const struct edits *edits = history_edits(history, commit);

        for (size_t j = 0; j < edits->count; j++) {
            const struct effect later = effect_of(history, commit, &edits->items[j]);

            if (undoes(&later, candidate->best.edit))
                return commit;
        }
    }
    return NULL;
}

static int best_first(const void *a, const void *b)
{
    const struct candidate *left = a;
    const struct candidate *right = b;

    if (left->is_strong != right->is_strong)
        return left->is_strong ? -1 : 1;
    if (left->score != right->score)
        return compare_integers(right->score, left->score);
    /* Both lie in one log, which has the newest first. */
    return compare_integers(left->best.commit - right->best.commit, 0);
}

/* Best first. It looks at what became of the likeliest commits, and keeps those that still fit. */
static struct candidates rank(struct history *history)
{
    const struct sighting *good = &history->question->last_good;
    struct candidates all = { 0 };
    struct candidates kept = { 0 };

    for (size_t i = 0; i < history->log.count; i++) {
        const struct candidate candidate = examine(history, &history->log.items[i]);

        if (candidate.best.edit)
            *ARRAY_PUSH(history->scanner.arena, &all) = candidate;
    }
    ARRAY_SORT(&all, best_first);
    for (size_t i = 0; i < all.count && i < MOST_FOLLOWED_UP; i++) {
        struct candidate *candidate = &all.items[i];

        if (kept.count > 0 && kept.items[0].is_strong && !candidate->is_strong)
            break;
        candidate->sequel = history_sequel(history, candidate->best.commit);
        candidate->fix = candidate_fix(history, candidate);
        if ((candidate->fix != NULL) == history->question->has_recovered)
            candidate->score += OUTCOME_FITS;
        /* A change that was undone before the old limit was last seen belongs to another story. */
        if (!candidate->fix || history->end || good->is_upper_bound ||
            candidate->fix->time_ms >= good->time_ms)
            *ARRAY_PUSH(history->scanner.arena, &kept) = *candidate;
    }
    ARRAY_SORT(&kept, best_first);
    return kept;
}

/* Whether its line is unchanged, and only a name in it has another value. */
static bool is_echo(const struct edit *edit)
{
    return edit->before && edit->after && edit->after->constant &&
           text_equal(edit->before->value, edit->after->value);
}

/* The best effect, or the change of a line that it only echoes. */
static const struct effect *origin_of(const struct candidate *candidate)
{
    const struct edit *echo = candidate->best.edit;

    for (size_t i = 0; is_echo(echo) && i < candidate->effects.count; i++) {
        const struct edit *edit = candidate->effects.items[i].edit;

        if (edit->after && edit->after->line == echo->after->constant_line &&
            text_equal(edit->after->file, echo->after->file))
            return &candidate->effects.items[i];
    }
    return &candidate->best;
}

/* A copy of what a finding shows, which outlives the search. */
static struct mention site_of(struct arena *arena, const struct mention *mention)
{
    return (struct mention){
        .file = arena_strdup(arena, mention->file),
        .line = mention->line,
        .key = arena_strdup(arena, mention->key),
        .value = arena_strdup(arena, mention->value),
        .is_command = mention->is_command,
        .source = arena_strdup(arena, mention->source),
    };
}

static struct suspect describe(struct arena *arena, const struct effect *effect)
{
    const struct mention *before = effect->edit->before;
    const struct mention *after = effect->edit->after;
    struct suspect suspect = {
        .commit = repo_hash(arena, &effect->commit->id),
        .subject = text_shorten(arena, text_or(effect->commit->subject, ""), LONGEST_SUBJECT),
        .time_ms = effect->commit->time_ms,
        .site = site_of(arena, effect->edit->subject),
        .old_value = before ? arena_strdup(arena, before->value) : NULL,
        .reason = effect_reason(arena, effect),
    };

    if (!after)
        suspect.site.value = NULL;
    /* Where the change lies in a constant's number, the constant is the place to look at. */
    if (before && after && after->constant && (before->constant || is_echo(effect->edit)) &&
        is_known(after->limit) && !strpbrk(after->value, "+*/")) {
        suspect.site = (struct mention){ suspect.site.file, after->constant_line,
                                         arena_strdup(arena, after->constant) };
        suspect.site.value = arena_printf(
            arena, is_known(after->number) ? "%" PRId64 : "min(…, %" PRId64 ")", after->limit);
        suspect.old_value =
            is_known(before->limit) ? arena_printf(arena, "%" PRId64, before->limit) : NULL;
    }
    return suspect;
}

/* Whether the mention is still as the edit left it. */
static bool stands(const struct edit *edit, const struct mention *mention)
{
    return edit->after && is_same_place(edit, mention) &&
           text_equal(edit->after->value, mention->value) && edit->after->limit == mention->limit;
}

/* Whether the mention takes its value from the name that the edit set. */
static bool is_fed_by(const struct edit *edit, const struct strings *keys,
                      const struct mention *mention)
{
    const struct mention *feeder = edit->after;

    if (!text_equal(mention->source, feeder->name))
        return false;
    if (!name_is_key(feeder->name, keys) || name_is_constant(feeder->name))
        return !text_equal(mention->name, feeder->name);
    /* A bare key names many things. Only a member is likely to hold what was passed in. */
    if (!strchr(mention->value, '.'))
        return false;
    return edit->before ? feeder->is_default : !text_equal(mention->file, feeder->file);
}

/*
 * A name of the project's own does harm only where it is used, so the uses are listed. Once they
 * are all gone the fault is mended, though the name may still be set.
 */
static bool is_leftover(const struct edits *standing, const struct strings *keys,
                        const struct mention *mention)
{
    for (size_t i = 0; i < standing->count; i++) {
        const struct edit *edit = &standing->items[i];

        if (is_fed_by(edit, keys, mention) ||
            (stands(edit, mention) && name_is_key(mention->name, keys)))
            return true;
    }
    return false;
}

/* Whether the edit stands at the tip, and the name that its value comes from was not raised. */
static bool is_in_force(struct history *history, const struct edit *edit, const git_oid *tree,
                        const struct mentions *tip)
{
    const int64_t old_limit = history->question->old_limit;

    for (size_t i = 0; i < tip->count; i++) {
        if (stands(edit, &tip->items[i]))
            return !is_known(old_limit) || is_known(edit->after->number) ||
                   history_number(history, tree, edit->after) < old_limit;
    }
    return false;
}

/* The mentions at the tip of its sequel in which its value still applies. */
static void add_leftovers(struct arena *arena, struct history *history,
                          const struct candidate *candidate, struct culprit *culprit)
{
    struct scanner *scanner = &history->scanner;
    const git_oid *tree = &candidate->sequel.tip_tree;
    const struct mentions tip = scanner_tree(scanner, tree, candidate->sequel.is_checked_out);
    struct edits standing = { 0 };

    for (size_t i = 0; i < candidate->effects.count; i++) {
        const struct effect *effect = &candidate->effects.items[i];

        if ((effect->match > MATCH_LOWERED || effect->edit == candidate->best.edit) &&
            is_in_force(history, effect->edit, tree, &tip))
            *ARRAY_PUSH(scanner->arena, &standing) = *effect->edit;
    }
    for (size_t i = 0; i < tip.count; i++) {
        if (is_leftover(&standing, scanner->keys, &tip.items[i]))
            *ARRAY_PUSH(arena, &culprit->leftovers) = site_of(arena, &tip.items[i]);
    }
}

static void accuse(struct arena *arena, struct history *history,
                   const struct candidates *candidates, struct culprit *culprit)
{
    const struct candidate *first = &candidates->items[0];

    for (size_t i = 0; i < candidates->count && i < MOST_SUSPECTS; i++)
        *ARRAY_PUSH(arena, &culprit->suspects) = describe(arena, origin_of(&candidates->items[i]));
    culprit->is_found = first->is_strong;
    culprit->fix_commit = first->fix ? repo_hash(arena, &first->fix->id) : NULL;
    add_leftovers(arena, history, first, culprit);
}

static const char *what_to_try(const struct culprit_question *question)
{
    const struct limit_settings *settings = question->settings;

    if (!settings->searches_all_refs)
        return settings->range ? "Try another range, or --all-refs in its place."
                               : "Try --all-refs if it may be on another branch, or --range A..B.";
    if (!settings->range)
        return "Try --range A..B if it may lie further back.";
    return question->unit_ms ? "The change may not have been committed."
                             : "The change may not have been committed, or the setting may have a "
                               "name that turn_limits.keys lacks.";
}

static struct culprit search(struct arena *arena, const struct repo *repo,
                             const struct culprit_question *question, const struct strings *keys)
{
    struct arena scratch = { 0 };
    struct history history = { question, { repo, &scratch, keys } };
    struct culprit culprit = { .old_limit = question->old_limit };

    history_read(&history);
    const struct candidates candidates = rank(&history);

    if (candidates.count > 0 && !history.scanner.problem)
        accuse(arena, &history, &candidates, &culprit);
    const char *problem = history.scanner.problem;

    if (problem)
        culprit.note = arena_printf(arena, "The search for the commit stopped: %s.",
                                    text_shorten(&scratch, problem, LONGEST_ERROR));
    else if (candidates.count == 0)
        culprit.note =
            arena_printf(arena, "No commit found that lowers the limit. %s", what_to_try(question));
    if (!culprit.is_found && git_repository_is_shallow(repo->git) == 1)
        culprit.note = arena_printf(arena,
                                    "%s this clone is shallow: run git fetch --unshallow, or check "
                                    "out with fetch-depth: 0.",
                                    problem ? arena_printf(&scratch, "%s Also,", culprit.note)
                                            : "No commit found for certain, and");
    arena_free(&scratch);
    return culprit;
}

struct culprit culprit_find(struct arena *arena, const struct repo *repo,
                            const struct culprit_question *question)
{
    static const int64_t units_ms[] = { SECOND_MS, 1, MINUTE_MS };
    struct culprit culprit = {
        .note = "There is no repository to search for the commit; name one with --repo."
    };

    if (!repo || !question->unit_ms)
        return repo ? search(arena, repo, question, &question->settings->keys) : culprit;
    const struct strings keys = text_split(arena, "timeout time_limit", ' ');
    const int64_t old_ms = known_or(question->old_limit, 0) * question->unit_ms;
    const int64_t new_ms = question->new_limit * question->unit_ms;
    struct culprit_question in_unit = *question;

    for (size_t i = 0; i < COUNT_OF(units_ms) && !culprit.is_found; i++) {
        in_unit.unit_ms = units_ms[i];
        in_unit.old_limit = old_ms > 0 ? old_ms / units_ms[i] : UNKNOWN;
        in_unit.new_limit = new_ms / units_ms[i];
        if (old_ms % units_ms[i] == 0 && new_ms % units_ms[i] == 0)
            culprit = search(arena, repo, &in_unit, &keys);
    }
    return culprit;
}
