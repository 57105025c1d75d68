/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCREAD_STREAM_INTERRUPT_NAMES_H
#define PMCREAD_STREAM_INTERRUPT_NAMES_H

#include <stdint.h>

/* Of what struct pmc_record_interrupt tells, as in "irq 24 eth0". To be freed. */
char *interrupt_name(unsigned int kind, uint32_t number, const char *handler);

#endif /* PMCREAD_STREAM_INTERRUPT_NAMES_H */
