//! Puts a kernel's WGSL together from the files in `shaders/`, which are WGSL but for these lines:
//!
//! | Line | Meaning |
//! |---|---|
//! | `#import folder/file`, with `if NAME` or `if !NAME` | Adds that file, once |
//! | `override NAME: type;` | A constant that the step gives. It becomes a `const` |
//! | `struct Params {` | Fields of the one uniform, which the step sets by name |
//! | `var<storage, access> name: type;` | A buffer, which the step binds by name |
//! | `@unroll for (var x = 0u; x < ITEMS; x++) {` | A loop up to an override, written out |
//! | `enable` and `diagnostic` | Only for browsers, since naga rejects them |

use std::fmt::Write;

use crate::error::joined;

/// Each file's name, and its code as `build/main.rs` left it: one statement a line, with no indentation.
static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// A shader with values for its constants: the key of the pipeline cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub shader: &'static str,
    pub constants: Vec<(&'static str, u32)>,
    /// Whether a portable kernel can take its place.
    pub is_optional: bool,
}

/// What differs between the compilers that a kernel goes to.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub browser: bool,
    pub unrolled: bool,
}

/// A kernel's WGSL, and what a step must give it.
#[derive(Default)]
pub(crate) struct Module {
    pub source: String,
    /// The words of the uniform at binding 0.
    pub params: Vec<&'static str>,
    /// The bindings from 1 on.
    pub buffers: Vec<Buffer>,
    pub files: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub(crate) struct Buffer {
    pub name: &'static str,
    pub writable: bool,
}

impl Kernel {
    pub fn module(&self, dialect: Dialect) -> Module {
        let mut module = Module::default();
        self.import(self.shader, dialect, &mut module);
        let fields = joined(&module.params, ": u32, ");
        // Writing to a `String` cannot fail.
        _ = writeln!(module.source, "struct Params {{ {fields}: u32 }}");
        module.source += "@group(0) @binding(0) var<uniform> params: Params;\n";
        module
    }

    pub fn constant(&self, name: &str) -> u32 {
        self.constants.iter().find(|(given, _)| *given == name).map_or(0, |(_, value)| *value)
    }

    fn import(&self, name: &'static str, dialect: Dialect, module: &mut Module) {
        if let Some((_, code)) = FILES.iter().find(|(file, _)| *file == name)
            && !module.files.contains(&name)
        {
            module.files.push(name);
            self.add(code, dialect, module);
        }
    }

    fn add(&self, mut code: &'static str, dialect: Dialect, module: &mut Module) {
        while !code.is_empty() {
            let (line, rest) = cut(code, "\n");
            let (keyword, words) = cut(line, " ");
            let source = &mut module.source;
            code = rest;
            match keyword {
                "#import" => {
                    let (file, condition) = cut(words, " if ");
                    let (switch, wanted) =
                        condition.strip_prefix('!').map_or((condition, 1), |switch| (switch, 0));
                    if condition.is_empty() || self.constant(switch) == wanted {
                        self.import(file, dialect, module);
                    }
                }
                "override" => {
                    let (name, kind) = cut(words, ": ");
                    _ = match self.constant(name) {
                        value if kind == "bool;" => {
                            writeln!(source, "const {name} = {};", value != 0)
                        }
                        value => writeln!(source, "const {name} = {value}u;"),
                    };
                }
                "struct" if words == "Params {" => {
                    let mut fields;
                    (fields, code) = cut(rest, "}\n");
                    while !fields.is_empty() {
                        let name;
                        (name, fields) = cut(fields, ": u32,\n");
                        module.params.push(name);
                    }
                }
                "var<storage," => {
                    let (access, declaration) = cut(words, "> ");
                    let (name, writable) = (cut(declaration, ":").0, access == "read_write");
                    module.buffers.push(Buffer { name, writable });
                    _ = writeln!(source, "@group(0) @binding({}) {line}", module.buffers.len());
                }
                "enable" | "diagnostic(off," if dialect.browser => {
                    *source = format!("{line}\n{source}");
                }
                "enable" | "diagnostic(off," => {}
                "@unroll" if dialect.unrolled => code = self.unroll(words, rest, dialect, module),
                "@unroll" => _ = writeln!(source, "{words}"),
                _ => _ = writeln!(source, "{line}"),
            }
        }
    }

    /// Writes out the loop with this header, and returns the code after it. A thread's arrays stay
    /// in registers only if every index is a constant, and not every compiler unrolls by itself.
    fn unroll(
        &self,
        header: &str,
        code: &'static str,
        dialect: Dialect,
        module: &mut Module,
    ) -> &'static str {
        let (counter, bound) = (cut(cut(header, "var ").1, " ").0, cut(cut(header, "< ").1, ";").0);
        let mut depth = 1;
        let end = code.bytes().position(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth == 0
        });
        let (body, after) = end.and_then(|end| code.split_at_checked(end)).unwrap_or_default();
        for item in 0..self.constant(bound) {
            _ = writeln!(module.source, "{{ let {counter} = {item}u;");
            self.add(body, dialect, module);
            module.source += "}\n";
        }
        cut(after, "\n").1
    }
}

/// The text before the first `mark` and after it, or all of it and nothing. `str::split_once` and
/// slicing would add 3 KB to the npm package, for their search and their panic's Unicode tables.
fn cut<'a>(text: &'a str, mark: &str) -> (&'a str, &'a str) {
    let at = text.as_bytes().windows(mark.len()).position(|window| window == mark.as_bytes());
    at.and_then(|at| text.get(..at).zip(text.get(at + mark.len()..))).unwrap_or((text, ""))
}
