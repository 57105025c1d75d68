// SPDX-License-Identifier: GPL-2.0-only
/* Lists of symbols, address spaces, and what a recording says of both. */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profile/calltree.h"
#include "profile/hist.h"
#include "stream/synthesize.h"
#include "symbol/embed.h"
#include "tests/unit/support/unit.h"

static const char *name_at(struct symtab *table, uint64_t address)
{
	const struct symbol *symbol = symtab_find(table, address);

	return symbol ? symbol->name : "-";
}

static const struct {
	uint64_t address;
	const char *name;
} in_kallsyms[] = {
	{ 0x80ffffff, "-" },	  { 0x81000000, "startup" },
	{ 0x810001ff, "strong" }, { 0x81000200, "-" }, /* after _etext */
	{ 0x82000010, "-" }, /* data */
	{ 0x83000000, "lonely" }, { 0x83010000, "-" }, /* too far from it */
	{ 0xc0001fff, "early" },  { 0xc0002000, "-" }, /* between modules */
	{ 0xc0005000, "late" },	  { 0xc0006000, "-" },
};

LOOP_TEST(kallsyms_names_only_what_it_is_sure_of, ARRAY_SIZE(in_kallsyms))
{
	char text[] = "guest# cat /proc/kallsyms\r\n"
		      "0000000000000000 A fixed_percpu_data\r\n"
		      "ffffffff81000000 T startup\r\n"
		      "ffffffff81000000 T _text\r\n"
		      "  FFFFFFFF81000100  t  strong \r\n"
		      "ffffffff81000100 W weak\r\n\r\n"
		      "ffffffff81000200 T _etext\n"
		      "ffffffff82000000 D jiffies\n"
		      "ffffffff83000000 T lonely\n"
		      "ffffffff84000000 B _end\n"
		      "ffffffffc0005000 t late\t[one]\n"
		      "ffffffffc0001000 t early\t[other]";
	struct symtab table = { 0 };
	bool hidden;

	ck_assert(symtab_parse_kallsyms(&table, text, &hidden));
	ck_assert_str_eq(name_at(&table, 0xffffffff00000000 | in_kallsyms[_i].address),
			 in_kallsyms[_i].name);
	ck_assert_uint_eq(table.text, 0xffffffff81000000);
	ck_assert_str_eq(symtab_find(&table, 0xffffffffc0001000)->module, "other");
	symtab_free(&table);
}

TEST(later_code_takes_the_place_of_earlier)
{
	char text[] = "1000 20 old\n2000 0 empty\nnonsense\n1000 10 new one\n3000 10";
	struct symtab table = { 0 };

	symtab_parse_perf_map(&table, text);
	ck_assert_str_eq(name_at(&table, 0x100f), "new one");
	ck_assert_str_eq(name_at(&table, 0x1010), "old");
	ck_assert_str_eq(name_at(&table, 0x2000), "-");
	ck_assert_str_eq(name_at(&table, 0x3000), "-");
	symtab_free(&table);
}

TEST(an_address_has_the_name_of_the_last_line_that_holds_it)
{
	struct symtab table = { 0 };
	char *text = NULL, name[16];
	int last[4096] = { 0 };
	size_t size;
	FILE *map = open_memstream(&text, &size);

	for (int line = 1; line < 200; line++) {
		long start = random() % 3900, len = random() % 100;

		fprintf(map, "%lx %lx f%d\n", start, len, line);
		while (len--)
			last[start + len] = line;
	}
	fclose(map);
	symtab_parse_perf_map(&table, text);
	for (size_t at = 0; at < ARRAY_SIZE(last); at++) {
		snprintf(name, sizeof(name), "f%d", last[at]);
		ck_assert_str_eq(name_at(&table, at), last[at] ? name : "-");
	}
	symtab_free(&table);
	free(text);
}

static void feed_maps(const struct pmc_record *record, int cpu, void *data)
{
	maps_feed(data, record);
}

static struct pmc_record_sample sample_at(uint32_t pid, uint64_t ip)
{
	return (struct pmc_record_sample){
		.header = { .type = PMC_RECORD_SAMPLE, .size = sizeof(struct pmc_record_sample) },
		.time = UINT64_MAX - 1,
		.ip = ip,
		.pid = pid,
	};
}

/* Valid until the next call. */
static const char *place_of(struct maps *maps, uint64_t ip)
{
	struct pmc_record_sample sample = sample_at(7, ip);
	struct dso_offset places[MAX_DEPTH];
	static char text[64];

	sample.mode = ip > INT64_MAX ? PMC_SAMPLE_KERNEL : PMC_SAMPLE_USER;
	maps_resolve_stack(maps, &sample, false, places);
	snprintf(text, sizeof(text), "%s %x", dso_at(&maps->dsos, places->dso)->key.path,
		 (unsigned int)places->offset);
	return text;
}

TEST(a_mapping_cuts_those_that_it_overlaps)
{
	char text[] = "1000-9000 r-xp 100000 8:1 1 /a\n"
		      "a000-b000 r-xp 0 8:1 2 /b\n"
		      "c000-f000 r-xp 0 8:1 3 /c (deleted)\n"
		      "3000-4000 r-xp 0 8:1 4 /middle\n"
		      "8000-d000 rwxp 0 0:0 0";
	struct maps maps;

	maps_init(&maps);
	synthesize_maps_from(text, 7, 1, (struct sink){ feed_maps, &maps });
	ck_assert_str_eq(place_of(&maps, 0x2fff), "/a 101fff");
	ck_assert_str_eq(place_of(&maps, 0x3000), "/middle 0");
	ck_assert_str_eq(place_of(&maps, 0x4000), "/a 103000");
	ck_assert_str_eq(place_of(&maps, 0xa000), "[jit] a000");
	ck_assert_str_eq(place_of(&maps, 0xd000), "/c 1000");
	ck_assert_str_eq(place_of(&maps, 0xf000), "[unknown] f000");
	maps_free(&maps);
}

TEST(a_module_ends_where_the_next_begins)
{
	char modules[] = "near 4096 0 - Live 0xffffffffc0002000\n"
			 "large 65536 0 - Live 0xffffffffc0000000\n";
	struct maps maps;

	maps_init(&maps);
	synthesize_modules_from(modules, 1, (struct sink){ feed_maps, &maps });
	ck_assert_str_eq(place_of(&maps, 0xffffffffc0001fff), "[large] c0001fff");
	ck_assert_str_eq(place_of(&maps, 0xffffffffc0002000), "[near] c0002000");
	ck_assert_str_eq(place_of(&maps, 0xffffffffc0003000), "[kernel] c0003000");
	maps_free(&maps);
}

static void put_code(struct maps *maps, uint64_t time, const char *name, uint16_t misc)
{
	struct {
		struct pmc_record_module module;
		char name[16];
	} draft = {
		{ { PMC_RECORD_MODULE, sizeof(draft), 2, misc }, time, 0xffffffffc0000000, 4096 },
		""
	};

	strcpy(draft.name, name);
	maps_feed(maps, &draft.module.header);
}

TEST(each_owner_of_a_kernel_address_is_another_image)
{
	static const struct {
		const char *name;
		uint16_t misc;
		const char *place;
	} steps[] = {
		{ "one", PMC_FROM_SNAPSHOT, "[one] c0000000" },
		{ "one", PMC_MODULE_GONE, "[kernel] c0000000" },
		{ "one", 0, "[one] c0000000" },
		{ "bpf_prog_a", PMC_MODULE_FUNCTION, "[bpf] c0000000" },
		{ "bpf_prog_b", PMC_MODULE_FUNCTION, "[bpf] c0000000" },
	};
	uint32_t seen = 1 << DSO_OF_KERNEL, dso;
	struct maps maps;

	maps_init(&maps);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		put_code(&maps, i + 1, steps[i].name, steps[i].misc);
		ck_assert_str_eq(place_of(&maps, 0xffffffffc0000000), steps[i].place);
		dso = maps_kernel_dso(&maps, 0xffffffffc0000000);
		ck_assert(!(seen >> dso & 1));
		seen |= 1 << dso;
	}
	info_send(info_begin("lost", 9), (struct sink){ feed_maps, &maps });
	ck_assert_str_eq(place_of(&maps, 0xffffffffc0000000), "[kernel] c0000000");
	maps_free(&maps);
}

TEST(a_start_time_shows_a_new_process_whose_fork_was_lost)
{
	char text[] = "1000-2000 r-xp 0 8:1 1 /old";
	struct pmc_record_task task = {
		.header.type = PMC_RECORD_FORK, .start_time = 1009999999, .pid = 7, .tid = 7
	};
	struct maps maps;

	maps_init(&maps);
	maps_feed(&maps, &task.header);
	synthesize_maps_from(text, 7, 1, (struct sink){ feed_maps, &maps });
	task.header.type = PMC_RECORD_TASK;
	task.start_time = 1000000000;
	maps_feed(&maps, &task.header);
	ck_assert_str_eq(place_of(&maps, 0x1000), "/old 0");
	task.start_time = 2000000000;
	maps_feed(&maps, &task.header);
	ck_assert_str_eq(place_of(&maps, 0x1000), "[unknown] 1000");
	maps_free(&maps);
}

TEST(tasks_that_have_ended_are_forgotten_once_they_have_no_samples)
{
	struct pmc_record_task task = {
		.header = { .type = PMC_RECORD_EXIT, .misc = PMC_TASK_LAST }, .comm = "task"
	};
	struct pmc_record_sample sample = sample_at(1, 0);
	struct dso_offset places[MAX_DEPTH];
	struct maps maps;

	maps_init(&maps);
	sample.tid = sample.pid;
	for (uint32_t pid = 1; pid < 1000; pid++) {
		task.pid = task.tid = pid;
		task.time = sample.time = pid * NSEC_PER_SEC;
		maps_feed(&maps, &task.header);
		maps_resolve_stack(&maps, &sample, false, places);
		info_send(info_begin("interval", task.time), (struct sink){ feed_maps, &maps });
	}
	ck_assert_uint_lt(maps.processes.n + maps.threads.n, 50);
	ck_assert_pstr_eq(maps_comm(&maps, 1), "task");
	ck_assert_pstr_eq(maps_comm(&maps, 990), "task");
	maps_free(&maps);
}

TEST(a_file_id_must_lie_within_its_record)
{
	struct {
		struct pmc_record_map map;
		struct pmc_file_id id;
		char path[8];
	} draft = { .map.header = { PMC_RECORD_MAP, sizeof(draft), 1, PMC_MAP_HAS_FILE_ID },
		    .id.size = sizeof(draft.id.bytes) };

	ck_assert(pmc_record_is_sound(&draft.map.header));
	ck_assert_ptr_eq(pmc_map_file_id(&draft.map), &draft.id);
	draft.id.size++;
	ck_assert(!pmc_record_is_sound(&draft.map.header));
	draft.id.size = 0;
	draft.map.header.nr_values++;
	ck_assert(!pmc_record_is_sound(&draft.map.header));
}

static struct dso_capture capture;

static void begin_embedding(struct embedder *embedder)
{
	static struct maps followed;

	dso_capture_init(&capture);
	maps_init(&followed);
	embedder_init(embedder, &capture, &followed);
}

static void end_embedding(struct embedder *embedder)
{
	embedder_free(embedder);
	maps_free(embedder->maps);
	dso_capture_free(&capture);
}

static void pass_to_embedder(const struct pmc_record *record, int cpu, void *data)
{
	ck_assert(pmc_record_is_sound(record));
	embedder_take(record, cpu, data);
}

static void feed_embedder(const struct pmc_record *record, int cpu, void *data)
{
	if (dso_capture_take(&capture, record, cpu))
		dso_capture_flush(&capture, (struct sink){ pass_to_embedder, data });
	else
		pass_to_embedder(record, cpu, data);
}

static void list_symbol(const struct pmc_record *record, int cpu, void *data)
{
	ck_assert(pmc_record_is_sound(record));
	if (((const struct pmc_record_symbol *)record)->size)
		append_item(data, pmc_text(record));
}

/* This very process makes code, and has a program that its path leads to. */
TEST(only_what_was_sampled_and_cannot_be_found_is_recorded)
{
	char *code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *path = xasprintf("/tmp/perf-%d.map", getpid()), *names = NULL;
	const uint64_t ips[] = { (uintptr_t)code, (uintptr_t)code + 1, (uintptr_t)list_symbol };
	struct pmc_record_sample again = sample_at((uint32_t)getpid(), ips[0]);
	FILE *map = fopen(path, "w");
	struct embedder embedder;

	fprintf(map, "%p 10 hot\n%p 10 cold\n", code, code + 16);
	fclose(map);
	begin_embedding(&embedder);
	synthesize_process((uint32_t)getpid(), clock_ns(CLOCK_MONOTONIC),
			   (struct sink){ feed_embedder, &embedder });
	for (size_t i = 0; i < ARRAY_SIZE(ips); i++) {
		struct pmc_record_sample sample = sample_at((uint32_t)getpid(), ips[i]);

		embedder_take(&sample.header, 0, &embedder);
	}
	embedder_send(&embedder, UINT64_MAX, (struct sink){ list_symbol, &names });

	/* As in top's next interval, when other code has taken that place. */
	map = fopen(path, "a");
	fprintf(map, "%p 10 new\n", code);
	fclose(map);
	embedder_take(&again.header, 0, &embedder);
	embedder_send(&embedder, UINT64_MAX, (struct sink){ list_symbol, &names });
	unlink(path);
	ck_assert_pstr_eq(names, "hot, new");
	end_embedding(&embedder);
	free(names);
	free(path);
}

TEST(a_symbolizer_keeps_nothing_of_code_that_has_long_been_idle)
{
	struct strpool names = { 0 };
	struct hashmap locations = HASHMAP_OF(struct addr_location);
	struct dsos dsos;
	struct symbolizer symbolizer = { .pool = &names, .dsos = &dsos };

	dsos_init(&dsos);
	symbolizer_init(&symbolizer);
	for (uint32_t i = 0; i < 100; i++) {
		struct dso_key key = { .path = "[gone]", .owner = i };
		struct addr_location *al = hashmap_get(
			&locations, &(struct dso_offset){ dsos_add(&dsos, key), 0, 16 });

		symbolizer_resolve(&symbolizer, &locations);
		ck_assert_ptr_eq(al->symbol, strpool_add(&names, "0x10"));
		symbolizer_clear(&symbolizer);
		hashmap_free(&locations);
		strpool_free(&names);
	}
	ck_assert_uint_lt(symbolizer.lookups.n, 50);
	symbolizer_free(&symbolizer);
	dsos_free(&dsos);
}

static char *stages;

static void note_stage(const char *doing, uint64_t done, uint64_t total)
{
	if (done == total)
		append_item(&stages, doing);
}

TEST(each_pass_over_the_stacks_tells_its_progress)
{
	struct strpool pool = { 0 };
	struct profile profile = {
		.pool = &pool,
		.model = &(struct model){ 0 },
		.choice = &(struct profile_filter){ .kind = PROFILE_EXITS },
		.on_progress = note_stage,
	};
	struct weight weight = { .entry.frame = HASHMAP_NONE, .samples = 1, .events = 1 };
	struct hist hist;
	struct hashmap tree;

	profile_init(&profile);
	weight.key.setting = hashmap_add(&profile.settings, &(struct context){ 0 });
	*(struct weight *)hashmap_get(&profile.weights, &weight.key) = weight;
	hist_build(&hist, &profile, &(struct query){ { KEY_VM }, .nr_keys = 1 }, 0);
	tree = calltree_build(&profile, 0, (struct tree_shape){ 0 });
	ck_assert_pstr_eq(stages, "sorting, merging");
	hashmap_free(&tree);
	hist_free(&hist);
	profile_free(&profile);
	strpool_free(&pool);
	free(stages);
}

/* A task with a root directory of its own, as in a container. */
struct cell {
	char root[32];
	int dir, door;
	pid_t pid;
};

/* False where this user may not change a task's root. */
static bool cell_open(struct cell *cell)
{
	int ready[2], door[2];
	bool inside = false;

	strcpy(cell->root, "/tmp/cell-XXXXXX");
	cell->dir = open(must(mkdtemp(cell->root)), O_PATH);
	ck_assert(!pipe(ready) && !pipe(door));
	cell->pid = fork();
	if (!cell->pid) {
		close(door[1]);
		inside = !chroot(cell->root) || (!unshare(CLONE_NEWUSER) && !chroot(cell->root));
		_exit(write(ready[1], &inside, 1) < 0 || read(door[0], &inside, 1));
	}
	cell->door = door[1];
	return read(ready[0], &inside, 1) == 1 && inside;
}

static void cell_close(struct cell *cell)
{
	char *command = xasprintf("rm -r %s", cell->root);

	close(cell->door);
	waitpid(cell->pid, NULL, 0);
	ck_assert_int_eq(system(command), 0);
	free(command);
}

/* With holes up to @size, if that is more. */
static void cell_write(const struct cell *cell, const char *name, const char *text, off_t size)
{
	int fd = openat(cell->dir, name, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	ck_assert_int_eq(ftruncate(fd, size), 0);
	ck_assert_int_gt(write(fd, text, strlen(text)), 0);
	close(fd);
}

TEST(a_container_cannot_stall_or_mislead_the_reader_of_its_map)
{
	struct symtab table = { 0 };
	struct sandbox_route tmp = { 0 };
	struct jit jit = { 0 };
	struct cell cell;
	char *why;

	if (!cell_open(&cell)) {
		cell_close(&cell);
		skip_test("this user may not change a task's root");
	}
	ck_assert(!mkdirat(cell.dir, "var", 0700) && !symlinkat("/var", cell.dir, "tmp"));
	cell_write(&cell, "var/perf-1.map", "1000 10 own\n", 0);
	cell_write(&cell, "var/perf-2.map", "2000 10 huge\n", 300 << 20);
	ck_assert(!mkfifoat(cell.dir, "var/perf-3.map", 0600));
	ck_assert(!symlinkat("perf-1.map", cell.dir, "var/perf-4.map"));

	jit.pid = (uint32_t)cell.pid;
	tmp.fd = jit_find_tmp(&jit);
	ck_assert_uint_eq(jit.uid, geteuid());
	for (jit.own_pid = 4; jit.own_pid; jit.own_pid--) {
		why = jit_read_map(&table, jit, tmp, NULL);
		ck_assert_int_eq(why != NULL, jit.own_pid > 1);
		free(why);
	}
	ck_assert_uint_eq(table.n, 1);
	ck_assert_str_eq(name_at(&table, 0x1000), "own");
	symtab_free(&table);
	cell_close(&cell);
}

static void end_interval(struct embedder *embedder, uint64_t time)
{
	info_send(info_begin("interval", time), (struct sink){ feed_embedder, embedder });
}

/* A page of each, one after the other. */
static void map_programs(struct embedder *embedder, const struct cell *cell, unsigned int n)
{
	char header[128] = "\177ELF";

	for (unsigned int i = 0; i < n; i++) {
		char name[16], line[128];
		struct stat file;

		snprintf(name, sizeof(name), "lib%u", i);
		cell_write(cell, name, header, sizeof(header));
		fstatat(cell->dir, name, &file, 0);
		snprintf(line, sizeof(line), "%x000-%x000 r-xp 0 %x:%x %ju /%s", i, i + 1,
			 major(file.st_dev), minor(file.st_dev), (uintmax_t)file.st_ino, name);
		synthesize_maps_from(line, (uint32_t)cell->pid, clock_ns(CLOCK_MONOTONIC),
				     (struct sink){ feed_embedder, embedder });
	}
}

TEST(the_files_of_many_containers_are_held_while_they_are_mapped_or_sampled)
{
	struct pmc_record_task end = { .header = { PMC_RECORD_EXIT, sizeof(end), 0,
						   PMC_TASK_LAST } };
	struct pmc_record_sample sample = sample_at(0, 0x1000);
	uint64_t now;
	struct embedder embedder;
	struct rlimit limit;
	struct cell cell;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = 1024;
	if (!cell_open(&cell) || limit.rlim_max < 2 * limit.rlim_cur ||
	    setrlimit(RLIMIT_NOFILE, &limit)) {
		cell_close(&cell);
		skip_test("it takes chroot, and 2,048 descriptors");
	}
	begin_embedding(&embedder);
	map_programs(&embedder, &cell, 1024);
	now = clock_ns(CLOCK_MONOTONIC);
	for (int i = 0; i < 3; i++)
		end_interval(&embedder, now += 60 * NSEC_PER_SEC);
	ck_assert_uint_eq(capture.nr_held, 1024);

	end.pid = end.tid = sample.pid = (uint32_t)cell.pid;
	end.time = sample.time = now;
	feed_embedder(&sample.header, 0, &embedder);
	feed_embedder(&end.header, 0, &embedder);
	end_interval(&embedder, now + 60 * NSEC_PER_SEC);
	ck_assert_uint_eq(capture.nr_held, 1);
	ck_assert_int_ge(dso_capture_file(&capture, 2).fd, 0);
	ck_assert_uint_eq(embedder.maps->dsos.numbers.n, NR_FIXED_DSOS + 1);
	end_embedding(&embedder);
	cell_close(&cell);
}
