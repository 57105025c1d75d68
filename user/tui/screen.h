/* SPDX-License-Identifier: GPL-2.0-only */
/* The live view on a terminal: its keys, and drawing through ncurses. */
#ifndef PMCREAD_TUI_SCREEN_H
#define PMCREAD_TUI_SCREEN_H

#include "frame.h"

struct screen;

/* A view that is not the list of VMs. The screen has the keys to quit and for help. */
struct panel {
	void (*compose)(struct frame *frame, void *data);
	void (*press)(int key, void *data);
	void *data;
};

/* Returns NULL, and says why, if there can be none. */
struct screen *screen_open(const struct model *model, const struct vm_filter *filter,
			   bool unfolded);
struct screen *screen_open_panel(struct panel panel);
/* Gives the terminal back as it was. */
void screen_close(struct screen *screen);

/* After an interval has closed. */
void screen_update(struct screen *screen);
/* After a SIGWINCH, which the caller keeps from ncurses. */
void screen_resize(struct screen *screen);
/* After input or a signal. Returns false if the user has quit. */
bool screen_take_keys(struct screen *screen);

#endif /* PMCREAD_TUI_SCREEN_H */
