//! The cases that `tests/columns/shared-cases.test.js` runs through the npm package.
//!
//! A case names a call, its columns, its other operands and its options as JavaScript does, and
//! `groups` names the column to group by. A string stands for a number that JSON lacks, and a null
//! in a column of numbers lies over a 0. Of a result in parts, those that are expected are compared.

use pollster::block_on;
use serde_json::Value;
use wgsort::{Column, Error, Key, Nan, Nulls, Options, Side, Sorter, Ties, Zeros};

use crate::support::{BOTH, CPU};

/// The arrays of a result, by name. A result that is one array has no name.
type Parts = Vec<(&'static str, Vec<f64>)>;

fn number(value: &Value) -> f64 {
    value.as_str().map_or(value.as_f64().unwrap_or(0.0), |text| text.parse().unwrap())
}

fn list<'a, T>(value: &'a Value, element: impl Fn(&'a Value) -> T) -> Vec<T> {
    value.as_array().into_iter().flatten().map(element).collect()
}

fn words(value: &Value) -> Vec<u32> {
    list(value, |it| number(it) as u32)
}

fn wide<T: Into<f64>>(array: Vec<T>) -> Vec<f64> {
    array.into_iter().map(Into::into).collect()
}

fn whole<T: Into<f64>>(array: Vec<T>) -> Parts {
    vec![("", wide(array))]
}

enum Values<'a> {
    F64(Vec<f64>),
    I32(Vec<i32>),
    Text(Vec<&'a str>),
}

struct Named<'a> {
    values: Values<'a>,
    validity: Option<Vec<u8>>,
}

impl<'a> Named<'a> {
    fn new(columns: &'a Value, name: &Value) -> Self {
        let column = &columns[name.as_str().unwrap()];
        let given = &column["values"];
        let values = match column["type"].as_str().unwrap() {
            "f64" => Values::F64(list(given, number)),
            "i32" => Values::I32(list(given, |it| number(it) as i32)),
            "text" => Values::Text(list(given, |it| it.as_str().unwrap_or_default())),
            other => panic!("no column is of {other}"),
        };
        let validity = list(given, |it| u8::from(!it.is_null()));
        Self { values, validity: validity.contains(&0).then_some(validity) }
    }

    fn column(&self) -> Column<'_> {
        let column = match &self.values {
            Values::F64(keys) => Column::new(keys),
            Values::I32(keys) => Column::new(keys),
            Values::Text(texts) => Column::text(texts),
        };
        self.validity.as_ref().map_or(column, |validity| column.validity(validity))
    }
}

fn run(it: &Sorter, columns: &Value, case: &Value) -> Result<Parts, Error> {
    let given = &case["options"];
    let (rows, offsets) = (words(&given["rows"]), words(&given["offsets"]));
    let groups = given.get("groups").map(|name| {
        let by = Named::new(columns, name);
        block_on(CPU.sorter().group_by(&[by.column()], &Options::new())).unwrap()
    });
    let mut options = Options::new();
    for (name, value) in given.as_object().into_iter().flatten() {
        options = match (name.as_str(), value.as_str().unwrap_or_default()) {
            ("rows", _) => options.rows(&rows),
            ("offsets", _) => options.offsets(&offsets),
            ("groups", _) => options.groups(groups.as_ref().unwrap()),
            ("shape", _) => options.shape(&list(value, |it| number(it) as usize)),
            ("axis", _) => options.axis(number(value) as isize),
            ("skip", _) => options.skip(number(value) as usize),
            ("limit", _) => options.limit(number(value) as usize),
            ("descending", _) => options.descending(value == true),
            ("largest", _) => options.largest(value == true),
            ("sorted", _) => options.sorted(value == true),
            ("nulls", "first") => options.nulls(Nulls::First),
            ("nan", "largest") => options.nan(Nan::Largest),
            ("zeros", "signed") => options.zeros(Zeros::Signed),
            ("side", "right") => options.side(Side::Right),
            ("ties", "max") => options.ties(Ties::Max),
            ("ties", "average") => options.ties(Ties::Average),
            ("ties", "dense") => options.ties(Ties::Dense),
            ("ties", "ordinal") => options.ties(Ties::Ordinal),
            _ => panic!("{name}: {value} is not known here"),
        };
    }
    if case.get("columns").is_some() {
        block_on(on_table(it, columns, case, &options))
    } else {
        block_on(on_column(it, columns, case, &options))
    }
}

async fn on_table(
    it: &Sorter,
    columns: &Value,
    case: &Value,
    options: &Options<'_>,
) -> Result<Parts, Error> {
    let named = list(&case["columns"], |given| (Named::new(columns, &given["keys"]), given));
    let table = Vec::from_iter(named.iter().map(|(named, given)| {
        let nulls = if given["nulls"] == "first" { Nulls::First } else { Nulls::Last };
        named.column().descending(given["descending"] == true).nulls(nulls)
    }));
    Ok(match case["call"].as_str().unwrap() {
        "argsortBy" => whole(it.argsort_by(&table, options).await?),
        "updateOrder" => {
            let (order, changed) = (words(&case["order"]), words(&case["changed"]));
            whole(it.update_order(&order, &table, &changed, options).await?)
        }
        "groupBy" => {
            let groups = it.group_by(&table, options).await?;
            vec![("rows", wide(groups.rows)), ("offsets", wide(groups.offsets))]
        }
        other => panic!("{other} takes no table"),
    })
}

async fn on_column(
    it: &Sorter,
    columns: &Value,
    case: &Value,
    options: &Options<'_>,
) -> Result<Parts, Error> {
    let named = Named::new(columns, &case["keys"]);
    let (column, k, kth) = (named.column(), number(&case["k"]), number(&case["kth"]));
    let nullable = named.validity.as_deref().into_iter().fold(options.clone(), Options::validity);
    Ok(match (case["call"].as_str().unwrap(), &named.values) {
        ("argsort", _) => whole(it.argsort(column, options).await?),
        ("argpartition", _) => whole(it.argpartition(column, kth as isize, options).await?),
        ("quantiles", _) => whole(it.quantiles(column, &list(&case["qs"], number), options).await?),
        ("rank", _) => whole(it.rank(column, options).await?),
        ("searchsorted", _) => {
            let needles = Named::new(columns, &case["needles"]);
            whole(it.searchsorted(column, needles.column(), options).await?)
        }
        ("unique", _) => {
            let unique = it.unique(column, options).await?;
            vec![("counts", wide(unique.counts)), ("indices", wide(unique.indices))]
        }
        ("topk", Values::Text(_)) => {
            vec![("indices", wide(it.topk_indices(column, k as usize, options).await?))]
        }
        (_, Values::F64(keys)) => on_slice(it, columns, case, keys, &nullable).await?,
        (_, Values::I32(keys)) => on_slice(it, columns, case, keys, &nullable).await?,
        (other, Values::Text(_)) => panic!("{other} takes no text"),
    })
}

async fn on_slice<K: Key + Into<f64>>(
    it: &Sorter,
    columns: &Value,
    case: &Value,
    keys: &[K],
    options: &Options<'_>,
) -> Result<Parts, Error> {
    let indexed =
        |(values, indices)| vec![("values", wide::<K>(values)), ("indices", wide::<u32>(indices))];
    Ok(match case["call"].as_str().unwrap() {
        "sort" => whole(it.sort(keys, options).await?),
        "partition" => whole(it.partition(keys, number(&case["kth"]) as isize, options).await?),
        "sortWithIndices" => indexed(it.sort_with_indices(keys, options).await?),
        "topk" => indexed(it.topk(keys, number(&case["k"]) as usize, options).await?),
        "sortByKey" => {
            let values = list(&columns[case["values"].as_str().unwrap()]["values"], number);
            let (keys, values) = it.sort_by_key(keys, &values, options).await?;
            vec![("keys", wide(keys)), ("values", values)]
        }
        other => panic!("{other} is no call"),
    })
}

#[test]
fn the_crate_gives_what_the_package_does() {
    let file: Value = serde_json::from_str(include_str!("../support/shared-cases.json")).unwrap();
    for case in file["cases"].as_array().unwrap() {
        // A search through `rows`, and an update that places no row, come to no backend.
        let has_no_side =
            case["call"] == "searchsorted" || case["changed"].as_array().is_some_and(Vec::is_empty);
        let call = |it: &Sorter| run(it, &file["columns"], case);
        let results = if has_no_side {
            vec![call(CPU.sorter()).unwrap()]
        } else {
            BOTH.map(|target| target.call(&format!("{case} on {}", target.name), call)).into()
        };
        let expected = match &case["expected"] {
            Value::Object(parts) => {
                parts.iter().map(|(name, part)| (name.as_str(), part)).collect()
            }
            array => vec![("", array)],
        };
        for (parts, (name, want)) in
            results.iter().flat_map(|it| expected.iter().map(move |part| (it, part)))
        {
            let (_, got) = parts.iter().find(|part| part.0 == *name).unwrap();
            // As text, NaNs are equal and the zeros differ.
            assert_eq!(format!("{got:?}"), format!("{:?}", list(want, number)), "{name} of {case}");
        }
    }
}
