/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stream's samples, added up by who took them and by their stacks. Stacks share
 * their outer frames, and nothing is kept for a single sample.
 */
#ifndef PMCREAD_PROFILE_H
#define PMCREAD_PROFILE_H

#include "namer.h"
#include "selection.h"
#include "spaces.h"
#include "tally.h"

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
	KEY_MODE,
	KEY_DSO,
	KEY_SYMBOL,
	KEY_LINE,
	NR_KEYS
};

#define KEY(key) (1U << (key))

/* In place of a VM's label. No VM gets the first. */
#define HOST_LABEL "(host)"
#define UNKNOWN_VM_LABEL "(unknown)"

extern const char *const key_names[NR_KEYS];

enum topic {
	TOPIC_CODE,
	TOPIC_MEMORY, /* only samples that have a data address */
	TOPIC_EXITS, /* in place of samples */
};

struct moment {
	uint64_t ns;
	bool given;
	bool relative; /* to the stream's start */
};

/* What a user may choose for any view of a profile. */
struct choice {
	enum topic topic;
	struct symbol_paths paths;
	struct moment from, to;
	char *comm;
	char *event;
};

/* What does not matter to the profile's keys is 0. */
struct context {
	uint64_t vm_id, address, source;
	uint32_t serial, pid, tid, vcpu, cpu, reason;
	uint8_t event; /* its place in the list; of several with one name, the first's */
	uint8_t mode;
	uint8_t exit_kind;
	bool has_source;
	uint32_t source_is_perfs; /* a flag, but a key may have no padding */
	char comm[COMM_SIZE];
};

struct setting {
	struct context key;
	const char *
		labels[KEY_MODE + 1]; /* from the pool; NULL if there is none */
};

struct entry_key {
	uint32_t setting;
	uint32_t frame; /* the innermost; INDEX_NONE for an exit */
};

struct weight {
	struct entry_key key;
	uint64_t samples;
	uint64_t events; /* that they stand for */
};

/* Of latencies, or of the times that exits took. Each is weighed by its events. */
struct cost {
	struct entry_key key;
	uint64_t events, most;
	double sum;
};

struct periods {
	uint64_t all, largest;
	uint64_t unplaced; /* of samples that have no address */
};

/* The caller fills in the first part. */
struct profile {
	struct pool *pool;
	struct model *model;
	const struct pmc_caps *caps;
	const struct choice *choice;
	const struct selection *selection; /* NULL if the caller has done that */
	uint32_t keys; /* the KEY() of each that will be asked for */
	bool stacks;
	progress_fn *on_progress; /* optional */

	struct pool paths; /* of images, which outlast the names */
	struct spaces spaces;
	struct namer namer;
	struct tally tally; /* its samples are those that were selected */
	struct index settings, spots, frames, chains, weights, costs;
	struct index passages; /* the exits that go on */
	struct index vm_labels; /* of those that have samples */
	bool has_vms, has_stacks;
	uint8_t sample_flags; /* of any that has an address */
	struct periods periods[PMC_MAX_EVENTS]; /* by event */
};

void profile_init(struct profile *profile);
void profile_free(struct profile *profile);
/* Its data is a profile. In time order. */
pmc_record_fn profile_feed;
/* Forgets the samples and exits so far, but not the tasks. The pool may then be freed. */
void profile_clear(struct profile *profile);
/* After the last record: gives all their names and labels. */
void profile_name(struct profile *profile);

/* From the innermost. Returns how many. */
unsigned int profile_stack(const struct profile *profile,
			   const struct weight *weight,
			   const struct spot *spots[MAX_DEPTH]);

static inline const struct setting *setting_of(const struct profile *profile,
					       const struct weight *weight)
{
	return index_at(&profile->settings, weight->key.setting);
}

/* A bit for each event that samples, as contexts number them. Exits have only bit 0. */
uint64_t shown_events(const struct event_list *events, enum topic topic);

static inline unsigned int first_event(uint64_t events)
{
	return (unsigned int)__builtin_ctzll(events);
}

/* Only the one that was chosen, if any was. Returns NULL, or a message to be freed. */
char *choose_events(const struct event_list *list, const struct choice *choice,
		    uint64_t *events);

/* passages.c */
void passages_init(struct profile *profile);
void passages_feed(struct profile *profile,
		   const struct pmc_record_crossing *crossing, int cpu);

/* For that file. */
bool profile_wants(struct profile *profile, const struct pmc_record *record,
		   int cpu, uint32_t tid);
/* Adds a sample that stands for @events. */
struct entry_key profile_add(struct profile *profile, struct context context,
			     uint32_t frame, uint64_t events);
void profile_add_cost(struct profile *profile, struct entry_key key,
		      uint64_t cost, uint64_t events);

/* labels.c */
void profile_label(struct profile *profile);
/* NULL unless it has samples. */
const char *profile_vm_label(const struct profile *profile, uint64_t vm_id);

#endif /* PMCREAD_PROFILE_H */
