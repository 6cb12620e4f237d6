//! Writes kernels to files, for the compilers in `tests/compilers`.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::{env, fs};

use super::kernels::{KERNELS, NAGA};
use crate::plan::Kernel;

/// Direct3D gives a workgroup no more.
const DIRECT3D_WORKGROUP_BYTES: u32 = 32768;

struct Variant {
    file: String,
    source: String,
    /// Each constant with its value, and each pair of switches.
    traits: Vec<String>,
    on_direct3d: bool,
}

fn variant((number, (kernel, least_bytes)): (usize, &(Kernel, u32))) -> Variant {
    let name = kernel.shader.replace('/', "-");
    let choices: Vec<_> = kernel.constants.iter().map(|it| format!("{name} {it:?}")).collect();
    let is_size = |choice: &str| ["THREADS", "ITEMS", "TILE"].iter().any(|it| choice.contains(it));
    let switches = || choices.iter().filter(|choice| !is_size(choice));
    let pairs = switches().flat_map(|a| switches().map(move |b| format!("{a}{b}")));
    Variant {
        file: format!("{name}-{number}.wgsl"),
        source: kernel.module(NAGA).source,
        traits: pairs.chain(choices.iter().cloned()).collect(),
        on_direct3d: *least_bytes <= DIRECT3D_WORKGROUP_BYTES,
    }
}

/// Few variants that have, among them, all the traits of any. Short ones are preferred.
fn cover(variants: Vec<&Variant>) -> Vec<&Variant> {
    if env::var("WGSORT_VARIANTS").as_deref() == Ok("all") {
        return variants;
    }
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

#[test]
#[ignore = "`npm test -- compilers` runs it"]
fn export_kernels() {
    let folder = PathBuf::from(env::var_os("WGSORT_KERNELS").expect("a folder in WGSORT_KERNELS"));
    let variants: Vec<_> = KERNELS.iter().enumerate().map(variant).collect();
    let for_direct3d = cover(variants.iter().filter(|variant| variant.on_direct3d).collect());
    fs::create_dir_all(&folder).unwrap();
    for variant in cover(variants.iter().collect()).iter().chain(&for_direct3d) {
        fs::write(folder.join(&variant.file), &variant.source).unwrap();
    }
    let list: BTreeSet<_> = for_direct3d.iter().map(|it| format!("{}\n", it.file)).collect();
    fs::write(folder.join("direct3d.txt"), String::from_iter(list)).unwrap();
}
