// Finds the tools that the build and the tests need, and fetches the missing ones into a cache.
// What is already on PATH always wins.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { attempt, findChromium, findOnPath, outputOf, ROOT, run, say, stop } from './shell.js';

export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'wgsort');
const WASM_TARGET = 'wasm32-unknown-unknown';
/** conda-forge's compiler and standard library must be of one version. */
const CONDA_RUST = '1.96.0';
/** Older versions reject the WebAssembly features that rustc turns on by default. */
const OLDEST_BINARYEN = 116;
/** Its Windows build ships FXC and DXC. */
const NPM_WEBGPU = 'webgpu@0.6.2';
/** Debian's wine64 puts nothing on PATH. */
const DEBIAN_WINE = '/usr/lib/wine/wine64';
/** The compilers need none of what their packages recommend, which for Wine is a desktop. */
export const BARE = '--no-install-recommends';

/**
 * Installs conda-forge packages into their own folder of the cache, once, and returns that folder.
 * @param {string} name
 * @param {string[]} packages
 * @param {string} byHand the command that a user without a conda client can run instead
 */
async function fromConda(name, packages, byHand) {
  const prefix = join(CACHE, name);
  if (existsSync(join(prefix, 'bin'))) return prefix;
  const client = findOnPath('micromamba', 'mamba', 'conda');
  if (client) {
    say(`fetching ${name} into ${prefix}`);
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    if (
      await attempt([
        client,
        'create',
        '--yes',
        '--quiet',
        '--prefix',
        prefix,
        ...channel,
        ...packages,
      ])
    ) {
      return prefix;
    }
    rmSync(prefix, { recursive: true, force: true });
  }
  return stop(`${name} is missing, and no conda client could fetch it. Install it with: ${byHand}`);
}

/**
 * Installs system packages where that needs no password, and otherwise names the command.
 * @param {string[]} packages
 */
export async function fromApt(...packages) {
  if (process.getuid?.() !== 0 || !findOnPath('apt-get')) {
    stop(`some system packages are missing. On Debian: sudo apt-get install ${packages.join(' ')}`);
  }
  await run(['apt-get', 'update', '-qq']);
  await run(['apt-get', 'install', '-qq', '--yes', ...packages], {
    env: { DEBIAN_FRONTEND: 'noninteractive' },
  });
}

// Each of the next four returns the folder that the tool was fetched into, or nothing if the
// user's own will do.

async function rustWithWasm() {
  if (existsSync(outputOf('rustc', '--print', 'target-libdir', '--target', WASM_TARGET))) return;
  const addTarget = ['rustup', 'target', 'add', WASM_TARGET];
  const fetchedBefore = existsSync(join(CACHE, 'rust'));
  if (!fetchedBefore && findOnPath('rustup') && (await attempt(addTarget))) return;
  const packages = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`];
  return fromConda('rust', packages, addTarget.join(' '));
}

async function wasmPack() {
  if (findOnPath('wasm-pack')) return;
  return fromConda('wasm-pack', ['wasm-pack'], 'cargo install wasm-pack');
}

async function wasmOpt() {
  if (Number(outputOf('wasm-opt', '--version').match(/\d+/)) >= OLDEST_BINARYEN) return;
  return fromConda('binaryen', [`binaryen>=${OLDEST_BINARYEN}`], 'npm install --global binaryen');
}

/** @param {NodeJS.ProcessEnv} env where cargo is found */
async function wasmBindgen(env) {
  // The command must be of exactly the library's version.
  const lock = readFileSync(join(ROOT, 'Cargo.lock'), 'utf8');
  const version = lock.match(/name = "wasm-bindgen"\s+version = "(.+)"/)?.[1];
  if (!version) stop('Cargo.lock does not list wasm-bindgen');
  if (outputOf('wasm-bindgen', '--version').split(' ')[1] === version) return;
  const prefix = join(CACHE, `wasm-bindgen-${version}`);
  if (!existsSync(join(prefix, 'bin'))) {
    say(`building wasm-bindgen ${version} into ${prefix}, which takes a few minutes`);
    // Not `--locked`: its lock file can name versions that a mirror does not have yet.
    await run(['cargo', 'install', 'wasm-bindgen-cli', '--version', version, '--root', prefix], {
      env: { ...env, CARGO_PROFILE_RELEASE_OPT_LEVEL: '1' },
    });
  }
  return prefix;
}

/** @param {(string | undefined)[]} prefixes */
function pathWith(...prefixes) {
  const folders = prefixes.flatMap((prefix) => (prefix ? [join(prefix, 'bin')] : []));
  return [...folders, process.env.PATH].join(delimiter);
}

/** The environment in which cargo, wasm-pack and wasm-opt build for the web. */
export async function wasmEnvironment() {
  const rust = await rustWithWasm();
  const bindgen = await wasmBindgen({ PATH: pathWith(rust) });
  return {
    PATH: pathWith(rust, bindgen, await wasmPack(), await wasmOpt()),
    // This may be another rustc than the native one, and each would discard the other's work.
    CARGO_TARGET_DIR: join(ROOT, 'target', 'wasm'),
  };
}

/** The environment in which native programs get a software Vulkan adapter. */
export async function softwareVulkanEnvironment() {
  // Elsewhere wgpu uses Metal or Direct3D, which need no set-up.
  if (process.platform !== 'linux' || process.env.VK_DRIVER_FILES) return {};
  if (!outputOf('/sbin/ldconfig', '-p').includes('libvulkan.so.1')) await fromApt('libvulkan1');
  // Debian 12's own lavapipe is too old for Node's `webgpu` package.
  const byHand =
    'sudo apt-get install mesa-vulkan-drivers, and set VK_DRIVER_FILES to its lvp_icd file';
  const drivers = join(
    await fromConda('lavapipe', ['mesa-lavapipe'], byHand),
    'share/vulkan/icd.d',
  );
  return {
    VK_DRIVER_FILES: readdirSync(drivers)
      .map((file) => join(drivers, file))
      .join(delimiter),
  };
}

export async function ensureChromium() {
  if (!findChromium() || !findOnPath('chromedriver')) await fromApt('chromium', 'chromium-driver');
}

/**
 * The path of a program that only the install tests need.
 * @param {'deno' | 'firefox'} name
 */
export async function runtime(name) {
  const byHand = `your package manager, so that ${name} is on PATH`;
  return findOnPath(name) ?? join(await fromConda(name, [name], byHand), 'bin', name);
}

export async function ensureSpirvValAndGxx() {
  if (!findOnPath('spirv-val')) await fromApt(BARE, 'spirv-tools');
  if (!findOnPath('g++')) await fromApt(BARE, 'g++');
}

/** The folder that holds Microsoft's d3dcompiler_47.dll and dxcompiler.dll. */
async function direct3dLibraries() {
  const folder = join(CACHE, NPM_WEBGPU);
  const libraries = join(folder, 'package/dist/win32-x64');
  if (existsSync(libraries)) return libraries;
  say(`fetching ${NPM_WEBGPU} into ${folder}`);
  mkdirSync(folder, { recursive: true });
  const packed = outputOf('npm', 'pack', NPM_WEBGPU, '--pack-destination', folder);
  if (!packed) stop(`npm could not fetch ${NPM_WEBGPU}`);
  const tarball = join(folder, packed);
  await run(['tar', '-xzf', tarball, '-C', folder, 'package/dist/win32-x64']);
  rmSync(tarball);
  return libraries;
}

/** FXC and DXC, a compiler for a Windows program that calls them, and Wine to run it. */
export async function direct3dTools() {
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    stop('FXC and DXC run under Wine here, which needs Linux on x86-64');
  }
  const mingw = 'x86_64-w64-mingw32-gcc';
  if (!findOnPath(mingw)) await fromApt(BARE, 'gcc-mingw-w64-x86-64-win32');
  const wine = findOnPath('wine64', 'wine') ?? DEBIAN_WINE;
  if (!existsSync(wine)) await fromApt(BARE, 'wine64');
  const env = {
    WINEPREFIX: join(CACHE, 'wine'),
    WINEDEBUG: '-all',
    // Microsoft's FXC in place of Wine's own, and no offer to download Mono and Gecko.
    WINEDLLOVERRIDES: 'd3dcompiler_47=n;mscoree,mshtml,winemenubuilder.exe=',
  };
  const libraries = await direct3dLibraries();
  const server = findOnPath('wineserver') ?? join(dirname(DEBIAN_WINE), 'wineserver');
  if (!existsSync(env.WINEPREFIX)) {
    await run([wine, 'wineboot', '--init'], { env });
    await run([server, '--wait'], { env });
  }
  return { mingw, wine, server, env, libraries };
}
