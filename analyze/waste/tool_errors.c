/* Tool errors that recur across sessions, what the retries cost, and the line that ends them. */
#include "analyze/load.h"
#include "analyze/waste/waste.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

#define SLIGHT_USD 1.0
#define SLIGHT_SHARE 0.02

enum {
    FEWEST_SESSIONS = 3, /* for a finding */
    MOST_FINDINGS = 5,
    MOST_ROWS = 10
};

struct recurring {
    struct place latest;
    const char *key;
    const char *tool;
    const char *kind;
    const char *program; /* may be NULL */
    const char *signature;
    int64_t count;
    int64_t sessions;
    int64_t first_ms;
    const char *requests; /* JSON: the id of each one that made such a call */
    double cost_usd;      /* of the retries; NAN if none has a price */
    const char *instructions_file;
    const char *permissions_file; /* may be NULL, like the next */
    const char *permission;
};

static const struct column columns[] = {
    COLUMN(struct recurring, latest),
    COLUMN_AS(struct recurring, key,
              "printf('%s %s %s %s', tool, error_kind, program, error_signature)"),
    COLUMN(struct recurring, tool),
    COLUMN_AS(struct recurring, kind, "error_kind"),
    COLUMN(struct recurring, program),
    COLUMN_AS(struct recurring, signature, "error_signature"),
    COLUMN(struct recurring, count),
    COLUMN(struct recurring, sessions),
    COLUMN_AS(struct recurring, first_ms, "(SELECT min(value) FROM json_each(times))"),
    COLUMN(struct recurring, requests),
    COLUMN(struct recurring, instructions_file),
    COLUMN(struct recurring, permissions_file),
    COLUMN(struct recurring, permission),
    { 0 },
};

/* With one max(), SQLite takes the other columns from the row that has it. */
static const char recurring_from[] =
    "(SELECT *, max(time_ms), count(*) AS count, count(DISTINCT session) AS sessions,"
    "   json_group_array(request) AS requests, json_group_array(time_ms) AS times"
    " FROM tool_error WHERE tool NOT NULL AND " OF_PROJECT " AND " IN_PERIOD
    " GROUP BY project, tool, error_kind, program, error_signature HAVING sessions > 1)";

/* In a line, "@" stands for the program, the hook or else the tool. */
static const struct remedy {
    const char *kind;
    const char *signature; /* NULL for any */
    const char *what;
    const char *cause;
    const char *first; /* what to try before adding the line */
    const char *line;
} remedies[] = {
    { "not_installed", NULL, "is not installed", "The agent's shell does not find the program.",
      "Install it where the agent runs, or add",
      "`@` is not on the PATH here. Do not call it directly." },
    { "hook_blocked", NULL, "blocks calls", "The agent learns a hook's rule only by breaking it.",
      "Mend the hook if it blocks by mistake. Otherwise add, with its rule spelt out,",
      "@ rejects calls that break its rule. Read it first, and never repeat a blocked call." },
    { "permission_denied", NULL, "is not permitted",
      "The agent's permissions rule the call out, and its instructions do not say so.",
      "Permit only the exact calls that you trust. Otherwise add",
      "Calls of `@` are denied here. Do not retry or work around them; say what you need." },
    { "timeout", NULL, "times out", "The command takes longer than the tool waits.", "Add",
      "`@` can outlast the default timeout. Give it a longer one, or run it in the background." },
    { "edit_not_applied", "unread", "is used on a file that was not read",
      "The tool changes only files that the session has read.", "Add",
      "Read an existing file with the read tool, not the shell, before you use @ on it." },
    { "edit_not_applied", "stale", "meets a file that has changed",
      "A formatter, a hook or a person changed the file after the agent read it.", "Add",
      "After a formatter or linter has run, read a file again before you use @ on it." },
    { "edit_not_applied", "ambiguous", "matches several places",
      "The text to replace occurs more than once.", "Add",
      "Give @ enough surrounding lines to match only one place." },
    { "edit_not_applied", NULL, "cannot find the text to replace",
      "The text to replace differs from the file.", "Add",
      "Just before you use @, read the lines again and copy them exactly, whitespace too." },
    { "other", "too_large", "is asked for too large a file",
      "The file is larger than the tool returns at once.", "Add",
      "Search a large file first, and give @ an offset and a limit." },
};

static const struct remedy *remedy_for(const struct recurring *error)
{
    for (size_t i = 0; i < COUNT_OF(remedies); i++) {
        const struct remedy *remedy = &remedies[i];

        if (text_equal(remedy->kind, error->kind) &&
            (!remedy->signature || text_equal(remedy->signature, error->signature)))
            return remedy;
    }
    return NULL;
}

/* These only read, or run the project's own checks. No other is ever advised for the list. */
static bool is_safe_to_allow(const char *command)
{
    static const char *const commands[] = {
        "git status",    "git diff",
        "git log",       "git show",
        "gh pr view",    "gh pr list",
        "gh pr diff",    "gh pr checks",
        "gh issue view", "gh issue list",
        "gh run view",   "gh run list",
        "npm test",      "npm run test",
        "npm run lint",  "npm run build",
        "pnpm test",     "pnpm lint",
        "yarn test",     "bun test",
        "pytest",        "uv run pytest",
        "ruff",          "mypy",
        "tsc",           "cargo test",
        "cargo check",   "cargo clippy",
        "cargo build",   "go test",
        "go vet",        "go build",
        "make test",     NULL,
    };

    return text_is_one_of(command, commands);
}

static const char *subject_of(struct arena *arena, const struct recurring *error)
{
    if (!text_equal(error->kind, "hook_blocked"))
        return text_or(error->program, error->tool);
    return error->program ? arena_printf(arena, "The hook %s on %s", error->program, error->tool)
                          : arena_printf(arena, "A hook on %s", error->tool);
}

static void add_fix(struct arena *arena, struct finding *finding, const struct recurring *error,
                    const struct remedy *remedy)
{
    if (error->permission && is_safe_to_allow(error->program)) {
        finding->cause = "The command needs an approval, and nobody was there to give it.";
        finding->fix = arena_printf(
            arena, "If you trust the repository's code, add this to %s:", error->permissions_file);
        finding->snippet = error->permission;
        return;
    }
    const int before = (int)strcspn(remedy->line, "@");

    finding->cause = remedy->cause;
    finding->fix =
        arena_printf(arena, "%s this line to %s:", remedy->first, error->instructions_file);
    finding->snippet = arena_printf(arena, "%.*s%s%s", before, remedy->line, finding->subject,
                                    remedy->line + before + 1);
}

static void fill_row(struct row *row, const struct recurring *error)
{
    row_text(row, "tool", "Tool", error->tool);
    row_text(row, "kind", "Error", error->kind);
    row_text(row, "program", "Program", error->program);
    row_text(row, "signature", NULL, error->signature);
    row_count(row, "count", "Calls", error->count);
    row_count(row, "sessions", "Sessions", error->sessions);
    row_dollars(row, "cost_usd", "Retries", error->cost_usd);
}

/* A retry is the next request, unless a prompt asked for it. The calls before it share its cost. */
static double retry_usd(const struct request *request)
{
    const struct requests *requests = &request->thread->requests;
    const struct request *next =
        request->index + 1 < requests->count ? requests->items[request->index + 1] : NULL;
    int calls = 0;

    if (!next || !is_known(request->seq) || next->seq != request->seq + 1 || next->is_prompted)
        return NAN;
    for (const struct operation *call = request->calls; call; call = call->next)
        calls++;
    return next->charge.usd / calls;
}

/* Gives the cost of all retries, and adds each to its thread's amount where those are wanted. */
static double charge_retries(const struct waste *waste, const struct recurring *error,
                             double *usd_by_thread)
{
    json_t *ids = json_loads(error->requests, 0, NULL);
    double all_usd = NAN;

    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = text_or(json_string_value(json_array_get(ids, i)), "");
        const struct request *request = map_get(&waste->threads->requests_by_id, id);

        if (!request || !request->thread)
            continue;
        const double usd = retry_usd(request);

        if (isnan(usd))
            continue;
        all_usd = fmax(all_usd, 0) + usd;
        if (usd_by_thread)
            usd_by_thread[request->thread->index] += usd;
    }
    json_decref(ids);
    return all_usd;
}

static int costliest_first(const void *a, const void *b)
{
    const struct recurring *left = a;
    const struct recurring *right = b;
    int order = compare_reals(fmax(right->cost_usd, -1), fmax(left->cost_usd, -1));

    if (order == 0)
        order = compare_integers(right->count, left->count);
    return order ? order : text_compare(left->key, right->key);
}

int waste_load_tool_errors(struct waste *waste, struct error *err)
{
    if (LOAD(waste->analysis, &waste->tool_errors, columns, recurring_from, err) < 0)
        return -1;
    for (size_t i = 0; i < waste->tool_errors.count; i++)
        waste->tool_errors.items[i].cost_usd =
            charge_retries(waste, &waste->tool_errors.items[i], NULL);
    ARRAY_SORT(&waste->tool_errors, costliest_first);
    return 0;
}

/* As when a program was missing on the first day: more sessions have gone without it since than
 * began while it happened. */
static bool has_stopped(const struct waste *waste, const struct recurring *error)
{
    int64_t during = 0;
    int64_t since = 0;

    for (size_t i = 0; i < waste->threads->all.count; i++) {
        const struct thread *thread = waste->threads->all.items[i];

        if (thread->parent || thread->place.clock != CLOCK_DATED || !waste_covers(waste, thread))
            continue;
        since += thread->place.time_ms > error->latest.time_ms;
        during += thread->place.time_ms >= error->first_ms &&
                  thread->place.time_ms <= error->latest.time_ms;
    }
    return error->latest.clock == CLOCK_DATED && since > larger(during, error->sessions);
}

static void add_finding(const struct waste *waste, const struct recurring *error,
                        const struct remedy *remedy)
{
    struct arena *arena = waste->arena;
    struct finding *finding =
        analysis_add_finding(waste->analysis, "tool-error-recurs", waste->project, error->key);
    const char *sessions = phrase_count(arena, error->sessions, "session");

    finding->subject = subject_of(arena, error);
    finding->title = arena_printf(arena, "%s %s, in %s", finding->subject, remedy->what, sessions);
    finding->summary = arena_printf(arena, "%s failed in this way %s in %s.", error->tool,
                                    phrase_times(arena, error->count), sessions);
    finding->weight = (double)error->count;
    if (error->cost_usd > 0) {
        double *usd_by_thread = waste_thread_amounts(waste);

        charge_retries(waste, error, usd_by_thread);
        waste_claim(waste, finding, waste_sum_sessions(waste, usd_by_thread));
        finding->cost = arena_printf(arena, "The retries cost an estimated %s.",
                                     phrase_dollars(arena, error->cost_usd));
        finding->is_slight = error->cost_usd < fmin(SLIGHT_USD, SLIGHT_SHARE * waste->cost_usd);
        finding->caveat = "A retry is taken to be the one request after the error.";
    }
    add_fix(arena, finding, error, remedy);
    analysis_cite(waste->analysis, finding, &error->latest, "the latest such call");
    fill_row(row_of_object(arena, finding->data), error);
}

void waste_study_tool_errors(const struct waste *waste)
{
    struct arena *arena = waste->arena;
    struct dataset *errors = dataset_new(arena, member_add_array(waste->metrics, "tool_errors"));
    size_t findings = 0;

    errors->most_shown = MOST_ROWS;
    dataset_show(errors, waste->section,
                 analysis_name(waste->analysis, waste->project, "Tool errors that recur"));
    for (size_t i = 0; i < waste->tool_errors.count; i++) {
        const struct recurring *error = &waste->tool_errors.items[i];
        const struct remedy *remedy = remedy_for(error);

        if (!text_equal(error->latest.project, waste->project))
            continue;
        fill_row(dataset_add_row(errors), error);
        if (remedy && error->sessions >= FEWEST_SESSIONS && findings < MOST_FINDINGS &&
            !has_stopped(waste, error)) {
            add_finding(waste, error, remedy);
            findings++;
        }
    }
}
