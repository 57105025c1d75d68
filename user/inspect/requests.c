// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each batch of samples comes back with all the mappings that it needs. So a reader keeps no
 * guest's mapping for long, and a recording may start or end anywhere.
 */
#include "code.h"
#include "requests.h"
#include "stream/info.h"
#include "stream/record-buffer.h"

/* Bytes of a guest's memory, for one request. */
#define SEARCH_ALLOWANCE (512 << 20)
#define BATCH_ALLOWANCE (128 << 20)
/* After so many batches without a sample, a process or a file is forgotten. */
#define IDLE_BATCHES 100
#define RECENT_BITS 11
#define NAMED_BITS 8
/* Entries in a guest's tables of mappings, and of symbols that have been sent. */
#define MOST_RANGES (1 << 15)
#define MOST_SENT (1 << 17)
/* Bytes of names in answers. A process could have each of its frames cost a long path. */
#define MOST_CREDIT (16 << 20)
#define SAMPLE_CREDIT 2048

static const char too_much[] =
	"its samples touch more code than can be named in time, so some have no names";

struct inspected_process {
	struct pmc_guest_process key;
	struct range_map seen; /* as it was when it was last looked at */
	struct range_map changes; /* their values are the times at which they were seen */
	struct range_map sent; /* in that batch */
	uint32_t batch;
};

struct sent_symbol {
	struct {
		uint64_t owner, start;
	} key;
};

/* An address in the kernel's own text, that has been named in this epoch. */
struct core_address {
	uint64_t address;
	const struct orc_entry *entry;
};

struct known_guest {
	uint64_t key; /* its VM's id */
	struct guest_state state;
	const char *lack;
	struct hashmap processes, symbols;
	size_t nr_ranges; /* that have been added to those since they were last emptied */
	int64_t credit;
	uint32_t epoch;
	struct core_address *recent; /* by their hashes */
	uint64_t named[1 << NAMED_BITS]; /* hashes of a batch, a process and an address */
	bool core_sent; /* this batch has the mapping of that text */
};

/* One sample on its way. */
struct naming {
	struct known_guest *guest;
	const struct pmc_guest_task *task;
	uint64_t time;
	FILE *answer;
};

static struct hashmap guests = { .item_size = sizeof(struct known_guest),
				 .key_size = sizeof(uint64_t) };

static bool process_stays(void *item, void *since)
{
	struct inspected_process *process = item;

	if (process->batch >= *(uint32_t *)since)
		return true;
	range_map_free(&process->seen);
	range_map_free(&process->changes);
	range_map_free(&process->sent);
	return false;
}

static void prune(struct known_guest *guest, uint32_t since)
{
	hashmap_filter(&guest->processes, process_stays, &since);
	codes_prune(&guest->state, since);
}

static void forget(uint64_t vm_id)
{
	struct known_guest *guest = hashmap_find(&guests, &vm_id);

	if (!guest)
		return;
	prune(guest, UINT32_MAX);
	hashmap_free(&guest->processes);
	hashmap_free(&guest->symbols);
	hashmap_free(&guest->state.codes);
	free(guest->state.modules);
	free(guest->recent);
	kernel_free(&guest->state.kernel);
	hashmap_remove(&guests, guest);
}

void inspect_forget(const void *what, size_t size, int fd, FILE *answer)
{
	forget(((const struct inspect_request *)what)->vm_id);
}

/* Takes @kernel over. */
static struct known_guest *remember(const struct inspect_request *request,
				    struct guest_kernel *kernel)
{
	struct known_guest *guest = hashmap_find(&guests, &request->vm_id);

	if (guest && guest->state.kernel.fingerprint == kernel->fingerprint) {
		kernel_free(kernel);
		return guest;
	}
	forget(request->vm_id);
	guest = hashmap_get(&guests, &request->vm_id);
	guest->state =
		(struct guest_state){ .kernel = *kernel, .codes = HASHMAP_OF(struct guest_code) };
	guest->lack = kernel_complete(&guest->state.kernel, request->stacks);
	guest->processes = HASHMAP_OF(struct inspected_process);
	guest->credit = MOST_CREDIT;
	guest->symbols = HASHMAP_OF(struct sent_symbol);
	guest->recent = xcalloc(1 << RECENT_BITS, sizeof(*guest->recent));
	return guest;
}

void inspect_find_kernel(const void *what, size_t size, int fd, FILE *answer)
{
	const struct inspect_request *request = what;
	struct found_kernel found = { 0 };
	struct guest_kernel kernel;
	const char *why;

	memory_begin(fd, SEARCH_ALLOWANCE);
	why = kernel_find(&kernel, request->power, *request->spaces);
	for (size_t i = 1;
	     why == kernel_is_absent && i < PMC_MAX_ADDRESS_SPACES && request->spaces[i]; i++)
		why = kernel_find(&kernel, request->power, request->spaces[i]);
	if (!why) {
		const struct known_guest *guest = remember(request, &kernel);
		const struct guest_kernel *kept = &guest->state.kernel;

		found = (struct found_kernel){ kept->memory.root, kept->fingerprint, kept->layout };
		why = guest->lack;
	}
	fwrite(&found, sizeof(found), 1, answer);
	answer_put_text(answer, why);
}

static void put_record(const struct pmc_record *record, int cpu, void *answer)
{
	fwrite_unlocked(record, record->size, 1, answer);
}

static void send_name(const struct naming *naming, const struct pmc_record *record)
{
	naming->guest->credit -= record->size;
	put_record(record, -1, naming->answer);
}

static void send_map(const struct naming *naming, const struct inspected_process *process,
		     const struct range *range, const struct guest_code *code)
{
	bool is_core = range->value == naming->guest->state.kernel.fingerprint;
	const char *name = code ? code->name : "";
	struct {
		struct pmc_record_guest_map map;
		char text[LONGEST_GUEST_PATH + sizeof(__u64)];
	} draft = { .map = {
			    .header = { .type = PMC_RECORD_GUEST_MAP, .size = sizeof(draft.map) },
			    .process = process->key,
			    .start = range->start,
			    .size = range->end - range->start,
			    .offset = range->offset,
			    .owner = code || is_core ? range->value : 0,
		    } };

	if (code)
		draft.map.id = code->id;
	record_end_with_text(&draft.map.header, draft.text,
			     (size_t)(stpcpy(draft.text, name) - draft.text));
	send_name(naming, &draft.map.header);
}

static bool is_new(const struct naming *naming, uint64_t owner, uint64_t start)
{
	struct hashmap *sent = &naming->guest->symbols;
	uint32_t before = sent->n;

	return hashmap_add(sent, &(struct sent_symbol){ { owner, start } }) == before;
}

static void send_symbol(const struct naming *naming, uint64_t owner, const struct symbol *symbol,
			const char *module)
{
	struct {
		struct pmc_record_symbol record;
		char text[LONGEST_GUEST_NAME + MODULE_NAME_SIZE + sizeof(__u64)];
	} draft;
	char *end = stpcpy(draft.text, symbol->name);

	draft.record = (struct pmc_record_symbol){ .header = { .type = PMC_RECORD_SYMBOL,
							       .size = sizeof(draft.record) },
						   .owner = owner,
						   .start = symbol->start,
						   .size = symbol->size };
	if (module)
		end = stpcpy(end + 1, module);
	record_end_with_text(&draft.record.header, draft.text, (size_t)(end - draft.text));
	send_name(naming, &draft.record.header);
}

static void name_in_core(const struct naming *naming, uint64_t address)
{
	const struct guest_kernel *kernel = &naming->guest->state.kernel;
	struct symtab aliases = { 0 };
	const struct symbol *symbol;

	if (!is_new(naming, kernel->fingerprint, kallsyms_start(&kernel->kallsyms, address)))
		return;
	kallsyms_add_to(&kernel->kallsyms, address, &aliases);
	symbol = symtab_find(&aliases, address);
	if (symbol)
		send_symbol(naming, kernel->fingerprint, symbol, NULL);
	symtab_free(&aliases);
}

static bool look_up(const struct naming *naming, bool in_kernel, uint64_t address,
		    struct range *range)
{
	struct guest_state *state = &naming->guest->state;
	const struct kallsyms *core = &state->kernel.kallsyms;

	if (!in_kernel)
		return mappings_find(state, naming->task, address, range);
	if (address < core->text || address >= core->end)
		return modules_find(state, address, range);
	*range = (struct range){ core->text, core->end, core->text, state->kernel.fingerprint,
				 NULL };
	return true;
}

static bool is_same_code(const struct range *a, const struct range *b)
{
	return a->value == b->value && a->offset - a->start == b->offset - b->start;
}

static void note_range(const struct naming *naming, struct inspected_process *process,
		       const struct range *before, struct range range)
{
	bool changed = before && !is_same_code(before, &range);

	if (before && !changed && before->start == range.start && before->end == range.end)
		return;
	naming->guest->nr_ranges++;
	range_map_put(&process->seen, range);
	range.value = clock_ns(CLOCK_MONOTONIC);
	if (changed)
		range_map_put(&process->changes, range);
}

/*
 * A sample from before a change was seen may be of either code, so its batch gets no name there.
 * A process that is gone keeps what it had. The kernel's code may come back under another
 * name, so that is always looked at anew.
 */
static const struct range *add_range(const struct naming *naming, struct inspected_process *process,
				     bool in_kernel, uint64_t address)
{
	const struct range *before = range_map_find(&process->seen, address), *change;
	struct range range;

	if (look_up(naming, in_kernel, address, &range)) {
		note_range(naming, process, before, range);
	} else if (before && !in_kernel) {
		range = *before;
	} else if (before) {
		range = (struct range){ before->start, before->end, before->offset, ANONYMOUS_CODE,
					NULL };
	} else {
		return NULL;
	}
	change = range_map_find(&process->changes, address);
	if (change && naming->time <= change->value)
		range.value = ANONYMOUS_CODE;
	range_map_put(&process->sent, range);
	send_map(naming, process, &range, code_find(&naming->guest->state, range.value));
	return range_map_find(&process->sent, address);
}

/* Sends what names @address, and returns its range; or NULL if no code is there. */
static const struct range *name_address(const struct naming *naming, bool in_kernel,
					uint64_t address)
{
	struct guest_state *state = &naming->guest->state;
	struct pmc_guest_process of_kernel = { .kernel = naming->task->process.kernel };
	struct inspected_process *process = hashmap_get(
		&naming->guest->processes, in_kernel ? &of_kernel : &naming->task->process);
	const struct symbol *symbol;
	const struct range *range;
	struct guest_code *code;

	if (process->batch != state->batch)
		range_map_free(&process->sent);
	process->batch = state->batch;
	range = range_map_find(&process->sent, address) ?:
			add_range(naming, process, in_kernel, address);
	if (range && range->value == state->kernel.fingerprint)
		name_in_core(naming, address);
	code = range ? code_find(state, range->value) : NULL;
	symbol = code ? symtab_find(&code->symbols, address - range->start + range->offset) : NULL;
	if (symbol && is_new(naming, code->key, symbol->start))
		send_symbol(naming, code->key, symbol,
			    in_kernel && strlen(code->name) < MODULE_NAME_SIZE ? code->name : NULL);
	return range;
}

/* Most frames are in the kernel's own text, and have been seen before. */
static bool entry_at(uint64_t address, const struct orc_entry **entry, void *data)
{
	const struct naming *naming = data;
	struct known_guest *guest = naming->guest;
	struct core_address *recent = &guest->recent[address * GOLDEN_RATIO >> (64 - RECENT_BITS)];
	const struct guest_code *code;
	const struct range *range;

	if (recent->address == address && address && guest->core_sent) {
		*entry = recent->entry;
		return true;
	}
	range = name_address(naming, true, address);
	if (range && range->value == guest->state.kernel.fingerprint) {
		*entry = orc_find(&guest->state.kernel.orc, address);
		*recent = (struct core_address){ address, *entry };
		guest->core_sent = true;
		return true;
	}
	code = range ? code_find(&guest->state, range->value) : NULL;
	*entry = code ? orc_find(&code->orc, address) : NULL;
	return range;
}

/* Within a batch, most of a process's frames come again and again. */
static bool name_in_process(const struct naming *naming, uint64_t address)
{
	const struct pmc_guest_process *process = &naming->task->process;
	uint64_t hash = mix_in(mix_in(mix_in(process->start_time, naming->guest->state.batch),
				      (uint64_t)process->pid << 32 | process->exec_id),
			       address);
	uint64_t *named = &naming->guest->named[hash >> (64 - NAMED_BITS)];

	if (*named != hash && !name_address(naming, false, address))
		return false;
	*named = hash;
	return true;
}

/* The module's frames are whatever the stack held. Only those that are code leave the sandbox. */
static void name_sample(struct known_guest *guest, const struct pmc_record_sample *sample,
			const struct pmc_guest_task *task, FILE *answer)
{
	struct naming naming = { guest, task, sample->time, answer };
	bool in_kernel = sample->mode == PMC_SAMPLE_GUEST_KERNEL;
	struct {
		struct found_frames head;
		__u64 frames[2 * PMC_MAX_FRAMES];
	} found;
	struct pmc_sample_values values;
	unsigned int n = 0;

	pmc_sample_values(sample, &values);
	if (in_kernel && !values.guest_stack)
		name_address(&naming, true, sample->ip);
	if (!in_kernel && task->leader)
		name_in_process(&naming, sample->ip);
	if (values.guest_stack)
		n = kernel_unwind(&(struct kernel_unwinding){ &guest->state.kernel.orc_format,
							      entry_at, &naming,
							      values.guest_stack },
				  sample->ip, found.frames);
	found.head.nr_kernel = n;
	for (unsigned int i = 0;
	     task->leader && i < MIN(values.nr_user_frames, PMC_MAX_FRAMES) &&
	     name_in_process(&naming, values.user_frames[i] - (i || !in_kernel));
	     i++)
		found.frames[n++] = values.user_frames[i];
	found.head.header = (struct pmc_record){ PMC_RECORD_SAMPLE,
						 (uint16_t)(sizeof(found.head) + n * sizeof(__u64)),
						 (uint16_t)n, 0 };
	put_record(&found.head.header, -1, answer);
}

static void take_sample(struct known_guest *guest, const struct pmc_record_sample *sample,
			FILE *answer)
{
	const struct pmc_guest_task *task = pmc_sample_guest_task(sample);
	const struct found_frames passed_over = { .header = { PMC_RECORD_SAMPLE,
							      sizeof(passed_over), .misc = 1 } };

	guest->credit = MIN(guest->credit + SAMPLE_CREDIT, MOST_CREDIT);
	if (task && guest->credit > 0 && guest->nr_ranges < 2 * MOST_RANGES &&
	    !memory_is_exhausted()) {
		name_sample(guest, sample, task, answer);
		return;
	}
	guest->state.damage = too_much;
	put_record(&passed_over.header, -1, answer);
}

static void begin_batch(struct known_guest *guest, uint32_t epoch)
{
	guest->state.damage = NULL;
	guest->core_sent = false;
	if (!(++guest->state.batch % IDLE_BATCHES))
		prune(guest, guest->state.batch - IDLE_BATCHES);
	if (guest->nr_ranges >= MOST_RANGES) {
		hashmap_filter(&guest->processes, process_stays, &guest->state.batch);
		guest->nr_ranges = 0;
	}
	if (guest->epoch != epoch || guest->symbols.n >= MOST_SENT) {
		hashmap_clear(&guest->symbols);
		memset(guest->recent, 0, sizeof(*guest->recent) << RECENT_BITS);
	}
	guest->epoch = epoch;
}

static struct known_guest *recall(const struct inspect_request *request, int fd)
{
	struct known_guest *guest = hashmap_find(&guests, &request->vm_id);
	struct guest_kernel kernel;

	memory_begin(fd, SEARCH_ALLOWANCE);
	if (!guest && !kernel_find(&kernel, request->power, request->root))
		guest = remember(request, &kernel);
	return guest && guest->state.kernel.fingerprint == request->fingerprint ? guest : NULL;
}

void inspect_samples(const void *what, size_t size, int fd, FILE *answer)
{
	const struct record_buffer batch = { (char *)what, size, size };
	size_t at = 0;
	const struct inspect_request *request =
		(const void *)&record_buffer_take(&batch, &at)->record;
	struct known_guest *guest = recall(request, fd);

	if (!guest)
		return;
	memory_begin(fd, BATCH_ALLOWANCE);
	begin_batch(guest, request->epoch);
	while (at < size)
		take_sample(guest, (const void *)&record_buffer_take(&batch, &at)->record, answer);
	if (guest->state.damage) {
		struct info *info = info_begin("damage", 0);

		info_put_text(info, "why", guest->state.damage);
		info_send(info, (struct sink){ put_record, answer });
	}
}
