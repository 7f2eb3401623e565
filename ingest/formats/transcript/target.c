#include "ingest/formats/transcript/target.h"

#include "base/path.h"
#include "base/text.h"

/* Claude Code names folders after a whole working path, as in "-home-ada-shop" or "C--Users-ada".
 */
static bool names_user(const char *parent, const char *name)
{
    return text_equal(parent, "home") || text_equal(parent, "Users") || name[0] == '-' ||
           (name[0] == '~' && name[1]) || (is_letter(name[0]) && text_starts_with(name + 1, "--"));
}

static const char *without_users(struct arena *arena, const char *path)
{
    struct strings names = { 0 };
    const char *parent = NULL;

    for (const char *at = path; at;) {
        const size_t length = strcspn(at, "/");
        const char *name = arena_strndup(arena, at, length);

        strings_add(arena, &names, names_user(parent, name) ? "*" : name);
        parent = name;
        at = at[length] ? at + length + 1 : NULL;
    }
    return strings_join(arena, &names, "/");
}

static bool leads_outside(const char *path)
{
    return path[0] == '/' || path[0] == '~' || text_starts_with(path, "../") ||
           (is_letter(path[0]) && path[1] == ':');
}

const char *transcript_path(const struct transcript *transcript, struct arena *arena,
                            const char *path)
{
    const struct origin *origin = transcript->import->provenance.origin;
    const char *inside = path && origin->repo ? path_inside(path, origin->top) : NULL;

    if (inside || !path)
        return arena_strdup(arena, inside);
    const char *public = path_without_home(arena, path);
    const char *cwd = path_without_home(arena, transcript->cwd);

    /* The root and a home folder hold more than a project. */
    inside =
        cwd && !text_equal(cwd, "/") && !text_equal(cwd, "~") ? path_inside(public, cwd) : NULL;
    if (inside)
        return inside;
    return leads_outside(public) ? without_users(arena, public) : public;
}
