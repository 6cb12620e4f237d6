import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gateReadbacks, whileInFlight } from './gpu-spy.js';
import {
  bannerText,
  choose,
  dropFile,
  inTurn,
  leaveAndReturn,
  PHONE,
  press,
  radio,
  readPixels,
  SMALL,
  settled,
  useSite,
} from './site.js';

const visit = useSite();
const brightness = ([red, green, blue]) => Math.floor((77 * red + 150 * green + 29 * blue) / 256);

function linesOf({ width, height, at }, along) {
  const [lines, length] = along === 'Rows' ? [height, width] : [width, height];
  return Array.from({ length: lines }, (_, line) =>
    Array.from({ length }, (_, i) => (along === 'Rows' ? at(i, line) : at(line, i))),
  );
}

function sortDarkRuns(line, threshold, sign) {
  const result = [];
  let run = [];
  for (const pixel of [...line, undefined]) {
    if (pixel && brightness(pixel) < threshold) {
      run.push(pixel);
      continue;
    }
    result.push(...run.sort((a, b) => sign * (brightness(a) - brightness(b))), pixel);
    run = [];
  }
  return result.slice(0, -1);
}

async function assertSorted(page, along, threshold, sign) {
  const original = linesOf(await readPixels(page, '#original'), along);
  const sorted = linesOf(await readPixels(page, '#sorted'), along);
  assert.ok(`${sorted}` !== `${original}`);
  for (const [i, line] of original.entries()) {
    assert.equal(`${sorted[i]}`, `${sortDarkRuns(line, threshold, sign)}`, `${along} ${i}`);
  }
}

async function savedPng(page) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Save')]);
  return Buffer.concat(await (await download.createReadStream()).toArray());
}

const sizeOf = (png) => [png.readUInt32BE(16), png.readUInt32BE(20)];

async function openNoise(page, width, height) {
  const bytes = await page.evaluate(
    async ([width, height]) => {
      const image = new ImageData(width, height);
      image.data.set(
        image.data.map((_, i) => (i % 4 === 3 ? 255 : Math.imul(i * i, 0x9e3779b1) >>> 24)),
      );
      const canvas = new OffscreenCanvas(width, height);
      canvas.getContext('2d').putImageData(image, 0, 0);
      return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer()).toBase64();
    },
    [width, height],
  );
  const png = Buffer.from(bytes, 'base64');
  await page.setInputFiles('[type=file]', {
    name: 'noise.png',
    mimeType: 'image/png',
    buffer: png,
  });
  await settled(page);
  return png;
}

async function sortsOn(side, page) {
  const png = await openNoise(page, 41, 23);
  assert.deepEqual((await readPixels(page, '#original')).data, (await readPixels(page, png)).data);
  assert.ok(await page.isHidden('#sizes'));
  await assertSorted(page, 'Columns', await page.getByLabel('threshold').inputValue(), -1);

  await page.getByLabel('threshold').fill('70');
  await choose(page, 'Rows', 'Descending', side);
  await assertSorted(page, 'Rows', 70, -1);
  const darkRuns = linesOf(await readPixels(page, '#original'), 'Rows').flatMap(
    (line) =>
      line
        .map((pixel) => (brightness(pixel) < 70 ? 'x' : ' '))
        .join('')
        .match(/x+/g) ?? [],
  );
  assert.equal(
    await page.textContent('#work'),
    `${darkRuns.join('').length} pixels in ${darkRuns.length} dark runs`,
  );
  await choose(page, 'Whole lines');
  await assertSorted(page, 'Rows', 256, -1);
  await choose(page, 'Columns', 'Ascending');
  await assertSorted(page, 'Columns', 256, 1);
  assert.match(await page.textContent('#took'), new RegExp(`on the ${side}`));
}

const WITH_GPU = {
  async 'pixels are sorted in lines and in runs'(page) {
    await settled(page);
    await sortsOn('GPU', page);
  },

  async 'Save during a sort writes the picture that is being made'(page) {
    const previous = await readPixels(page, '#sorted');
    let png;
    await whileInFlight(
      page,
      () => radio(page, 'Descending').check(),
      async () => {
        assert.equal(await page.textContent('#work'), 'Sorting…');
        png = await savedPng(page);
      },
    );
    await settled(page);
    const { data } = await readPixels(page, png);
    assert.ok(!data.equals(previous.data));
    assert.ok(data.equals((await readPixels(page, '#sorted')).data));
  },
};

const WITHOUT_GPU = {
  async 'pixels are sorted in lines and in runs'(page) {
    await settled(page);
    await sortsOn('CPU', page);
  },

  async 'the picture and its settings outlast a visit to another view'(page) {
    await leaveAndReturn(page);
    assert.match(await page.textContent('#work'), /^943 pixels in 41 columns/);
    await assertSorted(page, 'Columns', 256, 1);
  },

  async 'a picture that is shown smaller is saved whole, and the page says so'(page) {
    const png = await openNoise(page, 3000, 20);
    assert.match(await page.textContent('#sizes'), /at 2,400\s×\s16\. .* full 3,000\s×\s20/);
    const saved = await readPixels(page, await savedPng(page));
    assert.deepEqual([saved.width, saved.height], [3000, 20]);
    const column = linesOf(await readPixels(page, png), 'Columns').at(-1);
    assert.deepEqual(linesOf(saved, 'Columns').at(-1), sortDarkRuns(column, 256, 1));
  },

  async 'a picture too large for some browsers is saved at the size that the page names'(page) {
    await openNoise(page, 20_480, 10);
    assert.match(await page.textContent('#sizes'), /from 20,480\s×\s10 to 16,384\s×\s8/);
    assert.deepEqual(sizeOf(await savedPng(page)), [16_384, 8]);
  },

  async 'a file that is no picture is named on the screen, until one opens'(page) {
    await page.setViewportSize(PHONE);
    await page.locator('#save').scrollIntoViewIfNeeded();
    await dropFile(page, '<b>notes.txt', 'not a picture');
    assert.match(await bannerText(page), /^Could not decode <b>notes\.txt/);
    await openNoise(page, 1, 1);
    assert.equal(await page.textContent('#work'), '1 pixel in 1 column');
  },
};

test('Pixels on the GPU', (t) =>
  visit('#pixels', { init: gateReadbacks, viewport: SMALL }, inTurn(t, WITH_GPU)));
test('Pixels on the CPU', (t) => visit('#pixels', { gpu: false }, inTurn(t, WITHOUT_GPU)));
