// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "count/raw-values.h"
#include "profile.h"

const char *const key_names[NR_KEYS] = {
	[KEY_VM] = "vm",	 [KEY_VCPU] = "vcpu",
	[KEY_COMM] = "comm",	 [KEY_PID] = "pid",
	[KEY_TID] = "tid",	 [KEY_CPU] = "cpu",
	[KEY_SOURCE] = "source", [KEY_ADDRESS] = "address",
	[KEY_REASON] = "reason", [KEY_MODE] = "mode",
	[KEY_DSO] = "dso",	 [KEY_SYMBOL] = "symbol",
	[KEY_LINE] = "line",
};

struct frame {
	struct {
		uint32_t caller; /* a frame, or INDEX_NONE */
		uint32_t spot;
	} key;
};

/* A stack's callers, and the innermost of their frames. */
struct chain {
	uint64_t key[2];
	uint32_t frame;
};

void profile_init(struct profile *profile)
{
	spaces_init(&profile->spaces, &profile->paths);
	profile->namer = (struct namer){
		.pool = profile->pool,
		.images = &profile->spaces.images,
		.paths = &profile->choice->paths,
		.vms = &profile->model->vms,
		.on_progress = profile->on_progress,
		.lines = profile->keys & KEY(KEY_LINE),
	};
	namer_init(&profile->namer);
	profile->settings = INDEX_OF(struct setting);
	profile->spots = INDEX_OF(struct spot);
	profile->frames = INDEX_OF(struct frame);
	profile->chains = INDEX_OF(struct chain);
	profile->weights = INDEX_OF(struct weight);
	profile->costs = INDEX_OF(struct cost);
	passages_init(profile);
}

void profile_clear(struct profile *profile)
{
	index_free(&profile->settings);
	index_free(&profile->spots);
	index_free(&profile->frames);
	index_free(&profile->chains);
	index_free(&profile->weights);
	index_free(&profile->costs);
	index_free(&profile->passages);
	index_free(&profile->vm_labels);
	namer_clear(&profile->namer);
	memset(profile->periods, 0, sizeof(profile->periods));
	profile->tally.samples = 0;
	profile->tally.throttles = profile->tally.pauses = 0;
	profile->tally.lost = (struct losses){ 0 };
}

void profile_free(struct profile *profile)
{
	profile_clear(profile);
	namer_free(&profile->namer);
	spaces_free(&profile->spaces);
	pool_free(&profile->paths);
}

static uint64_t time_of(const struct profile *profile, struct moment moment)
{
	return moment.ns + (moment.relative ? profile->model->start_time : 0);
}

/* The kernel keeps only the start of a long name. */
static bool has_comm(const struct profile *profile, uint32_t tid)
{
	const char *comm = spaces_comm(&profile->spaces, tid);

	return comm && !strncasecmp(comm, profile->choice->comm, COMM_SIZE - 1);
}

static bool passes(struct profile *profile, const struct pmc_record *record,
		   int cpu)
{
	return !profile->selection ||
	       is_selected(profile->selection, profile->model, record, cpu);
}

bool profile_wants(struct profile *profile, const struct pmc_record *record,
		   int cpu, uint32_t tid)
{
	const struct choice *choice = profile->choice;
	uint64_t time = pmc_time(record);

	if ((choice->from.given && time < time_of(profile, choice->from)) ||
	    (choice->to.given && time >= time_of(profile, choice->to)))
		return false;
	return (!choice->comm || has_comm(profile, tid)) &&
	       passes(profile, record, cpu);
}

/* A guest runs in a thread of the host, whose name says nothing of it. */
static void add_task(struct profile *profile, struct context *context)
{
	const char *comm = spaces_comm(&profile->spaces, context->tid);
	uint32_t keys = profile->keys;

	if (!context->tid)
		comm = "(idle)";
	if (comm && keys & KEY(KEY_COMM) &&
	    context->mode < PMC_SAMPLE_GUEST_USER)
		memcpy(context->comm, comm, strlen(comm));
	if (keys & (KEY(KEY_PID) | KEY(KEY_TID)))
		context->serial =
			spaces_process(&profile->spaces, context->pid)->serial;
}

struct entry_key profile_add(struct profile *profile, struct context context,
			     uint32_t frame, uint64_t events)
{
	uint32_t keys = profile->keys;
	struct weight *weight;
	struct entry_key key;

	add_task(profile, &context);
	context.pid = keys & KEY(KEY_PID) ? context.pid : 0;
	context.tid = keys & KEY(KEY_TID) ? context.tid : 0;
	context.vcpu = keys & KEY(KEY_VCPU) ? context.vcpu : 0;
	context.cpu = keys & KEY(KEY_CPU) ? context.cpu : 0;
	context.address = keys & KEY(KEY_ADDRESS) ? context.address : 0;
	context.source = keys & KEY(KEY_SOURCE) ? context.source : 0;
	key = (struct entry_key){ index_add(&profile->settings, &context),
				  frame };
	weight = index_get(&profile->weights, &key);
	weight->samples++;
	weight->events += events;
	profile->has_vms |= context.vm_id ||
			    context.mode >= PMC_SAMPLE_GUEST_USER;
	profile->tally.samples++;
	return key;
}

void profile_add_cost(struct profile *profile, struct entry_key key,
		      uint64_t cost, uint64_t events)
{
	struct cost *total = index_get(&profile->costs, &key);

	total->events += events;
	total->sum += (double)cost * (double)events;
	total->most = MAX(total->most, cost);
}

/* A hybrid CPU has an event of one name for each type of core. */
static uint8_t number_of(const struct event_list *events,
			 const struct event *event)
{
	uint8_t i = 0;

	while (!events->events[i].samples ||
	       (&events->events[i] != event &&
		strcmp(events->events[i].name, event->name) != 0))
		i++;
	return i;
}

static uint32_t add_frame(struct profile *profile, uint32_t caller,
			  uint32_t spot)
{
	return index_add(&profile->frames, &(struct frame){ { caller, spot } });
}

/* The two halves of the product depend on every bit of both factors. */
static uint64_t mix(uint64_t sum, uint64_t word, uint64_t factor)
{
	unsigned __int128 product = (unsigned __int128)(sum ^ word) * factor;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/*
 * Finding each frame in turn would miss the cache at each. So callers that have been
 * seen are known by a fingerprint of 128 bits, too many for two to share by chance.
 */
static uint32_t add_callers(struct profile *profile, const struct place *places,
			    unsigned int n)
{
	static const uint64_t factors[] = { 0x9e3779b97f4a7c15,
					    0xd6e8feb86659fd93 };
	uint64_t print[] = { factors[1], factors[0] };
	uint32_t before = profile->chains.n, frame = INDEX_NONE;
	struct chain *chain;

	for (unsigned int i = 0; i < n; i++) {
		uint64_t image = (uint64_t)places[i].doubtful << 32 |
				 places[i].image;

		for (size_t half = 0; half < ARRAY_SIZE(print); half++)
			print[half] =
				mix(mix(print[half], image, factors[half]),
				    places[i].offset, factors[half]);
	}
	chain = index_get(&profile->chains, print);
	if (profile->chains.n == before)
		return chain->frame;
	while (n--)
		frame = add_frame(profile, frame,
				  index_add(&profile->spots, &places[n]));
	chain->frame = frame;
	return frame;
}

static uint32_t add_stack(struct profile *profile,
			  const struct pmc_record_sample *sample)
{
	struct place places[MAX_DEPTH];
	unsigned int n =
		spaces_trace(&profile->spaces, sample, profile->stacks, places);
	uint32_t spot = index_add(&profile->spots, places);

	profile->has_stacks |= n > 1;
	((struct spot *)index_at(&profile->spots, spot))->samples++;
	return add_frame(profile, add_callers(profile, places + 1, n - 1),
			 spot);
}

static void note_period(struct profile *profile, unsigned int event,
			const struct pmc_record_sample *sample)
{
	struct periods *periods = &profile->periods[event];

	periods->all += sample->period;
	periods->largest = MAX(periods->largest, sample->period);
	if (sample->flags & PMC_SAMPLE_NO_IP)
		periods->unplaced += sample->period;
	else
		profile->sample_flags |= sample->flags;
}

static void feed_sample(struct profile *profile,
			const struct pmc_record_sample *sample, int cpu)
{
	const struct event_list *events = profile->model->events;
	const struct event *event = sampler_at(events, sample->event);
	struct pmc_sample_values values = { 0 };
	struct entry_key key;

	if (profile->choice->topic == TOPIC_MEMORY)
		pmc_sample_values(sample, &values);
	if (!event ||
	    (profile->choice->topic == TOPIC_MEMORY && !values.address) ||
	    !profile_wants(profile, &sample->header, cpu, sample->tid))
		return;
	note_period(profile, number_of(events, event), sample);
	key = profile_add(profile,
			  (struct context){
				  .vm_id = sample->vm_id,
				  .address = values.address ? *values.address :
							      0,
				  .source = values.source ? *values.source : 0,
				  .has_source = values.source,
				  .source_is_perfs = sample->flags &
						     PMC_SAMPLE_PERF_SOURCE,
				  .pid = sample->pid,
				  .tid = sample->tid,
				  .vcpu = sample->vcpu,
				  .cpu = (uint32_t)cpu,
				  .event = number_of(events, event),
				  .mode = sample->mode,
			  },
			  add_stack(profile, sample), sample->period);
	if (values.latency && load_latency(*values.latency))
		profile_add_cost(profile, key, load_latency(*values.latency),
				 sample->period);
}

void profile_feed(const struct pmc_record *record, int cpu, void *data)
{
	struct profile *profile = data;
	bool exits = profile->choice->topic == TOPIC_EXITS;

	switch (record->type) {
	case PMC_RECORD_SAMPLE:
		if (!exits)
			feed_sample(profile, (const void *)record, cpu);
		break;
	case PMC_RECORD_VM_ENTRY ... PMC_RECORD_VM_EXIT:
		if (exits)
			passages_feed(profile, (const void *)record, cpu);
		break;
	case PMC_RECORD_MARKER:
	case PMC_RECORD_THROTTLE:
		if (cpu >= 0 && passes(profile, record, cpu))
			tally_record(&profile->tally, record, cpu);
		break;
	default:
		spaces_feed(&profile->spaces, record);
		namer_feed(&profile->namer, record);
	}
}

void profile_name(struct profile *profile)
{
	namer_name(&profile->namer, &profile->spots);
	profile_label(profile);
}

/* What an earlier call has left behind points into the function that made it. */
unsigned int profile_stack(const struct profile *profile,
			   const struct weight *weight,
			   const struct spot *spots[MAX_DEPTH])
{
	unsigned int n = 0;

	for (uint32_t at = weight->key.frame; at != INDEX_NONE;) {
		const struct frame *frame = index_at(&profile->frames, at);
		const struct spot *spot =
			index_at(&profile->spots, frame->key.spot);

		if (!spot->key.doubtful || !n ||
		    spot->symbol != spots[n - 1]->symbol ||
		    spot->dso != spots[n - 1]->dso)
			spots[n++] = spot;
		at = frame->key.caller;
	}
	return n;
}

uint64_t shown_events(const struct event_list *events, enum topic topic)
{
	uint64_t all = 0;

	if (topic == TOPIC_EXITS)
		return 1;
	for (unsigned int i = 0; i < events->n; i++)
		if (events->events[i].samples)
			all |= 1ULL << number_of(events, &events->events[i]);
	return all;
}

/* Its modifiers may be left out, unless they are all that tells two apart. */
char *choose_events(const struct event_list *list, const struct choice *choice,
		    uint64_t *events)
{
	const char *wanted = choice->event;
	uint64_t all = shown_events(list, choice->topic), exact = 0, near = 0;
	char *names = NULL, *error = NULL;

	for (unsigned int i = 0; wanted && i < MAX_EVENTS; i++) {
		const char *name = list->events[i].name;
		size_t len = strlen(wanted);

		if (!(all >> i & 1))
			continue;
		append_item(&names, name);
		exact |= (uint64_t)!strcasecmp(name, wanted) << i;
		near |= (uint64_t)(!strncasecmp(name, wanted, len) &&
				   name[len] == ':')
			<< i;
	}
	*events = !wanted ? all : exact ? exact : near;
	if (!all)
		error = xstrdup("no event of the recording samples");
	else if (!*events)
		error = xasprintf("'%s' was not sampled; choose from %s",
				  wanted, names);
	free(names);
	return error;
}
