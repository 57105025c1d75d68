// SPDX-License-Identifier: GPL-2.0-only
/*
 * minivm STEP... [-- IGNORED...]: a VMM whose guests have known counts.
 *
 * docs/dev/lab.md lists the steps, which are taken in order. Whatever follows "--"
 * is there for pmcread to find. With MINIVM_STEPS in the environment, the steps
 * come from there and the whole command line is free.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "vm.h"

#define MAX_VMS 4

static struct vm vms[MAX_VMS];
static unsigned int nr_vms;

/* Settings, which hold for every later run. */
static struct guest_work work;
static uint64_t kernel_instructions, user_instructions;
static struct work work_per_exit;
static uint64_t migrate_ms, sleepers;
static const char *entry = guest_start;

static struct vm *new_vm(void)
{
	if (nr_vms == MAX_VMS)
		errx(2, "at most %d VMs", MAX_VMS);
	vm_create(&vms[nr_vms]);
	return &vms[nr_vms++];
}

/* Steps apply to the newest VM, which is created if there is none. */
static struct vm *current_vm(void)
{
	return nr_vms ? &vms[nr_vms - 1] : new_vm();
}

static void add_vcpus(uint64_t n)
{
	struct vm *vm = current_vm();

	while (n--)
		vm_add_vcpu(vm, vm->nr_vcpus);
}

static struct vm *load(const char *code)
{
	struct vm *vm = current_vm();

	if (!vm->nr_vcpus)
		add_vcpus(1);
	work.enter_user = user_instructions || work.user.misses;
	work_fill(&work.user, user_instructions, work_overhead(&work.user));
	work_fill(&work.kernel, kernel_instructions, guest_kernel_overhead(&work));
	for (unsigned int i = 0; i < vm->nr_vcpus; i++)
		vcpu_load(&vm->vcpus[i], code, &work);
	return vm;
}

static void *run_to_end(void *vcpu)
{
	int port;

	while ((port = vcpu_run(vcpu)) != GUEST_DONE)
		if (port == GUEST_EXIT)
			do_work(&work_per_exit);
	return NULL;
}

/* Waits for a thread, meanwhile moving it and those after it between CPUs. */
static void join_migrating(const pthread_t *threads, unsigned int n)
{
	for (unsigned int round = 0; pthread_tryjoin_np(*threads, NULL); round++) {
		for (unsigned int i = 0; i < n; i++) {
			cpu_set_t cpu;

			CPU_ZERO(&cpu);
			CPU_SET((round + i) % 2, &cpu);
			pthread_setaffinity_np(threads[i], sizeof(cpu), &cpu);
		}
		sleep_ms(migrate_ms);
	}
}

static void run_parallel(void)
{
	struct vm *vm = load(entry);
	unsigned int n = vm->nr_vcpus - (unsigned int)sleepers;
	pthread_t threads[VM_MAX_VCPUS];

	for (unsigned int i = n; i < vm->nr_vcpus; i++)
		vcpu_load(&vm->vcpus[i], guest_halt, &work);
	for (unsigned int i = 0; i < vm->nr_vcpus; i++)
		if (pthread_create(&threads[i], NULL, run_to_end, &vm->vcpus[i]))
			errx(1, "cannot start a thread");
	for (unsigned int i = 0; i < n; i++) {
		if (migrate_ms)
			join_migrating(&threads[i], n - i);
		else
			pthread_join(threads[i], NULL);
	}
}

static void run_serial(void)
{
	struct vm *vm = load(entry);

	for (unsigned int i = 0; i < vm->nr_vcpus; i++)
		run_to_end(&vm->vcpus[i]);
}

static void ignore_signal(int signal)
{
	(void)signal;
}

/* The guest sleeps, and a signal ends each KVM_RUN after @period_ms. */
static void halt(uint64_t ms, uint64_t period_ms)
{
	struct timeval period = { (time_t)(period_ms / 1000), (long)(period_ms % 1000) * 1000 };
	struct sigaction wake = { .sa_handler = ignore_signal };
	struct vm *vm = current_vm();
	uint64_t end;

	vm_allow_halt(vm);
	vm_set_halt_polling(vm, 200000000);
	load(guest_halt);
	/* Only now: making a VM waits for grace periods, which can outlast @ms. */
	end = now_ms() + ms;
	sigaction(SIGALRM, &wake, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ period, period }, NULL);
	while (now_ms() < end)
		vcpu_run(&vm->vcpus[0]);
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
}

static void make_empty_vms(uint64_t n)
{
	const struct rlimit files = { n + 100, n + 100 };
	int kvm = check(open("/dev/kvm", O_RDWR), "/dev/kvm");

	check(setrlimit(RLIMIT_NOFILE, &files), "setrlimit");
	while (n--)
		xioctl(kvm, KVM_CREATE_VM, 0);
}

static bool take_setting(const char *step)
{
	if (!strcmp(step, "own-counter")) {
		entry = guest_counter;
		return true;
	}
	if (!strncmp(step, "user-", 5))
		return arg_work(step + 5, &work.user, &user_instructions);
	return arg_work(step, &work.kernel, &kernel_instructions) ||
	       arg_number(step, "exits", &work.exits) ||
	       arg_number(step, "exit-misses", &work_per_exit.misses) ||
	       arg_number(step, "sleepers", &sleepers) || arg_number(step, "migrate", &migrate_ms);
}

static void take_step(const char *step)
{
	const char *path;
	uint64_t n;

	if (!strcmp(step, "vm")) {
		new_vm();
	} else if (!strcmp(step, "destroy")) {
		vm_destroy(current_vm());
		nr_vms--;
	} else if (arg_number(step, "empty", &n)) {
		make_empty_vms(n);
	} else if (arg_number(step, "vcpus", &n)) {
		add_vcpus(n);
	} else if (arg_number(step, "vcpu", &n)) {
		vm_add_vcpu(current_vm(), n);
	} else if (!strcmp(step, "run")) {
		run_parallel();
	} else if (!strcmp(step, "run-serial")) {
		run_serial();
	} else if (arg_number(step, "halt", &n)) {
		halt(n, 5); /* short halts teach KVM to poll */
	} else if (arg_number(step, "doze", &n)) {
		halt(n, n);
	} else if (arg_number(step, "vhost", &n)) {
		vhost_kick(n);
	} else if (arg_number(step, "host-misses", &n)) {
		do_work(&(struct work){ .misses = n });
	} else if (arg_number(step, "ballast", &n)) {
		if (mmap(NULL, n << 20, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
			err(1, "%s", step);
	} else if (arg_number(step, "sleep", &n)) {
		sleep_ms(n);
	} else if (arg_text(step, "touch")) {
		close(creat(arg_text(step, "touch"), 0644));
	} else if (arg_text(step, "await")) {
		for (path = arg_text(step, "await"); access(path, F_OK);)
			sleep_ms(20);
	} else if (!take_setting(step) && !vm_arch_step(current_vm(), step)) {
		errx(2, "%s: unknown step; see docs/dev/lab.md", step);
	}
}

int main(int argc, char **argv)
{
	char *steps = getenv("MINIVM_STEPS");

	if (steps) {
		while (steps)
			take_step(strsep(&steps, " "));
		return 0;
	}
	if (argc < 2)
		errx(2, "usage: minivm STEP... [-- IGNORED...]");
	for (argv++; *argv && strcmp(*argv, "--") != 0; argv++)
		take_step(*argv);

	/* A name can be read only from a living process, even on a busy machine. */
	if (*argv)
		sleep_ms(150);
	return 0;
}
