/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files that print dump's lines share. */
#ifndef PMCREAD_DUMP_INTERNAL_H
#define PMCREAD_DUMP_INTERNAL_H

#include "dump.h"
#include "fields.h"
#include "util/util.h"

#define NAME(names, i) ((i) < ARRAY_SIZE(names) && (names)[i] ? (names)[i] : "unknown")

/* False if that type is not wanted. */
bool line_begin(struct fields *line, const struct printer *printer, unsigned int type, int cpu);
void put_vm(struct fields *line, const struct printer *printer, uint64_t id, uint32_t vcpu);
void put_comm(struct fields *line, const char *key, const char comm[16]);
/* As in a record of counts. */
void put_counts(struct fields *line, const struct printer *printer, const __u64 *values,
		enum pmc_domain domain, int cpu);

/* samples.c */
void print_sample(struct printer *printer, const struct pmc_record_sample *sample, int cpu);
void print_throttle(struct printer *printer, const struct pmc_record_throttle *throttle, int cpu);

/* readings.c */
void print_vm_stats(const struct printer *printer, const struct pmc_record_vm_stats *stats);
void print_wait(const struct printer *printer, const struct pmc_record_wait *wait);
void print_memory(const struct printer *printer, const struct pmc_record_memory *memory);

/* sideband.c */
void print_task(const struct printer *printer, const struct pmc_record_task *task, int cpu);
void print_map(const struct printer *printer, const struct pmc_record_map *map, int cpu);
void print_guest_map(const struct printer *printer, const struct pmc_record_guest_map *map);
void print_module(const struct printer *printer, const struct pmc_record_module *module);
void print_switch(const struct printer *printer, const struct pmc_record_switch *record, int cpu);
void print_wakeup(const struct printer *printer, const struct pmc_record_wakeup *wakeup, int cpu);
void print_interrupt(const struct printer *printer, const struct pmc_record_interrupt *interrupt,
		     int cpu);
void print_program(const struct printer *printer, const struct pmc_record *record);
void print_info(const struct printer *printer, const struct pmc_record *record);

#endif /* PMCREAD_DUMP_INTERNAL_H */
