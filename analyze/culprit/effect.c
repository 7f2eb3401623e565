/* What an edit does to the limit, which commit undoes it, and where it still applies. */
#include "analyze/culprit/history.h"
#include "base/text.h"

struct context {
    struct history *history;
    const struct repo_commit *commit;
    int64_t old_limit;
    int64_t new_limit;
};

static bool is_limit(int64_t number, int64_t limit)
{
    return is_known(number) && number == limit;
}

/* Whether, in that tree, a default or a definition gives the name this limit. */
static bool has_default(const struct context *context, const git_oid *tree, const char *name,
                        int64_t limit)
{
    const struct mentions settings = history_settings(context->history, tree, name);

    for (size_t i = 0; i < settings.count; i++) {
        const struct mention *setting = &settings.items[i];

        if (is_limit(setting->number, limit) &&
            (setting->is_default || !strchr(setting->scope, '.')))
            return true;
    }
    return false;
}

/* Whether the commit moved the number into the setting that the mention now reads. */
static bool was_extracted(const struct context *context, const struct effect *effect)
{
    const char *source = effect->edit->after->source;
    struct edits edits = { 0 };
    struct error ignored; /* they have been read before */

    if (!source || history_edits(context->history, context->commit, &edits, &ignored) < 0)
        return false;
    for (size_t i = 0; i < edits.count; i++) {
        const struct mention *added = edits.items[i].after;

        if (added && name_equals(added->name, source) && is_limit(added->number, effect->before))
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

static enum match match_removal(const struct context *context, const struct effect *effect)
{
    const struct edit *edit = effect->edit;

    if (edit->is_whole_file || !is_limit(effect->before, context->old_limit))
        return MATCH_NONE;
    return has_default(context, &context->commit->tree, edit->before->name, context->new_limit)
               ? MATCH_UNCOVERED
               : MATCH_REMOVED;
}

static enum match match_addition(const struct context *context, const struct effect *effect)
{
    const struct edit *edit = effect->edit;
    const bool is_new_limit = is_limit(effect->after, context->new_limit);
    const bool is_passed_in = !is_known(effect->after) && reads_another_setting(edit->after);

    if (!is_new_limit && !is_passed_in)
        return MATCH_NONE;
    if (edit->is_whole_file)
        return is_new_limit ? MATCH_NEW_FILE : MATCH_NONE;
    if (is_new_limit && adds_cap(edit))
        return MATCH_CAPPED;
    /* Most lines that hand a value on under its own name are mere plumbing. */
    if (!reads_another_setting(edit->after) &&
        text_ends_with(edit->after->value, edit->after->name))
        return MATCH_PASSED_IN;
    if (has_default(context, &context->commit->parent_tree, edit->after->name, context->old_limit))
        return MATCH_OVERRIDDEN;
    return is_new_limit ? MATCH_NEW_ADDED : MATCH_PASSED_IN;
}

/* The edit leaves a value whose number is not known. */
static enum match match_replacement(const struct context *context, const struct effect *effect)
{
    const struct edit *edit = effect->edit;

    if (was_extracted(context, effect) || text_equal(edit->before->value, edit->after->value))
        return MATCH_NONE;
    if (is_limit(effect->before, context->old_limit))
        return adds_cap(edit) ? MATCH_CAPPED : MATCH_OLD_REPLACED;
    if (is_known(effect->before) && effect->before <= context->new_limit)
        return MATCH_NONE;
    const char *source = edit->before->source;

    if (!reads_another_setting(edit->after) || text_equal(source, edit->after->source))
        return MATCH_NONE;
    /* One unknown for another may as well be a rename, unless the old one is still there. */
    if (source && has_default(context, &context->commit->tree, source, context->old_limit))
        return MATCH_OVERRIDDEN;
    return is_known(effect->before) ? MATCH_PASSED_IN : MATCH_NONE;
}

static enum match match_change(const struct context *context, const struct effect *effect)
{
    const bool was_old_limit = is_limit(effect->before, context->old_limit);

    if (!is_known(effect->after))
        return match_replacement(context, effect);
    if (effect->after == 0)
        return MATCH_NONE; /* it turns the limit off */
    if (is_known(effect->before) && effect->after >= effect->before)
        return MATCH_NONE;
    if (effect->after == context->new_limit) {
        if (was_old_limit)
            return MATCH_OLD_TO_NEW;
        return adds_cap(effect->edit) ? MATCH_CAPPED : MATCH_NEW_SET;
    }
    if (was_old_limit)
        return MATCH_OLD_LOWERED;
    if (is_known(context->old_limit) && effect->after >= context->old_limit)
        return MATCH_NONE;
    return is_known(effect->before) ? MATCH_LOWERED : MATCH_NONE;
}

/* A cap stands for the limit only if it is low enough to be what cut the runs off. */
static int64_t limit_after(const struct context *context, const struct mention *mention)
{
    const int64_t number = history_number(context->history, &context->commit->tree, mention);

    if (is_known(number))
        return smaller_known(number, mention->cap);
    return mention->cap < larger(context->old_limit, context->new_limit + 1) ? mention->cap
                                                                             : UNKNOWN;
}

struct effect effect_of(struct history *history, const struct repo_commit *commit,
                        const struct edit *edit)
{
    const struct culprit_question *question = history->question;
    const struct context context = { history, commit, question->old_limit, question->new_limit };
    const int64_t healthy = known_or(question->old_limit, question->new_limit + 1);
    struct effect effect = { edit, MATCH_NONE, UNKNOWN, UNKNOWN };

    if (edit->before)
        effect.before = smaller_known(history_number(history, &commit->parent_tree, edit->before),
                                      edit->before->cap);
    if (effect.before == 0)
        effect.before = UNKNOWN; /* the limit was off */
    if (!edit->after) {
        effect.match = match_removal(&context, &effect);
        return effect;
    }
    effect.after = limit_after(&context, edit->after);
    /* A cap that is raised far enough lets the old limit through again. */
    const int64_t ceiling = is_known(effect.before) ? edit->after->cap : UNKNOWN;
    const bool is_lifted = effect.after == 0 && is_known(effect.before);

    effect.restores =
        effect.before < healthy && (is_lifted || known_or(effect.after, ceiling) >= healthy);
    effect.match =
        edit->before ? match_change(&context, &effect) : match_addition(&context, &effect);
    return effect;
}

static const char *lowering_reason(struct arena *arena, const struct effect *effect)
{
    const struct edit *edit = effect->edit;
    const char *what = edit->after->is_default ? "default" : "limit";

    if (!is_known(effect->before))
        return arena_printf(arena, "it sets the %s to %" PRId64 ", which the failing runs had",
                            what, effect->after);
    if (!text_equal(edit->before->name, edit->after->name))
        what = arena_printf(arena, "%s, which was named %s,", what, edit->before->name);
    return arena_printf(arena, "it lowers the %s from %" PRId64 " to %" PRId64 "%s", what,
                        effect->before, effect->after,
                        effect->match == MATCH_OLD_TO_NEW ? ", just as the runs show" : "");
}

const char *effect_reason(struct arena *arena, const struct effect *effect)
{
    const struct mention *after = effect->edit->after;

    if (!after)
        return arena_printf(arena,
                            "it removes the old limit, %" PRId64 ", so that a default applies",
                            effect->before);
    if (adds_cap(effect->edit))
        return is_known(effect->after)
                   ? arena_printf(arena, "it caps the limit at %" PRId64, effect->after)
                   : "it caps the limit with another value";
    if (effect->match == MATCH_OLD_REPLACED)
        return arena_printf(arena,
                            "it replaces the old limit, %" PRId64 ", with a value set elsewhere",
                            effect->before);
    return is_known(effect->after) ? lowering_reason(arena, effect)
                                   : "it passes the limit in from another setting";
}

/* Whether a mention is the one that the edit left, whatever its value is now. */
static bool is_same_place(const struct edit *edit, const struct mention *mention)
{
    const struct mention *left = edit_subject(edit);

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

int candidate_find_fix(struct history *history, struct candidate *candidate, struct error *err)
{
    for (size_t i = candidate->sequel.log.count; i > 0 && !candidate->fix; i--) {
        const struct repo_commit *commit = &candidate->sequel.log.items[i - 1];
        struct edits edits;

        if (history_edits(history, commit, &edits, err) < 0)
            return -1;
        for (size_t j = 0; j < edits.count; j++) {
            const struct effect later = effect_of(history, commit, &edits.items[j]);

            if (undoes(&later, candidate->best.edit))
                candidate->fix = commit;
        }
    }
    return 0;
}

/* Whether the mention is still as the edit left it. */
static bool stands(const struct edit *edit, const struct mention *mention)
{
    return edit->after && is_same_place(edit, mention) &&
           text_equal(edit->after->value, mention->value) &&
           mention_limit(edit->after) == mention_limit(mention);
}

static bool stands_anywhere(const struct edit *edit, const struct mentions *mentions)
{
    for (size_t i = 0; i < mentions->count; i++) {
        if (stands(edit, &mentions->items[i]))
            return true;
    }
    return false;
}

/* Whether the mention takes its value from the name that the edit set. */
static bool is_fed_by(const struct edit *edit, const struct strings *keys,
                      const struct mention *mention)
{
    const struct mention *feeder = edit->after;

    if (!mention->source || !text_equal(mention->source, feeder->name))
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

/* With what is not yet committed, if the tip is checked out. */
static int read_tip(struct scanner *scanner, const struct sequel *sequel, struct mentions *mentions,
                    struct error *err)
{
    struct mentions committed = { 0 };
    const char *file = NULL;
    bool is_modified = false;

    if (scanner_tree(scanner, &sequel->tip_tree, &committed, err) < 0)
        return -1;
    for (size_t i = 0; i < committed.count; i++) {
        struct mentions current = { 0 };

        if (!text_equal(file, committed.items[i].file)) {
            file = committed.items[i].file;
            is_modified = sequel->is_checked_out && repo_is_modified(scanner->repo, file);
            if (is_modified)
                current = scanner_working_file(scanner, file);
        }
        if (!is_modified)
            *ARRAY_PUSH(scanner->arena, mentions) = committed.items[i];
        for (size_t j = 0; j < current.count; j++)
            *ARRAY_PUSH(scanner->arena, mentions) = current.items[j];
    }
    return 0;
}

/* Whether the name that the edit's value comes from has been raised since. */
static bool is_mended_upstream(struct history *history, const struct candidate *candidate,
                               const struct edit *edit, int64_t old_limit)
{
    return is_known(old_limit) && !is_known(edit->after->number) &&
           history_number(history, &candidate->sequel.tip_tree, edit->after) >= old_limit;
}

static bool follows(const struct site *suspect, const struct mention *mention)
{
    if (text_equal(mention->source, suspect->key))
        return true;
    return text_equal(mention->file, suspect->file) && text_equal(mention->key, suspect->key) &&
           mention->line == suspect->line;
}

int candidate_find_leftovers(struct history *history, const struct candidate *candidate,
                             struct arena *arena, struct culprit *culprit, struct error *err)
{
    struct scanner *scanner = &history->scanner;
    struct mentions tip = { 0 };
    struct edits standing = { 0 };

    if (read_tip(scanner, &candidate->sequel, &tip, err) < 0)
        return -1;
    for (size_t i = 0; i < candidate->effects.count; i++) {
        const struct effect *effect = &candidate->effects.items[i];
        const bool is_related =
            effect->match > MATCH_LOWERED || effect->edit == candidate->best.edit;

        if (is_related && stands_anywhere(effect->edit, &tip) &&
            !is_mended_upstream(history, candidate, effect->edit, culprit->old_limit))
            *ARRAY_PUSH(scanner->arena, &standing) = *effect->edit;
    }
    for (size_t i = 0; i < tip.count; i++) {
        const struct mention *mention = &tip.items[i];

        if (is_leftover(&standing, scanner->keys, mention))
            *ARRAY_PUSH(arena, &culprit->leftovers) =
                (struct site){ arena_strdup(arena, mention->file), mention->line,
                               arena_strdup(arena, mention->key),
                               arena_strdup(arena, mention->value),
                               follows(&culprit->suspects.items[0].site, mention) };
    }
    return 0;
}
