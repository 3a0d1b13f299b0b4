//! Straight-line programs over scalars and blocks of rows.

use serde::{Deserialize, Serialize};

use crate::{Function, Order};

/// An operation that is a few machine instructions. A condition is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arithmetic {
    /// a + b
    Add,
    /// a − b
    Subtract,
    /// a × b
    Multiply,
    /// a × b, but 0 where either is 0, even if the other is infinite or NaN.
    MultiplyOrZero,
    /// a / b
    Divide,
    /// −a
    Negate,
    /// √a
    Sqrt,
    /// |a|
    Abs,
    /// ⌊a⌋
    Floor,
    /// a < b
    Less,
    /// a ≤ b
    LessEqual,
    /// a = b
    Equal,
    /// c where a is 0, else b.
    Select,
}

impl Arithmetic {
    /// The result on scalars. Arguments beyond those that it takes are ignored.
    #[inline]
    pub fn apply(self, a: f64, b: f64, c: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::MultiplyOrZero if a == 0.0 || b == 0.0 => 0.0,
            Self::Multiply | Self::MultiplyOrZero => a * b,
            Self::Divide => a / b,
            Self::Negate => -a,
            Self::Sqrt => a.sqrt(),
            Self::Abs => a.abs(),
            Self::Floor => a.floor(),
            Self::Less => f64::from(a < b),
            Self::LessEqual => f64::from(a <= b),
            Self::Equal => f64::from(a == b),
            Self::Select if a == 0.0 => c,
            Self::Select => b,
        }
    }
}

/// A way to reduce rows to one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fold {
    /// The sum, each row times its weight.
    Sum,
    /// The least.
    Min,
    /// The greatest.
    Max,
}

impl Fold {
    /// The result on no rows.
    #[inline]
    pub fn identity(self) -> f64 {
        match self {
            Self::Sum => 0.0,
            Self::Min => f64::INFINITY,
            Self::Max => f64::NEG_INFINITY,
        }
    }

    /// The result on two sets of rows together.
    #[inline]
    pub fn combine(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Sum => a + b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }
}

/// Where a program gets a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Load {
    /// A literal.
    Number(f64),
    /// A declared or derived scalar of data.
    Constant(usize),
    /// A weighted sum of data that the program's pass keeps.
    Statistic(usize),
    /// A scalar parameter, by declaration.
    Parameter(usize),
    /// A reduction that depends on parameters.
    Total(usize),
    /// The width over which a kink is rounded off, which is 0 outside the solver.
    Smoothing(usize),
    /// A value from the caller.
    Argument(usize),
}

/// Where a program gets a value for each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// A declared or derived column. A factor's column holds its codes.
    Column(usize),
    /// A linear predictor.
    Predictor(usize),
    /// A reading of the differential equations' solution.
    State(usize),
    /// The row's weight, which is 0 on the rows that pad a block.
    Weight,
    /// A value from the caller.
    Argument(usize),
}

/// A value inside a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operand {
    /// A scalar slot. The first slots hold the loads.
    Scalar(usize),
    /// One of the program's sources.
    Source(usize),
    /// A block of rows that a step wrote.
    Register(usize),
}

/// What a step does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Operation {
    /// One operation.
    Arithmetic(Arithmetic),
    /// A primitive, with its derivatives up to an order.
    Call(Function, Order),
    /// A loop over an inner program, with its derivatives up to an order.
    Routine(Box<Routine>, Order),
    /// Folds its argument into the program's fold number `result`.
    Fold(Fold),
    /// The same for the sum of `Ln` or `Ln1p` of its argument, which takes one for a product of many rows.
    SumOfLogs(Function),
    /// Many operations, compiled to one loop in the user's crate.
    Fused {
        /// Which of the model's kernels.
        kernel: usize,
        /// The first of the folds that it adds to.
        first_sum: usize,
    },
}

/// One operation, whose results go to consecutive slots or registers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    /// What it does.
    pub operation: Operation,
    /// What it reads.
    pub arguments: Vec<Operand>,
    /// The first slot or register that it writes.
    pub result: usize,
    /// How many it writes.
    pub results: usize,
}

/// Scalar work, one sweep over rows, then scalar work on what the sweep folded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Program {
    /// The scalars that it reads.
    pub loads: Vec<Load>,
    /// The rows that it reads.
    pub sources: Vec<Source>,
    /// The steps before the sweep.
    pub before: Vec<Step>,
    /// Scalar slots. If there are some and all are 0, every fold is 0 and there is no need to sweep.
    pub sweep_if_any: Vec<usize>,
    /// The steps on each block of rows.
    pub rows: Vec<Step>,
    /// Each fold, with the slot that receives it.
    pub folds: Vec<(Fold, usize)>,
    /// The steps after the sweep.
    pub after: Vec<Step>,
    /// How many scalar slots it uses.
    pub slots: usize,
    /// How many registers it uses.
    pub registers: usize,
    /// Its results.
    pub outputs: Vec<Operand>,
}

/// What a routine does with its body, a function of x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RoutineKind {
    /// ln ∫ exp(body) dx from the first argument to the second.
    LnIntegral,
    /// ln Σ exp(body) over the integers from the first argument to the second, both included.
    LnSum,
    /// The x between the first two arguments, sought from the third, where a rising body is 0.
    Root,
    /// The least integer between the first two arguments, sought from the third, where a rising
    /// body is at least 0.
    IntegerRoot,
}

impl RoutineKind {
    /// How many arguments come before the values that the body captures.
    #[inline]
    pub fn controls(self) -> usize {
        match self {
            Self::LnIntegral | Self::LnSum => 2,
            Self::Root | Self::IntegerRoot => 3,
        }
    }
}

/// A loop that the runtime runs for each row. A row whose first argument is NaN is skipped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Routine {
    /// What it does.
    pub kind: RoutineKind,
    /// How many of the captured values, from the first, it is differentiated in.
    pub variables: usize,
    /// A program with no loads but numbers, whose source `Argument(0)` is x and `Argument(1 + i)`
    /// is captured value `i`. It gives the body with its derivatives in the variables up to the
    /// step's order, laid out by `Partials`; for a `Root`, the body and its derivative in x.
    pub body: Program,
}
