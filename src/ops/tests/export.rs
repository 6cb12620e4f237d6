//! Writes kernels to files, for the compilers in `tests/compilers`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::{env, fs};

use super::kernels::{KERNELS, NAGA};
use super::{FXC, MALI};
use crate::plan::{Kernel, Profile};

/// Direct3D gives a workgroup no more.
const DIRECT3D_WORKGROUP_BYTES: u32 = 32768;

struct Variant {
    file: String,
    source: String,
    /// Each constant with its value, and each pair of switches.
    traits: Vec<String>,
    kernel: &'static Kernel,
    devices: &'static [Profile],
}

type Choice = fn(Vec<&Variant>) -> Vec<&Variant>;

fn variant((number, (kernel, devices)): (usize, &'static (Kernel, Vec<Profile>))) -> Variant {
    let name = kernel.shader.replace('/', "-");
    let choices: Vec<_> = kernel.constants.iter().map(|it| format!("{name} {it:?}")).collect();
    let is_size = |choice: &str| ["THREADS", "ITEMS", "SPAN"].iter().any(|it| choice.contains(it));
    let switches = || choices.iter().filter(|choice| !is_size(choice));
    let pairs = switches().flat_map(|a| switches().map(move |b| format!("{a}{b}")));
    Variant {
        file: format!("{name}-{number}.wgsl"),
        source: kernel.module(NAGA).unwrap().source,
        traits: pairs.chain(choices.iter().cloned()).collect(),
        kernel,
        devices,
    }
}

/// Few variants that have, among them, all the traits of any. Short ones are preferred.
fn cover(variants: Vec<&Variant>) -> Vec<&Variant> {
    variants.chunk_by(|a, b| a.kernel.shader == b.kernel.shader).flat_map(cover_shader).collect()
}

fn cover_shader<'a>(variants: &[&'a Variant]) -> Vec<&'a Variant> {
    let mut missing: HashSet<_> = variants.iter().flat_map(|variant| &variant.traits).collect();
    let mut chosen = Vec::new();
    while !missing.is_empty() {
        let gain = |it: &Variant| it.traits.iter().filter(|found| missing.contains(found)).count();
        let worth = |it: &&&Variant| (gain(it), std::cmp::Reverse(it.source.len()));
        let best = *variants.iter().max_by_key(worth).unwrap();
        best.traits.iter().for_each(|found| _ = missing.remove(found));
        chosen.push(best);
    }
    chosen
}

/// For each shader, width of key and number of keys a thread, the variant with the most switched on.
/// `CULLS`, `MERGES` and `REPLACED` rule out other code, so they get variants of their own.
fn heaviest(variants: Vec<&Variant>) -> Vec<&Variant> {
    let weight = |it: &Variant| {
        let switches = it.kernel.constants.iter().filter(|it| it.1 == 1).count();
        (switches, it.kernel.constant("THREADS"), it.source.len())
    };
    let mut sorted = variants;
    sorted.sort_by_key(|it| weight(it));
    let shape = |it: &Variant| {
        (
            it.kernel.shader,
            ["WIDE", "ITEMS", "CULLS", "MERGES", "REPLACED"].map(|name| it.kernel.constant(name)),
        )
    };
    BTreeMap::from_iter(sorted.into_iter().map(|it| (shape(it), it))).into_values().collect()
}

#[test]
#[ignore = "`npm test -- compilers` runs it"]
fn export_kernels() {
    let folder = PathBuf::from(env::var_os("WGSORT_KERNELS").expect("a folder in WGSORT_KERNELS"));
    let variants: Vec<_> = KERNELS.iter().enumerate().map(variant).collect();
    let takes_all = env::var("WGSORT_VARIANTS").as_deref() == Ok("all");
    fs::create_dir_all(&folder).unwrap();
    let list = |name: &str, is_wanted: &dyn Fn(&Variant) -> bool, choose: Choice| {
        let wanted = variants.iter().filter(|it| is_wanted(it)).collect();
        let mut files = BTreeSet::new();
        for variant in if takes_all { wanted } else { choose(wanted) } {
            fs::write(folder.join(&variant.file), &variant.source).unwrap();
            files.insert(format!("{}\n", variant.file));
        }
        fs::write(folder.join(format!("{name}.txt")), String::from_iter(files)).unwrap();
    };
    let fits_direct3d = |it: &Profile| it.workgroup_bytes <= DIRECT3D_WORKGROUP_BYTES;
    list("all", &|_| true, cover);
    list("direct3d", &|it| it.devices.iter().any(fits_direct3d), cover);
    list("fxc", &|it| it.devices.contains(&FXC), heaviest);
    list("mali", &|it| it.devices.contains(&MALI), heaviest);
    for (name, items) in [("small-merge", 5), ("large-merge", 17)] {
        let constants = [("FLOAT", 1), ("ITEMS", items), ("STORED_BITS", 32), ("THREADS", 256)];
        let is_plain =
            |it: &Kernel| it.constants.iter().all(|it| it.1 == 0 || constants.contains(it));
        list(name, &|it| it.kernel.shader == "merge/tile" && is_plain(it.kernel), heaviest);
    }
}
