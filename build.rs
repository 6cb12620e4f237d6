//! Lists the shaders for `src/plan/shader.rs`, without their comments and indentation, since they
//! ship inside the WASM. A shader's `@export const` becomes a Rust constant too.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_under(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let (mut shaders, mut constants) = (String::new(), String::new());
    for path in files_under(Path::new("shaders"))? {
        let mut code = String::new();
        for line in fs::read_to_string(&path)?.lines() {
            let line = line.split("//").next().unwrap_or_default().trim();
            if let Some(constant) = line.strip_prefix("@export ") {
                let constant = constant.replace(" = ", ": u32 = ").replace("u;", ";");
                constants += &format!("pub(crate) {constant}\n");
            }
            if !line.is_empty() {
                code += &format!("{}\n", line.trim_start_matches("@export "));
            }
        }
        let name = path.with_extension("").to_string_lossy().replace('\\', "/");
        shaders += &format!("({:?}, {code:?}),\n", name.trim_start_matches("shaders/"));
    }
    let out = env::var_os("OUT_DIR").map(PathBuf::from).ok_or(io::ErrorKind::NotFound)?;
    fs::write(out.join("shaders.rs"), format!("&[{shaders}]"))?;
    fs::write(out.join("exported.rs"), constants)
}
