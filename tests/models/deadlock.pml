/*
 * The proof of a deadlock: src/diagnose/stall/proof.h and src/world/witness.cpp.
 *
 * Two ranks each take any few steps, and may end. With STORES a step stores to the other's memory or
 * waits for such a store. Without, it sends over a slow network or waits for a message, and rank 1
 * has a service thread, which replies to the messages that it takes. mpirun tries the proof at any
 * moment, and must be right if it succeeds; or once nothing else can happen, and must then succeed.
 *
 * Each of these breaks it: ONE_SNAPSHOT, OVERLAPPING, NO_COUNTS, NO_MARKS, NO_SECOND_LOOK,
 * NO_SERVICE, ENDS_EARLY.
 */
#ifndef STEPS
#define STEPS 2
#endif
#define SERVICE 2
#define rank_of(thread) (thread > 0)

mtype = { RUNS, AWAITS_MESSAGE, AWAITS_STORE, ENDED };
mtype state[3] = { RUNS, RUNS, AWAITS_MESSAGE };

/* By the receiver. */
byte on_wire[2], arrived[2], unmatched[2];
bool stored[2];
/* By rank. `moved` stands for the marks: it says that they are not those of the last answer. */
byte sent[2], received[2], asked[2], answered[2];
bool moved[2];
/* By thread. `got_on` is a stall that has ended, which only that thread knows so far. */
byte heard[3], looked[3];
bool got_on[3];

/* The latest answers. */
byte told_sent[2], told_received[2];
bool told_end[2], differs;

#define is_met(t) (state[t] == AWAITS_MESSAGE && unmatched[t] > 0 || state[t] == AWAITS_STORE && stored[t])
#define is_stuck(r) (state[r] == ENDED || state[r] != RUNS && !is_met(r) && on_wire[r] + arrived[r] == 0)
#define is_deadlock (is_stuck(0) && is_stuck(1) && (state[1] == ENDED || state[SERVICE] != RUNS))

inline send(r) { d_step { sent[r]++; on_wire[1 - r]++ } }

inline answer(r) {
  differs = differs || told_sent[r] != sent[r] || told_received[r] != received[r];
#ifndef NO_MARKS
  differs = differs || moved[r];
#endif
  moved[r] = false;
  told_sent[r] = sent[r];
  told_received[r] = received[r];
  answered[r] = asked[r]
}

/* Witness::tick. After it the thread looks at its condition and polls, before it ticks again. */
inline tick(t) {
  d_step {
    if
    :: got_on[t] -> got_on[t] = false; moved[rank_of(t)] = true; heard[t] = 0; looked[t] = 0
    :: else
    fi;
#ifdef NO_SECOND_LOOK
    heard[t] = asked[rank_of(t)];
#endif
    if
    :: heard[t] != asked[rank_of(t)] -> heard[t] = asked[rank_of(t)]
    :: else -> looked[t] = heard[t]
    fi;
#if defined(NO_SERVICE) || defined(STORES)
    looked[SERVICE] = asked[1];
#endif
    if
    :: t == 0 && looked[0] == asked[0] && answered[0] != asked[0] -> answer(0)
    :: t != 0 && looked[1] == asked[1] && looked[SERVICE] == asked[1] && answered[1] != asked[1] &&
       state[1] != RUNS && state[1] != ENDED -> answer(1)
    :: else
    fi
  }
}

#define has_news(t) (arrived[rank_of(t)] > 0 || looked[t] != asked[rank_of(t)] || got_on[t])

active [2] proctype rank() {
  byte steps;
  bool has_timed_out; /* once is enough, and lets the model come to rest */
  do
  :: steps < STEPS ->
     if
#ifdef STORES
     :: d_step { steps++; stored[1 - _pid] = true }
     :: d_step { steps++; state[_pid] = AWAITS_STORE };
#else
     :: atomic { steps++; send(_pid) }
     :: d_step { steps++; state[_pid] = AWAITS_MESSAGE };
#endif
        do
        :: d_step {
             is_met(_pid);
             if :: state[_pid] == AWAITS_STORE -> stored[_pid] = false :: else -> unmatched[_pid]-- fi;
             state[_pid] = RUNS; moved[_pid] = true; heard[_pid] = 0; looked[_pid] = 0
           };
           break
        :: else ->
           if
           :: d_step { arrived[_pid] > 0; arrived[_pid]--; received[_pid]++; unmatched[_pid]++; got_on[_pid] = true }
           :: else -> tick(_pid);
end:          if
              :: has_news(_pid) || is_met(_pid)
#ifdef STORES
              :: d_step { !has_timed_out; has_timed_out = true }
#endif
              fi
           fi
        od
     fi
  :: atomic {
#ifndef ENDS_EARLY
       on_wire[1 - _pid] == 0 &&
#endif
       (_pid == 0 || state[SERVICE] != RUNS) -> state[_pid] = ENDED; steps = 0
     };
     break
  od
}

#ifndef STORES
active proctype service() {
end:
  do
  :: d_step {
       state[1] != ENDED && arrived[1] > 0;
       arrived[1]--; received[1]++; got_on[SERVICE] = true; state[SERVICE] = RUNS
     };
     atomic { send(1); state[SERVICE] = AWAITS_MESSAGE }
  :: atomic { state[1] != ENDED && arrived[1] == 0 && has_news(SERVICE) -> tick(SERVICE) }
  od
}

active proctype network() {
end:
  do
  :: d_step { on_wire[0] > 0; on_wire[0]--; arrived[0]++ }
  :: d_step { on_wire[1] > 0; on_wire[1]--; arrived[1]++ }
  od
}
#endif

inline collect(r) {
  d_step {
    answered[r] == asked[r] || state[r] == ENDED;
    differs = differs || told_end[r] != (state[r] == ENDED);
    told_end[r] = state[r] == ENDED
  }
}

inline survey() { d_step { asked[0]++; asked[1]++ }; collect(0); collect(1) }

#ifdef NO_COUNTS
#define is_balanced true
#else
#define is_balanced (told_end[0] || told_end[1] || told_sent[0] == told_received[1] && told_sent[1] == told_received[0])
#endif

inline prove() {
#if defined(OVERLAPPING)
  asked[0]++; collect(0); differs = false; asked[0]++; collect(0); first = differs;
  asked[1]++; collect(1); differs = first; asked[1]++; collect(1);
#elif defined(ONE_SNAPSHOT)
  survey(); differs = false;
#else
  survey(); differs = false; survey();
#endif
  is_proved = !differs && is_balanced
}

active proctype mpirun() {
  bool is_proved, first;
  if
  :: prove(); assert(!is_proved || is_deadlock)
  :: skip; timeout; prove(); assert(is_proved)
  fi
}
