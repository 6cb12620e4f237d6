// Drives the benchmark's page.

import fs from 'node:fs';
import { join } from 'node:path';
import { findOnPath } from '../../scripts/shell.js';
import { launchChromium } from '../../tests/support/chromium.js';
import { ISOLATED, serve } from '../../tests/support/server.js';
import { isIn, longestTask, type Measure, median, type Result } from '../measure.js';
import type { Bench } from '../page/main.js';
import type { Case, Outcome } from '../sweep/case.js';
import { withoutDriverCaches } from './caches.js';
import { PATIENCE_MS } from './sweep.js';

const NEW_PAGES = 5;
/** A table takes far longer to make and check than to sort, and a slow call varies less. */
const TABLE_PAGES = { count: 3, slowMs: 500 };
const RESTARTS = 2;

export interface Settings {
  /** The staged benchmark. */
  folder: string;
  firefox: boolean;
  software: boolean;
  smoke: boolean;
}

/** What the benchmark needs of Playwright and of Puppeteer. */
interface Browser {
  newPage(): Promise<Page>;
  version(): string | Promise<string>;
  close(): Promise<void>;
}

interface Page {
  goto(url: string): Promise<unknown>;
  evaluate(script: string): Promise<unknown>;
  close(): Promise<void>;
}

/** Calls the page's `bench[name]`. */
function ask<Name extends keyof Bench>(page: Page, name: Name, ...args: Parameters<Bench[Name]>) {
  const answer = page.evaluate(`bench.${name}(...${JSON.stringify(args)})`);
  return answer as Promise<Awaited<ReturnType<Bench[Name]>>>;
}

/** Playwright cannot drive a stock Firefox. Puppeteer is not staged, so this needs the checkout. */
async function launchFirefox(serverPort: number): Promise<Browser> {
  const executablePath = findOnPath('firefox');
  if (!executablePath) throw new Error('firefox is not on PATH');
  const extraPrefsFirefox = {
    'dom.webgpu.enabled': true,
    'gfx.webgpu.ignore-blocklist': true,
    // Firefox's own downloads would disturb the timing, so they end at our server.
    'network.proxy.type': 1,
    'network.proxy.ssl': '127.0.0.1',
    'network.proxy.ssl_port': serverPort,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
  };
  const { launch } = await import('puppeteer-core');
  return launch({ browser: 'firefox', executablePath, extraPrefsFirefox, protocolTimeout: 0 });
}

function launch({ firefox, software }: Settings, serverPort: number): Promise<Browser> {
  if (firefox) return launchFirefox(serverPort);
  // Without this flag, timestamps are rounded to 0.1 ms.
  const args = ['--enable-webgpu-developer-features'];
  return launchChromium({ adapter: software ? 'software' : 'hardware', args });
}

export async function openBench(settings: Settings) {
  const { folder, smoke } = settings;
  // DuckDB-Wasm is too large to stage, so it is there only while the folder is in the checkout.
  const duckdb = join(folder, '../../node_modules/@duckdb/duckdb-wasm/dist');
  const mounts = {
    '/': join(folder, 'page'),
    '/wgsort/': join(folder, 'wgsort'),
    '/duckdb/': duckdb,
  };
  const server = await serve(mounts, ISOLATED);

  async function newPage(browser: Browser): Promise<Page> {
    const page = await browser.newPage();
    await page.goto(server.url);
    return page;
  }

  const newBrowser = () => launch(settings, Number(new URL(server.url).port));

  async function start() {
    const browser = await newBrowser();
    const page = await newPage(browser);
    const adapter = await ask(page, 'adapter');
    adapter.software ||= settings.software;
    if (!adapter.software) await ask(page, 'startHeater');
    return { browser, page, adapter };
  }

  let running = await start();
  let mishaps = 0;
  const patienceMs = running.adapter.software ? 600_000 : 30_000;

  /** A hang, a crash or a lost device spoils the browser, so the next step gets a new one. */
  async function guarded(step: () => Promise<Result>, patience = patienceMs): Promise<Result> {
    if (mishaps > RESTARTS) return { error: `not tried, after ${mishaps} hangs or crashes` };
    let hung = false;
    const timer = setTimeout(() => {
      hung = true;
      void running.browser.close();
    }, patience);
    const result = await step().catch((error: Error) => ({ error: error.message }));
    clearTimeout(timer);
    if (result.error === undefined) return result;
    const reason = result.error.replace(/^page.evaluate: |\bError: |\n +at .*/g, '').slice(0, 300);
    if (hung || /\blost\b|crashed|closed|instance/i.test(reason)) {
      await running.browser.close();
      if (++mishaps <= RESTARTS) running = await start();
    }
    return { error: hung ? `no answer within ${patience / 1000} s` : reason };
  }

  const measureIn = (page: Page, measure: Measure) => ask(page, 'measure', measure, smoke);

  async function inNewPages(measure: Measure): Promise<number[]> {
    const times: number[] = [];
    const { count, slowMs } = measure.data ? TABLE_PAGES : { count: NEW_PAGES, slowMs: Infinity };
    while (times.length < (smoke || (times[0] ?? 0) > slowMs ? 1 : count)) {
      const page = await newPage(running.browser);
      times.push((await measureIn(page, measure)).value ?? Number.NaN);
      await page.close();
    }
    return times;
  }

  /**
   * Each launch has an empty profile, and so no cache of the browser's own. The browser before it
   * ends first, heater and all, so these measures must come last.
   */
  async function inNewBrowser(measure: Measure): Promise<Result> {
    await running.browser.close();
    const browser = await withoutDriverCaches(newBrowser);
    running = { ...running, browser };
    running.page = await newPage(browser);
    return measureIn(running.page, measure);
  }

  async function take(measure: Measure): Promise<Result> {
    if (isIn('newBrowser', measure)) return inNewBrowser(measure);
    if (measure.by === 'tasks of a first call') return longestTask(await inNewPages(measure));
    if (measure.by !== 'first result' && !measure.first) return measureIn(running.page, measure);
    const times = await inNewPages(measure);
    return { value: median(times), also: { slowest: Math.max(...times) } };
  }

  return {
    adapter: running.adapter,
    hasDuckDb: fs.existsSync(duckdb),
    browser: `${settings.firefox ? 'Firefox' : 'Chromium'} ${(await running.browser.version()).split('/').at(-1)}`,
    async compileJobs(jobs: Measure<'job'>[]) {
      await guarded(async () => {
        await ask(running.page, 'compileJobs', jobs);
        return {};
      }, 4 * patienceMs);
    },
    measure: (measure: Measure) => guarded(() => take(measure)),
    /** Contenders that take turns, and stand or fall together. */
    async measureRound(calls: Measure[]): Promise<Result[]> {
      let results: Result[] = [];
      const failure = await guarded(async () => {
        results = await ask(running.page, 'measureRound', calls, smoke);
        return {};
      }, calls.length * patienceMs);
      return calls.map((_, at) => results[at] ?? failure);
    },
    sweepCases: () => ask(running.page, 'sweepCases'),
    /** The sweep looks for cases that hang, so it gets a new browser after any number of them. */
    async sweepCase(one: Case, seed: number): Promise<Outcome> {
      mishaps = 0;
      return {
        ...one,
        ...(await guarded(() => ask(running.page, 'sweepCase', one, seed), PATIENCE_MS)),
      };
    },
    async close() {
      await running.browser.close();
      server.close();
    },
  };
}
