/* SPDX-License-Identifier: GPL-2.0-only */
/* A 64-bit KVM guest with no devices. Any failure ends the program. */
#ifndef LAB_VM_H
#define LAB_VM_H

#include <linux/kvm.h>
#include <stddef.h>
#include <sys/ioctl.h>

#include "work.h"

#define VM_MAX_VCPUS 128

/* Guest memory. The rest of the first 64 KiB is the architecture's. */
#define GUEST_CODE 0x5000
#define GUEST_AREAS 0x10000 /* a guest_work for each vCPU, then room to spare */
#define GUEST_AREA_SIZE 0x1000
#define GUEST_MEMORY_SIZE 0x1000000

struct vcpu {
	struct vm *vm;
	uint64_t area;
	int fd;
	struct kvm_run *run;
};

struct vm {
	int fd;
	char *memory;
	size_t run_size;
	bool irqchip;
	unsigned int nr_counters; /* that its first vCPU has started */
	unsigned int nr_vcpus;
	struct vcpu vcpus[VM_MAX_VCPUS];
};

#define xioctl(fd, request, arg) check(ioctl(fd, request, arg), #request)

int check(int ret, const char *what);
uint64_t guest_address(const char *code);

void vm_create(struct vm *vm);
void vm_destroy(struct vm *vm);
void vm_add_vcpu(struct vm *vm, unsigned long id);
void vm_set_halt_polling(struct vm *vm, uint64_t ns);
void vhost_kick(uint64_t times);

void vcpu_load(struct vcpu *vcpu, const char *entry, const struct guest_work *work);
int vcpu_run(struct vcpu *vcpu);

/* vm-x86.c or vm-ppc.c */
void vm_arch_init(struct vm *vm, int kvm);
void vm_allow_halt(struct vm *vm);
bool vm_arch_step(struct vm *vm, const char *step);
void vcpu_arch_init(struct vcpu *vcpu);
void vcpu_arch_load(struct vcpu *vcpu, uint64_t entry);
int vcpu_arch_exit(const struct vcpu *vcpu);

#endif /* LAB_VM_H */
