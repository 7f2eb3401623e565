#include "ingest/formats/transcript/shell_output.h"

#include "base/path.h"
#include "base/text.h"

/* Follows one command's output along the line. */
struct flow {
    size_t depth;    /* of the groups that were opened after the command */
    bool is_carried; /* the output of what was read last includes it */
};

static bool is_at_hand(const struct flow *flow)
{
    return flow->is_carried && flow->depth == 0;
}

/* A group that was opened before the command has its output too. */
static void close_group(struct flow *flow)
{
    if (flow->depth > 0)
        flow->depth--;
    else
        flow->is_carried = true;
}

/* Tells whether the operators pipe the output into the next command. */
static bool follow_operators(struct flow *flow, const char *operators)
{
    bool is_piped = false;

    for (const char *at = operators; *at; at++) {
        const bool is_or = text_starts_with(at, "||");

        if (*at == '(')
            flow->depth++;
        else if (*at == ')')
            close_group(flow);
        else if (*at == '|' && !is_or)
            is_piped = is_at_hand(flow);
        else if (strchr("|;&\n", *at) && flow->depth == 0 && !is_piped)
            flow->is_carried = false;
        at += is_or;
    }
    return is_piped;
}

static void follow_keyword(struct flow *flow, const char *word)
{
    static const char *const openers[] = { "{", "if", "for", "while", "until", NULL };
    static const char *const closers[] = { "}", "fi", "done", NULL };

    if (text_is_one_of(word, openers))
        flow->depth++;
    else if (text_is_one_of(word, closers))
        close_group(flow);
}

bool shell_output_is_filtered(struct arena *arena, const struct simple_command *command,
                              const char *rest)
{
    static const char *const copiers[] = { "tee", "cat", NULL };
    struct flow flow = { .is_carried = true };
    struct simple_command next;

    if (command->diverts_output)
        return true;
    while (shell_next_command(arena, &rest, &next)) {
        const char *word = next.words.count > 0 ? next.words.items[0] : "";

        if (follow_operators(&flow, next.operators) && !text_is_one_of(path_base(word), copiers))
            return true;
        follow_keyword(&flow, word);
        if (is_at_hand(&flow) && next.diverts_output)
            return true;
    }
    return false;
}
