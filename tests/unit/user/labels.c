// SPDX-License-Identifier: GPL-2.0-only
/* The file of labels. */
#include <stdio.h>
#include <unistd.h>

#include "host/label-file.h"
#include "tests/unit/support/stream.h"
#include "tests/unit/support/unit.h"

static char path[] = "/tmp/pmcmod-labels-XXXXXX";
static struct label_file file = { .path = path };

static void begin(void)
{
	close(mkstemp(path));
	stream_begin();
	stream_vm(1, "web 1");
	stream_vm(2, "batch");
}

/* Returns the error. */
static char *load(const char *bytes, size_t size)
{
	FILE *out = must(fopen(path, "w"));
	bool changed;
	char *error;

	fwrite(bytes, 1, size, out);
	fclose(out);
	error = label_file_refresh(&file, true, &changed);
	unlink(path);
	for (size_t i = 0; i < model.vms.n; i++)
		label_file_apply(&file, model.vms.all[i], 0, (struct sink){ model_feed, &model });
	return error;
}

#define LOAD(text) load(text, sizeof(text) - 1)

static const char *label(uint64_t vm, const char *key)
{
	return vm_labels_get(&vms_find(&model.vms, vm)->labels, key);
}

static const char *const as_typed[] = {
	"web 1 project=the shop\n",
	"web 1 project=the shop",
	"\xef\xbb\xbfweb 1 project=the shop\r\n",
	"# note\r\rweb 1 project=the shop\r",
	"\n \t\n\tWEB 1 \t project = the shop  \n\n",
	"\"web 1\" project=\"the shop\"\n",
	"web* project='the shop'\n",
	"pid:4001 project=old\nweb?1 project=the shop\n",
};

LOOP_TEST(a_file_as_people_save_it_gives_the_same_label, ARRAY_SIZE(as_typed))
{
	begin();
	ck_assert_pstr_eq(load(as_typed[_i], strlen(as_typed[_i])), NULL);
	ck_assert_pstr_eq(label(1, "project"), "the shop");
	ck_assert_ptr_null(label(2, "project"));
}

static const char *const mistakes[][2] = {
	{ "\nbatch\n", ":2: write a VM and one label" },
	{ "project=shop\n", ":1: write a VM and one label" },
	{ "batch app.name=x\n", ":1: 'app.name' cannot be a label's key" },
	{ "batch team=x zone=y\n", ":1: give each label and each comment a line" },
	{ "batch team=\"x\" # for now\n", ":1: give each label and each comment a line" },
	{ "batch team=\"x\n", ":1: put the same straight quote" },
	{ "batch team=“x”\n", ":1: put the same straight quote" },
	{ "batch uuid=x\n", ":1: 'uuid' cannot be" },
	{ "pid:x team=x\n", ":1: 'pid:x' is not a process id" },
};

LOOP_TEST(a_mistake_is_named_and_changes_no_label, ARRAY_SIZE(mistakes))
{
	char *error autofree = NULL;

	begin();
	ck_assert_ptr_null(LOAD("batch team=night\n"));
	error = load(mistakes[_i][0], strlen(mistakes[_i][0]));
	assert_contains(error, mistakes[_i][1]);
	ck_assert_pstr_eq(label(2, "team"), "night");
}

TEST(a_label_goes_with_its_line)
{
	begin();
	ck_assert_ptr_null(LOAD("* zone=east\nbatch team=night\n"));
	ck_assert_ptr_null(LOAD("* zone=east\n"));
	ck_assert_pstr_eq(label(2, "zone"), "east");
	ck_assert_ptr_null(label(2, "team"));
}
