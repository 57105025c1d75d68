// SPDX-License-Identifier: GPL-2.0-only
/* The library is loaded only when it is needed: it brings thirty others, which slow any start. */
#include <dlfcn.h>
#include <errno.h>

#include "debuginfod.h"
#include "util/text.h"

#define LIBRARY "libdebuginfod.so.1"
#define QUIET_NS NSEC_PER_SEC

struct debuginfod_client;

typedef int progress_fn(struct debuginfod_client *client, long done, long total);
typedef int find_fn(struct debuginfod_client *client, const unsigned char *id, int size,
		    char **path);

static struct {
	bool tried;
	void *library;
	struct debuginfod_client *client; /* NULL once the servers have failed */
	const char *unannounced; /* the name of the file that is being fetched */
	uint64_t began;
} the;

static int tell_of_wait(struct debuginfod_client *client, long done, long total)
{
	if (the.unannounced && clock_ns(CLOCK_MONOTONIC) > the.began + QUIET_NS) {
		notice("asking debuginfod for %s; to do without, unset DEBUGINFOD_URLS",
		       the.unannounced);
		the.unannounced = NULL;
	}
	return 0;
}

static void begin(void)
{
	const char *servers = getenv("DEBUGINFOD_URLS");
	void (*set_progress)(struct debuginfod_client * client, progress_fn * fn);
	struct debuginfod_client *(*new_client)(void);

	the.tried = true;
	if (!servers || !servers[strspn(servers, WHITE_SPACE)])
		return;
	the.library = dlopen(LIBRARY, RTLD_NOW);
	if (!the.library) {
		notice("DEBUGINFOD_URLS is not used, since " LIBRARY
		       " is missing; install libdebuginfod1 (apt) or elfutils-debuginfod-client (dnf)");
		return;
	}
	new_client = dlsym(the.library, "debuginfod_begin");
	set_progress = dlsym(the.library, "debuginfod_set_progressfn");
	the.client = new_client();
	if (the.client)
		set_progress(the.client, tell_of_wait);
}

/* A server that does not answer would cost each file a time-out. */
char *debuginfod_fetch(enum download kind, const struct pmc_file_id *id, const char *name)
{
	char *path = NULL;
	find_fn *find;
	int ret;

	if (!id->size || id->flags & PMC_FILE_CHECKSUM)
		return NULL;
	if (!the.tried)
		begin();
	if (!the.client)
		return NULL;
	find = dlsym(the.library, kind == DOWNLOAD_DEBUGINFO ? "debuginfod_find_debuginfo" :
							       "debuginfod_find_executable");
	the.unannounced = name;
	the.began = clock_ns(CLOCK_MONOTONIC);
	ret = find(the.client, id->bytes, id->size, &path);
	if (ret >= 0) {
		close(ret);
		return path;
	}
	if (ret != -ENOENT && ret != -EFBIG) {
		notice("debuginfod has failed for %s (%s), and is not asked again; check DEBUGINFOD_URLS",
		       name, strerror(-ret));
		the.client = NULL;
	}
	return NULL;
}
