//! Numbers, truths and missing values as they are spelled in files.

use wilks::{DecimalMark, Table};

use crate::{all, assert_refused, read, values};

#[test]
fn numbers_are_read_in_their_usual_spellings() {
    let file = "y\n+1\n−2\n1e3\n.5\n5.\n007\nInf\n-inf\n1.5E-3\n12 000\n1e300\n";
    let infinity = f64::INFINITY;
    let expected = [1.0, -2.0, 1e3, 0.5, 5.0, 7.0, infinity, -infinity, 1.5e-3, 12e3, 1e300];
    assert_eq!(read(file, "y"), all(expected));
    assert_eq!(read("y\nTRUE\nfalse\nYes\nNA\n", "y"), [Some(1.0), Some(0.0), Some(1.0), None]);
}

#[test]
fn missing_values_are_read_in_their_usual_spellings() {
    for missing in ["", "NA", "na", "N/A", "#N/A", "NaN", "null", "NULL", "None", ".", "-", "?"] {
        assert_eq!(read(format!("x,y\n1,{missing}\n2,3\n"), "y"), [None, Some(3.0)], "{missing}");
    }
}

#[test]
fn text_among_numbers_is_an_error() {
    for text in ["abc", "<5", "12%", "$3", "(4)", "5-", "1e999", "1 2", "1.2.3", "TRUE", "--1"] {
        let file = format!("Title\n\nx,y\n1,2\n\n3,{text}\n5,6\n");
        assert_refused(&file, "y", &["`y`", "row 2", "line 6", &format!("`{text}`")]);
        assert_eq!(read(&file, "x"), all([1.0, 3.0, 5.0]));
    }
    assert_refused("x,y\n1,a\n2,b\n", "y", &["`a`", "factor"]);
    assert_refused("x,y\n1,2\n2,\"a\nb\"\n", "y", &["`a\\nb`"]);
}

#[test]
fn a_column_or_its_file_can_prove_the_decimal_mark() {
    assert_eq!(read("x,y\n1,1.234\n", "y"), all([1.234]));
    assert_eq!(read("x\ty\n1\t1.234\n", "y"), all([1.234]));
    assert_eq!(read("x;y\n1;1,234\n", "y"), all([1.234]));
    assert_eq!(read("x;y\n0.5;1.234\n", "y"), all([1.234]));
    assert_eq!(read("x\ty\n0,5\t1,234\n", "y"), all([1.234]));
    assert_eq!(read("y\n1,234\n0,125\n", "y"), all([1.234, 0.125]));
    assert_eq!(read("x,y\n1,\"1,250\"\n2,\"52,340.5\"\n", "y"), all([1250.0, 52340.5]));
    assert_eq!(read("x;y\n1;1.250\n2;1.052.340\n", "y"), all([1250.0, 1_052_340.0]));
    assert_eq!(read("x;y\n1;1\u{a0}250,5\n", "y"), all([1250.5]));
}

#[test]
fn an_ambiguous_number_is_an_error_until_a_mark_is_chosen() {
    for (file, point, comma) in [
        ("x,y\n1,\"1,234\"\n", 1234.0, 1.234),
        ("x,y\n0.5,\"1,234\"\n", 1234.0, 1.234),
        ("y\n1,234\n", 1234.0, 1.234),
        ("x\ty\n1\t1,234\n", 1234.0, 1.234),
        ("x;y\n0.5;1,234\n", 1234.0, 1.234),
        ("x;y\n1;1.234\n", 1.234, 1234.0),
        ("x;y\n0,5;1.234\n", 1.234, 1234.0),
    ] {
        assert_refused(file, "y", &["`y`", "line 2", "234`", "ambiguous", "with_decimal_mark"]);
        let table = Table::from_csv(file).unwrap();
        assert_eq!(values(&table.with_decimal_mark(DecimalMark::Point), "y"), all([point]));
        assert_eq!(values(&table.with_decimal_mark(DecimalMark::Comma), "y"), all([comma]));
    }
    assert_refused("x,y\n1,2.5\n2,\"1,234\"\n", "y", &["ambiguous", "line 3"]);
    assert_refused("x;y\n1;2,5\n2;3.5\n", "y", &["`3.5`", "`2,5`", "line 3"]);
}

#[test]
fn the_sample_does_not_settle_later_rows() {
    let whole = "x;y\n".to_owned() + &"1;2\n".repeat(1000);
    assert_eq!(read(whole.clone() + "1;2,5\n", "y")[1000], Some(2.5));
    assert_refused(whole + "1;1.250\n", "y", &["ambiguous", "line 1002"]);
}
