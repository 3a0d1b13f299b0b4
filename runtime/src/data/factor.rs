//! A column of categories.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use super::origin::Origin;
use super::shared::Shared;
use crate::{Error, Result};

/// A column of categories, each row one of a sorted list of levels. It is cheap to clone.
///
/// [`Table::factor`](crate::Table::factor) gives one, for `data site: factor = ..` in a model.
#[derive(Clone, Debug)]
pub struct Factor<'a> {
    codes: Shared<'a, u32>,
    levels: Arc<[String]>,
    pub(super) origin: Origin,
}

impl<'a> Factor<'a> {
    /// The code of a row with no level.
    pub(crate) const MISSING: u32 = u32::MAX;

    /// Makes a level of each distinct key. `name` spells a key, and is called once for each.
    pub(super) fn from_keys<K: Copy + Eq + Hash>(
        keys: impl Iterator<Item = Option<K>>,
        name: impl Fn(K) -> String,
    ) -> Self {
        let mut seen = HashMap::new();
        let mut names = Vec::new();
        let mut code = |key: K| {
            *seen.entry(key).or_insert_with(|| {
                names.push(name(key));
                (names.len() - 1) as u32
            })
        };
        let mut codes: Vec<u32> = keys.map(|key| key.map_or(Self::MISSING, &mut code)).collect();

        let order = sorted_order(&names);
        let mut ranks = vec![0; order.len()];
        for (rank, &code) in order.iter().enumerate() {
            ranks[code] = rank as u32;
        }
        for code in &mut codes {
            *code = ranks.get(*code as usize).copied().unwrap_or(Self::MISSING);
        }
        let levels = order.iter().map(|&code| std::mem::take(&mut names[code])).collect();
        Self { codes: codes.into(), levels, origin: Origin::default() }
    }

    /// Its combinations with `other`, which has the same rows. A row that lacks either has no level.
    pub(super) fn crossed(&self, other: &Factor) -> Result<Factor<'static>> {
        let pairs = self.codes.iter().zip(other.codes());
        let keys = pairs.map(|(&a, &b)| (a.max(b) != Self::MISSING).then_some((a, b)));
        let mut crossed = Factor::from_keys(keys, |(a, b)| {
            format!("{}:{}", self.levels[a as usize], other.levels[b as usize])
        });
        if let Some(twins) = crossed.levels.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::data(format!(
                "two combinations of levels are both spelt `{}`; rename the levels that hold a `:`",
                twins[0]
            )));
        }
        let header = self.header().zip(other.header()).map(|(a, b)| format!("{a}:{b}").into());
        crossed.origin = Origin { header, ..self.origin.clone() };
        Ok(crossed)
    }

    /// The distinct values, sorted: by value if all are numbers, else as text.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    /// The same factor, borrowing nothing.
    pub fn into_owned(self) -> Factor<'static> {
        Factor { codes: self.codes.into_owned(), levels: self.levels, origin: self.origin }
    }

    /// Each row's index among the levels, or [`Self::MISSING`].
    pub(crate) fn codes(&self) -> &[u32] {
        &self.codes
    }

    pub(crate) fn shared_codes(&self) -> &Shared<'a, u32> {
        &self.codes
    }

    /// Its name in the table that it came from.
    pub(crate) fn header(&self) -> Option<&str> {
        self.origin.header.as_deref()
    }

    /// Words a 0-based row for an error: "row 3", or "row 3 (line 7 of cases.csv)".
    pub(crate) fn locate(&self, row: usize) -> String {
        self.origin.rows.locate(row)
    }
}

fn sorted_order(names: &[String]) -> Vec<usize> {
    let numbers: Option<Vec<f64>> = names.iter().map(|name| name.parse().ok()).collect();
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_unstable_by(|&a, &b| {
        let by_value = numbers.as_ref().map_or(Ordering::Equal, |x| x[a].total_cmp(&x[b]));
        by_value.then_with(|| names[a].cmp(&names[b]))
    });
    order
}
