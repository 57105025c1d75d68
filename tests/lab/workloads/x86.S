/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The counted loops. The comments give the instructions retired, which work.h
 * adds up. An instruction that exits to the host does not retire.
 */

/* With n in RAX: 3 + 2 * n, and n more if the instruction retires. */
.macro	repeat instruction:vararg
	jmp	2f
1:	\instruction
2:	sub	$1, %rax
	jnc	1b
.endm

/* 15 instructions. */
.macro	mix
	clflush	(%rdi)
	clflushopt (%rdi)
	clflushopt (%rdi)
	mov	$1, %ecx
	loop	4f
4:	vaddss	%xmm0, %xmm0, %xmm1
	vaddsd	%xmm0, %xmm0, %xmm1
	vsubsd	%xmm0, %xmm0, %xmm1
	vmulps	%xmm0, %xmm0, %xmm1
	vaddpd	%xmm0, %xmm0, %xmm1
	vsubpd	%xmm0, %xmm0, %xmm1
	vmulpd	%xmm0, %xmm0, %xmm1
	vaddps	%ymm0, %ymm0, %ymm1
	vmulps	%ymm0, %ymm0, %ymm1
	vfmadd231pd %ymm0, %ymm0, %ymm1
.endm

.macro	fma
	vfmadd231pd %ymm0, %ymm0, %ymm1
.endm

/* The struct work at \at(%rdi). */
.macro	work at
	mov	\at + 8(%rdi), %rax
	repeat	clflush (%rdi)			/* 4 + 3 * misses */
	mov	\at + 16(%rdi), %rax
	repeat	clflushopt (%rdi)		/* 4 + 3 * hits */
	mov	\at + 32(%rdi), %rax
	repeat	fma				/* 4 + 3 * fmas */
	mov	\at + 40(%rdi), %rax
	repeat	mix				/* 4 + 17 * rounds */
	mov	\at + 24(%rdi), %rcx
	jrcxz	2f
1:	loop	1b				/* 2 + mispredicts */
2:	mov	\at(%rdi), %rax
	shr	$1, %rax
	jnc	1f
	nop
1:	sub	$1, %rax
	jnc	1b				/* 5 + spins */
.endm

/* The list of struct msr_access at \at(%rdi); see vm-x86.c. */
.macro	access_msrs at
	lea	\at - 16(%rdi), %rsi
1:	add	$16, %rsi
	mov	(%rsi), %ecx
	jrcxz	3f
	cmpl	$0, 4(%rsi)
	je	2f
	mov	8(%rsi), %eax
	mov	12(%rsi), %edx
	wrmsr
	jmp	1b
2:	rdmsr
	mov	%eax, 8(%rsi)
	mov	%edx, 12(%rsi)
	jmp	1b
3:
.endm

	.text
	.globl	do_work
	.type	do_work, @function
do_work:
	work	0
	ret
	.size	do_work, . - do_work

	.section .rodata
	.globl	guest_start, guest_user, guest_halt, guest_exiting
	.globl	guest_counter, guest_msrs, guest_end
guest_start:
	work	0
	mov	96(%rdi), %rax
	repeat	out %al, $0xe0			/* 4 + 2 * exits */
	cmpq	$0, 104(%rdi)
	je	3f				/* 2 */
	iretq					/* enter_user */
guest_user:
	work	48
3:	out	%al, $0xe1

guest_halt:
	hlt
	jmp	guest_halt

/* For ever: so many exits that KVM handles by itself, and one to the VMM. */
guest_exiting:
	mov	112(%rdi), %rsi
	jmp	2f
1:	xor	%eax, %eax
	cpuid
2:	sub	$1, %rsi
	jnc	1b
	out	%al, $0xe0
	jmp	guest_exiting

/* Count instructions on the guest's own PMU, which KVM backs with perf. */
guest_counter:
	access_msrs 0x400
	jmp	guest_start

guest_msrs:
	access_msrs 0x800
	out	%al, $0xe1
guest_end:

	.section .note.GNU-stack, "", @progbits
