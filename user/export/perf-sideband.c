// SPDX-License-Identifier: GPL-2.0-only
/* perf's records other than samples: tasks, their code, switches and losses. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "perf-internal.h"
#include "util/text.h"

/* PERF_RECORD_MISC_MMAP_BUILD_ID, which the headers of Linux 5.10 lack. */
#define MISC_MMAP_BUILD_ID (1 << 14)

/* Both x86-64 and POWER keep the kernel in the upper half. */
#define KERNEL_HALF (1ULL << 63)

/* perf's number for the host among its machines, and for the guests that have no other. */
#define HOST_MACHINE UINT32_MAX
#define DEFAULT_GUEST 0

#define MAX_NAME_WIDTH 128

static void put_text(struct perf_export *perf, const char *text)
{
	size_t len = strnlen(text, PATH_MAX - 1);
	uint64_t *start = perf->words + perf->nr_words;

	for (size_t i = 0; i <= len / sizeof(*start); i++)
		perf_put(perf, 0);
	memcpy(start, text, len);
}

static void send_for(struct perf_export *perf, const struct perf_file_event *event, uint32_t type,
		     uint16_t misc, uint32_t pid, uint32_t tid)
{
	perf_put_pair(perf, pid, tid);
	perf_put(perf, perf->time);
	perf_put_pair(perf, (uint32_t)MAX(perf->on_cpu, 0), 0);
	perf_put(perf, perf_file_id(&perf->file, event));
	perf_send(perf, type, misc);
}

/* In perf's own files, too, the first event carries what is of none. */
static void send(struct perf_export *perf, uint32_t type, uint16_t misc, uint32_t pid, uint32_t tid)
{
	send_for(perf, perf->file.events, type, misc, pid, tid);
}

/* With one, perf refuses the symbols of any other build. */
static bool put_build_id(struct perf_export *perf, const struct pmc_file_id *id)
{
	union {
		struct {
			uint8_t size, reserved[3], bytes[20];
		};
		uint64_t words[3];
	} field = { .words = { 0 } };

	if (!id || !id->size || id->size > sizeof(field.bytes) || id->flags & PMC_FILE_CHECKSUM)
		return false;
	field.size = id->size;
	memcpy(field.bytes, id->bytes, id->size);
	for (size_t i = 0; i < ARRAY_SIZE(field.words); i++)
		perf_put(perf, field.words[i]);
	return true;
}

static void send_map(struct perf_export *perf, const struct pmc_record_map *map,
		     const struct pmc_file_id *id, const char *name, uint16_t misc)
{
	perf_put_pair(perf, map->pid, map->tid);
	perf_put(perf, map->start);
	perf_put(perf, map->size);
	perf_put(perf, map->offset);
	if (put_build_id(perf, id)) {
		misc |= MISC_MMAP_BUILD_ID;
	} else {
		perf_put_pair(perf, map->major, map->minor);
		perf_put(perf, map->inode);
		perf_put(perf, 0); /* the inode's generation */
	}
	perf_put_pair(perf, PROT_READ | PROT_EXEC, MAP_PRIVATE);
	put_text(perf, name);
	send(perf, PERF_RECORD_MMAP2, misc, map->pid, map->tid);
}

/* Its offset is the address of the symbol in its name, by which perf undoes KASLR. */
static void send_host_kernel(struct perf_export *perf, uint64_t text)
{
	const struct pmc_record_map map = {
		.start = KERNEL_HALF, .size = KERNEL_HALF - 1, .offset = text, .pid = HOST_MACHINE
	};

	perf->time = 0;
	send_map(perf, &map, &perf->kernel, "[kernel.kallsyms]_text", PERF_RECORD_MISC_KERNEL);
}

/* perf needs it before the first sample, and a recording tells only after that. */
void perf_place_kernel(struct perf_export *perf, const struct pmc_record_symbol *symbol)
{
	FILE *out = perf->file.out;

	if (symbol->header.misc != PMC_SYMBOL_KERNEL ||
	    strcmp(pmc_text(&symbol->header), "_text") != 0 ||
	    fseeko(out, perf->kernel_map, SEEK_SET))
		return;
	send_host_kernel(perf, symbol->start);
	fseeko(out, 0, SEEK_END);
}

/*
 * Outside perf kvm, perf drops guests' samples unless the index of ids names a
 * machine. Naming a VM there would keep --guestkallsyms from it, so this names the
 * host, for an id that nothing has.
 */
static void send_index(struct perf_export *perf)
{
	const uint64_t none = UINT64_MAX;

	perf_put(perf, 1); /* entry */
	perf_put(perf, PERF_SPARE_ID);
	perf_put(perf, 0); /* its ring */
	perf_put(perf, none); /* its CPU */
	perf_put(perf, none); /* its thread */
	perf_put(perf, none); /* its machine: the host */
	perf_put(perf, none); /* its vCPU */
	perf_send(perf, PERF_ID_INDEX, 0);
}

void perf_send_preamble(struct perf_export *perf)
{
	send_index(perf);
	perf->kernel_map = ftello(perf->file.out);
	send_host_kernel(perf, 0);
	send_map(perf, &(struct pmc_record_map){ .pid = DEFAULT_GUEST }, NULL,
		 "[guest.kernel.kallsyms]_text", PERF_RECORD_MISC_GUEST_KERNEL);
}

/* perf prints names as they are. */
void perf_send_name(struct perf_export *perf, uint32_t pid, uint32_t tid, const char *name,
		    uint16_t misc)
{
	char *safe autofree = text_for_terminal(name);
	char *cut autofree = text_fit(safe, MAX_NAME_WIDTH, true);

	perf_put_pair(perf, pid, tid);
	put_text(perf, cut);
	send(perf, PERF_RECORD_COMM, misc, pid, tid);
}

void perf_send_task(struct perf_export *perf, const struct pmc_record_task *task)
{
	unsigned int type = task->header.type;
	char comm[sizeof(task->comm) + 1] = "";

	if (type == PMC_RECORD_FORK || type == PMC_RECORD_EXIT) {
		perf_put_pair(perf, task->pid, task->parent_pid);
		perf_put_pair(perf, task->tid, task->parent_tid);
		perf_put(perf, task->time);
		send(perf, type == PMC_RECORD_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT, 0,
		     task->pid, task->tid);
	}
	if (type == PMC_RECORD_EXIT)
		perf_forget_guest(perf, task->tid);
	/* After a fork too: perf takes the parent's name, which it may not have. */
	if (type != PMC_RECORD_EXIT)
		perf_send_name(perf, task->pid, task->tid,
			       memcpy(comm, task->comm, sizeof(task->comm)),
			       type == PMC_RECORD_EXEC ? PERF_RECORD_MISC_COMM_EXEC : 0);
}

void perf_send_map(struct perf_export *perf, const struct pmc_record_map *map)
{
	const char *path = pmc_text(&map->header);

	send_map(perf, map, pmc_map_file_id(map), *path ? path : "//anon", PERF_RECORD_MISC_USER);
}

static void send_function(struct perf_export *perf, const struct pmc_record_module *code)
{
	const char *name = pmc_text(&code->header);
	uint32_t type = strncmp(name, "bpf_", strlen("bpf_")) ? PERF_RECORD_KSYMBOL_TYPE_OOL :
								PERF_RECORD_KSYMBOL_TYPE_BPF;
	uint32_t flags =
		code->header.misc & PMC_MODULE_GONE ? PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER : 0;

	perf_put(perf, code->start);
	perf_put_pair(perf, (uint32_t)code->size, type | flags << 16);
	put_text(perf, name);
	send(perf, PERF_RECORD_KSYMBOL, 0, PERF_NO_TASK, PERF_NO_TASK);
}

/* perf has no record for a module that goes. */
void perf_send_module(struct perf_export *perf, const struct pmc_record_module *module)
{
	const struct pmc_record_map map = { .start = module->start,
					    .size = module->size,
					    .pid = HOST_MACHINE };
	char *name;

	if (module->header.misc & PMC_MODULE_FUNCTION)
		send_function(perf, module);
	if (module->header.misc & (PMC_MODULE_GONE | PMC_MODULE_FUNCTION))
		return;
	name = xasprintf("[%s]", pmc_text(&module->header));
	send_map(perf, &map, NULL, name, PERF_RECORD_MISC_KERNEL);
	free(name);
}

void perf_send_switch(struct perf_export *perf, const struct pmc_record_switch *change)
{
	bool preempted = change->header.misc & PMC_SWITCH_PREEMPTED;

	perf_put_pair(perf, change->next_pid, change->next_tid);
	send(perf, PERF_RECORD_SWITCH_CPU_WIDE,
	     PERF_RECORD_MISC_SWITCH_OUT | (preempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0),
	     change->pid, change->tid);
	perf_put_pair(perf, change->pid, change->tid);
	send(perf, PERF_RECORD_SWITCH_CPU_WIDE, 0, change->next_pid, change->next_tid);
}

void perf_send_throttle(struct perf_export *perf, const struct pmc_record_throttle *throttle)
{
	const struct perf_file_event *event = perf_event_at(perf, throttle->event);

	if (!event)
		return;
	perf_put(perf, throttle->time);
	perf_put(perf, perf_file_id(&perf->file, event));
	perf_put(perf, perf_file_id(&perf->file, event));
	send_for(perf, event, throttle->factor == 1 ? PERF_RECORD_UNTHROTTLE : PERF_RECORD_THROTTLE,
		 0, PERF_NO_TASK, PERF_NO_TASK);
}

void perf_send_losses(struct perf_export *perf, const struct pmc_record_marker *marker)
{
	struct losses news = loss_stats_marker(&perf->stats, marker, perf->on_cpu);
	uint64_t others = news.of[LOST_TASKS] + news.of[LOST_SWITCHES];

	if (samples_lost(&news)) {
		perf_put(perf, samples_lost(&news));
		send(perf, PERF_RECORD_LOST_SAMPLES, 0, PERF_NO_TASK, PERF_NO_TASK);
	}
	if (others) {
		perf_put(perf, perf_file_id(&perf->file, perf->file.events));
		perf_put(perf, others);
		send(perf, PERF_RECORD_LOST, 0, PERF_NO_TASK, PERF_NO_TASK);
	}
}
