#include "cli/cli.h"

#include <errno.h>

#include "base/repo.h"
#include "schema/database.h"

int invocation_create_database_folder(struct invocation *invocation, struct error *err)
{
    const char *path = invocation->settings.db_path;
    const char *folder = path_folder(&invocation->arena, path);
    const char *ignore_file = path_join(&invocation->arena, folder, ".gitignore");

    if (folder_create(folder, err) < 0)
        return -1;
    /* Any other folder is the user's, and may hold files that git should see. */
    if (strcmp(path_base(folder), ".debrief") != 0 || file_exists(ignore_file))
        return 0;
    return file_replace(ignore_file, "*\n", err);
}

int invocation_open_database(struct invocation *invocation, bool may_create, struct error *err)
{
    const char *path = invocation->settings.db_path;

    if (invocation->db)
        return 0;
    if (!may_create && !file_exists(path))
        return error_set(err, "no database at '%s'; 'debrief run' or 'debrief ingest' makes one",
                         invocation_show_path(invocation, path));
    if (may_create && invocation_create_database_folder(invocation, err) < 0)
        return -1;
    const char *shown = invocation_show_path(invocation, path);

    return invocation->must_be_quick ? database_open(shown, &invocation->db, err)
                                     : database_open_checked(shown, &invocation->db, err);
}

static int take_in(struct invocation *invocation, const char *path, struct error *err)
{
    struct arena *arena = &invocation->arena;
    const char *shared = invocation->settings.db_path;
    sqlite3 *db = NULL;

    if (invocation_create_database_folder(invocation, err) < 0 ||
        database_open(shared, &db, err) < 0)
        return -1;
    const int result = database_take_in(db, path, err);

    sqlite3_close(db);
    if (result < 0)
        return -1;
    if (rename(path, arena_printf(arena, "%s.taken-in", path)) < 0 && errno != ENOENT)
        return error_system(err, "cannot rename it");
    if (!invocation->is_quiet)
        terminal_say("took '%s' into '%s', which all worktrees share", path, shared);
    return 0;
}

/* A worktree may reach the shared one through a link. */
static bool is_another_database(struct arena *arena, const char *path, const char *shared)
{
    return file_is_regular(path) &&
           !text_equal(path_resolve(arena, path), path_resolve(arena, shared));
}

int invocation_share_database(struct invocation *invocation, struct error *err)
{
    struct arena *arena = &invocation->arena;
    struct settings *settings = &invocation->settings;
    const struct option_value *option = &invocation->arguments.values[OPTION_DB];
    const char *inside =
        settings->repo_top ? path_inside(settings->db_path, settings->repo_top) : NULL;

    if (!inside || (option->text && !option->is_from_config))
        return 0;
    const struct strings tops = worktree_list(arena, settings->repo_top);

    settings->db_path = path_join(arena, worktree_main(arena, settings->repo_top), inside);
    for (size_t i = 0; i < tops.count; i++) {
        const char *path = path_join(arena, tops.items[i], inside);

        if (!is_another_database(arena, path, settings->db_path) ||
            take_in(invocation, path, err) == 0)
            continue;
        /* Trouble in one worktree must not stop the others. */
        error_wrap(err, "cannot take '%s' into the shared database", path);
        if (text_equal(tops.items[i], settings->repo_top))
            return -1;
        terminal_say("%s", err->message);
    }
    return 0;
}

void invocation_worsen(struct invocation *invocation, enum exit_code code)
{
    if (code > invocation->exit_code)
        invocation->exit_code = code;
}

const char *invocation_show_path(struct invocation *invocation, const char *path)
{
    const char *inside = path_inside(path, invocation->current_folder);

    return inside && *inside ? inside : path;
}

void invocation_free(struct invocation *invocation)
{
    for (size_t i = 0; i < invocation->patterns.count; i++)
        regfree(invocation->patterns.items[i]);
    results_free(invocation->results);
    sqlite3_close(invocation->db);
    arena_free(&invocation->imported.arena);
    arena_free(&invocation->arena);
}
