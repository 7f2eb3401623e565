#include "cli/invocation.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/config.h"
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
    sqlite3_close(invocation->db);
    config_release(&invocation->settings);
    arena_free(&invocation->arena);
}
