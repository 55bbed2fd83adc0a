#include "groups.h"

#include "../../../tally.h"
#include "../counting/map.h"
#include "../counting/spin-lock.h"

enum { MOST_KNOWN_PEERS = 1 << 20 };

static atomic_bool lock; // Never held across a call into MPI.
static SondeMap groups = {sizeof(SondeMpiGroup) / sizeof(uint64_t)}, peers = {1};
static _Atomic uint32_t last_serial;

static uint32_t translate(int (*get_group)(SondeMpiHandle, SondeMpiHandle *), SondeMpiHandle handle,
                          int rank) {
  SondeMpiHandle from = 0, to = 0;
  int has_world = false, result = -1;
  if (sonde_mpi.initialized(&has_world) != 0 || !has_world || get_group(handle, &from) != 0)
    return 0;
  if (sonde_mpi.comm_group(sonde_mpi.abi.world, &to) == 0) {
    sonde_mpi.group_translate_ranks(from, 1, &rank, to, &result);
    sonde_mpi.group_free(&to);
  }
  sonde_mpi.group_free(&from);
  return result < 0 ? 0 : result + 1;
}

uint32_t sonde_mpi_find_peer(const SondeMpiGroup *group, int rank) {
  if (rank < 0 || !group->serial)
    return 0;
  if (group->id == SONDE_WORLD_GROUP)
    return rank + 1;
  uint64_t key = (uint64_t)group->serial << 32 | rank;
  sonde_lock(&lock);
  uint64_t *known = sonde_map_find(&peers, key), peer = known ? *known : 0;
  sonde_unlock(&lock);
  if (known)
    return peer;
  peer = translate(group->is_window  ? sonde_mpi.win_get_group
                   : group->is_inter ? sonde_mpi.comm_remote_group
                                     : sonde_mpi.comm_group,
                   group->handle, rank);
  sonde_lock(&lock);
  if (peers.count > MOST_KNOWN_PEERS)
    sonde_map_clear(&peers);
  if ((known = sonde_map_add(&peers, key)))
    *known = peer;
  sonde_unlock(&lock);
  return peer;
}

static SondeMpiGroup look_up(SondeMpiHandle handle) {
  sonde_lock(&lock);
  const SondeMpiGroup *known = sonde_map_find(&groups, handle);
  SondeMpiGroup group = known ? *known : (SondeMpiGroup){0};
  sonde_unlock(&lock);
  return group;
}

static SondeMpiGroup keep(SondeMpiGroup group) {
  group.serial = ++last_serial;
  sonde_lock(&lock);
  SondeMpiGroup *place = sonde_map_add(&groups, group.handle);
  if (place)
    *place = group;
  sonde_unlock(&lock);
  return group;
}

// Children of one call differ in their first ranks. `descent` tells it from other calls.
static SondeMpiGroup add_comm(SondeMpiHandle comm, uint64_t descent) {
  SondeMpiGroup group = {comm, SONDE_WORLD_GROUP};
  int is_inter = false;
  sonde_mpi.comm_test_inter(comm, &is_inter);
  sonde_mpi.comm_rank(comm, &group.rank);
  sonde_mpi.comm_size(comm, &group.n_peers);
  if (comm != sonde_mpi.abi.world)
    group.id = descent + sonde_mix(translate(sonde_mpi.comm_group, comm, 0), group.n_peers);
  if ((group.is_inter = is_inter)) {
    sonde_mpi.comm_remote_size(comm, &group.n_peers);
    group.id += sonde_mix(translate(sonde_mpi.comm_remote_group, comm, 0), group.n_peers);
  }
  return keep(group);
}

SondeMpiGroup sonde_mpi_get_comm(SondeMpiHandle comm) {
  SondeMpiGroup group = look_up(comm);
  return group.serial ? group : add_comm(comm, 0);
}

SondeMpiGroup sonde_mpi_get_window(SondeMpiHandle window) {
  SondeMpiGroup group = look_up(window);
  return group.serial
             ? group
             : keep((SondeMpiGroup){window,
                                    sonde_mix(translate(sonde_mpi.win_get_group, window, 0), 0),
                                    .is_window = true});
}

SondeMpiGroup sonde_mpi_recall_comm(SondeMpiHandle comm, uint32_t serial) {
  SondeMpiGroup group = look_up(comm);
  return group.serial == serial ? group : (SondeMpiGroup){0};
}

void sonde_mpi_count_collectives(SondeMpiGroup *group, uint32_t count) {
  sonde_lock(&lock);
  SondeMpiGroup *known = sonde_map_find(&groups, group->handle);
  group->n_collectives = known ? (known->n_collectives += count) : 0;
  sonde_unlock(&lock);
}

void sonde_mpi_add_child(const SondeMpiGroup *parent, SondeMpiHandle child) {
  sonde_lock(&lock);
  SondeMpiGroup *known = sonde_map_find(&groups, parent->handle);
  uint64_t number = known ? ++known->n_children : 0;
  sonde_unlock(&lock);
  if (child != sonde_mpi.abi.comm_null)
    add_comm(child, sonde_mix(parent->id, number));
}

void sonde_mpi_forget_group(SondeMpiHandle handle) {
  sonde_lock(&lock);
  SondeMpiGroup *known = sonde_map_find(&groups, handle);
  if (known)
    sonde_map_remove(&groups, known);
  sonde_unlock(&lock);
}

int sonde_mpi_count_neighbours(const SondeMpiGroup *group) {
  int kind = 0, count = 0;
  sonde_mpi.topo_test(group->handle, &kind);
  if (kind == sonde_mpi.abi.cartesian)
    sonde_mpi.cartdim_get(group->handle, &count);
  else if (kind == sonde_mpi.abi.graph)
    sonde_mpi.graph_neighbors_count(group->handle, group->rank, &count);
  else
    sonde_mpi.dist_graph_neighbors_count(group->handle, &(int){0}, &count, &(int){0});
  return kind == sonde_mpi.abi.cartesian ? 2 * count : count;
}
