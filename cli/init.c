#include "analyze/analyze.h"
#include "cli/cli.h"

static const unsigned char template[] = {
#include "cli/debrief.yml.inc"
    0
};

int command_init(struct invocation *invocation, struct error *err)
{
    const char *at_top = path_join(&invocation->arena, invocation->settings.top, "debrief.yml");
    const char *path = text_or(invocation->arguments.values[OPTION_CONFIG].text,
                               invocation_show_path(invocation, at_top));
    struct stat status;

    if (lstat(path, &status) == 0)
        return error_usage(err, "'%s' already exists, and was left as it is", path);
    const char *text =
        arena_printf(&invocation->arena, "%s\n%s", (const char *)template,
                     analyze_propose_selection(&invocation->arena, invocation->settings.repo_top));

    if (file_replace(path, text, err) < 0)
        return -1;
    if (!invocation->is_quiet)
        terminal_say("wrote '%s'; every setting in it is optional", path);
    return 0;
}
