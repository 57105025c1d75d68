// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "dso-capture.h"
#include "dso.h"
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
};

/* Most mappings repeat one of a moment ago: its file, or else its process. */
struct repeat {
	struct {
		uint64_t device, inode;
		const char *path;
		uint64_t pid;
	} key;
	uint64_t since; /* it holds for those from then on, by CLOCK_REALTIME; 0 for none */
	struct pmc_file_id id;
};

struct settling {
	struct witness *witness;
	struct sink sink;
	uint64_t realtime; /* as for whereabouts_of() */
	struct index repeats;
	struct pool paths;
};

void witness_init(struct witness *witness)
{
	*witness = (struct witness){ .files = INDEX_OF(struct known_file) };
	sandbox_start();
}

void witness_free(struct witness *witness)
{
	for (uint32_t i = 0; i < witness->nr_held; i++)
		close(witness->held[i].handle);
	free(witness->held);
	index_free(&witness->files);
	spool_free(&witness->maps);
	ranges_free(&witness->changes);
}

/* Not before it is needed: by then a COMMAND has been forked, with the usual limit. */
static void make_room(struct witness *witness)
{
	struct rlimit limit;
	rlim_t all;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = MAX(limit.rlim_cur,
			     MIN(limit.rlim_max, MAX_HELD + SPARE_DESCRIPTORS));
	setrlimit(RLIMIT_NOFILE, &limit);
	getrlimit(RLIMIT_NOFILE, &limit);
	all = limit.rlim_cur;
	witness->room =
		(uint32_t)MIN(all - MIN(all / 2, SPARE_DESCRIPTORS), MAX_HELD);
	witness->held = xcalloc(witness->room, sizeof(*witness->held));
}

static int by_number(const void *key, const void *item)
{
	uint32_t a = *(const uint32_t *)key,
		 b = ((const struct held *)item)->number;

	return (a > b) - (a < b);
}

static struct held *find_held(const struct witness *witness, uint32_t number)
{
	if (!witness->nr_held)
		return NULL;
	return bsearch(&number, witness->held, witness->nr_held,
		       sizeof(struct held), by_number);
}

void witness_drop(struct witness *witness, uint32_t number)
{
	struct held *held = find_held(witness, number);

	if (!held)
		return;
	close(held->handle);
	memmove(held, held + 1,
		(size_t)(witness->held + --witness->nr_held - held) *
			sizeof(*held));
}

static uint32_t hold(struct witness *witness, int handle, uint64_t device)
{
	if (!witness->held)
		make_room(witness);
	if (witness->nr_held == witness->room)
		witness_drop(witness, witness->held->number);
	witness->held[witness->nr_held++] =
		(struct held){ ++witness->numbers, handle, device, true };
	return witness->numbers;
}

struct route witness_file(const struct witness *witness, uint32_t number)
{
	const struct held *held = find_held(witness, number);

	return held ? route_through(held->handle, held->device) :
		      route_through(-1, 0);
}

void witness_keep(struct witness *witness, uint32_t number)
{
	struct held *held = find_held(witness, number);

	if (held)
		held->needed = true;
}

void witness_sweep(struct witness *witness)
{
	for (uint32_t i = witness->nr_held; i--;) {
		if (witness->held[i].needed)
			witness->held[i].needed = false;
		else
			witness_drop(witness, witness->held[i].number);
	}
}

/* Ours is that of every task of our word size. The others' lie below 4 GiB. */
static struct pmc_file_id vdso_id(struct witness *witness,
				  const struct pmc_record_map *map)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the vector holds a pointer */
	const Elf64_Ehdr *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct elf_identity identity;
	int fd;

	if (!vdso || map->start <= UINT32_MAX)
		return (struct pmc_file_id){ 0 };
	if (find_held(witness, witness->vdso.number))
		return witness->vdso;
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd < 0)
		return (struct pmc_file_id){ 0 };
	witness->vdso = (struct pmc_file_id){ .number = hold(witness, fd, 0) };
	if (write(fd, vdso,
		  vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize) >
		    0 &&
	    identity_read(&identity, fd)) {
		identity.id.number = witness->vdso.number;
		witness->vdso = identity.id;
	}
	return witness->vdso;
}

/* Takes its handle over, and holds that if it is @worth it. */
static struct pmc_file_id adopt(struct witness *witness,
				struct known_file *known,
				const struct location *location, bool worth)
{
	known->seen = true;
	if (worth && location->foreign && !find_held(witness, known->id.number))
		known->id.number =
			hold(witness, location->handle, location->key.device);
	else
		close(location->handle);
	return known->id;
}

static const char *identify(struct witness *witness,
			    const struct location *location,
			    struct pmc_file_id *id)
{
	struct route route =
		route_through(location->handle, location->key.device);
	struct known_file *known = index_get(&witness->files, &location->key);
	const char *why = NULL;
	struct elf_facts facts;

	if (!known->read) {
		why = inspect_elf(&route, (struct elf_wish){ 0 }, &facts, NULL);
		known->harmful = sandbox_gave_up(why);
		known->read = facts.opened || known->harmful;
		known->id = facts.identity.id;
	}
	*id = adopt(witness, known, location, known->id.size);
	return why;
}

static struct pmc_file_id file_id(struct settling *settling,
				  const struct pmc_record_map *map)
{
	struct whereabouts mapped = whereabouts_of(map, settling->realtime);
	const char *path = pool_add(&settling->paths, pmc_text(&map->header)),
		   *why;
	struct repeat *repeat =
		index_get(&settling->repeats,
			  &(struct repeat){ .key = { mapped.device,
						     mapped.inode, path, 0 } });
	struct witness *witness = settling->witness;
	struct location location;

	if (repeat->since && repeat->since <= mapped.when)
		return repeat->id;
	repeat->id = (struct pmc_file_id){ 0 };
	why = locate_file(map, &location);
	if (location.handle >= 0)
		why = identify(witness, &location, &repeat->id);
	repeat->since = why ? 1 : location.key.changed;
	if (why && why != sandbox_shunned && witness->complain)
		witness->complain(path, why);
	return repeat->id;
}

/* The module knows the user even of a process that is gone. Root may have left it since. */
static struct pmc_file_id maker_id(struct settling *settling,
				   const struct pmc_record_map *map)
{
	struct repeat *repeat =
		index_get(&settling->repeats,
			  &(struct repeat){ .key.pid = map->pid + 1ULL });
	const struct pmc_map_user *user = (const void *)(map + 1);
	struct jit jit = { .pid = map->pid, .uid = NO_USER };
	struct witness *witness = settling->witness;
	struct location home;
	struct pmc_file_id id;

	if (!repeat->since) {
		locate_home(&jit, &home);
		if (home.handle >= 0)
			repeat->id = adopt(
				witness, index_get(&witness->files, &home.key),
				&home, true);
		repeat->id.flags = PMC_FILE_HAS_MAKER;
		repeat->id.maker =
			(struct pmc_code_maker){ jit.uid, jit.own_pid };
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
		draft.id = vdso_id(settling->witness, map);
	else if (map->inode)
		draft.id = file_id(settling, map);
	copy->misc |= PMC_MAP_HAS_FILE_ID;
	copy->size = sizeof(*map) + sizeof(draft.id);
	record_end_with_text(copy, memcpy(draft.path, path, len), len);
	if (map_is_anonymous(&draft.map))
		draft.id = maker_id(settling, map);
	witness_keep(settling->witness, draft.id.number);
	settling->sink.fn(copy, cpu, settling->sink.data);
}

static bool file_stays(void *item, void *witness)
{
	struct known_file *known = item;
	bool seen = known->seen;

	known->seen = false;
	return seen || known->harmful || find_held(witness, known->id.number);
}

void witness_settle(struct witness *witness, struct sink sink)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);
	struct settling settling = { .witness = witness,
				     .sink = sink,
				     .realtime = clock_ns(CLOCK_REALTIME) - now,
				     .repeats = INDEX_OF(struct repeat) };

	spool_play(&witness->maps, settle_map, &settling);
	spool_free(&witness->maps);
	index_free(&settling.repeats);
	pool_free(&settling.paths);
	if (now < witness->files_swept + FILES_GAP_NS)
		return;
	witness->files_swept = now;
	index_filter(&witness->files, file_stays, witness);
}

void witness_note(struct witness *witness, const struct pmc_record *record)
{
	const struct pmc_record_module *module = (const void *)record;

	if (record->type == PMC_RECORD_MODULE &&
	    !(record->misc & PMC_FROM_SNAPSHOT))
		ranges_put(&witness->changes,
			   (struct range){ .start = module->start,
					   .end = module->start + module->size,
					   .value = module->time });
}

bool witness_take(struct witness *witness, const struct pmc_record *record,
		  int cpu)
{
	witness_note(witness, record);
	if (record->type == PMC_RECORD_MAP)
		spool_add(record, cpu, &witness->maps);
	return record->type == PMC_RECORD_MAP;
}
