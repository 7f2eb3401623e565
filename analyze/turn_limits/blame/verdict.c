#include "analyze/turn_limits/blame/verdict.h"

#include "analyze/turn_limits/source/names.h"
#include "base/text.h"

struct trial {
    struct blame_history *history;
    const struct repo_commit *commit;
    int64_t old_limit;
    int64_t new_limit;
};

static bool is_limit(int64_t number, int64_t limit)
{
    return is_known(number) && number == limit;
}

/* Whether, in that tree, a default or a definition gives the name this limit. */
static bool has_default(const struct trial *trial, const git_oid *tree, const char *name,
                        int64_t limit)
{
    const struct mentions settings = blame_history_settings(trial->history, tree, name);

    for (size_t i = 0; i < settings.count; i++) {
        const struct mention *setting = &settings.items[i];

        if (is_limit(setting->number, limit) &&
            (setting->is_default || !strchr(setting->scope, '.')))
            return true;
    }
    return false;
}

/* Whether the commit moved the number into the setting that the mention now reads. */
static bool was_extracted(const struct trial *trial, const struct verdict *verdict)
{
    const char *source = verdict->edit->after->source;
    struct edits edits = { 0 };
    struct error ignored; /* they have been read before */

    if (!source || blame_history_edits(trial->history, trial->commit, &edits, &ignored) < 0)
        return false;
    for (size_t i = 0; i < edits.count; i++) {
        const struct mention *added = edits.items[i].after;

        if (added && name_equals(added->name, source) && is_limit(added->number, verdict->before))
            return true;
    }
    return false;
}

static bool adds_cap(const struct edit *edit)
{
    return is_known(edit->after->cap) && (!edit->before || !is_known(edit->before->cap));
}

static bool reads_another_setting(const struct mention *mention)
{
    return mention->source && !name_equals(mention->source, mention->name);
}

static enum charge charge_removal(const struct trial *trial, const struct verdict *verdict)
{
    const struct edit *edit = verdict->edit;

    if (edit->is_whole_file || !is_limit(verdict->before, trial->old_limit))
        return CHARGE_NONE;
    return has_default(trial, &trial->commit->tree, edit->before->name, trial->new_limit)
               ? CHARGE_UNCOVERED
               : CHARGE_REMOVED;
}

static enum charge charge_addition(const struct trial *trial, const struct verdict *verdict)
{
    const struct edit *edit = verdict->edit;
    const bool is_new_limit = is_limit(verdict->after, trial->new_limit);
    const bool is_passed_in = !is_known(verdict->after) && reads_another_setting(edit->after);

    if (!is_new_limit && !is_passed_in)
        return CHARGE_NONE;
    if (edit->is_whole_file)
        return is_new_limit ? CHARGE_LOWERED : CHARGE_NONE;
    if (is_new_limit && adds_cap(edit))
        return CHARGE_CAPPED;
    /* Most lines that hand a value on under its own name are mere plumbing. */
    if (!reads_another_setting(edit->after) &&
        text_ends_with(edit->after->value, edit->after->name))
        return CHARGE_PASSED_IN;
    if (has_default(trial, &trial->commit->parent_tree, edit->after->name, trial->old_limit))
        return CHARGE_OVERRIDDEN;
    return is_new_limit ? CHARGE_NEW_ADDED : CHARGE_PASSED_IN;
}

/* The edit leaves a value whose number is not known. */
static enum charge charge_replacement(const struct trial *trial, const struct verdict *verdict)
{
    const struct edit *edit = verdict->edit;

    if (was_extracted(trial, verdict) || text_equal(edit->before->value, edit->after->value))
        return CHARGE_NONE;
    if (is_limit(verdict->before, trial->old_limit))
        return adds_cap(edit) ? CHARGE_CAPPED : CHARGE_OLD_REPLACED;
    if (is_known(verdict->before) && verdict->before <= trial->new_limit)
        return CHARGE_NONE;
    const char *source = edit->before->source;

    if (!reads_another_setting(edit->after) || text_equal(source, edit->after->source))
        return CHARGE_NONE;
    /* One unknown for another may as well be a rename, unless the old one is still there. */
    if (source && has_default(trial, &trial->commit->tree, source, trial->old_limit))
        return CHARGE_OVERRIDDEN;
    return is_known(verdict->before) ? CHARGE_PASSED_IN : CHARGE_NONE;
}

static enum charge charge_change(const struct trial *trial, const struct verdict *verdict)
{
    const bool was_old_limit = is_limit(verdict->before, trial->old_limit);

    if (!is_known(verdict->after))
        return charge_replacement(trial, verdict);
    if (verdict->after == 0)
        return CHARGE_NONE; /* it turns the limit off */
    if (is_known(verdict->before) && verdict->after >= verdict->before)
        return CHARGE_NONE;
    if (verdict->after == trial->new_limit) {
        if (was_old_limit)
            return CHARGE_OLD_TO_NEW;
        return adds_cap(verdict->edit) ? CHARGE_CAPPED : CHARGE_NEW_SET;
    }
    if (was_old_limit)
        return CHARGE_OLD_LOWERED;
    if (is_known(trial->old_limit) && verdict->after >= trial->old_limit)
        return CHARGE_NONE;
    return is_known(verdict->before) ? CHARGE_LOWERED : CHARGE_NONE;
}

/* A cap stands for the limit only if it is low enough to be what cut the runs off. */
static int64_t limit_after(const struct trial *trial, const struct mention *mention)
{
    const int64_t number = blame_history_number(trial->history, &trial->commit->tree, mention);

    if (is_known(number))
        return smaller_known(number, mention->cap);
    return mention->cap < larger(trial->old_limit, trial->new_limit + 1) ? mention->cap : UNKNOWN;
}

struct verdict blame_verdict(struct blame_history *history, const struct blame_question *question,
                             const struct repo_commit *commit, const struct edit *edit)
{
    const struct trial trial = { history, commit, question->old_limit, question->new_limit };
    const int64_t healthy = known_or(question->old_limit, question->new_limit + 1);
    struct verdict verdict = { edit, CHARGE_NONE, UNKNOWN, UNKNOWN };

    if (edit->before)
        verdict.before = smaller_known(
            blame_history_number(history, &commit->parent_tree, edit->before), edit->before->cap);
    if (verdict.before == 0)
        verdict.before = UNKNOWN; /* the limit was off */
    if (!edit->after) {
        verdict.charge = charge_removal(&trial, &verdict);
        return verdict;
    }
    verdict.after = limit_after(&trial, edit->after);
    /* A cap that is raised far enough lets the old limit through again. */
    const int64_t ceiling = is_known(verdict.before) ? edit->after->cap : UNKNOWN;
    const bool is_lifted = verdict.after == 0 && is_known(verdict.before);

    verdict.restores =
        verdict.before < healthy && (is_lifted || known_or(verdict.after, ceiling) >= healthy);
    verdict.charge =
        edit->before ? charge_change(&trial, &verdict) : charge_addition(&trial, &verdict);
    return verdict;
}

static const char *lowering_reason(struct arena *arena, const struct verdict *verdict)
{
    const struct edit *edit = verdict->edit;
    const char *what = edit->after->is_default ? "default" : "limit";

    if (!is_known(verdict->before))
        return arena_printf(arena, "it sets the %s to %" PRId64 ", which the failing runs had",
                            what, verdict->after);
    if (!text_equal(edit->before->name, edit->after->name))
        what = arena_printf(arena, "%s, which was named %s,", what, edit->before->name);
    return arena_printf(arena, "it lowers the %s from %" PRId64 " to %" PRId64 "%s", what,
                        verdict->before, verdict->after,
                        verdict->charge == CHARGE_OLD_TO_NEW ? ", just as the runs show" : "");
}

const char *blame_verdict_reason(struct arena *arena, const struct verdict *verdict)
{
    const struct mention *after = verdict->edit->after;

    if (!after)
        return arena_printf(arena,
                            "it removes the old limit, %" PRId64 ", so that a default applies",
                            verdict->before);
    if (adds_cap(verdict->edit))
        return is_known(verdict->after)
                   ? arena_printf(arena, "it caps the limit at %" PRId64, verdict->after)
                   : "it caps the limit with another value";
    if (verdict->charge == CHARGE_OLD_REPLACED)
        return arena_printf(arena,
                            "it replaces the old limit, %" PRId64 ", with a value set elsewhere",
                            verdict->before);
    return is_known(verdict->after) ? lowering_reason(arena, verdict)
                                    : "it passes the limit in from another setting";
}
