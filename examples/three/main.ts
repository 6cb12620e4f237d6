import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { instancedArray, uniform, uv } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { sortInstances } from './sort-instances.ts';

const COUNT = 6000;
const SIZE = 0.09;

/** Three interlocked rings, so that no fixed order is right from every side. */
function makeRings() {
  const positions = new Float32Array(4 * COUNT);
  const colours = new Float32Array(4 * COUNT);
  const hues = ['#2dd4dc', '#ff5c8a', '#ffab40'].map((hex) => new THREE.Color(hex));
  const point = new THREE.Vector3();
  for (let i = 0; i < COUNT; i++) {
    const ring = Math.floor((3 * i) / COUNT);
    const along = 2 * Math.PI * Math.random();
    const onRing = [1.5 * Math.cos(along), 0.8 * Math.sin(along), 0];
    point.randomDirection();
    const shade = hues[ring].clone().multiplyScalar(0.55 + 0.45 * point.y);
    point.multiplyScalar(0.17).toArray(positions, 4 * i);
    for (let axis = 0; axis < 3; axis++) positions[4 * i + axis] += onRing[(axis + ring) % 3];
    positions[4 * i + 3] = 1;
    shade.toArray(colours, 4 * i);
  }
  return { positions, colours };
}

const LOST = 'The GPU was lost, so nothing is being sorted. Reload the page to start again.';
const say = (status: string) => document.querySelector('[role=status]')?.replaceChildren(status);

async function start(): Promise<string> {
  const adapter = await navigator.gpu?.requestAdapter();
  const canvas = document.querySelector('canvas');
  if (!adapter || !canvas) return 'This example needs WebGPU, which this browser does not offer.';

  const renderer = new THREE.WebGPURenderer({ canvas, alpha: false });

  const rings = makeRings();
  const positions = instancedArray(rings.positions, 'vec4');
  const colours = instancedArray(rings.colours, 'vec4');
  [positions.value.name, colours.value.name] = ['positions', 'colours'];
  const material = new THREE.SpriteNodeMaterial({ transparent: true, depthWrite: false });
  const particles = new THREE.Sprite(material);
  particles.count = COUNT;
  const scene = new THREE.Scene().add(particles);

  let isLost = false;
  const { instance, update } = await sortInstances(renderer, {
    object: particles,
    centreOf: (instance) => positions.element(instance).xyz,
    radius: SIZE / 2,
    onLost() {
      isLost = true;
      say(LOST);
    },
  });
  material.positionNode = positions.element(instance).xyz;
  material.colorNode = colours.element(instance).xyz.toVarying();
  material.opacityNode = uv().distance(0.5).lessThan(0.5).select(0.6, 0);
  material.scaleNode = uniform(SIZE);

  const camera = new THREE.PerspectiveCamera(45);
  camera.position.set(3, 2.2, 4.2);
  const controls = new OrbitControls(camera, canvas);
  controls.autoRotate = !matchMedia('(prefers-reduced-motion: reduce)').matches;
  const resize = () => {
    renderer.setPixelRatio(devicePixelRatio);
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.zoom = Math.min(camera.aspect, 1);
    camera.updateProjectionMatrix();
  };
  addEventListener('resize', resize);
  resize();

  renderer.setAnimationLoop(() => {
    if (isLost) return;
    controls.update();
    update(camera);
    renderer.render(scene, camera);
  });
  return isLost ? LOST : `Sorting up to ${COUNT} particles in every frame.`;
}

say(await start().catch(String));
