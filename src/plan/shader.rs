//! Puts a kernel's WGSL together from the files in `shaders/`, which are WGSL but for these lines:
//!
//! | Line | Meaning |
//! |---|---|
//! | `#import folder/file`, with `if NAME` or `if !NAME` | Adds that file, once |
//! | `override NAME: type;` | A constant that the step gives. It becomes a `const` |
//! | `struct Params {` | Fields of the one uniform, which the step sets by name |
//! | `@optional name: u32,` | Such a field that is 0 unless it is set |
//! | `var<storage, access> name: type;` | A buffer, which the step binds by name |
//! | `@unroll for (var x = 0u; x < ITEMS; x++) {` | A loop up to an override, written out |
//! | `if NAME {` or `if NAME && ... {`, with or without `!` | Loses its body where that override rules it out |
//! | `enable` and `diagnostic` | Only for browsers, since naga rejects them |

use std::fmt::Write;

use crate::error::{Error, Result};

/// Each file's name, and its code as `build.rs` left it: one statement a line, with no indentation.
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
    pub params: Vec<Param>,
    /// The bindings from 1 on.
    pub buffers: Vec<Buffer>,
    pub files: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub(crate) struct Param {
    pub name: &'static str,
    pub is_optional: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Buffer {
    pub name: &'static str,
    pub writable: bool,
}

impl Kernel {
    /// Fails if a file or a constant is missing, or a line is not as above.
    pub fn module(&self, dialect: Dialect) -> Result<Module> {
        let mut module = Module::default();
        self.import(self.shader, dialect, &mut module)?;
        let fields = String::from_iter(module.params.iter().flat_map(|it| [it.name, ": u32, "]));
        // Writing to a `String` cannot fail.
        _ = writeln!(module.source, "struct Params {{ {fields}}}");
        module.source += "@group(0) @binding(0) var<uniform> params: Params;\n";
        Ok(module)
    }

    pub(super) fn lacks(&self, what: &str, name: &str) -> Error {
        Error::GpuFault(format!("a bug in wgsort: the kernel {} lacks {what} {name}", self.shader))
    }

    fn given(&self, name: &str) -> Result<u32> {
        let given = self.constants.iter().find(|(given, _)| *given == name);
        given.map(|(_, value)| *value).ok_or_else(|| self.lacks("the constant", name))
    }

    /// For the name of a constant, perhaps after a `!`.
    fn holds(&self, switch: &str) -> Result<bool> {
        Ok((self.given(switch.trim_start_matches('!'))? != 0) != switch.starts_with('!'))
    }

    fn rules_out(&self, condition: &str) -> bool {
        let first = condition.split_once(" && ").map(|it| it.0).or(condition.strip_suffix(" {"));
        condition.ends_with('{') && first.is_some_and(|switch| self.holds(switch) == Ok(false))
    }

    fn split<'a>(&self, text: &'a str, mark: &str) -> Result<(&'a str, &'a str)> {
        text.split_once(mark).ok_or_else(|| self.lacks(&format!("`{mark}` in"), text))
    }

    fn import(&self, name: &'static str, dialect: Dialect, module: &mut Module) -> Result<()> {
        if module.files.contains(&name) {
            return Ok(());
        }
        module.files.push(name);
        let file = FILES.iter().find(|(file, _)| *file == name);
        self.add(file.ok_or_else(|| self.lacks("the file", name))?.1, dialect, module)
    }

    fn add(&self, mut code: &'static str, dialect: Dialect, module: &mut Module) -> Result<()> {
        while let Some((line, rest)) = code.split_once('\n') {
            let (keyword, words) = line.split_once(' ').unwrap_or((line, ""));
            let source = &mut module.source;
            code = rest;
            match keyword {
                "#import" => {
                    let (file, is_wanted) = match words.split_once(" if ") {
                        None => (words, true),
                        Some((file, switch)) => (file, self.holds(switch)?),
                    };
                    if is_wanted {
                        self.import(file, dialect, module)?;
                    }
                }
                "override" => {
                    let (name, kind) = self.split(words, ": ")?;
                    _ = match self.given(name)? {
                        value if kind == "bool;" => {
                            writeln!(source, "const {name} = {};", value != 0)
                        }
                        value => writeln!(source, "const {name} = {value}u;"),
                    };
                }
                "struct" if words == "Params {" => {
                    let fields;
                    (fields, code) = self.split(rest, "}\n")?;
                    for field in fields.lines() {
                        let name = self.split(field.trim_start_matches("@optional "), ": u32,")?.0;
                        module.params.push(Param { name, is_optional: field.starts_with('@') });
                    }
                }
                "var<storage," => {
                    let (access, declaration) = self.split(words, "> ")?;
                    let (name, writable) =
                        (self.split(declaration, ":")?.0, access == "read_write");
                    module.buffers.push(Buffer { name, writable });
                    _ = writeln!(source, "@group(0) @binding({}) {line}", module.buffers.len());
                }
                "enable" | "diagnostic(off," if dialect.browser => {
                    *source = format!("{line}\n{source}");
                }
                "enable" | "diagnostic(off," => {}
                "@unroll" if dialect.unrolled => {
                    code = self.unroll(words, rest, dialect, module)?
                }
                "@unroll" => _ = writeln!(source, "{words}"),
                // A driver would inline every copy of the body before it found that out.
                "if" if dialect.unrolled && self.rules_out(words) => {
                    _ = writeln!(source, "{line}");
                    code = split_at_block_end(rest).1;
                }
                _ => _ = writeln!(source, "{line}"),
            }
        }
        Ok(())
    }

    /// Writes out the loop with this header, and returns the code after it. A thread's arrays stay
    /// in registers only if every index is a constant, and not every compiler unrolls by itself.
    fn unroll(
        &self,
        header: &str,
        code: &'static str,
        dialect: Dialect,
        module: &mut Module,
    ) -> Result<&'static str> {
        let (counter, rest) = self.split(self.split(header, "(var ")?.1, " = 0u; ")?;
        let bound = self.split(self.split(rest, " < ")?.1, ";")?.0;
        let (body, after) = split_at_block_end(code);
        for item in 0..self.given(bound)? {
            _ = writeln!(module.source, "{{ let {counter} = {item}u;");
            self.add(body, dialect, module)?;
            module.source += "}\n";
        }
        Ok(self.split(after, "}\n")?.1)
    }
}

/// The rest of the block that `code` starts in, and what follows from its closing brace on.
fn split_at_block_end(code: &str) -> (&str, &str) {
    let mut depth = 1;
    let end = code.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    });
    code.split_at(end.unwrap_or(code.len()))
}
