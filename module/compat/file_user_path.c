// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>

void *const probe = file_user_path;
