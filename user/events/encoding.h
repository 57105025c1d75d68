/* SPDX-License-Identifier: GPL-2.0-only */
/* What an event's name stands for on one CPU, and each vendor's part in that. */
#ifndef PMCREAD_ENCODING_H
#define PMCREAD_ENCODING_H

#include "cpu.h"

/* On x86. User, kernel, interrupt and enable: libpfm4 sets them, and perf ignores them. */
#define CONTROL_BITS 0x530000ULL

#define NO_SUCH_EVENT "this CPU has no such event"

#define ONLY_IF_PRECISE "it can only be sampled"

#define OFF_CPU_EVENT "offcpu-time"

/* For mem-loads. */
#define SLOW_LOADS "loads that take over ldlat= cycles, with address, latency and source"
#define USUAL_LATENCY 30 /* cycles; as in perf mem */

/* What Intel's selector has from perfmon v6 on. */
#define INTEL_EQUAL (1ULL << 36)
#define INTEL_UMASK_2 (0xffULL << 40)

enum precision {
	PRECISION_UNKNOWN,
	IMPRECISE,
	CAN_BE_PRECISE
};

/* The texts are static, or last as long as the catalog. */
struct encoding {
	enum pmc_event_type type;
	uint64_t config;
	/*
	 * Where no counter has it whole, a second event to add to it, or 0. Beside an event of
	 * the performance cores, that is the efficient cores'.
	 */
	uint64_t addend;
	uint64_t counters; /* 0: no constraint is known */
	unsigned int pmc; /* POWER: the counter that its config names, from 1; or 0 */
	enum pmc_extra extra;
	uint64_t extra_value;
	uint64_t second_config;
	uint32_t period; /* of its own, if it samples; or 0 */
	bool tabled; /* so it has an extra register only if its table says so */
	bool first_register_only; /* of the two for offcore responses */
	enum core_type core;
	enum precision precision;
	bool distributed; /* with Intel's precise distribution, if it is precise */
	bool has_address; /* its precise samples have that of their data */
	uint64_t companion; /* an event that must be counted while it samples, or 0 */
	bool off_cpu; /* its samples are of sleeps, and come to stand for their nanoseconds */
	bool architectural; /* the same on every core type and model */

	const char *description;
	const char *caveat; /* what it really counts here, if that may surprise */
	const char *unavailable; /* why it cannot be counted, or NULL */
};

static inline enum core_type addend_core(const struct encoding *encoding)
{
	return encoding->core ? CORE_EFFICIENT : CORE_ANY;
}

/* Tables of these end with an empty row. The first match counts. */
struct builtin {
	const char *name;
	uint32_t uarchs;
	uint64_t config;
	uint64_t second; /* Intel: the extra register; POWER: the addend */
	const char *note; /* a generic event's caveat; another's description */
};

/* A term of cpu/.../, and the bits of the config that it fills. */
struct field {
	const char *name;
	uint64_t mask;
};

struct vendor {
	const struct builtin *generic; /* under perf's names */
	const struct builtin *own; /* those that must not depend on a library */
	const struct field *fields;
	/* Adds constraints and extra registers, or says why it cannot count. */
	void (*complete)(const struct cpu *cpu, struct encoding *encoding);
	/* Optional. For an event that can be precise; may make it available. */
	void (*make_precise)(const struct cpu *cpu, struct encoding *encoding);
	/* Optional, and after that: for :ppp. Returns NULL, or why not. */
	const char *(*distribute)(const struct cpu *cpu, struct encoding *encoding);
	const char *precise_examples;
};

extern const struct vendor vendor_intel, vendor_amd, vendor_power8, vendor_power9, vendor_power10;

/* constraints.c. Returns 0 if any counter will do. */
uint64_t intel_constraint(const struct cpu *cpu, uint64_t config);

/* generic.c: the names that perf has on every CPU, and a few of our own. */
struct generic {
	const char *name;
	const char *alias;
	const char *description;
	enum {
		GENERIC_HARDWARE,
		GENERIC_SOFTWARE,
		GENERIC_OFF_CPU,
		GENERIC_PERF_ONLY
	} kind;
	enum pmc_sw_event software;
};

extern const struct generic generic_events[];

const struct generic *generic_find(const char *name);
/* Returns perf's own spelling of a cache event, to be freed, or NULL. */
char *generic_cache_name(const char *name);

#endif /* PMCREAD_ENCODING_H */
