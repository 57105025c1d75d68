/* SPDX-License-Identifier: GPL-2.0-only */
/* abi-test PART...: the module's interface, used rightly and wrongly. */
#ifndef ABI_TEST_H
#define ABI_TEST_H

#include "support.h"

/* abi-raw.c: commands that libpmcmod would not send. */
struct nl_msg;

struct attr {
	int type; /* 0 ends a list */
	int len;
	uint64_t value;
};

#define ATTRS(...) ((const struct attr[]){ __VA_ARGS__, { 0 } })

struct nl_msg *raw_begin(int cmd, const struct attr *attrs);
/* @nested is NLA_F_NESTED, in a sound command. */
void raw_put_events(struct nl_msg *msg, const struct attr *event, unsigned int copies, int nested);
/* Frees @msg, and returns its errno. raw_error then has the extended ack. */
int raw_send(struct nl_msg *msg);
extern char raw_error[400];
/* All three, with one event if that is given. */
int send_raw(int cmd, const struct attr *attrs, const struct attr *event);
/* Sends it so often that the replies overflow. Returns the errno of a receive. */
int raw_flood(struct nl_msg *msg);

void test_accounts(void);
void test_boundaries(void);
void test_faults(void);
void test_inspection(void);
void test_limits(void);
void test_losses(void);
void test_mappings(void);
void test_markers(void);
void test_overflows(void);
void test_privileges(void);
void test_races(void);
void test_readings(void);
void test_reloads(void);
void test_requests(void);
void test_rings(void);

#endif /* ABI_TEST_H */
