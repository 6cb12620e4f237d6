// Compiles the crate to a WebAssembly module and its glue. Most of this is to keep the download small.

import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { run } from './shell.js';
import { wasmEnvironment } from './toolchain.js';

const TARGET = 'wasm32-unknown-unknown';

/** The symbols of the code that sorts on the CPU. No other is in a loop over keys. */
const HOT =
  /^(?!.*(drop_in_place|3ops6on_cpu)).*(3cpu|cpu\.\.|run_on_cpu.*closure|Picker|between|value_of|find_runs_on_cpu|4data8encoding|4data7scratch|check_words|4talc)/;
/** The functions through which Rust panics. They never return. */
const PANICS =
  /^ \(func (?!.*wgsort|.*\(result).*(panicking|_fail|panic_|rust_panic|handle_alloc_error|capacity_overflow|raw_vec.{0,9}handle_error|something_went_wrong).*\n(?: {2}.*\n)*/gm;
/** The names by which the module and its glue know each other's functions. */
const LINKED_NAMES = /\b(?:__wb(?:g|indgen)_\w+_[0-9a-f]{16}|wasm_bindgen_\w+_invoke_\w+)\b/g;

/** What rustc may use, which the text form does not record. */
const FEATURES = [
  'simd',
  'bulk-memory',
  'bulk-memory-opt',
  'reference-types',
  'multivalue',
  'nontrapping-float-to-int',
  'sign-ext',
].map((feature) => `--enable-${feature}`);

/**
 * @param {string} wasm
 * @param {string} glue The JavaScript that wasm-bindgen wrote for it.
 * @param {NodeJS.ProcessEnv} env
 */
async function shrink(wasm, glue, env) {
  const text = `${wasm}.wat`;
  await run(['wasm-dis', wasm, '-o', text], { env });
  /** @type {Map<string, string>} */
  const shortNames = new Map();
  /** @param {string} code */
  const renamed = (code) =>
    code.replace(LINKED_NAMES, (name) => {
      if (!shortNames.has(name)) shortNames.set(name, `_${shortNames.size.toString(36)}`);
      return String(shortNames.get(name));
    });
  fs.writeFileSync(glue, renamed(fs.readFileSync(glue, 'utf8')));
  // A panic still traps, but without its message, whose making is much code. `--dev` keeps those.
  const trapping = fs
    .readFileSync(text, 'utf8')
    .replace(PANICS, (code) => `${code.slice(0, code.indexOf('\n'))}\n  (unreachable)\n`);
  // Without their opening bracket, the names of methods sort among the rest of their module.
  const sortable = trapping.replace(/^( \(data .*)|(\$)</gm, '$1$2');
  fs.writeFileSync(text, renamed(sortable));

  const passes = [
    // The first kilobyte is the far end of the stack, so small offsets can go into their loads.
    '--low-memory-unused',
    // Control flow comes out smaller when it is laid out afresh.
    '--flatten',
    '--rereloop',
    '-Oz',
    // Constants that are followed through calls give a second round more to remove.
    '--gufa',
    '--flatten',
    '--rereloop',
    '-Oz',
    '-Oz',
    // A repeated expression compresses better than a variable for it.
    '--skip-pass=local-cse',
    // Similar functions compress better if they are not inlined, and sit together.
    '--one-caller-inline-max-function-size=200',
    '--reorder-functions-by-name',
    '--strip-debug',
    '--strip-producers',
  ];
  await run(['wasm-opt', ...FEATURES, ...passes, text, '-o', wasm], { env });
  fs.rmSync(text);
}

/**
 * rustc has one level of optimisation for a whole crate, and its level for size halves the speed of the
 * sorts. So a first build lists the functions, and a second has LLVM make all but the hot ones small.
 * @param {string[]} cargo
 * @param {string} folder
 * @param {NodeJS.ProcessEnv} usual
 */
async function compileRelease(cargo, folder, usual) {
  const flags = JSON.stringify([
    // Some strings name source files, and would otherwise publish the builder's home folder.
    `--remap-path-prefix=${homedir()}=~`,
    // Nothing prints a panic's place or its values. Stable rustc takes these only with RUSTC_BOOTSTRAP.
    '-Zlocation-detail=none',
    '-Zfmt-debug=none',
  ]);
  const env = { ...usual, RUSTC_BOOTSTRAP: '1' };
  const config = [`target.${TARGET}.rustflags=${flags}`, 'profile.release.opt-level="z"'];
  const release = [
    ...cargo,
    '--release',
    ...config.map((it) => `--config=${it}`),
    '--',
    '-Copt-level=2',
  ];
  const [listing, cold] = [join(folder, 'functions.ll'), join(folder, 'cold.csv')];
  await run([...release, `--emit=llvm-ir=${listing}`, '-Cno-prepopulate-passes'], { env });
  const functions = fs.readFileSync(listing, 'utf8').matchAll(/^define .*?@"?([^"(]+)/gm);
  const names = Array.from(functions, ([, name = '']) => name).filter((name) => !HOT.test(name));
  fs.writeFileSync(cold, names.map((name) => `${name},optsize\n${name},minsize\n`).join(''));
  // LLVM prints a line for each function that has been inlined away by then.
  await run([...release, `-Cllvm-args=-forceattrs-csv-path=${cold}`], { env, isQuiet: true });
  for (const file of [listing, cold]) fs.rmSync(file);
}

/**
 * Writes `wgsort_bg.wasm` and `wgsort.js` to the folder.
 * @param {{ folder: string, feature: string }} module
 * @param {boolean} isQuick Skips optimisation.
 */
export async function compileModule({ folder, feature }, isQuick) {
  const env = await wasmEnvironment();
  const cargo = [
    'cargo',
    'rustc',
    '--lib',
    '--crate-type=cdylib',
    `--target=${TARGET}`,
    `--features=${feature}`,
  ];
  fs.mkdirSync(folder, { recursive: true });
  await (isQuick ? run(cargo, { env }) : compileRelease(cargo, folder, env));
  const built = join(env.CARGO_TARGET_DIR, TARGET, isQuick ? 'debug' : 'release', 'wgsort.wasm');
  const output = ['--target=web', '--omit-default-module-path', `--out-dir=${folder}`];
  await run(['wasm-bindgen', ...output, built], { env });
  if (!isQuick) await shrink(join(folder, 'wgsort_bg.wasm'), join(folder, 'wgsort.js'), env);
}
