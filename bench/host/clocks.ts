// An NVIDIA card's name and clock, from nvidia-smi.

import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { outputOf } from '../../scripts/shell.js';

const query = (fields: string) => [
  `--query-gpu=${fields}`,
  '--format=csv,noheader,nounits',
  '--id=0',
];

export function nvidiaCard() {
  const printed = outputOf('nvidia-smi', ...query('name,driver_version,clocks.max.sm'));
  const [name, driver, maxMHz] = printed.split(', ');
  return name && driver ? { name, driver, maxMHz: Number(maxMHz) } : undefined;
}

export function logClock() {
  const log: [time: number, megahertz: number][] = [];
  const child = spawn('nvidia-smi', [...query('timestamp,clocks.sm'), '-lms', '100']);
  process.on('exit', () => child.kill());
  createInterface({ input: child.stdout }).on('line', (line) => {
    const [time = '', megahertz] = line.split(', ');
    log.push([new Date(time).getTime(), Number(megahertz)]);
  });
  return {
    /** The last reading up to `time`. */
    at: (time: number) => log.findLast(([taken]) => taken <= time)?.[1],
    stop: () => child.kill(),
  };
}
