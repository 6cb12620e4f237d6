// Drives the benchmark's page.

import { join } from 'node:path';
import { type Browser, firefox, type Page } from 'playwright-core';
import { findOnPath } from '../../scripts/shell.js';
import { launchChromium } from '../../tests/support/chromium.js';
import { ISOLATED, serve } from '../../tests/support/server.js';
import { type Measure, median, type Result } from '../measure.js';
import type { Bench } from '../page/main.js';

declare const bench: Bench;

const NEW_PAGES = 5;
const RESTARTS = 2;

export interface Settings {
  /** The staged benchmark. */
  folder: string;
  firefox: boolean;
  software: boolean;
  smoke: boolean;
}

function launch(settings: Settings, serverPort: number): Promise<Browser> {
  if (!settings.firefox) {
    const adapter = settings.software ? 'software' : 'hardware';
    // Without this flag, timestamps are rounded to 0.1 ms.
    return launchChromium({ adapter, args: ['--enable-webgpu-developer-features'] });
  }
  const executablePath = findOnPath('firefox');
  if (!executablePath) throw new Error('firefox is not on PATH');
  const firefoxUserPrefs = {
    'dom.webgpu.enabled': true,
    'gfx.webgpu.ignore-blocklist': true,
    // Firefox's own downloads would disturb the timing, so they end at our server.
    'network.proxy.type': 1,
    'network.proxy.ssl': '127.0.0.1',
    'network.proxy.ssl_port': serverPort,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
  };
  return firefox.launch({ channel: 'moz-firefox', executablePath, firefoxUserPrefs });
}

export async function openBench(settings: Settings) {
  const { folder, smoke } = settings;
  const mounts = { '/': join(folder, 'page'), '/wgsort/': join(folder, 'wgsort') };
  const server = await serve(mounts, ISOLATED);

  async function newPage(browser: Browser): Promise<Page> {
    const page = await browser.newPage();
    await page.goto(server.url);
    return page;
  }

  async function start() {
    const browser = await launch(settings, Number(new URL(server.url).port));
    const page = await newPage(browser);
    const adapter = await page.evaluate(() => bench.adapter());
    adapter.software ||= settings.software;
    if (!adapter.software) await page.evaluate(() => bench.startHeater());
    return { browser, page, adapter };
  }

  let session = await start();
  let mishaps = 0;
  const patienceMs = session.adapter.software ? 600_000 : 30_000;

  /** A hang, a crash or a lost device spoils the browser, so the next step gets a new one. */
  async function guarded(step: () => Promise<Result>, patience = patienceMs): Promise<Result> {
    if (mishaps > RESTARTS) return { error: `not tried, after ${mishaps} hangs or crashes` };
    const timer = setTimeout(() => void session.browser.close(), patience);
    const result = await step().catch((error: Error) => ({ error: error.message }));
    clearTimeout(timer);
    if (result.error === undefined) return result;
    const reason = result.error.replace(/^page.evaluate: |Error: |\n +at .*/g, '').slice(0, 300);
    const closed = !session.browser.isConnected();
    if (closed || /\blost\b|crashed|instance/i.test(reason)) {
      await session.browser.close();
      if (++mishaps <= RESTARTS) session = await start();
    }
    return { error: closed ? `no answer within ${patience / 1000} s` : reason };
  }

  const measureIn = (page: Page, measure: Measure) =>
    page.evaluate((args) => bench.measure(...args), [measure, smoke] as [Measure, boolean]);

  async function inNewPages(measure: Measure): Promise<Result> {
    const times: number[] = [];
    while (times.length < (smoke ? 1 : NEW_PAGES)) {
      const page = await newPage(session.browser);
      times.push((await measureIn(page, measure)).value ?? Number.NaN);
      await page.context().close();
    }
    return { value: median(times), also: { slowest: Math.max(...times) } };
  }

  return {
    adapter: session.adapter,
    browser: `${settings.firefox ? 'Firefox' : 'Chromium'} ${session.browser.version()}`,
    async compileJobs(jobs: Measure<'job'>[]) {
      await guarded(async () => {
        await session.page.evaluate((measures) => bench.compileJobs(measures), jobs);
        return {};
      }, 4 * patienceMs);
    },
    measure: (measure: Measure) =>
      guarded(() =>
        measure.by === 'first result' ? inNewPages(measure) : measureIn(session.page, measure),
      ),
    async close() {
      await session.browser.close();
      server.close();
    },
  };
}
