//! Shortens the shaders' own names and drops their spaces, which takes 3 KB off the npm package.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// Declared by some shader, but also known to WGSL, to `src/plan/shader.rs`, or to the browser tests
/// that plant faults in kernels.
const KEPT: [&str; 5] = ["main", "params", "workgroup", "encode", "digit_of"];
/// The words that WGSL reserves among those of two small letters.
const RESERVED: [&str; 5] = ["as", "do", "fn", "if", "of"];
/// The most names that one function may declare.
const MOST_LOCALS: usize = 24;

fn is_word(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_alphanumeric() || it == '_')
}

/// Words, and every other character by itself.
fn tokens(line: &str) -> Vec<&str> {
    let mut tokens: Vec<&str> = Vec::new();
    for (at, character) in line.match_indices(|_| true) {
        match tokens.last_mut() {
            Some(word) if is_word(word) && is_word(character) => {
                *word = &line[at - word.len()..=at];
            }
            _ => tokens.push(character),
        }
    }
    tokens
}

/// Each line, and whether `src/plan/shader.rs` takes names from it.
fn lines(code: &str) -> impl Iterator<Item = (&str, bool)> {
    const MARKS: [&str; 5] = ["#import", "override", "var<storage,", "enable", "diagnostic("];
    let mut in_params = false;
    code.lines().map(move |line| {
        let is_params = in_params || line == "struct Params {";
        in_params = is_params && line != "}";
        (line, is_params || MARKS.iter().any(|mark| line.starts_with(mark)))
    })
}

struct ShortNames<'a> {
    /// A name has one short form in all files, since any of them may meet in a kernel. It has none
    /// if only functions declare it.
    names: BTreeMap<&'a str, Option<String>>,
    /// Each function takes these in turn for its own, so that functions look alike and compress well.
    of_locals: Vec<String>,
}

fn short_names(files: &[String]) -> ShortNames<'_> {
    let mut uses = BTreeMap::<_, u32>::new();
    let (mut kept, mut called) = (BTreeSet::from(KEPT), BTreeSet::new());
    let (mut declared, mut callable) = (BTreeSet::new(), BTreeSet::new());
    let (mut global, mut in_function, mut depth) = (BTreeSet::new(), false, 0);
    for (line, is_read) in files.iter().flat_map(|code| lines(code)) {
        let tokens: Vec<_> = tokens(line).into_iter().filter(|it| *it != " ").collect();
        if is_read && !line.starts_with('#') {
            kept.extend(&tokens);
        }
        in_function |= line.starts_with("fn ");
        if !in_function {
            global.extend(tokens.iter().copied());
        }
        depth += line.matches('{').count();
        depth -= line.matches('}').count();
        in_function &= depth > 0 || !line.ends_with('}');
        tokens.iter().for_each(|token| *uses.entry(*token).or_default() += 1);
        for pair in tokens.windows(2) {
            match *pair {
                ["fn" | "struct" | "alias", name] => _ = callable.insert(name),
                ["let" | "var" | "const", name] | [name, ":"] => _ = declared.insert(name),
                [".", name] => _ = global.insert(name),
                [name, "("] => _ = called.insert(name),
                _ => {}
            }
        }
    }
    // A variable may share its name with a built-in function, or a component of a vector.
    kept.extend(called.difference(&callable));
    let mut names: Vec<_> =
        declared.union(&callable).filter(|name| name.len() > 2 && !kept.contains(*name)).collect();
    names.sort_by_key(|name| Reverse(uses[*name]));

    let letters = || ('a'..='z').chain('A'..='Z');
    let pairs = letters().flat_map(|first| letters().map(move |second| format!("{first}{second}")));
    let is_free = |it: &String| !uses.contains_key(&**it) && !RESERVED.contains(&&**it);
    let mut free = letters().map(String::from).chain(pairs).filter(is_free);
    let of_locals = free.by_ref().take(MOST_LOCALS).collect();
    let is_global = |name| global.contains(name) || callable.contains(name);
    let short = |&name| (name, is_global(name).then(|| free.next()).flatten());
    ShortNames { names: names.into_iter().map(short).collect(), of_locals }
}

/// `locals` are the names that the present function has had so far.
fn minify_line<'a>(
    line: &'a str,
    ShortNames { names, of_locals }: &ShortNames,
    locals: &mut Vec<&'a str>,
) -> String {
    if line.starts_with("fn ") {
        locals.clear();
    }
    let tokens = tokens(line);
    let is_operator = |it: &str| "<>=!&|+-*/".contains(it);
    let parts = |a, b| is_word(a) && is_word(b) || is_operator(a) && is_operator(b);
    // The header of a loop to unroll is cut at its spaces.
    let is_spaced = line.starts_with("@unroll");
    let mut short = String::new();
    for (at, token) in tokens.iter().enumerate() {
        if *token != " " || is_spaced || parts(tokens[at - 1], tokens[at + 1]) {
            match names.get(token) {
                None => short += token,
                Some(Some(name)) => short += name,
                Some(None) => {
                    let known = locals.iter().position(|local| local == token);
                    locals.extend(known.is_none().then_some(token));
                    short += &of_locals[known.unwrap_or(locals.len() - 1)];
                }
            }
        }
    }
    short
}

/// Takes code with one trimmed statement a line, and keeps the lines.
pub fn minify(files: &[String]) -> Vec<String> {
    let names = short_names(files);
    let mut locals = Vec::new();
    let mut shortened = |(line, is_read)| {
        (if is_read { String::from(line) } else { minify_line(line, &names, &mut locals) }) + "\n"
    };
    files.iter().map(|code| lines(code).map(&mut shortened).collect()).collect()
}
