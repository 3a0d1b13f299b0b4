//! The syntax tree.

use std::fmt::Display;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use wilks_plan::DataKind;

/// A stretch of the user's tokens.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub first: Span,
    pub last: Span,
}

impl Place {
    pub fn of(span: Span) -> Self {
        Self { first: span, last: span }
    }

    pub fn to(self, end: Place) -> Self {
        Self { first: self.first, last: end.last }
    }

    /// An error that underlines the whole stretch, which stable Rust cannot join into one span.
    pub fn error(self, message: impl Display) -> syn::Error {
        let [first, last] = [self.first, self.last].map(|span| Ident::new("_", span));
        syn::Error::new_spanned(quote!(#first #last), message)
    }
}

/// A name, which matches others by its spelling without `r#`.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub place: Place,
}

pub struct Expression {
    pub form: Form,
    pub place: Place,
}

impl Expression {
    /// The function that it calls, if it is a call.
    pub fn function(&self) -> Option<&str> {
        match &self.form {
            Form::Call { function, .. } => Some(&function.text),
            _ => None,
        }
    }
}

pub enum Form {
    /// A value and its spelling.
    Number(f64, String),
    Text(String),
    Name(Name),
    /// `_`, the remaining weight.
    Rest,
    Parentheses(Box<Expression>),
    Negate(Box<Expression>),
    Not(Box<Expression>),
    /// Operators of one precedence, applied from the left. Being flat, a long sum is shallow.
    Chain(Box<Expression>, Vec<(Operator, Expression)>),
    Range {
        lo: Option<Box<Expression>>,
        hi: Option<Box<Expression>>,
        inclusive: bool,
    },
    /// `f(x, a)`, or as a method `x.f(a)`.
    Call {
        function: Name,
        arguments: Vec<Expression>,
        is_method: bool,
    },
    Index(Box<Expression>, Box<Expression>),
    List(Vec<Expression>),
    /// `weight => distribution`
    Arm(Box<Expression>, Box<Expression>),
    /// The conditions and values of `if` and each `else if`, then the value of `else`.
    If(Vec<(Expression, Expression)>, Box<Expression>),
    Block(Vec<Definition>, Box<Expression>),
    Closure(Vec<Name>, Box<Expression>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    LessEqual,
    Less,
    GreaterEqual,
    Greater,
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Or,
    And,
    Comparison,
    Sum,
    Product,
}

const OPERATORS: [(Operator, &str); 12] = [
    (Operator::Or, "||"),
    (Operator::And, "&&"),
    (Operator::Equal, "=="),
    (Operator::NotEqual, "!="),
    (Operator::LessEqual, "<="),
    (Operator::Less, "<"),
    (Operator::GreaterEqual, ">="),
    (Operator::Greater, ">"),
    (Operator::Add, "+"),
    (Operator::Subtract, "-"),
    (Operator::Multiply, "*"),
    (Operator::Divide, "/"),
];

impl Operator {
    pub fn spelt(symbol: &str) -> Option<Self> {
        OPERATORS.iter().find(|(_, own)| *own == symbol).map(|&(operator, _)| operator)
    }

    pub fn symbol(self) -> &'static str {
        OPERATORS.iter().find(|(own, _)| *own == self).map_or("", |(_, symbol)| symbol)
    }

    pub fn precedence(self) -> Precedence {
        match self {
            Self::Or => Precedence::Or,
            Self::And => Precedence::And,
            Self::Add | Self::Subtract => Precedence::Sum,
            Self::Multiply | Self::Divide => Precedence::Product,
            _ => Precedence::Comparison,
        }
    }
}

/// `name = value`, after `let` or `report`.
pub struct Definition {
    pub name: Name,
    pub value: Expression,
}

/// One `data` statement.
pub struct DataList {
    pub items: Vec<DataItem>,
    /// The Rust expression after `from`.
    pub table: Option<TokenStream>,
}

pub struct DataItem {
    pub name: Name,
    pub kind: DataKind,
    /// The Rust expression after `=`.
    pub value: Option<TokenStream>,
}

pub struct ParameterItem {
    pub name: Name,
    /// The matrix or factor in `beta[x]`.
    pub over: Option<Name>,
    pub is_integer: bool,
    pub baseline: Option<wilks_plan::Baseline>,
    pub lower: Option<Bound>,
    pub upper: Option<Bound>,
    pub start: Option<Expression>,
}

pub struct Bound {
    pub value: Expression,
    /// Whether the spelling includes it, which matters only to an integer.
    pub inclusive: bool,
}

/// What `loglik +=` or `logprior +=` adds to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Total {
    Likelihood,
    Prior,
}

pub struct Statement {
    pub kind: StatementKind,
    /// Its first token.
    pub place: Place,
}

pub enum StatementKind {
    Data(DataList),
    Parameters(Vec<ParameterItem>),
    Let(Definition),
    Reports(Vec<Definition>),
    Sampling {
        subject: Expression,
        distribution: Expression,
        weight: Option<Expression>,
    },
    Increment {
        total: Total,
        value: Expression,
        weight: Option<Expression>,
    },
    /// The conditions and bodies of `if` and each `else if`, then the body of `else`.
    If(Vec<(Expression, Vec<Statement>)>, Vec<Statement>),
    Ode(Vec<Statement>),
    /// `state(time) = value`
    Initial {
        state: Name,
        time: Expression,
        value: Expression,
    },
    /// `dstate/dt = value`
    Rate {
        state: Name,
        value: Expression,
    },
}

/// These statements and those inside them, in the order typed.
pub fn descendants(statements: &[Statement]) -> impl Iterator<Item = &Statement> {
    let mut pending: Vec<&Statement> = statements.iter().rev().collect();
    std::iter::from_fn(move || {
        let statement = pending.pop()?;
        match &statement.kind {
            StatementKind::If(arms, otherwise) => {
                pending.extend(arms.iter().flat_map(|(_, body)| body).chain(otherwise).rev());
            }
            StatementKind::Ode(body) => pending.extend(body.iter().rev()),
            _ => {}
        }
        Some(statement)
    })
}

/// The `data` statements, in the order that numbers their items.
pub fn data_lists(statements: &[Statement]) -> impl Iterator<Item = &DataList> {
    descendants(statements).filter_map(|statement| match &statement.kind {
        StatementKind::Data(list) => Some(list),
        _ => None,
    })
}
