/* Undoing what a chat, an editor or a CI log does to a text on its way to a file. */
#ifndef BASE_PASTED_H
#define BASE_PASTED_H

#include "base/buf.h"

/* The character that a byte which is no part of UTF-8 stands for in Windows-1252. */
unsigned pasted_character(unsigned char byte);

/* Appends the text as UTF-8, with plain spaces for non-breaking ones. Lines keep their numbers. */
void pasted_add_plain(struct buf *out, const char *text, size_t length);
const char *pasted_plain(struct arena *arena, const char *text);

/* The line after the first one that opens or closes a Markdown fence, or NULL. */
const char *pasted_after_fence(const char *text);
bool pasted_is_fence(const char *line);

/* The same if only a few words precede the fence: in a longer page it holds a mere example. */
const char *pasted_inside_fence(const char *text);

/* Where the text's one fenced block begins, if it has little prose around it; else NULL. */
const char *pasted_lone_block(const char *text);

/* Appends that block with an empty line for each line before it, or else the whole text. */
void pasted_add_unfenced(struct buf *out, const char *text, size_t length);

/* Whether a line among lines of JSON is a comment, a fence or the end mark of DOS. */
bool pasted_is_aside(const char *line);

/* The line without the time that a CI service has put before it. */
const char *pasted_after_stamp(const char *line);

/* Appends the line without terminal escapes, such as colours. */
void pasted_add_colourless(struct buf *out, const char *line, size_t length);

#endif
