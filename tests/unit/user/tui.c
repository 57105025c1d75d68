// SPDX-License-Identifier: GPL-2.0-only
/* The live view with more VMs than the lab can run, and at any size. */
#include <stdio.h>

#include "tests/unit/support/stream.h"
#include "tests/unit/support/unit.h"
#include "tui/frame.h"
#include "util/text.h"

#define NR_VMS 60

static struct vm_list vms;
static struct frame frame;

/* VM n runs n ms on CPU n % 2, and misses (NR_VMS + 1 - n) times. */
static void interval(void)
{
	static const struct vm_filter everything;

	for (uint64_t n = 1; n <= NR_VMS; n++)
		stream_counts((int)n % 2, guest_of(n, 100 + n, 0),
			      VALUES(2000, 1000, NR_VMS + 1 - n, n * NSEC_PER_MSEC));
	stream_flush(0);
	vm_list_update(&vms, &model, &everything);
}

static void resize(size_t width, size_t height)
{
	frame_free(&frame);
	frame = (struct frame){ .width = width, .height = height, .unicode = true };
	vms.height = frame_room(&frame, &model);
}

static void begin(void)
{
	char name[128];

	stream_begin();
	for (unsigned int n = 1; n <= NR_VMS; n++) {
		snprintf(name, sizeof(name), n == 59 ? "数据库\033[2J%080d" : "vm-%d", n);
		stream_vm(n, name);
	}
	resize(80, 24);
	interval();
}

static const char *line(size_t y)
{
	vm_list_arrange(&vms);
	frame_free(&frame);
	frame_compose(&frame, &vms);
	return frame.lines[y].text;
}

#define assert_line(y, part)                 \
	do {                                 \
		const char *text = line(y);  \
                                             \
		assert_contains(text, part); \
	} while (0)

TEST(the_busiest_come_first_and_each_cache_has_its_suspects)
{
	begin();
	assert_line(0, "60 VMs   rows 1-15 of 62");
	assert_line(1, "▼CPU% wait%   RSS   IPC  MPKI  LLC% exits/s host%");
	assert_line(2, "+ vm-60 ");
	assert_line(3, "+ 数据库");
	assert_line(3, "…0");
	assert_line(3, "059 ");
	assert_line(17, "vm-60: pid 4060");
	assert_line(19, "LLC 0 (CPUs 0) misses: vm-2 7%, vm-4 6%, vm-6 6%");
	assert_line(20, "LLC 1 (CPUs 1) misses: vm-1 6%, vm-3 6%, vm-5 6%");
}

TEST(sorting_filtering_and_the_selection)
{
	begin();
	while (strcmp(vms.columns.all[vms.sorted_by].title, "llc-misses") != 0)
		vms.sorted_by++;
	assert_line(2, "+ vm-1 ");

	vm_list_move(&vms, 2);
	vm_list_toggle(&vms);
	assert_line(4, "- vm-3 ");
	assert_line(5, "vCPU 0");
	vms.reversed = true;
	vm_list_arrange(&vms);
	ck_assert_uint_eq(vms.lines[vms.selected].row->vm->id, 3);
	assert_line(16, "- vm-3 ");

	strcpy(vms.pattern, "VM-4");
	assert_line(0, "rows 1-11 of 11   filter: VM-4");
	strcpy(vms.pattern, "none");
	assert_line(2, "No VM matches.");
	vm_list_move(&vms, 1);
	vm_list_toggle(&vms);
}

TEST(history_runs_from_zero_to_the_peak)
{
	begin();
	stream_counts(0, guest_of(60, 160, 0), VALUES([CLOCK] = 360 * NSEC_PER_MSEC));
	interval();
	interval();
	assert_line(2, " ▂█▂");
}

TEST(a_dead_vm_leaves)
{
	static const struct vm_filter everything;

	begin();
	stream_vm_end(60);
	stream_flush(0);
	stream_flush(0);
	vm_list_update(&vms, &model, &everything);
	assert_line(0, "59 VMs");
	/* A vCPU and the threads only for those in view. */
	ck_assert_uint_eq(vms.tracks.n, 59 + 2 + 2 * vms.height);
}

TEST(a_vm_that_was_out_of_view_unfolds_with_its_figures)
{
	begin();
	vm_list_move(&vms, NR_VMS - 1);
	vm_list_toggle(&vms);
	vm_list_move(&vms, 2);
	assert_line(14, "- vm-1 ");
	assert_line(15, "vCPU 0");
	assert_line(15, " 0.50 ");

	/* It stays unfolded out of view, and so its vCPU gains a past. */
	vm_list_move(&vms, -2L * NR_VMS);
	interval();
	interval();
	vm_list_move(&vms, NR_VMS + 1);
	assert_line(15, " ██");
}

TEST(nothing_sticks_out_at_any_size)
{
	begin();
	for (size_t width = 0; width < 200; width += 1 + width / 8) {
		for (size_t height = 1; height < 40; height += 1 + height / 4) {
			resize(width, height);
			frame.unicode = width % 2;
			frame.help = height % 3 == 0;
			vms.sorted_by = (width + height) % vms.columns.n;
			line(0);
			for (size_t y = 0; y < height; y++)
				ck_assert(!frame.lines[y].text ||
					  text_width(frame.lines[y].text) <= width);
		}
	}
}

static void show(void)
{
	static const struct vm_filter everything;

	stream_flush(0);
	resize(80, 24);
	vm_list_update(&vms, &model, &everything);
}

TEST(names_that_are_cut_or_equal_can_be_told_apart)
{
	stream_begin();
	stream_vm(1, "tenant-one-instance-0000001a");
	stream_vm(2, "tenant-one-instance-0000001b");
	stream_vm(3, "worker-of-the-first-pool-in-the-east-region");
	stream_vm(4, "worker-of-the-other-pool-in-the-east-region");
	show();
	assert_line(2, "…");
	assert_line(2, "001a ");
	assert_line(3, "001b ");
	assert_line(4, " 4003 ");
	assert_line(5, " 4004 ");
}

TEST(an_exit_storm_stands_out)
{
	stream_begin();
	stream_vm(1, "calm");
	stream_vm(2, "storm");
	stream_counts(0, guest_of(1, 11, 0), VALUES(1000, 1000, 0, 500 * NSEC_PER_MSEC, 100));
	stream_counts(1, guest_of(2, 12, 0), VALUES(100, 100, 0, 50 * NSEC_PER_MSEC, 300000));
	stream_counts(1, thread_of(2, 12, 0), VALUES(900, 900, 0, 900 * NSEC_PER_MSEC));
	show();
	assert_line(2, "+ storm ");
	assert_line(2, " 95.0 ");
	assert_line(2, " 300K  90.0");
}

TEST(the_only_vm_of_a_quiet_cache_is_no_hog)
{
	stream_begin();
	stream_vm(1, "meek");
	stream_vm(2, "hog");
	stream_counts(0, guest_of(1, 11, 0), VALUES(1000, 1000, 2000, 2 * NSEC_PER_MSEC));
	stream_counts(1, guest_of(2, 12, 0), VALUES(1000, 1000, 200000, NSEC_PER_MSEC));
	show();
	assert_line(2, " 1@0 ");
	assert_line(3, " 99@1 ");
}

TEST(on_a_large_host_a_vm_has_its_vcpus_soon_after_it_comes_into_view)
{
	begin();
	for (unsigned int n = NR_VMS + 1; n <= 300; n++)
		stream_vm(n, "idle");
	interval();
	interval();
	strcpy(vms.pattern, "vm-7");
	vm_list_arrange(&vms);
	vm_list_toggle(&vms);
	assert_line(0, "rows 1-1 of 1 ");
	interval();
	assert_line(0, "rows 1-1 of 1 ");
	interval();
	assert_line(2, "- vm-7 ");
	assert_line(3, "vCPU 0 ");
	assert_line(3, " 0.7 ");
}
