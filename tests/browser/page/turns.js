// Makes calls yield wherever they can, and watches them do it.

/**
 * Runs `action` under a clock that gains `tick` milliseconds at each reading, and counts the turns
 * that it gives the event loop. `onTurn` gets the number of each, as it begins.
 */
export async function countTurns(action, { tick = 10, onTurn } = {}) {
  const { MessageChannel: Real } = globalThis;
  let [time, turns] = [performance.now(), 0];
  // Batches that follow the calendar's clock would give each run another number of turns.
  const [{ now }, today] = [Date, Date.now()];
  Date.now = () => today;
  performance.now = () => {
    time += tick;
    return time;
  };
  globalThis.MessageChannel = function Counted() {
    onTurn?.(turns);
    turns += 1;
    return new Real();
  };
  try {
    await action();
    return turns;
  } finally {
    Date.now = now;
    delete performance.now;
    globalThis.MessageChannel = Real;
  }
}

/** The turns at which to try an abort. To try each would take quadratic time. */
export const someTurns = (random, turns) =>
  new Set([0, random.below(turns), random.below(turns), turns - 2, turns - 1]);

/** Runs `action`, and returns the instances that it made of any module. */
export async function watchInstances(action) {
  const { Instance: Real } = WebAssembly;
  const made = [];
  WebAssembly.Instance = new Proxy(Real, {
    construct: (_, args) => made[made.push(new Real(...args)) - 1],
  });
  try {
    await action();
    return made;
  } finally {
    WebAssembly.Instance = Real;
  }
}
