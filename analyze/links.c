/* Links from evidence to the repository's pages on GitHub or GitLab. */
#include "analyze/analyzers.h"

#include "base/path.h"
#include "base/text.h"

#define URL_SAFE "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._/"

/* Built from the host and the path alone, since a remote's address may hold a password. */
static const char *site_of(struct arena *arena, const char *remote)
{
    const char *scheme_end = strstr(remote, "://");
    const char *user_end = strrchr(remote, '@');
    const char *host = scheme_end ? scheme_end + strlen("://") : remote;

    host = user_end ? user_end + 1 : host;
    /* After a scheme, a colon brings a port. */
    const char *name = arena_strndup(arena, host, strcspn(host, scheme_end ? "/" : ":/"));
    const char *path = host[strlen(name)] ? host + strlen(name) + 1 : NULL;
    const bool is_gitlab = text_equal(name, "gitlab.com");

    if (!path || path[strspn(path, URL_SAFE)] || !(is_gitlab || text_equal(name, "github.com")))
        return NULL;
    const size_t length = strlen(path) - (text_ends_with(path, ".git") ? strlen(".git") : 0);

    return arena_printf(arena, "https://%s/%.*s%s", name, (int)length, path, is_gitlab ? "/-" : "");
}

static const char *link_to(struct arena *arena, const struct repo *repo, const char *site,
                           const struct evidence *evidence)
{
    static const char commit_lead[] = "commit ";

    if (text_starts_with(evidence->file, commit_lead)) {
        const char *commit = repo_resolve(repo, arena, evidence->file + strlen(commit_lead));

        return commit ? arena_printf(arena, "%s/commit/%s", site, commit) : NULL;
    }
    if (repo_file_state(repo, evidence->file) != REPO_COMMITTED)
        return NULL;
    const char *file = arena_printf(arena, "%s/blob/%s/%s", site, repo_resolve(repo, arena, "HEAD"),
                                    path_as_uri(arena, evidence->file));

    /* Rendered Markdown has no line numbers. */
    return evidence->line > 0 ? arena_printf(arena, "%s?plain=1#L%" PRId64, file, evidence->line)
                              : file;
}

void links_add(const struct analysis *analysis)
{
    const struct results *results = analysis->results;
    const char *origin =
        analysis->repo ? repo_origin_url(analysis->arena, analysis->repo->git) : NULL;
    const char *site = origin ? site_of(analysis->arena, origin) : NULL;

    for (size_t i = 0; site && i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];
        const struct repo *repo = analysis_repo(analysis, finding->project);

        for (size_t j = 0; repo && j < finding->evidence.count; j++) {
            struct evidence *evidence = &finding->evidence.items[j];

            if (evidence->file)
                evidence->url = link_to(analysis->arena, repo, site, evidence);
        }
    }
}
