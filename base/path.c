#include "base/path.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/text.h"

enum {
    LONGEST_SLUG = 80
};

const char *path_join(struct arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/' || !*folder)
        return arena_strdup(arena, name);
    return arena_printf(arena, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *path_folder(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');

    if (!slash)
        return ".";
    return slash == path ? "/" : arena_strndup(arena, path, (size_t)(slash - path));
}

const char *path_expand_home(struct arena *arena, const char *path)
{
    const char *home = getenv("HOME");

    return home && text_starts_with(path, "~/") ? path_join(arena, home, path + 2) : path;
}

const char *path_resolve(struct arena *arena, const char *path)
{
    char *resolved = realpath(path, NULL);
    const char *copy = arena_strdup(arena, resolved);

    free(resolved);
    return copy;
}

const char *path_inside(const char *path, const char *folder)
{
    if (strncmp(path, folder, strlen(folder)) != 0)
        return NULL;
    if (!*folder)
        return path;

    const char *rest = path + strlen(folder);

    if (*rest == '/')
        return rest + 1;
    return !*rest || text_ends_with(folder, "/") ? rest : NULL;
}

/* What follows the home folder that path begins with, or NULL. */
static const char *after_home(const char *path)
{
    /* A drive is also written as WSL and Git Bash do. */
    static const char *const drives[] = { "[A-Za-z]:/*", "/mnt/[a-z]/*", "/[a-z]/*" };
    static const char *const parents[] = { "/home/", "/Users/", "/var/home/" };
    bool is_on_drive = false;
    const char *rest = path;

    for (size_t i = 0; i < COUNT_OF(drives) && !is_on_drive; i++) {
        is_on_drive = fnmatch(drives[i], path, 0) == 0;
        if (is_on_drive)
            rest = strchr(path + strcspn(drives[i], "[") + 1, '/');
    }
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        const size_t length = strlen(parents[i]);

        if ((is_on_drive ? strncasecmp : strncmp)(rest, parents[i], length) == 0)
            return rest + length + strcspn(rest + length, "/");
    }
    return path_inside(path, "/root") ? path + strlen("/root") : NULL;
}

bool path_has_drive(const char *path)
{
    return is_letter(path[0]) && path[1] == ':' && (path[2] == '/' || path[2] == '\\');
}

char *path_with_slashes(struct arena *arena, const char *path)
{
    char *copy = arena_strdup(arena, path + (text_starts_with(path, "\\\\?\\") ? 4 : 0));

    for (char *slash = strchr(copy, '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/';
    if (path_has_drive(copy) && copy[0] >= 'a')
        copy[0] = (char)(copy[0] - 'a' + 'A');
    return copy;
}

/* This user's, unless it is the root folder or no absolute path. It need not be in a usual place.
 */
static const char *own_home(void)
{
    const char *home = getenv("HOME");

    return home && home[0] == '/' && home[1] ? home : NULL;
}

const char *path_without_home(struct arena *arena, const char *path)
{
    if (!path)
        return NULL;
    const char *copy = path_with_slashes(arena, path);
    const char *home = own_home();
    const char *rest = after_home(copy);

    if (!rest && home && !text_ends_with(home, "/") && path_inside(copy, home))
        rest = copy + strlen(home);
    return rest ? arena_printf(arena, "~%s", rest) : copy;
}

/* Going up to such a folder and down again would spell out the name of a home folder. */
static bool is_above_home(const char *ancestor, const char *path, const char *home)
{
    if (home && path_inside(path, home) && !path_inside(ancestor, home))
        return true;
    return strcmp(ancestor, "/") == 0 || (after_home(path) && !after_home(ancestor));
}

/* Claude Code names a folder after the whole working path, as in "projects/-home-ada-shop". */
static const char *without_encoded_path(struct arena *arena, const char *path)
{
    for (const char *at = strstr(path, "projects/"); at; at = strstr(at + 1, "projects/")) {
        const char *name = at + strlen("projects/");

        if (name[0] == '-' || (is_letter(name[0]) && text_starts_with(name + 1, "--")))
            return arena_printf(arena, "%.*s*%s", (int)(name - path), path,
                                name + strcspn(name, "/"));
    }
    return path;
}

static const char *seen_from(struct arena *arena, const char *path, const char *top)
{
    const char *home = own_home();
    const char *steps_up = "";
    const char *from_home = home ? path_inside(path, home) : NULL;
    const char *from_top = path_inside(path, top);

    while (!from_top && strchr(top, '/')) {
        top = path_folder(arena, top);
        steps_up = arena_printf(arena, "%s../", steps_up);
        from_top = path_inside(path, top);
    }
    if (from_top && !is_above_home(top, path, home))
        return arena_printf(arena, "%s%s", steps_up, from_top);
    return from_home ? path_join(arena, "~", from_home) : path_without_home(arena, path);
}

const char *path_public(struct arena *arena, const char *path, const char *top)
{
    return without_encoded_path(arena, seen_from(arena, path, top));
}

static const char *swap_own_home(struct arena *arena, const char *text, bool hides)
{
    const char *home = own_home();

    if (!text || !home)
        return text;
    const char *const spellings[][2] = {
        { arena_printf(arena, "%s/", home), "~/" },
        { arena_printf(arena, "/%s-", path_slug(arena, home)), "/-~-" },
    };

    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        text = text_replace(arena, text, spellings[i][!hides], spellings[i][hides]);
    return text;
}

const char *path_hide_own_home(struct arena *arena, const char *text)
{
    return swap_own_home(arena, text, true);
}

const char *path_show_own_home(struct arena *arena, const char *text)
{
    return swap_own_home(arena, text, false);
}

const char *path_slug(struct arena *arena, const char *text)
{
    char *slug = arena_strndup(arena, text, strnlen(text, LONGEST_SLUG));

    for (char *c = slug; *c; c++) {
        if (!is_letter(*c) && !is_digit(*c) && *c != '_')
            *c = '-';
    }
    return slug;
}

const char *path_as_uri(struct arena *arena, const char *path)
{
    struct buf out = { 0 };

    for (const char *c = path; *c; c++) {
        if (is_alphanumeric(*c) || strchr("-._~/", *c))
            buf_putc(&out, *c);
        else
            buf_printf(&out, "%%%02X", (unsigned char)*c);
    }
    return buf_finish(&out, arena);
}
