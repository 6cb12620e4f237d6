//! What differs between kinds of GPU. Only NVIDIA's were timed: the other rows follow from what
//! compilers report, as "Tuning" in docs/architecture.md has it.

use super::Profile;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Vendor {
    Nvidia,
    /// Apple, Arm, Qualcomm and Imagination.
    Mobile,
    #[default]
    Other,
    /// Firefox does not tell, and nor does wgpu's own browser backend.
    Unknown,
}

/// What a shader is translated for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Platform {
    Direct3d,
    /// By Safari or naga. Chromium's translation needs no row of its own.
    Metal,
    #[default]
    Other,
}

/// The most keys that a thread holds, if they have 32 bits and if they have 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Items {
    /// Odd.
    pub merge: [u32; 2],
    /// Odd.
    pub radix: [u32; 2],
    /// In a bucket of a sample sort.
    pub bucket: [u32; 2],
    /// A power of two, from 4 to 16.
    pub select: [u32; 2],
}

impl Items {
    /// The fastest on the H100 and H200.
    pub const MANY: Self =
        Self { merge: [17, 9], radix: [23, 15], bucket: [9, 9], select: [16, 16] };
    /// With more, Mali spills registers, Apple's GPUs run fewer threads, and FXC takes very long.
    pub const FEW: Self = Self { merge: [7, 5], radix: [5, 3], bucket: [5, 3], select: [8, 4] };
}

/// Enough to fill the largest of Apple's GPUs.
const LOOPING_WORKGROUPS: u32 = 1024;

impl Profile {
    /// The same limits, tuned for a kind of device.
    pub fn tuned(self, vendor: Vendor, platform: Platform) -> Self {
        let (items, workgroups) = match (platform, vendor) {
            // Safari and naga clear workgroup memory on one thread at every launch, so few
            // workgroups loop over the tiles. An unknown device may be any phone.
            (Platform::Metal, _) | (Platform::Other, Vendor::Unknown) => {
                (Items::FEW, LOOPING_WORKGROUPS)
            }
            // Subgroups prove that the compiler is not FXC.
            (Platform::Direct3d, _) if self.max_lanes.is_none() => (Items::FEW, u32::MAX),
            (_, Vendor::Mobile) => (Items::FEW, u32::MAX),
            _ => (Items::MANY, u32::MAX),
        };
        let max_workgroups = self.max_workgroups.min(workgroups);
        let [ordered_atomics, ordered_workgroups] = [vendor == Vendor::Nvidia; 2];
        Self { items, max_workgroups, ordered_atomics, ordered_workgroups, ..self }
    }
}

#[test]
fn each_kind_of_device_gets_its_row() {
    use {Platform as P, Vendor as V};
    let (few, many, all) = (Items::FEW, Items::MANY, Profile::DEFAULT.max_workgroups);
    for (vendor, platform, max_lanes, wanted) in [
        (V::Mobile, P::Metal, None, (few, LOOPING_WORKGROUPS)),
        (V::Mobile, P::Metal, Some(32), (few, LOOPING_WORKGROUPS)),
        (V::Unknown, P::Other, Some(32), (few, LOOPING_WORKGROUPS)),
        (V::Mobile, P::Other, Some(16), (few, all)),
        (V::Nvidia, P::Direct3d, None, (few, all)),
        (V::Nvidia, P::Direct3d, Some(32), (many, all)),
        (V::Other, P::Other, None, (many, all)),
    ] {
        let tuned = Profile { max_lanes, ..Profile::DEFAULT }.tuned(vendor, platform);
        assert_eq!((tuned.items, tuned.max_workgroups), wanted, "{vendor:?} on {platform:?}");
        assert_eq!(tuned.ordered_atomics, vendor == V::Nvidia);
    }
}
