/* The names that people give a turn limit, and whether the code around one runs an agent. */
#include <strings.h>

#include "analyze/culprit/mentions.h"
#include "base/path.h"
#include "base/text.h"

static const char bounds[] = "max maximum limit cap budget";
static const char inner_units[] = "turn turns step steps iter iters iteration iterations recursion";
/* These as often count what lies around an agent's call, or within one of its turns. */
static const char loose_units[] = "round rounds loop loops cycles calls";
static const char agent_words[] =
    "agent agents agentic subagent bot llm assistant anthropic claude openai gemini codex ollama "
    "litellm langgraph langchain crewai";

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* A word of `max_turns`, `MAX_TURNS` or `maxLLMTurns`. It is empty at the end of the text. */
struct word {
    const char *start;
    const char *end;
};

static struct word word_at(const char *text)
{
    while (*text && !is_letter(*text))
        text++;
    const char *end = text + (*text != '\0');

    while (is_letter(*end) &&
           (!is_upper(*end) || (is_upper(end[-1]) && (!is_letter(end[1]) || is_upper(end[1])))))
        end++;
    return (struct word){ text, end };
}

/* The list is in lower case, with spaces between. */
static bool word_is_any(struct word word, const char *list)
{
    const size_t length = (size_t)(word.end - word.start);

    while (*list) {
        const size_t listed = strcspn(list, " ");

        if (listed == length && strncasecmp(word.start, list, length) == 0)
            return true;
        list = text_skip_space(list + listed);
    }
    return false;
}

bool name_has_word(const char *text, const char *words)
{
    for (struct word word = word_at(text); *word.start; word = word_at(word.end)) {
        if (word_is_any(word, words))
            return true;
    }
    return false;
}

/* What the name counts: the last word of `max_steps`, `step_limit` or `max_steps_per_task`. */
static struct word unit_of(const char *name)
{
    struct word unit = { name, name };

    for (struct word word = word_at(name); *word.start && !word_is_any(word, "per for");
         word = word_at(word.end)) {
        if (!word_is_any(word, bounds) && !word_is_any(word, "default num count"))
            unit = word;
    }
    return unit;
}

bool name_is_likely(const char *name)
{
    const struct word unit = unit_of(name);

    if (name_equals(name, "stepCountIs"))
        return true; /* the AI SDK's */
    if (word_is_any(unit, "calls") && !name_has_word(name, "tool llm model"))
        return false;
    if (name_has_word(name, bounds))
        return word_is_any(unit, inner_units) || word_is_any(unit, loose_units);
    return word_is_any(unit, "turns") && unit.start > word_at(name).start &&
           !name_has_word(name, "num n count total used completed remaining current avg min");
}

static bool is_name_part(char c)
{
    return is_alphanumeric(c) || c == '_' || c == '-';
}

/* Whole files pass through here, so only the names around a few words are taken apart. */
bool text_has_likely_name(const char *text)
{
    static const char *const anchors[] = {
        "max", "limit", "turns", "cap", "budget", "stepCountIs"
    };
    char name[64];

    for (size_t i = 0; i < COUNT_OF(anchors); i++) {
        for (const char *end = text, *start; (start = name_find(end, anchors[i]));) {
            for (end = start; is_name_part(*end);)
                end++;
            while (start > text && is_name_part(start[-1]))
                start--;
            snprintf(name, sizeof name, "%.*s", (int)(end - start), start);
            if (name_is_likely(name))
                return true;
        }
    }
    return false;
}

bool text_runs_agent(const char *text)
{
    if (name_contains(text, "learning_rate"))
        return false;
    for (struct word word = word_at(text), last = { text, text }; *word.start;
         last = word, word = word_at(word.end)) {
        if (word_is_any(word, agent_words) && !word_is_any(last, "user"))
            return true;
    }
    return name_contains(text, "tool_call") || name_contains(text, "system_prompt") ||
           name_contains(text, "chat.completions");
}

static bool is_near(const struct mention *mention, const char *words)
{
    return name_has_word(mention->key, words) || name_has_word(mention->scope, words) ||
           name_has_word(mention->callee, words) || name_has_word(path_base(mention->file), words);
}

static bool draws_screen(const char *path)
{
    const char *extension = strrchr(path, '.');

    return extension && name_has_word(extension, "tsx jsx vue svelte");
}

/* A script can only loop around an agent, though it may hand one a flag. */
static bool may_count_rounds(const struct mention *mention)
{
    if (name_has_word(mention->name, "tool") && !name_has_word(mention->name, "calls"))
        return false;
    return !word_is_any(unit_of(mention->name), inner_units) ||
           (text_ends_with(mention->file, ".sh") && mention->name[0] != '-');
}

enum standing mention_standing(const struct mention *mention, const struct strings *keys,
                               bool is_in_agent_code)
{
    static const char other_loops[] =
        "solve solver newton optimize optimizer minimize converge convergence fit train trainer "
        "training kmeans simulation retry poll polling scroll animation wizard undo";
    static const char streaks[] = "consecutive failure failed malformed empty idle stall repeated";
    const char *name = mention->name;
    const bool is_bounded = name_has_word(name, bounds);

    if (draws_screen(mention->file) && mention->is_default)
        return STANDING_POSSIBLE;
    if (name_has_key(name, keys) || !name_is_likely(name))
        return STANDING_SURE;
    if (name_has_word(name, streaks))
        return STANDING_NONE;
    if (name_equals(name, "stepCountIs") ||
        (is_bounded && word_is_any(unit_of(name), "turn turns")))
        return STANDING_SURE;
    if (is_near(mention, other_loops))
        return STANDING_NONE;
    if (!is_in_agent_code && !name_has_word(name, "tool turns") &&
        !name_has_word(mention->file, agent_words))
        return STANDING_UNLIKELY;
    if (draws_screen(mention->file) && !is_near(mention, agent_words))
        return STANDING_POSSIBLE;
    return is_bounded && !may_count_rounds(mention) ? STANDING_SURE : STANDING_POSSIBLE;
}
