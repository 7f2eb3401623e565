#include "analyze/turn_limits/blame/aftermath.h"

#include "analyze/turn_limits/source/names.h"
#include "base/text.h"

/* Whether a mention in that file is the one that the edit left, whatever its value is now. */
static bool is_same_place(const struct edit *edit, const char *file, const struct mention *mention)
{
    const struct mention *left = edit_subject(edit);

    return text_equal(left->key, mention->key) && text_equal(left->scope, mention->scope) &&
           (text_equal(edit->file, file) || *left->scope);
}

static bool undoes(const struct verdict *later, const struct edit *fault)
{
    const struct edit *edit = later->edit;

    if (!fault->after)
        return later->restores && is_same_place(fault, edit->file, edit->after);
    if (!edit->before)
        return false;
    const bool has_faulty_value = text_equal(edit->before->value, fault->after->value) &&
                                  text_equal(edit->before->key, fault->after->key);

    if (!has_faulty_value && !is_same_place(fault, edit->file, edit->before))
        return false;
    if (!edit->after)
        return !fault->before && text_equal(edit->file, fault->file);
    return later->restores || (fault->before && !is_known(later->after) &&
                               text_equal(edit->after->value, fault->before->value));
}

int blame_find_fix(struct blame_history *history, const struct blame_question *question,
                   struct accused *accused, struct error *err)
{
    for (size_t i = accused->sequel.log.count; i > 0 && !accused->fix; i--) {
        const struct repo_commit *commit = &accused->sequel.log.items[i - 1];
        struct edits edits;

        if (blame_history_edits(history, commit, &edits, err) < 0)
            return -1;
        for (size_t j = 0; j < edits.count; j++) {
            const struct verdict later = blame_verdict(history, question, commit, &edits.items[j]);

            if (undoes(&later, accused->main_charge.edit))
                accused->fix = commit;
        }
    }
    return 0;
}

/* Whether the mention is still as the edit left it. */
static bool stands(const struct edit *edit, const char *file, const struct mention *mention)
{
    return edit->after && is_same_place(edit, file, mention) &&
           text_equal(edit->after->value, mention->value) &&
           mention_limit(edit->after) == mention_limit(mention);
}

static bool stands_anywhere(const struct edit *edit, const struct mentioning_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        const struct mentioning_file *file = &files->items[i];

        for (size_t j = 0; j < file->mentions.count; j++) {
            if (stands(edit, file->path, &file->mentions.items[j]))
                return true;
        }
    }
    return false;
}

/* Whether the mention takes its value from the name that the edit set. */
static bool is_fed_by(const struct edit *edit, const struct strings *keys, const char *file,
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
    return edit->before ? feeder->is_default : !text_equal(file, edit->file);
}

/*
 * A name of the project's own does harm only where it is used, so the uses are listed. Once they
 * are all gone the fault is mended, though the name may still be set.
 */
static bool is_leftover(const struct edits *standing, const struct strings *keys, const char *file,
                        const struct mention *mention)
{
    for (size_t i = 0; i < standing->count; i++) {
        const struct edit *edit = &standing->items[i];

        if (is_fed_by(edit, keys, file, mention) ||
            (stands(edit, file, mention) && name_is_key(mention->name, keys)))
            return true;
    }
    return false;
}

static int read_tip(struct scanner *scanner, const struct blame_sequel *sequel,
                    struct mentioning_files *files, struct error *err)
{
    if (scanner_tree(scanner, &sequel->tip_tree, files, err) < 0)
        return -1;
    for (size_t i = 0; sequel->is_checked_out && i < files->count; i++) {
        if (repo_is_modified(scanner->repo, files->items[i].path))
            files->items[i].mentions = scanner_working_file(scanner, files->items[i].path);
    }
    return 0;
}

/* Whether the name that the edit's value comes from has been raised since. */
static bool is_mended_upstream(struct blame_history *history, const struct accused *accused,
                               const struct edit *edit, int64_t old_limit)
{
    return is_known(old_limit) && !is_known(edit->after->number) &&
           blame_history_number(history, &accused->sequel.tip_tree, edit->after) >= old_limit;
}

static bool follows(const struct suspect *suspect, const char *file, const struct mention *mention)
{
    if (text_equal(mention->source, suspect->key))
        return true;
    return text_equal(file, suspect->file) && text_equal(mention->key, suspect->key) &&
           mention->line == suspect->line;
}

static struct limit_site site_of(struct arena *arena, const struct suspect *suspect,
                                 const char *file, const struct mention *mention)
{
    return (struct limit_site){ arena_strdup(arena, file), mention->line,
                                arena_strdup(arena, mention->key),
                                arena_strdup(arena, mention->value),
                                follows(suspect, file, mention) };
}

int blame_find_leftovers(struct blame_history *history, const struct accused *accused,
                         struct arena *arena, struct blame *blame, struct error *err)
{
    struct scanner *scanner = &history->scanner;
    struct mentioning_files files = { 0 };
    struct edits standing = { 0 };

    if (read_tip(scanner, &accused->sequel, &files, err) < 0)
        return -1;
    for (size_t i = 0; i < accused->charges.count; i++) {
        const struct verdict *verdict = &accused->charges.items[i];
        const bool is_related =
            verdict->charge > CHARGE_LOWERED || verdict->edit == accused->main_charge.edit;

        if (is_related && stands_anywhere(verdict->edit, &files) &&
            !is_mended_upstream(history, accused, verdict->edit, blame->old_limit))
            *ARRAY_PUSH(scanner->arena, &standing) = *verdict->edit;
    }
    for (size_t i = 0; i < files.count; i++) {
        const struct mentioning_file *file = &files.items[i];

        for (size_t j = 0; j < file->mentions.count; j++) {
            const struct mention *mention = &file->mentions.items[j];

            if (is_leftover(&standing, scanner->keys, file->path, mention))
                *ARRAY_PUSH(arena, &blame->leftovers) =
                    site_of(arena, &blame->suspects.items[0], file->path, mention);
        }
    }
    return 0;
}
