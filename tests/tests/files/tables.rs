//! Names, factors, dropped rows and tables built in memory.

use wilks::{Result, Table};

use crate::{all, assert_error, values};

#[test]
fn names_match_loosely_only_when_that_is_unique() -> Result<()> {
    let table =
        Table::from_csv("Days  ill,ph.ecog,type,t,T,CD4+,a b,a.b,z,z\n1,2,3,4,5,6,7,8,9,0\n")?;
    for (name, value) in
        [("days_ill", 1.0), (" DAYS ILL", 1.0), ("ph_ecog", 2.0), ("r#type", 3.0), ("T", 5.0)]
    {
        assert_eq!(values(&table, name), all([value]), "{name}");
    }
    assert_error(table.column("CD4-"), &["unknown column `CD4-`", "`CD4+`"]);
    assert_error(table.column("tpye"), &["the nearest is `type`"]);
    assert_error(table.column("a_b"), &["`a b`", "`a.b`"]);
    assert_error(table.column("z"), &["columns 9 and 10"]);
    Ok(())
}

#[test]
fn factors_come_from_text_or_numbers() -> Result<()> {
    let table = Table::from_csv(
        "site,n,dose,code,id\nsouth,10,0.5,01,9007199254740993\nNone,2.0,1,1,9007199254740992\nNA,1,,1,1\n",
    )?;
    assert_eq!(table.factor("site")?.levels(), ["None", "south"]);
    assert_eq!(table.factor("n")?.levels(), ["1", "2", "10"]);
    assert_eq!(table.factor("dose")?.levels(), ["0.5", "1"]);
    assert_eq!(table.factor("code")?.levels(), ["01", "1"]);
    assert_eq!(table.factor("id")?.levels(), ["1", "9007199254740992", "9007199254740993"]);
    Ok(())
}

#[test]
fn a_level_spelled_two_ways_is_an_error() -> Result<()> {
    let table =
        Table::from_csv("site,arm,genotype\nnorth,drug,AA\nNorth,drug.,Aa\nnorth,drug,aa\n")?;
    assert_error(table.factor("site"), &["`North` in row 2 (line 3)", "`north`"]);
    assert_error(table.factor("arm"), &["`drug`", "`drug.`"]);
    assert_eq!(table.factor("genotype")?.levels(), ["AA", "Aa", "aa"]);
    Ok(())
}

#[test]
fn columns_are_shared() -> Result<()> {
    let table = Table::from_csv("Age,lwt\n19,182\nNA,155\n")?.drop_missing(&["age"])?;
    assert_eq!(
        table.column("lwt")?.values().as_ptr(),
        table.clone().column("lwt")?.values().as_ptr()
    );
    let matrix = table.matrix(&["lwt".to_owned(), "age".to_owned()])?;
    assert_eq!(
        (matrix.rows(), matrix.names().unwrap()),
        (1, &["lwt", "age"].map(String::from)[..])
    );
    Ok(())
}

#[test]
fn dropped_rows_leave_the_numbering_alone() -> Result<()> {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("cases.csv");
    std::fs::write(&path, "a,site,y\nNA,n,bad\n\n2,,1\n3,None,1\n-,s,1\n5,s,worse\n").unwrap();
    let whole = Table::read_csv(&path)?;
    let table = whole.drop_missing(&["a"])?.drop_missing(&["site"])?;
    assert_eq!((whole.len(), table.len()), (5, 2));
    assert_eq!(values(&table, "a"), all([3.0, 5.0]));
    assert_error(table.column("y"), &["`worse` in row 5 (line 7 of cases.csv)"]);
    assert_error(whole.drop_missing(&["b"]), &["unknown column `b`"]);
    Ok(())
}

#[test]
fn a_table_is_built_in_memory() -> Result<()> {
    let table = Table::new()
        .with_column("y", [Some(1), None, Some(3)])?
        .with_factor("site", ["b", "c", "a"])?
        .drop_missing(&["y"])?
        .with_column("x", vec![0.5, 0.25])?
        .with_factor("arm", [2, 1])?;
    assert_eq!(table.names(), ["y", "site", "x", "arm"]);
    assert_eq!(table.factor("site")?.levels(), ["a", "b"]);
    assert_eq!([values(&table, "x"), values(&table, "arm")], [all([0.5, 0.25]), all([2.0, 1.0])]);
    assert_eq!(values(&table.with_column("y", 7..9)?, "y"), all([7.0, 8.0]));
    assert_error(table.with_column("z", [1.0]), &["`z`", "1 row", "has 2"]);
    Ok(())
}
