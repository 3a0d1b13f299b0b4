//! What must hold of any data before work begins: matching lengths, and no value missing.

use rayon::prelude::*;
use wilks_plan::{Data, Member, Plan};

use super::binding::Store;
use super::compiled::Item;
use crate::data::{Column, Factor};
use crate::math::{Lane, Vectorized, dispatch};
use crate::{Error, Result};

/// Values that one task screens.
const STRETCH: usize = 1 << 16;

/// The length of each row set, given each parameter's number of elements.
pub(super) fn lengths(
    plan: &Plan,
    items: &[Item],
    elements: impl Fn(usize) -> usize,
) -> Result<Vec<usize>> {
    let describe = |member: Member| match member {
        Member::Data(data) => (&plan.data[data].name, items[data].len(), "rows"),
        Member::Elements(parameter) => {
            (&plan.parameters[parameter].name, elements(parameter), "elements")
        }
    };
    let length = |members: &[Member]| {
        let Some((name, length, unit)) = members.first().map(|&first| describe(first)) else {
            return Ok(1);
        };
        match members.iter().map(|&member| describe(member)).find(|other| other.1 != length) {
            Some((other, other_length, other_unit)) => Err(Error::data(format!(
                "`{name}` has {length} {unit} but `{other}` has {other_length} {other_unit}; \
                 what is used together must have one length"
            ))),
            None if length == 0 => {
                Err(Error::data(format!("`{name}` has 0 {unit}; a model needs some data")))
            }
            None if u32::try_from(length).is_err() => Err(Error::new(
                crate::ErrorKind::Limit,
                format!("`{name}` has {length} {unit}; the limit is {}", u32::MAX),
            )),
            None => Ok(length),
        }
    };
    plan.row_sets.iter().map(|rows| length(&rows.members)).collect()
}

/// Refuses a missing or infinite value in any item that the model uses, and bare dates after `..`.
/// The columns in `excused` are left to others.
pub(super) fn values(plan: &Plan, items: &[Item], excused: &[usize]) -> Result<()> {
    let is_used =
        |data: usize| plan.row_sets.iter().any(|rows| rows.members.contains(&Member::Data(data)));
    let mut columns: Vec<(usize, Option<usize>, &Column)> = Vec::new();
    for (data, (declared, item)) in plan.data.iter().zip(items).enumerate() {
        match item {
            Item::Scalar(value) if value.is_nan() && !declared.may_be_open => {
                return Err(Error::data(format!("`{}` is missing (NaN)", declared.name)));
            }
            _ if !is_used(data) => {}
            Item::Column(column) => {
                refuse_bare_dates(declared, column)?;
                columns.extend(
                    (!declared.may_be_open && !excused.contains(&data))
                        .then_some((data, None, column)),
                );
            }
            Item::Matrix(matrix) => columns
                .extend(matrix.columns().iter().enumerate().map(|(at, own)| (data, Some(at), own))),
            Item::Factor(factor) => {
                if let Some(row) = factor.codes().iter().position(|&code| code == Factor::MISSING) {
                    return Err(missing(
                        &titled(&declared.name, factor.header()),
                        &factor.locate(row),
                    ));
                }
            }
            Item::Scalar(_) => {}
        }
    }

    let is_sound = |values: &[f64]| dispatch(AllFinite(values));
    let all_sound = if columns.iter().map(|column| column.2.len()).sum::<usize>() > 4 * STRETCH {
        columns.par_iter().all(|column| column.2.values().par_chunks(STRETCH).all(is_sound))
    } else {
        columns.iter().all(|column| is_sound(column.2.values()))
    };
    for (data, position, column) in columns.into_iter().filter(|_| !all_sound) {
        let Some(row) = column.values().iter().position(|value| !value.is_finite()) else {
            continue;
        };
        let name = &plan.data[data].name;
        let title = match (position, items[data].elements().0) {
            (Some(at), Some(names)) => format!("column `{}` of `{name}`", names[at]),
            (Some(at), None) => format!("column {} of `{name}`", at + 1),
            (None, _) => titled(name, column.header()),
        };
        return Err(match column.values()[row] {
            value if value.is_nan() => missing(&title, &column.locate(row)),
            value => Error::data(format!(
                "{title} is {value} in {}; only an end of `lo..hi` may be infinite",
                column.locate(row)
            )),
        });
    }
    Ok(())
}

/// The parameters whose derived column in some predictor is not finite throughout.
pub(super) fn infinite_slopes(plan: &Plan, store: &Store) -> Vec<usize> {
    let is_infinite =
        |column: usize| column >= plan.data.len() && !dispatch(AllFinite(&store.columns[column]));
    let terms = plan.predictors.iter().flat_map(|predictor| &predictor.terms);
    terms
        .filter(|term| term.column.is_some_and(is_infinite))
        .map(|term| term.coefficient.parameter())
        .collect()
}

/// A name in the model, with its name in a table where that differs.
fn titled(name: &str, header: Option<&str>) -> String {
    match header.filter(|&header| header != name) {
        Some(header) => format!("`{name}` (column `{header}`)"),
        None => format!("`{name}`"),
    }
}

fn missing(title: &str, row: &str) -> Error {
    Error::data(format!(
        "{title} is missing in {row}; fill it in, or leave such rows out with `drop_missing`"
    ))
}

fn refuse_bare_dates(declared: &Data, column: &Column) -> Result<()> {
    let is_whole = |day: &f64| !day.is_finite() || day.fract() == 0.0;
    if declared.must_not_be_dates && column.is_date() && column.values().iter().all(is_whole) {
        let name = &declared.name;
        return Err(Error::data(format!(
            "`{name}` holds dates, and `..{name}` would end as that day begins; write `..={name}` to include the day"
        )));
    }
    Ok(())
}

struct AllFinite<'a>(&'a [f64]);

impl Vectorized for AllFinite<'_> {
    type Output = bool;

    /// x × 0 is NaN unless x is finite.
    #[inline(always)]
    fn run<L: Lane>(self, token: L::Token) -> bool {
        let zero = L::splat(token, 0.0);
        let (mut sums, mut groups) = ([zero; 4], self.0.chunks_exact(4 * L::WIDTH));
        for group in &mut groups {
            for (at, sum) in sums.iter_mut().enumerate() {
                *sum = L::load(token, &group[at * L::WIDTH..]).mul_add(zero, *sum);
            }
        }
        (sums[0] + sums[1] + sums[2] + sums[3]).sum() == 0.0
            && groups.remainder().iter().all(|value| value.is_finite())
    }
}
