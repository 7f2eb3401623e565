/*
 * One pass over the text, since every stored name goes through it. A rule is tried at the
 * character that gives its kind away, such as the '@' of an address, and looks around from there.
 * Titles are shortened before they come here, so an ellipsis may stand for a secret's end.
 */
#include <fnmatch.h>

#include "base/secret_scan.h"

#define ELLIPSIS "\xE2\x80\xA6"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"

enum {
    SHORTEST_TOKEN = 8,
    SHORTEST_RANDOM_RUN = 16
};

static bool closes_with(const char *start, const char *end, const char *suffix)
{
    return (size_t)(end - start) >= strlen(suffix) && opens_with(end - strlen(suffix), suffix);
}

/* What follows the first of the prefixes, which end with NULL, that the text opens with. */
static const char *after_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !opens_with(text, *prefixes))
        prefixes++;
    return *prefixes ? text + strlen(*prefixes) : NULL;
}

static const char *skip_word_back(const char *at, const char *floor, const char *marks)
{
    const char *const end = at;

    while (at > floor && end - at < LONGEST_NAME && is_in_word(at[-1], marks))
        at--;
    return at;
}

static bool has_digit(const char *start, const char *end)
{
    while (start < end && !is_digit(*start))
        start++;
    return start < end;
}

static bool has_random_run(const char *start, const char *end)
{
    int run = 0;

    for (; start < end && run < SHORTEST_RANDOM_RUN; start++)
        run = is_alphanumeric(*start) ? run + 1 : 0;
    return run == SHORTEST_RANDOM_RUN;
}

/* Tokens */

static const struct token_shape {
    const char *prefix;
    bool is_also_a_word; /* as in sk-learn, so the rest must look random */
} token_shapes[] = {
    { "ghp_" },       { "gho_" },        { "ghu_" },        { "ghs_" },      { "ghr_" },
    { "glpat-" },     { "github_pat_" }, { "gldt-" },       { "glrt-" },     { "gsk_", true },
    { "sk-ant-" },    { "sk-proj-" },    { "sk_live_" },    { "sk_test_" },  { "sk-", true },
    { "rk_live_" },   { "whsec_" },      { "shpat_" },      { "dop_v1_" },   { "dckr_pat_" },
    { "xoxb-" },      { "xoxp-" },       { "xoxa-" },       { "xoxs-" },     { "xapp-", true },
    { "AKIA", true }, { "akia", true },  { "ASIA", true },  { "AIza" },      { "ya29." },
    { "eyJ" },        { "npm_", true },  { "pypi-", true }, { "hf_", true }, { "xai-", true },
    { "SG.", true },
};

/* These are followed by the secret. */
static const char *const webhooks[] = { "hooks.slack.com/services/", "discord.com/api/webhooks/" };

static const char *skip_token(const char *at)
{
    while (is_alphanumeric(*at) || is_in(*at, "-_+") || (*at == '.' && is_alphanumeric(at[1])))
        at++;
    return at;
}

static bool is_token(const struct token_shape *shape, const char *at)
{
    const char *rest = at + strlen(shape->prefix);
    const char *end = skip_word(rest, "-_");

    if (shape->is_also_a_word)
        return has_random_run(rest, end) || (opens_with(end, ELLIPSIS) && has_digit(rest, end));
    return end - rest >= SHORTEST_TOKEN || opens_with(end, ELLIPSIS);
}

static struct secret shaped_token(const char *at)
{
    for (size_t i = 0; i < COUNT_OF(token_shapes); i++) {
        const struct token_shape *shape = &token_shapes[i];

        if (shape->prefix[0] == at[0] && text_starts_with(at, shape->prefix) && is_token(shape, at))
            return (struct secret){ at, skip_token(at) };
    }
    for (size_t i = 0; i < COUNT_OF(webhooks); i++) {
        if (webhooks[i][0] == at[0] && text_starts_with(at, webhooks[i]))
            return (struct secret){ at + strlen(webhooks[i]), skip_word(at, "./-_") };
    }
    return none;
}

/* "Bearer" also opens prose, as in "Bearer tokens expire". */
static struct secret bearer_token(const char *at)
{
    if (!opens_with(at, "bearer "))
        return none;
    const char *start = text_skip_space(at + strlen("bearer"));
    const char *end = skip_word(start, "-_.~+/=");
    const char *letters_end = start + (start < end);

    while ((*letters_end >= 'a' && *letters_end <= 'z') || *letters_end == '-')
        letters_end++;
    if (end - start < SHORTEST_TOKEN ||
        (end - letters_end <= 1 && end - start < SHORTEST_RANDOM_RUN))
        return none;
    return (struct secret){ start, end };
}

static struct secret private_key(const char *at)
{
    const char *title = at + strlen("-----BEGIN ");

    if (!text_starts_with(at, "-----BEGIN ") ||
        !closes_with(title, skip_word(title, " "), "PRIVATE KEY"))
        return none;
    return (struct secret){ at, at + strlen(at) };
}

/* Values of names that say secret */

bool secret_is_named(const char *name, size_t length)
{
    static const char *const endings[] = {
        "password",    "passwd",     "passphrase", "secret",     "token",         "credential",
        "credentials", "cookie",     "_pass",      "_pwd",       "_auth",         "authorization",
        "apikey",      "api_key",    "accesskey",  "access_key", "privatekey",    "private_key",
        "secretkey",   "secret_key", "accountkey", "_key_base",  "amz_signature", NULL,
    };
    /* In lower case these are as likely to be a sort key, or a count of tokens. */
    static const char *const variables[] = { "*_KEY",        "*_KEYS",     "*_PAT",   "?*PASS",
                                             "*SECRET_*",    "*PASSWORD*", "TOKEN_*", "*_TOKEN_*",
                                             "[Pp][Ww][Dd]", NULL };
    char plain[LONGEST_NAME + 1] = { 0 };

    if (length > LONGEST_NAME)
        return secret_is_named(name + length - LONGEST_NAME, LONGEST_NAME);
    memcpy(plain, name, length);
    for (char *mark = strpbrk(plain, "-."); mark; mark = strpbrk(mark, "-."))
        *mark = '_';
    for (const char *const *ending = endings; *ending; ending++) {
        if (closes_with(plain, plain + length, *ending))
            return true;
    }
    for (const char *const *shape = variables; *shape; shape++) {
        if (fnmatch(*shape, plain, 0) == 0)
            return true;
    }
    return false;
}

static bool is_placeholder(const char *value)
{
    static const char *const openings[] = { "${", "$(", "[redacted", "***", NULL };
    static const char *const words[] = { "true", "false", "null", "none", NULL };
    const size_t capitals = value[0] == '$' ? strspn(value + 1, CAPITALS) : 0;
    const char *word_end = after_any(value, words);

    if (after_any(value, openings) || (word_end && skip_word(value, "-_") == word_end))
        return true;
    return capitals > 0 && skip_word(value + 1, "_!#%*") == value + 1 + capitals;
}

/* A bare value ends at a space or at the next parameter, and leaves the brackets around it. */
static const char *bare_value_end(const char *start)
{
    const char *end = start;

    while (*end && !is_in(*end, WORD_ENDS) &&
           !(is_in(*end, "&;") && *skip_word(end + 1, "-_") == '='))
        end++;
    while (end > start && is_in(end[-1], "])},;.\\"))
        end--;
    return end;
}

static struct secret value_at(const char *at)
{
    at += is_in(at[0], "bru") && is_in(at[1], "\"'"); /* as in Python's b'...' */
    const char *quote = at + strspn(at, "\\");
    const bool is_quoted = is_in(*quote, QUOTES);
    const char *start = is_quoted ? quote + 1 : at;

    if (is_placeholder(start))
        return none;
    if (!is_quoted)
        return (struct secret){ start, bare_value_end(start) };
    const char *end = start;

    while (*end && strncmp(end, at, (size_t)(start - at)) != 0)
        end += end[0] == '\\' && end[1] ? 2 : 1;
    return (struct secret){ start, end };
}

/* A bare word after a colon may be prose, as in "reset password: add the form". */
static bool is_prose(const char *name, struct secret value, const char *given)
{
    const bool is_variable = strspn(name, CAPITALS) > 2;
    const bool is_key = is_variable || text_starts_with(name, "password:");

    if (!value.start || value.end - value.start < 3) /* "unexpected token: '}'" */
        return true;
    if (value.start != given || (is_key && !(*value.end == ' ' && is_letter(value.end[1]))))
        return false;
    const bool looks_random = value.end - value.start >= 6 && has_digit(value.start, value.end);

    return !looks_random && !has_random_run(value.start, value.end);
}

/* At the '=' or ':' of NAME=value, "name": "value" and their like. */
static struct secret named_value(const struct cursor *cursor)
{
    static const char *const schemes[] = { "Basic ", "Bearer ", "Token ", NULL };
    const char *at = cursor->at;
    const char *end = at;

    while (end > cursor->floor && at - end < 4 && is_in(end[-1], " ]\\" QUOTES))
        end--;
    const char *name = skip_word_back(end, cursor->floor, "-_.");
    const bool is_url_secret = end - name == 3 && name > cursor->floor && is_in(name[-1], "?&") &&
                               (opens_with(name, "key") || opens_with(name, "sig"));

    if (name == end || (at[0] == ':' && at[1] == ':') ||
        !(secret_is_named(name, (size_t)(end - name)) || is_url_secret))
        return none;
    const char *sign_end = at + 1 + strspn(at + 1, "=>");
    const char *given = sign_end + strspn(sign_end, " ");
    const struct secret value = value_at(text_or(after_any(given, schemes), given));
    const bool is_empty = *at == '=' && end == at && given > sign_end;

    if (*at == '=' && sign_end == at + 1)
        return is_empty ? none : value;
    return is_prose(name, value, given) ? none : value;
}

/* At the '<' of <password>value</password>. */
static struct secret element_value(const char *at)
{
    const char *end = skip_word(at + 1, "-_.");

    if (*end != '>' || !secret_is_named(at + 1, (size_t)(end - at - 1)) || is_placeholder(end + 1))
        return none;
    const char *value_end = skip_until(end + 1, "<");

    return text_starts_with(value_end, "</") ? (struct secret){ end + 1, value_end } : none;
}

/* At the first dash of "--password value" or of curl's "-u name:password". */
static struct secret option_value(const struct cursor *cursor)
{
    const char *at = cursor->at;

    if (at > cursor->text && at[-1] != ' ')
        return none;
    const char *end = skip_word(at, "-");

    if (*end != ' ' || end[1] == '-')
        return none;
    const struct secret value = value_at(end + 1);

    if (text_starts_with(at, "-u ") || text_starts_with(at, "--user "))
        return value.start && skip_until(value.start, ":") < value.end ? value : none;
    return at[1] == '-' && secret_is_named(at, (size_t)(end - at)) ? value : none;
}

/* Addresses */

static const char *last_at_sign(const char *start, const char *end)
{
    while (end > start && end[-1] != '@')
        end--;
    return end > start ? end - 1 : NULL;
}

/* After the "://". The name goes too: it may be the token. */
static struct secret url_credentials(const char *start)
{
    const char *url_end = skip_until(start, WORD_ENDS);
    const char *host_end = skip_until(start, "/" WORD_ENDS);
    const char *colon = skip_until(start, ":/@" WORD_ENDS);
    const char *end = last_at_sign(start, host_end);
    const size_t digits = *colon == ':' ? strspn(colon + 1, "0123456789") : 0;
    const bool is_port = digits > 2 && !is_alphanumeric(colon[1 + digits]);

    /* People do not escape the slashes in a password. */
    if (!end && *colon == ':' && *start != '[' && !is_port)
        end = closes_with(start, url_end, ELLIPSIS) ? url_end : last_at_sign(start, url_end);
    if (!end || text_starts_with(start, "git@") || opens_with(start, "[redacted"))
        return none;
    return (struct secret){ start, end };
}

/* The same in a URL that is itself a parameter. */
static struct secret encoded_credentials(const char *start)
{
    const char *end = start;

    while (end - start < LONGEST_LOOK && *end && !is_in(*end, "&[" WORD_ENDS) &&
           !opens_with(end, "%2F") && !opens_with(end, "%40"))
        end++;
    return opens_with(end, "%40") ? (struct secret){ start, end } : none;
}

/* At the '@' of Go's name:password@tcp(host), or of Oracle's thin:name/password@host. */
static struct secret driver_credentials(const struct cursor *cursor)
{
    const char *at = cursor->at;
    const char *password = skip_word_back(at, cursor->floor, "-_.!#$%*+");

    if (password == cursor->floor || !is_in(password[-1], ":/"))
        return none;
    const char *name = skip_word_back(password - 1, cursor->floor, "-_.");

    return text_starts_with(at, "@tcp(") || closes_with(cursor->floor, name, ":thin:")
               ? (struct secret){ name, at }
               : none;
}

/* As in react@18.2.0-rc.one, icon@2x.png and getty@tty1.service. */
static bool is_version_or_file(const char *domain, const char *ending, const char *end)
{
    static const char *const suffixes[] = {
        "png", "jpg", "jpeg", "gif", "svg", "webp", "js",   "mjs",  "ts",    "tsx",     "jsx",
        "css", "md",  "txt",  "log", "xml", "yml",  "yaml", "json", "jsonl", "service", "patch",
    };
    const char *digits = domain + (*domain == 'v');
    const char *dot = digits + strspn(digits, "0123456789");

    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if ((size_t)(end - ending) == strlen(suffixes[i]) && opens_with(ending, suffixes[i]))
            return true;
    }
    return dot > digits && dot[0] == '.' && is_digit(dot[1]);
}

/* The end of the last part of a domain that is a word, as "com" in "example.com-True", or NULL. */
static const char *domain_end(const char *domain)
{
    const char *limit = skip_word(domain, "-." ACCENTS);
    const char *ending = NULL;
    const char *end = NULL;

    if (opens_with(limit, ELLIPSIS))
        return limit;
    for (const char *at = domain + 1; at < limit; at++) {
        if (at[-1] == '.' && is_letter(at[0]) && is_letter(at[1])) {
            ending = at;
            end = skip_word(at, "");
        }
    }
    return end && !is_version_or_file(domain, ending, end) ? end : NULL;
}

/* At the '@' or "%40". In Python, x@self.weights is a product. */
static struct secret mail_address(const struct cursor *cursor, const char *domain)
{
    const char *at = cursor->at;
    const char *start = skip_word_back(at, cursor->floor, "._%+-" ACCENTS);

    while (start < at &&
           ((unsigned char)*start & 0xC0) == 0x80) /* the tail of a longer character */
        start++;
    if (start == at || (at - start == 3 && opens_with(start, "git")) || opens_with(domain, "self."))
        return none;
    const char *end = domain_end(domain);

    return end ? (struct secret){ start, end } : none;
}

static struct secret secret_at(const struct cursor *cursor)
{
    const char *at = cursor->at;
    struct secret found;

    switch (*at) {
    case '@':
        found = driver_credentials(cursor);
        return found.start ? found : mail_address(cursor, at + 1);
    case '%':
        if (opens_with(at, "%3A%2F%2F"))
            return encoded_credentials(at + strlen("%3A%2F%2F"));
        return opens_with(at, "%40") ? mail_address(cursor, at + strlen("%40")) : none;
    case '<':
        return element_value(at);
    case '/':
    case '\\':
        return secret_home_folder(cursor);
    case ':':
        if (text_starts_with(at, "://") || text_starts_with(at, ":\\/\\/"))
            return url_credentials(at + 1 + strspn(at + 1, "/\\"));
        return named_value(cursor);
    case '=':
        return named_value(cursor);
    case '-':
        return at[1] == '-' && at[2] == '-' ? private_key(at) : option_value(cursor);
    default:
        if (!is_letter(*at) || follows_word(cursor))
            return none;
        return is_in(*at, "bB") ? bearer_token(at) : shaped_token(at);
    }
}

/* No rule applies within a word. The letter of an escape is a word of its own. */
static const char *next_place(const struct cursor *cursor)
{
    const char *at = cursor->at;

    if (!is_alphanumeric(*at) || (at > cursor->text && at[-1] == '\\'))
        return at + 1;
    while (is_alphanumeric(*at))
        at++;
    return at;
}

bool secret_find(const char *text, const char *from, struct secret *secret)
{
    for (struct cursor cursor = { text, from, from }; *cursor.at; cursor.at = next_place(&cursor)) {
        *secret = secret_at(&cursor);
        if (secret->start && secret->end > secret->start)
            return true;
    }
    return false;
}
