// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "frame.h"
#include "screen.h"
#include "util/text.h"

#ifdef HAVE_NCURSES
#include <curses.h>
#include <langinfo.h>
#include <locale.h>

#define ESCAPE 27
#define DELETE 127
#define ESCAPE_DELAY_MS 50

struct screen {
	SCREEN *terminal;
	const struct model *model;
	const struct vm_filter *filter;
	struct vm_list list;
	struct panel panel; /* in place of those three, unless it is all NULL */
	struct frame frame;
};

static void measure(struct screen *screen)
{
	screen->frame.width = (size_t)MAX(COLS, 0);
	screen->frame.height = (size_t)MAX(LINES, 0);
	if (screen->model)
		screen->list.height = frame_room(&screen->frame, screen->model);
}

static void draw(struct screen *screen)
{
	static const attr_t looks[] = {
		[LOOK_PLAIN] = A_NORMAL,
		[LOOK_HEADER] = A_REVERSE,
		[LOOK_SELECTED] = A_BOLD | A_UNDERLINE,
		[LOOK_FAINT] = A_DIM,
	};
	struct frame *frame = &screen->frame;

	if (screen->model)
		frame_compose(frame, &screen->list);
	else
		screen->panel.compose(frame, screen->panel.data);
	erase();
	for (int y = 0; y < (int)frame->height; y++) {
		if (!frame->lines[y].text)
			continue;
		mvaddstr(y, 0, frame->lines[y].text);
		mvchgat(y, 0, -1, looks[frame->lines[y].look], 0, NULL);
	}
	refresh();
	frame_free(frame);
}

static struct screen *open_like(const struct screen *pattern)
{
	struct screen *screen;
	SCREEN *terminal;

	setlocale(LC_CTYPE, "");
	terminal = newterm(NULL, stdout, stdin);
	if (!terminal || !tigetstr("cup")) {
		if (terminal) {
			endwin();
			delscreen(terminal);
		}
		notice("printing plain lines, since TERM names no terminal that can show the live view");
		return NULL;
	}
	/* One write a frame: ncurses flushes at each move of the cursor until it has been left once. */
	endwin();
	refresh();
	typeahead(-1);
	cbreak();
	noecho();
	nodelay(stdscr, TRUE);
	keypad(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);

	screen = xcalloc(1, sizeof(*screen));
	*screen = *pattern;
	screen->terminal = terminal;
	screen->frame.unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");
	measure(screen);
	draw(screen);
	return screen;
}

struct screen *screen_open(const struct model *model, const struct vm_filter *filter, bool unfolded)
{
	return open_like(
		&(struct screen){ .model = model, .filter = filter, .list.unfolded = unfolded });
}

struct screen *screen_open_panel(struct panel panel)
{
	return open_like(&(struct screen){ .panel = panel });
}

void screen_close(struct screen *screen)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen->terminal);
	vm_list_free(&screen->list);
	free(screen);
}

void screen_update(struct screen *screen)
{
	if (screen->model)
		vm_list_update(&screen->list, screen->model, screen->filter);
	draw(screen);
}

void screen_resize(struct screen *screen)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || resizeterm(size.ws_row, size.ws_col) == ERR)
		return;
	measure(screen);
	if (screen->list.updates)
		vm_list_arrange(&screen->list);
	draw(screen);
}

/* A character of several bytes comes byte by byte, and goes as one. */
static void type(struct screen *screen, int key)
{
	char *pattern = screen->list.pattern;
	size_t len = strlen(pattern);

	if (key == '\n' || key == KEY_ENTER || key == ESCAPE) {
		screen->frame.typing = false;
		len = key == ESCAPE ? 0 : len;
	} else if (key == KEY_BACKSPACE || key == DELETE || key == '\b') {
		while (len && (pattern[--len] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key <= UINT8_MAX && len + 1 < PATTERN_SIZE) {
		pattern[len++] = (char)key;
	}
	pattern[len] = '\0';
}

/* In lines; 0 if it is not such a key. */
static long distance_of(const struct vm_list *list, int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_PPAGE:
		return -(long)list->height;
	case KEY_NPAGE:
		return (long)list->height;
	case KEY_HOME:
		return -(long)list->nr_lines;
	case KEY_END:
		return (long)list->nr_lines;
	default:
		return 0;
	}
}

static void obey(struct screen *screen, int key)
{
	struct vm_list *list = &screen->list;
	size_t n = list->columns.n;

	if (distance_of(list, key))
		vm_list_move(list, distance_of(list, key));
	else if (key == '\n' || key == KEY_ENTER || key == ' ')
		vm_list_toggle(list);
	else if (key == KEY_LEFT || key == '<' || key == ',')
		list->sorted_by = (list->sorted_by + n - 1) % n;
	else if (key == KEY_RIGHT || key == '>' || key == '.')
		list->sorted_by = (list->sorted_by + 1) % n;
	else if (key == 'r' || key == 'R')
		list->reversed = !list->reversed;
	else if (key == 'e')
		screen->frame.explaining = list->nr_lines && list->lines[list->selected].row->vm;
	else if (key == '/')
		screen->frame.typing = true;
	else if (key == ESCAPE)
		*list->pattern = '\0';
	else if (key == '?' || key == 'h' || key == KEY_F(1))
		screen->frame.help = true;
}

bool screen_take_keys(struct screen *screen)
{
	int key;

	while ((key = getch()) != ERR) {
		if (key == KEY_RESIZE)
			measure(screen);
		else if (screen->frame.typing)
			type(screen, key);
		else if (screen->frame.help || screen->frame.explaining)
			screen->frame.help = screen->frame.explaining = false;
		else if (key == 'q' || key == 'Q')
			return false;
		else if (!screen->model && key == '?')
			screen->frame.help = true;
		else if (!screen->model)
			screen->panel.press(key, screen->panel.data);
		else if (screen->list.updates)
			obey(screen, key);
		if (screen->list.updates)
			vm_list_arrange(&screen->list);
	}
	draw(screen);
	return true;
}

#else

struct screen *screen_open(const struct model *model, const struct vm_filter *filter, bool unfolded)
{
	notice("printing plain lines, since this pmcread was built without the live view; install libncurses-dev (apt) or ncurses-devel (dnf), and build it again");
	return NULL;
}

struct screen *screen_open_panel(struct panel panel)
{
	return screen_open(NULL, NULL, false);
}

void screen_close(struct screen *screen)
{
}

void screen_update(struct screen *screen)
{
}

void screen_resize(struct screen *screen)
{
}

bool screen_take_keys(struct screen *screen)
{
	return false;
}

#endif /* HAVE_NCURSES */
