// Tests of "Check this device". They run on Race's pages, which have some of the kernels already.

import assert from 'node:assert/strict';
import * as wgsort from 'wgsort';
import { ON_HARDWARE } from '../support/chromium.js';
import {
  assertFitsPhone,
  goTo,
  PHONE,
  press,
  readClipboard,
  tableRows,
  withWorkerSource,
} from './site.js';

const NOT_CALLS = ['createSorter', 'NO_INDEX', 'SortError'];

async function copiedReport(page) {
  await press(page, 'Copy report');
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  return readClipboard(page);
}

/** Runs in the worker, before its own code: it makes only these calls, and the page waits on. */
function runOnly(wanted) {
  addEventListener('message', ({ data }) => {
    data.calls = wanted;
    data.sizes.length = 1;
  });
}

/** Runs in the worker: after one good call, a readback comes out wrong, and then one fails. */
function spoilReadbacks() {
  const post = postMessage;
  const { getMappedRange } = GPUBuffer.prototype;
  let outcomes = 0;
  self.postMessage = (news) => {
    if (news.outcome) outcomes++;
    post(news);
  };
  GPUBuffer.prototype.getMappedRange = function (...args) {
    if (outcomes === 2) throw new Error('<b>planted</b>');
    const range = getMappedRange.apply(this, args);
    if (outcomes === 1) new Uint32Array(range)[3] = 999_999;
    return range;
  };
}

export const CHECK_WITH_GPU = {
  async 'the check compares every call at several sizes, reports, and sends nothing'(page) {
    const requests = [];
    page
      .context()
      .on('request', (request) => requests.push(`${request.method()} ${request.url()}`));
    await page.setViewportSize(PHONE);
    await press(page, 'Check this device');
    const report = await copiedReport(page);
    await assertFitsPhone(page);
    for (const request of requests)
      assert.match(request, /^GET [^?]*\/assets\/[\w-]+\.(js|woff2)$/);

    const [[, ...sizes], ...rows] = await tableRows(page, '#check');
    assert.ok(sizes.length >= 3);
    const calls = Object.keys(wgsort).filter((name) => !NOT_CALLS.includes(name));
    for (const call of [...calls, 'a job that culls']) {
      assert.deepEqual(
        rows.find(([name]) => name === call),
        [call, ...sizes.map(() => 'same')],
      );
      assert.match(
        report,
        RegExp(`^${call}( +same \\([\\d.]+ (µs|ms|s)\\)){${sizes.length}}$`, 'm'),
      );
    }
    const total = rows.length * sizes.length;
    const lines = report.split('\n');
    assert.ok(lines.includes(`${total} of ${total} results were the same on the GPU and the CPU.`));
    assert.ok(lines.includes(`Browser: ${await page.evaluate(() => navigator.userAgent)}`));
    assert.ok(lines.includes(`Adapter: ${await page.textContent('#adapter')}`));
    assert.match(
      report,
      ON_HARDWARE ? /^Ranking: (arrival|ballots|masks)$/m : /^Ranking: ballots$/m,
    );
    assert.match(report, /^Compile times: [1-9]\d* kernels in [\d.]+ m?s/m);
    for (const kernel of ['radix/scatter', 'radix/visible', 'sample/finish', 'chunks/minima']) {
      assert.match(report, RegExp(`^${kernel}: [\\d.]+ m?s`, 'm'));
    }
  },

  async 'it holds the race and the first page up, and when stopped reports the wrong results and failures so far'(
    page,
  ) {
    const faults = `(${runOnly})(['sort', 'argsort', 'sortWithIndices']); (${spoilReadbacks})();`;
    await withWorkerSource(
      page,
      (source) => faults + source,
      async () => {
        await press(page, 'Check this device');
        await page.getByText('Checking 4 of').waitFor();
      },
    );
    await press(page, 'Start');
    assert.match(await page.textContent('#progress'), /^Paused until the check/);
    await press(page, 'Cancel');
    await goTo(page, 'wgsort');
    await page.getByText('Paused until the check').waitFor();
    await page.locator('#summary', { hasText: 'minutes' }).waitFor();
    await page.waitForTimeout(500);
    assert.deepEqual(await page.locator('.times dd').allTextContents(), ['…', '…', '…']);
    await goTo(page, 'Race');
    await press(page, 'Stop the check');
    const [, summary, wrong, failed] = (await copiedReport(page)).split('\n');
    assert.match(
      summary,
      /^1 of 3 results .* 1 differed\. 1 failed\. The check stopped at sortByKey/,
    );
    assert.match(
      wrong,
      /^argsort of 257 keys: result\[3\] is 999999 on the GPU and \d+ on the CPU$/,
    );
    assert.match(failed, /^sortWithIndices of 257 keys: .*<b>planted<\/b>/);
    assert.deepEqual(await page.locator('#check li').allTextContents(), [wrong, failed]);
  },
};

export const CHECK_WITHOUT_GPU = {
  async 'the check reports why there is nothing to check'(page) {
    await press(page, 'Check this device');
    assert.match(
      await copiedReport(page),
      /Nothing was checked\. .* offers no adapter.*\n\nBrowser: /,
    );
  },
};
