#include "cli/nightly/archive.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "report/ownership.h"

#define MARK ".debrief-nightly"

static int list(struct arena *arena, const char *folder, struct strings *names, struct error *err)
{
    return folder_list(arena, folder, names, err) < 0 ? error_wrap(err, "'%s'", folder) : 0;
}

int archive_add(struct arena *arena, const char *folder, struct error *err)
{
    struct strings names = { 0 };

    if (folder_create(folder, err) < 0 || list(arena, folder, &names, err) < 0)
        return -1;
    /* An empty folder is new, or was left by a run that failed before it could mark it. */
    if (names.count > (strings_contain(&names, FILE_SET_DRAFTS) ? 1 : 0))
        return 0;
    return file_replace(path_join(arena, folder, MARK),
                        "debrief nightly prunes this folder. Remove this file to keep it.\n", err);
}

static bool is_date(const char *name)
{
    return fnmatch("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]", name, 0) == 0;
}

int archive_link_latest(struct arena *arena, const char *top, const char *date, struct error *err)
{
    const char *link = path_join(arena, top, "latest");
    const char *draft = path_join(arena, top, ".latest.tmp");
    char target[sizeof "2026-03-13" + 1] = "";

    if (readlink(link, target, sizeof target - 1) < 0 ? errno != ENOENT : !is_date(target))
        return error_set(err, "cannot make the link '%s': something else has that name", link);
    unlink(draft);
    if (symlink(date, draft) == 0 && rename(draft, link) == 0)
        return 0;
    error_system(err, "cannot make the link '%s'", link);
    unlink(draft);
    return -1;
}

/* A link to a folder is not one: nothing outside the archive is ever removed. */
static bool is_real_folder(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* All are judged before any goes, as one file may be what tells of another. */
static int list_ours(struct arena *arena, const char *folder, struct strings *ours,
                     struct error *err)
{
    const bool holds_drafts = text_equal(path_base(folder), FILE_SET_DRAFTS);
    struct strings names = { 0 };

    if (list(arena, folder, &names, err) < 0)
        return -1;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *path = path_join(arena, folder, name);
        const bool is_our_folder =
            (text_equal(name, CHARTS_FOLDER) || text_equal(name, FILE_SET_DRAFTS)) &&
            is_real_folder(path);

        if (is_our_folder && list_ours(arena, path, ours, err) < 0)
            return -1;
        if (is_our_folder || holds_drafts || ownership_is_ours(path))
            strings_add(arena, ours, path);
    }
    return 0;
}

/* The mark goes last, so that a removal that is cut short is taken up again. */
static int remove_report(struct arena *arena, const char *folder, struct error *err)
{
    struct strings ours = { 0 };

    if (list_ours(arena, folder, &ours, err) < 0)
        return -1;
    strings_add(arena, &ours, path_join(arena, folder, MARK));
    strings_add(arena, &ours, folder);
    for (size_t i = 0; i < ours.count; i++) {
        /* A folder that is not empty holds something of the user's. */
        if (remove(ours.items[i]) < 0 && errno != ENOTEMPTY)
            return error_system(err, "cannot remove '%s'", ours.items[i]);
    }
    return 0;
}

int archive_prune(struct arena *arena, const char *top, const char *first_kept, struct error *err)
{
    struct strings names = { 0 };
    /* If the link could not be moved tonight, it still leads to an older report. */
    const char *latest = path_resolve(arena, path_join(arena, top, "latest"));
    int result = list(arena, top, &names, err);

    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *folder = path_join(arena, top, name);

        if (is_date(name) && strcmp(name, first_kept) < 0 && is_real_folder(folder) &&
            !text_equal(path_resolve(arena, folder), latest) &&
            file_exists(path_join(arena, folder, MARK)) && remove_report(arena, folder, err) < 0)
            result = -1;
    }
    return result;
}

int archive_list(struct arena *arena, const char *top, struct map *links, struct error *err)
{
    struct strings names = { 0 };

    if (list(arena, top, &names, err) < 0)
        return -1;
    for (size_t i = 0; i < names.count; i++) {
        const char *date = names.items[i];
        char *page = arena_printf(arena, "%s/index.html", date);
        const bool has_page = file_exists(path_join(arena, top, page));

        if (is_date(date))
            map_put(arena, links, date, has_page ? page : arena_printf(arena, "%s/", date));
    }
    return 0;
}
