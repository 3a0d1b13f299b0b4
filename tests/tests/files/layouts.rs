//! Separators, encodings, titles and broken rows.

use wilks::{ErrorKind, Table};

use crate::{all, assert_error, assert_refused, read};

#[test]
fn every_layout_gives_the_clean_result() {
    let files = [
        "x,y\n1.5,2\n3,4\n",
        "x;y\r\n1,5;2\r\n3;4",
        "x\ty\r1.5\t2\r3\t4\r",
        "x|y\n1.5|2\n3|4\n",
        "\u{feff}\"x\",\"y\"\n\"1.5\",\"2\"\n\"3\",\"4\"\n",
        "x,y\n\"1,5\",2\n3,4\n",
        " X , Y \n 1.5 , \"2\"\n3,\u{a0}4\n",
        "\n\nx,y\n\n1.5,2\n  \n,\n3,4\n,\n\n",
        "x,y,\n1.5,2,\n3,4,\n",
        "x,y\n1.5,2,\n3,4,\n",
        "x,y,\n1.5,2\n3,4\n",
        "x,y,,\n1.5,2,a,b\n3,4,c,d\n",
        "sep=;\nx;y\n1,5;2\n3;4\n",
        "Report\nx,y\n1.5,2\n3,4\n",
        "Report,\n,\nx,y\n1.5,2\n3,4\n",
        "Cases, by day\nx,y\n1.5,2\n3,4\n",
        "Cases, by day, in 2020\nx;y\n1,5;2\n3;4\n",
        "Exported,2024-01-01\nRows,2\nSource,Lab\nx,y\n1.5,2\n3,4\n",
        "Source,Lab\nRows,2\n\nx,y\n1.5,2\n3,4\n",
        "# one\n# two, three\n# four\n# five\nx,y\n1.5,2\n# a remark\n3,4\n",
        "```csv\nx,y\n1.5,2\n3,4\n```\n",
        "# x,y\n1.5,2\n3,4\n",
        "Dose,,Effect\nx,z,y\n1.5,0,2\n3,0,4\n",
        "\"\",\"x\",\"y\"\n\"1\",1.5,2\n\"2\",3,4\n",
        "\"x\",\"y\"\n\"1\",1.5,2\n\"2\",3,4\n",
        "x\ty\nfirst\t1.5\t2\nsecond\t3\t4\n",
        "x,y,note\n1.5,2,a;b;c\n3,4,d;e;f\n",
        "x,y,note\n1.5,2,\"two\nlines, \"\"quoted\"\"\"\n3,4,5\" tall\n",
        "x,y,z,z\n1.5,2,a,b\n3,4,#DIV/0!,\"1,234\"\n",
        "site,x,y\na,1.5,2\nb,3,4\nTotal,4.5,6\n",
        "site,x,y\na,1.5,2\nb,3,4\nAverage,2.25,3\n",
        "site,x,y\na,1.5,2\nb,3,4\nTotal,4.5,6\nMean:,2.25,3\n",
        "x;y;Weight, kg\n1,5;2;7,5\n3;4;8,5\n",
    ];
    for file in files {
        let table = Table::from_csv(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
        for (name, expected) in [("x", [1.5, 3.0]), ("y", [2.0, 4.0])] {
            let column = table.column(name).unwrap_or_else(|error| panic!("{file:?}: {error}"));
            assert_eq!(column.values(), expected, "{file:?}");
        }
    }
}

/// Found by fuzzing: the title's comma and the decimal comma made a table of their own.
#[test]
fn one_sparse_row_still_shows_the_separator() {
    assert_eq!(read("Cases, by day\nx;y;z\n5,25;;\n", "x"), all([5.25]));
}

#[test]
fn one_decimal_comma_after_text_is_no_separator() {
    let file = "lab;batch;kind;y\n".to_owned() + &"a;b;c;0,25\n".repeat(20);
    assert_eq!(read(file, "y"), all([0.25; 20]));
}

#[test]
fn utf16_is_read_by_its_mark() {
    let units = || "\u{feff}größe\ty\r\n1,5\t2\r\n".encode_utf16();
    assert_eq!(read(units().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "größe"), all([1.5]));
    assert_eq!(read(units().flat_map(u16::to_be_bytes).collect::<Vec<_>>(), "größe"), all([1.5]));
    let unmarked: Vec<u8> = units().skip(1).flat_map(u16::to_le_bytes).collect();
    assert_refused(unmarked, "y", &["not text"]);
}

#[test]
fn another_encoding_matters_only_in_a_factor() {
    let table = Table::from_csv(b"site,y\nZ\xfcrich,1\nZ\xe4rich,2\n").unwrap();
    assert_eq!(table.column("y").unwrap().values(), [1.0, 2.0]);
    assert_error(table.factor("site"), &["line 2", "UTF-8"]);
}

#[test]
fn a_single_column_is_read() {
    for file in [
        "y\n1.5\n2\n3.25\n",
        "y\n1,5\n2\n3,25\n",
        "y\n\"1,5\"\n2\n\n3,25\n",
        "Days of illness\ny\n1,5\n2\n3,25\n",
        "Report\n\ny\n1.5\n2\n3.25\n",
        "Cases, by day\ny\n1,5\n2\n3,25\n",
        "y,\n1.5,\n2,\n3.25,\n",
    ] {
        assert_eq!(read(file, "y"), all([1.5, 2.0, 3.25]), "{file:?}");
    }
    assert_eq!(read("y\n1,5\n2,5\n", "y"), all([1.5, 2.5]));
    assert_eq!(read("y\nNA\n1,5\n\"\"\n", "y"), [None, Some(1.5), None]);
    assert_refused("y\nabc\n1\n2\n", "y", &["`y`", "`abc`", "line 2"]);
}

#[test]
fn headers_may_be_numbers_and_data_may_be_text() {
    assert_eq!(read("Title\ncountry,2019,2020\nPeru,1,2\nChad,3,4\n", "2020"), all([2.0, 4.0]));
    let table = Table::from_csv("Survey,\nsex,site\nf,north\nm,south\n").unwrap();
    assert_eq!(table.factor("site").unwrap().levels(), ["north", "south"]);
    assert_refused("Report\ny\n1\n2\n", "y", &["unknown column", "line 1", "blank line"]);
    assert_refused("1,2\n3,4\n", "x", &["unknown column", "may lack"]);
}

#[test]
fn rows_are_never_quietly_skipped() {
    assert_refused("x,y\n1,2\n\nx,y\n3,4\n5,6\n", "x", &["`x`", "line 4"]);
    assert_refused("x,y\nlost,low\n1,2\n3,4\n", "x", &["`lost`", "line 2"]);
    assert_eq!(read("cut,y\npartial,1\nwide,2\ntotal,7\n", "y"), all([1.0, 2.0, 7.0]));
    assert_eq!(read("cut,y\ntotal,1\npartial,2\ntotal,3\n", "y"), all([1.0, 2.0, 3.0]));
}

#[test]
fn a_ragged_row_is_an_error() {
    assert_refused("a,b,c\n1,2,3\n\n4,5\n6,7,8\n", "a", &["line 4", "`c`", "`4,5`"]);
    assert_refused("a,b\r1,2\r3,4,5\r6,7\r", "a", &["line 3", "`b`", "`3,4,5`"]);
    assert_refused("a,b\n1,2\n3,5,\n6,7\n", "a", &["line 3"]);
    assert_refused("a,b,c,\n1,2,3,\n4,6,\n7,8,9,\n", "a", &["line 3"]);
    assert_refused("a,b\n1,2,5\n2,3,5\n3,1,5\n", "a", &["line 2"]);
    assert_refused("a;b\n1;2;3\n4;5;6\n", "a", &["line 2"]);
    assert_refused("a,b\n1,2\n3\n", "a", &["line 3"]);
    assert_refused("a,b\n1\n3\n", "a", &["line 2"]);
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    assert_refused("y,note\n1,a\n2,\"b\n3,c\n4,d\n", "y", &["line 3", "quote"]);
    assert_refused("y,note\n1,\"5 inch\n2,b\n3,\"6 inch\n", "y", &["line 2", "quote"]);
    assert_refused("y,note\n1,a\n2,\"b\n", "y", &["line 3", "quote"]);
    assert_refused("\"y,note\n1,a\n", "y", &["line 1", "quote"]);
}

#[test]
fn files_with_no_table_are_errors() {
    assert_refused("", "y", &["empty"]);
    assert_refused(" \n\r\n", "y", &["empty"]);
    assert_refused(b"PK\x03\x04\x14\0\x06\0", "y", &["not text"]);
    assert_error(Table::read_csv("no/such/file.csv"), &["no/such/file.csv"]);
    assert_eq!(read("x,y\n", "y"), []);
}

#[test]
fn limits_are_enforced() {
    let wide = "a,b\n1,2\n".to_owned() + &"1,".repeat(1_000_000);
    assert_eq!(Table::from_csv(wide).unwrap_err().kind(), ErrorKind::Limit);
}

/// Only Unix is sure to make the file sparse.
#[cfg(unix)]
#[test]
fn a_huge_file_is_refused_unread() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("huge.csv");
    std::fs::File::create(&path).unwrap().set_len((16 << 30) + 1).unwrap();
    let result = Table::read_csv(&path);
    std::fs::remove_file(&path).unwrap();
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Limit);
}

/// Large enough for several windows and chunks, whose edges fall inside quoted cells that look like rows.
#[test]
fn chunks_join_up() {
    let rows = 40_000;
    let mut file = String::from("id,late,note\r\n");
    for row in 0..rows {
        let late = if row == rows - 2 { "oops" } else { "1" };
        let padding = if row == 9 { 9 << 20 } else { 400 };
        file += &format!("{row},{late},\"a\r\n7,7,b\n8,8,{}\n9,9,d\"\r\n", "c".repeat(padding));
    }
    let table = Table::from_csv(&file).unwrap();
    assert!(table.column("id").unwrap().values().iter().copied().eq((0..rows).map(f64::from)));
    assert_error(table.column("late"), &["`oops`", "row 39999", "line 159994"]);
    assert_eq!(table.factor("late").unwrap().levels(), ["1", "oops"]);
    assert_refused(file + "1,2\n", "id", &["line 160002"]);
}

#[test]
fn a_row_of_units_is_left_out() {
    let file = |under: &str| format!("Site,Body weight,Age\n{under}\na,61.5,30\nb,70,x\nb,80,41\n");
    for units in [",-,-", "-,kg,years", ",[kg],(y)", "---,---,---", ",mmol/L,", ",m/s^2,1/day"] {
        assert_eq!(read(file(units), "body_weight"), all([61.5, 70.0, 80.0]), "{units}");
        assert_eq!(Table::from_csv(file(units)).unwrap().factor("site").unwrap().len(), 3);
        assert_refused(file(units), "age", &["`x`", "row 2", "line 4"]);
    }
    for data in ["m,-,-", ",NA,N/A", ",-,3"] {
        assert_eq!(read(file(data), "body_weight")[..2], [None, Some(61.5)], "{data}");
    }
    for bad in [",(4),-", ",<5,-"] {
        assert_refused(file(bad), "Body weight", &["line 2", "not a number"]);
    }
    assert_eq!(read("y\n-\n2\n3\n", "y"), [None, Some(2.0), Some(3.0)]);
    assert_eq!(read("Trial one,May run\nt,y\n1,2\n3,4\n5,6\n", "y"), all([2.0, 4.0, 6.0]));
}

#[test]
fn accents_are_the_same_joined_or_apart() {
    let file = "GRO\u{308}SSE,site\n1,Zu\u{308}rich\n2,Z\u{fc}rich\n3,Bern\n";
    assert_eq!(read(file, "gr\u{f6}\u{df}e"), all([1.0, 2.0, 3.0]));
    let site = Table::from_csv(file).unwrap().factor("site").unwrap();
    assert_eq!(site.levels(), ["Bern", "Z\u{fc}rich"]);
}
