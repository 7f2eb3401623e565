#include "ingest/usual.h"

#include "base/path.h"

const char *const usual_places[] = {
    ".claude/",
    ".ai_workflow/",
    ".guardkit/",
    ".clavain/",
    "docs/research/flux-drive/",
    "docs/sprint-artifacts/",
    "_bmad-output/",
    "sprint-status.yaml",
    "docs/sprint-status.yaml",
    "docs/implementation-artifacts/",
    "state/epic-*-state.json",
    "docs/tasks/",
    "docs/TASKS.md",
    ".agent/task.md",
    NULL,
};

const char *const usual_test_reports[] = {
    "junit*.xml",
    "*[-_.]junit.xml",
    "report.xml",
    "rspec.xml",
    "pytest*.xml",
    "test[-_]results*.xml",
    "test_detail.xml",
    "test-results/*.xml",
    "test-results/*/*.xml",
    "test-reports/*.xml",
    "reports/junit*.xml",
    "reports/junit/*.xml",
    "build/junit*.xml",
    "build/logs/junit*.xml",
    "build/test-results/*.xml",
    "build/test-results/*/*.xml",
    "target/surefire-reports/TEST-*.xml",
    "target/failsafe-reports/TEST-*.xml",
    "target/test-reports/*.xml",
    "target/nextest/*/junit.xml",
    NULL,
};

struct strings usual_transcript_folders(struct arena *arena)
{
    const char *claude = getenv("CLAUDE_CONFIG_DIR");
    const char *codex = getenv("CODEX_HOME");
    const struct strings claude_homes =
        text_split(arena, claude && *claude ? claude : "~/.claude,~/.config/claude", ',');
    const char *codex_home = path_expand_home(arena, codex && *codex ? codex : "~/.codex");
    struct strings folders = { 0 };

    for (size_t i = 0; i < claude_homes.count; i++)
        strings_add(arena, &folders,
                    path_join(arena, path_expand_home(arena, claude_homes.items[i]), "projects"));
    strings_add(arena, &folders, path_join(arena, codex_home, "sessions"));
    strings_add(arena, &folders, path_join(arena, codex_home, "archived_sessions"));
    return folders;
}
