/* Splitting a shell command into simple commands, well enough to tell what they run. */
#include "ingest/formats/transcript/shell.h"

#define QUOTED_DOCUMENT "$(cat <<"

/* A here-document ends at the line that holds its last word alone. */
static const char *after_document(const char *text, const char *last_word, size_t length)
{
    for (const char *at = strchr(text, '\n'); at; at = strchr(at, '\n')) {
        at += strspn(at, "\n\t");
        if (strncmp(at, last_word, length) == 0 && (!at[length] || strchr("\r\n)", at[length])))
            return at + length;
    }
    return text + strlen(text);
}

/* Commit messages come as "$(cat <<'EOF' ...)", within which quotes are only text. */
static const char *after_quoted_document(const char *at)
{
    at += strlen(QUOTED_DOCUMENT);
    at += strspn(at, "- '\"");
    return after_document(at, at, strcspn(at, "'\" \r\n"));
}

static const char *after_word(const char *at)
{
    char quote = '\0';

    for (; *at && (quote || is_letter(*at) || !strchr(" \t\r\n;&|<>()", *at)); at++) {
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (*at == '$' && quote == '"' && text_starts_with(at, QUOTED_DOCUMENT))
            at = after_quoted_document(at) - 1;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
    }
    return at;
}

static const char *take_word(struct arena *arena, const char **text)
{
    const char *start = *text + strspn(*text, " \t");
    const char *end = after_word(start);
    const bool is_quoted =
        end - start >= 2 && (*start == '\'' || *start == '"') && end[-1] == *start;

    *text = end;
    return arena_strndup(arena, start + is_quoted, (size_t)(end - start) - (is_quoted ? 2 : 0));
}

/* Takes the 2 of "2>" off the words. It is 1, standard output, where none is written. */
static char take_descriptor(const char *arrow, struct strings *words)
{
    const char *last = words->count > 0 ? words->items[words->count - 1] : "";

    if (!is_digit(*last) || last[1] || arrow[-1] != *last)
        return '1';
    words->count--;
    return arrow[-1];
}

/* Gives the word that ends a here-document, if this redirection opens one. */
static const char *take_redirection(struct arena *arena, const char **text,
                                    struct simple_command *command)
{
    const bool is_output = **text == '>' && take_descriptor(*text, &command->words) == '1';
    const bool is_document = text_starts_with(*text, "<<") && (*text)[2] != '<';

    *text += strspn(*text, "<>-");
    const bool is_duplicate = **text == '&';

    *text += is_duplicate;
    const char *target = take_word(arena, text);

    if (is_output && !is_duplicate && !lists("/dev/stdout /dev/stderr /dev/tty", target)) {
        command->diverts_output = true;
        command->writes_file = command->writes_file || !text_starts_with(target, "/dev/");
    }
    return is_document && *target ? target : NULL;
}

static bool ends_command(const char *at)
{
    return !*at || (strchr("\n;&|()", *at) && !text_starts_with(at, "&>"));
}

bool shell_next_command(struct arena *arena, const char **text, struct simple_command *command)
{
    size_t separators = 0;

    while ((*text)[separators] &&
           (is_space((*text)[separators]) || ends_command(*text + separators)))
        separators++;
    const char *bar = memchr(*text, '|', separators);
    const char *at = *text + separators;
    const char *document_end = NULL;

    *command = (struct simple_command){
        .operators = arena_strndup(arena, *text, separators),
        .is_piped_into = bar && bar[1] != '|',
    };
    if (!*at)
        return false;
    while (!ends_command(at)) {
        if (*at == '#')
            at += strcspn(at, "\n");
        else if (text_starts_with(at, "\\\n"))
            at += 2;
        else if (is_space(*at) || *at == '&')
            at++;
        else if (*at == '<' || *at == '>')
            document_end = text_or(take_redirection(arena, &at, command), document_end);
        else
            strings_add(arena, &command->words, take_word(arena, &at));
    }
    *text = document_end ? after_document(at, document_end, strlen(document_end)) : at;
    return true;
}
