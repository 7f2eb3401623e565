#include "ingest/origin.h"

#include "base/path.h"
#include "base/repo.h"
#include "base/text.h"

enum {
    SHORTEST_HASH = 4,
    FULL_HASH = 40
};

void origins_init(struct origins *origins, const struct settings *settings,
                  struct repositories *known)
{
    *origins =
        (struct origins){ .settings = settings, .known = known, .lock = PTHREAD_MUTEX_INITIALIZER };
}

void origins_free(struct origins *origins)
{
    for (size_t i = 0; i < origins->repositories.count; i++)
        repo_close(origins->repositories.items[i]->repo);
    arena_free(&origins->arena);
}

static struct origin *new_origin(struct origins *origins, struct repo *repo, const char *top,
                                 const char *name)
{
    struct origin *origin = arena_alloc(&origins->arena, sizeof *origin);

    *origin = (struct origin){ repo, top, text_or(origins->settings->project, name) };
    return origin;
}

/* Agents worked in many repositories. Only those that files are read from are put on record. */
static const char *project_at(struct origins *origins, const char *top, const struct repo *repo)
{
    const struct settings *settings = origins->settings;
    const bool is_ours = text_equal(top, settings->top);
    const struct work_tree tree = { top, repo, settings->project };

    if (settings->project && !(is_ours && settings->is_project_of_repo))
        return settings->project;
    if (origins->is_finding_workplace && !is_ours)
        return repositories_find(origins->known, &tree).name;
    return repositories_enter(origins->known, &tree);
}

static struct origin *repository_at(struct origins *origins, const char *top)
{
    for (size_t i = 0; i < origins->repositories.count; i++) {
        if (strcmp(origins->repositories.items[i]->top, top) == 0)
            return origins->repositories.items[i];
    }
    struct repo *repo = repo_open(&origins->arena, top);
    struct origin *origin = new_origin(origins, repo, top, project_at(origins, top, repo));

    *ARRAY_PUSH(&origins->arena, &origins->repositories) = origin;
    return origin;
}

/* The project of --repo or of here, but no repository: the file does not lie in it. */
static struct origin *fallback(struct origins *origins)
{
    const struct settings *settings = origins->settings;

    if (!origins->fallback) {
        const char *name = settings->repo_top ? repository_at(origins, settings->repo_top)->project
                                              : project_at(origins, settings->top, NULL);

        origins->fallback = new_origin(origins, NULL, settings->top, name);
    }
    return origins->fallback;
}

static struct origin *find(struct origins *origins, const char *folder)
{
    struct origin *origin = map_get(&origins->by_folder, folder);

    if (!origin) {
        const char *key = arena_strdup(&origins->arena, folder);
        const char *top = repo_find_top(&origins->arena, key);

        origin = top ? repository_at(origins, top) : fallback(origins);
        map_put(&origins->arena, &origins->by_folder, key, origin);
    }
    return origin;
}

const struct origin *origins_find(struct origins *origins, const char *folder)
{
    pthread_mutex_lock(&origins->lock);
    const struct origin *origin = folder ? find(origins, folder) : fallback(origins);

    pthread_mutex_unlock(&origins->lock);
    return origin;
}

struct workplace {
    const struct origin *origin;
    bool is_ours;
};

/* Git forgets a removed worktree, but a folder beside the checkout says whose it was. */
static bool is_in_worktree(struct arena *arena, const struct repo *repo, const char *folder)
{
    const char *checkout = worktree_main(arena, repo->top);
    const char *parent = path_folder(arena, checkout);
    struct strings tops = worktree_list(arena, repo->top);

    strings_add(arena, &tops, arena_printf(arena, "%s.worktrees", checkout));
    strings_add(arena, &tops, arena_printf(arena, "%s-worktrees", checkout));
    strings_add(arena, &tops, arena_printf(arena, "%s/worktrees/%s", parent, path_base(checkout)));
    strings_add(arena, &tops, arena_printf(arena, "%s/.worktrees/%s", parent, path_base(checkout)));
    for (size_t i = 0; i < tops.count; i++) {
        if (path_inside(folder, tops.items[i]))
            return true;
    }
    return false;
}

static struct workplace find_workplace(struct origins *origins, const char *cwd,
                                       const char *identity)
{
    static const char *const above_projects[] = { "~", "/", "/home", "/Users", NULL };
    const struct settings *settings = origins->settings;
    const char *folder = text_or(path_resolve(&origins->arena, cwd), cwd);
    const struct origin *ours =
        settings->repo_top ? repository_at(origins, settings->repo_top) : fallback(origins);
    const struct origin *found = folder[0] == '/' ? find(origins, folder) : fallback(origins);
    const char *our_identity = ours->repo ? ours->repo->identity : NULL;

    if (found->repo)
        return (struct workplace){ found, text_equal(found->repo->identity, our_identity) };
    const bool is_project_here =
        ours->repo ||
        !text_is_one_of(path_without_home(&origins->arena, settings->top), above_projects);

    if ((is_project_here && path_inside(folder, settings->top)) ||
        (ours->repo && is_in_worktree(&origins->arena, ours->repo, folder)))
        return (struct workplace){ ours, true };
    if (!identity)
        return (struct workplace){ NULL, false };
    return (struct workplace){ new_origin(origins, NULL, settings->top,
                                          arena_strdup(&origins->arena, path_base(identity))),
                               text_equal(identity, our_identity) };
}

const struct origin *origins_find_workplace(struct origins *origins, const char *cwd,
                                            const char *identity, bool *is_ours)
{
    struct buf key = { 0 };

    buf_printf(&key, "%s\n%s", cwd, text_or(identity, ""));
    pthread_mutex_lock(&origins->lock);
    struct workplace *workplace = map_get(&origins->workplaces, key.data);

    if (!workplace) {
        workplace = arena_alloc(&origins->arena, sizeof *workplace);
        origins->is_finding_workplace = true;
        *workplace = find_workplace(origins, cwd, identity);
        origins->is_finding_workplace = false;
        map_put(&origins->arena, &origins->workplaces, arena_strdup(&origins->arena, key.data),
                workplace);
    }
    pthread_mutex_unlock(&origins->lock);
    buf_free(&key);
    *is_ours = workplace->is_ours;
    return workplace->origin;
}

/* How many of the names lead to the main checkout, if they lead on into one of its worktrees. */
static size_t checkout_depth(const struct strings *names)
{
    static const char *const beside[] = { ".claude-worktrees", ".worktrees", "worktrees", NULL };

    for (size_t i = 1; i + 1 < names->count; i++) {
        const char *name = names->items[i];
        const size_t owner = names->items[i - 1][0] == '.' && i > 1 ? i - 2 : i - 1;

        if (text_equal(name, "workspaces") && text_equal(names->items[i - 1], "conductor"))
            return i + 2;
        if (!text_is_one_of(name, beside)) {
            if (text_ends_with(name, "-worktrees") || text_ends_with(name, ".worktrees"))
                return i + 1;
            continue;
        }
        if (!text_equal(names->items[owner], "~"))
            return owner + 1;
        /* In a home folder, those of all repositories lie together. Codex puts an id first. */
        return i + 2 + (text_equal(names->items[i - 1], ".codex") && i + 2 < names->count);
    }
    return names->count;
}

/* The project that a folder's path suggests, or NULL where any project could lie there. */
static const char *name_in_path(struct arena *arena, const struct strings *names)
{
    static const char *const generic[] = { "~",       "home",      "Users",      "tmp",  "app",
                                           "src",     "code",      "work",       "repo", "project",
                                           "testbed", "workspace", "workspaces", NULL };
    const char *name = names->count ? names->items[checkout_depth(names) - 1] : "~";

    if (text_ends_with(name, "-worktrees") || text_ends_with(name, ".worktrees"))
        name = arena_strndup(arena, name, strlen(name) - strlen("-worktrees"));
    if (!*name || name[0] == '.' || strchr(name, ':') || text_is_one_of(name, generic))
        return NULL;
    return name;
}

const struct origin *origins_guess_workplace(struct origins *origins, const char *cwd,
                                             const struct origin *near)
{
    if (origins->settings->project || origins->settings->is_repo_named)
        return near;
    pthread_mutex_lock(&origins->lock);
    struct arena *arena = &origins->arena;
    const struct strings names = text_split(arena, path_without_home(arena, cwd), '/');
    const char *name = name_in_path(arena, &names);

    for (size_t i = 0; name && i < names.count; i++) {
        if (text_same_word(names.items[i], near->project) ||
            text_same_word(names.items[i], path_base(near->top)))
            name = NULL;
    }
    const struct origin *origin = name ? new_origin(origins, NULL, near->top, name) : near;

    pthread_mutex_unlock(&origins->lock);
    return origin;
}

const struct repo *origins_lock_repo(struct origins *origins, const struct origin *origin)
{
    const char *repo_top = origins->settings->repo_top;

    pthread_mutex_lock(&origins->lock);
    return origin->repo || !repo_top ? origin->repo : repository_at(origins, repo_top)->repo;
}

void origins_unlock(struct origins *origins)
{
    pthread_mutex_unlock(&origins->lock);
}

const char *origins_resolve_commit(struct origins *origins, const struct origin *origin,
                                   struct arena *arena, const char *hash)
{
    const size_t digits = hash ? strspn(hash, "0123456789abcdefABCDEF") : 0;

    if (digits < SHORTEST_HASH || digits >= FULL_HASH || hash[digits])
        return hash;
    const struct repo *repo = origins_lock_repo(origins, origin);
    const char *full = repo ? repo_resolve(repo, arena, hash) : NULL;

    origins_unlock(origins);
    return text_or(full, hash);
}

enum repo_file_state origins_file_state(struct origins *origins, const struct origin *origin,
                                        const char *path)
{
    const char *inside = origin->repo && path ? path_inside(path, origin->top) : NULL;

    if (!inside)
        return REPO_UNTRACKED;
    pthread_mutex_lock(&origins->lock);
    const enum repo_file_state state = repo_file_state(origin->repo, inside);

    pthread_mutex_unlock(&origins->lock);
    return state;
}
