export const PAUSED = 'Paused until the check of this device ends.';

const events = new EventTarget();

/** Race's check goes on out of sight, and would spoil the times that another view takes. */
export const deviceCheck = {
  isRunning: false,

  setRunning(isRunning: boolean): void {
    this.isRunning = isRunning;
    if (!isRunning) events.dispatchEvent(new Event('end'));
  },

  /** Resolves once no check runs, and rejects if `signal` aborts first. */
  async ended(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (!this.isRunning) return;
    await new Promise((resolve, reject) => {
      events.addEventListener('end', resolve, { once: true, signal });
      signal.addEventListener('abort', () => reject(signal.reason));
    });
  },
};
