// SPDX-License-Identifier: GPL-2.0-only
/* READ_VMS and READ_MEMORY, on VMs and memory of our own. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "abi.h"

#define NR_VMS 5
/* The kernel adds up a thread's pages only every 64 faults, so this is far more. */
#define BALLAST (64 << 20)

static struct {
	long long vms, memories, resident;
} seen;

static void take(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_memory *memory = (const void *)record;

	seen.vms += record->type == PMC_RECORD_VM_STATS;
	if (record->type == PMC_RECORD_MEMORY) {
		seen.memories++;
		seen.resident = (long long)memory->resident;
	}
}

static void read_records(struct pmc_session *session)
{
	memset(&seen, 0, sizeof(seen));
	pmc_read(session, PMC_READ_ALL, take, NULL);
}

/* Returns the descriptor of its vCPU, which alone keeps it alive. */
static int make_vm(int kvm)
{
	int vm = ioctl(kvm, KVM_CREATE_VM, 0), vcpu = ioctl(vm, KVM_CREATE_VCPU, 0);

	if (vcpu < 0)
		err(1, "cannot make a VM");
	close(vm);
	return vcpu;
}

static void try_memory(struct pmc_session *session)
{
	const uint32_t pids[] = { 0, 2, UINT32_MAX, (uint32_t)getpid() };
	const struct attr fd = { PMC_ATTR_FD, 4, (uint64_t)pmc_fd(session) };
	long long before;

	is("READ_MEMORY needs pids", send_raw(PMC_CMD_READ_MEMORY, ATTRS(fd), NULL), EINVAL);
	is("and whole ones",
	   send_raw(PMC_CMD_READ_MEMORY, ATTRS(fd, { PMC_ATTR_PIDS, 3, 1 }), NULL), EINVAL);
	pmc_read_memory(session, (struct pmc_ids){ pids, COUNT(pids) });
	read_records(session);
	is("it passes over what has no memory", seen.memories, 1);
	before = seen.resident;
	memset(shared_memory(BALLAST), 1, BALLAST);
	pmc_read_memory(session, (struct pmc_ids){ pids, COUNT(pids) });
	read_records(session);
	is("it follows the process, to a tenth",
	   llabs(seen.resident - before - BALLAST) / (BALLAST / 10), 0);
}

static void fill_most_of_the_ring(struct pmc_session *session, uint32_t size)
{
	uint32_t pids[PMC_MAX_TARGETS];

	for (size_t i = 0; i < COUNT(pids); i++)
		pids[i] = (uint32_t)getpid();
	for (size_t n = 0; n <= size / 2; n += COUNT(pids) * sizeof(struct pmc_record_memory))
		pmc_read_memory(session, (struct pmc_ids){ pids, COUNT(pids) });
}

void test_readings(void)
{
	const uint32_t init = 1;
	struct pmc_request request;
	struct pmc_session *session = open_session(&request), *other;
	int kvm = open("/dev/kvm", O_RDWR), vcpus[NR_VMS];
	struct pmc_grant grant;
	uint32_t cursor = 0;

	is("READ_VMS before the start", -pmc_read_vms(session, &cursor), ENOTCONN);
	is("the start", pmc_start(session, &request, &grant), 0);
	try_memory(session);

	for (int i = 0; i < NR_VMS; i++)
		vcpus[i] = make_vm(kvm);
	close(vcpus[0]);
	read_records(session);
	is("a session that has never asked gets no last reading", seen.vms, 0);

	fill_most_of_the_ring(session, grant.lifetime_ring_size);
	pmc_read_vms(session, &cursor);
	at_least("a ring that is half full gives a cursor", cursor, 1);
	read_records(session);
	pmc_read_vms(session, &cursor);
	read_records(session);
	is("from which each VM comes once", seen.vms, NR_VMS - 1);
	is("up to the end", cursor, 0);
	is("and nothing is lost", (long long)pmc_lost(session), 0);
	cursor = UINT32_MAX;
	is("a cursor past the end is the end", pmc_read_vms(session, &cursor) ?: (int)cursor, 0);

	close(vcpus[1]);
	read_records(session);
	is("now it does get the last reading", seen.vms, 1);

	other = open_session(&request);
	request.pids = (struct pmc_ids){ &init, 1 };
	must_start(other, &request);
	pmc_read_vms(other, &cursor);
	read_records(other);
	is("a session with targets has only their VMs", seen.vms, 0);
	pmc_session_free(other);
	pmc_session_free(session);
}
