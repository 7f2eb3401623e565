/* Home folders, which name a person. */
#include "base/secret_scan.h"

/* The end of the name that follows "/home/" or "\Users\", or NULL. */
static const char *home_end(const char *at, bool is_on_drive)
{
    const char *parent = at + 1 + (at[0] == '\\' && at[1] == '\\');
    const char *parent_end = skip_word(parent, "");
    const char *name = parent_end + strspn(parent_end, "/\\");
    const bool is_parent = text_starts_with(parent, "home") || text_starts_with(parent, "Users") ||
                           (is_on_drive && opens_with(parent, "users"));

    if (text_starts_with(at, "/root/"))
        return parent_end;
    if (!is_parent || parent_end - parent != (*parent == 'h' ? 4 : 5) || name == parent_end)
        return NULL;
    const char *end = skip_until(name, "/\\:,;()[]{}" WORD_ENDS);
    const char *spaced_end = skip_until(name, "/\\:\n" QUOTES);

    if (is_on_drive && is_in(*spaced_end, "/\\") && spaced_end - name < LONGEST_NAME / 2)
        return spaced_end;
    return end > name ? end : NULL;
}

/* This user's need not lie in a usual place. */
static const char *own_home_end(const char *at)
{
    const char *home = getenv("HOME");

    if (!home || home[0] != '/' || !strchr(home + 1, '/') || !text_starts_with(at, home))
        return NULL;
    const char *end = at + strlen(home);

    return skip_word(end, "-_") == end ? end : NULL;
}

static bool follows_method(const struct cursor *cursor)
{
    static const char *const methods[] = { "GET ", "POST ", "PUT ", "PATCH ", "DELETE ", NULL };

    for (const char *const *method = methods; *method; method++) {
        if (cursor->at - cursor->text >= (ptrdiff_t)strlen(*method) &&
            text_starts_with(cursor->at - strlen(*method), *method))
            return true;
    }
    return false;
}

struct secret secret_home_folder(const struct cursor *cursor)
{
    static const char *const mounts[] = {
        "/var", "/usr", "/export", "/mnt/c", "/mnt/d", "/c", "/System/Volumes/Data"
    };
    const char *at = cursor->at;
    const ptrdiff_t before = at - cursor->floor;

    /* Claude Code names a folder after the whole working path. */
    if (text_starts_with(at, "/-home-") || text_starts_with(at, "/-Users-"))
        return (struct secret){ at + 1, skip_word(strchr(at + 2, '-') + 1, "._"), true };
    const bool follows_option = before >= 2 && at[-2] == '-' && is_in(at[-1], "IL");

    if ((follows_word(cursor) && !follows_option) || (before > 0 && is_in(at[-1], "_.)]}@~*")))
        return none;
    if (follows_method(cursor))
        return none;
    const bool has_drive = before >= 2 && at[-1] == ':' && is_letter(at[-2]) &&
                           (before == 2 || !is_alphanumeric(at[-3]));
    const char *end = text_or(home_end(at, has_drive), own_home_end(at));

    for (size_t i = 0; !end && i < COUNT_OF(mounts); i++) {
        if (text_starts_with(at, mounts[i]) && at[strlen(mounts[i])] == '/')
            end = home_end(at + strlen(mounts[i]), false);
    }
    return end ? (struct secret){ has_drive ? at - 2 : at, end, true } : none;
}
