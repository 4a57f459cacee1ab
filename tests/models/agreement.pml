/* The agreement of src/world/recovery/agreement.h, with mpirun's Arbiter.
 *
 * A pass of the dissemination is modelled by what it guarantees: it can end only once all ranks have
 * entered it. Any rank may die at any point. Once one has, any other may hear of that and vote, or
 * get through first. All that decide must decide alike, and all that live must decide.
 *
 * ONE_PASS, which ends after the first pass, and ALWAYS_WAIT, with which the arbiter waits for all
 * ballots, break it. */

#define RANKS 3
#define ALL ((1 << RANKS) - 1)
#define UNDECIDED 255

byte in_first, in_second, dead; /* sets of ranks */
byte voted, flags;              /* the arbiter's: who has, and whose flags it holds */
byte decision = UNDECIDED;
byte outcome = UNDECIDED; /* of the first rank to return */

inline try_close() {
  if
  :: decision == UNDECIDED && voted != 0 && (voted | dead) == ALL -> decision = flags
  :: else
  fi
}

inline vote(is_everyones) {
  voted = voted | me;
  flags = flags | (is_everyones -> ALL : me);
#ifndef ALWAYS_WAIT
  if
  :: is_everyones && decision == UNDECIDED -> decision = flags
  :: else
  fi;
#endif
  try_close()
}

inline finish(value) {
  assert(outcome == UNDECIDED || outcome == value);
  assert(value & me);
  outcome = value
}

/* A death is possible, but must not be what saves a rank from waiting for ever. */
active [RANKS] proctype rank() {
  byte me = 1 << _pid;
  byte last_step;
  select(last_step : 0 .. 4);

  if
  :: last_step == 0 -> goto dies
  :: last_step != 0 -> in_first = in_first | me
  :: atomic { last_step != 0 && dead != 0 -> vote(false) }; goto awaits
  fi;
  if
  :: last_step == 1 -> goto dies
  :: last_step != 1 && in_first == ALL -> in_second = in_second | me
  :: atomic { last_step != 1 && dead != 0 -> vote(false) }; goto awaits
  fi;
  if
  :: last_step == 2 -> goto dies
#ifdef ONE_PASS
  :: atomic { last_step != 2 -> finish(ALL) }; goto done
#else
  :: atomic { last_step != 2 && in_second == ALL -> finish(ALL) }; goto done
  :: atomic { last_step != 2 && dead != 0 -> vote(true) }
#endif
  fi;
awaits:
  if
  :: last_step < 4 -> goto dies
  :: atomic { last_step == 4 && decision != UNDECIDED -> finish(decision) }
  fi;
done:
  if
  :: last_step < 4 -> goto dies
  :: else -> goto survives
  fi;
dies:
  atomic { dead = dead | me; try_close() };
survives:
  skip
}
