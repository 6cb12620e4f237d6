import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/shell.js';

/** Whether this run is on a real GPU, as opposed to Chromium's software adapter. */
export const ON_HARDWARE = process.env.WGSORT_GPU === 'hardware';

const ADAPTER_FLAGS = {
  // A WebGPU canvas needs all of these, or its device is lost at the first frame.
  software: [
    '--enable-unsafe-webgpu',
    '--use-webgpu-adapter=swiftshader',
    '--enable-features=Vulkan',
    '--use-vulkan=swiftshader',
    '--use-angle=swiftshader',
  ],
  hardware: [
    '--enable-unsafe-webgpu',
    '--enable-gpu',
    '--ignore-gpu-blocklist',
    '--enable-features=Vulkan',
    '--use-angle=vulkan',
    '--disable-vulkan-surface',
  ],
  // `navigator.gpu` exists, but gives no adapter.
  none: ['--disable-gpu', '--disable-features=WebGPUService'],
};

/**
 * Starts headless Chromium.
 * @param {{ adapter?: keyof typeof ADAPTER_FLAGS, args?: string[] }} [options]
 */
export function launchChromium({
  adapter = ON_HARDWARE ? 'hardware' : 'software',
  args = [],
} = {}) {
  const executablePath = findChromium();
  if (!executablePath) throw new Error('Chromium is not on PATH, and CHROME_BIN is not set');
  return chromium.launch({ executablePath, args: [...ADAPTER_FLAGS[adapter], ...args] });
}

/**
 * Opens a page, and collects its uncaught exceptions and console errors. WebGPU reports validation
 * errors that nobody caught as warnings, so those count too.
 * @param {import('playwright-core').Browser} browser
 * @param {string} url
 * @param {import('playwright-core').BrowserContextOptions} [options]
 */
export async function openPage(browser, url, options) {
  const page = await browser.newPage(options);
  /** @type {string[]} */
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
  page.on('console', (message) => {
    const fromWebGpu = message.type() === 'warning' && / - While |WGSL/.test(message.text());
    if (message.type() === 'error' || fromWebGpu) errors.push(message.text());
  });
  await page.goto(url);
  return { page, errors };
}
