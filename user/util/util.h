/* SPDX-License-Identifier: GPL-2.0-only */
/* Small things for all of pmcread, but not for the library. */
#ifndef PMCREAD_UTIL_H
#define PMCREAD_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

/* Multiplying by it spreads a number over the upper bits, for a hash. */
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
/* Negative, zero or positive, for qsort(). */
#define cmp_int(a, b) (((a) > (b)) - ((a) < (b)))
#define PRINTF_LIKE(text, args) __attribute__((format(printf, text, args)))

#define WHITE_SPACE " \t\r\n"

#define NOT_KNOWN UINT64_MAX

#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

/* After a pointer's name, which must have an initializer: frees what it holds at the end of its scope. */
#define autofree __attribute__((cleanup(free_pointer)))

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

/* The same for a descriptor, which may be -1. */
#define autoclose __attribute__((cleanup(close_descriptor)))

static inline void close_descriptor(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

/* These end the program if memory runs out. */
void *xcalloc(size_t n, size_t size);
void *xreallocarray(void *array, size_t n, size_t size);
char *xstrdup(const char *text);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
char *joined(const char *first, const char *second, const char *third);
void *must(void *allocation);
/* Makes room for one more in an array of @n that only this function has grown. */
void *grow(void *array, size_t n, size_t size);
/* Adds to a list with commas, which starts as NULL. */
void append_item(char **list, const char *item);

/* A new copy of @len bytes of @text, without white space at either end. */
char *trimmed(const char *text, size_t len);

/* Decimal digits and nothing else, but for white space around them. */
bool parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number);
/* Decimal, or hexadecimal after "0x", and nothing else. */
bool parse_integer(const char *text, uint64_t *number);

static inline uint64_t ns_of_timespec(struct timespec time)
{
	return (uint64_t)time.tv_sec * NSEC_PER_SEC + (uint64_t)time.tv_nsec;
}

static inline uint64_t known_sum(uint64_t a, uint64_t b)
{
	return a == NOT_KNOWN || b == NOT_KNOWN ? NOT_KNOWN : a + b;
}

static inline void prefetch(const void *start, size_t size)
{
	const size_t cache_line = 64;

	for (size_t at = 0; at < size; at += cache_line)
		__builtin_prefetch((const char *)start + at, 1, 2);
}

static inline double seconds(uint64_t ns)
{
	return (double)ns / NSEC_PER_SEC;
}

uint64_t clock_ns(clockid_t clock);

/* -1 unless it is a regular file: opening anything else may block, or do harm. */
int open_regular(const char *path);
/* The same, with openat()'s @dir and further @flags. */
int open_regular_at(int dir, const char *path, int flags);

/* These return NULL with errno set and @len 0, or @len bytes and a NUL. @len is optional. */
char *read_file(int dir, const char *name, size_t *len);
/* For a file of /proc that is made up in one piece. It spares the read at the end. */
char *read_proc_file(int dir, const char *name);
/* All that is left of @fd. */
char *read_rest(int fd, size_t *len);
/* Without a byte order mark. */
char *read_text_file(const char *path, size_t *len);
char *after_byte_order_mark(char *text);

#endif /* PMCREAD_UTIL_H */
