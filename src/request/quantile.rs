//! The arithmetic of a quantile, which the CPU and GPU paths share so that they agree to the bit.

use super::dtype::{DType, Kind};

/// The quantile `q` of `count` numbers, given the number at each rank.
pub(crate) fn quantile(q: f64, count: u32, mut number_at: impl FnMut(u32) -> f64) -> f64 {
    let Some(last) = count.checked_sub(1) else {
        return f64::NAN;
    };
    let h = f64::from(last) * q;
    let t = h - h.floor();
    let (a, b) = (number_at(h.floor() as u32), number_at(h.ceil() as u32));
    if a == b {
        a
    } else if a.is_infinite() && b.is_infinite() {
        // The sign of the NaN that `a + b` gives here differs between processors.
        f64::NAN
    } else if a.is_infinite() || b.is_infinite() {
        a + b
    } else if (b - a).is_infinite() {
        a * (1.0 - t) + b * t
    } else {
        a + (b - a) * t
    }
}

/// The value of a top-aligned key that is not NaN.
pub(crate) fn to_f64(dtype: DType, key: u64) -> f64 {
    let unused_bits = 64 - dtype.bits();
    match dtype.kind() {
        Kind::Unsigned => (key >> unused_bits) as f64,
        Kind::Signed => (key.cast_signed() >> unused_bits) as f64,
        Kind::Float { exponent_bits } => {
            let sign = key & (1 << 63);
            let fields = (key ^ sign) >> (11 - exponent_bits);
            let bias = (1 << (exponent_bits - 1)) - 1;
            let magnitude = if fields >> 52 == 2 * bias + 1 {
                f64::INFINITY
            } else {
                // Scaling by a power of two corrects the exponent's bias, for subnormals too.
                f64::from_bits(fields) * f64::from_bits((2046 - bias) << 52)
            };
            f64::from_bits(sign | magnitude.to_bits())
        }
    }
}
