//! Dates as day numbers. Expected values are from Python's `datetime`.

use wilks::{DateOrder, Table};

use crate::{all, assert_error, assert_refused, read, values};

const JANUARY_31_2020: f64 = 18292.0;
const MARCH_4_2020: f64 = 18325.0;
const APRIL_3_2020: f64 = 18355.0;

fn day(text: &str) -> f64 {
    read(format!("id;day\n1;{text}\n"), "day")[0].unwrap()
}

#[test]
fn dates_are_read_in_their_usual_spellings() {
    for text in [
        "2020-01-31",
        "2020/1/31",
        "2020.01.31",
        "2020-Jan-31",
        "31/01/2020",
        "1/31/2020",
        "1/31/20",
        "31.01.2020",
        "31.1.20",
        "31-01-2020",
        "31 Jan 2020",
        "31-JAN-20",
        "31jan2020",
        "January 31, 2020",
        "Jan. 31st 2020",
    ] {
        assert_eq!(day(text), JANUARY_31_2020, "{text}");
    }
    assert_eq!([day("1970-01-01"), day("1969-12-31"), day("31/12/69")], [0.0, -1.0, -1.0]);
}

#[test]
fn a_time_of_day_is_a_fraction() {
    for text in [
        "2020-01-31T18:00",
        "2020-01-31 18:00:00",
        "2020-01-31T18:00:00.000Z",
        "2020-01-31 18:00:00 UTC",
        "2020-01-31T19:30:00+01:30",
        "2020-01-31 13:00:00 -0500",
        "2020-02-01 02:00:00+08",
        "1/31/2020 6:00 PM",
    ] {
        assert_eq!(day(text), JANUARY_31_2020 + 0.75, "{text}");
    }
    assert_eq!(day("1/31/2020 12:00:00 AM"), JANUARY_31_2020);
    assert_eq!(day("1/31/2020 12:00 pm"), JANUARY_31_2020 + 0.5);
    assert_refused("t\n2020-01-31 18:00\n2020-01-31 18:00+01:00\n", "t", &["line 3", "offset"]);
}

#[test]
fn any_date_in_the_file_can_show_the_order() {
    assert_eq!(read("a\n03/04/2020\n31/01/2020\n", "a"), all([APRIL_3_2020, JANUARY_31_2020]));
    assert_eq!(read("a,b\n03/04/2020,1/31/2020\n", "a"), all([MARCH_4_2020]));
    let table = Table::from_csv("a,y\n03/04/2020,1\n31/01/2020,NA\n").unwrap();
    assert_eq!(values(&table.drop_missing(&["y"]).unwrap(), "a"), all([APRIL_3_2020]));
}

#[test]
fn an_ambiguous_date_is_an_error_until_an_order_is_chosen() {
    for file in ["a,b\n03/04/2020,2020-01-31\n", "a,b,c\n03/04/2020,1/31/2020,31/1/2020\n"] {
        assert_refused(file, "a", &["`03/04/2020`", "line 2", "day and month", "with_date_order"]);
        let table = Table::from_csv(file).unwrap();
        let ordered = |order, name| values(&table.with_date_order(order), name);
        assert_eq!(ordered(DateOrder::DayFirst, "a"), all([APRIL_3_2020]));
        assert_eq!(ordered(DateOrder::MonthFirst, "a"), all([MARCH_4_2020]));
        assert_eq!(ordered(DateOrder::DayFirst, "b"), all([JANUARY_31_2020]));
    }
    assert_refused("a,version\n03/04/2020,13.1.20\n03/04/2020,beta\n", "a", &["ambiguous"]);
    let slashed = Table::from_csv("a\n20/03/04\n").unwrap().with_date_order(DateOrder::YearFirst);
    assert_eq!(values(&slashed, "a"), all([MARCH_4_2020]));
    let short = Table::from_csv("a\n20-03-04\n").unwrap();
    assert_error(short.column("a"), &["ambiguous"]);
    assert_eq!(values(&short.with_date_order(DateOrder::YearFirst), "a"), all([MARCH_4_2020]));
}

#[test]
fn a_bad_date_is_an_error() {
    for text in ["2021-02-29", "31/04/2020", "2020-01-31 25:00", "Jan 2020", "43861", "soon"] {
        assert_refused(format!("a\n2020-01-31\n{text}\n"), "a", &[text, "line 3", "not a date"]);
    }
    assert_refused("a\n31/01/2020\n01/31/2020\n", "a", &["`01/31/2020`", "line 3", "one order"]);
}

/// 2020-01-31 is day 18,292 by Python's `datetime`, and 43861 in a spreadsheet.
#[test]
fn serial_dates_are_never_taken_for_plain_numbers_unasked() -> wilks::Result<()> {
    let parts = ["`43861`", "line 2", "serial", "with_serial_dates"];
    for header in ["Onset date", "onsetDate", "DATE_1"] {
        assert_refused(format!("{header},y\n43861,1\n20000,2\n"), header, &parts);
    }
    let file = "exposed,onset,pay\n2020-01-25,43861,52000\n2020-01-28,43863.5,43900\n";
    assert_refused(file, "onset", &parts);
    assert_eq!(read(file, "pay"), all([52000.0, 43900.0]));
    assert_eq!(read("date,y\n18292,1\n", "date"), all([18292.0]));
    assert_refused("a\n2020-01-31\n43861\n", "a", &["line 3", "serial"]);

    let table = Table::from_csv(file)?;
    assert_eq!(table.factor("onset")?.levels(), ["43861", "43863.5"]);
    assert_eq!(values(&table.with_serial_dates(&[])?, "onset"), all([43861.0, 43863.5]));
    let dated = table.with_serial_dates(&["onset", "exposed"])?;
    assert_eq!(values(&dated, "onset"), all([18292.0, 18294.5]));
    assert_eq!(values(&dated, "exposed"), all([18286.0, 18289.0]));
    let half = Table::from_csv("exposed,date\n43855,43861\n")?.with_serial_dates(&["date"])?;
    assert_error(half.column("exposed"), &["`43855`", "serial"]);
    Ok(())
}
