// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/vhost.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "vm.h"

int check(int ret, const char *what)
{
	if (ret < 0)
		err(1, "%s", what);
	return ret;
}

static void *map(size_t size, int flags, int fd)
{
	void *mem = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);

	if (mem == MAP_FAILED)
		err(1, "mmap");
	return mem;
}

uint64_t guest_address(const char *code)
{
	return GUEST_CODE + (uintptr_t)code - (uintptr_t)guest_start;
}

void vm_create(struct vm *vm)
{
	int kvm = check(open("/dev/kvm", O_RDWR | O_CLOEXEC), "/dev/kvm");
	struct kvm_userspace_memory_region slot = { 0 };

	memset(vm, 0, sizeof(*vm));
	vm->fd = xioctl(kvm, KVM_CREATE_VM, 0);
	vm->run_size = (size_t)xioctl(kvm, KVM_GET_VCPU_MMAP_SIZE, 0);
	vm->memory = map(GUEST_MEMORY_SIZE, MAP_SHARED | MAP_ANONYMOUS, -1);
	memcpy(vm->memory + GUEST_CODE, guest_start, (uintptr_t)guest_end - (uintptr_t)guest_start);
	vm_arch_init(vm, kvm);
	close(kvm);

	slot.memory_size = GUEST_MEMORY_SIZE;
	slot.userspace_addr = (uintptr_t)vm->memory;
	xioctl(vm->fd, KVM_SET_USER_MEMORY_REGION, &slot);
}

void vm_destroy(struct vm *vm)
{
	for (unsigned int i = 0; i < vm->nr_vcpus; i++) {
		munmap(vm->vcpus[i].run, vm->run_size);
		close(vm->vcpus[i].fd);
	}
	close(vm->fd);
	munmap(vm->memory, GUEST_MEMORY_SIZE);
}

void vm_add_vcpu(struct vm *vm, unsigned long id)
{
	struct vcpu *vcpu = &vm->vcpus[vm->nr_vcpus];

	if (vm->nr_vcpus == VM_MAX_VCPUS)
		errx(2, "at most %d vCPUs", VM_MAX_VCPUS);
	vcpu->vm = vm;
	vcpu->area = GUEST_AREAS + vm->nr_vcpus++ * GUEST_AREA_SIZE;
	vcpu->fd = xioctl(vm->fd, KVM_CREATE_VCPU, id);
	vcpu->run = map(vm->run_size, MAP_SHARED, vcpu->fd);
	vcpu_arch_init(vcpu);
}

void vm_set_halt_polling(struct vm *vm, uint64_t ns)
{
	struct kvm_enable_cap cap = { .cap = KVM_CAP_HALT_POLL, .args[0] = ns };

	xioctl(vm->fd, KVM_ENABLE_CAP, &cap);
}

/* Wakes a vhost worker of this process, which then finds nothing to send. */
void vhost_kick(uint64_t times)
{
	int fd = check(open("/dev/vhost-net", O_RDWR), "/dev/vhost-net");
	struct vhost_vring_file kick = { .index = 1, .fd = eventfd(0, 0) };

	xioctl(fd, VHOST_SET_OWNER, 0);
	xioctl(fd, VHOST_SET_VRING_KICK, &kick);
	while (times--) {
		eventfd_write(kick.fd, 1);
		sleep_ms(2);
	}
}

void vcpu_load(struct vcpu *vcpu, const char *entry, const struct guest_work *work)
{
	/* Let KVM finish the exit that ended an earlier run. */
	vcpu->run->immediate_exit = 1;
	vcpu_run(vcpu);
	vcpu->run->immediate_exit = 0;

	memcpy(vcpu->vm->memory + vcpu->area, work, sizeof(*work));
	vcpu_arch_load(vcpu, guest_address(entry));
}

/* Returns GUEST_EXIT or GUEST_DONE, or -1 after a signal. */
int vcpu_run(struct vcpu *vcpu)
{
	if (ioctl(vcpu->fd, KVM_RUN, 0)) {
		if (errno != EINTR)
			err(1, "KVM_RUN");
		return -1;
	}
	if (vcpu_arch_exit(vcpu) < 0)
		errx(1, "unexpected VM exit %u", vcpu->run->exit_reason);
	return vcpu_arch_exit(vcpu);
}
