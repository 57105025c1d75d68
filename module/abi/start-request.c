// SPDX-License-Identifier: GPL-2.0-only
/* PMC_CMD_START on the wire: the request, and the reply that grants it. */
#include <linux/log2.h>

#include "module/sideband/sideband.h"
#include "start-request.h"

#define MAX_CPU_BYTES	1024
#define FTRACE_FUNCTION_ID	1	/* TRACE_FN, which is private to kernel/trace/ */

#define PEBS_DETAILS	(PMC_EVENT_F_REGISTERS | PMC_EVENT_F_RAW | PMC_EVENT_F_DISTRIBUTED)
#define DETAILS		(PMC_EVENT_F_MEMORY | PEBS_DETAILS)
#define EVENT_FLAGS	(PMC_EVENT_F_MERGED | PMC_EVENT_F_STACKS | PMC_EVENT_F_PRECISE | \
			 PMC_EVENT_F_BLOCKING | DETAILS)

static const struct nla_policy event_policy[PMC_EVENT_ATTR_FREQUENCY + 1] = {
	[PMC_EVENT_ATTR_TYPE] = NLA_POLICY_MAX(NLA_U32, PMC_EVENT_TRACEPOINT),
	[PMC_EVENT_ATTR_CONFIG] = { .type = NLA_U64 },
	[PMC_EVENT_ATTR_COUNTERS] = { .type = NLA_U64 },
	[PMC_EVENT_ATTR_MODES] = NLA_POLICY_RANGE(NLA_U32, 1, PMC_MODE_ALL | PMC_MODE_HYPERVISOR),
	[PMC_EVENT_ATTR_DOMAINS] = NLA_POLICY_RANGE(NLA_U32, 1, PMC_DOMAIN_ALL),
	[PMC_EVENT_ATTR_GROUP] = NLA_POLICY_MAX(NLA_U32, PMC_MAX_EVENTS - 1),
	[PMC_EVENT_ATTR_FLAGS] = NLA_POLICY_MASK(NLA_U32, EVENT_FLAGS),
	[PMC_EVENT_ATTR_EXTRA] = NLA_POLICY_MAX(NLA_U32, PMC_EXTRA_LOAD_LATENCY),
	[PMC_EVENT_ATTR_EXTRA_VALUE] = { .type = NLA_U64 },
	[PMC_EVENT_ATTR_SECOND_CONFIG] = { .type = NLA_U64 },
	[PMC_EVENT_ATTR_PERIOD] = { .type = NLA_U32 },
	[PMC_EVENT_ATTR_FREQUENCY] = { .type = NLA_U32 },
};

const struct nla_policy pmc_start_policy[PMC_ATTR_SAMPLE_RING_SIZE + 1] = {
	[PMC_ATTR_FD] = { .type = NLA_U32 },
	[PMC_ATTR_EVENTS] = NLA_POLICY_NESTED_ARRAY(event_policy),
	[PMC_ATTR_KEY] = NLA_POLICY_MAX(NLA_U32, PMC_KEY_NONE),
	[PMC_ATTR_CPUS] = { .type = NLA_BINARY, .len = MAX_CPU_BYTES },
	[PMC_ATTR_RING_SIZE] = { .type = NLA_U32 },
	[PMC_ATTR_PIDS] = { .type = NLA_BINARY },
	[PMC_ATTR_TIDS] = { .type = NLA_BINARY },
	[PMC_ATTR_EXEC_PID] = { .type = NLA_U32 },
	[PMC_ATTR_SIDE_BAND] = NLA_POLICY_MASK(NLA_U32, PMC_SIDE_ALL),
	[PMC_ATTR_PMU_MODE] = NLA_POLICY_MAX(NLA_U32, PMC_PMU_AUTO),
	[PMC_ATTR_MAY_WAIT] = NLA_POLICY_MAX(NLA_U32, 1),
	[PMC_ATTR_ONLINE_RINGS] = NLA_POLICY_MAX(NLA_U32, 1),
	[PMC_ATTR_STACK_COPY] = { .type = NLA_U32 },
	[PMC_ATTR_SAMPLE_RING_SIZE] = { .type = NLA_U32 },
};

/* Netlink would let the last one win. A policy has bounded the types. */
int pmc_check_unique(const struct nlattr *head, int len, struct pmc_error *err)
{
	const struct nlattr *attr;
	u64 seen = 0;
	int left;

	nla_for_each_attr(attr, head, len, left) {
		if (seen & BIT_ULL(nla_type(attr)))
			return pmc_fail(err, -EINVAL, "attribute %d is repeated",
					nla_type(attr));
		seen |= BIT_ULL(nla_type(attr));
	}
	return 0;
}

static u32 u32_or(const struct nlattr *attr, u32 otherwise)
{
	return attr ? nla_get_u32(attr) : otherwise;
}

static u64 u64_or(const struct nlattr *attr, u64 otherwise)
{
	return attr ? nla_get_u64(attr) : otherwise;
}

static int check_event(const struct pmc_event *event, struct pmc_error *err)
{
	if ((!event->extra && event->extra_value) ||
	    (event->extra != PMC_EXTRA_OFFCORE && event->second_config))
		return pmc_fail(err, -EINVAL,
				"an event has a setting for a register that it does not name");
	if (event->modes & PMC_MODE_HYPERVISOR &&
	    !(pmc_arch_pmu()->flags & PMC_PMU_F_HYPERVISOR_MODE))
		return pmc_fail(err, -EOPNOTSUPP, "this PMU has no hypervisor mode");
	if (event->type == PMC_EVENT_HARDWARE)
		return 0;

	if (event->type == PMC_EVENT_TRACEPOINT && event->config > U16_MAX)
		return pmc_fail(err, -EINVAL, "there is no tracepoint %llu", event->config);
	if (event->type == PMC_EVENT_TRACEPOINT && event->config == FTRACE_FUNCTION_ID)
		return pmc_fail(err, -EOPNOTSUPP,
				"ftrace:function would slow every function of the kernel; make a probe for the one that you want, with perf probe");
	if (event->type == PMC_EVENT_SOFTWARE && event->config >= PMC_NR_SW_EVENTS)
		return pmc_fail(err, -EINVAL, "there is no software event %llu",
				event->config);
	if (event->modes != PMC_MODE_ALL || event->extra)
		return pmc_fail(err, -EINVAL,
				"software events cannot tell user from kernel mode, and have no registers");
	return 0;
}

static bool can_sample(const struct pmc_event *event)
{
	const struct pmc_pmu *pmu = pmc_arch_pmu();

	if (event->type == PMC_EVENT_SOFTWARE)
		return event->config == PMC_SW_TIME || pmc_is_host_event(event->config);
	return event->type == PMC_EVENT_TRACEPOINT || !pmu->ops || pmu->sampler_ops;
}

static int check_sampling(const struct pmc_event *event, struct pmc_error *err)
{
	const struct pmc_pmu *pmu = pmc_arch_pmu();
	u32 least = pmc_event_is_timer(event) ? NSEC_PER_SEC / PMC_MAX_SAMPLE_RATE :
		    pmc_event_is_traced(event) ? 1 : PMC_MIN_PERIOD;

	if (event->flags & PMC_EVENT_F_STACKS && !(pmu->flags & PMC_PMU_F_STACKS))
		return pmc_fail(err, -EOPNOTSUPP, "pmcmod unwinds no stacks on this architecture");
	if (event->flags & PMC_EVENT_F_BLOCKING &&
	    (event->type != PMC_EVENT_SOFTWARE || event->config != PMC_SW_SWITCHES ||
	     !pmc_event_samples(event)))
		return pmc_fail(err, -EINVAL, "only samples of switches can be those that block");
	if (!pmc_event_samples(event))
		return 0;
	if (event->period && event->frequency)
		return pmc_fail(err, -EINVAL, "an event has a period or a frequency, not both");
	if (event->period && (event->period < least || event->period > PMC_MAX_PERIOD))
		return pmc_fail(err, -ERANGE, "period %u is outside %u to %u", event->period,
				least, PMC_MAX_PERIOD);
	if (event->frequency > PMC_MAX_SAMPLE_RATE)
		return pmc_fail(err, -ERANGE, "frequency %u is above the maximum of %u",
				event->frequency, PMC_MAX_SAMPLE_RATE);
	if (!can_sample(event))
		return pmc_fail(err, -EOPNOTSUPP,
				"pmcmod cannot sample by that event here; try cpu-clock");
	return 0;
}

static int check_precision(struct pmc_event *event, struct pmc_error *err)
{
	const struct pmc_pmu *pmu = pmc_arch_pmu();

	if (!(event->flags & PMC_EVENT_F_PRECISE)) {
		if (event->flags & DETAILS || event->extra == PMC_EXTRA_LOAD_LATENCY)
			return pmc_fail(err, -EINVAL,
					"only precise samples have data addresses, latencies, registers, raw records or a precise distribution");
		return 0;
	}
	if (event->type != PMC_EVENT_HARDWARE || !pmc_event_samples(event))
		return pmc_fail(err, -EINVAL, "only a hardware event that samples can be precise");
	if (!pmu->precision)
		return pmc_fail(err, -EOPNOTSUPP, "no precise samples: %s",
				pmc_why_imprecise(pmu));
	if (event->flags & PEBS_DETAILS && !pmu->pebs_format)
		return pmc_fail(err, -EOPNOTSUPP,
				"registers, raw records and the precise distribution need Intel's PEBS");
	if (event->frequency && pmu->precise_khz) {
		event->period = clamp_t(u64, div_u64(1000ULL * pmu->precise_khz, event->frequency),
					PMC_MIN_PERIOD, PMC_MAX_PERIOD);
		event->frequency = 0;
	}
	return 0;
}

static int count_samplers(struct pmc_config *config, struct pmc_error *err)
{
	unsigned int nr_timers = 0, nr_hardware = 0;
	const struct pmc_event *event;

	for (event = config->events; event < config->events + config->nr_events; event++) {
		config->samples |= pmc_event_samples(event);
		nr_timers += pmc_event_is_timer(event);
		nr_hardware += event->type == PMC_EVENT_HARDWARE && pmc_event_samples(event);
	}
	if (nr_timers > 1 || nr_hardware > PMC_MAX_SAMPLERS)
		return pmc_fail(err, -ERANGE,
				"at most one timer and %d hardware events can sample",
				PMC_MAX_SAMPLERS);
	config->samples_by_pmu = nr_hardware;
	return 0;
}

static int parse_event(struct pmc_event *event, const struct nlattr *nest,
		       struct pmc_error *err)
{
	const struct pmc_pmu_ops *ops = pmc_arch_pmu()->ops;
	struct nlattr *attrs[ARRAY_SIZE(event_policy)];
	int ret;

	ret = nla_parse_nested(attrs, ARRAY_SIZE(attrs) - 1, nest, event_policy,
			       NULL);
	if (ret)
		return pmc_fail(err, ret, "an event is not a well-formed nest");
	ret = pmc_check_unique(nla_data(nest), nla_len(nest), err);
	if (ret)
		return ret;
	if (!attrs[PMC_EVENT_ATTR_TYPE] || !attrs[PMC_EVENT_ATTR_CONFIG])
		return pmc_fail(err, -EINVAL, "an event needs a type and a config");

	*event = (struct pmc_event) {
		.type = nla_get_u32(attrs[PMC_EVENT_ATTR_TYPE]),
		.config = nla_get_u64(attrs[PMC_EVENT_ATTR_CONFIG]),
		.counters = u64_or(attrs[PMC_EVENT_ATTR_COUNTERS], U64_MAX),
		.modes = u32_or(attrs[PMC_EVENT_ATTR_MODES], PMC_MODE_ALL),
		.domains = u32_or(attrs[PMC_EVENT_ATTR_DOMAINS], PMC_DOMAIN_ALL),
		.group = u32_or(attrs[PMC_EVENT_ATTR_GROUP], 0),
		.flags = u32_or(attrs[PMC_EVENT_ATTR_FLAGS], 0),
		.extra = u32_or(attrs[PMC_EVENT_ATTR_EXTRA], PMC_EXTRA_NONE),
		.extra_value = u64_or(attrs[PMC_EVENT_ATTR_EXTRA_VALUE], 0),
		.second_config = u64_or(attrs[PMC_EVENT_ATTR_SECOND_CONFIG], 0),
		.period = u32_or(attrs[PMC_EVENT_ATTR_PERIOD], 0),
		.frequency = u32_or(attrs[PMC_EVENT_ATTR_FREQUENCY], 0),
	};
	ret = check_event(event, err) ?: check_sampling(event, err) ?: check_precision(event, err);
	if (!ret && event->flags & PMC_EVENT_F_PRECISE && event->period && ops->batch_period)
		event->period = ops->batch_period(event);
	return ret;
}

static int parse_events(struct pmc_config *config, const struct nlattr *list,
			struct pmc_error *err)
{
	const struct nlattr *nest;
	int left, ret;

	nla_for_each_nested(nest, list, left) {
		if (config->nr_events == PMC_MAX_EVENTS)
			return pmc_fail(err, -ERANGE,
					"a session has at most %d events",
					PMC_MAX_EVENTS);
		ret = parse_event(&config->events[config->nr_events++], nest, err);
		if (ret)
			return ret;
	}
	if (left || !config->nr_events)
		return pmc_fail(err, -EINVAL, "the list of events is empty or cut short");
	return count_samplers(config, err);
}

static int parse_cpus(struct cpumask *cpus, const struct nlattr *attr,
		      struct pmc_error *err)
{
	const u8 *bytes = nla_data(attr);
	unsigned int cpu;

	for (cpu = 0; cpu < nla_len(attr) * BITS_PER_BYTE; cpu++) {
		if (!(bytes[cpu / BITS_PER_BYTE] & BIT(cpu % BITS_PER_BYTE)))
			continue;
		if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
			return pmc_fail(err, -ERANGE,
					"there is no CPU %u; this host has %*pbl",
					cpu, cpumask_pr_args(cpu_possible_mask));
		cpumask_set_cpu(cpu, cpus);
	}
	if (!cpumask_intersects(cpus, cpu_online_mask))
		return pmc_fail(err, -ERANGE,
				"none of those CPUs is online; choose from %*pbl",
				cpumask_pr_args(cpu_online_mask));
	return 0;
}

static int parse_targets(struct pmc_config *config, enum pmc_target_kind kind,
			 const struct nlattr *attr, struct pmc_error *err)
{
	const u32 *ids;
	int i, ret = 0;

	if (!attr)
		return 0;
	if (!nla_len(attr) || nla_len(attr) % sizeof(*ids))
		return pmc_fail(err, -EINVAL, "a list of targets is empty or cut short");
	if (nla_len(attr) > PMC_MAX_TARGETS * sizeof(*ids))
		return pmc_fail(err, -ERANGE,
				"a list of targets has at most %d; name the processes that start the others",
				PMC_MAX_TARGETS);

	config->targets = config->targets ?: pmc_targets_create();
	if (!config->targets)
		return pmc_fail(err, -ENOMEM, "no memory for the targets");
	ids = nla_data(attr);
	for (i = 0; !ret && i < nla_len(attr) / sizeof(*ids); i++)
		ret = pmc_targets_add(config->targets, kind, ids[i], err);
	return ret;
}

static int check_ring_size(u32 size, struct pmc_error *err)
{
	if (is_power_of_2(size) && size >= PAGE_SIZE && size <= PMC_MAX_RING_SIZE)
		return 0;
	return pmc_fail(err, -ERANGE,
			"a ring's size must be a power of two from %luK to %uM, not %u bytes",
			PAGE_SIZE >> 10, PMC_MAX_RING_SIZE >> 20, size);
}

static int check_stack_copy(u32 size, struct pmc_error *err)
{
	if (!size || (IS_ALIGNED(size, sizeof(u64)) && size >= PMC_MIN_STACK_COPY &&
		      size <= PMC_MAX_STACK_COPY))
		return 0;
	return pmc_fail(err, -ERANGE,
			"a stack's copy must be a multiple of 8 from %u to %u bytes, not %u",
			PMC_MIN_STACK_COPY, PMC_MAX_STACK_COPY, size);
}

/* Even a failure may leave targets in @config, which has none before. */
int pmc_parse_start(struct pmc_config *config, struct nlattr **attrs,
		    struct pmc_error *err)
{
	u32 size = u32_or(attrs[PMC_ATTR_RING_SIZE], PMC_DEFAULT_RING_SIZE);

	if (!attrs[PMC_ATTR_EVENTS] || !attrs[PMC_ATTR_KEY])
		return pmc_fail(err, -EINVAL, "a start needs events and a key");

	memset(config, 0, sizeof(*config));
	config->key = nla_get_u32(attrs[PMC_ATTR_KEY]);
	config->ring_size = size;
	config->sample_ring_size = u32_or(attrs[PMC_ATTR_SAMPLE_RING_SIZE], size);
	config->stack_copy = u32_or(attrs[PMC_ATTR_STACK_COPY], 0);
	if (check_ring_size(size, err) || check_ring_size(config->sample_ring_size, err) ||
	    check_stack_copy(config->stack_copy, err))
		return -ERANGE;
	config->pmu_mode = u32_or(attrs[PMC_ATTR_PMU_MODE], PMC_PMU_DIRECT);
	config->may_wait = u32_or(attrs[PMC_ATTR_MAY_WAIT], 0);
	config->online_rings = u32_or(attrs[PMC_ATTR_ONLINE_RINGS], 0);
	config->side_band = u32_or(attrs[PMC_ATTR_SIDE_BAND], 0);
	if (!attrs[PMC_ATTR_CPUS])
		cpumask_copy(&config->cpus, cpu_possible_mask);
	else if (parse_cpus(&config->cpus, attrs[PMC_ATTR_CPUS], err))
		return -ERANGE;
	return parse_events(config, attrs[PMC_ATTR_EVENTS], err) ?:
	       parse_targets(config, PMC_TARGET_PROCESS, attrs[PMC_ATTR_PIDS], err) ?:
	       parse_targets(config, PMC_TARGET_THREAD, attrs[PMC_ATTR_TIDS], err) ?:
	       parse_targets(config, PMC_TARGET_AT_EXEC, attrs[PMC_ATTR_EXEC_PID], err);
}

static int put_cpus(struct sk_buff *reply, const struct cpumask *cpus)
{
	int len = BITS_TO_BYTES(nr_cpu_ids);
	struct nlattr *attr = nla_reserve(reply, PMC_ATTR_CPUS, len);
	unsigned int cpu;
	u8 *bytes;

	if (!attr)
		return -EMSGSIZE;
	bytes = memset(nla_data(attr), 0, len);
	for_each_cpu(cpu, cpus)
		bytes[cpu / BITS_PER_BYTE] |= BIT(cpu % BITS_PER_BYTE);
	return 0;
}

static int put_event(struct sk_buff *reply, const struct pmc_event *event)
{
	u32 domains = pmc_event_granted(event);
	u32 reason = domains == event->domains ? PMC_REASON_NONE : event->reason;

	return nla_put_u32(reply, PMC_EVENT_ATTR_DOMAINS, domains) ?:
	       nla_put_u32(reply, PMC_EVENT_ATTR_REASON, reason) ?:
	       nla_put_u32(reply, PMC_EVENT_ATTR_HOST_TURNS, event->turns[PMC_HOST]) ?:
	       nla_put_u32(reply, PMC_EVENT_ATTR_GUEST_TURNS, event->turns[PMC_GUEST]);
}

/* At most 64 * 36 bytes of events, 1 KiB of CPUs and a reason: this fits any reply. */
int pmc_put_granted(struct sk_buff *reply, const struct pmc_config *config)
{
	struct nlattr *list = nla_nest_start(reply, PMC_ATTR_EVENTS), *nest;
	unsigned int i;

	if (!list)
		return -EMSGSIZE;
	for (i = 0; i < config->nr_events; i++) {
		nest = nla_nest_start(reply, i + 1);
		if (!nest || put_event(reply, &config->events[i]))
			return -EMSGSIZE;
		nla_nest_end(reply, nest);
	}
	nla_nest_end(reply, list);

	return put_cpus(reply, &config->cpus) ?:
	       nla_put_u32(reply, PMC_ATTR_RING_SIZE, config->ring_size) ?:
	       nla_put_u32(reply, PMC_ATTR_LIFETIME_RING_SIZE,
			   PMC_LIFETIME_RING_SIZE) ?:
	       nla_put_u32(reply, PMC_ATTR_START_FLAGS, config->flags) ?:
	       nla_put_u32(reply, PMC_ATTR_TURNS, config->nr_turns) ?:
	       nla_put_u32(reply, PMC_ATTR_SAMPLE_RINGS, config->first_sample_ring) ?:
	       nla_put_u32(reply, PMC_ATTR_SIDE_BAND, config->side_band) ?:
	       nla_put_u32(reply, PMC_ATTR_SIDE_RINGS, config->first_side_ring) ?:
	       nla_put_string(reply, PMC_ATTR_WHY_SHARED, config->why_shared.text);
}
