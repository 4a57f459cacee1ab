// Buffered sends use the nearest attached buffer, and flushing waits until they have left it.
// ranks: 1 2
#include "check.h"

enum { kBytes = 200000, kRoom = kBytes + MPI_BSEND_OVERHEAD };
static unsigned char out[kBytes], in[kBytes];
static char room[kRoom];
static int peer;
static MPI_Comm comm;
static MPI_Request flush, receive;

// Leaves one message in a buffer that has room for no second one.
static void fill_the_buffer(void) {
  fill_pattern(out, kBytes, 5);
  CHECK_EQ(MPI_Bsend(out, kBytes, MPI_BYTE, peer, 0, comm), MPI_SUCCESS);
  memset(out, 0, kBytes);
  CHECK_ERROR(MPI_Bsend(out, kBytes, MPI_BYTE, peer, 0, comm), MPI_ERR_BUFFER,
              "the message has 200000 bytes, but the attached buffer has");
}

static void start_receive(void) {
  MPI_Barrier(comm);
  memset(in, 0, kBytes);
  MPI_Irecv(in, kBytes, MPI_BYTE, peer, 0, comm, &receive);
}

static void finish_receive(void) {
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
  CHECK(has_pattern(in, kBytes, 5));
}

static void check_flush_waits(void) {
  int flag = -1;
  MPI_Test(&flush, &flag, MPI_STATUS_IGNORE);
  CHECK(!flag);
  start_receive();
  MPI_Wait(&flush, MPI_STATUS_IGNORE);
  finish_receive();
}

// `OWNER` is the owner's handle with its comma, or nothing for the process.
#define EXERCISE(attach, attach_c, flush_call, iflush, detach, detach_c)                 \
  do {                                                                                   \
    void* address = NULL;                                                                \
    int size = 0;                                                                        \
    MPI_Count size_c = 0;                                                                \
    attach(OWNER room, kRoom);                                                           \
    CHECK_ERROR(attach_c(OWNER room, kRoom), MPI_ERR_BUFFER, "attached already");        \
    fill_the_buffer(), start_receive(), flush_call, finish_receive();                    \
    fill_the_buffer(), iflush(OWNER& flush), check_flush_waits();                        \
    fill_the_buffer(), start_receive(), detach(OWNER& address, &size), finish_receive(); \
    CHECK(address == room && size == kRoom);                                             \
    attach_c(OWNER MPI_BUFFER_AUTOMATIC, 0);                                             \
    detach_c(OWNER& address, &size_c);                                                   \
    CHECK(address == MPI_BUFFER_AUTOMATIC);                                              \
  } while (0)

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Session session;
  MPI_Group group;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "buffered", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
  MPI_Group_free(&group);
  return_errors();
  peer = size_of(comm) - 1 - rank_in(comm);

#define OWNER
  EXERCISE(MPI_Buffer_attach, MPI_Buffer_attach_c, MPI_Buffer_flush(), MPI_Buffer_iflush,
           MPI_Buffer_detach, MPI_Buffer_detach_c);
#undef OWNER
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
#define OWNER session,
  EXERCISE(MPI_Session_attach_buffer, MPI_Session_attach_buffer_c,
           MPI_Session_flush_buffer(session), MPI_Session_iflush_buffer, MPI_Session_detach_buffer,
           MPI_Session_detach_buffer_c);
#undef OWNER
  MPI_Session_attach_buffer(session, MPI_BUFFER_AUTOMATIC, 0);
#define OWNER comm,
  EXERCISE(MPI_Comm_attach_buffer, MPI_Comm_attach_buffer_c, MPI_Comm_flush_buffer(comm),
           MPI_Comm_iflush_buffer, MPI_Comm_detach_buffer, MPI_Comm_detach_buffer_c);

  MPI_Comm_free(&comm);
  MPI_Session_finalize(&session);
  return MPI_Finalize();
}
