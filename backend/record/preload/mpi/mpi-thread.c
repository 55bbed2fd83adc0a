#include "mpi-thread.h"

#include "../counting/map.h"

#include <sys/syscall.h>
#include <unistd.h>

static SondeMpiThread *get(const SondeThread *thread) {
  return thread->instruments[SONDE_INSTRUMENT_MPI];
}

static SondeMpiThread *make(SondeThread *thread) {
  if (!get(thread))
    thread->instruments[SONDE_INSTRUMENT_MPI] = sonde_map_pages(sizeof(SondeMpiThread));
  return get(thread);
}

SondeMpiThread *sonde_mpi_thread_make(void) {
  SondeMpiThread *self = sonde_thread ? make(sonde_thread) : NULL;
  if (self && !self->open_call) {
    SondeChannel *channel = sonde_process.channel;
    uint32_t index = channel->n_open_calls++;
    self->open_call =
        index < SONDE_MOST_OPEN_CALLS ? &channel->open_calls[index] : &self->unread_open_call;
    self->open_call->thread = sonde_thread->serial;
    sonde_mpi_bypass_install(&self->bypass);
  }
  return self;
}

static void free_room(SondeMpiThread *self) {
  if (self->room)
    syscall(SYS_munmap, self->room, self->room_words * sizeof *self->room);
  self->room = NULL;
  self->room_words = 0;
}

uint64_t *sonde_mpi_thread_get_room(size_t n_words) {
  SondeMpiThread *self = sonde_mpi_thread_get();
  if (self && self->room_words < n_words) {
    free_room(self);
    self->room = sonde_map_pages(2 * n_words * sizeof *self->room);
    self->room_words = self->room ? 2 * n_words : 0;
  }
  return self ? self->room : NULL;
}

static void prepare_thread(SondeThread *thread) {
  bool serves_mpi = sonde_is_inside_mpi(__builtin_frame_address(0));
  if (serves_mpi ? make(thread) : get(thread))
    get(thread)->serves_mpi = serves_mpi;
}

static void begin_thread(SondeThread *thread) {
  SondeMpiThread *self = get(thread);
  sonde_mpi_bypass_install(NULL);
  if (self && self->open_call) {
    bool serves_mpi = self->serves_mpi;
    memset(self, 0, sizeof *self);
    self->serves_mpi = serves_mpi;
  }
}

static void note_sample(SondeThread *thread, const SondeTimeSample *sample) {
  SondeMpiThread *self = get(thread);
  if (!self || !self->bypass.n_sites || thread->is_measuring)
    return;
  // A wrapped call has its time from the clock.
  SondeTimeSample bypassed = *sample;
  if (self->open_call->start_ns)
    bypassed.n_frames = 0;
  uint64_t ns;
  const SondeMpiSite *site = sonde_mpi_bypass_note_sample(&self->bypass, &bypassed, &ns);
  if (site)
    sonde_stay_add_sampled(&self->stay, sample->time_ns - ns, sample->time_ns, &site->awaited);
}

static void end_thread(SondeThread *thread) {
  sonde_mpi_bypass_install(NULL);
  if (get(thread) && get(thread)->open_call) {
    sonde_mpi_bypass_settle(&get(thread)->bypass);
    get(thread)->open_call->start_ns = 0;
    free_room(get(thread));
  }
}

static void forget_code(SondeThread *thread) {
  if (get(thread))
    sonde_mpi_bypass_close(&get(thread)->bypass);
}

const SondeInstrument sonde_mpi_instrument = {.prepare_thread = prepare_thread,
                                              .begin_thread = begin_thread,
                                              .note_sample = note_sample,
                                              .end_thread = end_thread,
                                              .forget_code = forget_code};
