/* Ranking the commits, and putting the result into a finding. */
#include "analyze/culprit/history.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_SUSPECTS = 5,
    MOST_FOLLOWED_UP = 20,
    MOST_PLACES_NAMED = 5,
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

struct search {
    struct history history;
    ARRAY(struct candidate) candidates;
};

static enum role_fit fit_of(const struct search *search, const struct edit *edit)
{
    const struct culprit_question *question = search->history.question;

    return mention_role_fit(edit_subject(edit), question->role, question->path);
}

/* Keeps the effect if it is the best so far. A weak one counts only between the two ends. */
static void weigh(const struct search *search, struct candidate *candidate,
                  const struct effect *effect)
{
    const bool is_enclosed = history_encloses(&search->history, candidate->commit);
    const enum role_fit fit = fit_of(search, effect->edit);
    const bool is_new_limit_enough =
        is_enclosed || fit == ROLE_OWN || !is_known(search->history.question->old_limit);
    const enum match least_strong = is_new_limit_enough ? MATCH_NEW_ADDED : MATCH_OVERRIDDEN;
    const bool is_strong = fit != ROLE_OTHER && effect->match >= least_strong;
    const int score = (int)effect->match * MATCH_STEP + role_scores[fit] +
                      (is_enclosed ? IN_WINDOW : 0) +
                      (int)edit_subject(effect->edit)->standing * STANDING_STEP;

    if (!is_strong && !is_enclosed)
        return;
    if (candidate->best.edit &&
        (is_strong == candidate->is_strong ? score <= candidate->score : !is_strong))
        return;
    candidate->best = *effect;
    candidate->score = score;
    candidate->is_strong = is_strong;
}

/* Whether the edit's own numbers are the timeouts that the runs had. */
static bool accounts_for_timeout(const struct culprit_question *question,
                                 const struct effect *effect)
{
    if (!mention_fits_timeout(edit_subject(effect->edit), question->unit_ms))
        return false;
    if (effect->match == MATCH_OLD_TO_NEW || effect->match == MATCH_UNCOVERED)
        return true;
    if (effect->after != question->new_limit)
        return false;
    return effect->match == MATCH_OVERRIDDEN ||
           (effect->match >= MATCH_NEW_SET &&
            (!is_known(question->old_limit) || !is_known(effect->before)));
}

/* The less a name says, the more its numbers must. */
static bool accounts_for_turns(const struct culprit_question *question, const struct effect *effect)
{
    const enum standing standing = edit_subject(effect->edit)->standing;

    if (standing == STANDING_SURE || effect->match == MATCH_NONE)
        return effect->match != MATCH_NONE;
    if (effect->match == MATCH_OLD_TO_NEW)
        return true;
    return effect->after == question->new_limit &&
           (standing == STANDING_POSSIBLE ||
            (!is_known(question->old_limit) && is_known(effect->before)));
}

static int examine(struct search *search, const struct repo_commit *commit, struct error *err)
{
    const struct culprit_question *question = search->history.question;
    struct candidate candidate = { commit };
    struct edits edits;
    bool restores = false;

    if (history_edits(&search->history, commit, &edits, err) < 0)
        return -1;
    for (size_t i = 0; i < edits.count; i++) {
        const struct edit *edit = &edits.items[i];
        const struct effect effect = effect_of(&search->history, commit, edit);

        if (question->unit_ms ? accounts_for_timeout(question, &effect)
                              : accounts_for_turns(question, &effect))
            *ARRAY_PUSH(search->history.scanner.arena, &candidate.effects) = effect;
        if (effect.restores && edit->after->standing == STANDING_SURE &&
            fit_of(search, edit) != ROLE_OTHER)
            restores = true;
    }
    /* A fix, or a squash that holds one, is suspected only where it plainly lowers a limit too. */
    for (size_t i = 0; i < candidate.effects.count; i++) {
        const struct effect *effect = &candidate.effects.items[i];
        const bool sets_new_limit = effect->after == question->new_limit &&
                                    (is_known(effect->before) || !is_known(question->old_limit));

        if (!restores || effect->match >= MATCH_CAPPED || sets_new_limit)
            weigh(search, &candidate, effect);
    }
    if (candidate.best.edit)
        *ARRAY_PUSH(search->history.scanner.arena, &search->candidates) = candidate;
    return 0;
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
    return compare_integers(left->commit - right->commit, 0);
}

/* A change that was undone before the old limit was last seen belongs to another story. */
static bool was_undone_in_time(const struct history *history, const struct candidate *candidate)
{
    return candidate->fix && !history->question->last_good.is_upper_bound &&
           candidate->fix->time_ms < history->good_ms;
}

/* Looks at what became of the best, and keeps those that still fit. */
static int follow_up(struct search *search, struct error *err)
{
    size_t kept = 0;

    ARRAY_SORT(&search->candidates, best_first);
    for (size_t i = 0; i < search->candidates.count && i < MOST_FOLLOWED_UP; i++) {
        struct candidate candidate = search->candidates.items[i];

        if (kept > 0 && search->candidates.items[0].is_strong && !candidate.is_strong)
            break;
        if (history_sequel(&search->history, candidate.commit, &candidate.sequel, err) < 0 ||
            candidate_find_fix(&search->history, &candidate, err) < 0)
            return -1;
        if ((candidate.fix != NULL) == search->history.question->has_recovered)
            candidate.score += OUTCOME_FITS;
        if (!was_undone_in_time(&search->history, &candidate))
            search->candidates.items[kept++] = candidate;
    }
    search->candidates.count = kept;
    ARRAY_SORT(&search->candidates, best_first);
    return 0;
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

    suspect->site.file = arena_strdup(arena, shown->file);
    if (after && before && shows_constant(edit)) {
        const char *number = arena_printf(arena, "%" PRId64, mention_limit(after));

        suspect->site.line = after->constant_line;
        suspect->site.key = arena_strdup(arena, after->constant);
        if (is_known(mention_limit(before)))
            suspect->old_value = arena_printf(arena, "%" PRId64, mention_limit(before));
        suspect->site.value =
            is_known(after->number) ? number : arena_printf(arena, "min(…, %s)", number);
        return;
    }
    suspect->site.line = shown->line;
    suspect->site.is_command = shown->is_command;
    suspect->site.key = arena_strdup(arena, shown->key);
    suspect->old_value = before ? arena_strdup(arena, before->value) : NULL;
    suspect->site.value = after ? arena_strdup(arena, after->value) : NULL;
}

static struct suspect describe(struct arena *arena, const struct candidate *candidate)
{
    const struct effect *origin = origin_of(candidate);
    struct suspect suspect = {
        .commit = repo_hash(arena, &candidate->commit->id),
        .subject = text_shorten(arena, text_or(candidate->commit->subject, ""), LONGEST_SUBJECT),
        .time_ms = candidate->commit->time_ms,
        .reason = effect_reason(arena, origin),
        .is_strong = candidate->is_strong,
    };

    locate(arena, origin->edit, &suspect);
    return suspect;
}

static int investigate(struct arena *arena, struct search *search, struct culprit *culprit,
                       struct error *err)
{
    const struct repo_log *log = &search->history.log;

    if (history_read(&search->history, err) < 0)
        return -1;
    for (size_t i = 0; i < log->count; i++) {
        if (examine(search, &log->items[i], err) < 0)
            return -1;
    }
    if (follow_up(search, err) < 0)
        return -1;
    if (search->candidates.count == 0)
        return 0;
    const struct candidate *first = &search->candidates.items[0];

    for (size_t i = 0; i < search->candidates.count && i < MOST_SUSPECTS; i++)
        *ARRAY_PUSH(arena, &culprit->suspects) = describe(arena, &search->candidates.items[i]);
    if (first->fix)
        culprit->fix_commit = repo_hash(arena, &first->fix->id);
    return candidate_find_leftovers(&search->history, first, arena, culprit, err);
}

static const char *what_to_try(struct arena *arena, const struct culprit_question *question)
{
    const struct limit_settings *settings = question->settings;

    if (!settings->searches_all_refs)
        return settings->range ? "Try another range, or --all-refs in its place."
                               : "Try --all-refs if it may be on another branch, or --range A..B.";
    if (!settings->range)
        return "Try --range A..B if it may lie further back.";
    if (!question->keys_option)
        return "The change may not have been committed.";
    return arena_printf(
        arena,
        "The change may not have been committed, or the setting may have a name that %s lacks.",
        question->keys_option);
}

bool culprit_is_found(const struct culprit *culprit)
{
    return culprit->suspects.count > 0 && culprit->suspects.items[0].is_strong;
}

struct culprit culprit_find(struct arena *arena, const struct repo *repo,
                            const struct culprit_question *question)
{
    struct culprit culprit = { .old_limit = question->old_limit };

    if (!repo) {
        culprit.note = "There is no repository to search for the commit; name one with --repo.";
        return culprit;
    }
    struct arena scratch = { 0 };
    struct search search = { { question, { repo, &scratch, &question->settings->keys } } };
    struct error err;
    const int status = investigate(arena, &search, &culprit, &err);

    if (status < 0)
        culprit.note = arena_printf(arena, "The search for the commit stopped: %s.",
                                    text_shorten(&scratch, err.message, LONGEST_ERROR));
    else if (culprit.suspects.count == 0)
        culprit.note = arena_printf(arena, "No commit found that lowers the limit. %s",
                                    what_to_try(arena, question));
    if (!culprit_is_found(&culprit) && git_repository_is_shallow(repo->git) == 1)
        culprit.note = arena_printf(arena,
                                    "%s this clone is shallow: run git fetch --unshallow, or check "
                                    "out with fetch-depth: 0.",
                                    status < 0 ? arena_printf(&scratch, "%s Also,", culprit.note)
                                               : "No commit found for certain, and");
    arena_free(&scratch);
    return culprit;
}

struct culprit culprit_find_timeout(struct arena *arena, const struct repo *repo,
                                    const struct culprit_question *question)
{
    static const int64_t units_ms[] = { SECOND_MS, 1, MINUTE_MS };
    struct limit_settings settings = *question->settings;
    struct culprit_question in_unit = *question;
    const int64_t old_ms = is_known(question->old_limit) ? question->old_limit * SECOND_MS : 0;
    const int64_t new_ms = question->new_limit * SECOND_MS;
    struct culprit culprit = { 0 };

    settings.keys = (struct strings){ 0 };
    strings_add(arena, &settings.keys, "timeout");
    strings_add(arena, &settings.keys, "time_limit");
    in_unit.settings = &settings;
    in_unit.keys_option = NULL;
    for (size_t i = 0; i < COUNT_OF(units_ms) && !culprit_is_found(&culprit); i++) {
        in_unit.unit_ms = units_ms[i];
        if (old_ms % in_unit.unit_ms != 0 || new_ms % in_unit.unit_ms != 0)
            continue;
        in_unit.old_limit = old_ms > 0 ? old_ms / in_unit.unit_ms : UNKNOWN;
        in_unit.new_limit = new_ms / in_unit.unit_ms;
        culprit = culprit_find(arena, repo, &in_unit);
    }
    return culprit;
}

static void add_data(struct finding *finding, const struct culprit *culprit)
{
    json_t *suspects = member_add_array(finding->data, "suspects");

    for (size_t i = 0; i < culprit->suspects.count; i++) {
        const struct suspect *suspect = &culprit->suspects.items[i];
        json_t *entry = array_add_object(suspects);

        if (i == 0)
            finding->culprit = (struct evidence){ suspect->site.file, suspect->site.line };
        member_set_text(entry, "commit", suspect->commit);
        member_set_text(entry, "file", suspect->site.file);
        member_set_integer(entry, "line", suspect->site.line);
        member_set_text(entry, "key", suspect->site.key);
        member_set_text(entry, "old", suspect->old_value);
        member_set_text(entry, "new", suspect->site.value);
        member_set_text(entry, "subject", suspect->subject);
        member_set_time(entry, "time", suspect->time_ms);
        member_set_text(entry, "reason", suspect->reason);
    }
    member_set_text(finding->data, "fix_commit", culprit->fix_commit);
    member_set_text(finding->data, "blame_note", culprit->note);
}

/* "changed max_turns from 50 to 10" */
static const char *change_of(struct arena *arena, const struct suspect *suspect)
{
    if (!suspect->site.value)
        return arena_printf(arena, "removed %s = %s", suspect->site.key, suspect->old_value);
    if (!suspect->old_value)
        return arena_printf(arena, "added %s = %s", suspect->site.key, suspect->site.value);
    return arena_printf(arena, "changed %s from %s to %s", suspect->site.key, suspect->old_value,
                        suspect->site.value);
}

/* Where both values are plain numbers, the reason begins by repeating them. */
static const char *what_reason_adds(struct arena *arena, const struct suspect *suspect)
{
    const char *repeated =
        arena_printf(arena, "it lowers the limit from %s to %s", text_or(suspect->old_value, ""),
                     text_or(suspect->site.value, ""));

    if (text_starts_with(suspect->reason, repeated) && suspect->reason[strlen(repeated)] == ',')
        return suspect->reason + strlen(repeated);
    return arena_printf(arena, ": %s", suspect->reason);
}

static const char *describe_first(struct arena *arena, const struct culprit *culprit)
{
    const struct suspect *suspect = &culprit->suspects.items[0];
    struct buf text = { 0 };

    buf_printf(&text, "%s %s (“%s”, %s)%s %s at %s:%" PRId64 "%s.",
               suspect->is_strong ? "Commit" : "Possibly commit",
               phrase_hash(arena, suspect->commit), suspect->subject,
               timestamp_date(arena, suspect->time_ms, ZONE_UTC),
               suspect->is_strong ? "" : ", which", change_of(arena, suspect), suspect->site.file,
               suspect->site.line, what_reason_adds(arena, suspect));
    if (culprit->fix_commit)
        buf_printf(&text, " Commit %s put %s back.", phrase_hash(arena, culprit->fix_commit),
                   culprit->leftovers.count > 0 ? "that line" : "it");
    return buf_finish(&text, arena);
}

static const char *in_front(struct arena *arena, const char *sentence, const char *rest)
{
    return rest && *rest ? arena_printf(arena, "%s %s", sentence, rest) : sentence;
}

/* The line as it is today if the suspect's value is still there; else as the commit left it. */
static struct site site_to_fix(const struct culprit *culprit)
{
    const struct site *then = &culprit->suspects.items[0].site;
    struct site site = *then;
    int64_t nearest = INT64_MAX;

    for (size_t i = 0; i < culprit->leftovers.count; i++) {
        const struct site *leftover = &culprit->leftovers.items[i];
        const int64_t distance = llabs(leftover->line - then->line);

        if (text_equal(leftover->file, site.file) && text_equal(leftover->key, site.key) &&
            text_equal(leftover->value, site.value) && distance < nearest) {
            nearest = distance;
            site.line = leftover->line;
        }
    }
    return site;
}

/* Spelt as the file's language has it, since a space or a wrong sign would break a paste. */
static const char *setting_line(struct arena *arena, char sign, const struct site *site,
                                const char *value)
{
    const enum syntax syntax = file_syntax_of(site->file);
    const char *dot = strrchr(site->key, '.');
    const char *name = dot ? dot + 1 : site->key;

    if (name[0] == '-' || site->is_command)
        return arena_printf(arena, "%c %s %s", sign, name, value);
    if (text_ends_with(site->file, ".json"))
        return arena_printf(arena, "%c \"%s\": %s", sign, name, value);
    if (syntax == SYNTAX_YAML || syntax == SYNTAX_MARKDOWN)
        return arena_printf(arena, "%c %s: %s", sign, name, value);
    if (syntax == SYNTAX_SHELL)
        return arena_printf(arena, "%c %s=%s", sign, name, value);
    return arena_printf(arena, "%c %s = %s", sign, site->key, value);
}

static void point_fix(struct arena *arena, struct finding *finding, const struct culprit *culprit)
{
    const struct site site = site_to_fix(culprit);
    const char *value = culprit->suspects.items[0].old_value;
    struct strings lines = { 0 };

    if (!value && is_known(culprit->old_limit))
        value = arena_printf(arena, "%" PRId64, culprit->old_limit);
    if (site.value)
        strings_add(arena, &lines, setting_line(arena, '-', &site, site.value));
    if (value)
        strings_add(arena, &lines, setting_line(arena, '+', &site, value));
    finding->snippet = strings_join(arena, &lines, "\n");
    finding->fix = in_front(
        arena, text_or(finding->fix, "Undo the change."),
        arena_printf(arena, "The line to change is %s:%" PRId64 ".", site.file, site.line));
}

static void name_commit(struct arena *arena, struct finding *finding, const struct culprit *culprit)
{
    if (culprit->note)
        finding->cause =
            finding->cause ? in_front(arena, finding->cause, culprit->note) : culprit->note;
    if (culprit->suspects.count == 0)
        return;
    const struct suspect *suspect = &culprit->suspects.items[0];

    finding->cause = in_front(arena, describe_first(arena, culprit), finding->cause);
    finding_add_evidence(arena, finding, suspect->site.file, suspect->site.line,
                         arena_printf(arena, "commit %s %s", phrase_hash(arena, suspect->commit),
                                      change_of(arena, suspect)));
    /* After a fix, the line is no longer there to be changed. */
    if (!finding->is_resolved && suspect->is_strong && !culprit->fix_commit)
        point_fix(arena, finding, culprit);
}

static void add_leftovers(struct arena *arena, struct finding *finding,
                          const struct culprit *culprit, bool is_after_fix)
{
    json_t *leftovers = member_add_array(finding->data, "leftovers");
    struct strings places = { 0 };
    /* Until someone tries a fix, the one line to change mends all that follows from it. */
    const bool is_one_change = finding->snippet && !is_after_fix;

    for (size_t i = 0; i < culprit->leftovers.count; i++) {
        const struct site *site = &culprit->leftovers.items[i];
        json_t *leftover = array_add_object(leftovers);

        member_set_text(leftover, "file", site->file);
        member_set_integer(leftover, "line", site->line);
        if (is_one_change && site->follows_suspect)
            continue;
        strings_add(arena, &places, arena_printf(arena, "%s:%" PRId64, site->file, site->line));
        finding_add_evidence(
            arena, finding, site->file, site->line,
            arena_printf(arena, "%s is still set from %s", site->key, site->value));
    }
    if (places.count > 0)
        finding->fix = arena_printf(arena, "%s %s limit is still set from the same value at %s.",
                                    finding->fix, finding->is_resolved ? "But the" : "The",
                                    phrase_list(arena, &places, MOST_PLACES_NAMED));
}

void culprit_explain(struct arena *arena, struct finding *finding, const struct culprit *culprit,
                     bool is_after_fix)
{
    add_data(finding, culprit);
    name_commit(arena, finding, culprit);
    add_leftovers(arena, finding, culprit, is_after_fix);
}
