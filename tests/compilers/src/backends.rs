//! naga's back ends, with the options that wgpu-hal gives them. naga's defaults already match it in
//! zeroing workgroup memory, bounding loops and guarding divisions.

use naga::back::{hlsl, msl, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::ModuleInfo;
use naga::{AddressSpace, Module, ResourceBinding, ShaderStage, StorageAccess};

use crate::{ENTRY_POINT, Result};

const CLAMPED: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Restrict,
    buffer: BoundsCheckPolicy::Restrict,
    image_load: BoundsCheckPolicy::Restrict,
    binding_array: BoundsCheckPolicy::Unchecked,
};

/// Each buffer's binding, and whether the kernel may write to it.
fn buffers(module: &Module) -> impl Iterator<Item = (ResourceBinding, bool)> {
    module.global_variables.iter().filter_map(|(_, global)| {
        let writable = matches!(
            global.space,
            AddressSpace::Storage { access } if access.contains(StorageAccess::STORE)
        );
        Some((global.binding?, writable))
    })
}

/// For a Vulkan 1.1 device without robust buffer access, where naga has to add the most.
pub fn spirv(module: &Module, info: &ModuleInfo) -> Result<Vec<u8>> {
    let options = spv::Options {
        lang_version: (1, 3),
        // `DEBUG` only adds names, which the validator's messages then use.
        flags: spv::WriterFlags::DEBUG
            | spv::WriterFlags::LABEL_VARYINGS
            | spv::WriterFlags::FORCE_POINT_SIZE,
        bounds_check_policies: CLAMPED,
        use_storage_input_output_16: false,
        ..Default::default()
    };
    let pipeline = spv::PipelineOptions {
        shader_stage: ShaderStage::Compute,
        entry_point: ENTRY_POINT.into(),
    };
    let words = spv::write_vec(module, info, &options, Some(&pipeline))?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

pub fn metal(module: &Module, info: &ModuleInfo) -> Result<Vec<u8>> {
    let mut slots = msl::EntryPointResources::default();
    for (slot, (binding, mutable)) in (0..).zip(buffers(module)) {
        let target = msl::BindTarget { buffer: Some(slot), mutable, ..Default::default() };
        slots.resources.insert(binding, target);
    }
    slots.sizes_buffer = Some(slots.resources.len().try_into()?);
    let options = msl::Options {
        lang_version: (3, 0),
        per_entry_point_map: [(ENTRY_POINT.into(), slots)].into(),
        fake_missing_bindings: false,
        bounds_check_policies: CLAMPED,
        ..Default::default()
    };
    let (source, written) = msl::write_string(module, info, &options, &Default::default())?;
    // An entry point that cannot be written is left out, and the rest would still compile.
    for name in written.entry_point_names {
        name?;
    }
    Ok(source.into_bytes())
}

pub fn hlsl(module: &Module, info: &ModuleInfo, model: hlsl::ShaderModel) -> Result<Vec<u8>> {
    let register = |register| hlsl::BindTarget { register, ..Default::default() };
    let options = hlsl::Options {
        shader_model: model,
        // Register 0 is for `num_workgroups`, which Direct3D has no built-in for.
        special_constants_binding: Some(register(0)),
        binding_map: buffers(module).map(|(at, _)| (at, register(at.binding + 1))).collect(),
        fake_missing_bindings: false,
        ..Default::default()
    };
    let mut source = String::new();
    let pipeline = hlsl::PipelineOptions::default();
    let written = hlsl::Writer::new(&mut source, &options, &pipeline).write(module, info, None)?;
    for name in written.entry_point_names {
        name?;
    }
    Ok(source.into_bytes())
}
