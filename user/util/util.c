// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util.h"

void *must(void *allocation)
{
	if (!allocation)
		errx(EXIT_FAILURE, "out of memory");
	return allocation;
}

void *xcalloc(size_t n, size_t size)
{
	return must(calloc(n ?: 1, size));
}

void *xreallocarray(void *array, size_t n, size_t size)
{
	return must(reallocarray(array, n, size));
}

/* Its capacity is the next power of two. */
void *grow(void *array, size_t n, size_t size)
{
	return n & (n - 1) ? array : xreallocarray(array, n ? 2 * n : 1, size);
}

char *xstrdup(const char *text)
{
	return must(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, format);
	len = vasprintf(&text, format, args);
	va_end(args);
	return must(len < 0 ? NULL : text);
}

char *joined(const char *first, const char *second, const char *third)
{
	char *text = must(malloc(strlen(first) + strlen(second) + strlen(third) + 1));

	stpcpy(stpcpy(stpcpy(text, first), second), third);
	return text;
}

void append_item(char **list, const char *item)
{
	char *longer = *list ? xasprintf("%s, %s", *list, item) : xstrdup(item);

	free(*list);
	*list = longer;
}

char *trimmed(const char *text, size_t len)
{
	while (len && isspace((unsigned char)*text)) {
		text++;
		len--;
	}
	while (len && isspace((unsigned char)text[len - 1]))
		len--;
	return must(strndup(text, len));
}

bool parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number)
{
	char *end;

	text += strspn(text, WHITE_SPACE);
	errno = 0;
	*number = strtoull(text, &end, 10);
	return isdigit((unsigned char)*text) && !end[strspn(end, WHITE_SPACE)] && !errno &&
	       *number >= min && *number <= max;
}

bool parse_integer(const char *text, uint64_t *number)
{
	char *end;

	if (strncasecmp(text, "0x", 2) != 0)
		return parse_number(text, 0, UINT64_MAX, number);
	errno = 0;
	*number = strtoull(text, &end, 16);
	return !*end && !errno;
}

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return ns_of_timespec(now);
}

/* Its owner may swap it at any time, so what is opened is the very one that was checked. */
int open_regular_at(int dir, const char *path, int flags)
{
	const int reading = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
	int handle autoclose = openat(dir, path, O_PATH | O_CLOEXEC | flags);
	struct stat file;
	char link[32];
	int fd;

	if (handle < 0 || fstat(handle, &file) || !S_ISREG(file.st_mode))
		return -1;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", handle);
	fd = open(link, reading);
	/* A report may be made where there is no /proc. */
	return fd < 0 && errno == ENOENT ? openat(dir, path, reading | flags) : fd;
}

int open_regular(const char *path)
{
	return open_regular_at(AT_FDCWD, path, 0);
}

static char *read_from(int fd, size_t *len, bool short_is_last)
{
	size_t size = 0, n = 0;
	char *text = NULL;
	ssize_t got = 1;

	for (; got > 0 && !(short_is_last && n < size); n += got > 0 ? (size_t)got : 0) {
		if (n == size) {
			size = size ? 2 * size : 4096;
			text = xreallocarray(text, size + 1, 1);
		}
		got = read(fd, text + n, size - n);
	}
	if (len)
		*len = got < 0 ? 0 : n;
	if (got < 0) {
		free(text);
		return NULL;
	}
	text[n] = '\0';
	return text;
}

char *read_rest(int fd, size_t *len)
{
	return read_from(fd, len, false);
}

char *read_file(int dir, const char *name, size_t *len)
{
	int fd autoclose = openat(dir, name, O_RDONLY | O_CLOEXEC);

	if (len)
		*len = 0;
	return fd < 0 ? NULL : read_from(fd, len, false);
}

char *read_proc_file(int dir, const char *name)
{
	int fd autoclose = openat(dir, name, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? NULL : read_from(fd, NULL, true);
}

char *after_byte_order_mark(char *text)
{
	static const char mark[] = "\xef\xbb\xbf";

	return strncmp(text, mark, strlen(mark)) ? text : text + strlen(mark);
}

char *read_text_file(const char *path, size_t *len)
{
	size_t n;
	char *text = read_file(AT_FDCWD, path, &n),
	     *start = text ? after_byte_order_mark(text) : NULL;

	n -= (size_t)(start - text);
	if (len)
		*len = n;
	return text ? memmove(text, start, n + 1) : NULL;
}
