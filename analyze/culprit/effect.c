/* What an edit does to the limit. */
#include "analyze/culprit/history.h"

/* Whether, in that tree, a default or a definition gives the name this limit. */
static bool has_default(struct history *history, const git_oid *tree, const char *name,
                        int64_t limit)
{
    const struct mentions settings = history_settings(history, tree, name);

    for (size_t i = 0; is_known(limit) && i < settings.count; i++) {
        const struct mention *setting = &settings.items[i];

        if (setting->number == limit && (setting->is_default || !strchr(setting->scope, '.')))
            return true;
    }
    return false;
}

/* Whether the commit moved the number into the setting that the mention now reads. */
static bool was_extracted(struct history *history, const struct effect *effect)
{
    const struct edits *edits = history_edits(history, effect->commit);

    for (size_t i = 0; is_known(effect->before) && i < edits->count; i++) {
        const struct mention *added = edits->items[i].after;

        if (added && added->number == effect->before &&
            text_same_word(added->name, effect->edit->after->source))
            return true;
    }
    return false;
}

static bool reads_another_setting(const struct mention *mention)
{
    return mention->source && !text_same_word(mention->source, mention->name);
}

static enum match match_addition(struct history *history, const struct effect *effect)
{
    const struct mention *added = effect->edit->subject;
    const bool is_passed_in = !is_known(effect->after) && reads_another_setting(added);

    if (!effect->sets_new_limit && !is_passed_in)
        return MATCH_NONE;
    if (effect->edit->is_whole_file)
        return effect->sets_new_limit ? MATCH_NEW_FILE : MATCH_NONE;
    if (effect->sets_new_limit && effect->adds_cap)
        return MATCH_CAPPED;
    /* Most lines that hand a value on under its own name are mere plumbing. */
    if (!reads_another_setting(added) && text_ends_with(added->value, added->name))
        return MATCH_PASSED_IN;
    if (has_default(history, &effect->commit->parent_tree, added->name,
                    history->question->old_limit))
        return MATCH_OVERRIDDEN;
    return effect->sets_new_limit ? MATCH_NEW_ADDED : MATCH_PASSED_IN;
}

/* The edit leaves a value whose number is not known. */
static enum match match_replacement(struct history *history, const struct effect *effect)
{
    const struct edit *edit = effect->edit;
    const char *source = edit->before->source;

    if (was_extracted(history, effect) || text_equal(edit->before->value, edit->after->value))
        return MATCH_NONE;
    if (effect->had_old_limit)
        return effect->adds_cap ? MATCH_CAPPED : MATCH_OLD_REPLACED;
    if ((is_known(effect->before) && effect->before <= history->question->new_limit) ||
        !reads_another_setting(edit->after) || text_equal(source, edit->after->source))
        return MATCH_NONE;
    /* One unknown for another may as well be a rename, unless the old one is still there. */
    if (source && has_default(history, &effect->commit->tree, source, history->question->old_limit))
        return MATCH_OVERRIDDEN;
    return is_known(effect->before) ? MATCH_PASSED_IN : MATCH_NONE;
}

static enum match match_of(struct history *history, const struct effect *effect)
{
    const struct culprit_question *question = history->question;
    const struct edit *edit = effect->edit;

    if (!edit->before)
        return match_addition(history, effect);
    if (!edit->after && (edit->is_whole_file || !effect->had_old_limit))
        return MATCH_NONE;
    if (!edit->after)
        return has_default(history, &effect->commit->tree, edit->before->name, question->new_limit)
                   ? MATCH_UNCOVERED
                   : MATCH_REMOVED;
    if (!is_known(effect->after))
        return match_replacement(history, effect);
    /* Zero turns the limit off. */
    if (effect->after == 0 || (is_known(effect->before) && effect->after >= effect->before))
        return MATCH_NONE;
    if (effect->had_old_limit)
        return effect->sets_new_limit ? MATCH_OLD_TO_NEW : MATCH_OLD_LOWERED;
    if (effect->sets_new_limit)
        return effect->adds_cap ? MATCH_CAPPED : MATCH_NEW_SET;
    if (is_known(question->old_limit) && effect->after >= question->old_limit)
        return MATCH_NONE;
    return is_known(effect->before) ? MATCH_LOWERED : MATCH_NONE;
}

struct effect effect_of(struct history *history, const struct repo_commit *commit,
                        const struct edit *edit)
{
    const struct culprit_question *question = history->question;
    const int64_t healthy = known_or(question->old_limit, question->new_limit + 1);
    const int64_t old_cap = edit->before ? edit->before->cap : UNKNOWN;
    const int64_t cap = edit->after ? edit->after->cap : UNKNOWN;
    struct effect effect = { commit, edit, UNKNOWN, UNKNOWN };

    if (edit->before)
        effect.before =
            smaller_known(history_number(history, &commit->parent_tree, edit->before), old_cap);
    if (effect.before == 0)
        effect.before = UNKNOWN; /* the limit was off */
    if (edit->after)
        effect.after = history_number(history, &commit->tree, edit->after);
    /* A cap alone stands for the limit only if it is low enough to be what cut the runs off. */
    if (is_known(effect.after) || cap < larger(question->old_limit, question->new_limit + 1))
        effect.after = smaller_known(effect.after, cap);
    /* A cap that is raised far enough lets the old limit through again. */
    const int64_t ceiling = is_known(effect.before) ? cap : UNKNOWN;
    const bool is_lifted = effect.after == 0 && is_known(effect.before);

    effect.restores =
        effect.before < healthy && (is_lifted || known_or(effect.after, ceiling) >= healthy);
    effect.had_old_limit = is_known(effect.before) && effect.before == question->old_limit;
    effect.sets_new_limit = effect.after == question->new_limit;
    effect.adds_cap = is_known(cap) && !is_known(old_cap);
    effect.match = match_of(history, &effect);
    return effect;
}

const char *effect_reason(struct arena *arena, const struct effect *effect)
{
    const struct edit *edit = effect->edit;
    const char *what = edit->subject->is_default ? "default" : "limit";

    if (!edit->after)
        return arena_printf(arena,
                            "it removes the old limit, %" PRId64 ", so that a default applies",
                            effect->before);
    if (effect->adds_cap)
        return is_known(effect->after)
                   ? arena_printf(arena, "it caps the limit at %" PRId64, effect->after)
                   : "it caps the limit with another value";
    if (effect->match == MATCH_OLD_REPLACED)
        return arena_printf(arena,
                            "it replaces the old limit, %" PRId64 ", with a value set elsewhere",
                            effect->before);
    if (!is_known(effect->after))
        return "it passes the limit in from another setting";
    if (!is_known(effect->before))
        return arena_printf(arena, "it sets the %s to %" PRId64 ", which the failing runs had",
                            what, effect->after);
    if (!text_equal(edit->before->name, edit->after->name))
        what = arena_printf(arena, "%s, which was named %s,", what, edit->before->name);
    return arena_printf(arena, "it lowers the %s from %" PRId64 " to %" PRId64 "%s", what,
                        effect->before, effect->after,
                        effect->match == MATCH_OLD_TO_NEW ? ", just as the runs show" : "");
}
