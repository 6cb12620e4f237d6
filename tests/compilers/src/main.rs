//! `translate <kernel.wgsl> <output>...` writes the kernel in each output's language, which its
//! extension gives: `.spv`, `.metal`, `.fxc.hlsl` or `.dxc.hlsl`.

mod backends;

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use naga::back::hlsl::ShaderModel;
use naga::back::pipeline_constants::process_overrides;
use naga::valid::{Capabilities, ValidationFlags, Validator};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ENTRY_POINT: &str = "main";

fn translate(path: &str, outputs: &[String]) -> Result<()> {
    let source = fs::read_to_string(path)?;
    let module = naga::front::wgsl::parse_str(&source)
        .map_err(|error| error.emit_to_string_with_path(&source, path))?;
    let capabilities = Capabilities::default() | Capabilities::SUBGROUP;
    let info = Validator::new(ValidationFlags::all(), capabilities)
        .validate(&module)
        .map_err(|error| error.emit_to_string_with_path(&source, path))?;
    // This also drops what the entry point does not use, so no compiler ever sees that.
    let entry_point = Some((naga::ShaderStage::Compute, ENTRY_POINT));
    let (module, info) = process_overrides(&module, &info, entry_point, &Default::default())?;

    for output in outputs {
        let code = match output {
            _ if output.ends_with(".spv") => backends::spirv(&module, &info),
            _ if output.ends_with(".metal") => backends::metal(&module, &info),
            _ if output.ends_with(".fxc.hlsl") => backends::hlsl(&module, &info, ShaderModel::V5_1),
            _ if output.ends_with(".dxc.hlsl") => backends::hlsl(&module, &info, ShaderModel::V6_0),
            _ => Err(format!("no language has the extension of {output}").into()),
        };
        fs::write(output, code?)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let outcome = match arguments.split_first() {
        Some((path, outputs)) => translate(path, outputs),
        None => Err("usage: translate <kernel.wgsl> <output>...".into()),
    };
    if let Err(error) = outcome {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
