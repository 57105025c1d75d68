/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Other people's files are handled by two child processes. The finder keeps our
 * privileges, and follows paths and opens files but reads none. The parser reads what
 * the finder hands it, as nobody and under limits. Either may hang or crash, which
 * fails the one request: the next gets new children. What the parser answers is as
 * little to be trusted as the file.
 *
 * A third child, like the finder, takes the requests that may not keep the caller waiting.
 */
#ifndef PMCREAD_UTIL_SANDBOX_H
#define PMCREAD_UTIL_SANDBOX_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* In the finder. Returns a new descriptor, or -1. @fd is closed afterwards. */
typedef int find_fn(const void *where, int fd, FILE *answer);
/* In the parser. So is this @fd. */
typedef void parse_fn(const void *what, size_t size, int fd, FILE *answer);

/* A route's mount is a device's number, or one of these with a number of that kind. */
#define OF_DIRECTORY (1ULL << 63)
#define ANY_ROOT (1ULL << 62)
#define OF_NAMESPACE (1ULL << 61)
#define OF_PROCESS (1ULL << 60)

/* A way to a file. */
struct sandbox_route {
	find_fn *find; /* without one, @fd is the file */
	const void *where; /* its argument, which gets a NUL after it */
	size_t size;
	int fd; /* stays the caller's; or -1 */
	uint64_t mount; /* the same for all that would hang together; or 0 */
	bool patient; /* it is no tenant's, and may take any time */
	bool brief; /* it is given up once it sleeps; a waiting caller may ask for it */
};

struct sandbox_answer {
	bool found; /* if not, the bytes are the finder's */
	int fd; /* from sandbox_find(), and then the caller's; or -1 */
	char *bytes; /* with a NUL after them */
	size_t size, taken;
};

/* What the caller has to do while it waits. */
struct sandbox_wait {
	int fd;
	bool (*on_input)(void *data); /* also after a pause; false for no more */
	void *data;
	bool hurried; /* all requests together get a few seconds */
	const int *other_fd; /* optional; its input counts the same */
};

/* Of the reasons for a failure, those with which nothing has been tried. */
extern const char sandbox_skipped[], sandbox_postponed[], sandbox_no_child[];

static inline bool sandbox_gave_up(const char *why)
{
	return why && why != sandbox_skipped && why != sandbox_postponed && why != sandbox_no_child;
}

/* Optional. The children keep a copy of our memory, so the earlier the better. */
void sandbox_start(void);
/* Likewise, for brief routes. */
void sandbox_start_brief(void);
/* Holds until the next call. NULL is for none. */
void sandbox_while_waiting(const struct sandbox_wait *waiting);

/*
 * These return NULL, or why there is no answer. It is to be freed in both cases. What
 * the first finds must be O_PATH: any other descriptor can hang even in close().
 */
const char *sandbox_find(const struct sandbox_route *route, struct sandbox_answer *answer);
const char *sandbox_parse(const struct sandbox_route *route, parse_fn *parse, const void *what,
			  size_t size, struct sandbox_answer *answer);

void answer_put_text(FILE *answer, const char *text);
/* False, and zeros, if too little is left. */
bool answer_take(struct sandbox_answer *answer, void *data, size_t size);
/* Empty if nothing is left. */
const char *answer_take_text(struct sandbox_answer *answer);
void answer_free(struct sandbox_answer *answer);

/* The descriptors from @first up to, but not including, @end. */
void close_between(int first, int end);

#endif /* PMCREAD_UTIL_SANDBOX_H */
