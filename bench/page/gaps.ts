import { sleep } from './library.js';
import type { Attempt } from './wall-time.js';

/** Lets the browser clear up after the benchmark's own inputs and checks. */
const REST_MS = 30;

/** The longest gap between the ticks of a message loop that runs beside the call. */
export async function longestGap({ run, isRight }: Attempt): Promise<number> {
  await sleep(REST_MS);
  const { port1, port2 } = new MessageChannel();
  let longest = 0;
  let last = performance.now();
  let onTick = () => {};
  port1.onmessage = () => {
    const now = performance.now();
    longest = Math.max(longest, now - last);
    last = now;
    port2.postMessage(null);
    onTick();
  };
  port2.postMessage(null);
  let output: unknown;
  try {
    output = await run();
    // The task in which the call settles ends only at the next tick.
    await new Promise<void>((resolve) => {
      onTick = resolve;
    });
  } finally {
    port1.close();
  }
  if (!isRight(output)) throw new Error('wrong output');
  return longest;
}
