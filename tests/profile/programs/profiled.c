/* Does what its first argument names, so that a profile's figures are known beforehand. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size;
static char out[1 << 16], in[1 << 16];
static const char* detail = "";

static int is(const char* text, const char* word) { return strcmp(text, word) == 0; }

static void ring(void) {
  for (int turn = 0; turn < 3; ++turn) {
    MPI_Request request;
    MPI_Irecv(in, 100, MPI_BYTE, (rank + size - 1) % size, 0, WORLD, &request);
    MPI_Send(out, 25, MPI_INT, (rank + 1) % size, 0, WORLD); /* site: ring */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(WORLD); /* site: first barrier */
  MPI_Barrier(WORLD); /* site: second barrier */
}

/* With 3 ranks. In the communicator their order is reversed. */
static void kinds(void) {
  MPI_Comm comm, line, half, inter;
  MPI_Request request;
  MPI_Datatype type;
  MPI_Win win;
  void* base;
  MPI_Comm_split(WORLD, 0, -rank, &comm);
  MPI_Comm_set_name(comm, detail);

  MPI_Type_vector(3, 1, 2, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  if (rank == 0) MPI_Send_init(out, 2, type, 0, 0, comm, &request);
  if (rank == 1) MPI_Send_init(out, 2, type, MPI_PROC_NULL, 0, comm, &request);
  if (rank == 2) MPI_Recv_init(in, 2, type, 2, 0, comm, &request);
  MPI_Type_free(&type);
  for (int turn = 0; turn < 5; ++turn) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);

  MPI_Win_allocate(4096, 1, MPI_INFO_NULL, comm, &base, &win);
  MPI_Win_fence(0, win);
  if (rank == 1) MPI_Put(out, 1000, MPI_BYTE, 0, 0, 1000, MPI_BYTE, win);
  if (rank == 1) MPI_Get(in, 2000, MPI_BYTE, 2, 0, 2000, MPI_BYTE, win);
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);

  const MPI_Count counts[] = {1, 2, 4};
  const MPI_Aint places[] = {0, 8, 16};
  MPI_Scatterv_c(out, rank == 2 ? counts : NULL, places, rank == 2 ? MPI_BYTE : MPI_DATATYPE_NULL,
                 in, counts[2 - rank], MPI_BYTE, 0, comm);
  MPI_Alltoall(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, in, 10000, MPI_BYTE, comm);
  MPI_Allreduce(MPI_IN_PLACE, in, 4, MPI_INT, MPI_MAX, comm);

  MPI_Cart_create(WORLD, 1, &size, (int[]){0}, 0, &line);
  MPI_Ineighbor_allgather(out, 300, MPI_BYTE, in, 300, MPI_BYTE, line, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  MPI_Comm_split(WORLD, rank == 0, 0, &half);
  MPI_Intercomm_create(half, 0, WORLD, rank == 0, 0, &inter);
  MPI_Gather(out, 7, MPI_BYTE, in, 7, MPI_BYTE, rank == 0 ? MPI_ROOT : 0, inter);

  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  if (MPI_Send(out, 1, MPI_BYTE, 3, 0, comm) == MPI_SUCCESS) exit(1);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&half);
  MPI_Comm_free(&line);
  MPI_Comm_free(&comm);
}

/* With 3 ranks. Rank 0 waits, in the way that `detail` names, for a prompt rank 1 and a late 2. */
static void late(void) {
  MPI_Request requests[2];
  int index;
  MPI_Barrier(WORLD);
  if (rank == 2) usleep(500000);
  if (is(detail, "allreduce")) {
    MPI_Allreduce(MPI_IN_PLACE, in, 1, MPI_INT, MPI_MAX, WORLD);
  } else if (rank > 0) {
    MPI_Send(out, 1, MPI_BYTE, 0, 0, WORLD);
  } else if (is(detail, "wildcard")) {
    MPI_Recv(in, 1, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 1, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, requests);
    MPI_Waitany(1, requests, &index, MPI_STATUS_IGNORE);
  } else {
    MPI_Irecv(in, 1, MPI_BYTE, 1, 0, WORLD, &requests[0]);
    MPI_Recv_init(in + 1, 1, MPI_BYTE, 2, 0, WORLD, &requests[1]);
    MPI_Start(&requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[1]);
  }
}

static void* swap(void* tag) {
  int sent = 0, received;
  for (int turn = 0; turn < 50; ++turn) {
    MPI_Sendrecv(&sent, 1, MPI_INT, 1 - rank, *(int*)tag, &received, 1, MPI_INT, 1 - rank,
                 *(int*)tag, WORLD, MPI_STATUS_IGNORE);
  }
  return NULL;
}

static void threads(void) {
  int tags[] = {0, 1, 2};
  pthread_t ids[3];
  for (int wave = 0; wave < 4; ++wave) {
    for (int thread = 0; thread < 3; ++thread)
      pthread_create(&ids[thread], NULL, swap, &tags[thread]);
    for (int thread = 0; thread < 3; ++thread) pthread_join(ids[thread], NULL);
  }
}

static void paused(void) {
  MPI_Request request;
  MPI_Pcontrol(0);
  ring();
  MPI_Bcast_init(in, 9, MPI_BYTE, 0, WORLD, MPI_INFO_NULL, &request);
  MPI_Pcontrol(1);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

static int barrier_within(MPI_Comm comm, int key, void* value, void* state) {
  (void)comm, (void)key, (void)value, (void)state;
  usleep(1000);
  return MPI_Barrier(WORLD);
}

static void nested(void) {
  int key, flag;
  MPI_Comm comm;
  MPI_Comm_dup(WORLD, &comm);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, barrier_within, &key, NULL);
  MPI_Comm_set_attr(comm, key, NULL);
  MPI_Comm_free(&comm);
  MPI_Comm_free_keyval(&key);
  for (int turn = 0; turn < 20000; ++turn) MPI_Iprobe(0, 0, WORLD, &flag, MPI_STATUS_IGNORE);
}

/* Rank 0 ends the job once it knows that rank 1 is within a call. */
static void dies(void) {
  ring();
  if (rank == 1)
    MPI_Sendrecv(out, 1, MPI_BYTE, 0, 1, in, 1, MPI_BYTE, 0, 1, WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(in, 1, MPI_BYTE, 1, 1, WORLD, MPI_STATUS_IGNORE);
  if (is(detail, "abort")) MPI_Abort(WORLD, 3);
  raise(SIGKILL);
}

static void spawns(char* program) {
  MPI_Comm other;
  MPI_Comm_get_parent(&other);
  if (other == MPI_COMM_NULL) {
    MPI_Comm_spawn(program, (char*[]){"spawns", NULL}, 2, MPI_INFO_NULL, 0, WORLD, &other,
                   MPI_ERRCODES_IGNORE);
  } else {
    ring();
  }
  MPI_Comm_disconnect(&other);
}

int main(int argc, char** argv) {
  int provided;
  const char* what = argv[1];
  if (argc > 2) detail = argv[2];
  MPI_Init_thread(NULL, NULL, is(what, "threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  if (is(what, "ring")) ring();
  if (is(what, "kinds")) kinds();
  if (is(what, "late")) late();
  if (is(what, "threads")) threads();
  if (is(what, "paused")) paused();
  if (is(what, "nested")) nested();
  if (is(what, "dies")) dies();
  if (is(what, "spawns")) spawns(argv[0]);
  return MPI_Finalize();
}
