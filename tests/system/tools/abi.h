/* SPDX-License-Identifier: GPL-2.0-only */
/* abi-test: the module's interface, used rightly and wrongly. */
#ifndef ABI_TEST_H
#define ABI_TEST_H

#include "lib/pmcmod.h"

void is(const char *what, long long actual, long long expected);

/* An open session, and a request for LLC misses by thread. */
struct pmc_session *open_session(struct pmc_request *request);
struct pmc_session *start_session(uint32_t ring_size);

void test_requests(void);
void test_mappings(void);
void test_accounts(void);

#endif /* ABI_TEST_H */
