// SPDX-License-Identifier: GPL-2.0-only
/* A session's life, from the opening of the device to its last close. */
#include <linux/cred.h>
#include <linux/memcontrol.h>
#include <linux/slab.h>

#include "module/core/alloc.h"
#include "module/inspect/inspect.h"
#include "engine.h"
#include "session.h"
#include "stream.h"

struct pmc_ksession *pmc_session_create(void)
{
	struct pmc_ksession *session = kvmalloc(sizeof(*session), PMC_GFP);

	if (!session)
		return NULL;
	mutex_init(&session->lock);
	xa_init_flags(&session->guests, XA_FLAGS_ACCOUNT);
	session->cred = get_current_cred();
	session->memcg = get_mem_cgroup_from_mm(current->mm);
	return session;
}

/*
 * The file is being released. Commands and mappings hold the file, so none of either is
 * left. Hooks reach a session through the CPUs' plans and the engine's list; the stop takes
 * it out of both, and waits for those that had found it. From then on only we can reach it.
 */
void pmc_session_destroy(struct pmc_ksession *session)
{
	mutex_lock(&session->lock);
	if (session->running)
		pmc_session_stop(session);
	mutex_unlock(&session->lock);

	pmc_stream_free(session->stream);
	pmc_targets_destroy(session->config.targets);
	mem_cgroup_put(session->memcg);
	put_cred(session->cred);
	mutex_destroy(&session->lock);
	kvfree(session);
}

/* Starts counting as session->config says, and narrows that to what is granted. */
int pmc_session_start(struct pmc_ksession *session, struct pmc_error *err)
{
	int ret;

	lockdep_assert_held(&session->lock);

	session->pid = task_tgid_nr(current);
	get_task_comm(session->comm, current);
	ret = pmc_engine_join(session, err);
	if (ret)
		return ret;
	session->running = true;

	/* Pairs with the acquire in pmc_session_stream(). */
	smp_store_release(&session->started, true);
	return 0;
}

void pmc_session_stop(struct pmc_ksession *session)
{
	lockdep_assert_held(&session->lock);

	WRITE_ONCE(session->stopping, true);
	session->stop_time = pmc_engine_leave(session);
	session->running = false;
	pmc_inspect_end_all(session);
}
