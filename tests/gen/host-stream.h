/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the recording of a made-up host of VMs to standard output. */
#ifndef GEN_HOST_STREAM_H
#define GEN_HOST_STREAM_H

#include "stream/header.h"

#define FIRST_PID 1000
#define MAX_WIDTH (2 * PMC_MAX_EVENTS)

/* The caller sets the topology between these two. Every event has a counter all the time. */
void host_init(unsigned int nr_cpus, unsigned int cpus_per_llc);
void host_begin(const char *event_names);
/* Its vCPU v has the thread host_tid(), and it is named "vmID". */
void host_start_vm(uint64_t id, uint32_t nr_vcpus);
void host_name_vm(uint64_t id, const char *name);
void host_count(unsigned int cpu, struct pmc_owner owner, const uint64_t *values);
void host_vm_stats(uint64_t id, uint64_t resident, const uint64_t values[PMC_NR_VM_STATS]);
void host_wait(uint64_t id, uint32_t vcpu, unsigned int cpu, uint64_t wait_ns);
void host_info(const char *kind, const char *key, uint64_t n);
void host_flush(void);
/* Returns the exit status. */
int host_end(void);

static inline uint32_t host_tid(uint64_t id, uint32_t vcpu)
{
	return (uint32_t)(id * 1024 + vcpu);
}

static inline struct pmc_owner host_vcpu(uint64_t id, uint32_t vcpu, enum pmc_domain domain)
{
	return (struct pmc_owner){ .vm_id = id,
				   .pid = (uint32_t)(FIRST_PID + id),
				   .tid = host_tid(id, vcpu),
				   .vcpu = vcpu,
				   .kind = PMC_OWNER_TASK,
				   .domain = domain };
}

extern struct stream_header header;
extern struct event_list events;
extern const struct sink sink;
extern uint64_t now;

#endif /* GEN_HOST_STREAM_H */
