//! Enums that JavaScript gives as strings.

/// One of a few values that each have a name.
pub(crate) trait Choice: Copy + PartialEq + 'static {
    const NAMES: &[&str];
    /// In the order of `NAMES`.
    const VALUES: &[Self];

    fn position(self) -> usize {
        Self::VALUES.iter().position(|value| *value == self).unwrap_or_default()
    }

    fn name(self) -> &'static str {
        Self::NAMES[self.position()]
    }
}

macro_rules! choices {
    ($($type:ident { $($value:ident $name:literal),+ })+) => {$(
        impl $crate::data::Choice for $type {
            const NAMES: &[&str] = &[$($name),+];
            const VALUES: &[Self] = &[$(Self::$value),+];
        }
    )+};
}
pub(crate) use choices;
