//! Writes kernels to files, for the compilers in `tests/compilers`.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::{env, fs};

use super::tests::for_each_request;
use super::{Kernel, plan, trace};

struct Variant {
    file: String,
    source: String,
    /// Each constant that the planner chose, with its value.
    choices: Vec<String>,
}

fn every_variant() -> Vec<Variant> {
    let (mut seen, mut kernels) = (HashSet::new(), Vec::<Kernel>::new());
    for_each_request(|request, profile| {
        let steps = plan(request, profile).steps.into_iter().chain(trace(request, profile).steps);
        kernels.extend(steps.map(|step| step.kernel).filter(|it| seen.insert(it.clone())));
    });
    let mut sources = HashSet::new();
    let variants = kernels.iter().enumerate().map(|(number, kernel)| {
        let (name, source) = (kernel.name().replace(' ', "-"), kernel.source(true));
        let choices = kernel.choices().lines().map(|line| format!("{name} {line}")).collect();
        Variant { file: format!("{name}-{number}.wgsl"), source, choices }
    });
    variants.filter(|variant| sources.insert(variant.source.clone())).collect()
}

/// Few variants that have, among them, all that `traits` finds in any. Short ones are preferred.
fn cover(variants: &[Variant], traits: impl Fn(&[String]) -> Vec<String>) -> Vec<&Variant> {
    let all: Vec<_> = variants.iter().map(|variant| traits(&variant.choices)).collect();
    let mut missing: HashSet<_> = all.iter().flatten().collect();
    let mut chosen = Vec::new();
    while !missing.is_empty() {
        let gain = |at: &usize| all[*at].iter().filter(|it| missing.contains(it)).count();
        let worth = |at: &usize| (gain(at), std::cmp::Reverse(variants[*at].source.len()));
        let best = (0..all.len()).max_by_key(worth).unwrap();
        all[best].iter().for_each(|found| _ = missing.remove(found));
        chosen.push(&variants[best]);
    }
    chosen
}

fn is_switch(choice: &str) -> bool {
    choice.ends_with("true;") || choice.ends_with("false;") || choice.contains("BITS")
}

/// Each value of each constant, and each pair of switches.
fn values_and_pairs(choices: &[String]) -> Vec<String> {
    let switches = || choices.iter().filter(|choice| is_switch(choice));
    let pairs = switches().flat_map(|a| switches().map(move |b| format!("{a}{b}")));
    pairs.chain(choices.iter().cloned()).collect()
}

fn switches(choices: &[String]) -> Vec<String> {
    choices.iter().filter(|choice| is_switch(choice)).cloned().collect()
}

#[test]
#[ignore = "`npm test -- compilers` runs it"]
fn export_kernels() {
    let folder = PathBuf::from(env::var_os("WGSORT_KERNELS").expect("a folder in WGSORT_KERNELS"));
    let variants = every_variant();
    let for_direct3d = cover(&variants, switches);
    let chosen = match env::var("WGSORT_VARIANTS").as_deref() {
        Ok("all") => variants.iter().collect(),
        _ => cover(&variants, values_and_pairs),
    };
    fs::create_dir_all(&folder).unwrap();
    for variant in chosen.iter().chain(&for_direct3d) {
        fs::write(folder.join(&variant.file), &variant.source).unwrap();
    }
    let list: BTreeSet<_> = for_direct3d.iter().map(|it| format!("{}\n", it.file)).collect();
    fs::write(folder.join("direct3d.txt"), String::from_iter(list)).unwrap();
    println!(
        "{} of {} variants, {} for Direct3D",
        chosen.len(),
        variants.len(),
        for_direct3d.len()
    );
}
