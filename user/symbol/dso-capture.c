// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "dso-capture.h"
#include "dso-search.h"
#include "parser.h"

/* A container has some twenty. Each keeps its disk space, if it is deleted. */
#define MAX_HELD 4096
#define SPARE_DESCRIPTORS 256
#define FILES_GAP_NS (10 * NSEC_PER_SEC)

struct known_file {
	struct file_key key;
	bool read;
	bool harmful; /* it has cost a child, and is never tried again */
	bool seen; /* since the last sweep of these */
	struct pmc_file_id id;
};

struct held {
	uint32_t number;
	int handle;
	uint64_t device;
	bool needed;
	bool has_debug_file; /* which has the next number */
};

/* Most mappings repeat one of a moment ago: its file, or else its process. */
struct repeated_map {
	struct {
		uint64_t device, inode;
		const char *path;
		uint64_t pid;
	} key;
	uint64_t since; /* it holds for those from then on, by CLOCK_REALTIME; 0 for none */
	struct pmc_file_id id;
};

struct settling {
	struct dso_capture *capture;
	struct sink sink;
	uint64_t realtime; /* as for mapped_inode_of() */
	struct hashmap repeats;
	struct strpool paths;
};

void dso_capture_init(struct dso_capture *capture)
{
	*capture = (struct dso_capture){ .files = HASHMAP_OF(struct known_file) };
	sandbox_start();
}

void dso_capture_free(struct dso_capture *capture)
{
	for (uint32_t i = 0; i < capture->nr_held; i++)
		close(capture->held[i].handle);
	free(capture->held);
	hashmap_free(&capture->files);
	record_buffer_free(&capture->maps);
	range_map_free(&capture->changes);
}

/* Not before it is needed: by then a COMMAND has been forked, with the usual limit. */
static void make_room(struct dso_capture *capture)
{
	struct rlimit limit;
	rlim_t all;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = MAX(limit.rlim_cur, MIN(limit.rlim_max, MAX_HELD + SPARE_DESCRIPTORS));
	setrlimit(RLIMIT_NOFILE, &limit);
	getrlimit(RLIMIT_NOFILE, &limit);
	all = limit.rlim_cur;
	capture->room = (uint32_t)MIN(all - MIN(all / 2, SPARE_DESCRIPTORS), MAX_HELD);
	capture->held = xcalloc(capture->room, sizeof(*capture->held));
}

static int by_number(const void *key, const void *item)
{
	uint32_t a = *(const uint32_t *)key, b = ((const struct held *)item)->number;

	return cmp_int(a, b);
}

static struct held *find_held(const struct dso_capture *capture, uint32_t number)
{
	if (!capture->nr_held)
		return NULL;
	return bsearch(&number, capture->held, capture->nr_held, sizeof(struct held), by_number);
}

void dso_capture_drop(struct dso_capture *capture, uint32_t number)
{
	struct held *held = find_held(capture, number);

	if (!held)
		return;
	close(held->handle);
	memmove(held, held + 1,
		(size_t)(capture->held + --capture->nr_held - held) * sizeof(*held));
}

static uint32_t hold(struct dso_capture *capture, int handle, uint64_t device)
{
	if (!capture->held)
		make_room(capture);
	if (capture->nr_held == capture->room)
		dso_capture_drop(capture, capture->held->number);
	capture->held[capture->nr_held++] =
		(struct held){ ++capture->numbers, handle, device, .needed = true };
	return capture->numbers;
}

struct sandbox_route dso_capture_file(const struct dso_capture *capture, uint32_t number)
{
	const struct held *held = find_held(capture, number);

	return held ? route_through(held->handle, held->device) : route_through(-1, 0);
}

struct sandbox_route dso_capture_debug_file(const struct dso_capture *capture, uint32_t number)
{
	const struct held *held = find_held(capture, number);

	return dso_capture_file(capture, held && held->has_debug_file ? number + 1 : 0);
}

void dso_capture_keep(struct dso_capture *capture, uint32_t number)
{
	struct held *held = find_held(capture, number);

	if (held)
		held->needed = true;
	if (held && held->has_debug_file && (held = find_held(capture, number + 1)))
		held->needed = true;
}

void dso_capture_sweep(struct dso_capture *capture)
{
	for (uint32_t i = capture->nr_held; i--;) {
		if (capture->held[i].needed)
			capture->held[i].needed = false;
		else
			dso_capture_drop(capture, capture->held[i].number);
	}
}

/* Ours is that of every task of our word size. The others' lie below 4 GiB. */
static struct pmc_file_id vdso_id(struct dso_capture *capture, const struct pmc_record_map *map)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the vector holds a pointer */
	const Elf64_Ehdr *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct elf_id identity;
	int fd;

	if (!vdso || map->start <= UINT32_MAX)
		return (struct pmc_file_id){ 0 };
	if (find_held(capture, capture->vdso.number))
		return capture->vdso;
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd < 0)
		return (struct pmc_file_id){ 0 };
	capture->vdso = (struct pmc_file_id){ .number = hold(capture, fd, 0) };
	if (write(fd, vdso, vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize) > 0 &&
	    elf_id_read(&identity, fd)) {
		identity.id.number = capture->vdso.number;
		capture->vdso = identity.id;
	}
	return capture->vdso;
}

/* Takes its handle over, and holds that if it is @worth it. */
static struct pmc_file_id adopt(struct dso_capture *capture, struct known_file *known,
				const struct location *location, bool worth)
{
	known->seen = true;
	if (worth && location->foreign && !find_held(capture, known->id.number))
		known->id.number = hold(capture, location->handle, location->key.device);
	else
		close(location->handle);
	return known->id;
}

/* At once, since the container may be gone by the time that its functions are wanted. */
static void hold_debug_file(struct dso_capture *capture, const struct location *location,
			    const char *path, const struct elf_facts *facts)
{
	char *paths[MAX_DEBUG_PATHS];
	size_t n = debug_paths(paths, path, &facts->identity.id, facts->link);
	int handle = locate_under_root(location->pid, paths, n);

	while (n)
		free(paths[--n]);
	if (handle < 0)
		return;
	capture->held[capture->nr_held - 1].has_debug_file = true;
	hold(capture, handle, location->key.device);
}

static const char *identify(struct dso_capture *capture, const struct location *location,
			    const char *path, struct pmc_file_id *id)
{
	struct sandbox_route route = route_through(location->handle, location->key.device);
	struct known_file *known = hashmap_get(&capture->files, &location->key);
	uint32_t numbers = capture->numbers;
	struct elf_facts facts = { 0 };
	const char *why = NULL;

	if (!known->read ||
	    (location->foreign && known->id.size && !find_held(capture, known->id.number))) {
		why = parser_elf(&route, (struct elf_request){ .link = location->foreign }, &facts,
				 NULL);
		known->harmful = sandbox_gave_up(why);
		known->read = facts.opened || known->harmful;
		known->id = facts.identity.id;
	}
	*id = adopt(capture, known, location, known->id.size);
	if (capture->numbers != numbers && !facts.whole)
		hold_debug_file(capture, location, path, &facts);
	return why;
}

static struct pmc_file_id file_id(struct settling *settling, const struct pmc_record_map *map)
{
	struct mapped_inode mapped = mapped_inode_of(map, settling->realtime);
	const char *path = strpool_add(&settling->paths, pmc_text(&map->header)), *why;
	struct repeated_map *repeat = hashmap_get(
		&settling->repeats,
		&(struct repeated_map){ .key = { mapped.device, mapped.inode, path, 0 } });
	struct dso_capture *capture = settling->capture;
	struct location location;

	if (repeat->since && repeat->since <= mapped.when)
		return repeat->id;
	repeat->id = (struct pmc_file_id){ 0 };
	why = locate_file(map, &location);
	if (location.handle >= 0)
		why = identify(capture, &location, path, &repeat->id);
	repeat->since = why ? 1 : location.key.changed;
	if (why && why != sandbox_skipped && capture->complain)
		capture->complain(path, why);
	return repeat->id;
}

/* The module knows the user even of a process that is gone. Root may have left it since. */
static struct pmc_file_id maker_id(struct settling *settling, const struct pmc_record_map *map)
{
	struct repeated_map *repeat = hashmap_get(
		&settling->repeats, &(struct repeated_map){ .key.pid = map->pid + 1ULL });
	const struct pmc_map_user *user = (const void *)(map + 1);
	struct jit jit = { .pid = map->pid, .uid = NO_USER };
	struct dso_capture *capture = settling->capture;
	struct location home;
	struct pmc_file_id id;

	if (!repeat->since) {
		locate_tmp(&jit, &home);
		if (home.handle >= 0)
			repeat->id = adopt(capture, hashmap_get(&capture->files, &home.key), &home,
					   true);
		repeat->id.flags = PMC_FILE_HAS_MAKER;
		repeat->id.maker = (struct pmc_code_maker){ jit.uid, jit.own_pid };
		repeat->since = 1;
	}
	id = repeat->id;
	if ((const void *)pmc_values(&map->header) > (const void *)user &&
	    (user->uid || id.maker.uid == NO_USER))
		id.maker.uid = user->uid;
	return id;
}

static void settle_map(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_map *map = (const void *)record;
	const char *path = pmc_text(record);
	size_t len = strnlen(path, PATH_MAX);
	struct settling *settling = data;
	struct {
		struct pmc_record_map map;
		struct pmc_file_id id;
		char path[PATH_MAX + sizeof(__u64)];
	} draft;
	struct pmc_record *copy = &draft.map.header;

	draft.map = *map;
	draft.id = (struct pmc_file_id){ 0 };
	if (!strcmp(path, "[vdso]"))
		draft.id = vdso_id(settling->capture, map);
	else if (map->inode)
		draft.id = file_id(settling, map);
	copy->misc |= PMC_MAP_HAS_FILE_ID;
	copy->size = sizeof(*map) + sizeof(draft.id);
	record_end_with_text(copy, memcpy(draft.path, path, len), len);
	if (map_is_anonymous(&draft.map))
		draft.id = maker_id(settling, map);
	dso_capture_keep(settling->capture, draft.id.number);
	settling->sink.fn(copy, cpu, settling->sink.data);
}

static bool file_stays(void *item, void *capture)
{
	struct known_file *known = item;
	bool seen = known->seen;

	known->seen = false;
	return seen || known->harmful || find_held(capture, known->id.number);
}

void dso_capture_flush(struct dso_capture *capture, struct sink sink)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);
	struct settling settling = { .capture = capture,
				     .sink = sink,
				     .realtime = clock_ns(CLOCK_REALTIME) - now,
				     .repeats = HASHMAP_OF(struct repeated_map) };

	record_buffer_play(&capture->maps, settle_map, &settling);
	record_buffer_free(&capture->maps);
	hashmap_free(&settling.repeats);
	strpool_free(&settling.paths);
	if (now < capture->files_swept + FILES_GAP_NS)
		return;
	capture->files_swept = now;
	hashmap_filter(&capture->files, file_stays, capture);
}

void dso_capture_note(struct dso_capture *capture, const struct pmc_record *record)
{
	const struct pmc_record_module *module = (const void *)record;

	if (record->type == PMC_RECORD_MODULE && !(record->misc & PMC_FROM_SNAPSHOT))
		range_map_put(&capture->changes,
			      (struct range){ .start = module->start,
					      .end = module->start + module->size,
					      .value = module->time });
}

bool dso_capture_take(struct dso_capture *capture, const struct pmc_record *record, int cpu)
{
	dso_capture_note(capture, record);
	if (record->type == PMC_RECORD_MAP)
		record_buffer_add(record, cpu, &capture->maps);
	return record->type == PMC_RECORD_MAP;
}
