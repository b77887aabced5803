// SPDX-License-Identifier: GPL-2.0-only
/* spinctl as the engine's host: its memory and its machine.  process.c has the rest. */
#include <sys/mman.h>
#include <sys/utsname.h>

#include "core/base/facts.h"
#include "core/host.h"
#include "userctl/machine/sysfs.h"
#include "userctl/machine/topology.h"

void *sm_host_alloc_pages(size_t bytes, int node)
{
	const struct topology *topo = topology_get();
	hwloc_obj_t home = hwloc_get_numanode_obj_by_os_index(topo->hwloc, node);
	bool choose = topo->nr_nodes > 1 && home;
	int flags = MAP_PRIVATE | (choose ? 0 : MAP_POPULATE);
	void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return NULL;
	/* If this is refused the pages land elsewhere, which the result reports. */
	if (choose)
		hwloc_set_area_membind(topo->hwloc, pages, bytes, home->nodeset, HWLOC_MEMBIND_BIND,
				       HWLOC_MEMBIND_BYNODESET);
	return memset(pages, 0, bytes);
}

void sm_host_free_pages(void *pages, size_t bytes)
{
	if (pages)
		munmap(pages, bytes);
}

int sm_host_node_of(void *address)
{
	const struct topology *topo = topology_get();
	hwloc_bitmap_t nodes;
	int node = -1;

	if (topo->nr_nodes == 1)
		return hwloc_bitmap_first(hwloc_topology_get_topology_nodeset(topo->hwloc));
	nodes = hwloc_bitmap_alloc();
	if (nodes &&
	    !hwloc_get_area_memlocation(topo->hwloc, address, 1, nodes, HWLOC_MEMBIND_BYNODESET))
		node = hwloc_bitmap_first(nodes);
	hwloc_bitmap_free(nodes);
	return node;
}

int sm_host_cpu_node(int cpu)
{
	const struct cpu *found = topology_cpu(topology_get(), cpu);

	return found ? found->node : 0;
}

bool sm_host_has_node(int node)
{
	return hwloc_get_numanode_obj_by_os_index(topology_get()->hwloc, node);
}

void sm_host_describe(struct sm_facts *machine, int cpu)
{
	struct sysfs_line governor = sysfs_read(SYSFS_CPU "/cpu%d/cpufreq/scaling_governor", cpu);
	struct utsname name;

	if (!uname(&name))
		sm_facts_add(machine, "kernel", "%s", name.release);
	sm_facts_add(machine, "cpus", "%d",
		     hwloc_get_nbobjs_by_type(topology_get()->hwloc, HWLOC_OBJ_PU));
	sm_facts_add(machine, "governor", "%s", *governor.s ? governor.s : "none");
}
