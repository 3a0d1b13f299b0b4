//! What an expression can stand for.

use std::rc::Rc;

use super::notes::Notes;
use crate::families::{Distribution, Window};
use crate::graph::Node;
use crate::syntax::{Expression, Name, Place};

#[derive(Clone)]
pub enum Value<'t> {
    Number(Node),
    /// A bare vector parameter.
    Vector(usize),
    Matrix(usize),
    Factor(usize),
    Text(&'t str),
    Range(Range),
    /// `onset - exposure`
    Delay([Range; 2]),
    Distribution(Law),
    Closure(Closure<'t>),
    /// A state of the differential equations, as a function of time.
    State(usize),
}

#[derive(Clone, Copy)]
pub struct Range {
    pub window: Window,
    pub place: Place,
}

/// A distribution as the user built it.
#[derive(Clone)]
pub struct Law {
    pub distribution: Distribution,
    /// Its text, with the names of other distributions spelt out.
    pub text: Rc<str>,
    /// The arguments that are no mere location, and so can make it collapse to a point.
    pub spreads: Rc<[(Node, Place)]>,
}

#[derive(Clone, Copy)]
pub struct Closure<'t> {
    pub names: &'t [Name],
    pub body: &'t Expression,
    pub scope: Scope,
}

/// The newest local name in sight, which leads to the older ones.
pub type Scope = Option<usize>;

/// What a name stands for.
#[derive(Clone)]
pub struct Binding<'t> {
    pub value: Value<'t>,
    pub notes: Rc<Notes>,
}

impl<'t> From<Value<'t>> for Binding<'t> {
    fn from(value: Value<'t>) -> Self {
        Self { value, notes: Rc::default() }
    }
}

impl Value<'_> {
    /// What it is, to follow "`x` is ".
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Number(_) => "a number",
            Self::Vector(_) => "a vector parameter",
            Self::Matrix(_) => "a matrix",
            Self::Factor(_) => "a factor",
            Self::Text(_) => "a string",
            Self::Range(_) => "a range",
            Self::Delay(_) => "a delay",
            Self::Distribution(_) => "a distribution",
            Self::Closure(_) => "a function",
            Self::State(_) => "a function of time",
        }
    }
}
