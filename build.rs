//! Strips comments and indentation from the shaders, which ship inside the WASM.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn strip_all(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let target = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            strip_all(&entry.path(), &target)?;
            continue;
        }
        let source = fs::read_to_string(entry.path())?;
        let code = source.lines().filter_map(|line| line.split("//").next()).map(str::trim);
        let kept = code.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]);
        fs::write(target, kept.collect::<String>())?;
    }
    Ok(())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let out = env::var_os("OUT_DIR").map(PathBuf::from).ok_or(io::ErrorKind::NotFound)?;
    strip_all(Path::new("shaders"), &out)
}
