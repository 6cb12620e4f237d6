//! Strings of bytes, however they are held. The order of UTF-8's bytes is that of its code points.

use std::cmp::Ordering;

/// Public only so that the sealed trait [`Text`](crate::Text) can name it.
#[derive(Clone, Copy, Debug)]
pub enum Texts<'a> {
    /// As in Arrow: string `at` is `bytes[offsets[at]..offsets[at + 1]]`.
    Packed {
        offsets: &'a [u32],
        bytes: &'a [u8],
    },
    Borrowed(&'a [&'a str]),
    Owned(&'a [String]),
}

impl<'a> Texts<'a> {
    pub fn len(self) -> usize {
        match self {
            Self::Packed { offsets, .. } => offsets.len().saturating_sub(1),
            Self::Borrowed(texts) => texts.len(),
            Self::Owned(texts) => texts.len(),
        }
    }

    /// Empty if there is no such string.
    #[inline(always)]
    pub fn at(self, at: usize) -> &'a [u8] {
        let text = match self {
            Self::Packed { offsets, bytes } => (offsets.get(at..).and_then(<[u32]>::first_chunk))
                .and_then(|&[start, end]| bytes.get(start as usize..end as usize)),
            Self::Borrowed(texts) => texts.get(at).map(|text| text.as_bytes()),
            Self::Owned(texts) => texts.get(at).map(String::as_bytes),
        };
        text.unwrap_or_default()
    }
}

/// The first 8 bytes as a number that sorts as they do, with zeros for those that are missing.
#[inline(always)]
pub fn leading_word(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    if let Some(word) = bytes.first_chunk() {
        u64::from_be_bytes(*word)
    } else if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        let [first, last] = [first, last].map(|half| u64::from(u32::from_be_bytes(*half)));
        first << 32 | last << (64 - 8 * length)
    } else if length > 0 {
        let byte = |at: usize| u64::from(bytes[at]) << (56 - 8 * at);
        byte(0) | byte(length / 2) | byte(length - 1)
    } else {
        0
    }
}

/// How many bytes two strings start with in common. WASM's `memcmp` goes byte by byte.
#[inline]
pub fn shared_prefix(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let same =
        8 * words.take_while(|(a, b)| u64::from_ne_bytes(**a) == u64::from_ne_bytes(**b)).count();
    let differing = leading_word(&a[same..]) ^ leading_word(&b[same..]);
    (same + differing.leading_zeros() as usize / 8).min(a.len()).min(b.len())
}

#[inline]
pub fn compare_bytes(a: &[u8], b: &[u8]) -> Ordering {
    if cfg!(not(target_family = "wasm")) {
        return a.cmp(b);
    }
    let shared = shared_prefix(a, b);
    a.get(shared).cmp(&b.get(shared))
}
