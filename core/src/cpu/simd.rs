//! The hot loops that the compiler does not vectorise for WASM, and their plain forms.

pub(super) use forms::{counts_below, digits_of, floats_at_most};

#[cfg(all(target_family = "wasm", target_feature = "simd128"))]
mod forms {
    use std::arch::wasm32::*;

    use crate::cpu::code::Code;

    #[inline(always)]
    fn load(bytes: &[u8], at: usize) -> v128 {
        bytemuck::pod_read_unaligned(&bytes[16 * at..][..16])
    }

    #[inline(always)]
    pub fn counts_below(group: &[u32; 16], codes: &[u32]) -> [u32; 16] {
        // Processors compare signed lanes faster.
        let signed = |lanes| v128_xor(lanes, i32x4_splat(i32::MIN));
        let group = bytemuck::cast::<_, [v128; 4]>(*group).map(signed);
        let mut counts = [u32x4_splat(0); 4];
        for &code in codes {
            for (count, own) in counts.iter_mut().zip(group) {
                *count = i32x4_sub(*count, i32x4_lt(signed(u32x4_splat(code)), own));
            }
        }
        bytemuck::cast(counts)
    }

    #[inline(always)]
    pub fn digits_of<C: Code>(items: &[C; 8], least: u64, shift: u32, mask: u32) -> [u64; 2] {
        let bytes = bytemuck::cast_slice(items);
        let two = |at| u64x2_shr(u64x2_sub(load(bytes, at), u64x2_splat(least)), shift);
        let four = |at| match C::BITS {
            32 => u32x4_shr(u32x4_sub(load(bytes, at), u32x4_splat(least as u32)), shift),
            _ => u32x4_shuffle::<0, 2, 4, 6>(two(2 * at), two(2 * at + 1)),
        };
        let mask = u32x4_splat(mask);
        bytemuck::cast(u16x8_narrow_i32x4(v128_and(four(0), mask), v128_and(four(1), mask)))
    }

    #[inline(always)]
    pub fn floats_at_most<const WIDTH: usize>(bytes: &[u8; 64], sign: u64, most: f64) -> bool {
        let holds = |at| match WIDTH {
            4 => f32x4_le(
                v128_xor(load(bytes, at), u32x4_splat((sign >> 32) as u32)),
                f32x4_splat(most as f32),
            ),
            _ => f64x2_le(v128_xor(load(bytes, at), u64x2_splat(sign)), f64x2_splat(most)),
        };
        u32x4_all_true(v128_and(v128_and(holds(0), holds(1)), v128_and(holds(2), holds(3))))
    }
}

#[cfg(not(all(target_family = "wasm", target_feature = "simd128")))]
mod forms {
    use crate::cpu::code::Code;

    /// How many of the codes are below each of the group.
    #[inline(always)]
    pub fn counts_below(group: &[u32; 16], codes: &[u32]) -> [u32; 16] {
        group.map(|own| codes.iter().map(|&code| u32::from(code < own)).sum())
    }

    /// The bits of `mask` of each item, once it is less `least` and shifted down.
    #[inline(always)]
    pub fn digits_of<C: Code>(items: &[C; 8], least: u64, shift: u32, mask: u32) -> [u64; 2] {
        let digit =
            |item: C| ((item.minus(C::truncate(least)) >> shift).into() as u32 & mask) as u16;
        bytemuck::cast(items.map(digit))
    }

    /// Whether that holds for all the floats of `WIDTH` bytes: see `float_at_most`.
    #[inline(always)]
    pub fn floats_at_most<const WIDTH: usize>(bytes: &[u8; 64], sign: u64, most: f64) -> bool {
        let keys = bytes.as_chunks::<WIDTH>().0.iter();
        keys.fold(true, |all, key| all & super::float_at_most(key, sign, most))
    }
}

/// Whether an f32 or an f64 is at most `most`, once the top bit of `sign` is XORed into its own.
#[inline(always)]
pub(super) fn float_at_most(key: &[u8], sign: u64, most: f64) -> bool {
    match key.len() {
        4 => {
            f32::from_bits(bytemuck::pod_read_unaligned::<u32>(key) ^ (sign >> 32) as u32)
                <= most as f32
        }
        _ => f64::from_bits(bytemuck::pod_read_unaligned::<u64>(key) ^ sign) <= most,
    }
}
