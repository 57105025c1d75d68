/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stream's samples, added up by who took them and by their stacks. Stacks share
 * their outer frames, and nothing is kept for a single sample.
 */
#ifndef PMCREAD_PROFILE_PROFILE_H
#define PMCREAD_PROFILE_PROFILE_H

#include "count/record-filter.h"
#include "stream/loss-stats.h"
#include "stream/vm-exits.h"
#include "symbol/maps.h"
#include "symbol/symbolizer.h"

/* What samples can be told apart by. From KEY_MODE on, each frame has its own. */
enum key {
	KEY_VM,
	KEY_VCPU,
	KEY_COMM,
	KEY_PID,
	KEY_TID,
	KEY_CPU,
	KEY_SOURCE,
	KEY_ADDRESS,
	KEY_REASON,
	KEY_DETAIL,
	KEY_MODE,
	KEY_DSO,
	KEY_SYMBOL,
	KEY_LINE,
	NR_KEYS
};

#define KEY(key) (1U << (key))

/* In place of a VM's label. No VM gets the first. */
#define HOST_LABEL "(host)"
#define UNKNOWN_LABEL "(unknown)" /* or of a task's name */
#define IDLE_LABEL "(idle)"

extern const char *const key_names[NR_KEYS];

enum profile_kind {
	PROFILE_CODE,
	PROFILE_MEMORY, /* only samples that have a data address */
	PROFILE_EXITS, /* in place of samples */
};

struct time_limit {
	uint64_t ns;
	bool given;
	bool relative; /* to the stream's start */
};

struct names {
	char **of;
	size_t n;
};

enum inlining {
	INLINE_IN_STACKS, /* and a sample is still its real function's own */
	INLINE_NEVER,
	INLINE_ALWAYS,
};

/* What a user may choose for any view of a profile. */
struct profile_filter {
	enum profile_kind kind;
	struct symbol_paths paths;
	struct time_limit from, to;
	struct names comms;
	uint32_t hidden_modes; /* a bit for each enum pmc_sample_mode */
	struct names dsos, symbols; /* these choose frames, and leave the shares as they are */
	char *event;
	char *function; /* whose callers, callees or code are wanted */
	enum inlining inlining;
};

/* In a location: which of the user's names it has. */
enum frame_mark {
	MARK_DSO = 1,
	MARK_SYMBOL = 2,
	MARK_FUNCTION = 4,
};

/* In place of a pid and a tid: it is one of an inspected guest's, but which is not known. */
#define UNKNOWN_TASK UINT32_MAX

/* What does not matter to the profile's keys is 0. */
struct context {
	uint64_t vm_id, address, source;
	uint64_t space; /* of a guest's process that has no name */
	uint32_t serial, pid, tid, vcpu, cpu, reason;
	uint8_t event; /* its place in the list; of several with one name, the first's */
	uint8_t mode;
	uint8_t exit_kind;
	bool has_source;
	uint16_t source_is_perfs; /* a flag, but a key may have no padding */
	uint16_t subject; /* of an exit, whose number is the address */
	char comm[COMM_SIZE];
};

struct setting {
	struct context key;
	const char *labels[KEY_MODE + 1]; /* from the pool; NULL if there is none */
};

struct entry_key {
	uint32_t setting;
	uint32_t frame; /* the innermost; HASHMAP_NONE for an exit */
};

/* Its key is what a sample tells at once, so that most take a single search. */
struct weight {
	struct {
		uint32_t setting, callers; /* the second is a frame, or HASHMAP_NONE */
		struct dso_offset leaf;
	} key;
	struct entry_key entry;
	uint64_t samples;
	uint64_t events; /* that they stand for */
};

/* Of latencies, or of the times that exits took. Each is weighed by its events. */
struct cost {
	struct entry_key key;
	uint64_t events, most;
	double sum;
};

/* What an inspected guest's samples lack. */
struct inspection_note {
	uint64_t key; /* its VM's id */
	char *why;
};

struct periods {
	uint64_t all, largest;
	uint64_t unplaced; /* of samples that have no address */
};

/* The caller fills in the first part. */
struct profile {
	struct strpool *pool;
	struct model *model;
	const struct pmc_caps *caps;
	const struct profile_filter *choice;
	const struct selection *selection; /* NULL if the caller has done that */
	uint32_t keys; /* the KEY() of each that will be asked for */
	bool stacks;
	bool live; /* it is named again and again */
	progress_fn *on_progress; /* optional */

	struct maps maps;
	struct symbolizer symbolizer;
	struct loss_stats stats; /* its samples are those that were selected */
	struct hashmap settings, locations, frames, chains, weights, costs, inspections;
	uint32_t last_settings[64]; /* by CPU; mostly the next is the same */
	struct vm_exits exits; /* their cookies are settings, or HASHMAP_NONE if not wanted */
	bool has_vms, has_stacks;
	uint8_t needed_marks;
	const char *missing_dso, *missing_symbol; /* a name of the user's that none has */
	uint8_t sample_flags; /* of any that has an address */
	struct periods periods[PMC_MAX_EVENTS]; /* by event */
};

void profile_init(struct profile *profile);
void profile_free(struct profile *profile);
/* Its data is a profile. In time order. */
pmc_record_fn profile_feed;
/* Whether the user has chosen this record, of thread @tid. */
bool profile_wants(struct profile *profile, const struct pmc_record *record, int cpu, uint32_t tid);
/* Forgets the samples and exits so far, but not the tasks. The pool may then be freed. */
void profile_clear(struct profile *profile);
/* After the last record: gives all their names and labels. */
void profile_name(struct profile *profile);

#define MAX_STACK_DEPTH (2 * MAX_DEPTH)

/* From the innermost, and with the functions that are inlined. Returns how many. */
unsigned int profile_stack(const struct profile *profile, const struct weight *weight,
			   const struct addr_location *locations[MAX_STACK_DEPTH]);
/* Without those. */
unsigned int profile_bare_stack(const struct profile *profile, const struct weight *weight,
				const struct addr_location *locations[MAX_DEPTH]);
/* The first of those; or NULL. */
const struct addr_location *profile_leaf(const struct profile *profile,
					 const struct weight *weight);

static inline const struct setting *setting_of(const struct profile *profile,
					       const struct weight *weight)
{
	return hashmap_at(&profile->settings, weight->key.setting);
}

/* A bit for each event that samples, as contexts number them. Exits have only bit 0. */
uint64_t shown_events(const struct event_list *events, enum profile_kind kind);

/* Of @events, all but the tracepoints and software events that have no sample; or all. */
uint64_t fired_events(const struct profile *profile, uint64_t events);

static inline unsigned int first_event(uint64_t events)
{
	return (unsigned int)__builtin_ctzll(events);
}

/* Only the one that was chosen, if any was. Returns NULL, or a message to be freed. */
char *choose_events(const struct event_list *list, const struct profile_filter *choice,
		    uint64_t *events);

/* frame-filter.c */
void profile_mark(struct profile *profile);
/* Whether any of its frames is. */
bool stack_is_shown(const struct profile *profile, const struct addr_location *const *locations,
		    unsigned int n);

static inline bool frame_is_shown(const struct profile *profile, const struct addr_location *al)
{
	return (al->marks & profile->needed_marks) == profile->needed_marks;
}

/* key-labels.c */
void profile_label(struct profile *profile);
/* NULL unless it has samples. */
const char *profile_vm_label(const struct profile *profile, uint64_t vm_id);

#endif /* PMCREAD_PROFILE_PROFILE_H */
