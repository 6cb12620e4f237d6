// Runs the suites named on the command line, or else the quick ones, and lists the results.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { attempt, ROOT, say, stop } from './shell.js';
import { ensureChromium, softwareVulkanEnvironment, wasmEnvironment } from './toolchain.js';

const QUICK_SUITES = ['lint', 'native', 'columns', 'browser'];
/** These often leave a core idle and need no tool but Chromium, so they run beside the others. */
const SIDE_SUITES = ['columns', 'browser', 'kernels', 'faults'];
const onHardware = process.env.WGSORT_GPU === 'hardware';

/**
 * Runs every command, also after a failure, and says whether all passed.
 * @param {string[][]} commands
 * @param {NodeJS.ProcessEnv} [env]
 */
async function allPass(commands, env) {
  let passed = true;
  for (const command of commands) passed = (await attempt(command, { env })) && passed;
  return passed;
}

/**
 * @param {string[]} files
 * @param {NodeJS.ProcessEnv} [env]
 * @param {number} [atOnce] One by default, as a software adapter already uses every core.
 */
function nodeTestFiles(files, env, atOnce = 1) {
  const flags = [`--test-concurrency=${atOnce}`, '--test-reporter=spec'];
  return attempt(['node', '--test', ...flags, ...files], { env });
}

/** @param {string} folder */
function testFilesIn(folder) {
  return readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith('.test.js'))
    .map((name) => join(folder, name));
}

/**
 * @param {string} folder
 * @param {NodeJS.ProcessEnv} [env]
 */
async function nodeTests(folder, env) {
  await ensureChromium();
  return nodeTestFiles(testFilesIn(folder), env);
}

/** @param {'browser' | 'kernels' | 'faults'} part */
async function browserTests(part) {
  if (!(await attempt(['node', 'scripts/stage-browser-tests.js']))) return false;
  return nodeTests('target/browser-tests/tests/browser', { WGSORT_PART: part });
}

/** @type {Record<string, () => Promise<boolean>>} */
const SUITES = {
  async lint() {
    const projects = ['.', ...readdirSync(ROOT)].filter((folder) =>
      existsSync(join(ROOT, folder, 'tsconfig.json')),
    );
    const clippy = ['cargo', 'clippy', '--all-targets'];
    const strictly = ['--', '--deny', 'warnings'];
    const native = await allPass([
      ['node_modules/.bin/biome', 'check', '--error-on-warnings'],
      ...projects.map((folder) => ['node_modules/.bin/tsc', '-p', folder]),
      ['cargo', 'fmt', '--all', '--check'],
      [...clippy, '--workspace', ...strictly],
    ]);
    // Apart, because the consumer's stock web backend cannot be combined with the feature `js`.
    const forWeb = [
      ['--features', 'js'],
      ['--features', 'js-sync'],
      ['--package', 'consumer'],
    ].map((crate) => [...clippy, '--target', 'wasm32-unknown-unknown', ...crate, ...strictly]);
    return (await allPass(forWeb, await wasmEnvironment())) && native;
  },
  async native() {
    if (onHardware) {
      const large = [
        'cargo',
        'test',
        '--release',
        '--tests',
        '--',
        '--ignored',
        '--skip',
        'export',
      ];
      return allPass([['cargo', 'test'], large]);
    }
    return attempt(['cargo', 'test'], { env: await softwareVulkanEnvironment() });
  },
  async lanes() {
    const vulkan = await softwareVulkanEnvironment();
    let passed = true;
    // lavapipe gives a lane for each 32 bits of this width, and 8 lanes by default.
    for (const LP_NATIVE_VECTOR_WIDTH of ['128', '512']) {
      const env = { ...vulkan, LP_NATIVE_VECTOR_WIDTH };
      passed = (await attempt(['cargo', 'test', '--lib', 'rankings::'], { env })) && passed;
    }
    return passed;
  },
  async probes() {
    const env = onHardware ? undefined : await softwareVulkanEnvironment();
    return attempt(['cargo', 'test', '--lib', 'probes::', '--', '--ignored'], { env });
  },
  compilers: () => nodeTestFiles(['tests/compilers/spirv-metal.test.js']),
  direct3d: () => nodeTestFiles(['tests/compilers/direct3d.test.js']),
  mali: () => nodeTestFiles(['tests/compilers/mali.test.js']),
  async wasm() {
    await ensureChromium();
    return allPass([['wasm-pack', 'test', '--headless', '--chrome']], await wasmEnvironment());
  },
  columns: () => nodeTestFiles(testFilesIn('tests/columns'), undefined, availableParallelism()),
  browser: () => browserTests('browser'),
  kernels: () => browserTests('kernels'),
  faults: () => browserTests('faults'),
  demo: async () => (await attempt(['npm', 'run', 'build:demo'])) && nodeTests('tests/demo'),
  consumer: () => nodeTests('tests/consumer'),
  package: () => nodeTests('tests/package'),
  source: () => nodeTestFiles(['tests/package/from-source.js']),
};

/**
 * Runs suites in a process of their own, and holds back what it prints.
 * @param {string[]} names
 */
async function runAside(names) {
  const child = spawn(process.execPath, [fileURLToPath(import.meta.url), ...names]);
  const [output, summary] = [text(child.stdout), text(child.stderr)];
  const [code] = await once(child, 'exit');
  if (code !== 0) process.exitCode = 1;
  return `${await output}${await summary}`;
}

const known = Object.keys(SUITES);
const asked = process.argv.length > 2 ? process.argv.slice(2) : QUICK_SUITES;
const unknown = asked.find((name) => !known.includes(name));
if (unknown) stop(`there is no suite "${unknown}". The suites are: ${known.join(', ')}`);

const areMixed = asked.some((name) => !SIDE_SUITES.includes(name)) && !onHardware;
const aside = areMixed ? asked.filter((name) => SIDE_SUITES.includes(name)) : [];
if (aside.length > 0) await ensureChromium();
const printedAside = aside.length > 0 ? runAside(aside) : '';

const results = [];
for (const [name, suite] of Object.entries(SUITES)) {
  if (!asked.includes(name) || aside.includes(name)) continue;
  const start = performance.now();
  const passed = await suite();
  const seconds = Math.round((performance.now() - start) / 1000);
  results.push(`${name} ${passed ? 'passed' : 'FAILED'} in ${seconds} s`);
  if (!passed) process.exitCode = 1;
}
process.stdout.write(await printedAside);
results.forEach(say);
