// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "snapshot.h"
#include "util/util.h"

struct sheet *sheet_new(const struct event_list *events, size_t nr_rows)
{
	size_t n = nr_rows * PMC_NR_DOMAINS * events->n;
	struct sheet *sheet =
		xcalloc(1, sizeof(*sheet) + n * sizeof(*sheet->figures));

	atomic_init(&sheet->holders, 1);
	sheet->nr_rows = nr_rows;
	return sheet;
}

void sheet_release(struct sheet *sheet)
{
	if (!sheet || atomic_fetch_sub(&sheet->holders, 1) > 1)
		return;
	free(sheet->labels);
	free(sheet->llc_misses);
	free(sheet->vcpu_ids);
	free(sheet);
}

static uint64_t own_resident(void)
{
	size_t len;
	char *statm = read_file(AT_FDCWD, "/proc/self/statm", &len);
	const char *second = statm ? strchr(statm, ' ') : NULL;
	uint64_t pages = second ? strtoull(second, NULL, 10) : 0;

	free(statm);
	return pages ? pages * (uint64_t)sysconf(_SC_PAGESIZE) : NOT_KNOWN;
}

struct page *page_new(size_t room)
{
	struct page *page =
		xcalloc(1, sizeof(*page) + room * sizeof(struct sheet *));

	atomic_init(&page->holders, 1);
	page->realtime_ns = clock_ns(CLOCK_REALTIME);
	page->cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	page->resident = own_resident();
	return page;
}

void page_add(struct page *page, struct sheet *sheet)
{
	atomic_fetch_add(&sheet->holders, 1);
	page->sheets[page->nr_sheets++] = sheet;
}

struct page *page_hold(struct page *page)
{
	atomic_fetch_add(&page->holders, 1);
	return page;
}

void page_release(struct page *page)
{
	if (!page || atomic_fetch_sub(&page->holders, 1) > 1)
		return;
	for (size_t i = 0; i < page->nr_sheets; i++)
		sheet_release(page->sheets[i]);
	free(page);
}
