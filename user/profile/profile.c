// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <string.h>

#include "count/raw-values.h"
#include "profile.h"
#include "stream/exit-reasons.h"

const char *const key_names[NR_KEYS] = {
	[KEY_VM] = "vm",	 [KEY_VCPU] = "vcpu",	    [KEY_COMM] = "comm",
	[KEY_PID] = "pid",	 [KEY_TID] = "tid",	    [KEY_CPU] = "cpu",
	[KEY_SOURCE] = "source", [KEY_ADDRESS] = "address", [KEY_REASON] = "reason",
	[KEY_MODE] = "mode",	 [KEY_DSO] = "dso",	    [KEY_SYMBOL] = "symbol",
	[KEY_LINE] = "line",	 [KEY_DETAIL] = "detail",
};

struct stack_node {
	struct {
		uint32_t caller; /* a frame, or HASHMAP_NONE */
		uint32_t al;
	} key;
};

/* A stack's callers, and the innermost of their frames. */
struct chain {
	uint64_t key[2];
	uint32_t frame;
};

static void add_cost(struct profile *profile, struct entry_key key, uint64_t cost, uint64_t events)
{
	struct cost *total = hashmap_get(&profile->costs, &key);

	total->events += events;
	total->sum += (double)cost * (double)events;
	total->most = MAX(total->most, cost);
}

static void end_exit(const struct vm_exit *exit, uint64_t resumed, void *profile)
{
	if (resumed && exit->cookie != HASHMAP_NONE)
		add_cost(profile, (struct entry_key){ (uint32_t)exit->cookie, HASHMAP_NONE },
			 resumed - exit->record.time, 1);
}

void profile_init(struct profile *profile)
{
	maps_init(&profile->maps);
	profile->symbolizer = (struct symbolizer){
		.pool = profile->pool,
		.dsos = &profile->maps.dsos,
		.paths = &profile->choice->paths,
		.vms = &profile->model->vms,
		.on_progress = profile->on_progress,
		.lines = profile->keys & KEY(KEY_LINE),
		.needs_lines = profile->keys & KEY(KEY_LINE),
		.downloads = !profile->live,
	};
	symbolizer_init(&profile->symbolizer);
	profile->settings = HASHMAP_OF(struct setting);
	profile->locations = HASHMAP_OF(struct addr_location);
	profile->frames = HASHMAP_OF(struct stack_node);
	profile->chains = HASHMAP_OF(struct chain);
	profile->weights = HASHMAP_OF(struct weight);
	profile->costs = HASHMAP_OF(struct cost);
	profile->inspections = HASHMAP_OF(struct inspection_note);
	vm_exits_init(&profile->exits, end_exit, profile);
}

void profile_clear(struct profile *profile)
{
	hashmap_free(&profile->settings);
	hashmap_free(&profile->locations);
	hashmap_free(&profile->frames);
	hashmap_free(&profile->chains);
	hashmap_free(&profile->weights);
	hashmap_free(&profile->costs);
	hashmap_for_each(struct inspection_note, note, &profile->inspections)
		free(note->why);
	hashmap_free(&profile->inspections);
	vm_exits_end_all(&profile->exits);
	symbolizer_clear(&profile->symbolizer);
	memset(profile->periods, 0, sizeof(profile->periods));
	profile->stats.samples = profile->stats.stacks_cut = profile->stats.stacks_dropped = 0;
	profile->stats.throttles = profile->stats.pauses = 0;
	profile->stats.lost = (struct losses){ 0 };
}

void profile_free(struct profile *profile)
{
	profile_clear(profile);
	symbolizer_free(&profile->symbolizer);
	maps_free(&profile->maps);
}

static uint64_t time_of(const struct profile *profile, struct time_limit limit)
{
	return limit.ns + (limit.relative ? profile->model->start_time : 0);
}

static const struct pmc_guest_task *guest_task_of(const struct pmc_record *record)
{
	return record->type == PMC_RECORD_SAMPLE ? pmc_sample_guest_task((const void *)record) :
						   NULL;
}

/* The kernel keeps only the start of a long name. */
static bool has_comm(const struct profile *profile, const struct pmc_record *record, uint32_t tid)
{
	const struct pmc_guest_task *task = guest_task_of(record);
	const char *comm = task ? task->comm : maps_comm(&profile->maps, tid);

	for (size_t i = 0; comm && i < profile->choice->comms.n; i++)
		if (!strncasecmp(comm, profile->choice->comms.of[i], COMM_SIZE - 1))
			return true;
	return false;
}

static bool passes(struct profile *profile, const struct pmc_record *record, int cpu)
{
	return !profile->selection || is_selected(profile->selection, profile->model, record, cpu);
}

/* A sleep's @time is not its record's. */
static bool wants_at(struct profile *profile, const struct pmc_record *record, uint64_t time,
		     int cpu, uint32_t tid)
{
	const struct profile_filter *choice = profile->choice;

	if ((choice->from.given && time < time_of(profile, choice->from)) ||
	    (choice->to.given && time >= time_of(profile, choice->to)))
		return false;
	return (!choice->comms.n || has_comm(profile, record, tid)) && passes(profile, record, cpu);
}

bool profile_wants(struct profile *profile, const struct pmc_record *record, int cpu, uint32_t tid)
{
	return wants_at(profile, record, pmc_time(record), cpu, tid);
}

static void add_host_task(struct profile *profile, struct context *context)
{
	const char *comm = maps_comm(&profile->maps, context->tid);
	uint32_t keys = profile->keys;

	if (!context->tid)
		comm = IDLE_LABEL;
	if (comm && keys & KEY(KEY_COMM) && context->mode < PMC_SAMPLE_GUEST_USER)
		memcpy(context->comm, comm, strlen(comm));
	if (keys & (KEY(KEY_PID) | KEY(KEY_TID)))
		context->serial = maps_process(&profile->maps, context->pid)->serial;
}

/* A guest's serial is a hash, and has a bit that none of the host's has. */
static void add_guest_task(struct profile *profile, struct context *context,
			   const struct pmc_guest_task *task)
{
	const struct pmc_guest_process *process = &task->process;
	const char *comm = !task->leader ? UNKNOWN_LABEL : task->tid ? task->comm : IDLE_LABEL;
	uint64_t hash = (process->start_time + process->kernel) * GOLDEN_RATIO + context->vm_id;

	context->pid = task->leader ? process->pid : UNKNOWN_TASK;
	context->tid = task->leader ? task->tid : UNKNOWN_TASK;
	if (task->leader)
		context->space = 0;
	if (profile->keys & KEY(KEY_COMM) && !context->space)
		memcpy(context->comm, comm, strnlen(comm, COMM_SIZE - 1));
	if (profile->keys & (KEY(KEY_PID) | KEY(KEY_TID)))
		context->serial = (uint32_t)(hash * GOLDEN_RATIO >> 32) | 1U << 31;
}

/*
 * A guest runs in a thread of the host, whose name says nothing of it. Its address space does,
 * but only in user mode: a kernel thread borrows any. @sample is NULL for an exit.
 */
static void add_task(struct profile *profile, struct context *context,
		     const struct pmc_record_sample *sample)
{
	const struct pmc_guest_sample *guest = sample ? pmc_sample_guest(sample) : NULL;
	const struct pmc_guest_task *task = guest ? pmc_sample_guest_task(sample) : NULL;

	if (guest && sample->mode == PMC_SAMPLE_GUEST_USER && profile->keys & KEY(KEY_COMM))
		context->space = guest->address_space;
	if (task)
		add_guest_task(profile, context, task);
	else
		add_host_task(profile, context);
}

static uint32_t add_setting(struct profile *profile, struct context context,
			    const struct pmc_record_sample *sample)
{
	uint32_t *last = &profile->last_settings[context.cpu % ARRAY_SIZE(profile->last_settings)];
	uint32_t keys = profile->keys;

	add_task(profile, &context, sample);
	context.pid = keys & KEY(KEY_PID) ? context.pid : 0;
	context.tid = keys & KEY(KEY_TID) ? context.tid : 0;
	context.vcpu = keys & KEY(KEY_VCPU) ? context.vcpu : 0;
	context.cpu = keys & KEY(KEY_CPU) ? context.cpu : 0;
	context.address = keys & KEY(KEY_ADDRESS) || context.subject ? context.address : 0;
	context.source = keys & KEY(KEY_SOURCE) ? context.source : 0;
	profile->has_vms |= context.vm_id || context.mode >= PMC_SAMPLE_GUEST_USER;
	if (*last >= profile->settings.n ||
	    memcmp(hashmap_at(&profile->settings, *last), &context, sizeof(context)) != 0)
		*last = hashmap_add(&profile->settings, &context);
	return *last;
}

/* A hybrid CPU has an event of one name for each type of core. */
static uint8_t number_of(const struct event_list *events, const struct event *event)
{
	uint8_t i = 0;

	while (!events->events[i].samples ||
	       (&events->events[i] != event && strcmp(events->events[i].name, event->name) != 0))
		i++;
	return i;
}

static uint32_t add_frame(struct profile *profile, uint32_t caller, uint32_t al)
{
	return hashmap_add(&profile->frames, &(struct stack_node){ { caller, al } });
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
static uint32_t add_callers(struct profile *profile, const struct dso_offset *places,
			    unsigned int n)
{
	static const uint64_t factors[] = { 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93 };
	uint64_t print[] = { factors[1], factors[0] };
	uint32_t before = profile->chains.n, frame = HASHMAP_NONE;
	struct chain *chain;

	for (unsigned int i = 0; i < n; i++) {
		uint64_t dso = (uint64_t)places[i].doubtful << 32 | places[i].dso;

		for (size_t half = 0; half < ARRAY_SIZE(print); half++)
			print[half] = mix(mix(print[half], dso, factors[half]), places[i].offset,
					  factors[half]);
	}
	chain = hashmap_get(&profile->chains, print);
	if (profile->chains.n == before)
		return chain->frame;
	while (n--)
		frame = add_frame(profile, frame, hashmap_add(&profile->locations, &places[n]));
	chain->frame = frame;
	return frame;
}

/* Adds a sample that stands for @events. An exit has no @places. */
static struct entry_key add_entry(struct profile *profile, uint32_t setting,
				  const struct dso_offset *places, unsigned int n, uint64_t events)
{
	struct weight *weight, key = { .key = { .setting = setting, .callers = HASHMAP_NONE } };

	if (n > 1) {
		key.key.callers = add_callers(profile, places + 1, n - 1);
		profile->has_stacks = true;
	}
	if (n)
		key.key.leaf = *places;
	weight = hashmap_get(&profile->weights, &key);
	if (!weight->samples++)
		weight->entry = (struct entry_key){
			setting, n ? add_frame(profile, key.key.callers,
					       hashmap_add(&profile->locations, places)) :
				     HASHMAP_NONE
		};
	weight->events += events;
	profile->stats.samples++;
	return weight->entry;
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

/* A sleep's sample is at its end. Moves it to the part within the chosen time, if there is one. */
static void clip_sleep(const struct profile *profile, struct pmc_record_sample *sample)
{
	const struct profile_filter *choice = profile->choice;
	uint64_t from = sample->time - MIN(sample->period, sample->time), to = sample->time;

	if (choice->from.given)
		from = MAX(from, time_of(profile, choice->from));
	if (choice->to.given)
		to = MIN(to, time_of(profile, choice->to));
	sample->time = from;
	sample->period = to - MIN(from, to);
}

static void feed_sample(struct profile *profile, const struct pmc_record_sample *sample, int cpu)
{
	const struct event_list *events = profile->model->events;
	const struct event *event = sampler_at(events, sample->event);
	struct pmc_sample_values values = { 0 };
	struct dso_offset places[MAX_DEPTH];
	struct pmc_record_sample head = *sample;
	struct entry_key key;
	uint32_t setting;

	if (event && event->encoding.off_cpu) {
		clip_sleep(profile, &head);
		if (!head.period)
			return;
	}
	if (profile->choice->kind == PROFILE_MEMORY)
		pmc_sample_values(sample, &values);
	if (!event || profile->choice->hidden_modes >> (sample->mode % 32) & 1 ||
	    (profile->choice->kind == PROFILE_MEMORY && !values.address) ||
	    !wants_at(profile, &sample->header, head.time, cpu, sample->tid))
		return;
	if (profile->stacks)
		loss_stats_stack(&profile->stats, sample);
	note_period(profile, number_of(events, event), &head);
	setting = add_setting(profile,
			      (struct context){
				      .vm_id = sample->vm_id,
				      .address = values.address ? *values.address : sample->ip,
				      .source = values.source ? *values.source : 0,
				      .has_source = values.source,
				      .source_is_perfs = sample->flags & PMC_SAMPLE_PERF_SOURCE,
				      .pid = sample->pid,
				      .tid = sample->tid,
				      .vcpu = sample->vcpu,
				      .cpu = (uint32_t)cpu,
				      .event = number_of(events, event),
				      .mode = sample->mode,
			      },
			      sample);
	key = add_entry(profile, setting, places,
			maps_resolve_stack(&profile->maps, sample, profile->stacks, places),
			head.period);
	if (values.latency && load_latency(*values.latency))
		add_cost(profile, key, load_latency(*values.latency), sample->period);
}

static void feed_entry_or_exit(struct profile *profile, const struct pmc_record_crossing *crossing,
			       int cpu)
{
	struct vm_exit *exit = vm_exits_feed(&profile->exits, crossing, cpu);
	struct context context = {
		.vm_id = crossing->vm_id,
		.tid = crossing->tid,
		.vcpu = crossing->vcpu,
		.cpu = (uint32_t)cpu,
		.reason = crossing->reason,
		.exit_kind = (uint8_t)crossing->header.misc,
	};

	if (!exit)
		return;
	exit->cookie = HASHMAP_NONE;
	if (!profile_wants(profile, &crossing->header, cpu, crossing->tid))
		return;
	/* A guest faults on each of its pages, so those would drown the rest. */
	if (profile->keys & KEY(exit->subject == PMC_EXIT_ABOUT_FAULT ? KEY_ADDRESS : KEY_DETAIL) &&
	    exit_subject_name(exit->subject)) {
		context.subject = (uint16_t)exit->subject;
		context.address = exit->value;
	}
	context.pid = vms_get(&profile->model->vms, crossing->vm_id, crossing->time)->pid;
	exit->cookie = add_entry(profile, add_setting(profile, context, NULL), NULL, 0, 1).setting;
}

static void feed_inspection(struct profile *profile, const struct pmc_record *info)
{
	uint64_t vm_id = info_number(info, "vm_id", 0);
	struct inspection_note *note = hashmap_get(&profile->inspections, &vm_id);

	free(note->why);
	note->why = info_text(info, "why") ? xstrdup(info_text(info, "why")) : NULL;
}

void profile_feed(const struct pmc_record *record, int cpu, void *data)
{
	struct profile *profile = data;
	bool exits = profile->choice->kind == PROFILE_EXITS;

	switch (record->type) {
	case PMC_RECORD_SAMPLE:
		if (!exits)
			feed_sample(profile, (const void *)record, cpu);
		break;
	case PMC_RECORD_VM_ENTRY ... PMC_RECORD_VM_EXIT:
		if (exits)
			feed_entry_or_exit(profile, (const void *)record, cpu);
		break;
	case PMC_RECORD_MARKER:
	case PMC_RECORD_THROTTLE:
		if (cpu >= 0 && passes(profile, record, cpu))
			loss_stats_record(&profile->stats, record, cpu);
		break;
	default:
		if (info_is(record, "inspection"))
			feed_inspection(profile, record);
		maps_feed(&profile->maps, record);
		symbolizer_feed(&profile->symbolizer, record);
	}
}

static bool is_schedulers(const struct addr_location *al)
{
	return al->named && strstr(al->symbol, "schedule");
}

/* All sleep in the scheduler. Like ps, this takes its caller for the place of a sleep. */
static void leave_scheduler(struct profile *profile, struct weight *weight)
{
	for (;;) {
		const struct stack_node *frame = hashmap_at(&profile->frames, weight->entry.frame);
		const struct addr_location *al = hashmap_at(&profile->locations, frame->key.al);

		if (frame->key.caller == HASHMAP_NONE || !is_schedulers(al) ||
		    dso_at(&profile->maps.dsos, al->key.dso)->key.kind != DSO_KERNEL)
			return;
		weight->entry.frame = frame->key.caller;
	}
}

/* Reading DWARF again at each interval is too slow to be done unasked. */
void profile_name(struct profile *profile)
{
	enum inlining inlining = profile->choice->inlining;

	profile->symbolizer.inlines =
		inlining == INLINE_ALWAYS ||
		(inlining == INLINE_IN_STACKS && profile->has_stacks && !profile->live);
	hashmap_for_each(const struct weight, weight, &profile->weights)
		if (profile_leaf(profile, weight))
			((struct addr_location *)profile_leaf(profile, weight))->samples +=
				weight->samples;
	symbolizer_resolve(&profile->symbolizer, &profile->locations);
	hashmap_for_each(struct weight, weight, &profile->weights)
		if (weight->entry.frame != HASHMAP_NONE &&
		    profile->model->events->events[setting_of(profile, weight)->key.event]
			    .encoding.off_cpu)
			leave_scheduler(profile, weight);
	profile_label(profile);
	profile_mark(profile);
}

/* What an earlier call has left behind points into the function that made it. */
unsigned int profile_bare_stack(const struct profile *profile, const struct weight *weight,
				const struct addr_location *locations[MAX_DEPTH])
{
	unsigned int n = 0;

	for (uint32_t at = weight->entry.frame; at != HASHMAP_NONE;) {
		const struct stack_node *frame = hashmap_at(&profile->frames, at);
		const struct addr_location *al = hashmap_at(&profile->locations, frame->key.al);

		if (!al->key.doubtful || !n || al->symbol != locations[n - 1]->symbol ||
		    al->dso_name != locations[n - 1]->dso_name)
			locations[n++] = al;
		at = frame->key.caller;
	}
	return n;
}

unsigned int profile_stack(const struct profile *profile, const struct weight *weight,
			   const struct addr_location *locations[MAX_STACK_DEPTH])
{
	const struct addr_location *bare[MAX_DEPTH];
	unsigned int depth, n = 0;

	if (!profile->symbolizer.nr_inlined)
		return profile_bare_stack(profile, weight, locations);
	depth = profile_bare_stack(profile, weight, bare);
	for (unsigned int i = 0; i < depth; i++) {
		const struct addr_location *al = bare[i];

		if (!al->frames || n + al->nr_inlined > MAX_DEPTH + i)
			locations[n++] = al;
		else
			for (uint32_t inner = 0; inner <= al->nr_inlined; inner++)
				locations[n++] = &al->frames[inner];
	}
	return n;
}

const struct addr_location *profile_leaf(const struct profile *profile, const struct weight *weight)
{
	const struct stack_node *frame;

	if (weight->entry.frame == HASHMAP_NONE)
		return NULL;
	frame = hashmap_at(&profile->frames, weight->entry.frame);
	return hashmap_at(&profile->locations, frame->key.al);
}

uint64_t shown_events(const struct event_list *events, enum profile_kind kind)
{
	uint64_t all = 0;

	if (kind == PROFILE_EXITS)
		return 1;
	for_each_event(event, events)
		if (event->samples)
			all |= 1ULL << number_of(events, event);
	return all;
}

uint64_t fired_events(const struct profile *profile, uint64_t events)
{
	const struct event_list *list = profile->model->events;
	uint64_t fired = events;

	for (unsigned int i = 0; profile->choice->kind == PROFILE_CODE && i < list->n; i++)
		if (event_is_traced(&list->events[i]) && !profile->periods[i].all)
			fired &= ~(1ULL << i);
	return fired ?: events;
}

static bool is_alias(const char *name, const char *wanted)
{
	return generic_find(wanted) && generic_find(wanted) == generic_find(name);
}

/* Its modifiers may be left out, unless they are all that tells two apart. */
char *choose_events(const struct event_list *list, const struct profile_filter *choice,
		    uint64_t *events)
{
	const char *wanted = choice->event;
	uint64_t all = shown_events(list, choice->kind), exact = 0, near = 0;
	char *names autofree = NULL;

	for (unsigned int i = 0; wanted && i < MAX_EVENTS; i++) {
		const char *name = list->events[i].name;
		size_t len = strlen(wanted);

		if (!(all >> i & 1))
			continue;
		append_item(&names, name);
		exact |= (uint64_t)!strcasecmp(name, wanted) << i;
		near |= (uint64_t)((!strncasecmp(name, wanted, len) && name[len] == ':') ||
				   is_alias(name, wanted) || !fnmatch(wanted, name, 0))
			<< i;
	}
	*events = !wanted ? all : exact ?: near;
	if (!all)
		return xstrdup("no event of the recording samples");
	if (!*events && !strcasecmp(wanted, OFF_CPU_EVENT))
		return xstrdup("the recording has no blocked time; record with --off-cpu");
	return *events ? NULL : xasprintf("'%s' was not sampled; choose from %s", wanted, names);
}
