// SPDX-License-Identifier: GPL-2.0-only
/*
 * fleet CPUS VCPUS EVENTS <SCRIPT >RECORDING: the stream of a host larger than any in
 * the lab. Every 8 CPUs share a cache, and every 2 a core. There is one NUMA node.
 * Each line of the script is one of:
 *
 *   start N    starts N VMs. They are numbered from 1, and named "vmNUMBER"
 *   name TEXT  renames the newest; TEXT is in hexadecimal
 *   unread N   the name of VM N could not be read
 *   stop N     stops the N oldest
 *   work N     the N newest work once
 *   flush N    N seconds pass, and an interval ends
 *   cache N    resctrl gives VM N a megabyte of cache, and of traffic in the last second
 *   lose N     N lifetime records were lost
 *
 * To work, vCPU v of VM n runs on CPU (n * VCPUS + v) % CPUS: for 1 ms in the guest,
 * where the e-th hardware event, from 1, counts 1000 * e + n, and for 1 us on the
 * host, where it counts e. Each time, the VM also has a halt and waits for 1 us.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "count/vm-memory.h"
#include "host-stream.h"
#include "util/hashmap.h"
#include "util/util.h"

#define CPUS_PER_LLC 8
#define MEGABYTE 1000000
#define LONGEST_OPERAND 60000

static uint64_t nr_cpus, nr_vcpus, oldest = 1, next_id = 1;

static void send_no_name(uint64_t id)
{
	struct info *info = info_begin("vm-name", now);

	info_put_number(info, "vm_id", id);
	info_put_text(info, "vm", "qemu");
	info_put_number(info, "unread", 1);
	info_send(info, sink);
}

static void rename_newest(const char *hex)
{
	static char name[LONGEST_OPERAND / 2 + 1];

	memset(name, 0, sizeof(name));

	for (size_t i = 0; i + 1 < sizeof(name) && hex[0] && hex[1]; i++, hex += 2)
		name[i] = (char)strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	host_name_vm(next_id - 1, name);
}

static void stop(uint64_t id)
{
	struct pmc_record_vm_end end = { { PMC_RECORD_VM_END, sizeof(end), 0, 0 }, now, id };

	sink.fn(&end.header, -1, NULL);
}

static void count(uint64_t id, uint32_t vcpu, enum pmc_domain domain)
{
	const struct layout *layout = &events.layout;
	uint64_t values[MAX_WIDTH] = { 0 };
	bool guest = domain == PMC_GUEST;

	for (unsigned int e = 1; layout->values[e - 1].hardware; e++)
		values[e - 1] = guest ? 1000 * e + id : e;
	values[layout->clock] = guest ? NSEC_PER_MSEC : 1000;
	host_count((unsigned int)((id * nr_vcpus + vcpu) % nr_cpus), host_vcpu(id, vcpu, domain),
		   values);
}

static void work(uint64_t id)
{
	static struct hashmap rounds = { .item_size = 2 * sizeof(id), .key_size = sizeof(id) };
	uint64_t n = ++((uint64_t *)hashmap_get(&rounds, &id))[1];

	host_vm_stats(id, MEGABYTE,
		      (uint64_t[PMC_NR_VM_STATS]){
			      [PMC_VM_STAT_EXITS] = n, [PMC_VM_STAT_EXITS_HALT] = n });
	host_wait(id, 0, (unsigned int)(id * nr_vcpus % nr_cpus), 1000 * n);
	for (uint32_t vcpu = 0; vcpu < nr_vcpus; vcpu++) {
		count(id, vcpu, PMC_GUEST);
		count(id, vcpu, PMC_HOST);
	}
}

static void obey(const char *verb, const char *operand)
{
	uint64_t n = strtoull(operand, NULL, 10);

	now++;
	if (!strcmp(verb, "start")) {
		while (n--)
			host_start_vm(next_id++, (uint32_t)nr_vcpus);
	} else if (!strcmp(verb, "stop") && n <= next_id - oldest) {
		while (n--)
			stop(oldest++);
	} else if (!strcmp(verb, "work") && n <= next_id - oldest) {
		while (n)
			work(next_id - n--);
	} else if (!strcmp(verb, "name")) {
		rename_newest(operand);
	} else if (!strcmp(verb, "unread")) {
		send_no_name(n);
	} else if (!strcmp(verb, "flush")) {
		now += n * NSEC_PER_SEC;
		host_flush();
	} else if (!strcmp(verb, "cache")) {
		vm_memory_send_resctrl(n, now, MEGABYTE,
				       (struct traffic){ NSEC_PER_SEC, MEGABYTE, MEGABYTE }, sink);
	} else if (!strcmp(verb, "lose")) {
		host_info("lost", "lifetimes", n);
	} else {
		errx(EXIT_FAILURE, "cannot %s %s", verb, operand);
	}
}

int main(int argc, char **argv)
{
	static char verb[16], operand[LONGEST_OPERAND + 1];

	if (argc != 4 || !parse_number(argv[1], 1, PMC_MAX_CPUS, &nr_cpus) ||
	    !parse_number(argv[2], 1, 1024, &nr_vcpus))
		errx(EXIT_FAILURE, "usage: fleet CPUS VCPUS EVENTS <SCRIPT >RECORDING");
	host_init((unsigned int)nr_cpus, CPUS_PER_LLC);
	for (unsigned int cpu = 0; cpu + 1 < nr_cpus; cpu += 2) {
		header.topology.sibling_offset[cpu + 1] = 1;
		header.topology.has_siblings = true;
	}
	topology_add_node(&header.topology, &header.grant.cpus, 0);
	host_begin(argv[3]);
	host_info("baseline", "vms", 0);
	while (scanf("%15s %60000s", verb, operand) == 2)
		obey(verb, operand);
	return host_end();
}
