// Sonde's example: a small galaxy, in which every star pulls on every other.
//
// It is slower than it need be, and the manual's tutorial tunes it.
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { N_STARS = 3000, N_THREADS = 2, N_STEPS = 60, STEPS_PER_REPORT = 20 };
enum { HELPER_SHARE = N_STARS / 8 };
static const double time_step = 0.001, softening = 0.01;

typedef struct {
  double x, y, z;
} Vector;

typedef struct {
  Vector position;
  double mass;
} Star;

static Star stars[N_STARS];
static Vector velocities[N_STARS];
static pthread_barrier_t step_begun, forces_done;

static inline Vector difference(Vector a, Vector b) {
  return (Vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline double length_squared(Vector v) {
  return v.x * v.x + v.y * v.y + v.z * v.z;
}

static inline void add_scaled(Vector *sum, Vector v, double factor) {
  sum->x += factor * v.x;
  sum->y += factor * v.y;
  sum->z += factor * v.z;
}

static inline Vector pull_on(const Star *star) {
  Vector pull = {0, 0, 0};
  for (int other = 0; other < N_STARS; other++) {
    Vector towards = difference(stars[other].position, star->position);
    double distance = sqrt(length_squared(towards) + softening);
    add_scaled(&pull, towards, stars[other].mass / (distance * distance * distance));
  }
  return pull;
}

__attribute__((noinline)) static void accelerate(int first, int end) {
  for (int i = first; i < end; i++)
    add_scaled(&velocities[i], pull_on(&stars[i]), time_step);
}

__attribute__((noinline)) static double measure_energy(void) {
  double energy = 0;
  for (int i = 0; i < N_STARS; i++) {
    energy += stars[i].mass * length_squared(velocities[i]) / 2;
    for (int other = 0; other < i; other++) {
      Vector between = difference(stars[other].position, stars[i].position);
      energy -= stars[i].mass * stars[other].mass / sqrt(length_squared(between) + softening);
    }
  }
  return energy;
}

static void *help(void *unused) {
  for (;;) {
    pthread_barrier_wait(&step_begun);
    accelerate(0, HELPER_SHARE);
    pthread_barrier_wait(&forces_done);
  }
  return unused;
}

__attribute__((noinline)) static void advance(void) {
  pthread_barrier_wait(&step_begun);
  accelerate(HELPER_SHARE, N_STARS);
  pthread_barrier_wait(&forces_done);
  for (int i = 0; i < N_STARS; i++)
    add_scaled(&stars[i].position, velocities[i], time_step);
}

static void place_stars(void) {
  for (int i = 0; i < N_STARS; i++) {
    double radius = sqrt(drand48()), angle = 2 * M_PI * drand48();
    stars[i].position = (Vector){radius * cos(angle), radius * sin(angle), drand48() / 20};
    velocities[i] = (Vector){-radius * sin(angle), radius * cos(angle), 0};
    stars[i].mass = 1.0 / N_STARS;
  }
}

int main(void) {
  place_stars();
  pthread_barrier_init(&step_begun, NULL, N_THREADS);
  pthread_barrier_init(&forces_done, NULL, N_THREADS);
  pthread_t helper;
  if (pthread_create(&helper, NULL, help, NULL) != 0)
    return EXIT_FAILURE;

  for (int step = 1; step <= N_STEPS; step++) {
    advance();
    if (step % STEPS_PER_REPORT == 0)
      printf("step %3d: energy %.6f\n", step, measure_energy());
  }
  return EXIT_SUCCESS;
}
