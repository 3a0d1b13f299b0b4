//! Declared data and parameters, and the work that depends on data alone.

use serde::{Deserialize, Serialize};

use crate::Program;

/// The kind of a `data` item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DataKind {
    /// A number for each row.
    Column,
    /// One number.
    Scalar,
    /// A row of covariates for each row.
    Matrix,
    /// A level for each row.
    Factor,
}

/// A `data` item.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Data {
    /// Its name in the model.
    pub name: String,
    /// Its kind.
    pub kind: DataKind,
    /// Whether it serves only as an end of `lo..hi`, where a missing or infinite value is open.
    pub may_be_open: bool,
    /// Whether it stands bare after `..` in a delay, where a column of whole dates is a mistake.
    pub must_not_be_dates: bool,
}

/// The level of a factor whose element is held at 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Baseline {
    /// The first in sorted order.
    First,
    /// The one with this name.
    Named(String),
}

/// What a parameter ranges over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// One real number.
    Scalar,
    /// One integer.
    Integer,
    /// A real number for each column of a matrix, or level of a factor.
    Vector {
        /// The matrix or factor.
        data: usize,
        /// The level held at 0.
        baseline: Option<Baseline>,
    },
}

/// A `param` item.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name in the model.
    pub name: String,
    /// What it ranges over.
    pub shape: Shape,
    /// The constant that is its least value, which may be −∞.
    pub lower: usize,
    /// The constant that is its greatest value, which may be ∞.
    pub upper: usize,
    /// The constant that the user gave as its start.
    pub start: Option<usize>,
    /// Whether ∞ is a proper value, as `phi`'s is: the family then becomes a simpler one.
    pub has_limit: bool,
    /// Whether the likelihood uses it, and not priors or reports alone.
    pub in_likelihood: bool,
}

/// Something that has rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Member {
    /// A column, matrix or factor.
    Data(usize),
    /// A vector parameter, with a row for each element.
    Elements(usize),
}

/// Things used together, which have one length. With no members there is one row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RowSet {
    /// What has these rows.
    pub members: Vec<Member>,
    /// The derived columns that have them.
    pub derived: Vec<usize>,
}

/// A condition on the data, and what to say where it fails.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    /// The user's expression that is at fault.
    pub subject: String,
    /// What is wrong with it and what to do, to follow "`y` is 0 in row 3, ".
    pub problem: String,
    /// The column whose rows the message should name.
    pub data: Option<usize>,
}

/// One piece of the work on data alone. Where `rows` is `None` there is no sweep.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Derivation {
    /// The code of a factor's level, as a constant.
    Level {
        /// The factor.
        data: usize,
        /// The level.
        name: String,
        /// The constant that receives the code.
        constant: usize,
    },
    /// A constant.
    Constant {
        /// The row set.
        rows: Option<usize>,
        /// The work, with one output.
        program: Program,
        /// Where it goes.
        constant: usize,
    },
    /// A column.
    Column {
        /// The row set.
        rows: usize,
        /// The work, with one output.
        program: Program,
        /// Where it goes.
        column: usize,
        /// Whether it is the left side of `~`, which a simulation replaces.
        is_response: bool,
    },
    /// Conditions on the data.
    Checks {
        /// The row set.
        rows: Option<usize>,
        /// Gives the number of rows on which some check fails.
        failures: Program,
        /// Gives for each check whether it holds on the row, then its subject's value.
        by_row: Box<Program>,
        /// What to say.
        checks: Vec<Check>,
        /// A term and one of its passes, whose statistics are finite only if every check holds.
        witness: Option<(usize, usize)>,
    },
}
