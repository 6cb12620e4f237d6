import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { launchChromium, openPage } from '../support/chromium.js';
import { serve } from '../support/server.js';

const EXAMPLES = fileURLToPath(new URL('../../examples/', import.meta.url));
const [RED, GREEN, BLUE] = [0, 1, 2];

/**
 * Runs in the page: three half-transparent squares on the z axis, one of each primary colour.
 * Returns the middle pixel of each frame, and the instance that a ray then hits.
 */
async function drawFrames() {
  const { THREE, sortInstances } = window.example;
  const renderer = await new THREE.WebGPURenderer().init();
  const target = new THREE.RenderTarget(1, 1);
  renderer.setRenderTarget(target);
  const material = new THREE.MeshBasicMaterial({
    transparent: true,
    opacity: 0.5,
    depthWrite: false,
  });
  const mesh = new THREE.InstancedMesh(new THREE.BoxGeometry(1, 1, 0.01), material, 3);
  const place = (at, x, z) => mesh.setMatrixAt(at, new THREE.Matrix4().setPosition(x, 0, z));
  for (const [at, z] of [0, 1, -1].entries()) {
    place(at, 0, z);
    mesh.setColorAt(at, new THREE.Color(0xff0000 >> (8 * at)));
  }
  mesh.instanceColor.setUsage(THREE.DynamicDrawUsage);
  const scene = new THREE.Scene().add(mesh);
  const camera = new THREE.PerspectiveCamera();
  camera.position.z = 5;

  const frames = {};
  let sorted;
  async function draw(name) {
    sorted?.update(camera);
    renderer.render(scene, camera);
    frames[name] = [...(await renderer.readRenderTargetPixelsAsync(target, 0, 0, 1, 1))];
  }
  await draw('unsorted');
  sorted = await sortInstances(renderer, { object: mesh, radius: 1, onLost() {} });
  await draw('front');
  camera.position.z = -5;
  camera.lookAt(0, 0, 0);
  await draw('behind');
  place(1, 0, -2);
  mesh.instanceMatrix.needsUpdate = true;
  await draw('moved');
  place(0, 50, 0);
  mesh.instanceMatrix.needsUpdate = true;
  await draw('culled');
  mesh.setColorAt(2, new THREE.Color('red'));
  await draw('recoloured');
  mesh.count = 2;
  await draw('fewer');
  const [hit] = new THREE.Raycaster(camera.position, new THREE.Vector3(0, 0, 1)).intersectObject(
    mesh,
  );
  return { frames, hit: hit.instanceId };
}

test('sortInstances draws an InstancedMesh back to front, as it and the camera change', async (t) => {
  const contents = `export * as THREE from 'three/webgpu'; export * from './three/sort-instances.ts';`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: EXAMPLES },
    bundle: true,
    globalName: 'example',
    write: false,
  });
  // WebGPU needs a secure origin, and any file gives one.
  const server = await serve({ '/': EXAMPLES });
  t.after(() => server.close());
  const browser = await launchChromium();
  t.after(() => browser.close());
  const { page, errors } = await openPage(browser, `${server.url}/example.css`);
  await page.addScriptTag({ content: outputFiles[0].text });
  const { frames, hit } = await page.evaluate(drawFrames);

  const painted = {
    unsorted: [RED, GREEN, BLUE],
    front: [BLUE, RED, GREEN],
    behind: [GREEN, RED, BLUE],
    moved: [RED, BLUE, GREEN],
    culled: [BLUE, GREEN],
    recoloured: [RED, GREEN],
    fewer: [GREEN],
  };
  for (const [name, layers] of Object.entries(painted)) {
    const blend = (c) => layers.reduce((under, layer) => (under + (layer === c ? 255 : 0)) / 2, 0);
    const isRight = [RED, GREEN, BLUE].every((c) => Math.abs(frames[name][c] - blend(c)) < 2);
    assert.ok(isRight, `${name} is ${frames[name]}`);
  }
  assert.equal(hit, 1);
  assert.deepEqual(errors, []);
});
