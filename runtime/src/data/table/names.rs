//! Finding a column by a name that may be spelled a little differently.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::data::text::excerpt;
use crate::{Error, Result};

/// The position of each header, or `None` for one that repeats.
pub(super) fn places(headers: &[String]) -> HashMap<String, Option<usize>> {
    let mut places = HashMap::with_capacity(headers.len());
    for (place, header) in headers.iter().enumerate() {
        places.entry(header.clone()).and_modify(|own| *own = None).or_insert(Some(place));
    }
    places
}

/// The one header that `name` means: exactly, else but for case and spaces, else as an identifier.
pub(super) fn find(headers: &[String], name: &str) -> Result<Option<usize>> {
    let name = name.strip_prefix("r#").unwrap_or(name);
    // Punctuation that the user typed is meant: `CD4-` must not find `CD4+`.
    let is_identifier = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let all = 0..headers.len();
    let alike = |is_gap: fn(char) -> bool| -> Vec<usize> {
        let wanted = words(name, is_gap);
        all.clone().filter(|&j| words(&headers[j], is_gap) == wanted).collect()
    };

    let mut found: Vec<usize> = all.clone().filter(|&j| headers[j] == name).collect();
    if found.is_empty() {
        found = alike(char::is_whitespace);
    }
    if found.is_empty() && is_identifier && name.contains(char::is_alphanumeric) {
        found = alike(|c| !c.is_alphanumeric());
    }
    match found[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        [a, b, ..] if headers[a] == headers[b] => Err(Error::data(format!(
            "columns {} and {} are both named `{}`; rename one",
            a + 1,
            b + 1,
            excerpt(&headers[a])
        ))),
        [a, b, ..] => Err(Error::data(format!(
            "`{name}` could be the column `{}` or `{}`; spell it exactly",
            excerpt(&headers[a]),
            excerpt(&headers[b])
        ))),
    }
}

/// In capitals, where `ß` is `SS`, and with each accent joined to its letter.
pub(super) fn words(name: &str, is_gap: fn(char) -> bool) -> Vec<String> {
    let name: String = name.nfc().collect();
    name.split(is_gap).filter(|word| !word.is_empty()).map(str::to_uppercase).collect()
}
