//! A sweep of requests and devices, and what must hold over it with no GPU.

mod export;
mod kernels;
mod on_cpu;
mod plans;

use super::arguments::Value;
use super::{Arguments, CALLS, Request, Use};
use crate::data::{Array, DType, MAX_ELEMENTS, Rows};
use crate::error::Result;
use crate::plan::{Items, Kernel, Profile};
use crate::primitives::sort::Algorithm;

impl Kernel {
    /// 0 for a constant that it does not have.
    pub fn constant(&self, name: &str) -> u32 {
        self.constants.iter().find(|it| it.0 == name).map_or(0, |it| it.1)
    }
}

const fn device(max_threads: u32, workgroup_bytes: u32, max_lanes: u32) -> Profile {
    Profile { max_threads, workgroup_bytes, max_lanes: Some(max_lanes), ..Profile::DEFAULT }
}

pub(crate) const COMPATIBILITY: Profile = Profile { max_workgroups: 65535, ..Profile::LEAST };
const APPLE: Profile = Profile { items: Items::FEW, ..device(1024, 32768, 32) };
/// Direct3D with FXC. Safari and Firefox on a Mac differ only in their workgroups.
const FXC: Profile = Profile { max_lanes: None, ..APPLE };
const INTEL: Profile = device(1024, 65536, 32);
const AMD: Profile = device(1024, 65536, 64);
pub(crate) const MALI: Profile = Profile { max_threads: 512, max_lanes: Some(16), ..APPLE };
const ADRENO: Profile = Profile { max_lanes: Some(128), ..APPLE };
pub(crate) const NVIDIA: Profile =
    Profile { ordered_atomics: true, ordered_workgroups: true, ..device(1024, 49152, 32) };

const PROFILES: [Profile; 12] = [
    Profile::DEFAULT,
    COMPATIBILITY,
    Profile { max_workgroups: 3, ..device(256, 16384, 128) },
    Profile { max_lanes: Some(16), items: Items::FEW, ..COMPATIBILITY },
    FXC,
    APPLE,
    INTEL,
    AMD,
    MALI,
    ADRENO,
    NVIDIA,
    // Direct3D gives a workgroup less.
    Profile { workgroup_bytes: 32768, ..NVIDIA },
];

pub(crate) fn layouts() -> Vec<Rows> {
    let mut layouts = Vec::new();
    for length in [1, 100, 700, 1024, 2000, 4000, 8000, 16000, 50_000, 1 << 20, 1 << 27] {
        layouts.extend([Rows::flat(length), Rows::Counted { capacity: length }]);
        layouts.extend([1, 1000, 1 << 20].map(|rows| Rows::Ragged { rows, total: length }));
        for (outer, inner) in [(3, 1), (100_000, 1), (2, 3), (1, 600)] {
            layouts.push(Rows::Dense { outer, length, inner });
        }
    }
    layouts.retain(|rows| rows.total() <= MAX_ELEMENTS);
    layouts
}

type Given = (&'static str, Value);

fn array(dtype: DType, length: u32) -> Value {
    Value::Array(Array { dtype, length: length.into() })
}

fn arguments(given: impl IntoIterator<Item = Given>) -> Arguments {
    let mut arguments = Arguments::default();
    given.into_iter().for_each(|(name, value)| {
        arguments.set(name, value);
        assert!(arguments.get(name).is_some(), "{name} is no argument, or is of another type");
    });
    arguments
}

fn request_by_name(call: &str, arguments: &Arguments) -> Result<Request> {
    CALLS.iter().find(|signature| signature.name == call).unwrap().request(arguments)
}

/// `None` if the result would be past the limit.
fn try_request(call: &str, dtype: DType, rows: Rows, own: &[Given]) -> Option<Request> {
    let layout = match rows {
        Rows::Dense { outer, length, inner } => {
            let shape = [outer, length, inner].map(f64::from).to_vec();
            vec![("shape", Value::Numbers(shape.into())), ("axis", Value::Number(1.0))]
        }
        Rows::Ragged { rows, .. } => vec![("offsets", array(DType::U32, rows + 1))],
        Rows::Counted { .. } => Vec::new(),
    };
    let given = [&[("keys", array(dtype, rows.total()))], &layout[..], own].concat();
    match request_by_name(call, &arguments(given)) {
        Ok(request) if matches!(rows, Rows::Counted { .. }) => request.counted(),
        Ok(request) => Some(request),
        Err(error) if error.message().contains("limit") => None,
        Err(error) => panic!("{error}"),
    }
}

pub(crate) fn request(call: &str, dtype: DType, rows: Rows, own: &[Given]) -> Request {
    try_request(call, dtype, rows, own).unwrap()
}

/// A call on a table with columns of these types.
fn table(call: &str, dtypes: &[DType], length: u32, own: &[Given]) -> Request {
    let column = |dtype: &DType| arguments([("keys", array(*dtype, length))]);
    let columns = ("columns", Value::Records(dtypes.iter().map(column).collect()));
    request_by_name(call, &arguments([&[columns], own].concat())).unwrap()
}

/// `None` unless there is one flat row.
fn culling(dtype: DType, rows: Rows) -> Option<Request> {
    let shape = ("shape", Value::Numbers(vec![rows.total().into()].into()));
    let given = arguments([shape, ("dtype", Value::choice(dtype)), ("cull", Value::Flag(true))]);
    let flat = request_by_name("argsort", &Arguments { usage: Use::Spec, ..given }).unwrap();
    [flat.counted(), Some(flat)].into_iter().flatten().find(|request| request.rows == rows)
}

/// Every operation in its main forms, each with a description. With `key_bits`, only the sorts.
pub(crate) fn requests(dtype: DType, key_bits: Option<u32>, rows: Rows) -> Vec<(String, Request)> {
    let (length, number) = (rows.longest(), |name, value: u32| (name, Value::Number(value.into())));
    let mut calls = Vec::new();
    for algorithm in
        [Algorithm::Auto, Algorithm::Bitonic, Algorithm::Merge, Algorithm::Radix, Algorithm::Sample]
    {
        let values = |dtype| Some(("values", array(dtype, rows.total())));
        for (call, values) in [
            ("sort", None),
            ("argsort", None),
            ("sortByKey", values(DType::U32)),
            ("sortByKey", values(DType::U64)),
        ] {
            let own = [
                values,
                key_bits.map(|bits| number("keyBits", bits)),
                Some(("algorithm", Value::choice(algorithm))),
            ];
            calls.push((call, own.into_iter().flatten().collect::<Vec<_>>()));
        }
    }
    if key_bits.is_none() {
        for k in [1, length.min(2), length.min(40), length.div_ceil(3), length] {
            calls.extend(
                [true, false].map(|it| ("topk", vec![number("k", k), ("sorted", Value::Flag(it))])),
            );
            calls.push((
                if k > 1 { "argpartition" } else { "partition" },
                vec![number("kth", k - 1)],
            ));
        }
        if rows.is_ragged() {
            calls.extend([1000, 5000, 40_000, 1 << 20].map(|k| ("topk", vec![number("k", k)])));
        }
        if !matches!(rows, Rows::Counted { .. }) {
            calls.push(("rank", Vec::new()));
            calls.extend(
                [1, 20].map(|qs| ("quantiles", vec![("qs", Value::Numbers(vec![0.5; qs].into()))])),
            );
        }
    }
    let described = |(call, own): &(&str, Vec<_>)| {
        Some((
            format!("{call} of {dtype:?} {rows:?} with {own:?}"),
            try_request(call, dtype, rows, own)?,
        ))
    };
    let mut requests: Vec<_> = calls.iter().filter_map(described).collect();
    if matches!(dtype, DType::F32 | DType::U32) {
        requests.extend(culling(dtype, rows).map(|it| (format!("culling {dtype:?} {rows:?}"), it)));
    }
    if key_bits.is_none() && rows == Rows::flat(length) {
        let (keys, chosen) = (("keys", array(dtype, length)), ("rows", array(DType::U32, length)));
        let page = [chosen.clone(), number("limit", 1)];
        let search = arguments([keys.clone(), ("needles", array(dtype, length))]);
        for request in [
            table("argsortBy", &[DType::U8, dtype, dtype], length, &[chosen]),
            table("argsortBy", &[dtype], length, &page),
            table("groupBy", &[DType::U8, dtype], length, &[]),
            request_by_name("unique", &arguments([keys])).unwrap(),
            request_by_name("searchsorted", &search).unwrap(),
        ] {
            requests.push((format!("{} of {length} {dtype:?}", request.name), request));
        }
    }
    requests
}

fn for_each_request(check: impl FnMut(&str, &Request, Profile)) {
    for_each_request_on(&PROFILES, check);
}

pub(crate) fn for_each_request_on(
    profiles: &[Profile],
    mut check: impl FnMut(&str, &Request, Profile),
) {
    let whole = [DType::F32, DType::F64, DType::Bf16, DType::U8].map(|dtype| (dtype, None));
    for (dtype, key_bits) in whole.into_iter().chain([(DType::U32, Some(0)), (DType::U64, Some(9))])
    {
        for (name, request) in
            layouts().into_iter().flat_map(|rows| requests(dtype, key_bits, rows))
        {
            profiles.iter().for_each(|profile| check(&name, &request, *profile));
        }
    }
}
