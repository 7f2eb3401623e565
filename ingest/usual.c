#include "ingest/usual.h"

#include <fnmatch.h>

#include "base/path.h"
#include "ingest/importer.h"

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
    "docs/stories/",
    "docs/tasks/",
    "docs/TASKS.md",
    ".agent/task.md",
    ".kiro/specs/*/tasks.md",
    ".kiro/specs/*/*/tasks.md", /* teams group their specs, and archive them */
    ".kiro/specs/*/*/*/tasks.md",
    ".specify/specs/*/tasks.md",
    "specs/*/tasks.md",
    "specs/*/*/tasks.md",
    NULL,
};

const char *const usual_searched_places[] = {
    "docs/", "logs/", "transcripts/", ".codex/sessions/", ".gemini/tmp/*/chats/", NULL,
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

/* Gemini CLI, Copilot CLI and OpenCode keep other files, and credentials, beside their sessions. */
static const struct agent_home {
    const char *variable;
    const char *fallback;
    bool is_list;           /* both may name several, with commas between */
    const char *folders[3]; /* ends with NULL, like the next */
    const char *patterns[4];
    const char *file_variable; /* names one more file, from the folder */
} agent_homes[] = {
    { "CLAUDE_CONFIG_DIR", "~/.claude,~/.config/claude", true, { "projects" } },
    { "CODEX_HOME", "~/.codex", false, { "sessions", "archived_sessions" } },
    { "GEMINI_CLI_HOME",
      "~/",
      false,
      { ".gemini/tmp" },
      { "*/chats/session-*.json", "*/chats/*.jsonl", "*/chats/*/*.jsonl" } },
    { "COPILOT_HOME", "~/.copilot", false, { "session-state" }, { "*/events.jsonl", "*.jsonl" } },
    { "XDG_DATA_HOME",
      "~/.local/share",
      false,
      { "opencode" },
      { "opencode.db", "opencode-*.db" },
      "OPENCODE_DB" },
};

bool foreign_matches(const char *name, const char *const *patterns)
{
    for (; patterns && *patterns; patterns++) {
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    }
    return false;
}

bool usual_is_worth_searching(const char *name)
{
    static const char *const patterns[] = {
        "*.md", "*.txt", "*.out", "*.log*", "*.json*", "*.ndjson*", "*.yaml", "*.yml", NULL,
    };

    return foreign_matches(name, patterns);
}

bool usual_is_record(const char *path)
{
    static const char *const patterns[] = {
        "*/.clavain/*.json",
        "*/.guardkit/autobuild/*.json",
        "*/flux-drive/*.json",
        "*/flux-drive/*.md",
        "*.xml",
        NULL,
    };

    return foreign_matches(path, patterns) ||
           (!text_ends_with(path, ".md") && importer_knows_name(path_base(path)));
}

static const char *variable_or(const char *name, const char *fallback)
{
    const char *value = name ? getenv(name) : NULL;

    return value && *value ? value : fallback;
}

struct transcript_folders usual_transcript_folders(struct arena *arena)
{
    struct transcript_folders folders = { 0 };

    for (size_t i = 0; i < COUNT_OF(agent_homes); i++) {
        const struct agent_home *agent = &agent_homes[i];
        const char *value = variable_or(agent->variable, agent->fallback);
        struct strings homes = { 0 };

        if (agent->is_list)
            homes = text_split(arena, value, ',');
        else
            strings_add(arena, &homes, value);
        for (size_t j = 0; j < homes.count; j++) {
            const char *home = path_expand_home(arena, homes.items[j]);

            for (const char *const *folder = agent->folders; *folder; folder++)
                *ARRAY_PUSH(arena, &folders) =
                    (struct transcript_folder){ path_join(arena, home, *folder), agent->patterns,
                                                variable_or(agent->file_variable, NULL) };
        }
    }
    return folders;
}
