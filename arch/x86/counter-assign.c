// SPDX-License-Identifier: GPL-2.0-only
/*
 * From events to counters and their register values. Pure logic, which the unit
 * tests compile for user space.
 *
 * In a filtered plan each event has a GuestOnly counter. The host's count is
 * the difference between that and an unfiltered twin; HostOnly would not do,
 * since it stands still whenever KVM has SVM switched off. A merged event has
 * the unfiltered counter alone. Intel has no such bit, so its filtered plans are
 * only for perf, which has KVM switch the counters at entry and exit.
 */
#include <linux/bitops.h>
#include <linux/errno.h>

#include "module/core/counter-assign.h"
#include "x86.h"

#define AMD_FLOPS		0x003
#define RDPMC_FIXED		BIT(30)

/* The most that any model takes; pmc_x86_verify() tries the value itself. */
#define OFFCORE_BITS		(~0ULL)
#define FRONTEND_BITS		0x7fff1fULL
#define LOAD_LATENCY_BITS	0xffffULL

static const u64 extra_bits[] = {
	[PMC_EXTRA_OFFCORE] = OFFCORE_BITS,
	[PMC_EXTRA_FRONTEND] = FRONTEND_BITS,
	[PMC_EXTRA_LOAD_LATENCY] = LOAD_LATENCY_BITS,
};

const u64 pmc_x86_fixed_events[PMC_X86_NR_FIXED] = { 0x00c0, 0x003c, 0x0300, 0x0400 };

struct x86_assignment {
	struct pmc_plan *plan;
	/* The samplers' and then the counters'. */
	u64 allowed[PMC_MAX_SAMPLERS + PMC_MAX_COUNTERS];
	u8 index[PMC_MAX_SAMPLERS + PMC_MAX_COUNTERS];
	u32 paired;
};

static u64 allowed_counters(const struct pmc_plan *plan, const struct pmc_event *event)
{
	u64 allowed = BIT_ULL(PMC_X86_FIXED) - 1;
	unsigned int i;

	for (i = 0; pmc_x86.fixed_ctrl && i < PMC_X86_NR_FIXED; i++) {
		if (event->config != pmc_x86_fixed_events[i] || event->extra)
			continue;
		/* Event code 0 is no real event: only a fixed counter has it. */
		if (!(event->config & 0xff))
			allowed = 0;
		allowed |= BIT_ULL(PMC_X86_FIXED + i);
	}
	return allowed & event->counters & plan->constraints.counters;
}

/* For IBS, ibs.c compares the latency. */
static bool has_extra(const struct pmc_event *event)
{
	if (pmc_x86.pmu.kind != PMC_PMU_INTEL)
		return pmc_x86.has_ibs && event->extra == PMC_EXTRA_LOAD_LATENCY;
	return !pmc_x86.shared_extras && !(pmc_x86.pmu.flags & PMC_PMU_F_HYBRID);
}

static int validate(const struct pmc_plan *plan, const struct pmc_event *event,
		    struct pmc_error *err)
{
	unsigned long long config = event->config;

	if ((config | event->second_config) & ~pmc_x86.event_bits)
		return pmc_fail(err, -EINVAL,
				"event r%llx sets bits that do not choose an event; those that do are %#llx",
				config, (unsigned long long)pmc_x86.event_bits);
	if (event->extra && !has_extra(event))
		return pmc_fail(err, -EOPNOTSUPP,
				"event r%llx names an extra register, which pmcmod does not program on this CPU",
				config);
	if (event->extra_value & ~extra_bits[event->extra])
		return pmc_fail(err, -EINVAL,
				"event r%llx sets reserved bits in its extra register",
				config);
	if (!allowed_counters(plan, event))
		return pmc_fail(err, -EOPNOTSUPP,
				"this PMU has no counter that can count event r%llx%s", config,
				plan->constraints.counters == pmc_x86.pmu.counters ? "" :
				", beside any that the NMI watchdog or firmware holds");
	return 0;
}

static bool takes_pair(const struct pmc_event *event)
{
	return pmc_x86.paired_flops && (event->config & AMD_EVENT_CODE) == AMD_FLOPS;
}

static bool agree(const struct pmc_counter *counter, const struct pmc_counter *others,
		  unsigned int n)
{
	while (n--)
		if (others[n].extra_register == counter->extra_register &&
		    others[n].extra_value != counter->extra_value)
			return false;
	return true;
}

/* Counters may share an extra register if they agree on its value. */
static bool take_register(const struct pmc_plan *plan, struct pmc_counter *counter,
			  u32 msr)
{
	counter->extra_register = msr;
	return agree(counter, plan->counters, plan->nr_counters) &&
	       agree(counter, plan->samplers, pmc_nr_all_samplers(plan));
}

/* Chooses the event's encoding, and the extra register that goes with it. */
static bool encode(const struct pmc_plan *plan, const struct pmc_event *event,
		   struct pmc_counter *counter)
{
	counter->control = event->config;
	counter->extra_value = event->extra_value;
	if (event->extra == PMC_EXTRA_LOAD_LATENCY)
		return pmc_x86.has_ibs || take_register(plan, counter, PMC_X86_LOAD_LATENCY);
	if (event->extra == PMC_EXTRA_FRONTEND)
		return take_register(plan, counter, PMC_X86_FRONTEND);
	if (!event->extra || take_register(plan, counter, PMC_X86_OFFCORE_0))
		return true;
	counter->control = event->second_config;
	return event->second_config && take_register(plan, counter, PMC_X86_OFFCORE_1);
}

static u64 enable_bits(const struct pmc_event *event)
{
	return SELECT_ENABLE | (event->modes & PMC_MODE_USER ? SELECT_USER : 0) |
	       (event->modes & PMC_MODE_KERNEL ? SELECT_KERNEL : 0);
}

static bool is_precise(const struct pmc_event *event)
{
	return event->flags & PMC_EVENT_F_PRECISE;
}

static const char *why_no_ibs(const struct pmc_plan *plan, const struct pmc_event *event)
{
	if (plan->nr_batched)
		return "IBS samples by one event at a time; make only one precise";
	if (event->config != pmc_x86.pmu.cycles && event->config != AMD_OPERATIONS)
		return "IBS samples only by cycles, r76, and by operations, rc1";
	return NULL;
}

static const char *why_imprecise(const struct pmc_plan *plan, const struct pmc_event *event)
{
	unsigned int format = pmc_x86.pmu.pebs_format;

	if (event->domains == BIT(PMC_GUEST))
		return "a guest has no precise samples; drop the precision";
	if (pmc_x86.has_ibs)
		return why_no_ibs(plan, event);
	if (plan->nr_batched && format < PEBS_TIMED)
		return "this CPU's PEBS records do not tell events apart; make only one precise";
	if (format >= PEBS_ADAPTIVE && !pmc_x86.pebs_groups &&
	    event->flags & (PMC_EVENT_F_MEMORY | PMC_EVENT_F_REGISTERS))
		return "this CPU's PEBS records hold no data addresses or registers";
	return NULL;
}

/* Intel has that bit for its unit mask, and leaves the filter to perf. */
static u64 filter_bits(bool guest_only)
{
	return guest_only && pmc_x86.pmu.kind == PMC_PMU_AMD ? SELECT_GUEST_ONLY : 0;
}

/* PEBS interrupts when its buffer fills, and not as a counter overflows. */
static u64 sampling_bits(const struct pmc_event *event)
{
	if (is_precise(event))
		return pmc_x86.pebs_groups ? SELECT_ADAPTIVE : 0;
	return SELECT_INTERRUPT;
}

/*
 * Fixed counters share a register, so only perf samples on one, and only for the
 * precise distribution. Such a request is never given a direct mode.
 */
static u64 sampling_counters(const struct pmc_event *event)
{
	if (!is_precise(event))
		return BIT_ULL(PMC_X86_FIXED) - 1;
	if (event->flags & PMC_EVENT_F_DISTRIBUTED && pmc_x86.pebs_groups &&
	    event->counters == BIT_ULL(PMC_X86_FIXED))
		return event->counters;
	return pmc_x86.pebs_counters;
}

/* Before any counter is added. */
static int add_sampler(struct x86_assignment *state, struct pmc_event *event, unsigned int index,
		       struct pmc_error *err)
{
	struct pmc_counter sampler = { .flags = event->flags, .event = index };
	unsigned long long config = event->config;
	struct pmc_plan *plan = state->plan;
	unsigned int n = pmc_nr_all_samplers(plan);

	if (n == PMC_MAX_SAMPLERS)
		return pmc_fail(err, -ENOSPC, "at most %d hardware events can sample at a time",
				PMC_MAX_SAMPLERS);
	if (is_precise(event) && why_imprecise(plan, event))
		return pmc_fail(err, -EOPNOTSUPP, "event r%llx: %s", config,
				why_imprecise(plan, event));
	if (is_precise(event) && pmc_x86.has_ibs)
		state->allowed[n] = BIT_ULL(PMC_X86_IBS);
	else
		state->allowed[n] = allowed_counters(plan, event) & sampling_counters(event);
	if (takes_pair(event) || !state->allowed[n])
		return pmc_fail(err, -EOPNOTSUPP,
				"event r%llx does not fit one general counter, so pmcmod cannot sample by it",
				config);
	if (!encode(plan, event, &sampler) ||
	    !pmc_assign_counters(state->allowed, 0, n + 1, state->index))
		return pmc_fail(err, -ENOSPC,
				"event r%llx finds no counter or extra register left; each event that samples needs its own, so sample by fewer",
				config);

	sampler.guest_only = plan->constraints.split == PMC_SPLIT_FILTERED &&
			     event->domains == BIT(PMC_GUEST);
	sampler.control |= enable_bits(event) | sampling_bits(event) |
			   filter_bits(sampler.guest_only);
	plan->samplers[n] = sampler;
	event->slot = PMC_ZERO_SLOT;
	if (is_precise(event)) {
		plan->nr_batched++;
		event->domains = BIT(PMC_HOST);
		event->reason = PMC_REASON_PEBS;
	} else {
		plan->nr_samplers++;
	}
	return 0;
}

static int add_samplers(struct x86_assignment *state, struct pmc_event *events,
			unsigned int nr_events, bool precise, struct pmc_error *err)
{
	unsigned int i;
	int ret = 0;

	for (i = 0; !ret && i < nr_events; i++)
		if (events[i].type == PMC_EVENT_HARDWARE && pmc_event_samples(&events[i]) &&
		    is_precise(&events[i]) == precise)
			ret = add_sampler(state, &events[i], i, err);
	return ret;
}

static bool is_counted(const struct pmc_event *event)
{
	return event->type == PMC_EVENT_HARDWARE && !pmc_event_samples(event);
}

/* Returns the place in the plan of a counter for @event, or -ENOSPC. */
static int add_counter(struct x86_assignment *state, const struct pmc_event *event, bool guest_only)
{
	struct pmc_plan *plan = state->plan;
	u64 allowed = allowed_counters(plan, event);
	unsigned int n = plan->nr_counters, first = pmc_nr_all_samplers(plan), i;
	struct pmc_counter counter = {
		.guest_twin = guest_only ? n : PMC_NO_TWIN,
		.guest_only = guest_only,
	};
	u32 paired = state->paired | (takes_pair(event) ? BIT(first + n) : 0);

	if (!encode(plan, event, &counter))
		return -ENOSPC;
	counter.control |= filter_bits(guest_only) | enable_bits(event);

	for (i = 0; i < n; i++)
		if (plan->counters[i].control == counter.control &&
		    plan->counters[i].guest_only == guest_only &&
		    plan->counters[i].extra_register == counter.extra_register &&
		    !(state->allowed[first + i] & ~allowed))
			return i;

	if (first + n == PMC_MAX_COUNTERS)
		return -ENOSPC;
	state->allowed[first + n] = allowed;
	if (!pmc_assign_counters(state->allowed, paired, first + n + 1, state->index))
		return -ENOSPC;

	state->paired = paired;
	plan->counters[n] = counter;
	return plan->nr_counters++;
}

static bool add_twin(struct x86_assignment *state, struct pmc_event *event)
{
	int twin = add_counter(state, event, false);

	if (twin < 0)
		return false;
	state->plan->counters[twin].guest_twin = event->slot - PMC_COUNTER_SLOT(0);
	event->slot = PMC_COUNTER_SLOT(twin);
	return true;
}

static bool add_required(struct x86_assignment *state, struct pmc_event *event)
{
	bool filtered = state->plan->constraints.split == PMC_SPLIT_FILTERED &&
			!pmc_event_is_merged(event);
	int counter = add_counter(state, event, filtered);

	if (counter < 0)
		return false;
	event->slot = PMC_COUNTER_SLOT(counter);
	return !filtered || event->domains != BIT(PMC_HOST) ||
	       add_twin(state, event);
}

static void add_spare_twins(struct x86_assignment *state, struct pmc_event *events,
			    unsigned int nr_events, bool cycles)
{
	struct pmc_event *event;

	for (event = events; event < events + nr_events; event++) {
		if (!is_counted(event) || event->domains != PMC_DOMAIN_ALL ||
		    pmc_event_is_merged(event) || (event->config == pmc_x86.pmu.cycles) != cycles ||
		    add_twin(state, event))
			continue;
		event->domains = BIT(PMC_GUEST);
		event->reason = PMC_REASON_NO_COUNTER;
	}
}

/* Returns the place of a counter of all cycles that has a guest twin, or -ENOSPC. */
static int add_cycles(struct x86_assignment *state)
{
	struct pmc_event cycles = {
		.config = pmc_x86.pmu.cycles,
		.counters = ~0ULL,
		.modes = PMC_MODE_ALL,
		.domains = BIT(PMC_HOST),
	};
	unsigned int before = state->plan->nr_counters;

	if (add_required(state, &cycles))
		return cycles.slot - PMC_COUNTER_SLOT(0);
	state->plan->nr_counters = before;
	return -ENOSPC;
}

static void note_twins(struct pmc_plan *plan, unsigned int both)
{
	plan->twins[plan->nr_twins++] = (struct pmc_twins) {
		both, plan->counters[both].guest_twin
	};
}

static void use_spare_counters(struct x86_assignment *state, struct pmc_event *events,
			       unsigned int nr_events)
{
	struct pmc_plan *plan = state->plan;
	unsigned int i;
	int cycles;

	/* Cycles first: the host's share of a VM is reckoned in them. */
	add_spare_twins(state, events, nr_events, true);
	add_spare_twins(state, events, nr_events, false);

	cycles = plan->constraints.wants_guest_cycles ? add_cycles(state) : -ENOSPC;
	plan->timed = cycles >= 0;
	if (plan->timed)
		note_twins(plan, cycles);
	for (i = 0; i < plan->nr_counters; i++)
		if ((int)i != cycles && !plan->counters[i].guest_only &&
		    plan->counters[i].guest_twin != PMC_NO_TWIN)
			note_twins(plan, i);
}

static int refuse_group(const struct pmc_plan *plan, const struct pmc_event *event,
			unsigned int number, struct pmc_error *err)
{
	unsigned int all = hweight64(pmc_x86.pmu.counters);
	unsigned int ours = hweight64(plan->constraints.counters);
	char others[64] = "";

	if (ours < all)
		snprintf(others, sizeof(others),
			 ", of which the NMI watchdog or firmware leaves %u", ours);
	return pmc_fail(err, -ENOSPC,
			"event %u (r%llx) finds no counter or extra register left that can count it; this PMU has %u counters%s, so put fewer events in its group",
			number, (unsigned long long)event->config, all, others);
}

static void assign(struct pmc_counter *counter, unsigned int index)
{
	u64 select = counter->control;

	counter->index = index;
	counter->read_index = index;
	if (index < PMC_X86_FIXED)
		return;
	counter->read_index = RDPMC_FIXED | (index - PMC_X86_FIXED);
	counter->control = ((select & SELECT_USER ? FIXED_USER : 0) |
			    (select & SELECT_KERNEL ? FIXED_KERNEL : 0))
			   << FIXED_SHIFT(index);
}

/* The odd counter of a pair lends the even one the room for large increments. */
static void add_merge(struct pmc_plan *plan, unsigned int index)
{
	plan->counters[plan->nr_counters + plan->nr_helpers++] = (struct pmc_counter) {
		.control = AMD_MERGE | SELECT_ENABLE,
		.index = index,
	};
}

int pmc_x86_plan(struct pmc_plan *plan, struct pmc_event *events,
		 unsigned int nr_events, struct pmc_error *err)
{
	struct x86_assignment state = { .plan = plan };
	unsigned int first, i;
	int ret;

	plan->nr_counters = 0;
	plan->nr_helpers = 0;
	plan->nr_samplers = 0;
	plan->nr_batched = 0;
	plan->nr_twins = 0;
	plan->timed = false;
	for (i = 0; i < nr_events; i++) {
		ret = events[i].type == PMC_EVENT_HARDWARE ? validate(plan, &events[i], err) : 0;
		if (ret)
			return ret;
	}
	ret = add_samplers(&state, events, nr_events, false, err) ?:
	      add_samplers(&state, events, nr_events, true, err);
	if (ret)
		return ret;
	for (i = 0; i < nr_events; i++)
		if (is_counted(&events[i]) && !add_required(&state, &events[i]))
			return refuse_group(plan, &events[i], i + 1, err);
	plan->nr_required = plan->nr_counters;
	if (plan->constraints.split == PMC_SPLIT_FILTERED)
		use_spare_counters(&state, events, nr_events);

	/* A twin that did not fit has left its attempt behind. */
	first = pmc_nr_all_samplers(plan);
	pmc_assign_counters(state.allowed, state.paired, first + plan->nr_counters, state.index);
	for (i = 0; i < first + plan->nr_counters; i++) {
		assign(i < first ? &plan->samplers[i] : &plan->counters[i - first], state.index[i]);
		if (state.paired & BIT(i))
			add_merge(plan, state.index[i] + 1);
	}
	for (i = 0; i < plan->nr_counters; i++)
		plan->read_indices[i] = plan->counters[i].read_index;
	return 0;
}
