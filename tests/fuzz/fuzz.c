// SPDX-License-Identifier: GPL-2.0-only
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"

const char *__asan_default_options(void)
{
	return "detect_stack_use_after_return=1";
}

/* Not to stderr, which a target may have taken for pmcread's notices. */
void broken(const char *file, int line, const char *promise)
{
	dprintf(STDERR_FILENO, "%s:%d: not true: %s\n", file, line, promise);
	abort();
}

void *copy_exactly(const void *data, size_t size)
{
	return memcpy(must(malloc(size)), data, size);
}

char *copy_as_text(const void *data, size_t size)
{
	return memcpy(xcalloc(size + 1, 1), data, size);
}

void touch(const void *data, size_t size)
{
	void *volatile copy = size ? copy_exactly(data, size) : NULL;

	free(copy);
}

char *scratch_fill(struct scratch *file, const void *data, size_t size)
{
	if (!*file->path) {
		file->fd = memfd_create("scratch", MFD_CLOEXEC);
		snprintf(file->path, sizeof(file->path), "/proc/self/fd/%d", file->fd);
	}
	require(!ftruncate(file->fd, 0) && !lseek(file->fd, 0, SEEK_SET));
	require(pwrite(file->fd, data, size, 0) == (ssize_t)size);
	return file->path;
}
