//! Seeded fuzzing of the reader. `PROPTEST_CASES` makes it run longer.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use wilks::{DateOrder, DecimalMark, Table};

fn config() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1220);
    ProptestConfig { rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Asks everything of a file. Any answer must have the table's length, and any error be one line.
fn exercise(bytes: &[u8]) {
    let check = |len: wilks::Result<usize>, expected| match len {
        Ok(len) => assert_eq!(len, expected),
        Err(error) => assert!(!error.to_string().contains(['\n', '\r']), "{error}"),
    };
    let table = match Table::from_csv(bytes) {
        Ok(table) => table,
        Err(error) => return check(Err(error), 0),
    };
    let chosen = table.with_decimal_mark(DecimalMark::Comma).with_date_order(DateOrder::YearFirst);
    for name in table.names().iter().map(String::as_str).chain(["unknown"]) {
        for table in [&table, &chosen].into_iter().chain(&table.drop_missing(&[name]).ok()) {
            check(table.column(name).map(|column| column.len()), table.len());
            check(table.factor(name).map(|factor| factor.len()), table.len());
        }
    }
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    ",", ",", ";", "\t", "|", "\n", "\n", "\n", "\r", "\r\n", "\"", "\"\"", " ", "\u{a0}", "\u{feff}", "\0",
    "x", "y", "é", "勘", "1", "0", "234", ".", "-", "−", "+", "/", ":", "e", "T", "Z", "pm", "NA", "inf",
    "2020", "31/01/20", "2020-01-31", " 12:30", "jan", "# ", "sep=", "Total", "true",
];

/// A table as a person might save it.
#[derive(Clone, Debug)]
struct Saved {
    columns: Vec<Vec<Option<f64>>>,
    separator: &'static str,
    line_end: &'static str,
    title: &'static str,
    missing: &'static str,
    /// A cell of an unused last column.
    note: Option<&'static str>,
    is_quoted: bool,
    is_padded: bool,
    blank_after: usize,
}

impl Saved {
    fn text(&self) -> String {
        let line = |cells: Vec<String>| {
            let dress = |cell: String| match cell {
                _ if self.is_quoted
                    || cell.contains([',', ';', '\n']) && !cell.contains(char::is_numeric) =>
                {
                    format!("\"{cell}\"")
                }
                _ if self.is_padded => format!(" {cell} "),
                _ => cell,
            };
            cells.into_iter().map(dress).collect::<Vec<_>>().join(self.separator)
        };
        let number = |value: Option<f64>| match value {
            Some(value) if self.separator == ";" => value.to_string().replace('.', ","),
            Some(value) => value.to_string(),
            None => self.missing.to_owned(),
        };
        let names = (0..self.columns.len()).map(|column| format!("C{column}"));
        let mut lines = vec![line(names.chain(self.note.map(|_| "note".into())).collect())];
        for row in 0..self.columns[0].len() {
            let numbers = self.columns.iter().map(|column| number(column[row]));
            lines.push(line(numbers.chain(self.note.map(String::from)).collect()));
        }
        lines.insert(self.blank_after.min(lines.len()), String::new());
        (self.title.to_owned() + &lines.join("\n")).replace('\n', self.line_end)
    }
}

prop_compose! {
    /// The first column is never missing, since a row of nothing is a blank row.
    fn saved()(rows in 1..12usize)(
        first in vec((0..100).prop_map(|n| Some(f64::from(n) / 4.0)), rows),
        others in vec(vec(proptest::option::weighted(0.8, prop_oneof![
            (-99_999..99_999).prop_map(|n| f64::from(n) / 100.0),
            (0..5).prop_map(f64::from),
        ]), rows), 0..4),
        separator in select(&[",", ";", "\t"][..]),
        line_end in select(&["\n", "\r\n", "\r"][..]),
        title in select(&[
            "", "Monthly report\n", "Report\n\n", "Cases, by day\n", "# a; b\n# c\n",
            "Exported: 2024-01-01\nSource: lab, north\n\n", "\u{feff}",
        ][..]),
        missing in select(&["", "NA", "n/a", "-"][..]),
        note in proptest::option::of(select(&["", "fine", "a, b; c", "two\nlines", "#REF!"][..])),
        (is_quoted, is_padded) in any::<(bool, bool)>(),
        blank_after in 1..20usize,
    ) -> Saved {
        let columns = [first].into_iter().chain(others).collect();
        Saved { columns, separator, line_end, title, missing, note, is_quoted, is_padded, blank_after }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_bytes_cause_a_panic(bytes in vec(any::<u8>(), 0..64)) {
        exercise(&bytes);
    }

    #[test]
    fn no_jumble_causes_a_panic(pieces in vec(select(PIECES), 0..40)) {
        exercise(pieces.concat().as_bytes());
        exercise(format!("y\n{}", pieces.concat()).as_bytes());
    }

    #[test]
    fn a_saved_table_reads_back(saved in saved()) {
        let text = saved.text();
        let table = Table::from_csv(&text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        for (index, expected) in saved.columns.iter().enumerate() {
            let name = format!("c{index}");
            prop_assert!(table.column(&name).is_ok(), "{text:?}: {:?}", table.column(&name));
            prop_assert_eq!(&crate::values(&table, &name), expected, "{:?}", text);
        }
    }

    /// The standard library's parser is the reference.
    #[test]
    fn decimals_are_rounded_correctly(texts in vec("-?(0|[1-9][0-9]{0,8})?\\.[0-9]{1,12}", 1..20)) {
        let file = format!("y\n0.5\n{}", texts.join("\n"));
        for file in [file.replace('.', ","), file] {
            let column = Table::from_csv(file).unwrap().column("y").unwrap();
            for (value, text) in column.values()[1..].iter().zip(&texts) {
                prop_assert_eq!(value.to_bits(), text.parse::<f64>().unwrap().to_bits());
            }
        }
    }

    #[test]
    fn no_damage_causes_a_panic(saved in saved(), at: prop::sample::Index, piece in select(PIECES)) {
        let mut bytes = saved.text().into_bytes();
        let at = at.index(bytes.len());
        bytes.splice(at..=at, piece.bytes());
        exercise(&bytes);
    }
}
