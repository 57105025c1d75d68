// SPDX-License-Identifier: GPL-2.0-only
/* What the sandbox makes of a guest's memory. */
#include "stream/info.h"
#include "tests/unit/support/linux-guest.h"
#include "tests/unit/support/unit.h"

#define WHOLE "inner work@driver outer /opt/app=01020304 compute 2+1"

static struct linux_guest guest;
static struct inspect_request request = { .header.size = sizeof(request),
					  .vm_id = 1,
					  .stacks = true };
static char said[256];

/* Returns what is wrong. */
static const char *find(void)
{
	size_t size;
	struct found_kernel *found autofree = NULL;

	*request.spaces = guest.root;
	found = linux_guest_ask(&guest, inspect_find_kernel, &request, sizeof(request), &size);
	request.root = found->root;
	request.fingerprint = found->fingerprint;
	return strcpy(said, (const char *)(found + 1));
}

static char *describe(char *end, const struct pmc_record *record)
{
	const struct pmc_record_guest_map *map = (const void *)record;
	const struct found_frames *found = (const void *)record;
	const char *text = pmc_text(record), *module;

	if (record->type == PMC_RECORD_SAMPLE)
		return end + sprintf(end, "%lu+%lu", found->nr_kernel,
				     record->nr_values - found->nr_kernel);
	if (record->type == PMC_RECORD_GUEST_MAP)
		return end + (!map->process.pid ? 0 :
			      !map->owner	? sprintf(end, "anonymous ") :
						  sprintf(end, "%s=%08x ", text,
							  be32toh(*(uint32_t *)map->id.bytes)));
	module = info_next(record, text);
	return end + sprintf(end, "%s%s%s ", text, module ? "@" : "", module ?: "");
}

/* The names for one sample, and how many frames it has in the kernel and in its process. */
static const char *names(void)
{
	struct record_buffer batch = { 0 };
	char *answer autofree = NULL, *end = said;
	size_t size;

	record_buffer_add(&request.header, -1, &batch);
	linux_guest_add_sample(&guest, &batch);
	answer = linux_guest_ask(&guest, inspect_samples, batch.bytes, batch.size, &size);
	*said = '\0';
	for (size_t at = 0; at < size; at += ((struct pmc_record *)(answer + at))->size)
		end = describe(end, (const void *)(answer + at));
	record_buffer_free(&batch);
	return said;
}

static void boot(struct guest_style style)
{
	linux_guest_make(&guest, style);
	ck_assert_str_eq(find(), "");
}

LOOP_TEST(every_style_of_guest_has_all_its_names_and_no_junk, 8)
{
	boot((struct guest_style){ _i & 1, _i & 2, _i & 4 });
	ck_assert_str_eq(names(), WHOLE);
}

TEST(a_symbol_comes_once_in_an_epoch_and_a_mapping_in_each_batch)
{
	boot((struct guest_style){ 0 });
	names();
	ck_assert_str_eq(names(), "/opt/app=01020304 2+1");
	request.epoch++;
	ck_assert_str_eq(names(), WHOLE);
}

TEST(a_new_sandbox_finds_the_kernel_again_but_takes_no_other_for_it)
{
	boot((struct guest_style){ 0 });
	inspect_forget(&request, sizeof(request), -1, NULL);
	ck_assert_str_eq(names(), WHOLE);
	inspect_forget(&request, sizeof(request), -1, NULL);
	guest.memory[guest.vmcoreinfo + strlen("OSRELEASE=")]++;
	ck_assert_str_eq(names(), "");
}

TEST(a_process_that_has_run_another_program_since_lends_it_no_name)
{
	boot((struct guest_style){ 0 });
	guest.memory[guest.exec_id]++;
	ck_assert_str_eq(names(), "inner work@driver outer 2+0");
}

TEST(one_that_has_ended_keeps_what_was_seen_of_it)
{
	boot((struct guest_style){ 0 });
	names();
	guest.memory[guest.exec_id]++;
	request.epoch++;
	ck_assert_str_eq(names(), WHOLE);
}

TEST(where_other_code_has_been_a_batch_gets_no_name)
{
	boot((struct guest_style){ 0 });
	names();
	guest.memory[guest.inode]++;
	ck_assert_str_eq(names(), "anonymous 2+1");
	ck_assert_str_eq(names(), "/opt/app=01020304 compute 2+1");
}

TEST(a_page_that_is_still_being_read_is_not_the_file)
{
	boot((struct guest_style){ 0 });
	guest.memory[guest.page_flags] = 0;
	ck_assert_str_eq(names(), "inner work@driver outer /opt/app=00000000 2+1");
}

TEST(a_name_leads_to_no_other_directory)
{
	boot((struct guest_style){ 0 });
	memcpy(guest.memory + guest.file_name, "../", 3);
	ck_assert_str_eq(names(), "inner work@driver outer anonymous 2+1");
}

/* This kernel does not list vmcoreinfo_data. */
TEST(of_two_pages_that_could_be_right_neither_is_taken)
{
	uint64_t pointer;

	linux_guest_make(&guest, (struct guest_style){ 0 });
	memcpy(guest.memory + guest.spare_page, guest.memory + guest.vmcoreinfo, 4096);
	ck_assert_str_eq(find(), "");
	memcpy(&pointer, guest.memory + guest.pointer, sizeof(pointer));
	pointer += guest.spare_page - guest.vmcoreinfo;
	memcpy(guest.memory + guest.spare_pointer, &pointer, sizeof(pointer));
	ck_assert_msg(!*find(), "a true copy is no rival");
	guest.memory[guest.spare_page + strlen("OSRELEASE=")]++;
	assert_contains(find(), "several pages");
	ck_assert(!request.fingerprint);
}
