// Fetches Mesa's compiler for Mali GPUs. Debian builds it only for Arm, so it runs under QEMU, with
// a shim in place of the hardware.

import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findOnPath, outputOf, run, stop } from './shell.js';
import { BARE, CACHE, fromApt } from './toolchain.js';

/** The second has a Mesa that reports spills. */
const RELEASES = ['trixie', 'trixie-backports'];
const PACKAGES = ['mesa-vulkan-drivers', 'mesa-drm-shim'];
const MALI_G610 = 'a867';

/**
 * Unpacks the packages into a folder, and leaves the system's own as they are.
 * @param {string} root
 */
async function unpackMesa(root) {
  const mirrors = outputOf('apt-get', 'indextargets', '--format', '$(REPO_URI)', 'Label: Debian');
  if (!mirrors) stop("Mesa's Mali compiler comes from Debian, and apt knows no mirror of it");
  const work = `${root}.partial`;
  for (const folder of ['lists/partial', 'archives/partial', 'none']) {
    mkdirSync(join(work, folder), { recursive: true });
  }
  const sources = RELEASES.map((release) => `deb ${mirrors.split('\n')[0]} ${release} main\n`);
  writeFileSync(join(work, 'sources.list'), sources.join(''));
  writeFileSync(join(work, 'status'), '');
  const settings = [
    `Dir::State=${work}`,
    `Dir::State::status=${work}/status`,
    `Dir::Cache=${work}`,
    `Dir::Etc::sourcelist=${work}/sources.list`,
    `Dir::Etc::sourceparts=${work}/none`,
    'APT::Architecture=arm64',
    'APT::Architectures=arm64',
  ];
  const apt = ['apt-get', '-qq', ...settings.map((setting) => `-o${setting}`)];
  await run([...apt, 'update']);
  await run([...apt, 'install', '--download-only', BARE, `-t${RELEASES[1]}`, ...PACKAGES]);
  for (const name of readdirSync(join(work, 'archives')).filter((it) => it.endsWith('.deb'))) {
    await run(['dpkg', '-x', join(work, 'archives', name), join(work, 'root')]);
  }
  renameSync(join(work, 'root'), root);
  rmSync(work, { recursive: true });
}

/** The commands that build a Vulkan program, and that run it as on a Mali-G610. */
export async function maliTools() {
  const [gcc, qemu] = ['aarch64-linux-gnu-gcc', 'qemu-aarch64'];
  if (!findOnPath(gcc)) await fromApt(BARE, 'gcc-aarch64-linux-gnu', 'libc6-dev-arm64-cross');
  if (!findOnPath(qemu)) await fromApt(BARE, 'qemu-user');
  if (!existsSync('/usr/include/vulkan')) await fromApt(BARE, 'libvulkan-dev');
  const root = join(CACHE, 'mali');
  if (!existsSync(root)) await unpackMesa(root);
  const libraries = join(root, 'usr/lib/aarch64-linux-gnu');
  const variables = [
    `LD_PRELOAD=${libraries}/libpanfrost_noop_drm_shim.so`,
    `VK_DRIVER_FILES=${root}/usr/share/vulkan/icd.d/panfrost_icd.json`,
    `PAN_GPU_ID=${MALI_G610}`,
    'MESA_SHADER_CACHE_DISABLE=true',
  ];
  return {
    build: [gcc, '-Wl,--no-as-needed,--allow-shlib-undefined', join(libraries, 'libvulkan.so.1')],
    emulate: [
      ...[qemu, '-cpu', 'cortex-a72', ...variables.flatMap((variable) => ['-E', variable])],
      ...[join(libraries, 'ld-linux-aarch64.so.1'), '--library-path', libraries],
    ],
  };
}
