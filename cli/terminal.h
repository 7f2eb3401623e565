/* Messages and progress. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include "report/report.h"

/* A line on standard error, after "debrief: ". Its text cannot steer a terminal or CI. */
void terminal_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same on standard output, as it is. */
void terminal_print(const char *format, ...) PRINTF_LIKE(1, 2);

/* Prints a document and frees it. */
void terminal_print_json(json_t *root);

/* Fails if anything printed so far could not be written. */
int terminal_flush(struct error *err);

/* How standard output should look. */
struct terminal_style terminal_style(bool is_brief);

bool terminal_shows_progress(void);
void terminal_draw_progress(int64_t bytes_done, int64_t bytes_in_all);
void terminal_clear_progress(void);

#endif
