// SPDX-License-Identifier: GPL-2.0-only
/* What a made-up tree of resctrl says of a VM, whose process is this one. */
#include <stdio.h>
#include <unistd.h>

#include "host/resctrl.h"
#include "tests/unit/support/stream.h"
#include "tests/unit/support/unit.h"

static char root[] = "/tmp/pmcmod-resctrl-XXXXXX";
static struct resctrl resctrl = { .root = root };

/* "group DIR TASKS OCCUPANCY BYTES" gives it those in each of two caches. */
static const struct vm *read_after(const char *script)
{
	char *command autofree = xasprintf(
		"group() { for c in 0 1; do d=$1/mon_data/mon_L3_0$c; mkdir -p $d; echo $2 >$1/tasks;"
		" echo $3 >$d/llc_occupancy; echo $4 >$d/mbm_total_bytes; done; };"
		" cd %s && mkdir -p info/L3_MON && vmm=%d && %s",
		root, getpid(), script);

	ck_assert_int_eq(system(command), 0);
	resctrl_read(&resctrl, &model.vms, resctrl.time + 2 * NSEC_PER_SEC,
		     (struct sink){ model_feed, &model });
	return vms_find(&model.vms, 1);
}

static void begin(void)
{
	struct pmc_record_vm vm = { { PMC_RECORD_VM, sizeof(vm), 0, 0 },
				    .vm_id = 1,
				    .pid = (uint32_t)getpid() };

	must(mkdtemp(root));
	stream_begin();
	model_feed(&vm.header, -1, &model);
}

static void end(void)
{
	read_after("rm -r \"$PWD\"");
	resctrl_free(&resctrl);
}

TEST(the_bandwidth_is_the_gain_of_all_caches)
{
	const struct vm *vm;

	begin();
	vm = read_after("group mon_groups/web $vmm 300 1000");
	ck_assert_uint_eq(vm_occupancy(vm), 600);
	ck_assert_uint_eq(vm_bandwidth(vm, SPAN_TOTAL, false), NOT_KNOWN);
	read_after("group mon_groups/web $vmm 300 8000");
	ck_assert_uint_eq(vm_bandwidth(vm, SPAN_TOTAL, false), 7000);
	ck_assert_uint_eq(vm_bandwidth(vm, SPAN_TOTAL, true), NOT_KNOWN);
	end();
}

TEST(a_counter_that_is_unavailable_or_falls_is_not_known)
{
	const struct vm *vm;

	begin();
	read_after("group mon_groups/web $vmm 300 1000");
	vm = read_after("group mon_groups/web $vmm Unavailable 10");
	ck_assert_uint_eq(vm_occupancy(vm), NOT_KNOWN);
	ck_assert_uint_eq(vm_bandwidth(vm, SPAN_INTERVAL, false), NOT_KNOWN);
	end();
}

TEST(a_control_group_has_its_monitor_groups_counted_once)
{
	begin();
	ck_assert_uint_eq(vm_occupancy(read_after("group gold $vmm 500 0; touch gold/schemata;"
						  "group gold/mon_groups/web $vmm 200 0")),
			  1000);
	ck_assert_uint_eq(vm_occupancy(read_after("echo 1 >>gold/tasks")), 400);
	ck_assert_uint_eq(vm_occupancy(read_after("rm -r gold")), NOT_KNOWN);
	end();
}
